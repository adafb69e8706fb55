"""Run a lesson's cells in this process, collecting the outputs that a kernel would give.

Tests, benchmarks and `store` all run lessons this way, so that they can use what a lesson defines.
"""

import ast
import contextlib
import io
import sys
import warnings
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from nbformat import NotebookNode
from nbformat.v4 import new_output
from traitlets.config import Config

from coursekit.author.outputs import text_of, with_seed
from coursekit.lessons import COURSE, code_cells, lesson_path, read_notebook, tags

NOTEBOOKS = COURSE / "notebooks"
HIDDEN_IN_JUPYTER = (DeprecationWarning, PendingDeprecationWarning, ResourceWarning, ImportWarning)

type Outputs = list[NotebookNode]


class Stream(io.TextIOBase):
    def __init__(self, name: str, outputs: Outputs) -> None:
        self.name, self.outputs = name, outputs

    def write(self, text: str) -> int:
        if self.outputs and self.outputs[-1].get("name") == self.name:
            self.outputs[-1].text += text
        elif text:
            self.outputs.append(new_output("stream", name=self.name, text=text))
        return len(text)


class Displays(DisplayPublisher):
    outputs: Outputs = []

    def publish(self, data: Any, metadata: Any = None, *_: Any, **__: Any) -> None:
        self.outputs.append(new_output("display_data", data, metadata=metadata or {}))


@cache
def shell() -> Any:
    """IPython, for its `display` and its formatters only."""
    main = sys.modules["__main__"]
    config = Config(HistoryManager={"enabled": False})
    started = InteractiveShell.instance(config=config, display_pub_class=Displays)
    sys.modules["__main__"] = main
    pd.set_option("display.max_columns", 20)  # as in a kernel, whatever this terminal's width
    plt.switch_backend("agg")
    return started


def show_warning(message: Warning | str, category: type[Warning], filename: str, *_: Any, **__: Any) -> None:
    is_from_plt_show = "FigureCanvasAgg is non-interactive" in str(message)  # a kernel has no such trouble
    if not (issubclass(category, HIDDEN_IN_JUPYTER) or is_from_plt_show):
        print(f"{Path(filename).name}: {category.__name__}: {message}", file=sys.stderr)


@contextlib.contextmanager
def as_in_a_lesson() -> Iterator[Outputs]:
    """Work in the notebooks folder as a kernel does, collecting what is shown."""
    outputs: Outputs = []
    shell().display_pub.outputs = outputs
    usual, warnings.showwarning = warnings.showwarning, show_warning
    try:
        with (
            contextlib.chdir(NOTEBOOKS),
            contextlib.redirect_stdout(Stream("stdout", outputs)),
            contextlib.redirect_stderr(Stream("stderr", outputs)),
        ):
            yield outputs
    finally:
        warnings.showwarning = usual


def run_cell(source: str, namespace: dict[str, Any]) -> Outputs:
    """Its figures are not among the outputs: they stay open in pyplot until the next call."""
    plt.close("all")
    cell = ast.parse(source, "<cell>")
    last = cell.body[-1] if cell.body else None
    shown = None
    if isinstance(last, ast.Expr) and not shell().displayhook.semicolon_at_end_of_expression(source):
        cell.body.pop()
        shown = ast.Expression(last.value)
    with as_in_a_lesson() as outputs:
        exec(compile(cell, "<cell>", "exec"), namespace)
        if shown and (value := eval(compile(shown, "<cell>", "eval"), namespace)) is not None:
            data, metadata = shell().display_formatter.format(value)
            outputs.append(new_output("execute_result", data, metadata=metadata, execution_count=None))
    return outputs


def run_code(source: str, namespace: dict[str, Any]) -> str:
    """Run one cell's source, and return the text that it showed."""
    return text_of(run_cell(source, namespace))


def run_cells(
    lesson: str | NotebookNode,
    namespace: dict[str, Any],
    parameters: Mapping[str, object] | None = None,
    seed: int | None = None,
) -> Iterator[tuple[NotebookNode, Outputs]]:
    """Yield each code cell of a notebook, or of the lesson with this number, once it has run."""
    for cell in code_cells(read_notebook(lesson_path(lesson)) if isinstance(lesson, str) else lesson):
        try:
            outputs = run_cell(cell.source if seed is None else with_seed(cell.source, seed), namespace)
        except Exception as error:
            error.add_note(f"In this cell:\n{cell.source}")
            raise
        if "parameters" in tags(cell):
            namespace.update(parameters or {})
        yield cell, outputs


def run_lesson(
    lesson: str | NotebookNode, parameters: Mapping[str, object] | None = None, until: str | None = None
) -> SimpleNamespace:
    """Run a lesson, or its cells up to the one that defines `until`. `printed` holds the text they showed."""
    namespace: dict[str, Any] = {}
    transcript = ""
    for _, outputs in run_cells(lesson, namespace, parameters):
        transcript += text_of(outputs)
        if until in namespace:
            break
    return SimpleNamespace(**namespace | {"printed": transcript})
