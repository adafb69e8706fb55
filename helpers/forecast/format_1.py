"""The first release's saved model: a straight line with normal noise, for the amount or its log."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from scipy import stats

from helpers.forecast import storage
from helpers.forecast.rows import ENDS, LARGEST_LOG, FittedModel, in_chunks, mark_outside
from helpers.forecast.terms import STRAIGHT, Terms, columns_of


@dataclass(repr=False, eq=False)
class LineForecaster(FittedModel):
    coefficients: np.ndarray  # draws by terms, per original unit
    sigma: np.ndarray

    @classmethod
    def from_dataset(cls, saved: xr.Dataset, path: str | Path) -> "LineForecaster":
        try:
            terms = Terms(saved.attrs["likelihood"], **json.loads(saved.attrs["columns"]))
            model = cls(terms, saved["coefficients"].to_numpy(), saved["sigma"].to_numpy())
            is_whole = model._looks_whole(list(saved["term"].to_numpy()))
        except (KeyError, TypeError, ValueError, AttributeError, IndexError):
            is_whole = False
        if not is_whole:
            raise storage.damaged(path)
        return model

    def _looks_whole(self, saved_terms: list[str]) -> bool:
        """The file has no checksum, but damage seldom leaves its names agreeing and its draws in one bell."""
        if not (
            self.likelihood in STRAIGHT
            and saved_terms == ["Intercept", *self.terms.names]
            and set(self.terms.ranges) == {name for name, known in self.levels.items() if known is None}
            and np.all((np.abs(self.coefficients) > 1e-100) & (np.abs(self.coefficients) < 1e100))
            and np.all((self.sigma > 1e-100) & (self.sigma < 1e100))
        ):
            return False
        offsets = (self.coefficients - np.median(self.coefficients, axis=0)) / self.sigma[:, None]
        logs = np.log(self.sigma / np.median(self.sigma))
        # On a handful of rows, sigma's draws have a long tail.
        limits = [(offsets, 8), (logs, 12)]
        return all(
            np.all(np.abs(x) <= sds * stats.median_abs_deviation(x, scale="normal")) for x, sds in limits
        )

    def quantiles(self, rows: pd.DataFrame, shares: ArrayLike, noise: bool = True) -> np.ndarray:
        """Normal noise whose sd is uncertain is a Student t, so nothing is simulated."""
        precision = self.sigma**-2
        degrees_of_freedom = 2 * precision.mean() ** 2 / precision.var()
        steps = stats.t.ppf(shares, degrees_of_freedom) / np.sqrt(precision.mean())
        parts = [np.empty((0, np.size(shares)))]
        for chunk in in_chunks(rows):
            columns = [columns_of(chunk, name, self.levels) for name in self.levels]
            X = np.hstack([np.ones((len(chunk), 1)), *columns])
            widening = np.sqrt(np.sum((X @ self._doubt.T) ** 2, axis=1) + noise)
            parts.append((X @ self._centre)[:, None] + widening[:, None] * steps)
        result = np.vstack(parts)
        return np.exp(np.minimum(result, LARGEST_LOG)) if self.likelihood == "lognormal" else result

    @cached_property
    def _centre(self) -> np.ndarray:
        # Averaging offsets keeps the last digits, which are all that vary in a nearly exact fit.
        offsets = np.ascontiguousarray(self.coefficients - self.coefficients[0])
        return self.coefficients[0] + offsets.mean(axis=0)

    @cached_property
    def _doubt(self) -> np.ndarray:
        """A square root of the coefficients' covariance, in units of sigma."""
        offsets = (self.coefficients - self._centre) / self.sigma[:, None]
        return np.linalg.qr(offsets, mode="r") / np.sqrt(len(offsets))

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        values = self.quantiles(rows, list(ENDS.values()))
        return mark_outside(pd.DataFrame(values, rows.index, list(ENDS)), rows, self.terms)
