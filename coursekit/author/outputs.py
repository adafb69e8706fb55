"""Compare a cell's outputs with stored ones: the same words, and numbers within Monte Carlo error."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from nbformat import NotebookNode

from coursekit.lessons import tags

# Digits that are part of a name, as in "hdi94_lb", are words.
NUMBER = re.compile(r"(?<![\w.])([-+]?\$?[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?(?:e[-+]?\d+)?%?)")
PATH = re.compile(r"(?<![^\s`])(?:…|[A-Z]:|/[\w.-]+)[/\\].*")
SEED_LINE = re.compile(r"^SEED = \d+", re.MULTILINE)
# Two runs differ by 1.4 errors on average, and each error is estimated from only six runs.
# With fifteen, about one moving number in 8,000 fails by chance.
ERRORS_ALLOWED = 15


@dataclass(frozen=True)
class Reading:
    """What a cell showed, split into the part that must repeat and the numbers that may move."""

    words: tuple[str, ...]
    numbers: tuple[str, ...]


def with_seed(source: str, seed: int) -> str:
    return SEED_LINE.sub(f"SEED = {seed}", source)


def override_parameters(cell: NotebookNode, parameters: Mapping[str, object]) -> None:
    if "parameters" in tags(cell):
        cell.source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())


def text_of(outputs: Sequence[NotebookNode]) -> str:
    """What was printed or displayed, apart from figures and warnings."""
    parts = []
    for output in outputs:
        data = output.get("data", {})
        if output.get("name") == "stdout":
            parts.append(output.text)
        elif output.output_type == "error":
            parts.append(f"{output.ename}\n")
        elif data and not data.get("text/plain", "").startswith("<Figure"):
            parts.append(data.get("text/markdown", data.get("text/plain", "")) + "\n")
    return "".join(parts)


def shown_text(cell: NotebookNode, outputs: Sequence[NotebookNode]) -> str:
    if cell.source.rstrip().endswith(";"):  # nbval's kernel ignores the semicolon that hides a result
        outputs = [output for output in outputs if output.output_type != "execute_result"]
    # Paths, which warnings hold too, depend on the machine.
    warned = any(output.get("name") == "stderr" for output in outputs)
    return PATH.sub("<path>", text_of(outputs)) + "<warning>" * warned


def recorded(cell: NotebookNode, key: str) -> list[float]:
    """Numbers kept in a cell's metadata, on one line."""
    return [float(number) for number in cell.metadata.get(key, "").split()]


def read(cell: NotebookNode, outputs: Sequence[NotebookNode]) -> Reading:
    pieces = NUMBER.split(shown_text(cell, outputs))
    # A sick fit has 2 divergences under one seed and 300 under the next, so only its verdict can be held.
    numbers = [] if "sick-fit" in tags(cell) else pieces[1::2]
    return Reading(tuple("".join(piece.split()) for piece in pieces[::2]), tuple(numbers))


def value(number: str) -> Decimal:
    return Decimal(re.sub(r"[$,%]", "", number))


def last_digit(number: str) -> float:
    return 10.0 ** int(value(number).as_tuple().exponent)


def steps_allowed(number: str, errors_in_cell: Sequence[float]) -> int:
    """How far a number's last digit may move, beyond its measured error."""
    if any(errors_in_cell):
        return 2  # rounding can hide an error of most of a digit from all six runs
    is_count = not re.search(r"[.$%e]", number)
    return 0 if is_count else 1


def difference(stored: Reading, fresh: Reading, errors: Sequence[float]) -> str | None:
    """Say how two readings disagree, or None if they agree."""
    if stored.words != fresh.words:
        return "The text differs."
    for old, new, error in zip(
        stored.numbers, fresh.numbers, errors or [0.0] * len(stored.numbers), strict=True
    ):
        rounding = steps_allowed(old, errors) * max(last_digit(old), last_digit(new))
        allowed = ERRORS_ALLOWED * error + rounding
        if float(abs(value(old) - value(new))) > allowed * (1 + 1e-9):
            return f"{old} became {new}; Monte Carlo error and rounding allow {allowed:.2g}."
    return None
