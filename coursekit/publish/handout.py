"""`course handout`: a folder for students, which installs and runs by itself."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from coursekit.folder import publish
from coursekit.lessons import code_cells, notebook_bytes
from coursekit.material import CONTENTS, PACKAGE, PROGRAM, files_matching
from coursekit.publish.edition import Edition
from coursekit.publish.pages import TEMPLATES

# Code comes first, so that `table[0](x)` is not taken for a link.
CODE_OR_LINK = re.compile(
    r"```.*?```|`[^`\n]+`|(!?)\[([^\[\]]*)\]\(<?([^()<>\"]+?)>?(?: \"[^\"]*\")?\)", re.S
)


def build(out: Path, edition: Edition) -> None:
    files = edition.files
    for name, notebook in edition.notebooks.items():
        for cell in code_cells(notebook):
            cell.outputs, cell.execution_count = [], None  # the lessons ask for a guess before each result
        for cell in notebook.cells:
            cell.metadata = {key: cell.metadata[key] for key in ("tags", "alt") if key in cell.metadata}
            if cell.cell_type == "markdown":
                cell.source = without_dead_links(cell.source, name, edition)
        files[name] = notebook_bytes(notebook)
    for name in [name for name in files if name.endswith(".md")]:
        files[name] = without_dead_links(files[name].decode("utf-8-sig"), name, edition).encode()
    files["README.md"] = TEMPLATES.get_template("handout-README.md").render(edition=edition).encode()
    files[CONTENTS] = "".join(f"{name}\n" for name in sorted(files)).encode()
    pins = [line for line in files["requirements.txt"].decode().splitlines() if "==" in line]
    files["pyproject.toml"] = TEMPLATES.get_template("handout-pyproject.toml").render(pins=pins).encode()
    files[".python-version"] = b"3.13\n"
    publish(out, "handout", files | files_matching(PACKAGE.parent, *PROGRAM))
    print(f"Give your students the folder {out}, or a zip of it. Its README.md says how to start.")


def without_dead_links(markdown: str, source: str, edition: Edition) -> str:
    def mend(found: re.Match[str]) -> str:
        picture, words, address = found.groups()
        if address is None or (url := urlsplit(address)).scheme or url.netloc or not url.path:
            return found[0]
        return found[0] if edition.target(source, address, bool(picture)) else words

    return CODE_OR_LINK.sub(mend, markdown)
