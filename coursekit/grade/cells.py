"""A submitted notebook's cells, however it was saved."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from coursekit.errors import Refusal
from coursekit.lessons import checked_ids
from helpers.source import definitions, digest

VERDICT = re.compile(r"Exercise (A?\d+\.\d+): (correct|not yet|not attempted)\. ?(.{0,1000})")


@dataclass(frozen=True)
class Verdict:
    state: str
    diagnosis: str
    set_by: dict[str, Any]  # see helpers.verdicts; empty in a printed verdict


@dataclass(frozen=True, eq=False)
class Cell:
    source: str
    is_code: bool
    count: int  # its execution count, or 0
    verdicts: dict[str, Verdict]  # the last that it showed of each exercise
    error: str

    @cached_property
    def checks(self) -> list[str]:
        """The exercises that it checks, found by their ids, since other editors drop the tags."""
        return checked_ids(self.source) if self.is_code else []

    @cached_property
    def key(self) -> str:
        return key(self.source)

    @property
    def definitions(self) -> dict[str, str]:
        return definitions(self.source) if self.is_code else {}


def key(source: str) -> str:
    """Stands for a cell's text, less what a formatter might change. Empty for an empty cell."""
    text = "".join(source.split()).replace("'", '"')
    return text and digest(text)


def read_cells(content: bytes) -> tuple[list[Cell], list[str]]:
    """The cells, and any note. nbformat is slower, and refuses faults that don't matter here."""
    notes = []
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError):
        notebook = {"cells": whole_cells(content.decode("utf-8", "replace"))}
        if not notebook["cells"]:
            reason = "it isn't JSON" if content else "it is empty"
            raise Refusal(f"this is not a notebook: {reason}") from None
        notes.append(f"the file is damaged or cut short: only {len(notebook['cells'])} cells could be read")
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise Refusal("this is not a notebook: it has no list of cells")
    return [as_cell(raw) for raw in notebook["cells"] if isinstance(raw, dict)], notes


def whole_cells(text: str) -> list[Any]:
    cells = []
    for opening in re.finditer(r'\{\s*"(?:cell_type|attachments|id)"', text):
        try:
            cells.append(json.JSONDecoder().raw_decode(text, opening.start())[0])
        except (ValueError, RecursionError):
            continue
    return [cell for cell in cells if "cell_type" in cell]


def as_cell(raw: dict[str, Any]) -> Cell:
    outputs, count = raw.get("outputs"), raw.get("execution_count")
    outputs = [output for output in outputs if isinstance(output, dict)] if isinstance(outputs, list) else []
    verdicts = {}
    for output in outputs:
        shown = (
            output.get("text") if output.get("name") == "stdout" else part(output, "data").get("text/plain")
        )
        for exercise_id, state, diagnosis in VERDICT.findall(joined(shown)):
            verdicts[exercise_id] = Verdict(
                state, diagnosis.strip(), part(part(output, "metadata"), "set_by")
            )
    return Cell(
        source=joined(raw.get("source")),
        is_code=raw.get("cell_type") == "code",
        count=count if isinstance(count, int) else 0,
        verdicts=verdicts,
        error="".join(joined(output.get("ename")) for output in outputs)[:60],
    )


def part(whole: dict[str, Any], name: str) -> dict[str, Any]:
    return whole[name] if isinstance(whole.get(name), dict) else {}


def joined(text: object) -> str:
    return "".join(map(str, text)) if isinstance(text, list) else str(text or "")
