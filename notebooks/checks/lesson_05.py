"""Checks for lesson 5."""

import arviz as az
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler
from xarray import DataTree

from helpers import DATA_DIR
from helpers.exercises import Checker, array, expect, number, numbers, probability, require
from helpers.model_checks import as_fit, observed, parameter_draws, require_healthy

check = Checker()

INCOME = 2


def standardized(rows: object, scaler: StandardScaler) -> np.ndarray:
    return (np.asarray(rows) - scaler.mean_) / scaler.scale_


@check.exercise("5.1")
def newcomer_scaled(answer: object, *, scaler: StandardScaler) -> str:
    newcomer = np.array([30, 0, 45_000, 20])
    values = array(answer, (4,), "`newcomer_scaled`")
    # Exact slips are told apart here, because their sizes differ too much to share a tolerance.
    for message, slip in {
        "These are still in original units. The model sees standardised values.": newcomer,
        "Four zeros describe the average customer. Use the training rows' scaler, not a new one.": 0,
        "You subtracted the means. Now divide by the sds.": newcomer - scaler.mean_,
    }.items():
        require(not np.allclose(values, slip, atol=0.1), message)
    expect(
        values,
        standardized(newcomer, scaler),
        within=0.1,  # the lesson prints the means and sds to one decimal
        mistakes={
            "Income is in dollars in this lesson, not thousands.": standardized([30, 0, 45, 20], scaler),
            "Look again at which gender is coded 0.": standardized([30, 1, 45_000, 20], scaler),
            "Subtract the means before you divide.": newcomer / scaler.scale_,
        },
        otherwise="Keep the order of `PREDICTORS`, and use the means and sds that `scaler` learned.",
    )
    return "Each number says how many sds he lies from the average training customer."


@check.exercise("5.2")
def income_gap_hdi(answer: object, *, slope_draws: np.ndarray, scaler: StandardScaler) -> str:
    gap = slope_draws[INCOME] / scaler.scale_[INCOME] * 25_000
    right = az.hdi(gap, prob=0.94)
    ends = array(answer, (2,), "`income_gap_hdi`")
    require(ends[0] <= ends[1], "Put the lower end first.")
    per_sd = "That slope is per sd of income, on the model's scale. Convert it to original units first."
    for message, factor in [
        (per_sd, scaler.scale_[INCOME]),
        (per_sd, scaler.scale_[INCOME] / 10_000),
        (per_sd, scaler.scale_[INCOME] / 25_000),
        ("Income is in dollars in this lesson, not thousands.", 1 / 1000),
        ("That is the gap for $10,000 of income.", 10_000 / 25_000),
        ("That is the gap for one dollar of income.", 1 / 25_000),
        ("`effect_draws` is already per $10,000 of income.", 10_000),
        ("You multiplied by the sd of income. A slope per sd is divided by it.", scaler.scale_[INCOME] ** 2),
    ]:
        require(not np.allclose(ends, right * factor, rtol=0.03, atol=0), message)
    for other in np.delete(slope_draws / scaler.scale_[:, None], INCOME, axis=0):
        require(
            not np.allclose(ends, az.hdi(other * 25_000, prob=0.94), rtol=0.03, atol=0),
            "That is another predictor's slope. The rows follow `PREDICTORS`, counting from 0.",
        )
    expect(
        ends,
        right,
        within=0.55 if np.array_equal(ends, ends.round()) else 0.17,
        mistakes={"That uses ArviZ's default share. Pass `prob=`.": az.hdi(gap)},
        otherwise="Start from the draws of the income slope alone, and ask for 94%.",
    )
    return "To convert an interval, convert the draws and summarise them last."


@check.exercise("5.3")
def training_error(
    forecast: object, mae: object, *, fit: DataTree, scaler: StandardScaler, train: pd.DataFrame
) -> str:
    means = fit.posterior.mean(["chain", "draw"])
    intercept, slopes = means["intercept"].item(), means["slopes"].to_numpy()
    rows, amounts = train[scaler.feature_names_in_].to_numpy(), train["Purchase_Amount"].to_numpy()
    right = intercept + standardized(rows, scaler) @ slopes
    expect(
        forecast,
        right,
        within=1.2,
        mistakes={
            "The slopes are per sd, and you gave them predictors in original units.": intercept
            + rows @ slopes,
            "These forecasts centre on zero. Is the intercept missing?": right - intercept,
        },
        otherwise="`train_forecast` should use the mean intercept, the mean slopes and the scaled rows.",
        name="`train_forecast`",
    )
    errors = amounts - right
    expect(
        mae,
        np.abs(errors).mean(),
        within=0.5 if number(mae, "`train_mae`").is_integer() else 0.1,
        mistakes={
            "Errors above and below have cancelled. Drop their signs before you average.": abs(errors.mean()),
            "That is the root of the mean squared error. The MAE squares nothing.": np.sqrt(
                np.mean(errors**2)
            ),
            "That is the mean squared error. The MAE squares nothing.": np.mean(errors**2),
            "That is the total error. Take the mean.": np.abs(errors).sum(),
            "A shape of (800, 1) met one of (800,), so every forecast met every amount.": np.abs(
                amounts - right[:, None]
            ).mean(),
        },
        otherwise="The forecasts are right. `train_mae` should be their mean distance from `y_train`.",
        name="`train_mae`",
    )
    return "A model this small does no better on the rows that it has seen."


@check.exercise("5.4")
def two_intervals(finance: object, cashier: object, *, sweep_mu: np.ndarray, sigma_draws: np.ndarray) -> str:
    mu = sweep_mu[-1]
    of_the_mean = az.hdi(mu, prob=0.94)
    of_a_customer = np.array(stats.norm.interval(0.94, mu.mean(), np.hypot(mu.std(), sigma_draws.mean())))
    narrow, wide = array(finance, (2,), "`finance_interval`"), array(cashier, (2,), "`cashier_interval`")
    for ends, name in [(narrow, "`finance_interval`"), (wide, "`cashier_interval`")]:
        require(
            abs(ends.mean() - sweep_mu.mean()) > 20,
            f"{name} centres on the middle of the sweep. Take the last row of `sweep_mu`, not a column.",
        )
    require(
        np.ptp(narrow) < np.ptp(of_a_customer) / 2,
        "`finance_interval` is as wide as single customers' amounts. Their noise cancels in an average.",
    )
    require(
        np.ptp(wide) > np.ptp(of_a_customer) / 2,
        "`cashier_interval` is as narrow as the interval of the mean. One customer also strays from it.",
    )
    elsewhere = "should be a 94% interval for the sweep's last row, with its lower end first."
    expect(narrow, of_the_mean, within=0.7, otherwise=f"`finance_interval` {elsewhere}")
    expect(wide, of_a_customer, within=4.5, otherwise=f"`cashier_interval` {elsewhere}")
    return "Finance can plan to within a few dollars. The cashier can't."


@check.exercise("5.5")
def tom_chance(answer: object, *, fit: DataTree, scaler: StandardScaler) -> str:
    draws = az.extract(fit)
    mu = (
        draws["intercept"].to_numpy() + standardized([60, 0, 110_000, 8], scaler) @ draws["slopes"].to_numpy()
    )
    right = stats.norm.sf(200, mu, draws["sigma"]).mean()
    chance = probability(answer)
    expect(
        chance,
        right,
        within=0.017,
        mistakes={
            "Almost no draw passes. Did you count draws of his mean, without the noise of one purchase? "
            "Or give his income in thousands, or scale his row twice?": 0,
            "Every draw passes. The slopes need scaled predictors, and the threshold is in dollars.": 1,
            "That is the chance of falling short.": 1 - right,
        },
        otherwise="Check Tom's four values, then count his simulated purchases above the threshold.",
    )
    return f"His mean is ${mu.mean():.0f}, so his chance rests on the noise of one purchase."


def sound_noise(answer: object, name: str, rows: pd.DataFrame, amounts: pd.Series) -> float:
    """Require a healthy fit to these amounts, in any units, with the σ of least squares. Return that σ."""
    fit = as_fit(answer, name)
    seen = observed(fit)
    require(
        seen.shape == amounts.shape and np.allclose(stats.zscore(seen), stats.zscore(amounts)),
        f"The observed data should be all {len(amounts)} values of `{amounts.name}`, in order.",
    )
    require_healthy(fit)
    noise = float(np.std(amounts - LinearRegression().fit(rows, amounts).predict(rows)))
    means = parameter_draws(fit).mean(axis=1) * amounts.std(ddof=0) / seen.std()
    require(
        np.isclose(means, noise, rtol=0.1).any(),
        f"The fit's σ is far from the sd of least squares' residuals, ${noise:,.0f}. "
        "Are the priors scaled to the outcome, and are all the predictors in?",
    )
    return noise


@check.exercise("5.6")
def lean_forecasts(fit: object, answer: object, *, train: pd.DataFrame, test: pd.DataFrame) -> str:
    amounts, kept = train["Purchase_Amount"], ["Annual_Income", "Num_Purchases"]
    noise = sound_noise(fit, "`lean_fit`", train[kept], amounts)
    draws = numbers(answer, "`lean_draws`")
    require(len(train) not in draws.shape[:1], "These are the training rows. Swap the test rows in first.")
    require(
        draws.ndim == 2 and len(draws) == len(test) and draws.shape[1] >= 500,
        f"`lean_draws` has shape {draws.shape}. It needs {len(test)} rows, each of at least 500 draws.",
    )

    def gap_from(columns: list[str]) -> float:
        line = LinearRegression().fit(train[columns], amounts).predict(test[columns])
        return float(np.abs(draws.mean(axis=1) - line).mean())

    require(gap_from([*kept, "Age"]) > 2, "These forecasts still use age. Keep only income and purchases.")
    require(
        gap_from(kept) < 2,
        "The forecasts centre on the wrong amounts. Scale the test rows just as the training rows were.",
    )
    require_one_purchase(draws.std(axis=1).mean(), noise)
    return "The model forecasts customers that it has never seen, without their gender or age."


def require_one_purchase(sd: float, noise: float) -> None:
    require(sd > 0.85 * noise, "The draws are too narrow. Are they draws of the mean, without the noise?")
    require(sd < 1.2 * noise, "The draws are too wide. Is a predictor missing, or σ's prior far off?")


@check.exercise("5.7")
def bistro_forecast(fit: object, answer: object) -> str:
    table = pd.read_csv(DATA_DIR / "restaurant_orders.csv")
    rows = table[["seats", "distance_km"]].assign(lunch=table["serves_lunch"] == "yes")
    noise = sound_noise(fit, "`restaurant_fit`", rows, table["order"])
    draws = numbers(answer, "`bistro_orders`").squeeze()
    require(
        draws.ndim == 1 and draws.size >= 500,
        f"`bistro_orders` has shape {draws.shape}. It should be a flat array of at least 500 draws.",
    )
    line = LinearRegression().fit(rows.to_numpy(float), table["order"])
    with_lunch, without_lunch = line.predict([[110, 2, 1], [110, 2, 0]])
    expect(
        draws.mean(),
        with_lunch,
        within=120,
        mistakes={
            "That is the forecast for a restaurant that serves no lunch.": without_lunch,
            "That is the average restaurant. Swap in the new row, scaled by the same scaler as the others.": (
                table["order"].mean()
            ),
        },
        otherwise="The forecast centres on the wrong amount. Scale the new row as the others were, and check "
        "that the slopes' priors leave room for effects in thousands of dollars.",
    )
    require_one_purchase(draws.std(), noise)
    low, high = az.hdi(draws, prob=0.94)
    return f"Your 94% HDI for its order is ${low:,.0f} to ${high:,.0f}."
