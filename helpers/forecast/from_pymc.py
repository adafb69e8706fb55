"""From a fit to a forecaster: the one that model.nc holds, or PyMC's own if the model was edited."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pymc as pm
from pymc.distributions.moments.means import mean as mean_of
from pymc.exceptions import UndefinedMomentException
from pymc.pytensorf import compile as compile_function
from pytensor.tensor import TensorVariable
from xarray import DataTree

from helpers.forecast.fitting import Builder
from helpers.forecast.forecaster import Forecaster
from helpers.forecast.least_squares import inverse
from helpers.forecast.rows import in_chunks
from helpers.forecast.terms import Terms

KEPT_DRAWS = 2_000
WIDEN_ABOVE = 1.1
UNCOMPILED = {"mode": "FAST_COMPILE", "on_unused_input": "ignore"}  # a few large array steps gain nothing


@dataclass(repr=False, eq=False, kw_only=True)
class EditedForecaster(Forecaster):
    """Runs the learner's own model on the new rows, draw by draw."""

    build: Builder

    def _run(self, rows: pd.DataFrame, every: int, rng: np.random.Generator, noise: bool) -> np.ndarray:
        terms, draws = self.terms, self.thinned(every)
        count = len(next(iter(draws.values())))
        if terms.groups:
            names = list(terms.group_of(rows).unique())
            picks = _stand_ins(names, terms.groups, count)
            centring = terms.arrays["centring"][picks]
            terms = replace(terms, groups=names, arrays=terms.arrays | {"centring": centring[0]})
        model = self.build(rows, terms)
        for name, values in draws.items():
            if model.named_vars_to_dims.get(name, [""])[0] == "group":
                draws[name] = values[np.c_[:count], picks]
        y = model.observed_RVs[0]
        outputs = [y, _mean(y)] if noise else [_mean(y)]
        function = compile_function(model.free_RVs, outputs, random_seed=rng.integers(2**30), **UNCOMPILED)
        results = []
        for at in range(count):
            if terms.groups:  # an offset's draws mean what they did only beside its own group's centring
                model["data_centring"].set_value(centring[at])
            results.append(function(*(draws[free.name][at] for free in model.free_RVs)))
        return terms.lowest + np.array(results, float).transpose(1, 2, 0)

    def _simulate(self, rows: pd.DataFrame, every: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        return tuple(self._run(rows, every, rng, noise=True))

    def expected(self, rows: pd.DataFrame, every: int = 1) -> np.ndarray:
        return self._run(rows, every, np.random.default_rng(0), noise=False)[0]

    def excess_spread(self, rows: pd.DataFrame) -> float:
        """An edited likelihood has no known variance, so real misses are set against simulated ones."""
        values, means = self._simulate(rows, 4, np.random.default_rng(0))
        # Means may be simulated too, so they come from other draws than the values that they are set against.
        mean, y = means[:, ::2].mean(axis=1, keepdims=True), self.terms.outcome(rows)[:, None]
        real, simulated = (np.mean(((each - mean) * inverse(mean)) ** 2) for each in (y, values[:, 1::2]))
        return float(np.sqrt(real / simulated))

    def to_bytes(self) -> None:
        return None


def _stand_ins(names: list[str], fitted: list[str], draws: int) -> np.ndarray:
    """Whose offset each group takes in each draw: its own or, if the fit never saw it, a random group's."""
    own = pd.Index(fitted).get_indexer(names)
    start = (pd.util.hash_array(np.asarray(names, object)) % 2**20).astype(int)
    pool = np.random.default_rng(0).integers(len(fitted), size=2**20 + draws)
    return np.where(own >= 0, own, pool[start + np.c_[:draws]])


def _mean(y: TensorVariable) -> TensorVariable:
    """Where PyMC has no formula for a distribution's mean, its simulated values average to it."""
    with suppress(NotImplementedError, UndefinedMomentException):
        return pm.math.broadcast_to(mean_of(y), y.shape)
    return y


def make_forecaster(build: Builder, terms: Terms, fit: DataTree, rows: pd.DataFrame) -> Forecaster:
    fitted = rows.loc[terms.fitted]
    some = fitted.iloc[:10_000]
    model, posterior = build(some, terms), fit.posterior
    draws = {}
    for free in model.free_RVs:
        values = posterior[free.name].to_numpy()
        values = values.reshape(-1, *values.shape[2:])
        draws[free.name] = np.ascontiguousarray(values[:: max(1, len(values) // KEPT_DRAWS)])
    forecaster = Forecaster(terms, draws)
    if is_edited := not _agrees(forecaster, model, some):
        forecaster = EditedForecaster(terms, draws, build=build)
    if terms.likelihood in ["gamma", "zeros"] and (excess := forecaster.excess_spread(some)) > WIDEN_ABOVE:
        forecaster.widening = excess
    if terms.groups and len(fitted) < len(rows) and not is_edited:
        forecaster.group_offsets = _offsets_from_all_rows(forecaster, rows)
        forecaster.draws = {name: values for name, values in draws.items() if not name.endswith("_offsets")}
    return forecaster


def _agrees(forecaster: Forecaster, model: pm.Model, rows: pd.DataFrame) -> bool:
    """Do both give each row the same likelihood, in a few draws? Priors play no part in that."""
    y, draws = forecaster.terms.outcome(rows), forecaster.thinned(KEPT_DRAWS // 4)
    try:
        ours = forecaster.log_likelihood(y[:, None], forecaster.lines(rows, draws))
    except (KeyError, ValueError, IndexError):  # a variable was renamed, dropped or reshaped
        return False
    observed = model.observed_RVs[0]
    function = compile_function(model.free_RVs, pm.logp(observed, y, warn_rvs=False), **UNCOMPILED)
    theirs = [function(*(draws[free.name][at] for free in model.free_RVs)) for at in range(ours.shape[1])]
    return np.shape(theirs) == ours.T.shape and np.allclose(theirs, ours.T, rtol=1e-5, atol=1e-5)


def _offsets_from_all_rows(forecaster: Forecaster, rows: pd.DataFrame) -> pd.DataFrame:
    """Each group's offset given all its rows, with the other parameters at their means: Newton's method."""
    typical = forecaster.typical
    parts = [forecaster.lines(chunk, typical, pooled=False) for chunk in in_chunks(rows)]
    lines = parts[0] | {
        name: np.vstack([part[name] for part in parts]) for name in parts[0] if name != "tails"
    }
    codes, names = pd.factorize(forecaster.terms.group_of(rows))
    y = forecaster.terms.outcome(rows)[:, None]
    found: dict[str, np.ndarray] = {}
    for line in sorted({"mean", "buy"} & set(lines)):
        tau = typical[f"{line}_tau"].item()
        offsets, sds = np.zeros(len(names)), np.full(len(names), tau)
        for _ in range(7):
            heights = []
            for tried in (offsets - sds, offsets, offsets + sds):
                each_row = forecaster.log_likelihood(y, lines | {line: lines[line] + tried[codes, None]})
                heights.append(np.bincount(codes, each_row[:, 0]) - tried**2 / (2 * tau**2))
            below, here, above = heights
            precision = np.maximum((2 * here - below - above) / sds**2, tau**-2)
            offsets = offsets + np.clip((above - below) / (2 * sds) / precision, -tau, tau)
            sds = precision**-0.5
        found |= {f"{line}_mean": offsets, f"{line}_sd": sds}
    return pd.DataFrame(found, names)
