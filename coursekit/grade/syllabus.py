"""The lessons and assignments that work is marked against, and which of them a notebook is."""

import ast
import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from coursekit.errors import Refusal
from coursekit.grade.cells import Cell, key
from coursekit.lessons import checks_module, code_cells, exercises, read_notebook, tags
from coursekit.material import notebook_paths
from helpers.source import definitions, statements

# The outline of each lesson as first released. Learners keep their edited copies.
FIRST_RELEASE = Path(__file__).with_name("first_release.json")


@dataclass(frozen=True)
class Exercise:
    id: str
    stub: str
    check: str

    @cached_property
    def names(self) -> set[str]:
        """The variables that hold its answer."""
        nodes = [node for statement in statements(self.check) or [] for node in ast.walk(statement)]
        calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "check"]
        passed = [node for call in calls for answer in call.args for node in ast.walk(answer)]
        return {node.id for node in passed if isinstance(node, ast.Name)}.intersection(definitions(self.stub))


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    exercises: list[Exercise]
    keys: list[str]  # of its cells, in order
    rules: str  # its module in notebooks/checks
    takes_a_student: bool
    is_older: bool = False

    @property
    def ids(self) -> list[str]:
        return [exercise.id for exercise in self.exercises]


def outline(notebook: NotebookNode) -> dict[str, Any]:
    parameters = "\n".join(cell.source for cell in code_cells(notebook) if "parameters" in tags(cell))
    return {
        "exercises": [[each.id, each.stub.source, each.check.source] for each in exercises(notebook)],
        "keys": " ".join(key(cell.source) for cell in notebook.cells),
        "rules": checks_module(notebook),
        "takes_a_student": "STUDENT" in definitions(parameters),
    }


def as_lesson(name: str, outline: dict[str, Any], is_older: bool = False) -> Lesson:
    parts = [Exercise(*each) for each in outline["exercises"]]
    return Lesson(
        name, parts, outline["keys"].split(), outline["rules"], outline["takes_a_student"], is_older
    )


def read_lessons(course: Path) -> list[Lesson]:
    """Today's lessons, a lecturer's own among them, and then their older versions."""
    lessons = {}
    for path in notebook_paths(course):
        try:
            lessons[path.stem] = as_lesson(path.stem, outline(read_notebook(path)))
        except Exception as error:  # nbformat raises many kinds
            print(f"Passed over the course's {path.name}, which is damaged ({type(error).__name__}).")
    older = json.loads(FIRST_RELEASE.read_bytes())
    return [*lessons.values(), *(as_lesson(name, older[name], True) for name in older if name in lessons)]


def identify(cells: list[Cell], lessons: list[Lesson]) -> Lesson:
    """The lesson that shares the most with these cells. The file's name plays no part."""
    keys = {cell.key for cell in cells}
    checks = {found for cell in cells for found in cell.checks}
    shared = {lesson: keys.intersection(lesson.keys) for lesson in lessons}
    lessons_with = Counter(text for _, text in {(each.name, t) for each in lessons for t in shared[each]})
    long_enough = {cell.key for cell in cells if len("".join(cell.source.split())) > 40}

    def likeness(lesson: Lesson) -> int:
        its_own = sum(lessons_with[text] == 1 for text in shared[lesson] & long_enough)
        return its_own + len(checks.intersection(lesson.ids))

    if not lessons or not likeness(likeliest := max(lessons, key=likeness)):
        raise Refusal("this notebook has no cell or check of any lesson")
    return likeliest
