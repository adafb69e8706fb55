"""Sum up what a figure draws in a few numbers, so that two runs' figures can be compared."""

from collections.abc import Iterator, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from coursekit.author.outputs import ERRORS_ALLOWED

MOST_LINES_TAKEN_SINGLY = 8
CHAINS = 4
# A shape's outline moves with its most extreme draw, by more than a few runs reveal.
SHARE_OF_SPREAD_ALLOWED = 0.05
MEASURES = ("mean x", "mean y", "sd of x", "sd of y", "correlation")


def open_figures() -> list[Figure]:
    return [plt.figure(number) for number in plt.get_fignums()]


def points_of(collection: Collection) -> list[np.ndarray]:
    if isinstance(collection, QuadMesh):
        return [in_order(collection.get_array())]
    offsets = np.ma.filled(collection.get_offsets(), np.nan)
    return [offsets] if offsets.any() else [np.asarray(path.vertices) for path in collection.get_paths()]


def in_order(image: object) -> np.ndarray:
    values = np.ma.filled(np.ma.asarray(image, dtype=float), np.nan).ravel()
    return np.column_stack([np.arange(values.size), values])


def are_one_bundle(lines: Sequence[Line2D]) -> bool:
    """Many lines, or a fit's chains. Which chain comes first means nothing, so they are measured together."""
    are_unnamed = all(str(line.get_label()).startswith("_") for line in lines)
    are_alike = are_unnamed and len({np.shape(line.get_xydata()) for line in lines}) == 1
    return len(lines) > MOST_LINES_TAKEN_SINGLY or (len(lines) >= CHAINS and are_alike)


def shapes(ax: Axes) -> Iterator[list[np.ndarray]]:
    """A panel's (x, y) points: of each line or bundle, of its dots and bands, of its bars, of its images."""
    lines = [np.asarray(line.get_xydata()) for line in ax.lines]
    yield from [lines] if are_one_bundle(ax.lines) else [[line] for line in lines]
    if ax.collections:
        yield [points for collection in ax.collections for points in points_of(collection)]
    if ax.patches:
        yield [patch.get_patch_transform().transform(patch.get_path().vertices) for patch in ax.patches]
    if ax.images:
        yield [in_order(image.get_array()) for image in ax.images]


def measures(parts: list[np.ndarray]) -> list[float]:
    points = np.concatenate([np.empty((0, 2)), *parts])
    points = points[np.isfinite(points).all(axis=1)]
    if not len(points):
        return [0.0] * len(MEASURES)
    centre, spread = points.mean(axis=0), points.std(axis=0)
    is_flat = (spread <= 1e-9 * np.abs(centre)).any()
    return [*centre, *spread, 0.0 if is_flat else np.corrcoef(points.T)[0, 1]]


def drawn_numbers(figures: Sequence[Figure]) -> list[float]:
    panels = [ax for figure in figures for ax in figure.axes if ax.get_label() != "<colorbar>"]
    return [float(number) for ax in panels for shape in shapes(ax) for number in measures(shape)]


def drawing_difference(
    stored: Sequence[float], fresh: Sequence[float], errors: Sequence[float]
) -> str | None:
    """Say how two runs' figures disagree, or None if they agree."""
    if len(stored) != len(fresh):
        return "The figure has other panels or lines."
    old, new, error = (
        np.reshape(n, (-1, len(MEASURES))) for n in (stored, fresh, errors or [0] * len(stored))
    )
    spread = np.column_stack([old[:, 2:4], old[:, 2:4], np.ones(len(old))])
    allowed = ERRORS_ALLOWED * error + SHARE_OF_SPREAD_ALLOWED * spread + 2e-3 * np.abs(old) + 1e-9
    for shape, measure in np.argwhere(np.abs(new - old) > allowed):
        return (
            f"In the figure's shape {shape + 1}, the {MEASURES[measure]} of {old[shape, measure]:g} became "
            f"{new[shape, measure]:g}; Monte Carlo error and rounding allow {allowed[shape, measure]:.2g}."
        )
    return None
