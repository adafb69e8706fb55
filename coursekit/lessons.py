"""Find the lessons, and the parts of a lesson."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from coursekit.errors import Refusal
from coursekit.material import CONTENTS
from coursekit.material import COURSE as COURSE
from coursekit.material import assignment_paths as assignment_paths
from coursekit.material import lesson_paths as lesson_paths

CHECK_CALL = re.compile(r"""\bcheck\s*\(\s*["'](A?\d+\.\d+)["']""")
OWN_CHECKS = re.compile(r"^from checks\.(\w+) import .*\bcheck\b", re.MULTILINE)
START_CALL = re.compile(r"""start_lesson\(["'](\w+)["']""")
PYTHON_BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)


@dataclass(frozen=True)
class Exercise:
    id: str
    stub: NotebookNode
    check: NotebookNode
    hint: NotebookNode | None = None
    solution: NotebookNode | None = None

    @property
    def solution_code(self) -> str:
        (code,) = PYTHON_BLOCK.findall(self.solution.source if self.solution else "")
        return str(code)


def lesson_path(number: str) -> Path:
    for path in lesson_paths():
        if path.name.startswith(f"{number:0>2}"):
            return path
    raise FileNotFoundError(f"There is no lesson {number}.")


def chosen(names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """Those of these notebooks that the user named, as in "3", "03", "A1" or by file name."""
    found = set()
    for word in wanted:
        start = re.sub(r"^[Aa](?=\d+$)", "assignment_", Path(word.strip()).name.removesuffix(".ipynb"))
        start = start.zfill(2) if start.isdecimal() else start
        matches = {name for name in names if f"{Path(name).stem}_".startswith(f"{start}_")}
        if not matches:
            raise Refusal(f"There is no notebook {word!r}. Is it in {CONTENTS}? Name them like 03,04,A1.")
        found |= matches
    return sorted(found)


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def tags(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))


def slide_type(cell: NotebookNode) -> str:
    return str(cell.metadata.get("slideshow", {}).get("slide_type", "-"))


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def checked_ids(source: str) -> list[str]:
    """The exercises that this code checks."""
    return CHECK_CALL.findall(re.sub(r"#.*", "", source))


def checks_module(notebook: NotebookNode) -> str:
    """The module in notebooks/checks that gives a notebook its `check`, or "" if none does."""
    code = "\n".join(cell.source for cell in code_cells(notebook))
    name = found[1] if (found := OWN_CHECKS.search(code) or START_CALL.search(code)) else ""
    return f"lesson_{name}" if name.isdecimal() else name


def exercises(notebook: NotebookNode) -> list[Exercise]:
    """A notebook's checked exercises, in order. Each owns the tagged cells up to the next one."""
    groups: list[dict[str, NotebookNode]] = []
    for cell in notebook.cells:
        if "exercise" in tags(cell):
            groups.append({"stub": cell})
        elif groups:
            for part in {"check", "hint", "solution"}.intersection(tags(cell)):
                groups[-1].setdefault(part, cell)
    return [
        Exercise(ids[0], **group)
        for group in groups
        if "check" in group and (ids := checked_ids(group["check"].source))
    ]
