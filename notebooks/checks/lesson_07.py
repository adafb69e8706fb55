"""Checks for lesson 7."""

import numpy as np
import pandas as pd

from helpers.exercises import Checker, array, call, expect, number, numbers, require
from helpers.model_checks import as_fit, as_model, observed, predictive_draws, prior_draws, require_healthy
from helpers.scores import coverage, crps

check = Checker()


@check.exercise("7.1")
def crps_by_hand(function: object) -> str:
    # Enough draws that pairing a draw with itself, or not, makes no difference.
    draws = np.random.default_rng(0).lognormal(3, 0.5, size=1000)
    for amount in [12.0, 45.0]:
        right = crps([draws], [amount]).item()
        miss = np.abs(draws - amount).mean()
        half_width = miss - right
        expect(
            call(function, draws.copy(), amount),
            right,
            within=0.02,
            mistakes={
                "The second term is missing or zero. Pair every draw with every other, in `np.abs`.": miss,
                "The second term needs its half.": miss - 2 * half_width,
                "The second term should be subtracted.": miss + half_width,
                "Take each draw's distance first, and then the mean.": abs(draws.mean() - amount)
                - half_width,
            },
            otherwise="Both terms are means of absolute differences. Is an `np.abs` missing?",
            name="The result",
        )
    return "`crps` does this for every row of draws."


@check.exercise("7.2")
def back_to_dollars(median: object, mean: object, *, log_draws: np.ndarray) -> str:
    dollars = np.exp(log_draws)
    expect(
        median,
        np.median(dollars),
        within=1,
        mistakes={
            "`median_dollars` is still on the log scale.": np.median(log_draws),
            "`median_dollars` holds the mean. Are the two swapped?": dollars.mean(),
        },
        otherwise="`median_dollars` should be the middle draw, in dollars. `np.exp` undoes the log.",
        name="`median_dollars`",
    )
    expect(
        mean,
        dollars.mean(),
        within=1.3,
        mistakes={
            "`mean_dollars` is still on the log scale.": log_draws.mean(),
            "Averaging before `np.exp` loses the long tail. Change the order.": np.exp(log_draws.mean()),
        },
        otherwise="`mean_dollars` should be the average of the draws, once each is in dollars.",
        name="`mean_dollars`",
    )
    return "The long tail lifts the mean well above the median."


@check.exercise("7.3")
def card_holds(holds: object, share_covered: object, *, draws: np.ndarray, test: pd.DataFrame) -> str:
    values = numbers(holds, "`holds`")
    require(values.size > 1, "`holds` is one number for all baskets. Give `np.quantile` an `axis`.")
    require(values.size != draws.shape[1], "`holds` has a value for each draw. Use the other axis.")
    array(values, (len(draws),), "`holds`")
    # Judged by the chance that each hold gives, so any quantile method passes, to the cent or dollar.
    rounding = 0.5 if np.array_equal(values, values.round()) else 0.005
    least, most = (np.mean(draws <= values[:, None] + shift, axis=1) for shift in (-rounding, rounding))
    chances = np.clip(0.9, least, most)
    expect(
        chances,
        np.full(len(draws), 0.9),
        within=0.012,
        mistakes={
            "That is the top of a two-sided interval. Only a bill that is too high matters.": 0.95,
            "That is the top of the 94% interval, which is safer than the shop asked for.": 0.97,
            "These holds are at the low end: nine bills in ten would pass them.": 0.1,
            "`np.percentile` counts from 0 to 100, and `np.quantile` from 0 to 1.": 0.009,
        },
        otherwise="Each hold should have 90% of its own basket's pooled draws below it.",
    )
    share = np.mean(test["amount"].to_numpy() <= values)
    require(0 <= number(share_covered, "`share_covered`") <= 1, "`share_covered` is a share, from 0 to 1.")
    expect(
        share_covered,
        share,
        within=0.0051,
        mistakes={"`share_covered` is the share that is not covered.": 1 - share},
        otherwise="The holds are right. Now compare them with the amounts in `test`.",
    )
    return "The promise made from the draws holds on weeks that the model never saw."


@check.exercise("7.4")
def elpd_in_thousands(answer: object, *, pointwise: pd.DataFrame) -> str:
    elpd, shift = pointwise["normal"].sum(), len(pointwise) * np.log(1000)
    expect(
        answer,
        elpd + shift,
        within=100,
        mistakes={
            "The sign is wrong. A wider unit holds more probability, so densities rise.": elpd - shift,
            "Every basket's density changes, so correct each one before you add them up.": elpd,
            "The elpd uses natural logs: `np.log`.": elpd + 3 * len(pointwise),
            "The scores are logs. Multiplying a density adds to its log.": elpd * 1000,
            "The scores are logs of densities, not dollars, so they can't be divided.": elpd / 1000,
        },
        otherwise="Change each basket's log density to the new unit, then add them up.",
    )
    return "Not one forecast changed, and the worst model now has the highest score."


@check.exercise("7.5")
def mae_interval(answer: object, *, errors: pd.DataFrame, absolute_errors: pd.Series) -> str:
    rng, ends = np.random.default_rng(0), [0.03, 0.97]
    picked = rng.choice(errors.to_numpy(), size=(10_000, len(errors)))
    sums, sizes = picked[..., 0], picked[..., 1]
    right = np.quantile(sums.sum(axis=1) / sizes.sum(axis=1), ends)
    by_basket = rng.choice(absolute_errors.to_numpy(), size=(1000, len(absolute_errors))).mean(axis=1)
    expect(
        answer,
        right,
        within=0.11,
        mistakes={
            "That is too narrow. Resample whole households, not baskets.": np.quantile(by_basket, ends),
            "That weighs every household alike. Divide total error by total baskets.": np.quantile(
                (sums / sizes).mean(axis=1), ends
            ),
            "That is the error per household. Divide by the number of baskets.": np.quantile(
                sums.mean(axis=1), ends
            ),
            "Every resample is the same. Pick with repeats allowed.": np.full(2, absolute_errors.mean()),
            "Put the lower end first.": right[::-1],
        },
        otherwise="Find one MAE for each resample of households, then leave 3% of them at each end.",
    )
    return "Another hundred households could easily give an MAE half a dollar away."


@check.exercise("7.6")
def model_from_item_count(model: object, fit: object, *, counted: pd.DataFrame) -> str:
    model, fit, amounts = as_model(model), as_fit(fit), counted["amount"].to_numpy()
    outcome = array(observed(fit), amounts.shape, "The observed data")
    on_log_scale = np.allclose(outcome, np.log(amounts))
    require(on_log_scale or np.allclose(outcome, amounts), "Observe the `log_amount` of `counted`.")

    def in_dollars(draws: np.ndarray) -> np.ndarray:
        return np.exp(draws.clip(max=100)) if on_log_scale else draws

    prior = in_dollars(prior_draws(model))
    absurd = np.mean((prior < 0.05) | (prior > 1000))
    require(
        absurd < 0.08,
        f"Under your priors, {absurd:.0%} of baskets cost less than 5 cents or more than $1,000. "
        "Think what each prior means in dollars, σ's too, and narrow it. "
        "If you used `items` itself, try its log.",
    )
    require_healthy(fit)
    draws = in_dollars(predictive_draws(model, fit))
    thirds = pd.qcut(counted["items"], 3, labels=["small", "middle", "large"])
    sizes = {size: (thirds == size).to_numpy() for size in thirds.cat.categories}
    above_median = amounts > np.median(draws, axis=1)
    for size, rows in sizes.items():
        share = above_median[rows].mean()
        require(
            abs(share - 0.5) < 0.15,
            f"{share:.0%} of {size} baskets cost more than their median forecast, and about half should. "
            "The log of the amount follows the log of the items.",
        )
    for size, rows in sizes.items():
        share = coverage(draws[rows], amounts[rows], 0.8)
        require(
            abs(share - 0.8) < 0.12,
            f"Your 80% intervals hold {share:.0%} of {size} baskets. Does σ depend on the basket's size?",
        )
    return "The priors are sensible in dollars, and the intervals suit baskets of every size."


@check.exercise("7.7")
def pooled_basket_size(model: object, fit: object, *, early: pd.DataFrame) -> str:
    model, fit, outcome = as_model(model), as_fit(fit), early["log_items"]
    seen = array(observed(fit), outcome.shape, "The observed data")
    require(np.allclose(seen, outcome), "Observe the `log_items` of `early`.")
    require_healthy(fit)
    draws = predictive_draws(model, fit)
    forecasts = pd.Series(draws.mean(axis=1), early.index).groupby(early["household"]).mean()

    # With the two sds at their estimates, pooling is a weighted mean of a household's own and the average.
    own = outcome.groupby(early["household"]).agg(["mean", "size"])
    within = np.sum((outcome - early["household"].map(own["mean"])) ** 2) / (len(early) - len(own))
    between = own["mean"].var() - np.mean(within / own["size"])
    weight = between / (between + within / own["size"])
    average = np.average(own["mean"], weights=weight)
    right = average + weight * (own["mean"] - average)

    spread = forecasts.std() / right.std()
    require(spread > 0.2, "Every household gets nearly the same forecast. Give each its own mean.")
    require(spread > 0.8, "The households are pulled together too much. Learn τ, with a wider prior.")
    require(
        spread < 1.2,
        "The households are hardly pooled: one basket is taken for a habit. "
        "Their means should share a prior whose mean and sd are learnt.",
    )
    require(
        np.sqrt(np.mean((forecasts - right) ** 2)) < 0.1,
        "The forecasts don't match the households. Pick each row's mean with `early_position`.",
    )
    require(
        abs(coverage(draws, outcome, 0.8) - 0.8) < 0.1,
        "The means are right, but the intervals are not. Learn the sd between one household's baskets.",
    )
    return "Households with few baskets are pulled towards the average, and the data set how far."
