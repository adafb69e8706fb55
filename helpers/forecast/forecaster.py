"""A fitted model that forecasts by simulation, in NumPy, so that a saved one needs no PyMC."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from scipy import special, stats

from helpers.forecast import storage
from helpers.forecast.format_1 import LineForecaster
from helpers.forecast.rows import ENDS, LARGEST_LOG, FittedModel, in_chunks, mark_outside
from helpers.forecast.skewed import location_and_scale
from helpers.forecast.terms import Terms
from helpers.scores import crps

MOST_VALUES, FEWEST_DRAWS = 50_000_000, 500  # many rows are simulated from fewer draws


@dataclass(frozen=True)
class Forecast:
    rows: pd.DataFrame  # what `predict` returns and, given the target, `actual`, `rank` and `crps`
    totals: np.ndarray  # the sum over the rows, in each draw


@dataclass(repr=False, eq=False)
class Forecaster(FittedModel):
    draws: dict[str, np.ndarray]  # by the model's own names, with the draws first
    # For a fit to a sample: each group's offset from all its rows, as a mean and an sd for each line.
    group_offsets: pd.DataFrame = field(default_factory=pd.DataFrame)
    widening: float = 1.0  # of totals' and effects' intervals, where the tail is longer than a gamma's

    @property
    def known_groups(self) -> list[str]:
        return list(self.group_offsets.index) or self.terms.groups

    @property
    def typical(self) -> dict[str, np.ndarray]:
        """The posterior means, as a single draw."""
        return {name: values.mean(axis=0, keepdims=True) for name, values in self.draws.items()}

    def thinned(self, every: int) -> dict[str, np.ndarray]:
        return {name: values[::every] for name, values in self.draws.items()}

    def widened(self, values: np.ndarray) -> np.ndarray:
        """Draws of a total or an effect, whose spread should follow the rows' real variance."""
        return values + (self.widening - 1) * (values - values.mean())

    def _offsets(self, rows: pd.DataFrame, line: str, draws: dict[str, np.ndarray]) -> np.ndarray:
        codes, names = pd.factorize(self.terms.group_of(rows))
        tau, intercept = draws[f"{line}_tau"], draws[f"{line}_intercept"]
        # A group's name picks its random numbers, so its rows share an offset in whichever chunk they fall.
        pool = np.random.default_rng(len(line)).normal(size=2**16)
        start = (pd.util.hash_array(names.to_numpy(object)) % len(pool)).astype(int)
        chance = pool[(start[:, None] + np.arange(len(tau))) % len(pool)]
        offsets = chance * tau
        if len(self.group_offsets):
            known = (at := self.group_offsets.index.get_indexer(names)) >= 0
            mean, sd = (
                self.group_offsets[f"{line}_{part}"].to_numpy()[at[known], None] for part in ["mean", "sd"]
            )
            # A group's own rows fix intercept plus offset, so one falls as the other rises.
            firmness = np.clip(1 - sd**2 / np.mean(tau**2), 0, 1)
            offsets[known] = mean + sd * chance[known] - firmness * (intercept - intercept.mean())
        else:
            known = (at := pd.Index(self.terms.groups).get_indexer(names)) >= 0
            centring = self.terms.arrays["centring"][at[known], None]
            offsets[known] = draws[f"{line}_offsets"].T[at[known]] * tau ** (1 - centring)
        return offsets[codes]

    def lines(self, rows: pd.DataFrame, draws: dict[str, np.ndarray], pooled: bool = True) -> dict[str, Any]:
        """Each line's height and the noise, as rows by draws."""
        X, B, Z = self.terms.matrices(rows)
        lines = {}
        for line in ["mean", "buy"] if self.likelihood == "zeros" else ["mean"]:
            lines[line] = (
                draws[f"{line}_intercept"] + X @ draws[f"{line}_slopes"].T + B @ draws[f"{line}_bends"].T
            )
            if pooled and self.terms.groups:
                lines[line] += self._offsets(rows, line, draws)
        sigma = self.terms.scale * draws["sigma"] * np.exp(Z @ draws["noise"].T) + self.terms.floor
        return lines | {"sigma": sigma, "tails": 1 + draws.get("tails", np.zeros((1, 2))).T}

    def _distribution(self, lines: dict[str, Any]) -> tuple[Any, Any, Any]:
        """SciPy's version of the lesson's likelihood, its mean, and the chance of buying at all."""
        mu, sigma = self.terms.centre + self.terms.scale * lines["mean"], lines["sigma"]
        if self.likelihood == "normal":
            return stats.norm(mu, sigma), mu, 1
        if self.likelihood == "student":
            left, right = lines["tails"]
            place = location_and_scale(mu, sigma, left, right, special.gammaln)
            return stats.jf_skew_t(left, right, *place), mu, 1
        if self.likelihood == "yes/no":
            return stats.bernoulli(chance := special.expit(mu)), chance, 1
        mean = np.exp(np.clip(mu, -LARGEST_LOG, 30 if self.likelihood == "count" else LARGEST_LOG))
        if self.likelihood == "lognormal":
            return stats.lognorm(sigma, scale=mean), mean * np.exp(sigma**2 / 2), 1
        if self.likelihood == "count":
            return stats.nbinom(1 / sigma**2, 1 / (1 + mean * sigma**2)), mean, 1
        buys = special.expit(2 * lines["buy"]) if self.likelihood == "zeros" else 1
        return stats.gamma(1 / sigma**2, scale=mean * sigma**2), mean, buys

    def log_likelihood(self, y: np.ndarray, lines: dict[str, Any]) -> np.ndarray:
        amount, _, buys = self._distribution(lines)
        if self.likelihood in ["count", "yes/no"]:
            return amount.logpmf(y)
        if self.likelihood == "zeros":
            return np.log(np.where(y > 0, buys, 1 - buys)) + (y > 0) * amount.logpdf(np.where(y > 0, y, 1))
        return amount.logpdf(y)

    def excess_spread(self, rows: pd.DataFrame) -> float:
        """The root mean square of the rows' residuals, each in its own sds. A right model gives about 1."""
        amount, mean, buys = self._distribution(self.lines(rows, self.typical))
        variance = buys * amount.var() + buys * (1 - buys) * mean**2
        return float(np.sqrt(np.mean((self.terms.outcome(rows)[:, None] - buys * mean) ** 2 / variance)))

    def expected(self, rows: pd.DataFrame, every: int = 1) -> np.ndarray:
        """The target's mean, as rows by draws."""
        _, mean, buys = self._distribution(self.lines(rows, self.thinned(every)))
        return self.terms.lowest + mean * buys

    def _simulate(self, rows: pd.DataFrame, every: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        amount, mean, buys = self._distribution(self.lines(rows, self.thinned(every)))
        values = amount.rvs(mean.shape, random_state=rng).astype(float)
        if self.terms.whole:
            values = np.maximum(values.round(), 1)
        if self.likelihood == "zeros":
            values *= rng.random(mean.shape) < buys
        return self.terms.lowest + values, self.terms.lowest + mean * buys

    def simulate(self, rows: pd.DataFrame) -> np.ndarray:
        """A new observation for each row in each draw, as rows by draws."""
        return self._simulate(rows, 1, np.random.default_rng(0))[0]

    def forecast(self, rows: pd.DataFrame) -> Forecast:
        count = len(next(iter(self.draws.values())))
        every = max(1, min(len(rows) * count // MOST_VALUES + 1, count // FEWEST_DRAWS))
        rng, parts, totals = np.random.default_rng(0), [], np.zeros(len(range(0, count, every)))
        scored = ["actual", "rank", "crps"] if self.target in rows else []
        for chunk in in_chunks(rows):
            values, means = self._simulate(chunk, every, rng)
            totals += values.sum(axis=0)
            values.sort(axis=1)
            spread = np.sort(means, axis=1) if self.likelihood == "yes/no" else values
            part = [*spread[:, (np.array([*ENDS.values()]) * len(totals)).astype(int)].T, means.mean(axis=1)]
            if scored:
                actual = chunk[self.target].to_numpy(float)
                below, tied = (np.mean(test(values, actual[:, None]), axis=1) for test in (np.less, np.equal))
                # Ties are broken at random, so a sound model gives even ranks for counts and zeros too.
                luck = pd.util.hash_array(chunk.index.to_numpy()) / 2.0**64
                part += [actual, below + tied * luck, crps(values, actual)]
            parts.append(np.column_stack(part))
        columns = [*ENDS, "mean", *scored]
        frame = pd.DataFrame(np.vstack([np.empty((0, len(columns))), *parts]), rows.index, columns)
        if self.widening > 1:
            totals = np.maximum(self.widened(totals), 0)
        return Forecast(mark_outside(frame, rows, self.terms), totals)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each row's median, 94% equal-tailed interval and mean, and any predictor outside its range."""
        forecast = self.forecast(rows.drop(columns=self.target, errors="ignore"))
        return forecast.rows[[*ENDS, "outside", "mean"]]

    def quantiles(self, rows: pd.DataFrame, shares: ArrayLike, noise: bool = True) -> np.ndarray:
        """Quantiles of each row's target or, without noise, of its mean (its median, under "lognormal")."""
        rng, parts = np.random.default_rng(0), [np.empty((0, np.size(shares)))]
        for chunk in in_chunks(rows):
            values = self._simulate(chunk, 1, rng)[0] if noise else self.expected(chunk)
            if self.likelihood == "lognormal" and not noise and type(self) is Forecaster:
                values = self._distribution(self.lines(chunk, self.draws))[0].median()
            parts.append(np.quantile(values, np.atleast_1d(np.asarray(shares)), axis=1, method="nearest").T)
        return np.vstack(parts)

    def to_bytes(self) -> bytes | None:
        """The contents of model.nc."""
        about = {part.name: getattr(self.terms, part.name) for part in fields(Terms)}
        del about["for_sampler"]
        arrays, draws = about.pop("arrays"), self.draws
        if (turn := arrays["noise_weights"]).ndim == 2:  # format 2 has one weight for each noise term
            draws = draws | {"noise": draws["noise"] @ turn.T}
            arrays = arrays | {"noise_weights": np.ones(len(turn))}
        about |= {"fitted": None, "arrays": list(arrays), "all_groups": list(self.group_offsets.index)}
        variables = {f"posterior_{name}": values for name, values in draws.items()}
        variables |= {f"terms_{at}": values for at, values in enumerate(arrays.values())}
        variables |= {f"groups_{name}": values.to_numpy() for name, values in self.group_offsets.items()}
        dataset = xr.Dataset(
            {
                name: ([f"{name}_{axis}" for axis in range(values.ndim)], values)
                for name, values in variables.items()
            },
            attrs={"likelihood": self.likelihood, "terms": json.dumps(about), "widening": self.widening},
        )
        return storage.sealed(dataset)

    @staticmethod
    def load(path: str | Path) -> "Forecaster | LineForecaster":
        saved = storage.read(path)
        if saved.attrs["format_version"] == 1:
            return LineForecaster.from_dataset(saved, path)

        def named(prefix: str) -> dict[str, np.ndarray]:
            names = [str(name) for name in saved if str(name).startswith(prefix)]
            return {name.removeprefix(prefix): saved[name].to_numpy() for name in names}

        about = json.loads(saved.attrs["terms"])
        offsets = pd.DataFrame(named("groups_"), about.pop("all_groups"))
        about["arrays"] = {name: saved[f"terms_{at}"].to_numpy() for at, name in enumerate(about["arrays"])}
        about["bends"] = [[tuple(key) for key in keys] for keys in about["bends"]]
        about["noise"] = [tuple(key) for key in about["noise"]]
        return Forecaster(Terms(**about), named("posterior_"), offsets, float(saved.attrs.get("widening", 1)))
