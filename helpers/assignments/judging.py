"""Judge simulated outcomes against a shop's real ones, and name what is wrong with them."""

import numpy as np
import pandas as pd

from helpers.assignments.shop import Shop, Suspect
from helpers.exercises import numbers, require
from helpers.scores import pinball

FEWEST_DRAWS, MOST_DRAWS_JUDGED = 200, 1000
LEVELS = np.linspace(0.025, 0.975, 20)


def as_draws(answer: object, rows: int, name: str) -> np.ndarray:
    draws = numbers(answer, name)
    require(
        draws.ndim > 1,
        f"{name} should hold many draws for each row. One number hides how sure you are (lesson 4).",
    )
    if draws.shape[-1] == rows and draws.shape[0] != rows:  # as PyMC gives them
        draws = draws.reshape(-1, rows).T
    require(
        draws.ndim == 2 and len(draws) == rows and draws.shape[1] >= FEWEST_DRAWS,
        f"{name} has shape {draws.shape}. It needs {rows:,} rows, one for each row of the table that it is "
        f"for, and at least {FEWEST_DRAWS} draws in each. Lesson 5 shows how to predict new rows.",
    )
    require(
        np.ptp(draws, axis=1).any(),
        f"{name} repeats one value in each row. Simulate an outcome from each posterior draw (lesson 4).",
    )
    return draws[:, :: max(1, draws.shape[1] // MOST_DRAWS_JUDGED)]


def places(draws: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """The share of its row's draws below each outcome. Ties fall at random, which counts need."""
    rng = np.random.default_rng(0)
    below, up_to = (
        np.array([row.searchsorted(seen, side) for row, seen in zip(np.sort(draws), outcomes, strict=True)])
        for side in ("left", "right")
    )
    return (below + rng.uniform(size=below.shape) * (up_to - below)) / draws.shape[1]


def share_explained(place: np.ndarray, column: pd.Series) -> float:
    is_amount = column.dtype.kind in "if" and column.nunique() > 8
    groups = pd.qcut(column, 8, labels=False, duplicates="drop") if is_amount else column
    by_group = pd.Series(place.mean(axis=1)).groupby(groups.to_numpy()).transform("mean")
    return float(by_group.var(ddof=0) / max(place.var(), 1e-12))


def pinball_loss(draws: np.ndarray, outcomes: np.ndarray) -> float:
    quantiles = np.quantile(draws, LEVELS, axis=1).T
    return float(pinball(quantiles[:, None], outcomes, LEVELS).mean())  # each row has many outcomes


def judge(
    draws: np.ndarray, rows: pd.DataFrame, outcomes: np.ndarray, shop: Shop, coverage_slack: float
) -> float:
    """Raise at the first fault, from the grossest down. Returns the 80% intervals' coverage."""
    require(
        2 / 3 < draws.mean() / outcomes.mean() < 3 / 2,
        f"The draws are not the size of this shop's `{shop.outcome}`. Undo any log or scaling (lesson 5), "
        "and use the fit of this shop's own table.",
    )
    require(
        np.mean(draws < 0) < 0.005,
        f"{np.mean(draws < 0):.0%} of the draws are negative. {shop.on_impossible_values}",
    )
    require(
        not shop.whole_numbers or (draws == draws.round()).all(),
        f"The draws are not whole numbers. {shop.on_impossible_values}",
    )
    place = places(draws, outcomes)
    inside = np.abs(place - 0.5) <= 0.4

    def excess(suspect: Suspect) -> float:
        return share_explained(place, rows[suspect.column]) / suspect.most_explained

    worst = max(shop.suspects, key=excess)
    require(excess(worst) < 1, f"The misses follow `{worst.column}`. {worst.advice}")
    if shop.group and (is_new := ~rows[shop.group].isin(shop.table[shop.group]).to_numpy()).any():
        require(
            inside[is_new].mean() > 0.7 or inside[~is_new].mean() < 0.7,  # or else all rows fail
            f"For a `{shop.group}` that the table lacks, the 80% intervals hold {inside[is_new].mean():.0%}. "
            "Simulate its level from the shared prior, afresh for each draw (lessons 7 and 14).",
        )
    covered = float(inside.mean())
    holding = f"The 80% intervals hold {covered:.0%} of the outcomes, so they are too"
    require(covered > 0.8 - coverage_slack, f"{holding} narrow. {shop.on_narrow_intervals}")
    require(
        covered < 0.8 + coverage_slack,
        f"{holding} wide. Wider is not safer: it costs money at the decision. Let the model set the width, "
        "and see whether it leaves out a predictor (lesson 4).",
    )
    return covered
