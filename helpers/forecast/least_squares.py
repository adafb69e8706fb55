"""Least squares, the quick guide to every choice that is made before the fit."""

import numpy as np
import pandas as pd
from scipy import stats


def basis_of(columns: np.ndarray, tiny: float = 1e-9) -> np.ndarray:
    """Columns of length 1, at right angles, that span the same space."""
    values, vectors = np.linalg.eigh(columns.T @ columns)
    kept = values > tiny * len(columns)
    return columns @ (vectors[:, kept] / np.sqrt(values[kept]))


def standardised(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) * inverse(columns.std(axis=0))


def inverse(sizes: np.ndarray) -> np.ndarray:
    return np.divide(1, sizes, out=np.zeros_like(sizes), where=sizes > 1e-100)


def residuals_of(columns: np.ndarray, y: np.ndarray) -> np.ndarray:
    basis = basis_of(standardised(columns))
    return y - y.mean() - basis @ (basis.T @ y)


def alikeness(residuals: np.ndarray, groups: pd.Series) -> tuple[float, float]:
    """The share of the variance that lies between groups, and its p-value, by analysis of variance."""
    codes = pd.factorize(groups)[0]
    sizes = np.bincount(codes)
    rows, count = len(codes), len(sizes)
    means = np.bincount(codes, residuals) / sizes
    if not 1 < count < rows:
        return 0, 1
    within = np.sum((residuals - means[codes]) ** 2) / (rows - count)
    if within == 0:
        return 1, 0
    ratio = sizes @ (means - residuals.mean()) ** 2 / (count - 1) / within
    return max(ratio - 1, 0) / (ratio - 1 + rows / count), stats.f.sf(ratio, count - 1, rows - count)
