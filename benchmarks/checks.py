"""How long each lesson's slowest check takes to judge its worked solution, beyond the solution's own fit."""

import sys
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.measure import print_table, seconds_for, sized
from coursekit.author.run import run_cells, run_code
from coursekit.lessons import Exercise, exercises, lesson_paths, read_notebook


def seconds_to_judge(exercise: Exercise, namespace: dict[str, Any]) -> float:
    run_code(exercise.solution_code, namespace)
    return seconds_for(partial(run_code, exercise.check.source, namespace))


def rows(scratch: str) -> Iterator[list[str]]:
    for path in sized(lesson_paths(), lesson_paths()[:1]):
        if sys.argv[1:] and path.name[:2] not in sys.argv[1:]:
            continue
        notebook, namespace, seconds = read_notebook(path), dict[str, Any](), {}
        waiting = {exercise.stub.id: exercise for exercise in exercises(notebook)}
        for cell, _ in run_cells(notebook, namespace, {"OUTPUT_DIR": scratch}):
            if exercise := waiting.pop(cell.id, None):
                seconds[exercise.id] = seconds_to_judge(exercise, dict(namespace))
            if not waiting:
                break
        slowest = max(seconds, key=seconds.__getitem__)
        yield [path.name[:2], slowest, f"{seconds[slowest]:.1f}"]


def main() -> None:
    with TemporaryDirectory() as scratch:
        print_table(["Lesson", "Slowest check", "Seconds"], rows(scratch))


if __name__ == "__main__":
    main()
