"""Assignment 4's shop. This file holds what the assignment asks you to find, so don't read it first."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from helpers.assignments import Shop, Suspect, checker_for
from helpers.assignments.shop import Terms

check = checker_for(4)
YEAR, WEEKS = 52, 312
LOGS = " If you took logs: do the effects really grow with the level of sales here?"


class GiftShop(Shop):
    outcome = "sales"
    plain_predictors = ["week", "tourists", "advertising"]
    suspects = [
        Suspect("week_of_year", "Plot the residuals against it. Lesson 16 shows what to add." + LOGS, 0.14),
        Suspect("week", "Plot the residuals in order. Does the model let the shop grow (lesson 16)?", 0.14),
        Suspect("tourists", "Draw the causes. What drives both advertising and sales (lesson 15)?", 0.14),
        Suspect(
            "advertising",
            "Is it in the model, adjusted for its causes and not its effects (lesson 15)?" + LOGS,
            0.14,
        ),
    ]
    on_impossible_values = "Sales are far from zero here, so the model's noise or a slope is far too large."
    on_narrow_intervals = "Add each week's noise, and use only columns that are known beforehand (lesson 15)."
    on_a_poor_decision = (
        "Compare each week with and without the campaign. Adjust for what drives advertising, "
        "and not for what it drives (lesson 15)."
    )
    on_a_blind_check = "Look at the residuals in order, or by week of the year (lesson 16)."
    worst_score_ratio = 1.22  # a season in thirteen steps, and not a wave, is sound and can score 1.19
    least_share_of_gain = 0.8

    def invent(self, rng: Generator) -> None:
        self._scale, self._crowd = 10 ** rng.uniform(3, 6), 10 ** rng.uniform(2, 4)
        self._return, self._peak = rng.uniform(1.5, 4), rng.uniform(0, YEAR)
        self._swing, self._growth = rng.uniform(0.2, 0.26), rng.uniform(0.03, 0.06)
        self._usual_spend = 0.25 * self._scale / self._return

    def season(self, rows: pd.DataFrame) -> pd.Series:
        return np.cos(2 * np.pi * (rows["week"] - self._peak) / YEAR)

    def weeks(self, numbers: np.ndarray, rng: Generator) -> pd.DataFrame:
        tourists = (self._crowd * rng.uniform(0.5, 1.5, len(numbers))).round()
        return pd.DataFrame({"week": numbers, "week_of_year": (numbers - 1) % YEAR + 1, "tourists": tourists})

    def past_rows(self, rng: Generator) -> pd.DataFrame:
        rows = self.weeks(np.arange(1, WEEKS + 1), rng)
        busy = 0.2 * self.season(rows) + 0.7 * (rows["tourists"] / self._crowd - 1)
        spend = self._usual_spend * (1 + busy + rng.uniform(-0.45, 0.45, WEEKS))
        visits = 2 * self._crowd * (spend / self._usual_spend + 1 + rng.normal(0, 0.08, WEEKS))
        return rows.assign(advertising=spend.round(), site_visits=visits.round())

    def new_rows(self, count: int, rng: Generator) -> pd.DataFrame:
        rows = self.weeks(rng.integers(WEEKS + 1, WEEKS + YEAR + 1, count), rng)
        spend = (self._usual_spend * rng.uniform(0.4, 1.6, count)).round()
        return rows.assign(
            advertising=spend, fee=(self._return * spend * rng.uniform(0.05, 0.65, count)).round()
        )

    def simulate(self, rows: pd.DataFrame, draws: int, rng: Generator) -> np.ndarray:
        # Advertising works through visits to the site, so rows that record those use them.
        if "site_visits" in rows:
            pull = (rows["site_visits"] / (2 * self._crowd) - 1).to_numpy()[:, None]
        else:
            pull = rng.normal(rows[["advertising"]] / self._usual_spend, 0.08, (len(rows), draws))
        crowd = 0.4 * rows["tourists"] / self._crowd
        usual = 0.4 + self._growth * rows["week"] / YEAR + self._swing * self.season(rows) + crowd
        return self._scale * rng.normal(usual.to_numpy()[:, None] + 0.25 * pull, 0.06, (len(rows), draws))

    def terms(self) -> list[Terms]:
        return [{"margin": margin} for margin in (0.3, 0.35, 0.4)]

    def profit(
        self, choice: np.ndarray, rows: pd.DataFrame, outcomes: np.ndarray, terms: Terms
    ) -> np.ndarray:
        return choice * (terms["margin"] * self._return * rows["advertising"] - rows["fee"]).to_numpy()
