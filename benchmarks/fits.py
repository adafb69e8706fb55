"""A kernel's first fit, and a comparison of four sets of priors, beside PyMC's own sampler and Bambi.

Every contender takes 4 chains of 2,000 draws after 1,000 tuning steps, in a fresh process.
The rivals get the quicker of one core and two, since starting processes can cost more than it saves.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import median
from typing import Any

import pandas as pd
import pymc as pm
from xarray import DataTree

from benchmarks.measure import print_table, seconds_for, sized
from coursekit.author.run import run_lesson
from helpers.health import lowest_ess

DRAWS: dict[str, Any] = {"chains": 4, "progressbar": False, "random_seed": 1} | sized(
    {"draws": 2000, "tune": 1000}, {"draws": 100, "tune": 100}
)
TARGET_ACCEPT = {"03": 0.8, "05": 0.9}
RIVALS_CORES: list[dict[str, Any]] = sized([{"cores": 1}, {"cores": 2, "mp_ctx": "fork"}], [{"cores": 1}])
WARM_UPS, REPEATS = sized((1, 3), (0, 1))


def timed_fit(sample: Callable[[], DataTree]) -> tuple[float, float]:
    """Seconds, and the lowest bulk ESS."""
    start = time.perf_counter()
    fit = sample()
    return time.perf_counter() - start, lowest_ess(fit)


def first_fit(number: str, sampler: str, cores: dict[str, Any]) -> tuple[float, float]:
    model = run_lesson(number, until="model").model
    settings = DRAWS | cores | {"nuts_sampler": sampler, "target_accept": TARGET_ACCEPT[number]}
    return timed_fit(lambda: pm.sample(model=model, **settings))


def first_bambi_fit(formula: str, rows: pd.DataFrame, cores: dict[str, Any]) -> tuple[float, float]:
    import bambi

    model = bambi.Model(formula, rows)
    return timed_fit(lambda: model.fit(**DRAWS, **cores))


def in_fresh_processes(
    measure: Callable[..., tuple[float, float]], *arguments: object
) -> tuple[float, float]:
    """The median run, after one that warms the compile cache."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(measure, *arguments).result() for _ in range(WARM_UPS + REPEATS)]
    return sorted(runs[WARM_UPS:])[REPEATS // 2]


def first_fit_rows() -> Iterator[list[str]]:
    marketing, purchases = run_lesson("03", until="model"), run_lesson("05", until="model")
    customers = pd.DataFrame(purchases.X_train, columns=purchases.PREDICTORS).assign(y=purchases.y_train)
    for number, formula, rows in [
        ("03", "sales ~ spend", marketing.weeks),
        ("05", f"y ~ {' + '.join(purchases.PREDICTORS)}", customers),
    ]:
        results = {
            "the lesson": in_fresh_processes(first_fit, number, "nutpie", {}),
            "PyMC's own sampler": min(in_fresh_processes(first_fit, number, "pymc", c) for c in RIVALS_CORES),
            "Bambi": min(in_fresh_processes(first_bambi_fit, formula, rows, c) for c in RIVALS_CORES),
        }
        for name, (seconds, ess) in results.items():
            yield [number, name, f"{seconds:.2f}", f"{seconds / results['the lesson'][0]:.1f}", f"{ess:,.0f}"]


def prior_comparison_rows() -> Iterator[list[str]]:
    import bambi

    lesson = run_lesson("05", until="order_model")
    priors = lesson.priors.to_numpy()[: sized(4, 1)]

    def own_sampler(cores: dict[str, Any]) -> None:
        for mean, sd, scale in priors:
            with pm.Model():
                intercept, sigma = pm.Normal("intercept", mean, sd), pm.HalfNormal("sigma", scale)
                pm.Normal("order", intercept, sigma, observed=lesson.orders)
                pm.sample(nuts_sampler="pymc", **DRAWS, **cores)

    def with_bambi(cores: dict[str, Any]) -> None:
        for mean, sd, scale in priors:
            chosen = {
                "Intercept": bambi.Prior("Normal", mu=mean, sigma=sd),
                "sigma": bambi.Prior("HalfNormal", sigma=scale),
            }
            bambi.Model("y ~ 1", pd.DataFrame({"y": lesson.orders}), priors=chosen).fit(**DRAWS, **cores)

    def median_seconds(fit: Callable[[], object]) -> float:
        return median([seconds_for(fit) for _ in range(WARM_UPS + REPEATS)][WARM_UPS:])

    ours = partial(pm.sample, model=lesson.order_model, nuts_sampler="nutpie", **DRAWS)
    times = {"the lesson, in one fit": median_seconds(ours)}
    for name, rival in [("PyMC's own sampler, in four", own_sampler), ("Bambi, in four", with_bambi)]:
        times[name] = min(median_seconds(partial(rival, cores)) for cores in RIVALS_CORES)
    for name, seconds in times.items():
        yield [name, f"{seconds:.2f}", f"{seconds / times['the lesson, in one fit']:.1f}"]


def main() -> None:
    print_table(["Model of lesson", "First fit by", "Seconds", "÷ ours", "Lowest bulk ESS"], first_fit_rows())
    print_table(["Lesson 05's four sets of priors, by", "Seconds", "÷ ours"], prior_comparison_rows())


if __name__ == "__main__":
    main()
