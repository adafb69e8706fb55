"""Checks for lesson 17."""

import numpy as np
import pandas as pd
import pymc as pm
from pymc.backends.arviz import find_observations
from scipy import stats
from xarray import Dataset, DataTree

from helpers.exercises import Checker, expect, number, probability, require
from helpers.model_checks import as_fit, as_model, observed, predictive_draws, require_healthy

check = Checker()

MARGIN, RADIO = 0.18, 1
SMALLER_STEPS = "For divergences, give `pm.sample` a higher `target_accept`. Otherwise take more draws."


def sales_at(spend: np.ndarray, draws: dict, usual: np.ndarray | float) -> np.ndarray:
    return draws["roas"] * spend * (1 + draws["half"]) / (spend / usual + draws["half"])


def model_and_fit(model: object, fit: object, name: str) -> tuple[pm.Model, DataTree]:
    """The lesson's own `sample` calls nutpie, whose fits don't hold the data. The model does."""
    model = as_model(model, f"`{name}_model`")
    if isinstance(fit, DataTree) and "posterior" in fit.children and not fit.get("observed_data"):
        fit = fit.copy()
        outcomes = {key: (f"{key}_row", np.ravel(seen)) for key, seen in find_observations(model).items()}
        fit["observed_data"] = DataTree(Dataset(outcomes))
    return model, as_fit(fit, f"`{name}_fit`")


@check.exercise("17.1")
def late_share(answer: object) -> str:
    shares = 0.6 ** np.arange(8) / np.sum(0.6 ** np.arange(8))
    require(abs(number(answer) - 0.36) > 1e-9, "That is the decay squared. Add up the eight weeks' shares.")
    expect(
        probability(answer),
        shares[2:].sum(),
        within=0.005,
        mistakes={
            "That is the share that the report does see.": shares[:2].sum(),
            "The report sees two weeks: lags 0 and 1.": shares[1:].sum(),
            "The spot's own week is lag 0, so the report ends at lag 1.": shares[3:].sum(),
            "Scale the eight shares so that they add up to 1.": shares[2:].sum() / shares[0],
        },
        otherwise="Work out the share of each of the eight lags, then add up the late ones.",
    )
    return "The report misses a good part of what the spot does."


@check.exercise("17.2")
def doubling_interval(answer: object, *, draws: dict, usual: np.ndarray) -> str:
    def interval(by_channel: np.ndarray, channel: int = RADIO) -> np.ndarray:
        return np.quantile(by_channel[:, channel], [0.03, 0.97])

    doubled = sales_at(2 * usual, draws, usual)
    added = doubled - sales_at(usual, draws, usual)
    expect(
        answer,
        interval(added / usual),
        within=0.07,
        mistakes={
            "Those are the added sales. Divide by the added spend.": interval(added),
            "That is the average over all the dollars. Count only the added ones.": interval(
                doubled / (2 * usual)
            ),
            "That is the return on one more dollar. The curve bends on the way to double.": interval(
                draws["roas"] * draws["half"] / (1 + draws["half"])
            ),
            "That is search. Radio is column 1.": interval(added / usual, 0),
        },
        otherwise="For each draw, divide radio's added sales by its added spend. Give the lower end first.",
    )
    return "The second helping of radio brings less than the first."


@check.exercise("17.3")
def best_spends(answer: object, *, draws: dict, usual: np.ndarray) -> str:
    spends = np.linspace(0, 2, 41)
    sales = sales_at(spends[:, None, None], draws, usual).mean(axis=1)
    expect(
        answer,
        spends[(MARGIN * sales - spends[:, None]).argmax(axis=0)],
        within=0.051,
        mistakes={
            "That ignores a cost. Take the shop's part of the sales, then subtract the spend.": spends[
                (sales - spends[:, None]).argmax(axis=0)
            ],
            "Those are places in `spends`. Give the spends themselves.": (
                MARGIN * sales - spends[:, None]
            ).argmax(axis=0),
        },
        otherwise="For each channel, find the spend with the highest mean profit, in thousands of dollars.",
    )
    return "The best split of a budget is not the same as the best budget."


@check.exercise("17.4")
def joint_sd(answer: object, *, tangled_fit: DataTree, usual: np.ndarray) -> str:
    pair = tangled_fit.posterior["roas"].to_numpy().reshape(-1, 3)[:, 1:]
    weights = usual[1:] / usual[1:].sum()
    expect(
        answer,
        (pair @ weights).std(),
        within=0.035,
        mistakes={
            "Weight each return by its channel's usual spend.": pair.mean(axis=1).std(),
            "Returns don't add up. Add the sales, then divide by the spend.": pair.sum(axis=1).std(),
            "That is the sd of the sales. Divide by the spend.": (pair @ usual[1:]).std(),
            "Combine the two within each draw, and take the sd last.": pair.std(axis=0) @ weights,
        },
        otherwise="Find the campaign's sales per dollar in each draw of `tangled_fit`, then take the sd.",
    )
    return "The total is known far better than either part."


@check.exercise("17.5")
def podcast_curve(model: object, fit: object, *, podcast: pd.DataFrame) -> str:
    model, fit = model_and_fit(model, fit, "podcast")
    lifts = observed(fit)
    require(np.array_equal(lifts, podcast["lift"]), "The observed data should be the four lifts.")
    require_healthy(fit, f"First check that each test's own `error` is its sd. {SMALLER_STEPS}")
    simulated, (mean, sd) = predictive_draws(model, fit), podcast_predictions(podcast)
    require(
        np.all(np.abs(simulated.std(axis=1) / sd - 1) < 0.2),
        "The simulated lifts have the wrong spread. Use the curve, and each test's own `error` as its sd.",
    )
    require(
        np.all(np.abs(simulated.mean(axis=1) - mean) < 0.4 * sd),
        "The simulated lifts are off centre. Check that the curve bends, with a usual spend of 1.",
    )
    return "Four experiments give a whole curve, with no weekly sales at all."


def podcast_predictions(podcast: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each lift's predictive mean and sd, from a grid."""
    roas, log_half = (values.reshape(-1, 1) for values in np.mgrid[4:9:80j, -2:2:80j])
    spend, lift, error = podcast[["spend", "lift", "error"]].to_numpy().T
    curves = sales_at(spend, {"roas": roas, "half": np.exp(log_half)}, 1)
    prior = stats.norm.pdf(roas, 6, 2.5) * stats.norm.pdf(log_half, np.log(1.5), 0.7)
    weights = prior.ravel() * stats.norm.pdf(lift, curves, error).prod(axis=1)
    mean = np.average(curves, axis=0, weights=weights)
    return mean, np.sqrt(np.average((curves - mean) ** 2, axis=0, weights=weights) + error**2)


@check.exercise("17.6")
def mended_mix(model: object, fit: object, marginal: object, *, demand_weeks: pd.DataFrame) -> str:
    model, fit = model_and_fit(model, fit, "mended")
    sales = observed(fit)
    require(np.array_equal(sales, demand_weeks["sales"]), "Fit the sales of all 156 `demand_weeks`.")
    require_healthy(fit, SMALLER_STEPS)
    residuals = sales - predictive_draws(model, fit).mean(axis=1)
    require(
        abs(np.corrcoef(residuals, demand_weeks["interest"])[0, 1]) < 0.2,
        "The residuals still rise and fall with `interest`. Give it a slope in the mean of sales.",
    )
    require(
        residuals.std() < 1.2,
        "The model misses by more than the noise. Keep the season, the adstock and the saturation.",
    )
    require(
        2.3 < number(marginal, "`mended_marginal`") < 3.9,
        "The model is sound. `mended_marginal` should be search's marginal return in it, not the average.",
    )
    return "With the confounder in the model, search gets only the credit that it earned."
