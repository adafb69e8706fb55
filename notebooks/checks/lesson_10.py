"""Checks for lesson 10."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from helpers.exercises import Checker, array, expect, number, require
from helpers.model_checks import as_fit, as_model, observed, predictive_draws, require_healthy

check = Checker()


@check.exercise("10.1")
def jam_order(answer: object, *, berry_draws: np.ndarray) -> str:
    old, right, flipped, paid_for_all, median = np.quantile(berry_draws, [0.3, 0.75, 0.25, 0.9, 0.5])
    expect(
        answer,
        right,
        within=2,
        mistakes={
            "That is the order with no jam maker. Add what the leftovers bring in.": old,
            "The two losses are swapped. Which is now worse, a missed sale or a leftover?": flipped,
            "The jam maker pays only for unsold boxes, not for every box.": paid_for_all,
            "That is the mean demand. Find the order with the best expected profit.": berry_draws.mean(),
            "That is the median, which is best only when the two mistakes cost the same.": median,
        },
        otherwise="Price each order in each draw, with what unsold boxes bring in. Give the best, in boxes.",
    )
    return "Waste hurts less, so the shop can afford a fuller shelf."


@check.exercise("10.2")
def promise_profit(
    answer: object, *, berry_draws: np.ndarray, berry_price: float, profit: Callable[..., np.ndarray]
) -> str:
    def expected(order: float, demand: np.ndarray | float = berry_draws) -> float:
        return profit(order, demand, berry_price, 0.7).mean()

    small, order = np.quantile(berry_draws, [0.05, 0.95])
    expect(
        answer,
        expected(order),
        within=2,
        mistakes={
            "That is the order, in boxes. What does it earn?": order,
            "That order runs out in nineteen weeks of twenty.": expected(small),
            "That assumes that every box sells. Price the order in each draw.": expected(order, order),
            "That is the profit in the average week. Price each draw, then average.": expected(
                order, berry_draws.mean()
            ),
            "A loss is a negative profit. Keep the sign.": -expected(order),
        },
        otherwise="Find the order that 95% of the draws stay below, then its mean profit over the draws.",
    )
    return "A shelf that is almost never empty is usually far too full."


@check.exercise("10.3")
def deal_hunter_uplift(answer: object, *, trial: pd.DataFrame) -> str:
    def means(rows: pd.DataFrame) -> np.ndarray:
        return rows.groupby("offer")["spend"].mean().to_numpy()

    hunters = trial[trial["deal_share"] > 0.5]
    without, with_offer = means(hunters)
    rise = means(hunters.assign(spend=hunters["spend"] - hunters["usual_spend"]))
    expect(
        answer,
        with_offer - without,
        within=0.5 if number(answer).is_integer() else 0.06,
        mistakes={
            "The sign is flipped. Subtract those without the offer from those with it.": without - with_offer,
            "That is the spend with the offer. Most of it would have been spent anyway.": with_offer,
            "That compares them with their own past. Compare with those who got no offer.": rise[1],
            "That allows for `usual_spend`, which is sound. Here, compare `spend` alone.": np.diff(rise),
            "That is the whole trial's uplift. Keep only the deal hunters.": np.diff(means(trial)),
            "Leave out those whose share is exactly 0.5.": np.diff(means(trial[trial["deal_share"] >= 0.5])),
        },
        otherwise="Compare two means of `spend`, both among customers whose `deal_share` is above 0.5.",
    )
    return "The customers without the offer show what the others would have spent."


@check.exercise("10.4")
def offers_worth_sending(answer: object, *, uplift_draws: np.ndarray) -> str:
    uplift = uplift_draws.mean(axis=1)
    require(not 0 < number(answer) < 1, "That is a share. Give the number of customers.")
    expect(
        answer,
        np.sum(0.4 * uplift > 5),
        within=3,
        mistakes={
            "That counts everyone whom the offer moves at all. Each offer costs $5.": np.sum(uplift > 0),
            "The shop keeps only 40% of the extra spending.": np.sum(uplift > 5),
            "The old limit of 500 offers still applies.": 500,
            "That counts the offers that lose money.": np.sum(0.4 * uplift < 5),
        },
        otherwise="Count customers, not draws: those whose mean profit over the draws is above zero.",
    )
    return "The budget runs out long before the good customers do."


@check.exercise("10.5")
def safe_threshold(
    answer: object,
    *,
    thresholds: np.ndarray,
    winners: np.ndarray,
    programme_cost: Callable[[np.ndarray], np.ndarray],
) -> str:
    cost = programme_cost(winners)

    def lowest(chance: float, limit: float = 2500) -> float:
        return thresholds[(cost > limit).mean(axis=1) <= chance].min()

    expect(
        answer,
        lowest(0.05),
        within=0.75,
        mistakes={
            "There a typical month costs $2,500, so half of the months are over the limit.": lowest(0.5),
            "There the cost is over the limit 95% of the time, not 5%.": lowest(0.95),
            "That threshold is safe, but a lower one is too.": thresholds.max(),
        },
        otherwise="Give a threshold in dollars: the lowest where at most 5% of the months cost over $2,500.",
    )
    return "The shop gives up some winners to be nearly sure of the bill."


@check.exercise("10.6")
def order_for_a_new_good(model: object, fit: object, order: object, *, first_weeks: np.ndarray) -> str:
    model, fit, logs = as_model(model), as_fit(fit), np.log(first_weeks)
    outcome = array(observed(fit), first_weeks.shape, "The observed data")
    on_log_scale = np.allclose(outcome, logs)
    require(on_log_scale or np.allclose(outcome, first_weeks), "Observe the units in `first_weeks`.")
    require_healthy(fit, "With so few weeks, try `target_accept=0.95`, or narrower priors.")
    draws = predictive_draws(model, fit).ravel()
    demand = np.exp(draws) if on_log_scale else draws

    low, median, high = np.quantile(demand, [0.16, 0.5, 0.84])
    require(
        abs(median / np.median(first_weeks) - 1) < 0.2,
        f"Your model expects about {median:,.0f} units, unlike the weeks seen. "
        "Are its priors on the same scale as its likelihood?",
    )
    width = (high - low) / 2 / first_weeks.std(ddof=1)
    require(width > 0.8, "Your model's weeks vary less than the real ones. Let it learn the spread.")
    require(width < 2, "Your model's weeks vary far more than the real ones. Look at the prior of σ.")

    units = number(order, "The order")
    require(units > logs.max() + 2, "The order should be in units. Is it still on the log scale?")
    chance = np.clip(0.9, np.mean(demand < units - 0.5), np.mean(demand <= units + 0.5))
    expect(
        chance,
        0.9,
        within=0.022,
        mistakes={
            "That quantile is at the cost share. Waste is cheap here, so order more.": 0.1,
            "That is near the average demand. Order the quantile that the costs call for.": np.mean(
                demand <= demand.mean()
            ),
        },
        otherwise=f"In your model, demand is at most this order in {chance:.0%} of weeks. "
        "Take the best quantile of simulated weeks, with the noise and one posterior draw each.",
    )
    return "With so few weeks, the order allows for doubt about the level and the spread too."


@check.exercise("10.7")
def break_even_distance(model: object, fit: object, distance: object, *, delivery: pd.DataFrame) -> str:
    model, fit, spend = as_model(model), as_fit(fit), delivery["spend"].to_numpy()
    outcome = array(observed(fit), spend.shape, "The observed data")
    require(np.allclose(outcome, spend), "Observe the `spend` of `delivery`, in dollars.")
    require_healthy(fit)
    draws = predictive_draws(model, fit)

    # Least squares on the model's own forecasts recovers its slopes, however it was written.
    usual, km, offer = delivery[["usual_spend", "km", "offer"]].to_numpy().T
    X = np.column_stack([np.ones(len(km)), km, usual, offer, offer * km])
    yours, right = (np.linalg.lstsq(X, y)[0] for y in (draws.mean(axis=1), spend))
    require(abs(yours[2] - right[2]) < 0.1, "Your forecasts don't follow `usual_spend` as the data does.")
    require(abs(yours[4]) > 0.3, "Your offer adds the same at every distance. Add an interaction with `km`.")
    require(
        np.abs(X @ (yours - right)).max() < 10,
        "Your forecasts miss the data for some customers. Do the priors allow tens of dollars of uplift?",
    )
    require(
        abs(draws.std(axis=1).mean() / np.std(spend - X @ right) - 1) < 0.15,
        "The model's noise doesn't match the data's. Learn σ, with a prior in tens of dollars.",
    )

    def where_uplift_is(dollars: float) -> float:
        return (dollars - yours[3]) / yours[4]

    expect(
        distance,
        where_uplift_is(5 / 0.4),
        within=0.6,
        mistakes={
            "The shop keeps only 40% of the uplift.": where_uplift_is(5),
            "There the uplift is zero. It must also pay for the offer.": where_uplift_is(0),
        },
        otherwise="The model is sound. Now find where its mean uplift just pays for an offer.",
        name="The distance",
    )
    return "Beyond that distance, an offer is expected to pay for itself."
