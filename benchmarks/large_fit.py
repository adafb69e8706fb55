"""Lesson 11 on large tables: Run All's time and memory, and what its shortcuts cost in accuracy."""

import contextlib
import io
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pymc as pm

from benchmarks.accuracy import SHARES
from benchmarks.measure import print_table, sized, time_lesson
from coursekit.author.run import run_lesson
from coursekit.lessons import lesson_path
from helpers.forecast.fitting import laplace
from helpers.scores import pinball

PREDICTORS = [*(f"x{number}" for number in range(8)), "region", "channel"]


def write_table(folder: Path, rows: int, customers: int = 0) -> dict[str, object]:
    """Simulate skewed amounts with a curve and an interaction. Return the parameters that read them."""
    rng = np.random.default_rng(rows)
    x, region, is_web = rng.normal(size=(rows, 8)), rng.integers(6, size=rows), rng.random(rows) < 0.4
    table = pd.DataFrame(50 + 10 * x, columns=PREDICTORS[:8])
    table = table.assign(region=np.array([*"ABCDEF"])[region], channel=np.where(is_web, "web", "shop"))
    line = (
        3 + x @ np.linspace(-0.1, 0.2, 8) + 0.3 * np.tanh(2 * x[:, 0]) + 0.2 * is_web * x[:, 1] + region / 10
    )
    if customers:
        table["customer"] = rng.integers(customers, size=rows)
        line += rng.normal(0, 0.4, customers)[table["customer"]]
    table["amount"] = rng.lognormal(line, 0.5)
    table.round(2).to_csv(file := folder / f"{rows}-{customers}.csv", index=False)
    return {"DATA_FILE": str(file), "TARGET": "amount", "PREDICTORS": PREDICTORS, "OUTPUT_DIR": str(folder)}


def against_the_full_fit(parameters: dict[str, object], by_sampler: bool) -> list[str]:
    lesson = run_lesson("11", parameters, until="fit_forecaster")
    train, test = lesson.train, lesson.test.head(10_000)
    terms = lesson.learn_terms(lesson.table, train, lesson.likelihood)
    with contextlib.redirect_stdout(io.StringIO()):
        quick = lesson.fit_forecaster(train, terms)
    model = lesson.build_model(train, terms)
    fit = pm.sample(model=model, **lesson.SAMPLER) if by_sampler else laplace(model, 4, 1000, 1)
    full = lesson.make_forecaster(lesson.build_model, replace(terms, fitted=train.index), fit, train)
    actual = test["amount"].to_numpy()
    losses = [pinball(one.quantiles(test, SHARES), actual, SHARES).mean() for one in (quick, full)]
    totals = [one.predict(test)["mean"].sum() for one in (quick, full)]
    return [f"{ours / theirs - 1:+.2%}" for ours, theirs in (losses, totals)]


def print_accuracy(folder: Path) -> None:
    cases = [("Laplace, against the sampler", 2_600, True), ("A sample, against all rows", 250_000, False)]
    print_table(
        ["Shortcut", "Rows", "Pinball loss", "Total"],
        (
            [name, f"{rows:,}", *against_the_full_fit(write_table(folder, rows), by_sampler)]
            for name, rows, by_sampler in sized(cases, [("Laplace, against itself", 2_600, False)])
        ),
    )


def print_timings(folder: Path) -> None:
    cases = sized([(10_000, 0), (1_000_000, 0), (1_000_000, 100_000)], [(2_600, 0)])
    timings = ((*case, time_lesson(lesson_path("11"), write_table(folder, *case))) for case in cases)
    print_table(
        ["Rows", "Customers", "Run All, s", "Peak GiB"],
        (
            [f"{rows:,}", f"{who:,}", f"{run.seconds:.0f}", f"{run.peak_gib:.2f}"]
            for rows, who, run in timings
        ),
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_timings(Path(folder))
        print_accuracy(Path(folder))


if __name__ == "__main__":
    main()
