"""Judge a forecaster on the test rows. docs/forecasts.md gives each rule."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score

from helpers.forecast.choices import alike_column
from helpers.forecast.forecaster import Forecast, Forecaster
from helpers.forecast.rival import boosting
from helpers.forecast.rows import ENDS
from helpers.scores import pinball
from helpers.tables import Table

RACED_ROWS, FEWEST_ROWS, MOST_LEVELS = 20_000, 10, 12
FALSE_ALARMS = 0.01


def rounded(value: float) -> str:
    """Four significant digits, or more to keep a total's whole units."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


@dataclass(frozen=True)
class Verdict:
    name: str
    passed: bool
    text: str

    def __str__(self) -> str:
        return f"{'pass' if self.passed else 'FAIL'}  {self.name}: {self.text}"


@dataclass(repr=False)
class Judgement:
    forecast: Forecast
    verdicts: list[Verdict] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=lambda: dict.fromkeys(["mae", "crps", "coverage"]))
    total: dict[str, Any] = field(
        default_factory=lambda: dict.fromkeys(["forecast", "lower", "upper", "actual"])
    )

    def __str__(self) -> str:
        return "\n".join(map(str, self.verdicts)) or "There are no test rows, so there are no verdicts."


def total_of(forecast: Forecast) -> dict[str, float]:
    lower, upper = np.quantile(forecast.totals, [0.03, 0.97], method="nearest")
    return {"forecast": forecast.rows["mean"].sum(), "lower": lower, "upper": upper}


def total_in_words(total: dict[str, float]) -> str:
    ends = f"94% interval {rounded(total['lower'])} to {rounded(total['upper'])}"
    return f"{rounded(total['forecast'])} ({ends})"


def judge(
    forecaster: Forecaster, table: Table, train: pd.DataFrame, test: pd.DataFrame, race: bool = True
) -> Judgement:
    judgement = Judgement(forecaster.forecast(test))
    rows, is_yes_no = judgement.forecast.rows, forecaster.likelihood == "yes/no"
    if len(test):
        total = judgement.total = total_of(judgement.forecast) | {"actual": rows["actual"].sum()}
        inside = bool(total["lower"] <= total["actual"] <= total["upper"])
        text = f"{total_in_words(total)} forecast, and {rounded(total['actual'])} actual."
        judgement.verdicts += [*_coverage(table, test, rows, is_yes_no), Verdict("total", inside, text)]
        _race(judgement, table, train, test, race)
    if name := alike_column(table):
        text = f"rows with the same {name!r} are alike, and the model takes them for independent."
        judgement.verdicts.append(Verdict("independent rows", False, text))
    return judgement


def _race(judgement: Judgement, table: Table, train: pd.DataFrame, test: pd.DataFrame, boost: bool) -> None:
    rows, scores, shares = judgement.forecast.rows, judgement.scores, list(ENDS.values())
    raced = rows.sample(RACED_ROWS, random_state=0) if len(rows) > RACED_ROWS else rows
    actual, is_yes_no = raced["actual"].to_numpy(), table.target_kind == "yes/no"
    name = "log_loss" if is_yes_no else "pinball"

    def losses(guesses: np.ndarray) -> np.ndarray:
        if is_yes_no:
            return -stats.bernoulli.logpmf(actual, np.clip(guesses[:, 0], 1e-9, 1 - 1e-9))
        return pinball(guesses, actual, shares)

    def scored(guesses: np.ndarray) -> dict[str, float]:
        found = {name: losses(guesses).mean(), "mae": np.abs(guesses[:, 0] - actual).mean()}
        if is_yes_no:
            return found | {"auc": roc_auc_score(actual, guesses[:, 0]) if np.ptp(actual) else np.nan}
        return found | {"coverage": np.mean((guesses[:, 1] <= actual) & (actual <= guesses[:, 2]))}

    def compared(rival: np.ndarray, allowance: float) -> tuple[float, float, str]:
        """The rival's loss less ours, how far luck reaches each way, and both losses in words."""
        gain = allowance * losses(rival) - losses(ours)
        luck = stats.t.ppf(0.97, len(gain) - 1) * gain.std(ddof=1) / np.sqrt(len(gain))
        loss = "log loss" if is_yes_no else "pinball loss"
        return gain.mean(), luck, f"{loss} {rounded(scores[name])} against {rounded(losses(rival).mean())}"

    ours = raced[["mean"] if is_yes_no else list(ENDS)].to_numpy()
    scores |= scored(ours) | {"crps": rows["crps"].mean()}
    if not is_yes_no:
        scores["mae"] = (rows["actual"] - rows["median"]).abs().mean()
        scores["coverage"] = rows["actual"].between(rows["lower"], rows["upper"]).mean()

    y = train[table.target]
    simple = np.tile([y.mean()] if is_yes_no else y.quantile(shares), (len(actual), 1))
    scores["simple_rule"] = scored(simple)
    gain, luck, both = compared(simple, 1)
    text = f"it {'beats' if gain > luck else 'does not clearly beat'} one forecast for all rows ({both})."
    judgement.verdicts.append(Verdict("simple rule", bool(gain > luck), text))
    if boost:
        rival = boosting(table, train, test.loc[raced.index], shares)
        scores["boosting"] = scored(rival)
        gain, luck, both = compared(rival, 1.1)
        text = f"it is clearly over 10% worse than boosting ({both})."
        if gain >= -luck:
            text = f"it keeps up with boosting, to within 10% and luck ({both})."
        judgement.verdicts.append(Verdict("boosting", bool(gain >= -luck), text))


def _slices(values: pd.Series, label: str, thirds: tuple[str, ...]) -> dict[str, np.ndarray]:
    if isinstance(values.dtype, pd.CategoricalDtype):
        common = values.value_counts().index[:MOST_LEVELS]
        return {f"{label} is {level}": (values == level).to_numpy() for level in common}
    third = np.minimum(values.rank(pct=True).to_numpy() * 3, 2).astype(int)
    return {f"{label} is {word}": third == at for at, word in enumerate(thirds)}


def _coverage(table: Table, test: pd.DataFrame, rows: pd.DataFrame, is_yes_no: bool) -> list[Verdict]:
    sizes = ("low", "middling", "high")
    by_predictor = _slices(rows["mean"], "the forecast", sizes)
    if is_yes_no:  # the rows that a mailing would go to
        by_predictor["the forecast is in its top fifth"] = rows["mean"].rank(pct=True).to_numpy() > 0.8
    for name in table.predictors:
        by_predictor |= _slices(test[name], name, sizes)
    ways = {"": {"": np.ones(len(rows), bool)}, " by predictor": by_predictor}
    if table.time_column:
        ways[" over time"] = _slices(test[table.time_column], table.time_column, ("early", "midway", "late"))

    kind, faults_in = ("calibration", _chance_faults) if is_yes_no else ("coverage", _interval_faults)
    verdicts = []
    for way, slices in ways.items():
        slices = {label: chosen for label, chosen in slices.items() if chosen.sum() >= FEWEST_ROWS or not way}
        faults = [
            (p_value, f"where {label}, {text}" if label else text)
            for label, chosen in slices.items()
            for p_value, text in faults_in(rows[chosen])
        ]
        if not faults:
            continue
        p_value, text = min(faults)
        if passed := bool(p_value > FALSE_ALARMS / len(faults)):
            text = "no part of the test rows shows a clear fault." if way else _overall(rows, is_yes_no)
        verdicts.append(Verdict(kind + way, passed, text))
    return verdicts


def _overall(rows: pd.DataFrame, is_yes_no: bool) -> str:
    if is_yes_no:
        rarer = min(rows["actual"].sum(), (1 - rows["actual"]).sum())
        return _yeses(rows) + " With so few of one answer, only a large fault would show." * bool(rarer < 100)
    few = " So few rows can show only a large fault." * (len(rows) < 100)
    held = rows["actual"].between(rows["lower"], rows["upper"]).mean()
    text = f"the 94% intervals hold {held:.1%} of {len(rows):,} rows.{few}"
    misses = np.sum(~rows["rank"].between(0.03, 0.97))
    if stats.binom.cdf(misses, len(rows), 0.03) < FALSE_ALARMS:
        return f"{text} They are wider than they need be."
    if stats.binom.sf(misses - 1, len(rows), 0.06) < FALSE_ALARMS:
        return f"{text} They are too narrow, though not by enough to fail."
    return text


def _interval_faults(rows: pd.DataFrame) -> list[tuple[float, str]]:
    """For each way to be wrong, the chance of doing so badly if the model were only slightly off."""
    rank = rows["rank"].to_numpy()
    ways = [
        ((rank < 0.03) | (rank > 0.97), 0.06, 0.02, "outside their 94% interval"),
        (rank > 0.97, 0.03, 0.025, "above their 94% interval"),
        (rank < 0.03, 0.03, 0.025, "below their 94% interval"),
        (rank > 0.5, 0.5, 0.1, "above their median forecast"),
        (rank < 0.5, 0.5, 0.1, "below their median forecast"),
    ]
    return [
        (
            stats.binom.sf(hits.sum() - 1, len(rank), share + slack),
            f"{hits.mean():.0%} of {len(rank):,} rows lie {where}, and {share:.0%} should.",
        )
        for hits, share, slack, where in ways
    ]


def _yeses(rows: pd.DataFrame) -> str:
    actual, forecast = rows[["actual", "mean"]].mean()
    return f"{actual:.1%} of {len(rows):,} rows are a yes, against a forecast of {forecast:.1%}."


def _chance_faults(rows: pd.DataFrame) -> list[tuple[float, str]]:
    yeses, count, chance = rows["actual"].sum(), len(rows), rows["mean"].mean()
    slack = 0.1 * min(chance, 1 - chance)
    tails = stats.binom.sf(yeses - 1, count, chance + slack), stats.binom.cdf(yeses, count, chance - slack)
    return [(p_value, _yeses(rows)) for p_value in tails]
