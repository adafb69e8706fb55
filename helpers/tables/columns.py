"""Decide what each chosen column holds, read it so, and account for every row."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from helpers.tables import limits
from helpers.tables.cells import Column, key, tidy
from helpers.tables.dates import YEAR_FIRST, YEAR_LAST, find_days, read_dates, split_clock
from helpers.tables.errors import TableError, check_choice
from helpers.tables.files import open_sheet
from helpers.tables.header import Wanted
from helpers.tables.layout import data_rows
from helpers.tables.numbers import HOURS, Numbers
from helpers.tables.table import Table
from helpers.tables.totals import find_totals
from helpers.tables.words import NO_NUMBER, find_strays, group_key, read_levels, read_yes_no, too_many_levels

MOST_STRAYS = 0.25
FEW_VALUES = 20
BAND = r"(?i)^([<>≤≥]|under|over|less than|more than)\D{0,2}\d|\d ?(\+|or more|or less|plus)|^\d+ ?[-–] ?\d+$"
NAME_OF_A_DATE = r"(?i)(^|[\W_]|order|invoice)(date|datum|fecha|day)($|[\W_])"
# 01.2024, 31012024 and 20240131 pass for numbers, but aren't spaced as their dates are.
DATE_IN_DIGITS = rf"^(\d\d?\.(19|20)\d\d|{YEAR_LAST}|{YEAR_FIRST})$"


def holds_serial_dates(sample: Column, named: bool = True) -> bool:
    """A spreadsheet's date that has lost its format, such as 46095. These reach from 1982 to 2064."""
    serial = sample.matches(r"^[345]\d{4}([.,]\d+)?$")
    return 10 * serial.sum() > 9 * len(serial) and (not named or bool(re.search(NAME_OF_A_DATE, sample.name)))


def holds_numbers(sample: Column) -> bool:
    found = Numbers(sample).found
    return found.sum() > find_strays(sample, found).sum()


def _is_a_quantity(sample: Column) -> bool:
    """Mostly numbers. But 0, 1, 2 and "3+" are four levels, and so are 0, a, b and c."""
    found = Numbers(sample).found
    strays, different = find_strays(sample, found), len(sample[found].cells.unique())
    bands = sample[strays].matches(BAND).sum() > max(3, len(strays) / 20)
    levels = bands or (different == 1 and strays.any())
    return different > FEW_VALUES or (found.sum() >= strays.sum() and not levels)


def _check_for_dates(sample: Column) -> None:
    """A month or a quarter can be a level, so only a date of three parts counts."""
    texts = sample[find_strays(sample, Numbers(sample).found)]
    parts = split_clock(texts)[0].map(lambda day: len(re.findall(r"\d+|[^\W\d]{3,}", day)), int)
    if (dated := (parts >= 3) & ~np.isnat(find_days(texts))).sum() > len(dated) / 2:
        raise TableError(
            f"Column {sample.name!r} holds dates, such as {texts.first(dated)}, and a date can't be a "
            "predictor. Take it out of PREDICTORS and give it as TIME_COLUMN, or add a column with the "
            "weekday or the days since opening."
        )


def _check_strays(column: Column, found: np.ndarray, kind: str, advice: str) -> None:
    strays = find_strays(column, found)
    if strays.sum() > max(MOST_STRAYS * (found | strays).sum(), min(3, found.sum() - 1), 0):
        raise TableError(
            f"Column {column.name!r} should hold {kind}, but {strays.sum():,} of its cells hold something "
            f"else, such as {column.first(strays)}. Correct or empty those cells, or {advice}."
        )


class Reading:
    """A file on its way to a table: open it, drop its totals, read each column, then finish."""

    def __init__(
        self,
        file: str | Path,
        wanted: Wanted,
        decimal: str | None,
        day_first: bool | None,
        encoding: str | None,
    ) -> None:
        check_choice("DECIMAL", decimal, (None, ".", ","))
        check_choice("DAY_FIRST", day_first, (None, True, False))
        self.decimal, self.day_first = decimal, day_first
        sheet = open_sheet(file, wanted, encoding)
        chosen = [column.name for column in sheet.named if key(column.name) in map(key, wanted)]
        self.sheet, reasons = data_rows(sheet, chosen)
        if not len(self.sheet.rows):
            raise TableError(f"The table has no rows of data. See row {reasons.index[0]}: {reasons.iloc[0]}.")
        self.reasons = [reasons]
        # Each is by the column's name as the file spells it.
        self.values: dict[str, np.ndarray | pd.Categorical] = {}
        self.kinds: dict[str, str] = {}
        self.units: dict[str, str] = {}

    def spelling(self, name: str) -> str:
        return self.sheet.column(name).name

    def drop_totals(self, amount: str | None = None, advice: str = "") -> None:
        """It reads the amount, if there is one, since that shows a total best."""
        amounts = self.numbers(amount, advice) if amount else None
        totals = find_totals(self.sheet, amounts, self.decimal)
        self.reasons.append(pd.Series("the row is a total or a summary", self.sheet.rows[totals], "str"))
        self.sheet = self.sheet.only(~totals)
        self.values = {name: values[~totals] for name, values in self.values.items()}

    def numbers(self, name: str, advice: str, large: bool = False) -> np.ndarray:
        column = self.sheet.column(name)
        numbers = Numbers(column)
        _check_strays(column, numbers.found, "numbers", advice)
        values, self.units[column.name] = numbers.read(self.sheet, self.decimal, large)
        self._keep(column, values, "a number")
        return values

    def yes_no(self, name: str, yes: object) -> tuple[str, str]:
        column = self.sheet.column(name)
        values, answers = read_yes_no(column, yes, self.sheet.encoding_note)
        self._keep(column, values, "yes or no")
        return answers

    def predictor(self, name: str) -> None:
        """Numbers or a category, whichever a sample of the cells shows."""
        column = self.sheet.column(name)
        if _is_a_quantity(column.sample):
            self.numbers(name, "put a letter before each number to make it a category")
            return
        _check_for_dates(column.sample)
        if (count := len(column.cells.unique())) > 20 * limits.MAX_LEVELS:  # too many to be mere spellings
            raise too_many_levels(column.name, count, column.first(column.filled))
        self._keep(column, read_levels(column))

    def known_levels(self, name: str, known: list[str]) -> None:
        column = self.sheet.column(name)
        levels = read_levels(column, known)
        if (unseen := levels.codes >= len(known)).any():
            raise TableError(
                f"Column {column.name!r} has {column.first(unseen)}, a level that training never saw. Remove "
                f"such rows, or use a level that the model knows: {', '.join(map(repr, known[:30]))}. "
                f"{self.sheet.encoding_note}".strip()
            )
        self._keep(column, levels)

    def groups(self, name: str, known: Iterable[str] = ()) -> None:
        column = self.sheet.column(name)
        if (rounded := column.sample.matches(r"^\d[.,]\d{1,5}E\+\d\d$")).any():
            raise TableError(
                f"Column {column.name!r} has {column.sample.first(rounded)}: a spreadsheet has rounded "
                "its long codes, so that different ones look alike. Export this column again as text."
            )
        self._keep(column, read_levels(column, known, group_key))

    def times(self, name: str, advice: str) -> None:
        """Dates, or numbers such as weeks."""
        sample = self.sheet.column(name).sample
        numbers = Numbers(sample)
        dated = sample[numbers.found].matches(DATE_IN_DIGITS).all() or holds_serial_dates(sample)
        if holds_numbers(sample) and not (dated or numbers.having("unit", HOURS).any()):
            self.numbers(name, advice)
        else:
            self.dates(name, advice, "dates with a year, or numbers")

    def dates(self, name: str, advice: str, kind: str = "dates with a year", local: bool = False) -> None:
        column = self.sheet.column(name)
        if holds_serial_dates(sample := column.sample, named=False):
            days = Numbers(column).read(self.sheet, "," if sample.matches(",").any() else ".")[0]
            dates = np.datetime64("1899-12-30", "us") + np.round(days * 86400).astype("timedelta64[s]")
        else:
            if np.isnat(find_days(sample)).all():  # refused from the sample, before each cell is tried
                _check_strays(sample, ~sample.filled, kind, advice)
            dates = read_dates(column, self.day_first, local)
            _check_strays(column, ~np.isnat(dates), kind, advice)
        self._keep(column, dates, "a date")

    def _keep(self, column: Column, values: np.ndarray | pd.Categorical, kind: str = "") -> None:
        self.values[column.name], self.kinds[column.name] = values, kind

    def finish(self, fewest: int, group_column: str | None = None, ids: Iterable[str] = ()) -> Table:
        """The rows that have every value but a group, and the first thing wrong with each other row."""
        index = pd.Index(self.sheet.rows, name="row")
        rows, usable = pd.DataFrame(self.values, index, copy=False), np.ones(len(index), bool)
        for name in rows.columns.drop(self.spelling(group_column) if group_column else []):
            if (absent := rows[name].isna().to_numpy()).all():
                raise TableError(
                    f"Column {name!r} is empty: it has no value in row {index[0]} or under it. "
                    "Fill it in, or choose another column."
                )
            self.reasons.append(_reasons(self.sheet.column(name)[usable & absent], self.kinds[name]))
            usable &= ~absent
        left_out = pd.concat(self.reasons).sort_index().rename_axis("row").reset_index(name="reason")
        copied = {name: self.sheet.column(name).cells.to_pandas().array for name in ids}
        rows = rows if usable.all() else rows[usable]
        table = Table(rows, left_out, [], units=self.units, ids=pd.DataFrame(copied, index))
        table.group_column, table.encoding_note = group_column, self.sheet.encoding_note
        check_count(table, fewest)
        del self.sheet  # The cells take more memory than the values do.
        pa.default_memory_pool().release_unused()
        return table


def _reasons(unread: Column, kind: str) -> pd.Series:
    def reason(text: str) -> str:
        return "is missing" if key(text) in NO_NUMBER else f"is not {kind}: {tidy(text)[:60]}"

    return f"{unread.name} " + pd.Series(unread.map(reason, object), unread.rows, "str")


def typical_reason(left_out: pd.DataFrame) -> str:
    row, reason = left_out[left_out["reason"] == left_out["reason"].mode()[0]].iloc[0]
    return f"row {row} ({reason})"


def check_count(table: Table, needed: int) -> None:
    if (count := len(table.rows)) < needed:
        advice = "Add rows, or choose fewer predictors."
        if lost := len(table.left_out):
            advice = f"{lost:,} were left out, such as {typical_reason(table.left_out)}. Mend them."
        raise TableError(f"Too few rows: {count:,} can be used, and at least {needed} are needed. {advice}")
