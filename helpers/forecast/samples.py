"""Seeded samples of a large table's rows."""

import numpy as np
import pandas as pd

from helpers.forecast.terms import Terms
from helpers.tables import Table

GUIDE_ROWS = 10_000
MOST_ROWS, MOST_CELLS = 50_000, 12_000_000
MOST_SAMPLER_ROWS, MOST_GROUPS = 4_000, 800


def sample_rows(rows: pd.DataFrame, table: Table | Terms, most: int) -> pd.DataFrame:
    """A seeded sample, and a few more rows of any level that it would hardly show."""
    if len(rows) <= most:
        return rows
    order = np.random.default_rng(0).permutation(len(rows))
    kept = np.arange(len(rows)) < most
    for name, known in table.levels.items():
        if known:
            shuffled = rows[name].iloc[order]
            kept |= shuffled.groupby(shuffled, observed=True).cumcount().to_numpy() < 10
    return rows.iloc[np.sort(order[kept])]


def whole_groups(rows: pd.DataFrame, groups: pd.Series, most_rows: int, most_groups: int) -> pd.DataFrame:
    """A sample of groups first, so that each keeps enough rows to show how alike they are."""
    rng = np.random.default_rng(0)
    codes, names = pd.factorize(groups)
    rows = rows[rng.permutation(len(names))[codes] < most_groups]
    return rows.iloc[np.sort(rng.permutation(len(rows))[:most_rows])]


def rows_to_fit(terms: Terms, rows: pd.DataFrame, flexible: bool) -> pd.DataFrame:
    if terms.group_column:
        groups = terms.group_of(rows)
        if len(rows) > MOST_SAMPLER_ROWS:
            most = max(MOST_GROUPS, MOST_SAMPLER_ROWS * groups.nunique() // len(rows))
            some = whole_groups(rows, groups, MOST_SAMPLER_ROWS, most)
            rows = rows.loc[some.index.union(sample_rows(rows, terms, 0).index)]
        return rows
    most = MOST_CELLS // (len(terms.names) + 2)
    return sample_rows(rows, terms, min(most, MOST_ROWS) if flexible else most)
