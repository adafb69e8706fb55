import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from coursekit.lessons import code_cells, lesson_paths, read_notebook
from coursekit.publish.edition import Edition
from coursekit.publish.prose import parse
from coursekit.publish.slides import build

pytestmark = pytest.mark.browser
each_lesson = pytest.mark.parametrize("path", lesson_paths(), ids=lambda path: path.name[:2])
SLIDE_FAULTS = Path(__file__).with_name("slide_faults.js").read_text(encoding="utf-8")
FLOORS_PX = {"prose": 30, "smallest": 23, "figureWidth": 1100, "figureHeight": 375}


def open_deck(page_within, deck):
    page = page_within(deck.parent.as_uri())
    page.goto(deck.as_uri())
    page.wait_for_selector(".reveal.ready")
    return page


def assert_formulas_are_typeset(page):
    page.evaluate("() => window.MathJax?.startup.promise")
    assert page.locator(".math").count() == page.locator(".math > mjx-container > svg").count()
    assert page.locator("[data-mjx-error], .math [fill=red]").count() == 0
    prose = parse(page.content())
    for tag in prose.select("pre, code, .math, script, style, aside"):
        tag.extract()
    assert not re.findall(r".{0,20}\\[a-zA-Z$].{0,20}", prose.text)


@each_lesson
def test_every_slide_fits(page_within, slides, path):
    deck = slides / f"{path.stem}.html"
    page = open_deck(page_within, deck)
    assert page.evaluate(SLIDE_FAULTS, FLOORS_PX) == []
    assert_formulas_are_typeset(page)
    written, shown = parse(deck.read_text(encoding="utf-8")), parse(page.content())
    for copy in shown.select("[data-repeated]"):
        copy.extract()
    stubs = shown.select(".slides [data-stub]")
    assert stubs and all(stub.find_previous("h2").text.startswith("Exercise") for stub in stubs)
    for part in ["img", ".line", "p .math", "td"]:
        assert len(shown.select(f".slides {part}")) == len(written.select(f".slides {part}"))


def test_an_overfull_slide_is_split_and_an_overflow_would_be_seen(page_within, small_course, tmp_path):
    code = "\n".join(f"value_{n} = {n}" for n in range(70))
    table = "| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 40
    solution = f"<details><summary>Solution</summary>\n\n```python\n{code}\n```\n\nWhy.\n\n</details>"
    cells = [
        new_markdown_cell("## Too much\n\n" + "- An item\n" * 40 + f"\n{table}\n$${'x + ' * 24}y$$"),
        new_code_cell(code, outputs=[new_output("stream", name="stdout", text="wide " * 90)]),
        new_markdown_cell(solution),
        new_markdown_cell(wall := " ".join(f"This is sentence number {n}." for n in range(60))),
    ]
    build(tmp_path / "out", Edition(course=small_course(*cells)))
    page = open_deck(page_within, tmp_path / "out/01_small.html")
    assert page.evaluate(SLIDE_FAULTS, FLOORS_PX) == []
    lines = [line.strip() for line in page.locator(".code .line").all_text_contents()]
    assert lines == code.split("\n") * 2
    assert page.locator(".sheet details").count() == page.locator(".sheet summary").count() > 1
    assert (page.locator(".sheet li").count(), page.locator(".sheet td").count()) == (40, 80)
    pieces = page.locator(".sheet > p", has_text="sentence").all_text_contents()
    assert "".join(pieces) == wall and max(len(piece.split()) for piece in pieces) <= 80
    assert set(page.locator(".slides h2").all_text_contents()) == {"Too much"}
    page.add_style_tag(content=".sheet li { padding: 50px }")
    assert "overflows" in page.evaluate(SLIDE_FAULTS, FLOORS_PX)[0]


def test_prose_stays_with_the_result_that_it_reads(page_within, small_course, tmp_path):
    code = "\n".join(f"value_{n} = {n}" for n in range(13))
    cells = [
        new_markdown_cell("## A result"),
        new_code_cell(code, outputs=[new_output("stream", name="stdout", text="Mean 42\nsd 7")]),
        new_markdown_cell("\n\n".join(["It says this. " * 20, "It says that. " * 20])),
    ]
    build(tmp_path / "out", Edition(course=small_course(*cells)))
    page = open_deck(page_within, tmp_path / "out/01_small.html")
    assert page.evaluate(SLIDE_FAULTS, FLOORS_PX) == []
    readings = page.locator(".sheet", has_text="It says").all_text_contents()
    assert len(readings) == 2 and all("Mean 42" in sheet for sheet in readings)


def test_the_space_bar_reaches_the_end_and_the_speaker_sees_the_notes(page_within, slides):
    path = lesson_paths()[0]
    page = open_deck(page_within, slides / f"{path.stem}.html")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.get_by_text(read_notebook(path).cells[0].metadata.notes).wait_for()
    opened.value.close()
    for _ in range(page.locator(".slides > section, .fragment").count()):
        page.keyboard.press("Space")
    assert page.evaluate("Reveal.getIndices().h") == page.locator(".slides > section").count() - 1


def test_a_fold_opens_for_the_room_from_the_clicker_or_the_speakers_window(
    page_within, small_course, tmp_path
):
    folds = [f"<details><summary>{name}</summary>\n\nWords.\n\n</details>" for name in ["Hint", "Solution"]]
    build(tmp_path / "out", Edition(course=small_course(*map(new_markdown_cell, ["# Why?\n\nSay.", *folds]))))
    page = open_deck(page_within, tmp_path / "out/01_small.html")
    opened = page.locator("details[open]")
    for key, count in [("Shift", 0), ("PageDown", 1), ("PageUp", 0)]:
        page.keyboard.press(key)
        assert opened.count() == count
    with page.expect_popup() as speaker:
        page.keyboard.press("s")
    speakers_slide = speaker.value.frame_locator("#current-slide iframe")
    speakers_slide.locator(".reveal.ready").wait_for()
    speakers_slide.get_by_text("Solution", exact=True).click()
    opened.nth(1).wait_for()
    speaker.value.close()

    page.goto(f"{(tmp_path / 'out/01_small.html').as_uri()}?print-pdf")
    page.wait_for_selector(".pdf-page")
    assert opened.count() == 2


def test_on_a_phone_results_wrap_tables_say_that_they_scroll_and_figures_enlarge(page_within, site):
    page = page_within(site.as_uri())
    page.set_viewport_size({"width": 390, "height": 740})
    page.goto(next(site.glob("03_*.html")).as_uri())
    page.wait_for_selector(".scrolls")
    cut_off = "(all) => all.filter((block) => block.scrollWidth > block.clientWidth + 1).length"
    assert page.locator("pre.output, .table:not(.scrolls)").evaluate_all(cut_off) == 0
    page.locator("main img").first.click()
    assert page.locator("dialog img").bounding_box()["width"] > 800
    page.get_by_role("button", name="Close").click()
    page.get_by_text("In this lesson", exact=True).click()
    page.locator(".sections a").last.click()
    assert page.locator("h2:target").bounding_box()["y"] < 740
    page.set_viewport_size({"width": 1280, "height": 720})
    page.locator(".sections a").first.wait_for()


def test_search_works_from_disk_and_takes_its_words_as_text(page_within, site):
    page = page_within(site.as_uri())
    page.goto((site / "docs/glossary.html").as_uri())
    page.get_by_role("searchbox").fill("Metropolis SAMPLER")
    page.keyboard.press("Enter")
    page.locator("#found a[href^='03_']").first.wait_for()
    page.get_by_role("searchbox").fill("<img src=x> ([")
    assert page.locator("#count").text_content() == "Sections found: 0"


def test_every_page_of_the_site_fits_a_phone_and_shows_its_formulas(page_within, site):
    page = page_within(site.as_uri())
    page.set_viewport_size({"width": 360, "height": 740})
    for path in sorted(site.rglob("*.html")):
        page.goto(path.as_uri())
        assert_formulas_are_typeset(page)
        page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path.name
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth && image.alt)")


def test_a_solution_is_folded_on_screen_and_open_on_paper(page_within, site):
    page = page_within(site.as_uri())
    page.goto((site / "index.html").as_uri())
    page.locator(".lessons a").first.click()
    solution = page.locator("main details pre").first
    assert not solution.evaluate("(listing) => listing.checkVisibility()")
    page.emulate_media(media="print")
    assert solution.evaluate("(listing) => listing.checkVisibility()")
    assert not page.locator(".turn").is_visible()


def test_lesson_1_runs_through_course_start_and_its_slider_redraws(lab, page_within, tmp_path):
    from playwright.sync_api import expect

    with lab(tmp_path / "course") as server:
        page = page_within(server["url"])
        page.set_viewport_size({"width": 1280, "height": 1000})
        page.goto(f"{server['url']}?token={server['token']}")
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()

        cells = code_cells(read_notebook(lesson_paths()[0]))
        # The stored outputs carry these counts too, but only a run makes a slider.
        sliders = page.locator(".widget-interact").first
        handle, figure = sliders.locator(".noUi-handle").first, sliders.locator("img")
        sliders.wait_for(state="attached")
        prompts = page.locator(".jp-CodeCell .jp-InputPrompt")
        expect(prompts.nth(len(cells) - 1)).to_have_text(f"[{len(cells)}]:", timeout=180_000)
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
        assert page.locator("[data-mime-type='application/vnd.jupyter.error']").count() == 0

        handle.scroll_into_view_if_needed()
        before = figure.get_attribute("src")
        handle.press("ArrowLeft")
        page.wait_for_function(
            "(before) => ![undefined, before].includes(document.querySelector('.widget-interact img')?.src)",
            arg=before,
        )
