"""`course start` and `course add`: lay out the course or a handout, and open it in JupyterLab."""

import os
import subprocess
import sys
import zipfile
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from coursekit.errors import Refusal
from coursekit.folder import lay_out
from coursekit.material import (
    CONTENTS,
    COURSE,
    PACKAGE,
    PROGRAM,
    course_files,
    files_matching,
    is_handout,
    lesson_paths,
    listed,
)
from helpers.start import configure_libraries

NEW_FOLDER = "bayes-at-the-checkout"
# In the order that the lessons need them.
LIBRARIES = "ipykernel.kernelapp, matplotlib.pyplot, pandas, scipy.stats, seaborn, arviz, nutpie, pymc"


def start(arguments: list[str], launch: bool) -> None:
    named, lab_arguments = split_arguments(arguments)
    here = default_folder().resolve()
    folder = named.expanduser().resolve() if named else here
    # A checkout or a handout is complete as it is.
    complete = (folder / "coursekit").is_dir() and (folder / "notebooks").is_dir()
    if is_handout(here) and folder != here and (is_handout(folder) or not complete):
        add_handout(here, folder)
    elif not complete:
        lay_out(folder, "start", course_files())
    print(f"The course is in {folder}", flush=True)
    if launch:
        from coursekit.lab.server import open_lab

        warm_up()
        open_lab(folder, (lesson_paths(folder) or sorted(folder.glob("notebooks/*.ipynb")))[0], lab_arguments)


def add(handout: Path) -> None:
    folder = default_folder()
    if not is_handout(folder):
        raise Refusal("Run this in the folder of the first handout that you were given, where your work is.")
    with TemporaryDirectory() as scratch:
        source = handout.expanduser()
        if not source.is_dir():
            try:
                with zipfile.ZipFile(source) as archive:
                    archive.extractall(scratch)
            except zipfile.BadZipFile:
                raise Refusal(f"{handout} is not a whole zip file. Download it again.") from None
            source = Path(scratch)
        found = [
            path for path in [source, *source.iterdir()] if is_handout(path) and (path / CONTENTS).exists()
        ]
        if len(found) != 1:
            raise Refusal(f"{handout} should hold one handout, and it holds {len(found)}.")
        add_handout(found[0], folder)


def add_handout(source: Path, folder: Path) -> None:
    files = {name: (source / name).read_bytes() for name in listed(source)}
    new = [name for name in files if name.endswith(".ipynb") and not (folder / name).exists()]
    if lesson_paths(folder) and not is_handout(folder):  # `course start` laid it out, with no program
        lay_out(folder, "start", files, only_add=True)
    else:
        program = files_matching(source, *PROGRAM, "pyproject.toml")
        lay_out(folder, "handout", files | program, only_add=True)
    print(f"Added {', '.join(new)}." if new else "You already have all of its notebooks.")


def split_arguments(arguments: list[str]) -> tuple[Path | None, list[str]]:
    """Tell DIR from JupyterLab's arguments, where 9999 in `--port 9999` is no folder."""
    from jupyter_server.serverapp import flags as server_flags
    from jupyterlab.labapp import LabApp

    switches = {*LabApp.flags, *server_flags}
    folders: list[str] = []
    lab_arguments: list[str] = []
    is_value = False
    for argument in arguments:
        is_option = argument.startswith("-")
        if argument != "--":
            (lab_arguments if is_option or is_value else folders).append(argument)
        is_value = is_option and "=" not in argument and argument.lstrip("-") not in {"", *switches}
    if len(folders) > 1:
        raise Refusal(f"Name one folder, not {len(folders)}: {', '.join(folders)}. Quote a name with spaces.")
    return (Path(folders[0]) if folders else None), lab_arguments


def default_folder() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if is_handout(folder) or ((folder / "notebooks" / "checks").is_dir() and lesson_paths(folder)):
            return folder
    return COURSE if PACKAGE.parent == COURSE else Path(NEW_FOLDER)


def warm_up() -> None:
    """After an install, Python compiles each library as it first loads. Do that while JupyterLab opens."""
    pymc = find_spec("pymc")
    source = pymc.origin if pymc else None
    if source and os.access(source, os.W_OK) and not Path(cache_from_source(source)).exists():
        configure_libraries()
        # -I keeps the learner's files off the path, and overrides PYTHONDONTWRITEBYTECODE.
        command = [sys.executable, "-I", "-c", f"import {LIBRARIES}"]
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
