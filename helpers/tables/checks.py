"""Refuse rows from which no model can be learned."""

import numpy as np
import pandas as pd

from helpers.tables import limits
from helpers.tables.errors import TableError
from helpers.tables.table import Table, is_category
from helpers.tables.words import too_many_levels

type Term = tuple[str, str]  # a column, and "[level]" or ""

# The share of a predictor's variance that must be its own. Rounding a copy to cents leaves less.
OWN_VARIANCE = 1e-8


def count_terms(predictors: pd.DataFrame) -> int:
    return sum(
        len(values.cat.categories) - 1 if is_category(values) else 1 for _, values in predictors.items()
    )


def rows_needed(predictors: pd.DataFrame) -> int:
    """One for each coefficient and the intercept, and a few to tell the noise by."""
    return count_terms(predictors) + 4


def check_amounts(amounts: pd.Series, kind: str) -> None:
    rules = {
        "positive amount": ("zero or negative", amounts <= 0),
        "zero or more": ("negative", amounts < 0),
        "count": ("negative or not a whole number", (amounts < 0) | (amounts != amounts.round())),
    }
    if kind in rules and (bad := rules[kind][1]).any():
        raise TableError(
            f"Column {amounts.name!r} is {rules[kind][0]} in {bad.sum():,} of its rows, such as "
            f"{amounts[bad].iloc[0]:g} in row {bad.idxmax()}, which this LIKELIHOOD rules out. "
            'Set LIKELIHOOD = "normal" or "auto", or remove those rows.'
        )


def check_answers(table: Table, train: pd.DataFrame, test: pd.DataFrame, needs_test: bool = False) -> None:
    """A model of yes or no can't be trained or scored without both."""
    for part, rows, fewest in [("training", train, 5), ("test", test, 2)]:
        yes, no = (rows[table.target] == 1).sum(), (rows[table.target] == 0).sum()
        if (len(rows) or needs_test) and min(yes, no) < fewest:
            raise TableError(
                f"Column {table.target!r} has {yes:,} yes and {no:,} no in the {part} rows, and at least "
                f"{fewest} of each are needed. Add rows with the rarer answer, or change TEST_SHARE."
            )


def check_inputs(table: Table, inputs: int) -> None:
    if len(table.rows) * inputs > limits.MAX_INPUTS:
        raise TableError(
            f"{len(table.rows):,} rows of {inputs:,} inputs are past the limit of "
            f"{limits.MAX_INPUTS / 1e6:,.0f} million numbers. "
            "Use fewer rows or PREDICTORS, or group the levels of the largest categories."
        )


def check_levels(predictors: pd.DataFrame) -> None:
    for name, values in predictors.items():
        if is_category(values) and len(values.cat.categories) > min(limits.MAX_LEVELS, len(values) / 2):
            example = f"{values.iloc[0][:60]!r} in row {values.index[0]}"
            raise too_many_levels(name, len(values.cat.categories), example)
    if (terms := count_terms(predictors)) > limits.MAX_TERMS:
        raise TableError(
            f"PREDICTORS come to {terms:,} numbers and levels, past the limit of {limits.MAX_TERMS:,}. "
            "Choose fewer, or group the levels of the largest categories."
        )


def check_variation(rows: pd.DataFrame, target: str, predictors: list[str], linear: bool, which: str) -> None:
    """A linear model can't share an effect among predictors that add up to another. A network can."""
    for name in [target, *predictors]:
        values = rows[name]
        if (values == values.iloc[0]).all():
            advice = "Choose a TARGET that varies" if name == target else "Take it out of PREDICTORS"
            raise TableError(
                f"Column {name!r} is constant: it is {values.iloc[0]} in row {rows.index[0]} and in all the "
                f"other {which}, so it has nothing to teach. {advice}, or add rows in which it differs."
            )
    find = _sum_of_others if linear else _pair_of_copies
    # What is untrue of some rows is untrue of all, so a sample clears most tables.
    if len(predictors) > 1 and find(_some_rows(rows[predictors])) and (terms := find(rows[predictors])):
        *others, last = dict.fromkeys(name for name, _ in terms)
        labels = [name + level for name, level in terms]
        raise TableError(
            f"Column {last!r} copies what {' and '.join(map(repr, others))} already "
            f"{'says' if len(others) == 1 else 'say'}: in row {rows.index[0]} and all the other {which}, "
            f"{labels[-1]} follows exactly from {', '.join(labels[:-1][:6])}. Their effects can't be told "
            "apart. Take one of these columns out of PREDICTORS."
        )


def _some_rows(predictors: pd.DataFrame) -> pd.DataFrame:
    """About 5,000 rows, with every level and each number's lowest and highest value."""
    kept = np.arange(len(predictors)) % (len(predictors) // 5000 + 1) == 0
    for _, values in predictors.items():
        kept[~values.duplicated() if is_category(values) else [values.argmin(), values.argmax()]] = True
    return predictors[kept]


def _sum_of_others(predictors: pd.DataFrame) -> list[Term]:
    """The first term that least squares gives exactly from earlier ones, after those that it takes."""
    terms: list[Term] = [(name, "") for name in predictors.select_dtypes("number")]
    for name, values in predictors.select_dtypes("category").items():
        terms += [(name, f"[{level}]") for level in values.cat.categories[1:]]
    r = _triangle(predictors)
    for at in np.flatnonzero(r.diagonal() ** 2 < OWN_VARIANCE):
        weights = np.abs(np.linalg.solve(r[:at, :at], r[:at, at]))
        return [terms[place] for place in [*np.flatnonzero(weights > 1e-4 * weights.max()), at]]
    return []


def _pair_of_copies(predictors: pd.DataFrame) -> list[Term]:
    """Two numbers whose correlation is 1 or -1, or two categories that divide the rows alike."""
    numbers = predictors.select_dtypes("number")
    r = _triangle(numbers)
    for pair in np.argwhere(np.triu(r.T @ r, 1) ** 2 > 1 - OWN_VARIANCE):
        return [(name, "") for name in numbers.columns[pair]]
    first_with: dict[bytes, str] = {}
    for name, values in predictors.select_dtypes("category").items():
        if (earlier := first_with.setdefault(pd.factorize(values)[0].tobytes(), name)) != name:
            return [(earlier, ""), (name, "")]
    return []


def _triangle(predictors: pd.DataFrame) -> np.ndarray:
    """R in the QR decomposition of the standardised terms: the numbers, then each level but the first.

    `r.T @ r` is their correlations. The squared diagonal is the variance that earlier terms don't explain.
    """
    scaled = predictors.apply(lambda values: values if is_category(values) else values / values.abs().max())
    r = np.zeros((count_terms(predictors) + 1,) * 2)
    for start in range(0, len(scaled) if predictors.shape[1] else 0, 10_000):  # in pieces, to spare memory
        terms = pd.get_dummies(scaled.iloc[start : start + 10_000], drop_first=True).to_numpy(float)
        r = np.linalg.qr(np.vstack([r, np.insert(terms, 0, 1, axis=1)]), mode="r")
    return r[1:, 1:] / np.linalg.norm(r[1:, 1:], axis=0)  # The column of ones took the means out.
