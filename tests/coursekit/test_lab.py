"""The lessons as a learner meets them: in JupyterLab, started by `course start`."""

import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from mistune import create_markdown
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursekit.lessons import COURSE, assignment_paths, code_cells, lesson_path, lesson_paths, read_notebook

pytestmark = pytest.mark.browser
FORMULA = re.compile(r"\$\$.*?\$\$|(?<!\\)\$.*?(?<!\\)\$", re.DOTALL)
CODE = re.compile(r"(```.*?```|`[^`\n]+`)", re.DOTALL)
# Each cell is drawn only when it comes near the screen.
PROSE_OF_EACH_CELL = """async () => {
  const found = [];
  for (const cell of window.jupyterapp.shell.currentWidget.content.widgets) {
    if (cell.model.type !== "markdown") continue;
    await window.jupyterapp.shell.currentWidget.content.scrollToCell(cell);
    const drawn = () => cell.node.querySelector(".jp-MarkdownOutput")?.textContent.trim();
    const waiting = () => !drawn() || /\\$.*\\\\|\\$\\$/.test(drawn());
    for (let tries = 0; tries < 50 && waiting(); tries++) await new Promise((go) => setTimeout(go, 100));
    await new Promise((go) => setTimeout(go, 30));
    const copy = cell.node.querySelector(".jp-MarkdownOutput").cloneNode(true);
    const faults = copy.querySelectorAll("mjx-merror, [data-mjx-error]").length;
    copy.querySelectorAll("mjx-container, .jp-InternalAnchorLink").forEach((part) => part.remove());
    found.push(faults ? "a formula can't be typeset" : copy.textContent);
  }
  return found;
}"""


def words_as_written(markdown):
    """Outside formulas. A price stays, however it is escaped."""
    parts = CODE.split(markdown)
    parts[::2] = [FORMULA.sub("", part).replace(r"\$", "$") for part in parts[::2]]
    page = create_markdown(escape=False, plugins=["table"])("".join(parts))
    return letters(BeautifulSoup(page, "html.parser").text)


def letters(text):
    # Spaces are dropped, since two renderers break lines in different places. Typeset prose is dropped whole.
    return "".join(text.split())


class Lab:
    def __init__(self, page, server, folder):
        self.page, self.server, self.folder = page, server, folder

    def open(self, name, *cells):
        if cells:
            notebook = new_notebook(cells=list(cells), metadata=read_notebook(lesson_path("01")).metadata)
            nbformat.write(notebook, self.folder / "notebooks" / name)
        self.page.goto(f"{self.server['url']}lab/tree/notebooks/{name}?reset&token={self.server['token']}")
        self.page.wait_for_function(
            "name => { const open = window.jupyterapp?.shell.currentWidget;"
            "return open?.title.label === name && open.sessionContext.session?.kernel?.status === 'idle' }",
            arg=name,
        )

    def do(self, command, wait=False):
        call = "window.jupyterapp.commands.execute(name).then(() => null, () => null)"
        self.page.evaluate(f"name => {call}" if wait else f"name => {{ {call} }}", command)

    def output(self, text):
        found = self.page.locator(".jp-OutputArea-output", has_text=text).first
        found.wait_for(state="attached")
        return found


@pytest.fixture
def opened(lab, page_within, tmp_path):
    folder = tmp_path / "course"
    for part in ["notebooks", "data"]:
        shutil.copytree(COURSE / part, folder / part)
    with lab(f"--notebook-dir={folder}", "--expose-app-in-browser") as server:
        yield Lab(page_within(server["url"]), server, folder)


def first_cell(number):
    return new_code_cell(code_cells(read_notebook(lesson_path(number)))[0].source)


def test_every_markdown_cell_shows_its_words(opened):
    garbled = []
    for path in [*lesson_paths(), *assignment_paths()]:
        opened.open(path.name)
        written = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"]
        for source, shown in zip(written, opened.page.evaluate(PROSE_OF_EACH_CELL), strict=True):
            if letters(shown) != words_as_written(source):
                garbled.append(f"{path.name}: {source}\nshows as: {shown}")
        opened.do("notebook:shutdown-kernel", wait=True)
    assert not garbled, "\n\n".join(garbled)
    assert not opened.page.get_by_text("Jupyter news").count()


def test_prices_without_their_span_would_be_caught(opened):
    source = r"We spend \$1,500 on marketing, and sell \$9,000."
    opened.open("prices.ipynb", new_markdown_cell(source))
    opened.page.locator("mjx-container").wait_for()
    assert letters(*opened.page.evaluate(PROSE_OF_EACH_CELL)) != words_as_written(source)


def test_a_long_line_of_code_is_wrapped_and_not_cut_off(opened):
    opened.open("long.ipynb", new_code_cell("total = " + "1 + " * 80 + "1"))
    editor = opened.page.locator(".jp-CodeCell .cm-scroller", has_text="total")
    assert editor.evaluate("box => box.scrollWidth <= box.clientWidth + 1")


def test_a_long_fit_shows_progress_and_stop_stops_its_cell(opened):
    fit = """import pymc as pm
with pm.Model():
    pm.Cauchy("x", 0, pm.HalfCauchy("scale", 1), shape=100)
    fit = pm.sample(50_000, tune=500_000, nuts_sampler="nutpie", progressbar=False)
print("carried", "on")"""
    opened.open("stop.ipynb", first_cell("03"), new_code_cell(fit))
    opened.do("notebook:run-all-cells")
    opened.output(re.compile(r"Working for \d+ s: sampling, \d+% done"))
    opened.do("notebook:interrupt-kernel")
    message = opened.output("Run this cell again")
    assert len(message.inner_text().strip().splitlines()) == 1
    assert not opened.page.locator(".jp-OutputArea-output", has_text=re.compile("carried on|Working")).count()


def test_run_all_with_a_misspelt_column_ends_at_the_message(opened):
    cells = read_notebook(lesson_path("11")).cells
    for cell in cells:
        if "parameters" in cell.metadata.get("tags", []):
            cell.source += '\nTARGET = "Amuont"'
    opened.open("misspelt.ipynb", *cells)
    opened.do("notebook:run-all-cells")
    message = opened.output("Amuont")
    assert "Traceback" not in message.inner_text()
    opened.page.wait_for_function(
        "box => box.getBoundingClientRect().top > 0 && box.getBoundingClientRect().bottom < innerHeight",
        arg=message.element_handle(),
    )


def test_coming_back_the_next_day(opened):
    slider = "from helpers.sliders import interact\ninteract(lambda n: print('drawn at', n), n=(0, 10))"
    opened.open("return.ipynb", new_code_cell("weeks"), new_code_cell(slider))
    opened.do("notebook:run-cell-and-select-next", wait=True)
    opened.output("Run All Above Selected Cell")
    opened.do("notebook:run-cell", wait=True)
    opened.output("drawn at 5")
    opened.do("docmanager:save", wait=True)
    opened.do("notebook:shutdown-kernel", wait=True)
    opened.open("return.ipynb")
    opened.output("Run this cell, after those above it")
    assert not opened.page.get_by_text("Error displaying widget").count()
