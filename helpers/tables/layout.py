"""Tell rows of data from the other things that stand in a sheet. Totals have a module of their own."""

import numpy as np
import pandas as pd

from helpers.tables.cells import Column, Sheet, key, spread
from helpers.tables.errors import TableError
from helpers.tables.words import NO_NUMBER

# ANY is a cell with no value, which fits anywhere, or a column that holds a mixture.
ANY, NUMBER, DATE, TEXT = np.arange(4, dtype=np.int8)


def data_rows(sheet: Sheet, chosen: list[str]) -> tuple[Sheet, pd.Series]:
    """The rows of data, and by row number why each other row is none. Empty rows are neither."""
    sheet = sheet.only(np.any([column.filled for column in sheet.columns], axis=0))
    if not len(sheet.rows):
        raise TableError("The table is empty: it has a header and no rows. Export it again with its data.")
    layout = Layout(sheet)
    rules = {
        "the row repeats the header": _repeated_headers(sheet, chosen),
        "the row is a note under the table": layout.notes() & (len(chosen) > 1),
        "the row belongs to a second table": layout.second_table(),
        "the row has too few or too many cells, or they have slipped sideways": layout.slipped(),
    }
    broken = np.array(list(rules.values()))
    other = broken.any(axis=0)
    reasons = np.array(list(rules), object)[broken[:, other].argmax(axis=0)]
    return sheet.only(~other), pd.Series(reasons, sheet.rows[other], dtype="str")


def _repeated_headers(sheet: Sheet, chosen: list[str]) -> np.ndarray:
    """Rows that have each chosen name in its own column."""
    names = [column.name for column in sheet.named if column.name]
    # One name proves nothing: a column "member" may have a level "member".
    keys = list(dict.fromkeys(map(key, chosen + names)))[: max(2, len(chosen))]
    if len(keys) == 1:
        return np.zeros(len(sheet.rows), bool)
    suspects = sheet.column(keys[0]).resembles(names) | sheet.column(keys[1]).resembles(names)
    held = [(key(column.name), column[suspects].map(key, object)) for column in sheet.columns]
    in_place = sum(cells == name for name, cells in held if name in keys)
    anywhere = sum(np.isin(cells, keys) for _, cells in held)
    if np.any(moved := (anywhere >= len(keys)) & (in_place < len(keys))):
        raise TableError(
            f"Row {sheet.rows[suspects][moved][0]} repeats the header with {', '.join(map(repr, chosen))} in "
            "another order. Put the columns under it in the same order as those above."
        )
    suspects[suspects] = in_place >= len(keys)
    return suspects


def _kinds(column: Column) -> np.ndarray:
    """Roughly what each cell holds."""
    is_date = column.shapes.matches(r"^9{1,4}[-/.]99?[-/.]9{1,4}\b|^99?:99")
    is_number = column.shapes.matches(r"^[^\pL]*9[^\pL]*$|^[-9.,]+[eE][-+]?9+$")
    return np.select([column.resembles(NO_NUMBER), is_date, is_number], [ANY, DATE, NUMBER], TEXT)


def _usual_kind(kinds: np.ndarray) -> np.int8:
    """The kind of a column's cells, if no more than three of them, or one in twenty, differ."""
    counts = np.bincount(kinds[kinds != ANY], minlength=1)
    most, others = counts.max(), counts.sum() - counts.max()
    return np.int8(counts.argmax()) if others < most / 2 and others <= max(3, most / 20) else ANY


class Layout:
    """What a sheet's rows usually look like, and the rules that tell which rows don't."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.filled = np.array([column.filled for column in sheet.columns])  # by column, then row
        self.kinds = np.array([_kinds(column) for column in sheet.columns])
        self.shares = self.filled.mean(axis=1)
        self.last = len(sheet.named) - 1  # the last column with a name
        self.beyond = self.filled[self.last + 1]
        if self.beyond.mean() > 0.5:
            raise TableError(
                f"Most rows, such as row {sheet.rows[self.beyond][0]}, go on past the last name in "
                f"the header, {sheet.named[-1].name!r}. Give every column a name, and put quotes around "
                'values that hold the separator, such as "1,5".'
            )
        # Most rows end in this column. Any after it are optional.
        self.end = max(np.flatnonzero(self.shares[:-2] > 0.5).tolist(), default=self.last)
        complete = spread(np.flatnonzero(self.filled[self.end] & ~self.beyond))
        self.usual = np.array([*map(_usual_kind, self.kinds[:-2, complete]), ANY, ANY])
        self.misfit_count = self.misfits().sum(axis=0)

    def misfits(self, shift: int = 0, rows: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        """Cells of another kind than their column, or than the column `shift` places to their right."""
        kinds, usual = self.kinds[:, rows], np.roll(self.usual, -shift)[:, None]
        return (kinds != usual) & (kinds != ANY) & (usual != ANY)

    def notes(self) -> np.ndarray:
        """Lone texts after the last row that has two cells."""
        lone = self.filled.sum(axis=0) == 1
        at_the_end = np.logical_and.accumulate(lone[::-1])[::-1] & ~lone.all()
        return at_the_end & (self.kinds == TEXT).any(axis=0)

    def second_table(self) -> np.ndarray:
        """After an empty row, other names over the columns of numbers start another table."""
        rows, names = self.sheet.rows, {key(column.name) for column in self.sheet.columns}
        at = np.flatnonzero(np.diff(rows) > 1) + 1
        at = at[at > len(rows) / 2]  # higher up, it is rather a remark within the table
        words, values = self.kinds[:, at] == TEXT, np.isin(self.kinds[:, at], [NUMBER, DATE])
        headings = words[self.usual == NUMBER].any(axis=0) & (words.sum(axis=0) > 1) & ~values.any(axis=0)
        for start in at[headings]:
            if not {key(column.cells[start].as_py()) for column in self.sheet.columns} <= names:
                return rows >= rows[start]
        return np.zeros(len(rows), bool)

    def slipped(self) -> np.ndarray:
        """Rows that lost or gained a separator. Where a spreadsheet has padded them, only misfits show it."""
        too_long = (self.beyond | self.pushed_into_last_column()) & ~self.ends_in_a_remark()
        return self.too_short() | too_long | self.slipped_left() | self.slipped_right()

    def too_short(self) -> np.ndarray:
        """The row ends early. It may lack just its last cell, if the cell before that can't be the last."""
        lacking = self.end + 1 - self.sheet.widths
        return (lacking > 1) | ((lacking == 1) & ~self.misfits(1)[self.end - 1])

    def pushed_into_last_column(self) -> np.ndarray:
        """The row has extra cells, and what fills the optional last column would fit the one before."""
        extra = self.sheet.widths > max(np.bincount(self.sheet.widths).argmax(), self.last + 1)
        return extra & (self.shares[self.last] < 1) & self.filled[self.last] & ~self.misfits(-1)[self.last]

    def ends_in_a_remark(self) -> np.ndarray:
        """Text stands past a last column of numbers or dates, in a row that is otherwise sound."""
        after_values = self.usual[self.last] in (NUMBER, DATE)
        return after_values & (self.kinds[self.last + 1] == TEXT) & (self.misfit_count == 0)

    def slipped_left(self) -> np.ndarray:
        """The row's cells would fit further right, and its end is empty."""
        return self.would_fit(1, 2) & ~self.filled[self.end]

    def slipped_right(self) -> np.ndarray:
        """The row's cells would fit further left, and it has two misfits or fills an optional column."""
        optional = self.filled[self.end :][self.shares[self.end :] < 0.95].any(axis=0)
        return self.would_fit(-1, -2) & (optional | (self.misfit_count > 1))

    def would_fit(self, *shifts: int) -> np.ndarray:
        """The row has a misfit, and one of these shifts would make every cell fit from there on."""
        odd = self.misfit_count > 0
        onward = np.logical_or.accumulate(self.misfits(0, odd))
        odd[odd] = np.any([~(self.misfits(shift, odd) & onward).any(axis=0) for shift in shifts], axis=0)
        return odd
