"""Run lessons again and store their outputs.

uv run python -m coursekit.author.store [--measure] [LESSON ...]
"""

import argparse
import os
import site
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from IPython.core.pylabtools import print_figure
from nbformat import NotebookNode
from nbformat.v4 import new_output

from coursekit.author.figures import drawn_numbers, open_figures
from coursekit.author.outputs import read, recorded, shown_text, value
from coursekit.author.run import Outputs, as_in_a_lesson, run_cells
from coursekit.errors import Refusal
from coursekit.lessons import COURSE, chosen, code_cells, lesson_paths, notebook_bytes, read_notebook
from coursekit.material import CONTENTS, listed, names_a_private_file, notebook_paths, seal

OTHER_SEEDS = range(2, 7)
TABLES = {
    *(".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", ".xml", ".gz", ".bz2", ".xz", ".zip"),
    *(".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".dta", ".sav", ".sas7bdat"),
    *(".parquet", ".feather", ".pkl", ".pickle", ".npy", ".npz"),
}


class TablesRead:
    """The tables that Python opens from now on, other than a library's own and those written meanwhile."""

    def __init__(self) -> None:
        self.first_use: dict[Path, int] = {}
        sys.addaudithook(self.note)

    def note(self, event: str, arguments: tuple) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = Path(os.fsdecode(arguments[0]))
            if path.suffix.lower() in TABLES:
                self.first_use.setdefault(path.resolve(), arguments[2])

    def unlisted(self, scratch: str) -> list[str]:
        read = {path for path, flags in self.first_use.items() if not flags & os.O_WRONLY and path.exists()}
        not_the_users = [Path(folder).resolve() for folder in (sys.prefix, f"{sys.base_prefix}/lib", scratch)]
        not_the_users += [Path(site.getusersitepackages()).resolve(), *COURSE.glob("*.egg-info")]
        others = read - {(COURSE / name).resolve() for name in listed()}
        return sorted(str(path) for path in others if not any(map(path.is_relative_to, not_the_users)))


def store(path: Path, measure: bool = False) -> list[str]:
    """Store one run. With `measure`, also each number's Monte Carlo error. Returns what stood in the way."""
    as_found, notebook, tables = path.read_bytes(), read_notebook(path), TablesRead()
    with TemporaryDirectory() as scratch:
        parameters = {"OUTPUT_DIR": str(Path(scratch, "results", f"lesson_{path.name[:2]}"))}
        for count, (cell, outputs) in enumerate(run_cells(notebook, {}, parameters), start=1):
            keep(cell, count, [without_folder(output, scratch) for output in outputs])
        settings = [names_a_private_file(cell, listed()) for cell in code_cells(notebook)]
        unlisted = tables.unlisted(scratch) or [f"its {setting}" for setting in settings if setting]
        for cell in code_cells(notebook):
            cell.metadata.pop("seal", None)
            if cell.outputs and not unlisted:
                cell.metadata.seal = seal(cell.outputs)
        if unlisted:
            print(f"Stored, but not sealed for publishing: {CONTENTS} lacks {', '.join(unlisted)}.")
        as_found = write(notebook, path, as_found)
        if not measure:
            return []
        repeats = [
            [
                (outputs, drawn_numbers(open_figures()))
                for _, outputs in run_cells(notebook, {}, parameters, seed)
            ]
            for seed in OTHER_SEEDS
        ]
    problems = [record_errors(cell, runs) for cell, *runs in zip(code_cells(notebook), *repeats, strict=True)]
    write(notebook, path, as_found)
    return [problem for problem in problems if problem]


def write(notebook: NotebookNode, path: Path, as_found: bytes) -> bytes:
    """Through a draft, so that a full disk can't cut the only copy short."""
    if path.read_bytes() != as_found:
        raise Refusal(f"{path.name} was saved while it ran, so it was left as it is. Store it again.")
    content = notebook_bytes(notebook)
    with TemporaryDirectory(prefix=".", dir=path.parent) as drafts:
        Path(drafts, path.name).write_bytes(content)
        Path(drafts, path.name).replace(path)
    return content


def without_folder(output: NotebookNode, folder: str) -> NotebookNode:
    texts = output.get("data", output)
    for kind in [kind for kind in texts if kind.startswith("text")]:
        texts[kind] = texts[kind].replace(folder, "…")
    return output


def keep(cell: NotebookNode, count: int, outputs: Outputs) -> None:
    figures = open_figures()
    with as_in_a_lesson() as warnings_while_drawing:
        pictures = [
            {"image/png": print_figure(figure, base64=True), "text/plain": repr(figure)} for figure in figures
        ]
    cell.outputs = outputs + warnings_while_drawing + [new_output("display_data", data) for data in pictures]
    for numbered in [cell, *cell.outputs]:
        if "execution_count" in numbered:
            numbered.execution_count = count
    record(cell, "drawn", drawn := drawn_numbers(figures), digits=4)
    # An error that was measured earlier stands for as long as its cell shows as many numbers.
    for key, numbers in [("monte_carlo_error", read(cell, outputs).numbers), ("drawn_error", drawn)]:
        if len(recorded(cell, key)) != len(numbers):
            cell.metadata.pop(key, None)


def record(cell: NotebookNode, key: str, numbers: Sequence[float], digits: int) -> None:
    cell.metadata.pop(key, None)
    if any(numbers) or (key == "drawn" and numbers):
        cell.metadata[key] = " ".join(f"{number:.{digits}g}" for number in numbers)


def spread(runs: Sequence[Sequence[float]]) -> list[float]:
    return list(np.std(np.subtract(runs, runs[0]), axis=0, ddof=1))


def record_errors(cell: NotebookNode, runs: Sequence[tuple[Outputs, list[float]]]) -> str | None:
    readings, problem = [read(cell, cell.outputs)], None
    drawings = [drawn for _, drawn in runs if len(drawn) == len(recorded(cell, "drawn"))]
    if len(drawings) < len(runs):
        return f"This cell's figure has more lines under some seeds than others:\n\n{cell.source}"
    for outputs, _ in runs:
        if (reading := read(cell, outputs)).words == readings[0].words:
            readings.append(reading)
        else:
            problem = (
                f"This cell's words change with the seed, and only its numbers may:\n\n{cell.source}\n\n"
                f"{shown_text(cell, cell.outputs)}\nbecame\n\n{shown_text(cell, outputs)}"
            )
    if len(readings) > 1:
        printed = [[float(value(number)) for number in reading.numbers] for reading in readings]
        record(cell, "monte_carlo_error", spread(printed), digits=2)
    record(cell, "drawn_error", spread(drawings), digits=2)
    return problem


def store_all(wanted: Sequence[str], measure: bool = False) -> None:
    names = chosen([str(path) for path in notebook_paths(COURSE)], wanted)
    problems = []
    for path in [Path(name) for name in names] or lesson_paths():
        print(f"Running {path.name}", flush=True)
        problems += store(path, measure)
    if problems:
        raise Refusal("\n\n".join(problems))


def main() -> None:
    parser = argparse.ArgumentParser(description="Run lessons again, and store and seal their outputs.")
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="numbers such as 03; by default all")
    parser.add_argument(
        "--measure", action="store_true", help="run five more seeds, to record how far each number moves"
    )
    options = parser.parse_args()
    try:
        store_all(options.lessons, options.measure)
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from None


if __name__ == "__main__":
    main()
