"""What one build takes: the whole course or some lessons, for the lecturer or for students."""

import posixpath
import re
import tomllib
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from nbformat import NotebookNode

from coursekit.errors import Refusal
from coursekit.lessons import checks_module, chosen, code_cells, exercises, notebook_bytes, slide_type, tags
from coursekit.material import COURSE, course_files, listed

FOLDED_ANSWER = re.compile(
    r"<details[^>]*>\s*<summary>(<\w+>|\W)*(Answer|Solution).*?</details>", re.S | re.I
)
NUMBERED_CHECKS = re.compile(r"(?:lesson|assignment)_\d\w*")


class Edition:
    def __init__(self, lessons: str | None = None, students: bool = False, course: Path = COURSE) -> None:
        names = listed(course, students)
        notebooks = [name for name in names if name.endswith(".ipynb")]
        wanted = notebooks if lessons is None else chosen(notebooks, lessons.split(","))
        self.files = course_files(course, [name for name in names if name in wanted or name not in notebooks])
        self.notebooks = {name: nbformat.reads(self.files[name].decode(), as_version=4) for name in wanted}
        self.title, self.lecturer = read_settings(course / "course.toml")
        self.byline = " · ".join(filter(None, [self.title, self.lecturer]))
        self.students = students
        if lessons is not None:
            self.drop_other_checks()
        if students:
            for name, notebook in self.notebooks.items():
                remove_answers(name, notebook)
                self.files[name] = notebook_bytes(notebook)

    def drop_other_checks(self) -> None:
        """Keep the chosen notebooks' checks, and any that those import."""
        modules = {Path(name).stem: name for name in self.files if Path(name).match("notebooks/checks/*.py")}
        unused = {module: name for module, name in modules.items() if NUMBERED_CHECKS.fullmatch(module)}
        unread = [self.files[name].decode() for module, name in modules.items() if module not in unused]
        for notebook in self.notebooks.values():
            unread += [checks_module(notebook), *(cell.source for cell in code_cells(notebook))]
        while unread:
            for module in unused.keys() & NUMBERED_CHECKS.findall(unread.pop()):
                unread.append(self.files[unused.pop(module)].decode())
        for name in unused.values():
            del self.files[name]

    def target(self, source: str, address: str, is_picture: bool = False) -> str | None:
        """The file that a link in `source` leads to, if this edition has it."""
        path = unquote(urlsplit(address).path)
        name = posixpath.normpath(posixpath.join(posixpath.dirname(source), path))
        if is_picture and name not in self.files:
            print(f"  Left out the picture {address}. Save it in the course, and add it to contents.txt.")
        return name if name in self.files else None


def read_settings(path: Path) -> tuple[str, str]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise Refusal(
            f'{path.name} needs lines like title = "Statistics 2", saved as UTF-8: {error}.'
        ) from None
    if unknown := settings.keys() - {"title", "lecturer"}:
        raise Refusal(f"{path.name} takes a title and a lecturer, but no {min(unknown)}.")
    return str(settings.get("title", "Bayes at the Checkout")), str(settings.get("lecturer", ""))


def remove_answers(name: str, notebook: NotebookNode) -> None:
    for exercise in exercises(notebook):
        if "..." not in exercise.stub.source:
            raise Refusal(f"Exercise {exercise.id} is filled in, in {name}. Put its `...` back first.")
    kept = []
    for cell in notebook.cells:
        if "solution" in tags(cell) or slide_type(cell) == "notes":
            continue
        if cell.cell_type == "markdown":
            cell.source = FOLDED_ANSWER.sub("", cell.source).rstrip()
        if pasted := cell.get("attachments"):
            cell.attachments = {file: data for file, data in pasted.items() if file in unquote(cell.source)}
        cell.metadata.pop("notes", None)
        if cell.source:
            kept.append(cell)
    notebook.cells = kept
