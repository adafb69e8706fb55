"""Checks for lesson 14."""

import arviz as az
import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, softmax
from xarray import DataTree

from helpers.exercises import Checker, array, expect, probability, require
from helpers.model_checks import as_fit, as_model, log_likelihoods, observed, prior_draws, require_healthy

check = Checker()

MEASURED = np.array([12.0, 3, -2, 6, 1, 4, 9, 5])
STANDARD_ERRORS = np.array([6.0, 4, 6, 4, 3, 4, 4, 7])
FUNNEL_REMEDY = (
    "If a spread can be near zero, use the non-centred form. "
    "If you already do, and a few divergences remain, raise `target_accept`."
)


@check.exercise("14.1")
def newcomer_rate(answer: object, *, prior_yes: np.ndarray, prior_no: np.ndarray) -> str:
    strength = prior_yes + prior_no
    expect(
        probability(answer),
        np.mean((prior_yes + 1) / (strength + 4)),
        within=0.005,
        mistakes={
            "That is the raw rate. Start from the shared prior.": 0.25,
            "That is the typical rate. Add the newcomer's own views.": np.mean(prior_yes / strength),
        },
        otherwise="Add the sale to `prior_yes` and the other views to `prior_no`, then take the mean.",
    )
    return "A prior learnt from the other products is ready for any new one."


@check.exercise("14.2")
def chance_top_ten(answer: object, *, rate_draws: np.ndarray) -> str:
    chances = array(answer, rate_draws.shape[:1], "`chance_top_ten`")
    require(np.any(chances % 1), "Every chance is 0 or 1. Rank the products within each draw, then average.")
    require(abs(chances.sum() - 10) < 0.5, "Each draw has exactly ten best, so the chances should sum to 10.")
    ordered = np.sort(rate_draws, axis=0)
    expect(
        chances,
        (rate_draws >= ordered[-10]).mean(axis=1),
        within=0.025,
        mistakes={
            "Those are the chances of the bottom ten.": (rate_draws <= ordered[9]).mean(axis=1),
            "`argsort` says which product holds each place, not which place each product holds.": (
                np.argsort(-rate_draws, axis=0) < 10
            ).mean(axis=1),
        },
        otherwise="In each column of `rate_draws`, mark the ten highest. Then average along each row.",
    )
    return "A rank is uncertain too, and the draws say by how much."


@check.exercise("14.3")
def pooled_drivers(model: object, fit: object, rates: object, *, drivers: pd.DataFrame) -> str:
    model, fit = as_model(model, "`driver_model`"), as_fit(fit, "`driver_fit`")
    deliveries, complaints = drivers["deliveries"].to_numpy(), drivers["complaints"].to_numpy()
    require(np.array_equal(observed(fit), complaints), "The likelihood should observe the `complaints`.")
    require_healthy(fit, "For divergences, raise `target_accept`. Otherwise take more draws.")
    one_rate = complaints.sum() / deliveries.sum()
    require(
        log_likelihoods(model, fit).sum(axis=0).mean()
        > stats.poisson.logpmf(complaints, one_rate * deliveries).sum() + 3,
        "The model fits no better than one rate for all. Let the rates differ, and use the exposure.",
    )
    # A learnt prior moves all the drivers together from one simulated depot to the next.
    simulated = stats.rankdata(prior_draws(model), axis=1)
    require(
        np.median(np.corrcoef(simulated)) > 0.1,
        "With a fixed prior, no driver learns from the others. Make the prior's mean and sd unknowns.",
    )
    values, right = array(rates, complaints.shape, "`driver_rates`"), pooled_rates(deliveries, complaints)
    require(
        not np.allclose(values, complaints / deliveries, atol=0.002),
        "Those are the raw rates. Take each driver's posterior mean.",
    )
    require(values.mean() < 1, "Those look like counts or percentages. Give complaints per delivery.")
    require(
        np.allclose(values, right, rtol=0.15, atol=0.004),
        "Those rates are shrunk too much or too little. Is the spread learnt, with room in its prior?",
    )
    return "Each driver is judged by their own record and by what is usual."


def pooled_rates(deliveries: np.ndarray, complaints: np.ndarray) -> np.ndarray:
    """Exercise 14.3's answer under a gamma of rates, on a grid of its mean and shape."""
    mean, shape = np.geomspace(0.01, 0.15, 60)[:, None, None], np.geomspace(0.5, 50, 40)[:, None]
    fit = stats.nbinom.logpmf(complaints, shape, shape / (shape + mean * deliveries))
    weights = softmax(fit.sum(axis=2, keepdims=True))
    return (weights * (shape + complaints) / (shape / mean + deliveries)).sum(axis=(0, 1))


@check.exercise("14.4")
def eight_branches(model: object, fit: object, lifts: object) -> str:
    model, fit = as_model(model, "`lift_model`"), as_fit(fit, "`lift_fit`")
    require(np.array_equal(observed(fit), MEASURED), "The likelihood should observe `measured`.")
    require_healthy(fit, FUNNEL_REMEDY)
    simulated = prior_draws(model)
    require(
        8.5 < simulated.mean(axis=0).std() < 12,
        "The branches should share one unknown mean, with the prior N(0, 10).",
    )
    # The spread's prior adds 25 to the variance between branches.
    require(
        15 < simulated.var(axis=0, ddof=1).mean() - np.mean(STANDARD_ERRORS**2) < 37,
        "Before the data, your branches differ too much or too little. "
        "Check the spread's prior, and that the likelihood's sd is `standard_errors`.",
    )
    mean, spread = np.linspace(-10, 20, 120)[:, None, None], np.linspace(0, 20, 120)[:, None]
    variance = spread**2 + STANDARD_ERRORS**2
    log_prior = stats.norm.logpdf(mean, 0, 10) + stats.norm.logpdf(spread, 0, 5)
    weights = softmax(log_prior + stats.norm.logpdf(MEASURED, mean, variance**0.5).sum(axis=2, keepdims=True))
    expect(
        lifts,
        (weights * (mean + spread**2 / variance * (MEASURED - mean))).sum(axis=(0, 1)),
        within=0.6,
        mistakes={"Those are the measurements. Take each true lift's posterior mean.": MEASURED},
        otherwise="A branch's lift is the mean plus the spread times its `z`. Work it out draw by draw.",
        name="`branch_lifts`",
    )
    return "The fit is healthy, and the extreme branches have moved towards the rest."


@check.exercise("14.5")
def stranger_chance(answer: object, interval: object = None, *, fit: DataTree) -> str:
    draws, cut = az.extract(fit), np.log(0.8)
    centre = (draws["mean_taste"] + draws["mean_slope"] * cut).values
    spread = np.hypot(draws["taste_spread"].values, draws["slope_spread"].values * cut)
    z = stats.norm.ppf(np.linspace(0.005, 0.995, 100))[:, None]
    households = z * spread
    expect(
        probability(answer),
        expit(centre + households).mean(),
        within=0.025,
        mistakes={
            "That is the average household. Simulate strangers, and average their chances.": expit(
                centre
            ).mean(),
            "That is at the usual price. Add the slope times the log price.": expit(
                draws["mean_taste"].values + households
            ).mean(),
        },
        otherwise="Simulate a taste and a slope for each draw, and use `np.log(0.8)` as the log price.",
    )
    if interval is None:  # a learner's own copy of the lesson may ask for the chance alone
        return "Strangers differ, so we average their chances."
    # The slopes' spread hardly moves the chance, but it sets this interval's width.
    mean_gain, ends = draws["mean_slope"].values * cut, [0.03, 0.97]
    gains = mean_gain + z * draws["slope_spread"].values * cut
    expect(
        interval,
        np.quantile(gains, ends),
        within=0.15,
        mistakes={
            "That interval is for the mean slope. A stranger has a slope of their own.": np.quantile(
                mean_gain, ends
            ),
            "That is the whole log-odds. Keep only what the sale adds.": np.quantile(
                centre + households, ends
            ),
            "Those are slopes. Multiply them by the log price.": np.quantile(gains / cut, ends),
            "Give the lower end first. The log price is negative, so it swaps the ends.": np.quantile(
                gains, ends[::-1]
            ),
        },
        otherwise="The chance is right. For the interval, multiply each new slope by the log price.",
        name="`sale_interval`",
    )
    return "A stranger has both a taste and a slope of their own."
