"""Checks for lesson 13."""

import numpy as np
import pandas as pd
from scipy import optimize, stats
from xarray import DataTree

from helpers.exercises import Checker, expect, number, numbers, probability, require
from helpers.model_checks import (
    as_fit,
    as_model,
    log_likelihoods,
    observed,
    predictive_draws,
    require_healthy,
)

check = Checker()


@check.exercise("13.1")
def chance_of_none(answer: object) -> str:
    expect(
        probability(answer),
        np.exp(-1.6),
        within=0.022,  # room for a share of 4,000 draws
        mistakes={
            "That is one week. Two weeks double the exposure.": np.exp(-0.8),
            "That leaves out the baskets. The mean is the rate times the exposure.": np.exp(-0.04),
            "That is the chance of at least one sale.": 1 - np.exp(-1.6),
        },
        otherwise="Find the mean count over two weeks' baskets, then the Poisson's probability of 0.",
    )
    return "Exposures add up, so two weeks are one Poisson with twice the mean."


@check.exercise("13.2")
def branch_rates(model: object, fit: object, *, soda: pd.DataFrame) -> str:
    model, fit = as_model(model, "`branch_model`"), as_fit(fit, "`branch_fit`")
    units = soda["units"].to_numpy()
    require(np.array_equal(observed(fit), units), "The likelihood should observe `units`, in their order.")
    require_healthy(fit)
    simulated = predictive_draws(model, fit)
    require(np.all(simulated % 1 == 0), "The model forecasts parts of a unit. Use a likelihood for counts.")
    means, right = simulated.mean(axis=1), best_branch_means(soda)
    require(
        simulated.var(axis=1).sum() > 1.4 * means.sum(),
        "The forecasts vary as little as a Poisson's, which failed the lesson's check.",
    )
    # What the forecasts leave out shows up as a slope in their ratio to the best fit's.
    misses = pd.Series(np.log((means + 1e-3) / right))
    require(
        np.ptp(misses.groupby(soda["branch"].to_numpy()).mean()) < 0.45,
        "Some branches are forecast too high and others too low. Give each its own intercept.",
    )
    for column, message in {
        "price": "The forecasts don't follow price as the sales do. Keep the elasticity times `log_price`.",
        "baskets": "The forecasts don't grow with a branch's baskets. Multiply the rate by the exposure.",
    }.items():
        logs = np.log(soda[column])
        within_branch = logs - logs.groupby(soda["branch"]).transform("mean")
        require(abs(np.polyfit(within_branch, misses, 1)[0]) < 0.6, message)
    return "Separate intercepts suit a few large groups. Lesson 14 handles hundreds of small ones."


def best_branch_means(soda: pd.DataFrame) -> np.ndarray:
    """Exercise 13.2's mean for each row by maximum likelihood, which needs no sampler."""
    branch, log_price = pd.factorize(soda["branch"])[0], np.log(soda["price"].to_numpy() / 3.5)
    baskets, units = soda["baskets"].to_numpy(), soda["units"].to_numpy()

    def means(values: np.ndarray) -> np.ndarray:
        return baskets * np.exp(values[branch] + values[6] * log_price)

    def misfit(values: np.ndarray) -> float:
        alpha = np.exp(values[7])
        return -stats.nbinom.logpmf(units, alpha, alpha / (alpha + means(values))).sum()

    return means(optimize.minimize(misfit, [-4] * 6 + [-3, 0]).x)


@check.exercise("13.3")
def takings_ratio(answer: object, *, fit: DataTree) -> str:
    elasticity = np.sort(fit.posterior["elasticity"].values.ravel())[::-1]
    ratios = numbers(answer, "`takings_ratio`")
    require(ratios.size == elasticity.size, "Give one value for each draw of the elasticity.")
    expect(
        np.sort(ratios.ravel()),
        0.8 ** (1 + elasticity),
        within=0.006,
        mistakes={
            "That is the factor for units. Each now brings in less.": 0.8**elasticity,
            "The percent rule holds only for tiny changes. Work on the log scale.": 0.8
            * (1 - 0.2 * elasticity),
            "That is the rise. Give the factor: new takings over old.": 0.8 ** (1 + elasticity) - 1,
        },
        otherwise="Use the draws of `spread_fit`. Find the factor for units, then allow for the lower price.",
    )
    return "On a log-log line, the same cut has the same factor at every price."


@check.exercise("13.4")
def worth_a_letter(gifts: object, share: object, *, chances: np.ndarray, sizes: np.ndarray) -> str:
    right = (chances * sizes).mean(axis=1)
    values = numbers(gifts, "`expected_gifts`")
    require(values.shape == right.shape, "Average over the draws, so that each test person has one number.")
    require(
        not np.allclose(values, sizes.mean(axis=1), rtol=0.02),
        "That is the size of a gift, if there is one. Many give nothing.",
    )
    require(
        np.allclose(values, right, rtol=0.02, atol=0.051),
        "An expected gift needs both the chance of a gift and its mean size.",
    )
    expect(
        probability(share),
        np.mean(right > 3),
        within=0.015,
        mistakes={"That is the share who aren't worth a letter.": np.mean(right <= 3)},
        otherwise="Compare each of `expected_gifts` with the letter's cost, and take the share that pass.",
        name="`share_worth_it`",
    )
    return "Neither half of the model could answer this alone."


@check.exercise("13.5")
def weekend_cakes(model: object, fit: object, demand: object, *, cakes: pd.DataFrame) -> str:
    model, fit = as_model(model, "`cake_model`"), as_fit(fit, "`cake_fit`")
    weekend, baked, sold = cakes[["weekend", "baked", "sold"]].to_numpy().T
    require(np.array_equal(observed(fit), sold), "Observe `sold` on every day, the sold-out ones too.")
    require_healthy(fit)
    require(
        np.all(predictive_draws(model, fit) <= baked[:, None]),
        "The model sells more cakes than were baked on some days. Censor each day at its own limit.",
    )
    means = np.linspace(3, 20, 341)[:, None]
    by_day = np.where(sold == baked, stats.poisson.logsf(sold - 1, means), stats.poisson.logpmf(sold, means))
    weekdays, weekends = by_day[:, weekend == 0].sum(axis=1), by_day[:, weekend == 1].sum(axis=1)
    require(
        log_likelihoods(model, fit).sum(axis=0).mean() > weekdays.max() + weekends.max() - 6,
        "The model fits the sales poorly. Give weekends their own mean demand, and leave the priors room.",
    )
    expect(
        demand,
        np.average(means.ravel(), weights=np.exp(weekends)),
        within=0.55,
        mistakes={
            "That is the weekend's mean sales, not its demand.": sold[weekend == 1].mean(),
            "That is a weekday's demand.": means[weekdays.argmax(), 0],
        },
        otherwise="`weekend_demand` should be in cakes a day. If your parameter is a log, undo it.",
        name="`weekend_demand`",
    )
    return "The sold-out days now count as evidence of high demand."


@check.exercise("13.6")
def candle_order(answer: object) -> str:
    def order(quantile: float, weeks: int) -> float:
        return stats.nbinom.ppf(quantile, 6, (5 / 3) / (5 / 3 + weeks))

    expect(
        number(answer),
        order(0.9, 20),
        within=4,
        mistakes={
            "That plugs in one rate. Simulate a season for each draw of it.": stats.poisson.ppf(0.9, 72),
            "That is the mean demand. The two mistakes cost different amounts.": 72,
            "That is the chutney's quantile. A leftover candle costs much less.": order(0.2, 20),
            "That is the wrong tail. Here running out is the costly mistake.": order(0.1, 20),
        },
        otherwise="Update the prior with one week's sales, simulate twenty weeks, and choose the quantile.",
    )
    return "Uncertainty can raise an order as well as lower it."
