"""Read numbers as people write them. Python works out each shape once, and Arrow converts its cells."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from helpers.tables.cells import Column, Sheet, key
from helpers.tables.errors import TableError

GAPS = " '’\u00a0\u2009\u202f"
PARTS = re.compile(rf"([^9]*?)((?:(?<!\w)[.,])?9(?:[9.,{GAPS}]*9)?(?:[eE][-+−]?9+)?)([^9]*)")
WITH_POINT = re.compile(rf"(9*|9{{1,3}}([,{GAPS}]999)+|99?(,99)+,999)(\.9+)?|9*(\.9+)?[eE][-+−]?9+")
SWAP_MARKS = str.maketrans(".,", ",.")
CODES = "usd|eur|gbp|chf|jpy|cny|inr|cad|aud|nzd|brl|mxn|zar|sek|nok|dkk|pln|czk|kr|zł|kč|rs|fr"
KNOWN_UNIT = re.compile(rf"|%|[a-z]{{0,2}}[$¢-¥₠-₿฿￥]|{CODES}")
SAME_CURRENCY = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£"}
EITHER = "?"
HOURS = "hours"
# 31.01, 01.2024 and 2024.01 are dates, and show no decimal mark.
DOTTED_DATE = r"^(([0-3]?\d|(19|20)\d\d)\.(0[1-9]|1[0-2])|\d\d?\.(19|20)\d\d)$"


class Shape(NamedTuple):
    mark: str  # the decimal mark: "." or ",", EITHER for 9,999, "" where it makes no difference, ":" in 9:99
    unit: str = ""
    start: int = 0  # characters before the digits
    stop: int = 0  # and after them
    sign: int = 1
    extras: str = ""  # characters among the digits that are no digits


def _shape(text: str) -> Shape | None:
    if re.fullmatch(r"[$€£]\s*-|-\s*[$€£]", text):
        return Shape("", text.replace("-", "").strip(), sign=0)  # zero, in a spreadsheet's accounting format
    if re.fullmatch(r"9{1,6}:99(:99(\.9+)?)?", text):
        return Shape(":", HOURS)
    if len(text) > 400 or not (parts := PARTS.fullmatch(text)):
        return None
    before, digits, after = parts.groups()
    point, comma = (bool(WITH_POINT.fullmatch(form)) for form in (digits, digits.translate(SWAP_MARKS)))
    around = re.sub("[−–‐‑]", "-", key(f"{before}9{after}"))
    # 12,- is a round price; ="12" and '12 keep a spreadsheet from reformatting a number.
    around = re.sub(r"""(?<=9)[.,]-+|[\s.]|^=?["']|"$""", "", around)
    signs, unit = re.sub(r"[^-+()9]", "", around), re.sub(r"[-+()9]", "", around)
    unit = SAME_CURRENCY.get(unit, unit)
    known = KNOWN_UNIT.fullmatch(unit) and not re.fullmatch("(?i)[a-z]{2}-?", before)  # FR1 is a code
    word = re.fullmatch(r"\s[^\W\d]+", after) and key(after) == unit
    if not ((point or comma) and signs in ("9", "+9", "-9", "9-", "(9)") and (known or word)):
        return None
    extras = "".join(sorted(set(digits) & set(f".,−{GAPS}")))
    mark = "." if not comma else "," if not point else EITHER if set(extras) & set(".,") else ""
    if mark == EITHER and extras == "," and unit in ("$", "£") and unit in before:
        mark = "."
    return Shape(mark, unit, len(before), len(after), 1 if signs in ("9", "+9") else -1, extras)


def _convert(column: Column, shape: Shape, mark: str) -> np.ndarray:
    """The values of cells that all have one shape."""
    if shape.sign == 0:
        return np.zeros(len(column.rows))
    if mark == ":":
        return column.map(lambda text: sum(float(n) / 60**at for at, n in enumerate(text.split(":"))), float)
    cells = column.cells
    if shape.start or shape.stop:
        cells = pc.utf8_slice_codeunits(cells, shape.start, -shape.stop or None)
    for extra in sorted(shape.extras, key=lambda extra: extra == mark):
        if not extra == mark == ".":
            cells = pc.replace_substring(cells, extra, {mark: ".", "−": "-"}.get(extra, ""))
    return cells.cast(pa.float64()).to_numpy() / (100 if shape.unit == "%" else 1) * shape.sign


class Numbers:
    """The cells of a column that are numbers."""

    def __init__(self, column: Column) -> None:
        self.column = self.written = column
        if column.stored is not None:  # These have their values already, so only their units are read.
            units = pc.replace_substring_regex(column.cells, r"^[-+.\de]+", "0")
            self.written = replace(column, cells=pc.if_else(np.isnan(column.stored), column.cells, units))
        texts, self.codes = self.written.shapes.distinct()
        shapes = {code: shape for code, text in enumerate(texts.to_pylist()) if (shape := _shape(text))}
        # A word such as "kg" is a unit only if every number has it.
        one_unit = len({shape.unit for shape in shapes.values()}) == 1
        self.shapes = {code: s for code, s in shapes.items() if one_unit or KNOWN_UNIT.fullmatch(s.unit)}
        self.found = np.isin(self.codes, list(self.shapes))

    def having(self, field: str, *values: str) -> np.ndarray:
        return np.isin(self.codes, [code for code, s in self.shapes.items() if getattr(s, field) in values])

    def read(self, sheet: Sheet, decimal: str | None, large: bool = False) -> tuple[np.ndarray, str]:
        """The values, NaN for any other cell, and the unit that they share."""
        settled = self._decimal_mark(sheet, decimal, large) if self.having("mark", EITHER).any() else "."
        values = np.full(len(self.codes), np.nan)
        for shape in set(self.shapes.values()):
            at = np.flatnonzero(np.isin(self.codes, [code for code, s in self.shapes.items() if s == shape]))
            values[at] = _convert(self.written[at], shape, settled if shape.mark == EITHER else shape.mark)
        if (stored := self.column.stored) is not None:
            values = np.where(np.isnan(stored), values, stored)
        values[np.isinf(values)] = np.nan
        return values, self._unit(values)

    def _marks_shown(self) -> set[str]:
        """The decimal marks that some cell proves. No thousands start with a zero, as 0,125 does."""
        marks = {shape.mark for shape in self.shapes.values()} & {".", ","}
        unsure = self.written[self.having("mark", EITHER)]
        return marks or {mark for mark in ".," if unsure.matches(rf"^\D*0[{mark}]").any()}

    def _marks_of_the_file(self, sheet: Sheet, large: bool) -> set[str]:
        marks = set()
        for other in (Numbers(column.sample) for column in sheet.columns if column.filled.any()):
            if other.found.mean() > 0.8 and not other.written.matches(DOTTED_DATE)[other.found].all():
                marks |= other._marks_shown()
        # Between commas, programs write a decimal as 1.234. In a `large` column it may be thousands.
        bare = all(s.extras == "." and not s.unit for s in self.shapes.values() if s.mark == EITHER)
        return marks | {"."} if sheet.separator == "," and bare and not large else marks

    def _decimal_mark(self, sheet: Sheet, decimal: str | None, large: bool) -> str:
        marks, unsure = self._marks_shown(), self.having("mark", EITHER)
        # One mistyped 12,5 must not turn a whole column of 12.345 into thousands.
        proven = 10 * self.having("mark", *marks).sum() >= unsure.sum()
        example = f"Column {self.column.name!r} has {self.column.first(unsure)}"
        if decimal and proven and decimal not in marks:
            raise TableError(
                f"{example}, and its other numbers show that the decimal mark is {marks.pop()!r}, "
                f"but DECIMAL is {decimal!r}. Change DECIMAL, or set it to None."
            )
        if not (decimal or proven):
            marks |= self._marks_of_the_file(sheet, large)
        if not decimal and len(marks) != 1:
            raise TableError(
                f"{example}, which is ambiguous: the mark may separate thousands or decimals, and the file "
                'does not settle which. Set DECIMAL = "." if one and a half is written 1.5, '
                'or DECIMAL = "," if it is written 1,5.'
            )
        return decimal or marks.pop()

    def _unit(self, values: np.ndarray) -> str:
        units = {shape.unit for shape in self.shapes.values()}
        # A bare number among dollars is dollars. Among percentages, 15 might be 15% or 1500%.
        if "%" not in units or not np.nan_to_num(values[self.having("unit", "")]).any():
            units.discard("")
        if len(units) > 1:
            examples = [self.column.first(self.having("unit", u) & (values != 0)) for u in sorted(units)]
            raise TableError(
                f"Column {self.column.name!r} mixes units: it has {' and '.join(examples[:2])}. "
                "Write the whole column in one unit or currency, or all of it as percentages."
            )
        return units.pop() if units else ""
