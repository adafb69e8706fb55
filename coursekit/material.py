"""What is passed on: the files that contents.txt lists, and only the outputs that `course store` sealed.

The build reads this module too, so it imports only the standard library and needs nothing installed.
"""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from coursekit.errors import Refusal

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the course inside this package; a checkout has it next door.
COURSE = PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent
CONTENTS = "contents.txt"
# Not "01_normal_distribution-Copy1.ipynb", which Jupyter makes of a duplicate.
LESSON_NAME = re.compile(r"\d\d_[a-z0-9_]+\.ipynb")
ASSIGNMENT_NAME = re.compile(r"assignment_\d+_[a-z0-9_]+\.ipynb")
PROGRAM = (
    "helpers/**/*.py",
    "coursekit/*.py",
    *(f"coursekit/{job}/**/*" for job in ("author", "grade", "lab", "publish")),
)
# Other metadata can hold the results of a run: a slider's state, papermill's parameters, a figure's numbers.
WRITTEN_METADATA = ("tags", "alt", "notes", "slideshow", "kernelspec", "language_info")


def lesson_paths(course: Path = COURSE) -> list[Path]:
    return sorted(path for path in course.glob("notebooks/*.ipynb") if LESSON_NAME.fullmatch(path.name))


def assignment_paths(course: Path = COURSE) -> list[Path]:
    return sorted(path for path in course.glob("notebooks/*.ipynb") if ASSIGNMENT_NAME.fullmatch(path.name))


def is_handout(folder: Path) -> bool:
    project = folder / "pyproject.toml"
    return project.is_file() and b'"0+handout"' in project.read_bytes()


def notebook_paths(course: Path = COURSE) -> list[Path]:
    """The course's notebooks, and no copy that someone made of one, however it is named."""
    paths = [course / name for name in listed(course) if name.endswith(".ipynb")]
    if is_handout(course):  # it lists only the latest week
        paths += lesson_paths(course) + assignment_paths(course)
    return sorted(set(filter(Path.exists, paths)))


def names_matching(root: Path, *patterns: str) -> list[str]:
    """Paths under `root`, leaving out hidden files and caches."""
    found = {path.relative_to(root) for pattern in patterns for path in root.glob(pattern) if path.is_file()}
    hidden = (".", "__pycache__")
    return sorted(path.as_posix() for path in found if not any(p.startswith(hidden) for p in path.parts))


def files_matching(root: Path, *patterns: str) -> dict[str, bytes]:
    return {name: (root / name).read_bytes() for name in names_matching(root, *patterns)}


def listed(course: Path = COURSE, students: bool = False) -> list[str]:
    names, section = [CONTENTS], ""
    for line in (course / CONTENTS).read_text(encoding="utf-8-sig", errors="replace").splitlines():
        name = line.strip().replace("\\", "/")
        if name in ("[everyone]", "[lecturer]"):
            section = name
        elif name and not name.startswith("#"):
            name = posixpath.normpath(name)
            if name.startswith(("/", "../")) or ":" in name:
                raise Refusal(
                    f"{CONTENTS} lists {name}. Move it into {course}, and give its path from there."
                )
            if not (students and section == "[lecturer]"):
                names.append(name)
    return sorted(set(names))


def course_files(course: Path = COURSE, names: Iterable[str] | None = None) -> dict[str, bytes]:
    """The listed files, or some of them, as they may be passed on. It says what was left behind."""
    everything = listed(course)
    if missing := [name for name in everything if not (course / name).is_file()]:
        raise Refusal(f"{CONTENTS} lists {missing[0]}, and {course} has no such file.")
    found = names_matching(course, "notebooks/**/*", "data/**/*", "docs/**/*")
    if others := [name for name in found if name not in everything]:
        more = f" and {len(others) - 20} more" if len(others) > 20 else ""
        print(f"Left behind, since {CONTENTS} doesn't list them: {', '.join(others[:20])}{more}.")
    files = {name: (course / name).read_bytes() for name in (everything if names is None else names)}
    for name in files:
        if name.endswith(".ipynb"):
            files[name] = fit_to_pass_on(name, files[name], everything)
    return files


def fit_to_pass_on(name: str, content: bytes, ours: list[str]) -> bytes:
    try:
        notebook = json.loads(content)
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        unsealed = [cell for cell in code if cell["metadata"].get("seal") != seal(cell["outputs"])]
    except (ValueError, KeyError, TypeError):
        raise Refusal(f"{name} is damaged. Restore it with `git restore` or `course start`.") from None
    for cell in code:
        if setting := names_a_private_file(cell, ours):
            raise Refusal(
                f"{name} was saved with your own {setting}, which {CONTENTS} doesn't list. "
                "Rename your copy, and restore the lesson with `git restore` or `course start`."
            )
    if count := sum(bool(cell["outputs"]) for cell in unsealed):
        print(
            f"Left out the outputs of {count} of the cells in {name}: they may come from private data. "
            f"To put them back, run `course store {PurePosixPath(name).stem}`."
        )
    for cell in unsealed:
        cell["outputs"] = []
    for part in [notebook, *unsealed]:
        part["metadata"] = {key: value for key, value in part["metadata"].items() if key in WRITTEN_METADATA}
    return f"{json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)}\n".encode()


def names_a_private_file(cell: dict[str, Any], ours: list[str]) -> str | None:
    """Parameters set for someone's own table hold its name and its columns' names."""
    if {"parameters", "injected-parameters"}.isdisjoint(cell["metadata"].get("tags", [])):
        return None
    for setting, value in re.findall(r"^(\w+_FILE) *= *([^#\n]*)", "".join(cell["source"]), re.MULTILINE):
        path = re.sub(r"""^(DATA_DIR */ *["']|["']\.\./data/)(.*)["']$""", r"data/\2", value.strip())
        if path != "None" and path.strip("\"'") not in {*ours, *(n.removeprefix("notebooks/") for n in ours)}:
            return str(setting)
    return None


def seal(outputs: list[dict[str, Any]]) -> str:
    """A fingerprint of what a cell shows, however a front end numbers it or breaks its lines."""

    def plain(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: plain(value) for key, value in part.items() if key != "execution_count"}
        return "".join(part) if isinstance(part, list) and all(isinstance(p, str) for p in part) else part

    return hashlib.sha256(json.dumps(list(map(plain, outputs)), sort_keys=True).encode()).hexdigest()[:16]
