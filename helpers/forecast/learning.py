"""Learn the model's terms from the training rows: logs, curves, interactions, seasons and their weights."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from helpers.forecast.least_squares import alikeness, basis_of, inverse, residuals_of, standardised
from helpers.forecast.samples import GUIDE_ROWS, MOST_ROWS, rows_to_fit, sample_rows
from helpers.forecast.terms import STRAIGHT, YEAR, Key, Terms, product
from helpers.tables import Table

MOST_PAIRED, MOST_PAIR_COLUMNS = 12, 120


def learn_terms(table: Table, rows: pd.DataFrame, likelihood: str, flexible: bool = True) -> Terms:
    """Terms for these training rows. Unless `flexible`, each predictor is just a straight line."""
    levels, y = table.levels, rows[table.target].to_numpy()
    ranges = {name: [float(rows[name].min()), float(rows[name].max())] for name in levels if not levels[name]}
    terms = Terms(likelihood, table.target, levels, ranges, dict(table.units))
    terms.lowest = int(likelihood == "count" and y.min() >= 1)
    terms.whole = likelihood in ["gamma", "zeros"] and bool((y % 1 == 0).all())
    if flexible:
        terms.group_column = table.group_column
    flexible = flexible and likelihood not in STRAIGHT
    if flexible:
        _add_time(terms, table.time_column, rows)

    rows = rows_to_fit(terms, rows, flexible)
    terms.fitted = rows.index
    _set_scale(terms, terms.outcome(rows))
    rows = sample_rows(rows, terms, MOST_ROWS)
    guide = sample_rows(rows, terms, GUIDE_ROWS)
    if flexible:
        _add_logs_and_knots(terms, guide, len(rows))
    curves: list[Key] = [("curve", name) for name in terms.knots]
    curves += [("month", str(terms.time_column))] * ("year" in terms.seasons)
    if flexible and likelihood != "yes/no":
        few_levels = [key for key in terms.straight if len(levels.get(key[1]) or []) <= 50]
        terms.noise = [("noise", name) for kind, name in few_levels if kind == "straight"]
    for kind, name in [*terms.straight, *curves, *terms.noise]:
        terms.arrays[f"mean {kind} {name}"] = terms.raw_block(rows, kind, name).mean(axis=0)

    needed = _needed_bends(terms, guide, curves) if flexible else []
    terms.bends = [[key] for key in curves] + [keys for keys in needed if len(keys) == 2]
    terms.noise += [key for key in curves if [key] in needed and ("noise", key[1]) in terms.noise]
    _add_weights(terms, rows, needed)
    if terms.group_column:
        _add_groups(terms, rows)
    return terms


def _add_time(terms: Terms, name: str | None, rows: pd.DataFrame) -> None:
    if name is None:
        return
    terms.time_column, terms.dated = name, rows[name].dtype.kind == "M"
    times = np.unique(terms.times(rows))
    if len(times) < 3:
        return
    terms.period, span = [times[0], times[-1]], times[-1] - times[0]
    shown = {
        "day": span >= 3 and np.ptp(times % 1) > 0.1,
        "week": span >= 20 and np.median(np.diff(times)) < 6 and np.ptp(np.floor(times) % 7) > 0,
        "year": span >= 1.5 * YEAR and np.median(np.diff(times)) < 100,
    }
    terms.seasons = [season for season in shown if terms.dated and shown[season]]


def _set_scale(terms: Terms, y: np.ndarray) -> None:
    """The line's value for an average row, and how far it can plausibly move."""
    if terms.likelihood in ["normal", "student"]:
        centre, scale = y.mean(), y.std()
    elif terms.likelihood == "yes/no":
        centre, scale = np.log((y.sum() + 0.5) / (np.sum(1 - y) + 0.5)), 2
    elif terms.likelihood == "count":
        centre, scale = np.log(y.mean() or 1 / len(y)), 1
    else:
        logs = np.log(y[y > 0])
        centre = logs.mean() if terms.likelihood == "lognormal" else np.log(y[y > 0].mean())
        scale = logs.std()
    terms.centre, terms.scale = float(centre), float(scale) or 0.1
    terms.floor = terms.scale * (1e-8 if terms.likelihood in STRAIGHT else 0.005)


def _guide_outcome(terms: Terms, rows: pd.DataFrame) -> np.ndarray:
    """The target on about the scale of the line."""
    y = terms.outcome(rows).astype(float)
    if terms.likelihood in ["normal", "student", "yes/no"]:
        return y
    return np.log(y if y.min() > 0 else y + np.median(y[y > 0]) / 2)


def _add_logs_and_knots(terms: Terms, rows: pd.DataFrame, fitted_rows: int) -> None:
    y, gains = standardised(_guide_outcome(terms, rows)), {}
    count = 4 if fitted_rows < 500 else 6 if fitted_rows < 5000 else 9
    for name in [name for kind, name in terms.straight if kind == "straight" and not terms.levels.get(name)]:
        x = terms.raw_block(rows, "straight", name)[:, 0]
        if len(np.unique(x)) < 3:
            continue
        low, high = terms.ranges.get(name, [0, 0])
        long_tailed = name in terms.ranges and abs(np.mean(standardised(x) ** 3)) > 2
        if long_tailed or 0 < 3 * low < high:
            terms.log_units[name] = low / 10 if low > 0 else float(np.median(np.abs(x[x != 0]))) / 4
            plain, logged = (np.mean(standardised(form) * y) ** 2 for form in (x, terms.log(name, x)))
            fits_better = len(y) * (logged - plain) > 4 * (1 - logged)
            # The line is itself a log, so a long tail in a straight term would send a few forecasts sky-high.
            if terms.likelihood != "student" and (long_tailed or fits_better):
                terms.logged.append(name)
        knots = np.unique(np.quantile(terms.log(name, x), np.linspace(0, 1, count), method="nearest"))
        gains[name] = (abs(stats.spearmanr(x, y).statistic) if y.any() else 0, knots.tolist())
    strongest = sorted(gains, key=lambda name: -gains[name][0])[: 2 * MOST_PAIRED]
    terms.knots = {name: knots for name, (_, knots) in gains.items() if name in strongest}


def _needed_bends(terms: Terms, rows: pd.DataFrame, curves: list[Key]) -> list[list[Key]]:
    """Add, one at a time, the curve or product that helps least squares most, while luck can't explain it."""
    if not terms.straight:
        return []
    blocks = {key: standardised(terms.block(rows, *key)) for key in [*terms.straight, *curves]}
    y = standardised(_guide_outcome(terms, rows))
    basis = basis_of(np.hstack([np.ones((len(y), 1)), *(blocks[key] for key in terms.straight)]))
    paired = sorted(terms.straight, key=lambda key: -np.sum((y @ blocks[key]) ** 2))[:MOST_PAIRED]
    options = [[key] for key in curves]
    for one, other in combinations(paired, 2):
        for a in [one, ("curve", one[1])] if one[0] == "straight" else [one]:
            for b in [other, ("curve", other[1])] if other[0] == "straight" else [other]:
                if a in blocks and b in blocks and blocks[a].shape[1] * blocks[b].shape[1] <= 50:
                    options.append([a, b])

    def new_part(keys: list[Key], known: np.ndarray) -> np.ndarray:
        columns = product(*(blocks[key] for key in keys))
        return basis_of(columns - known @ (known.T @ columns), 1e-6)

    def surprise(extra: np.ndarray) -> float:
        """How far the gain passes what so many useless columns might reach, in the noise's variances."""
        left = y - basis @ (basis.T @ y)
        gain, spare = np.sum((left @ extra) ** 2), len(y) - basis.shape[1] - extra.shape[1]
        if not extra.shape[1] or spare < 10:
            return -np.inf
        return gain / max((left @ left - gain) / spare, 1e-5) - stats.chi2.isf(0.002, extra.shape[1])

    needed: list[list[Key]] = []
    room = min(MOST_PAIR_COLUMNS, len(y) // 6)
    for _ in range(3):  # each pass sees less noise than the last
        scores = [surprise(new_part(keys, basis)) for keys in options]
        best_first = [options[at] for at in np.argsort(scores)[::-1] if scores[at] > -5][:40]
        for keys in best_first:
            width = np.prod([blocks[key].shape[1] for key in keys]) * (len(keys) - 1)
            if width <= room and surprise(extra := new_part(keys, basis)) > 0:
                needed, room, basis = [*needed, keys], room - width, np.hstack([basis, extra])
        options = [keys for keys in best_first if keys not in needed]
    return needed


def _add_weights(terms: Terms, rows: pd.DataFrame, needed: list[list[Key]]) -> None:
    """Scale the columns so that one prior suits them all, whatever their units or their number."""
    straight, bends, noise = terms.unscaled(rows)

    def widths(parts: list[list[Key]]) -> list[int]:
        return [int(np.prod([len(terms.arrays[f"mean {k} {n}"]) for k, n in keys])) for keys in parts] or [1]

    def to_unit_variance(columns: np.ndarray, sizes: list[int]) -> np.ndarray:
        variances = np.add.reduceat(columns.var(axis=0), np.cumsum([0, *sizes[:-1]]))
        return np.repeat(inverse(np.sqrt(variances)), sizes)

    to_sds = inverse(straight.std(axis=0))
    values, vectors = np.linalg.eigh((straight * to_sds).T @ (straight * to_sds) / len(rows))
    untangle = to_sds[:, None] * (vectors * inverse(np.sqrt(np.where(values > 1e-10, values, 0)))) @ vectors.T
    sizes = widths([[key] for key in terms.straight])
    # A category's levels share one predictor's worth of prior. The straight models keep priors near flat.
    untangle *= 4 if terms.likelihood in STRAIGHT else np.repeat(1 / np.sqrt(sizes), sizes)
    if terms.likelihood in ["gamma", "zeros", "count"]:
        # Through exp, a rare level's column would make the priors allow any amount at all.
        untangle /= np.maximum(np.abs(straight @ untangle).max(axis=0) / 8, 1)

    X, means = straight @ untangle, bends.mean(axis=0)
    straight_part = np.linalg.lstsq(X.T @ X, X.T @ (bends - means), rcond=1e-8)[0]
    sizes = widths(terms.bends)
    weights = to_unit_variance(bends, sizes)
    weights *= np.repeat([1 if keys in needed else 0.2 for keys in terms.bends] or [0], sizes)
    terms.arrays |= {"untangle": untangle, "bend_means": means, "straight_part": straight_part}
    # Turning the columns until they are uncorrelated leaves their prior as it is, and helps the sampler.
    bends = (bends - means - X @ straight_part) * weights
    terms.arrays["bend_weights"] = weights[:, None] * np.linalg.eigh(bends.T @ bends)[1]
    terms.arrays["noise_weights"] = to_unit_variance(noise, widths([[key] for key in terms.noise]))


def _add_groups(terms: Terms, rows: pd.DataFrame) -> None:
    groups, arrays = terms.group_of(rows), terms.arrays
    X, B, Z = terms.matrices(rows)
    share, _ = alikeness(residuals_of(X, _guide_outcome(terms, rows)), groups)
    sizes = groups.value_counts().sort_index()
    terms.groups = list(sizes.index)
    arrays["centring"] = (sizes * share / (1 + (sizes - 1) * share)).to_numpy(float)

    # Many groups leave the sampler no time to learn correlations. As above, turning columns removes them.
    def turn(columns: np.ndarray) -> np.ndarray:
        """For the line's columns, what counts is the part that the groups' offsets don't absorb."""
        means = terms.group_means(columns, rows)
        absorbed = means.T * (sizes.to_numpy() * arrays["centring"]) @ means
        return np.linalg.eigh(columns.T @ columns - absorbed)[1]

    arrays["untangle"] = arrays["untangle"] @ (turned := turn(X))
    arrays["straight_part"] = turned.T @ arrays["straight_part"]
    arrays["bend_weights"] = arrays["bend_weights"] @ turn(B)
    arrays["noise_weights"] = arrays["noise_weights"][:, None] * np.linalg.eigh(Z.T @ Z)[1]
