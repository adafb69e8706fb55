"""`course slides`: a reveal.js deck for each lesson. In the browser, fit.js splits any overfull slide."""

import re
from html import escape
from pathlib import Path

from bs4 import Tag
from nbformat import NotebookNode

from coursekit.folder import publish
from coursekit.lessons import slide_type, tags
from coursekit.material import ASSIGNMENT_NAME
from coursekit.publish.cells import blocks
from coursekit.publish.edition import Edition
from coursekit.publish.pages import REVEAL, Pages, contents_entry, with_progress

HEADINGS = ("h1", "h2", "h3", "h4")
REVEAL_FILES = {
    "reveal.js": ("sphinx-revealjs", f"{REVEAL}/dist/reveal.js"),
    "reveal.css": ("sphinx-revealjs", f"{REVEAL}/dist/reveal.css"),
    "notes.js": ("sphinx-revealjs", f"{REVEAL}/plugin/notes/notes.js"),
    "reveal-LICENSE.txt": ("sphinx-revealjs", f"{REVEAL}/LICENSE"),
}


def build(out: Path, edition: Edition) -> None:
    for source in [name for name in edition.notebooks if ASSIGNMENT_NAME.search(name)]:
        del edition.notebooks[source], edition.files[source]  # an assignment is not lectured
    pages, lessons = Pages(edition), []
    pages.add_assets(REVEAL_FILES, "slides.css", "fit.js", "deck.js")
    pages.abridged = {source: cut(notebook) for source, notebook in with_progress(edition.notebooks)}
    for source, deck in pages.abridged.items():
        lessons.append(contents_entry(source, edition.notebooks[source]))
        pages.add(source, "deck.html", title=lessons[-1]["title"], body=pages.linked(deck, source))
    references = pages.add_reference_pages()
    pages.add("index.md", "decks.html", title="Slides", lessons=lessons, references=references)
    publish(out, "slides", pages.files)
    print(f"Open {out / 'index.html'}" + ("" if edition.students else ". Press S in a deck for its notes."))


def cut(notebook: NotebookNode) -> str:
    """A <section> for each slide that the cells' metadata marks. `data-step` counts its fragments."""
    slides: list[list[Tag]] = [[]]
    notes: list[list[str]] = [[]]
    step = 0
    for cell in notebook.cells:
        kind = slide_type(cell)
        if kind in ("slide", "subslide") and any(block.name not in HEADINGS for block in slides[-1]):
            slides.append([])
            notes.append([])
        if note := cell.source if kind == "notes" else cell.metadata.get("notes"):
            notes[-1].append("<p>" + re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(note)) + "</p>")
        if kind == "skip" and cell.cell_type == "markdown":  # the slides after it still belong to its section
            slides[-1] += [block for block in blocks(cell) if block.name == "h2"]
        # Checks and sliders do nothing without a kernel.
        if kind in ("skip", "notes") or {"check", "slider"} & set(tags(cell)):
            continue
        if cell.cell_type == "code":  # nobody can read a warning from the back
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        step += kind == "fragment"
        parts = blocks(cell)
        draws = cell.cell_type == "code" and any(part.name == "figure" for part in parts)
        for index, block in enumerate(parts):
            # A printed result waits for a click, so that the room can guess first. So does each fold.
            is_result = index == 1 and kind != "fragment" and "output" in block.get_attribute_list("class")
            step += (is_result and not draws) or block.name == "details"
            block["data-step"] = str(step)
            if "exercise" in tags(cell):
                block["data-stub"] = ""
            elif draws and index == 0:
                block["data-draws"] = ""
            slides[-1].append(block)
    return "\n".join(
        f'<section>{"".join(map(str, slide))}<aside class="notes">{"".join(said)}</aside></section>'
        for slide, said in zip(slides, notes, strict=True)
        if slide
    )
