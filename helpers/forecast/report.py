"""Lesson 11's answer: the closing summary, and the files that it saves."""

import textwrap
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from helpers.forecast.effects import coefficients_of, effects_of
from helpers.forecast.forecaster import Forecast, Forecaster
from helpers.forecast.terms import STRAIGHT
from helpers.forecast.verdicts import Judgement, rounded, total_in_words, total_of
from helpers.tables import Table

# What each use needs, by the start of the verdicts' names.
USES = {
    "single rows": ("coverage", "calibration", "simple rule", "boosting"),
    "totals": ("total", "coverage over time", "calibration over time", "independent rows"),
    "comparisons": ("coverage", "calibration", "independent rows"),
}
ADVICE = {
    "independent rows": "Set GROUP_COLUMN to the column that repeats.",
    "over time": "The latest rows differ from the earlier ones. Try recent rows only, or lesson 16's model.",
    "by predictor": "Look at the residuals of the predictor that the verdict names, and add what they show.",
    "coverage": "Look for typing slips among the largest misses, then try another LIKELIHOOD.",
    "calibration": "Ask what differs between the training rows and the test rows.",
    "total": "A sound model misses one total in 17. If it misses by far, look for a change over time.",
    "boosting": "Boosting found a pattern that the model lacks. Add it, or use boosting's forecasts.",
    "simple rule": "The predictors say little about a single row. Try other predictors, or more rows.",
}
SHOWN_EFFECTS = 15


@dataclass(repr=False)
class Report:
    table: Table
    judgement: Judgement
    forecaster: Forecaster  # the one that is saved
    fitted_rows: pd.DataFrame
    new: Table | None = None

    @cached_property
    def failed(self) -> list[str]:
        return [verdict.name for verdict in self.judgement.verdicts if not verdict.passed]

    @cached_property
    def uses(self) -> dict[str, bool]:
        if not len(self.judgement.forecast.rows):
            return {}
        return {use: not any(name.startswith(needs) for name in self.failed) for use, needs in USES.items()}

    @cached_property
    def forecast(self) -> Forecast:
        return self.forecaster.forecast(self.new.rows) if self.new else self.judgement.forecast

    @cached_property
    def effects(self) -> pd.DataFrame:
        return self._if_independent(effects_of(self.forecaster, self.fitted_rows))

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return self._if_independent(coefficients_of(self.forecaster))

    def _if_independent(self, estimates: pd.DataFrame) -> pd.DataFrame:
        unknown = {"sd", "lower", "upper"} & set(estimates) if "independent rows" in self.failed else set()
        return estimates.assign(**dict.fromkeys(unknown, np.nan))

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A new row that can't be used is blank."""
        rows = self.forecast.rows.rename_axis("row")
        rows = rows[["median", "lower", "upper", "mean", "outside", *["actual"] * (self.new is None)]]
        if self.new:
            rows = rows.reindex(rows.index.union(pd.Index(self.new.left_out["row"], name="row")))
        ids = (self.new or self.table).ids.reindex(rows.index)
        return rows.join(ids.rename(columns=lambda name: f"{name} (id)" if name in [*rows, "row"] else name))

    @cached_property
    def model_file(self) -> bytes | None:
        return self.forecaster.to_bytes()

    def files(self) -> dict[str, Any]:
        table, judgement = self.table, self.judgement
        return {
            "report.json": {
                "rows_read": table.rows_read,
                "rows_used": len(table.rows),
                "likelihood": self.forecaster.likelihood,
                "time_column": table.time_column,
                "group_column": table.group_column,
                **judgement.scores,
                "total": judgement.total,
                "new_total": total_of(self.forecast) if self.new else None,
                "verdicts": [asdict(verdict) for verdict in judgement.verdicts],
                "use_for": self.uses,
                "summary": str(self),
            },
            "left_out.csv": table.left_out,
            "coefficients.csv": self.coefficients,
            "effects.csv": self.effects,
            "predictions.csv": self.predictions,
            "model.nc": self.model_file,
        }

    def __str__(self) -> str:
        tested = len(self.judgement.forecast.rows)
        sections = [
            [f"Verdicts on {tested:,} test rows", *map(str, self.judgement.verdicts)],
            self._effects(),
            ["Whom to choose", *self._ranking()],
            ["New rows", *self._new_rows()],
            ["Take care", *self._cautions()],
            ["What to try next", self._advice()],
        ]
        wrapper = textwrap.TextWrapper(105, initial_indent="  ", subsequent_indent="        ")
        shown = ["\n".join([title, *map(wrapper.fill, lines)]) for title, *lines in sections if lines]
        return "\n\n".join([self._headline(), *shown])

    def _headline(self) -> str:
        if not self.uses:
            return (
                "This model is untested, since TEST_SHARE is 0. Use it only if it has passed with test rows."
            )
        good = [use for use, is_fit in self.uses.items() if is_fit]
        bad = [use for use in self.uses if use not in good]
        if not good:
            return "Don't use this model yet."
        if not bad:
            return "Use this model for single rows, totals and comparisons."
        return f"Use this model for {' and '.join(good)}. Don't use it for {' or '.join(bad)}."

    def _effects(self) -> list[str]:
        terms = self.forecaster.terms
        is_chance = terms.likelihood == "yes/no"
        unit = "percentage points" if is_chance else terms.units.get(terms.target, "").replace("%", "shares")
        what = "chance" if is_chance else "mean"
        what += f" of {terms.target}, in {unit}" if unit else f" of {terms.target}"
        lines = [f"Differences in the {what} (94% credible intervals)"]
        for term, step, *values in self.effects.head(SHOWN_EFFECTS).itertuples():
            change, lower, upper = (rounded(value * (100 if is_chance else 1)) for value in values)
            interval = (
                "no interval: the rows aren't independent" if np.isnan(values[1]) else f"{lower} to {upper}"
            )
            label = f"{term} {step}" if step.startswith("against") else f"{term}, up by {step}"
            lines.append(f"{label}: {change} ({interval})")
        return lines + ["effects.csv has the rest."] * (len(self.effects) > SHOWN_EFFECTS)

    def _ranking(self) -> list[str]:
        rows = self.judgement.forecast.rows
        if self.forecaster.likelihood != "yes/no" or len(rows) < 10 or not (yeses := rows["actual"].sum()):
            return []
        top = rows.nlargest(len(rows) // 5, "mean")
        return [
            f"The fifth of the test rows with the highest chances holds {top['actual'].sum():,.0f} of their "
            f"{yeses:,.0f} yeses. The chances forecast {top['mean'].sum():,.0f} there.",
            "For a list, set NEW_FILE and ID_COLUMNS, and sort predictions.csv by `mean`, the chance.",
        ]

    def _new_rows(self) -> list[str]:
        if not self.new:
            return []
        terms, rows = self.forecaster.terms, self.new.rows
        lines = [f"{len(rows):,} predicted. Their total: {total_in_words(total_of(self.forecast))}."]
        if len(left_out := self.new.left_out):
            row, reason = left_out.iloc[0]
            lines.append(f"{len(left_out):,} left blank, such as row {row}: {reason}.")
        if terms.period and terms.time_column not in rows:
            lines.append(f"They have no {terms.time_column!r}, so they get the latest level.")
        if terms.groups and terms.group_column not in rows:
            lines.append(f"They have no {terms.group_column!r}, so each counts as a new one.")
        return lines

    def _cautions(self) -> list[str]:
        rows, scores, lines = self.forecast.rows, self.judgement.scores, []
        for name, found in rows[rows["outside"] != ""].groupby("outside"):
            lines.append(
                f"Rows whose {name!r} is beyond its training range: {len(found):,}, such as row "
                f"{found.index[0]}. Trust their forecasts less."
            )
        if self.forecaster.terms.period:
            lines.append(
                f"{self.table.time_column!r} sets the split and gives the model a trend. If it isn't when "
                "the outcome happened, set TIME_COLUMN = None."
            )
        if self.fitted_rows[self.table.target].min() >= 0 and (negative := rows["lower"].lt(0).sum()):
            lines.append(
                f'{negative:,} intervals reach below zero, though no amount does. Try LIKELIHOOD = "auto".'
            )
        loss = "log_loss" if "log_loss" in scores else "pinball"
        if loss in scores and scores[loss] < 0.15 * scores["simple_rule"][loss]:
            lines.append("The forecasts are nearly perfect. Does a predictor contain the answer?")
        if (share := len(self.table.left_out) / self.table.rows_read) > 0.1:
            lines.append(f"{share:.0%} of the file was left out. The model may not suit rows like those.")
        if (widening := self.forecaster.widening) > 1:
            lines.append(
                "The amounts have a longer tail than the model's, so the intervals of totals and differences "
                f"are widened by {widening - 1:.0%}. Check that the largest amounts are real."
            )
        if self.model_file is None:
            lines.append("The model was not saved: model.nc can't hold an edited line or likelihood.")
        return lines

    def _advice(self) -> str:
        if not self.uses:
            return ADVICE["independent rows"] if self.failed else "Set TEST_SHARE to 0.2 to test it."
        if not self.failed:
            return (
                "Score it again as new rows come in." if self.new else "Set NEW_FILE to the rows to predict."
            )
        if self.forecaster.likelihood in STRAIGHT and "independent rows" not in self.failed:
            return 'Set LIKELIHOOD = "auto", which allows curves, a trend and noise that varies.'
        return next(
            text for cause, text in ADVICE.items() if any(name.endswith(cause) for name in self.failed)
        )
