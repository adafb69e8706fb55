"""From a table's rows to the arrays that lesson 11's model multiplies by its slopes."""

import textwrap
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import SplineTransformer

from helpers.tables import TableError

type Levels = dict[str, list[str] | None]  # by predictor; None for a number
type Ranges = dict[str, list[float]]  # each number's lowest and highest value in training
type Key = tuple[str, str]  # a kind of block (straight, curve, noise or a season), and its column

STRAIGHT = ["normal", "lognormal"]  # the likelihoods that get only straight lines
NO_GROUP = "(empty)"
YEAR = 365.25


@dataclass(frozen=True)
class ModelData:
    """The arrays of some rows, as `pm.Data`, so that one compiled model serves any table."""

    X: Any  # straight terms
    B: Any  # bends: curves and interactions
    Z: Any  # terms of the noise
    y: Any
    centre: Any
    scale: Any
    floor: Any  # the least noise, without which an exact fit has no posterior
    group: Any = None
    centring: Any = None  # how far each group's own rows fix its offset, from 0 to 1
    group_means: dict[str, Any] = field(default_factory=dict)  # of the columns that each parameter multiplies

    def offsets(self, name: str, tau: Any) -> Any:
        """Each row's group offset, drawn from Normal(0, tau), in the form that the sampler likes best.

        It samples a small group's offset divided by tau. A large group's rows fix the sum of the line and
        the offset, so given `group_means` it samples that sum. This is hierarchical centring.
        """
        import pymc as pm

        if self.group_means:
            known = pm.modelcontext(None).named_vars
            line = self.centring * sum(
                pm.math.dot(means, known[f"{name}_{part}"])
                for part, means in self.group_means.items()
                if f"{name}_{part}" in known  # an edit may have renamed it
            )
            heights = pm.Normal(f"{name}_heights", line, tau**self.centring, dims="group")
            raw = pm.Deterministic(f"{name}_offsets", heights - line, dims="group")
        else:
            raw = pm.Normal(f"{name}_offsets", 0, tau**self.centring, dims="group")
        return (raw * tau ** (1 - self.centring))[self.group]


@dataclass(repr=False, eq=False)
class Terms:
    """All that was learnt from the training rows before the fit. `learn_terms` makes one."""

    likelihood: str
    target: str
    levels: Levels
    ranges: Ranges
    units: dict[str, str]
    time_column: str | None = None
    dated: bool = False
    group_column: str | None = None
    centre: float = 0.0
    scale: float = 1.0
    floor: float = 0.0
    lowest: int = 0  # counts that are never 0 are modelled from 1
    whole: bool = False
    period: list[float] = field(default_factory=list)  # the first and last time, if there is a trend
    seasons: list[str] = field(default_factory=list)
    logged: list[str] = field(default_factory=list)  # numbers whose straight term is their log
    log_units: dict[str, float] = field(default_factory=dict)
    knots: dict[str, list[float]] = field(default_factory=dict)
    bends: list[list[Key]] = field(default_factory=list)  # each is one block, or the product of two
    noise: list[Key] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # means and weights, in `matrices`
    fitted: pd.Index | None = None  # the rows to fit. It is not saved
    for_sampler: bool = False  # see `ModelData.offsets`. It is not saved

    @property
    def straight(self) -> list[Key]:
        keys = [("straight", name) for name in self.levels]
        if self.period and self.time_column:
            keys += [] if self.time_column in self.levels else [("straight", self.time_column)]
            keys += [(season, self.time_column) for season in self.seasons]
        return keys

    @property
    def names(self) -> list[str]:
        """A name for each straight term. None repeats another, or a row that coefficients.csv adds."""
        names = ["Intercept", "sigma", "tau"][: 3 if self.groups else 2]
        reserved = len(names)
        for key in self.straight:
            for name in self._names_of(*key):
                while name in names:
                    name += " (predictor)"
                names.append(name)
        return names[reserved:]

    def _names_of(self, kind: str, name: str) -> list[str]:
        if kind == "week":
            return [f"{name}[{day}]" for day in ["Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]]
        if kind != "straight":
            return [f"{name}[{kind} {wave}]" for wave in ["sin 1", "sin 2", "cos 1", "cos 2"]]
        if known := self.levels.get(name):
            return [f"{name}[{level}]" for level in known[1:]]
        return [f"log({name})" if name in self.logged else name]

    @property
    def coords(self) -> dict[str, Any]:
        sizes = {"bend": len(self.arrays["bend_weights"]), "noise_term": len(self.arrays["noise_weights"])}
        coords = {"term": self.names or ["none"]} | {name: range(size) for name, size in sizes.items()}
        return coords | ({"group": self.groups} if self.groups else {})

    def __str__(self) -> str:
        def listed(names: list[str]) -> str:
            text = ", ".join([*names[:12], "…"] if len(names) > 13 else names) or "none"
            return ("\n" + 16 * " ").join(textwrap.wrap(text, 84))

        alone = [keys[0][1] for keys in self.bends if len(keys) == 1]
        pairs = [" × ".join(name for _, name in keys) for keys in self.bends if len(keys) == 2]
        return "\n".join(
            [
                f"Straight terms: {listed(self.names)}",
                f"Curves:         {listed(list(dict.fromkeys(alone)))}",
                f"Interactions:   {listed(list(dict.fromkeys(pairs)))}",
                f"Noise may vary: {listed(list(dict.fromkeys(name for _, name in self.noise)))}",
            ]
        )

    def times(self, rows: pd.DataFrame) -> np.ndarray:
        """Days since 1970, or the time column's own numbers. A row with no time is at the end of training."""
        if self.time_column not in rows:
            return np.full(len(rows), self.period[1])
        times = rows[self.time_column]
        if self.dated:
            times = (pd.to_datetime(times) - pd.Timestamp(0)) / pd.Timedelta(days=1)
        return np.nan_to_num(times.to_numpy(float), nan=self.period[1] if self.period else 0)

    def group_of(self, rows: pd.DataFrame) -> pd.Series:
        """Without the column, each row is a new group of its own."""
        if self.group_column not in rows:
            return "(row) " + pd.Series(rows.index.astype(str), rows.index)
        return pd.Series(np.asarray(rows[self.group_column], object), rows.index).fillna(NO_GROUP).astype(str)

    def group_means(self, columns: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        by_group = pd.DataFrame(columns, rows.index).groupby(self.group_of(rows))
        return by_group.mean().loc[self.groups].to_numpy()

    def log(self, name: str, numbers: np.ndarray) -> np.ndarray:
        """The log, but for values near or below zero, which have none. Other numbers stay as they are."""
        if (unit := self.log_units.get(name)) is None:
            return numbers
        return np.arcsinh(numbers / unit) + np.log(unit / 2)

    @cached_property
    def _splines(self) -> dict[str, SplineTransformer]:
        columns = {name: np.array(knots)[:, None] for name, knots in self.knots.items()}
        settings = {"degree": 2, "extrapolation": "constant"}
        return {name: SplineTransformer(knots=at, **settings).fit(at) for name, at in columns.items()}

    def raw_block(self, rows: pd.DataFrame, kind: str, name: str) -> np.ndarray:
        if kind not in ["straight", "curve", "noise"]:
            return _season(kind, self.times(rows))
        values = columns_of(rows, name, self.levels) if name in self.levels else self.times(rows)[:, None]
        if self.levels.get(name):
            return values
        if kind == "straight":
            return self.log(name, values) if name in self.logged else values
        low, high = self.ranges.get(name, self.period)
        values = self.log(name, np.clip(values, low, high))
        if kind == "noise":
            return values
        # Summed, each basis function is a smooth step, so independent slopes make a smooth curve.
        return self._splines[name].transform(values).cumsum(axis=1)[:, :-1]

    def block(self, rows: pd.DataFrame, kind: str, name: str) -> np.ndarray:
        """A block of columns, centred on the training rows. Rows with no date get the average season."""
        block = self.raw_block(rows, kind, name) - self.arrays[f"mean {kind} {name}"]
        return block * (name in rows or kind in ["straight", "curve", "noise"])

    def unscaled(self, rows: pd.DataFrame) -> tuple[np.ndarray, ...]:
        keys = {*self.straight, *self.noise, *(key for keys in self.bends for key in keys)}
        blocks = {key: self.block(rows, *key) for key in sorted(keys)}
        parts = [
            [blocks[key] for key in self.straight],
            [product(*(blocks[key] for key in keys)) for keys in self.bends],
            [blocks[key] for key in self.noise],
        ]
        # A column of zeros stands in for no terms, so that the model is the same for every table.
        return tuple(np.hstack(part or [np.zeros((len(rows), 1))]) for part in parts)

    def matrices(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The straight terms made uncorrelated, the bends less their straight part, and the noise's terms."""
        straight, bends, noise = self.unscaled(rows)
        X = straight @ self.arrays["untangle"]
        bends -= self.arrays["bend_means"] + X @ self.arrays["straight_part"]
        weights = self.arrays["noise_weights"]  # a matrix, if the columns were turned for a fit with groups
        Z = noise @ weights if weights.ndim == 2 else noise * weights
        return X, bends @ self.arrays["bend_weights"], Z

    def outcome(self, rows: pd.DataFrame) -> np.ndarray:
        """What the likelihood observes. Rows to predict have no target, and get ones, which nothing reads."""
        values = (
            rows[self.target].to_numpy(float) - self.lowest if self.target in rows else np.ones(len(rows))
        )
        return values.astype(int) if self.likelihood in ["count", "yes/no"] else values

    def as_data(self, rows: pd.DataFrame) -> ModelData:
        """Call it inside a `pm.Model`."""
        import pymc as pm

        values: dict[str, Any] = dict(zip("XBZ", self.matrices(rows), strict=True), y=self.outcome(rows))
        values |= {"centre": self.centre, "scale": self.scale, "floor": self.floor}
        if self.groups:
            values["group"] = pd.Index(self.groups).get_indexer(self.group_of(rows))
            values["centring"] = self.arrays["centring"]
        data = ModelData(**{name: pm.Data(f"data_{name}", value) for name, value in values.items()})
        if self.groups and self.for_sampler:
            X, B = (self.group_means(values[name], rows) for name in "XB")
            data.group_means.update(intercept=np.ones(len(X)), slopes=X, bends=B)
        return data


def columns_of(rows: pd.DataFrame, name: str, levels: Levels) -> np.ndarray:
    """A number as one column, or a category as a 0-or-1 column for each level but the first."""
    if name not in rows:
        raise TableError(f"The rows have no column {name!r}. The model needs {list(levels)}.")
    if (known := levels[name]) is None:
        columns = pd.to_numeric(rows[name], errors="coerce").to_numpy(float)[:, None]
        bad = ~np.isfinite(columns[:, 0])
    else:
        codes = pd.Index(known).get_indexer(rows[name])
        columns, bad = np.eye(len(known))[codes, 1:], codes < 0
    if bad.any():
        raise TableError(
            f"Column {name!r} has {str(rows[name][bad].iloc[0])!r} in row {rows.index[bad][0]}, "
            f"which is not {'a number' if known is None else 'a level that training saw'}. "
            "Mend the row or remove it."
        )
    return columns


def product(block: np.ndarray, other: np.ndarray | None = None) -> np.ndarray:
    """Each column of one block times each column of the other."""
    return block if other is None else (block[:, :, None] * other[:, None, :]).reshape(len(block), -1)


def _season(kind: str, days: np.ndarray) -> np.ndarray:
    if kind == "week":
        return np.eye(7)[(np.floor(days).astype(int) + 3) % 7, 1:]  # 1970 began on a Thursday
    if kind == "month":
        return np.eye(12)[np.floor(days).astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12]
    angles = 2 * np.pi * np.outer(days / (YEAR if kind == "year" else 1), [1, 2])
    return np.hstack([np.sin(angles), np.cos(angles)])
