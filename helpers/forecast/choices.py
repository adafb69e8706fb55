"""Read lesson 11's table, and settle what "auto" means for its likelihood and its group column."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from helpers.forecast.learning import learn_terms
from helpers.forecast.least_squares import alikeness, residuals_of
from helpers.forecast.samples import GUIDE_ROWS, sample_rows, whole_groups
from helpers.forecast.terms import columns_of
from helpers.tables import Table, TableError, read_table

__all__ = ["alike_column", "choose_likelihood", "learn_terms", "read_for_forecast"]

TARGET_KINDS = {
    "auto": "auto",
    "normal": "amount",
    "lognormal": "positive amount",
    "gamma": "positive amount",
    "student": "amount",
    "count": "count",
    "zeros": "zero or more",
    "yes/no": "yes/no",
}
GROUP_NAME = re.compile(
    r"cust|client|user|member|household|account|store|shop|branch|product|sku|\bid|id$", re.I
)


def read_for_forecast(
    file: str | Path,
    target: str,
    predictors: list[str],
    likelihood: str,
    group_column: str | None,
    **how: Any,
) -> Table:
    """`read_table`, for a target that suits this likelihood, and with a group column of "auto" settled."""
    how |= {"target_kind": TARGET_KINDS[_known(likelihood)]}
    if group_column in ["auto", None]:
        table = read_table(file, target, predictors, find_groups=True, **how)
        if group_column is None or (group_column := alike_column(table)) is None:
            return table
        del table
    return read_table(file, target, predictors, group_column=group_column, **how)


def _known(likelihood: str) -> str:
    if (name := str(likelihood).strip().lower()) not in TARGET_KINDS:
        raise TableError(
            f"LIKELIHOOD is {likelihood!r}. Set it to one of {', '.join(map(repr, TARGET_KINDS))}."
        )
    return name


def choose_likelihood(table: Table, train: pd.DataFrame, asked_for: str = "auto") -> str:
    if (name := _known(asked_for)) != "auto":
        return name
    y = train[table.target].to_numpy()
    if table.target_kind == "yes/no":
        return "yes/no"
    if y.min() < 0:
        return "student"
    if (y % 1 == 0).all() and np.median(y[y > 0]) <= 30 and np.sum(y == 0) <= 5 * np.sum(y == 1) + 5:
        some = sample_rows(train, table, GUIDE_ROWS)
        counts = some[table.target].to_numpy() - min(y.min(), 1)
        # A count likelihood can't have a variance below its mean.
        if residuals_of(_straight_columns(some, table), counts).var() > 0.6 * counts.mean():
            return "count"
    return "zeros" if y.min() == 0 else "gamma"


def alike_column(table: Table) -> str | None:
    """The unused column, if any, that looks like a customer or a store and whose rows are alike."""
    found = {}
    for name, codes in ({} if table.group_column else table.possible_groups).items():
        codes = codes[codes >= 0]
        if codes.nunique() >= 20 or GROUP_NAME.search(name):
            rows = whole_groups(table.rows.loc[codes.index], codes, GUIDE_ROWS, GUIDE_ROWS // 5)
            y = stats.rankdata(rows[table.target])
            share, p_value = alikeness(residuals_of(_straight_columns(rows, table), y), codes[rows.index])
            if share > 0.02 and p_value < 1e-4:
                found[name] = share
    return max(found, key=lambda name: found[name], default=None)


def _straight_columns(rows: pd.DataFrame, table: Table) -> np.ndarray:
    levels = table.levels
    columns = [columns_of(rows, name, levels) for name in levels]
    if table.time_column:
        columns.append(stats.rankdata(rows[table.time_column])[:, None])
    return np.hstack([np.zeros((len(rows), 1)), *columns])
