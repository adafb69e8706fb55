"""What a saved model of either format does with new rows: read them, check them, and mark the far ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.forecast.terms import Levels, Terms
from helpers.tables import Table, TableError, read_new_rows

ENDS = {"median": 0.5, "lower": 0.03, "upper": 0.97}
CHUNK_ROWS = 2_000
LARGEST_LOG = 300.0  # an amount beyond this can't be squared in floating point


def in_chunks(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """For work whose memory shouldn't grow with the table."""
    return (rows.iloc[start : start + CHUNK_ROWS] for start in range(0, len(rows), CHUNK_ROWS))


@dataclass(repr=False, eq=False)
class FittedModel:
    terms: Terms

    @property
    def likelihood(self) -> str:
        return self.terms.likelihood

    @property
    def target(self) -> str:
        return self.terms.target

    @property
    def levels(self) -> Levels:
        return self.terms.levels

    @property
    def known_groups(self) -> list[str]:
        return self.terms.groups

    def read_rows(
        self,
        file: str | Path,
        decimal: str | None = None,
        day_first: bool | None = None,
        encoding: str | None = None,
        id_columns: Iterable[str] = (),
    ) -> Table:
        """Read a file of rows to predict, in the units that training had."""
        terms = self.terms
        new = read_new_rows(
            file,
            terms.levels,
            decimal,
            large=[name for name, ends in terms.ranges.items() if np.abs(ends).max() >= 1000],
            time_column=terms.time_column if terms.period else None,
            dated=terms.dated,
            day_first=day_first,
            group_column=terms.group_column,
            groups=self.known_groups,
            id_columns=id_columns,
            encoding=encoding,
        )
        _check_units(new, terms)
        return new


def _check_units(new: Table, terms: Terms) -> None:
    for name, ends in terms.ranges.items():
        before, now = terms.units.get(name, ""), new.units.get(name, "")
        # 15% and 0.15 are the same number, but 15 may mean either.
        are_shares = max(np.abs(ends).max(), new.rows[name].abs().max()) <= 1
        if before != now and ((before and now) or ("%" in (before, now) and not are_shares)):
            raise TableError(
                f"Column {name!r} has {now or 'plain numbers'} from row {new.rows.index[0]} of the new "
                f"rows, and had {before or 'plain numbers'} in training. Write it as it was in training."
            )


def mark_outside(forecast: pd.DataFrame, rows: pd.DataFrame, terms: Terms) -> pd.DataFrame:
    """Name the predictor furthest outside its training range, and refuse a forecast that overflowed."""
    outside, furthest = np.full(len(rows), "", object), np.zeros(len(rows))
    for name, (low, high) in terms.ranges.items():
        numbers = rows[name].to_numpy(float)
        beyond = np.maximum(low - numbers, numbers - high) / (high - low or 1)
        outside[beyond > furthest] = name
        furthest = np.maximum(furthest, beyond)
    if (absurd := ~(forecast["upper"] < np.exp(LARGEST_LOG - 10)).to_numpy()).any():
        name = outside[absurd][0]
        cause = f"Its {name!r} is" if name else "Its mix of predictors is"
        raise TableError(
            f"The forecast for row {rows.index[absurd][0]} is too large to be a number. {cause} far from "
            "anything in the training rows. Mend the row or remove it."
        )
    return forecast.assign(outside=pd.array(outside, "str"))
