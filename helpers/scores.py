"""Scores for forecasts, given as a row of draws or of quantiles for each observation."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def _paired(draws: ArrayLike, observed: ArrayLike) -> tuple[Floats, Floats]:
    rows, values = np.asarray(draws, dtype=float), np.asarray(observed, dtype=float)
    if rows.ndim != 2 or rows.size == 0 or values.shape != rows.shape[:1]:
        raise ValueError(
            f"Expected draws of shape (observations, draws) and observed of shape (observations,), "
            f"but got {rows.shape} and {values.shape}."
        )
    if not (np.isfinite(rows).all() and np.isfinite(values).all()):
        raise ValueError("The draws or the observations hold a missing or infinite value.")
    return rows, values


def crps(draws: ArrayLike, observed: ArrayLike) -> Floats:
    """Each observation's continuous ranked probability score, in its own units. Lower is better.

    The mean distance from a draw to the observation, less half the mean distance between two draws.
    """
    rows, values = _paired(draws, observed)
    count = rows.shape[1]
    # Sorted, a draw's rank says how often it is the larger of a pair, so no pairs need forming.
    weights = (2 * np.arange(count) + 1 - count) / count**2
    return np.abs(rows - values[:, None]).mean(axis=1) - np.sort(rows, axis=1) @ weights


def pinball(quantiles: ArrayLike, observed: ArrayLike, shares: ArrayLike) -> Floats:
    """Each observation's pinball loss, averaged over the last axis: a quantile for each of the shares."""
    miss = np.asarray(observed, dtype=float)[..., None] - np.asarray(quantiles)
    return np.mean(miss * (np.asarray(shares) - (miss < 0)), axis=-1)


def coverage(draws: ArrayLike, observed: ArrayLike, prob: float = 0.94) -> float:
    """The share of observations inside the equal-tailed interval of their own draws."""
    rows, values = _paired(draws, observed)
    if not 0 < prob < 1:
        raise ValueError(f"prob is a share between 0 and 1, such as 0.94, but got {prob}.")
    lower, upper = np.quantile(rows, [(1 - prob) / 2, (1 + prob) / 2], axis=1)
    return float(np.mean((lower <= values) & (values <= upper)))
