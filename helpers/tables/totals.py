"""Find totals and averages. A label only raises the question, and the row's numbers answer it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from helpers.tables.cells import Column, Sheet
from helpers.tables.errors import TableError
from helpers.tables.numbers import Numbers

LABELS = {  # by pandas's name for the statistic
    "sum": r"(?i)\b((sub)?totals?|totale|totaal|(gesamt|zwischen)?summe|gesamt|sum)\b",
    "mean": r"(?i)\b(average|avg|mean)\b",
    "median": r"(?i)^median\W*$",
    "min": r"(?i)^min(imum)?\W*$",
    "max": r"(?i)^max(imum)?\W*$",
    "count": r"(?i)^count\W*$",
}


def find_totals(sheet: Sheet, amounts: np.ndarray | None, decimal: str | None) -> np.ndarray:
    """`amounts` is the column that matters most, if there is one."""
    totals = np.zeros(len(sheet.rows), bool)
    labels, gaps = _labels(sheet)
    labelled = labels.matches("|".join(LABELS.values()))
    if labelled.any() and (columns := _number_columns(sheet, decimal)):
        large = amounts is not None and amounts > pd.Series(amounts[~labelled]).max()
        # A shop called Total Wine cuts a true subtotal's block in two, so a second look takes it for plain.
        for _ in range(2):
            figures = [Figures(values, labelled, gaps) for values in columns]
            main = figures if amounts is None else [Figures(amounts, labelled, gaps)]
            totals[labelled] |= _borne_out(labels[labelled], gaps[labelled], main, figures)
            labelled &= totals | gaps | large
    if amounts is not None:
        totals[_unlabelled_totals(pd.Series(amounts)[~totals].dropna())] = True
    return totals


def _labels(sheet: Sheet) -> tuple[Column, np.ndarray]:
    """Each row's label, and whether it has gaps. The label is its first cell or, with gaps, its words."""
    full = [column for column in sheet.named if column.filled.mean() > 0.5] or sheet.named
    gaps = ~np.all([column.filled for column in full], axis=0)
    words = [pc.if_else(column.matches(r"\pL"), column.cells, "") for column in sheet.only(gaps).named]
    joined = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*words, " "))
    first = next((column for column in full if column.name), full[0])
    return replace(first, cells=pc.replace_with_mask(first.cells, gaps, joined)), gaps


def _number_columns(sheet: Sheet, decimal: str | None) -> list[np.ndarray]:
    columns = []
    for column in sheet.named:
        if 2 * Numbers(column.sample).found.sum() > len(column.sample.rows):
            with suppress(TableError):
                columns.append(Numbers(column).read(sheet, decimal)[0])
    return columns


def _unlabelled_totals(amounts: pd.Series) -> list[int]:
    """A first or last amount that is the sum of all the others is a total, whatever its row is called."""
    if len(amounts) < 6:
        return []
    ends = [end for end in amounts.index[[0, -1]] if amounts[end] / 2 > amounts.drop(end).abs().max()]
    return [end for end in ends if abs((amounts.drop(end) / amounts[end]).sum() - 1) < 1e-4]


class Figures:
    """One column's numbers in the labelled rows, beside those of the plain rows.

    The plain rows between two labelled ones are a block. Each rule answers for every labelled row.
    """

    def __init__(self, values: np.ndarray, labelled: np.ndarray, gaps: np.ndarray) -> None:
        self.own, self.gaps = values[labelled], gaps[labelled]
        self.plain, self.block = pd.Series(values[~labelled]), np.cumsum(labelled)[~labelled]
        self.sizes = np.bincount(self.block, minlength=len(self.own) + 1)

    def of_blocks(self, statistic: str) -> np.ndarray:
        return self.plain.groupby(self.block).agg(statistic).reindex(range(len(self.sizes))).to_numpy(float)

    def miss(self, statistic: str) -> np.ndarray:
        """How far the number is from that statistic of the block above, the block below or all plain rows."""
        blocks = self.of_blocks(statistic)
        # A block of one row counts only for a row with gaps: otherwise equal neighbours would be totals.
        above = np.where((self.sizes[:-1] > 1) | self.gaps, blocks[:-1], np.nan)
        below = np.where((self.sizes[1:] > 1) | self.gaps, blocks[1:], np.nan)
        return np.fmin.reduce([abs(self.own - other) for other in (above, below, self.plain.agg(statistic))])

    def is_the_sum(self) -> np.ndarray:
        """The number is the sum, to within rounding."""
        return (self.own != 0) & (self.miss("sum") <= 0.002 * abs(self.own))

    def dwarfs_every_row(self) -> np.ndarray:
        """A total may count rows that can't be read. One over twice any row may be near, or have gaps."""
        near = self.miss("sum") <= 0.25 * abs(self.own)
        return (abs(self.own) / 2 > self.plain.abs().max()) & (near | self.gaps)

    def sums_subtotals(self) -> np.ndarray:
        """A region's total, right under its last town's, is the sum since some earlier label."""
        so_far = np.nancumsum(self.of_blocks("sum"))[:-1]
        since_a_label = np.isin((so_far - self.own).round(2), [0, *so_far.round(2)])
        return (self.sizes[:-1] == 0) & (self.own > self.plain.max()) & since_a_label

    def is_the_average(self, statistic: str) -> np.ndarray:
        """The number is the mean or median as it is rounded or, in a row with gaps, to within 5%."""
        rounding = np.select([self.own % 1 == 0, (10 * self.own).round(9) % 1 == 0], [0.5, 0.05], 0.005)
        return self.miss(statistic) <= np.maximum(rounding, 0.05 * abs(self.own) * self.gaps)

    def agrees(self, statistic: str) -> np.ndarray:
        if statistic == "sum":
            return self.is_the_sum() | self.dwarfs_every_row() | self.sums_subtotals()
        if statistic in ("mean", "median"):
            return self.is_the_average(statistic)
        return self.miss(statistic) == 0


def _most_agree(columns: list[Figures], statistic: str) -> np.ndarray:
    agreeing = np.sum([column.agrees(statistic) for column in columns], axis=0)
    return 2 * agreeing > np.sum([~np.isnan(column.own) for column in columns], axis=0)


def _borne_out(labels: Column, gaps: np.ndarray, main: list[Figures], columns: list[Figures]) -> np.ndarray:
    """The labelled rows whose `main` numbers are what their label says."""
    codes = labels.distinct()[1]
    uses, found = np.bincount(codes), np.zeros(len(codes), bool)
    for statistic, pattern in LABELS.items():
        if (named := labels.matches(pattern)).any():
            # An ordinary row can be the largest, or near the mean, by chance. So these need a second sign.
            sure = statistic == "sum" or gaps | ((uses[codes] == 1) & _most_agree(columns, statistic))
            found |= named & _most_agree(main, statistic) & sure
    # A label that many rows have is judged by most of them.
    return (2 * np.bincount(codes, found) > uses)[codes]
