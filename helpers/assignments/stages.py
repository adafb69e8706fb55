"""An assignment's five checks: priors, a healthy fit, a predictive check, a forecast, a decision."""

import numpy as np
import pandas as pd
from scipy import stats

from helpers.assignments.judging import as_draws, judge, pinball_loss
from helpers.assignments.shop import Shop
from helpers.exercises import Checker, Rule, array, call, require
from helpers.model_checks import as_fit, as_model, require_healthy

NEW_ROWS, TRUE_DRAWS, TRIALS = 600, 400, 20


def priors(model: object, simulated: object, *, shop: Shop) -> str:
    as_model(model, "`model`")
    seen = shop.table[shop.outcome].to_numpy()
    draws = as_draws(simulated, len(seen), "`prior_draws`")
    lowest, highest = np.quantile(draws, [0.01, 0.99])
    require(
        lowest <= np.quantile(seen, 0.1) and np.quantile(seen, 0.9) <= highest,
        f"The priors all but rule out ordinary values of `{shop.outcome}`. Undo any log or scaling "
        "in the draws. If you have, are the priors in this shop's units (lessons 2 and 5)?",
    )
    negative = np.mean(draws < 0)
    require(
        negative < 0.25,
        f"{negative:.0%} of the draws are negative. Either the priors are too wide (lesson 2), or the "
        f"model's shape is wrong. {shop.on_impossible_values}",
    )
    absurd = negative + np.mean(draws > 20 * seen.max())
    require(
        absurd < 0.25,
        f"{absurd:.0%} of the draws are negative, or over twenty times the table's largest. "
        "Wide is not harmless: say what you know (lesson 2).",
    )
    low, high = np.quantile(draws.mean(axis=0), [0.05, 0.95])
    require(
        high - low > 0.25 * shop.typical,
        "Every simulated table has nearly the same mean, though the owner's guess is rough. "
        "Leave room for the data, and draw from the priors, not the posterior (lesson 2).",
    )
    return f"The priors allow what the shop might see, and {1 - absurd:.0%} of their draws are plausible."


def is_from(values: np.ndarray, seen: np.ndarray) -> bool:
    """Whether these are the outcomes seen: in their order on any scale, or shuffled, plain or as logs."""
    if np.array_equal(stats.rankdata(values), stats.rankdata(seen)) or np.array_equal(values, seen > 0):
        return True
    scales = [seen, np.log(seen)] if seen.min() > 0 else [seen]
    return any(np.corrcoef(np.sort(values), np.sort(scale))[0, 1] > 1 - 1e-6 for scale in scales)


def healthy_fit(answer: object, *, shop: Shop) -> str:
    fit, seen = as_fit(answer, "`fit`"), shop.table[shop.outcome].to_numpy(float)
    learnt_from = [values.to_numpy().ravel() for values in fit.observed_data.data_vars.values()]
    # Errors that carry over may leave the first row out.
    pairs = [
        (values, part) for values in learnt_from for part in (seen, seen[1:]) if len(values) == len(part)
    ]
    require(
        any(is_from(values, part) for values, part in pairs),
        f"This fit didn't learn from this shop's `{shop.outcome}`. Fit every row of `table`, "
        "and fit again if you change `STUDENT`.",
    )
    require_healthy(
        fit,
        "Lesson 3 says how to mend a fit. If it is pooled, groups with plenty of rows suit the centred "
        "form, and groups with few the non-centred one.",
    )
    return "The sampler did its job. Whether the model is right is the next question."


def plain_line(table: pd.DataFrame, shop: Shop, rows: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Draws for `rows` from least squares on `table`, with normal noise."""
    X, X_rows = (part[shop.plain_predictors].assign(one=1).to_numpy(float) for part in (table, rows))
    slopes = np.linalg.lstsq(X, table[shop.outcome], rcond=None)[0]
    noise = np.std(table[shop.outcome] - X @ slopes)
    return rng.normal((X_rows @ slopes)[:, None], noise, (len(rows), TRUE_DRAWS))


def predictive_check(replicates: object, looks_right: object, *, shop: Shop) -> str:
    rng, passed = shop.generator(2), np.zeros(2)
    for _ in range(TRIALS):
        again = shop.with_outcomes(shop.table, rng)
        models = [shop.simulate(again, TRUE_DRAWS, rng), plain_line(again, shop, again, rng)]
        verdicts = [call(looks_right, draws, again.copy()) for draws in models]
        require(np.shape(verdicts) == (2,), "`looks_right` should return one True or False.")
        passed += np.array(verdicts, dtype=bool)
    require(
        passed[1] <= 0.2 * TRIALS,
        f"`looks_right` passed a wrong model {passed[1]:.0f} times in {TRIALS}. "
        f"A wrong model can match the overall mean, and overall coverage too. {shop.on_a_blind_check}",
    )
    require(
        passed[0] >= 0.65 * TRIALS,
        f"`looks_right` failed the true model {TRIALS - passed[0]:.0f} times in {TRIALS}. Allow for chance: "
        "see how far your statistic moves from one simulated table to the next (lesson 4).",
    )
    table = shop.table
    seen, truth = table[shop.outcome], shop.simulate(table, TRUE_DRAWS, rng)
    spoiled = [3 * seen, seen / 3, seen + seen.max(), plain_line(table, shop, table, rng)[:, 0]]
    require(
        not all(call(looks_right, truth, table.assign(**{shop.outcome: values})) for values in spoiled),
        f"`looks_right` gives the same answer whatever the table's `{shop.outcome}` is. Compare the two.",
    )
    draws = as_draws(replicates, len(table), "`replicates`")
    judge(draws, table, table[[shop.outcome]].to_numpy(), shop, coverage_slack=0.12)
    return "Your check can tell a wrong model from the right one, and your model reproduces the table."


def forecasts(forecast: object, *, shop: Shop) -> str:
    rng = shop.generator(3)
    rows = shop.new_rows(NEW_ROWS, rng)
    draws = as_draws(call(forecast, rows.copy()), len(rows), "What `forecast` returns")
    outcomes, truth = (shop.simulate(rows, TRUE_DRAWS, rng) for _ in range(2))
    covered = judge(draws, rows, outcomes, shop, coverage_slack=0.09)
    ratio = pinball_loss(draws, outcomes) / pinball_loss(truth, outcomes)
    require(
        ratio < shop.worst_score_ratio,
        f"The forecasts miss by {ratio - 1:.0%} more than the true model's, which is more than so few rows "
        "explain. Plot the residuals against each column, to find what the model lacks (lesson 5).",
    )
    return f"On {NEW_ROWS} new rows, your 80% intervals hold {covered:.0%} of the outcomes."


def decisions(decide: object, *, shop: Shop) -> str:
    rng, shares = shop.generator(4), []
    for terms in shop.terms():
        rows = shop.new_rows(NEW_ROWS, rng)
        choice = array(call(decide, rows.copy(), *terms.values()), (len(rows),), "What `decide` returns")
        if shop.decides_yes_or_no:
            require(np.isin(choice, [0, 1]).all(), "`decide` should return True or False for each row.")
        outcomes = shop.simulate(rows, TRUE_DRAWS, rng)
        options = shop.options(outcomes)
        best = np.max([shop.profit(option, rows, outcomes, terms) for option in options.T], axis=0).sum()
        # The gain is counted from the best that can be done by treating every row alike.
        alike = [
            np.full(len(rows), value) for value in np.quantile(options, np.linspace(0, 1, 21), method="lower")
        ]
        floor = max(shop.profit(option, rows, outcomes, terms).sum() for option in alike)
        shares.append((shop.profit(choice, rows, outcomes, terms).sum() - floor) / (best - floor))
        prices = ", ".join(f"`{name}` {value:,g}" for name, value in terms.items())
        require(
            shares[-1] > shop.least_share_of_gain,
            f"With {prices}, your choices earn {max(shares[-1], 0):.0%} of the possible gain, and need "
            f"{shop.least_share_of_gain:.0%}. If the forecast's check fails too, mend that first. "
            + shop.on_a_poor_decision,
        )
    return f"Your choices earn {np.mean(shares):.0%} of the possible gain."


def checker_for(assignment: int) -> Checker:
    check = Checker()
    rules: list[Rule] = [priors, healthy_fit, predictive_check, forecasts, decisions]
    for stage, rule in enumerate(rules, start=1):
        check.exercise(f"A{assignment}.{stage}")(rule)
    return check
