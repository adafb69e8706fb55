"""Lesson 18's forecasts beside PyMC-Marketing's, and its race repeated on CDNOW's other customers.

Set PEERS_PYTHON to a Python that has PyMC-Marketing.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks.measure import print_table, sized
from benchmarks.peers.marketing import ask
from coursekit.author.run import run_lesson
from data.recipes import cdnow

DEPTHS_AND_TREES: list[tuple[int | None, int]] = sized([(2, 50), (3, 100), (None, 100)], [(2, 5)])
BOOSTERS = [
    HistGradientBoostingRegressor(loss=loss, max_depth=depth, max_iter=trees, random_state=0)
    for loss in ["squared_error", "poisson"]
    for depth, trees in DEPTHS_AND_TREES
]


def agreement_rows() -> Iterator[list[str]]:
    """Each side has its own priors, and its own formulas for the forecast."""
    lesson = run_lesson("18", until="forecast")
    settings = {"draws": sized(500, 20), "tune": sized(500, 50), "chains": 2}
    for column, forecasts in ask(
        "forecast", lesson.customers, weeks=lesson.test_weeks, settings=settings
    ).items():
        theirs = np.array(forecasts)
        ours = lesson.forecast[column].to_numpy()
        gaps = np.quantile(np.abs(ours - theirs) / theirs, [0.5, 0.99])
        totals = [f"{values.sum():,.0f}" for values in [ours, theirs]]
        yield [column, *totals, f"{np.corrcoef(ours, theirs)[0, 1]:.4f}", *(f"{gap:.1%}" for gap in gaps)]


def lesson_on_the_others() -> SimpleNamespace:
    orders = cdnow.other_customers()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "orders.csv"
        orders[orders["customer_id"] % sized(1, 40) == 0].to_csv(path, index=False)
        return run_lesson("18", {"DATA_FILE": str(path)}, until="features")


def rmse(forecast: np.ndarray, actual: np.ndarray) -> float:
    return float(np.sqrt(np.mean((forecast - actual) ** 2)))


def race_rows() -> Iterator[list[str]]:
    """Ours learns from 5,000 customers. Boosting learns from all, and its best setting on the test counts.

    With hindsight, it forecasts each fifth of the customers from the others' spend in the test weeks.
    """
    lesson = lesson_on_the_others()
    today, everyone = lesson.today, lesson.known
    actual = lesson.bought_between(today, lesson.end, everyone.index)["spend"].to_numpy()
    batches = (everyone.iloc[start : start + 1000] for start in range(0, len(everyone), 1000))
    ours = np.concatenate([lesson.expected(b, lesson.draws, lesson.test_weeks)["spend"] for b in batches])

    earlier, inputs = lesson.histories(today / 2), lesson.features(everyone)
    answers = lesson.bought_between(today / 2, today, earlier.index)["spend"]
    stretch = lesson.test_weeks / (today / 2)
    recent = lesson.bought_between(today / 2, today, everyone.index)["spend"].to_numpy() * stretch
    folds = KFold(5, shuffle=True, random_state=0)
    candidates = {
        "the lesson's model": [ours],
        "past rate": [lesson.weekly_spend(everyone).to_numpy() * lesson.test_weeks],
        "recent rate": [recent],
        "same for all": [np.full(len(recent), recent.mean())],
        "halfway between": [(recent + recent.mean()) / 2],
        "boosting": [b.fit(lesson.features(earlier), answers).predict(inputs) * stretch for b in BOOSTERS],
        "boosting, with hindsight": [cross_val_predict(b, inputs, actual, cv=folds) for b in BOOSTERS],
    }
    resamples = np.random.default_rng(1).integers(len(actual), size=(500, len(actual)))
    for name, forecasts in candidates.items():
        best = min((forecast.clip(0) for forecast in forecasts), key=lambda f: rmse(f, actual))
        gaps = [rmse(best[rows], actual[rows]) - rmse(ours[rows], actual[rows]) for rows in resamples]
        yield [
            name,
            f"{len(actual):,}",
            f"{rmse(best, actual):.1f}",
            "{:+.1f} to {:+.1f}".format(*np.quantile(gaps, [0.025, 0.975])),
            f"{np.abs(best - actual).mean():.1f}",
            f"{best.sum() / actual.sum() - 1:+.0%}",
        ]


def main() -> None:
    header = ["Forecast", "Our total", "PyMC-Marketing's", "Correlation", "Median gap", "99th percentile"]
    print_table(header, agreement_rows())
    header = ["Later spend by", "Customers", "RMSE, $", "less ours (95% bootstrap)", "MAE, $", "Total off by"]
    print_table(header, race_rows())


if __name__ == "__main__":
    main()
