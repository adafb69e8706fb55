"""Checks for lesson 4."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from helpers import DATA_DIR
from helpers.exercises import Checker, NotYet, array, call, expect, number, numbers, require
from helpers.model_checks import as_fit, as_model, observed, predictive_draws, require_healthy

check = Checker()

TAILS = [0.025, 0.975]
ONLY_90 = "holds 90%. A 95% interval leaves out 2.5% at each end."
SPEND_IN_DOLLARS = "The model counts the spend in thousands, and you gave it dollars."


def mu_at(spend: float, draws: pd.DataFrame) -> np.ndarray:
    return (draws["intercept"] + draws["slope"] * spend).to_numpy()


def unpaired_sd(spend: float, draws: pd.DataFrame) -> float:
    return np.hypot(draws["intercept"].std(), draws["slope"].std() * spend)


@check.exercise("4.1")
def mean_sales_dollars(answer: object, *, handed: pd.DataFrame) -> str:
    thousands, from_dollars = mu_at(0.5, handed).mean(), mu_at(500, handed).mean()
    require(abs(number(answer) - thousands) > 0.2, "That is in thousands. The owner asked for dollars.")
    expect(
        answer,
        1000 * thousands,
        within=120,
        mistakes={
            f"{SPEND_IN_DOLLARS} (Leaving out the intercept gives about the same.)": from_dollars,
            SPEND_IN_DOLLARS: 1000 * from_dollars,
            "That is the forecast for a spend of $1,000.": 1000 * mu_at(1, handed).mean(),
        },
        otherwise="Put the spend into the line in thousands, then convert the whole result to dollars.",
    )
    return "Half the spend keeps about two thirds of the sales, thanks to the intercept."


@check.exercise("4.2")
def simulate_sales(function: object) -> str:
    # Lines that fan out from one point, half of them quiet and half noisy, make each slip plain to see.
    slope = np.linspace(0, 200, 10_000)
    table = pd.DataFrame({"intercept": 400 - slope, "slope": slope, "sigma": np.tile([0.5, 3.0], 5000)})
    for spend in (1.5, 0.5):
        result = call(function, table.copy(), spend)
        require(numbers(result, "The result").size > 1, "That is one number. Return a week for each row.")
        sales, mu = array(result, (len(table),), "The result"), mu_at(spend, table)
        require(abs(sales.mean()) < 50 * mu.mean(), "Keep the spend and the sales in thousands, not dollars.")
        require(
            abs(sales.mean() - mu.mean()) < 5,
            "The weeks centre on the wrong value. Use the function's own two arguments, as they are given.",
        )
        require(
            sales.std() > mu.std() / 2,
            "That is the shortcut: averaging the parameters first loses the doubt about the line.",
        )
        require(
            sales.std() < 1.5 * mu.std(),
            "The weeks vary too much. Are the draws unpaired? Each intercept needs its own row's slope.",
        )
        noise = sales - mu
        require(noise.std() < mu.std() / 2, "Keep the rows in order, and average or shuffle no column.")
        require(noise.std() > 1e-6, "These are draws of the mean. A single week also has its own noise.")
        expect(
            [noise[::2].std(), noise[1::2].std()],
            [0.5, 3.0],
            within=0.2,
            mistakes={
                "Every week has the same noise. Give each row its own σ.": [1.75, 1.75],
                "`rng.normal` takes the sd, and you gave it the variance.": [0.25, 9.0],
            },
            otherwise="The means are right. Each week's noise should be a normal draw with its own row's σ.",
        )
    return "Each week comes from one whole row. Try `simulate_sales(handed, 1.0)`."


@check.exercise("4.3")
def two_intervals(planner: object, buyer: object, *, draws: pd.DataFrame) -> str:
    mu = mu_at(1.5, draws)
    of_the_mean = np.quantile(mu, TAILS)
    weeks = np.random.default_rng(0).normal(mu, draws["sigma"], (20, mu.size))
    of_a_week = np.quantile(weeks, TAILS)
    for answer, name in [(planner, "`planner_interval`"), (buyer, "`buyer_interval`")]:
        low, high = array(answer, (2,), name)
        require(low <= high, f"Put the lower end of {name} first.")
        require(high < 1000, f"{name} is far too large. The spend and the sales are both in thousands.")
    unpaired = stats.norm.ppf(TAILS, mu.mean(), unpaired_sd(1.5, draws))
    require(  # shuffled draws have more Monte Carlo error than the right answer is allowed
        not np.allclose(numbers(planner), unpaired, rtol=0, atol=0.12),
        "`planner_interval` comes from unpaired draws. Keep each intercept with its own slope.",
    )
    is_rounded = np.allclose(numbers(planner), numbers(planner).round(1), rtol=0)
    expect(
        planner,
        of_the_mean,
        within=0.06 if is_rounded else 0.04,
        mistakes={
            "`planner_interval` is for a spend of $1,000. Make new draws of μ at this spend.": (
                np.quantile(mu_at(1.0, draws), TAILS)
            ),
            f"`planner_interval` {ONLY_90}": np.quantile(mu, [0.05, 0.95]),
        },
        otherwise=(
            "`planner_interval` is as wide as the predictive one. Noise cancels in the long run."
            if np.ptp(numbers(planner)) > 0.8 * np.ptp(of_a_week)
            else "`planner_interval` should hold 95% of the draws of μ at this spend."
        ),
        name="`planner_interval`",
    )
    expect(
        buyer,
        of_a_week,
        within=0.17,
        mistakes={
            "`buyer_interval` is the interval of the mean. One week also strays from it.": of_the_mean,
            f"`buyer_interval` {ONLY_90}": np.quantile(weeks, [0.05, 0.95]),
        },
        otherwise="`buyer_interval` should hold 95% of simulated weeks, each from one whole row of `draws`.",
        name="`buyer_interval`",
    )
    return "The planner asks about the line, and the buyer about one week."


@check.exercise("4.4")
def spend_needed(answer: object, *, draws: pd.DataFrame) -> str:
    spends = np.linspace(1.3, 2.0, 71)
    mu = np.array([mu_at(spend, draws) for spend in spends])
    for_a_week = spends[stats.norm.sf(12, mu, draws["sigma"]).mean(axis=1) >= 0.9].min()
    for_the_mean = spends[np.mean(mu > 12, axis=1) >= 0.9].min()
    require(number(answer) < 100, "That looks like dollars. Give the spend in thousands.")
    require(number(answer) < 3, "That is above all of `spends`. Is it a position, not the spend there?")
    expect(
        answer,
        for_a_week + 0.025,  # the lesson's grid rounds up, by at most one step
        within=0.05,
        mistakes={
            "There the mean passes the target, but many single weeks don't. Count weeks, noise included.": (
                for_the_mean
            ),
            "That spend is enough, but it isn't the smallest one.": 2.0,
        },
        otherwise="Find the share of simulated weeks above the target at each spend, then the first at 90%.",
    )
    return "To be fairly sure of a target, aim the average well above it."


@check.exercise("4.5")
def coverage_50(
    answer: object, *, new_forecasts: np.ndarray, new_mu: np.ndarray, new_sales: np.ndarray
) -> str:
    share = number(answer)
    require(0 <= share <= 1, "A share lies from 0 to 1. Is this a percentage or a count?")

    def inside(draws: np.ndarray, tail: float, axis: int | None = 1) -> float:
        low, high = np.quantile(draws, [tail, 1 - tail], axis=axis)
        return float(np.mean((low <= new_sales) & (new_sales <= high)))

    right = inside(new_forecasts, 0.25)
    pooled = inside(new_forecasts, 0.25, axis=None)
    require(
        share != pooled or share == right,
        "That is one interval for all the weeks. Each week needs its own, so pass `axis=`.",
    )
    expect(
        share,
        right,
        within=0.02,
        mistakes={
            "That is the interval of the mean. Weeks need the predictive one.": inside(new_mu, 0.25),
            "That is the coverage of the 95% interval.": inside(new_forecasts, 0.025),
            "That is the share outside.": 1 - right,
        },
        otherwise="Measure it: take two quantiles for each week, and count the weeks between them.",
    )
    return f"{right:.0%} of the weeks fall inside, and a sound forecast has about 50%."


@check.exercise("4.6")
def quarter_totals(answer: object, *, draws: pd.DataFrame) -> str:
    totals, mu = array(answer, (len(draws),), "`quarter_totals`"), mu_at(1.0, draws)
    from_line, from_noise = 13 * mu.std(), np.sqrt(13 * np.mean(draws["sigma"] ** 2))
    require(totals.mean() < 10_000, "These are far too large. The spend and the sales are both in thousands.")
    expect(
        totals.mean(),
        13 * mu.mean(),
        within=1,
        mistakes={"These are single weeks, or averages. Add the 13 weeks up.": mu.mean()},
        otherwise="The totals centre on the wrong value. Each should add 13 weeks at this spend.",
    )
    expect(
        totals.std(),
        np.hypot(from_line, from_noise),
        within=0.2,
        mistakes={
            "That is one week times 13. Each week needs its own noise.": np.sqrt(
                from_line**2 + 13 * from_noise**2
            ),
            "These are totals of the mean. Each week also has noise.": from_line,
            "The 13 weeks of a total should share one draw's line. Did you average or reshuffle the draws?": (
                from_noise
            ),
            "The draws are unpaired. Keep each intercept with its own slope.": np.hypot(
                13 * unpaired_sd(1.0, draws), from_noise
            ),
        },
        otherwise="The spread is off. For each row of `draws`, simulate 13 weeks and add them.",
    )
    return "The weeks share a line, and each has its own noise."


def kiosk_weeks() -> tuple[np.ndarray, np.ndarray]:
    kiosk = pd.read_csv(DATA_DIR / "kiosk_weeks.csv")
    return kiosk["spend"].to_numpy(), kiosk["sales"].to_numpy()


def kiosk_forecasts(model_answer: object, fit_answer: object) -> np.ndarray:
    """Simulated sales for each of the kiosk's weeks, from a healthy fit to them."""
    model, fit, (_, sales) = as_model(model_answer), as_fit(fit_answer), kiosk_weeks()
    require(
        np.array_equal(observed(fit), sales),
        "The observed data should be the `sales` column of `kiosk_weeks.csv`, as it is in the file.",
    )
    require_healthy(fit)
    forecasts = predictive_draws(model, fit)
    require(len(forecasts) == len(sales), "The model holds other spends now. Put the kiosk's own back.")
    return forecasts


def require_right_noise(forecasts: np.ndarray, residuals: np.ndarray) -> None:
    expected, actual = forecasts.std(axis=1).mean(), residuals.std()
    require(
        0.8 < expected / actual < 1.25,
        f"The model expects misses of about {expected:.2f}, and its residuals have an sd of {actual:.2f}. "
        "Let it learn σ, from a prior that leaves room.",
    )


def left_to_right(across: np.ndarray, up: np.ndarray) -> np.ndarray:
    return up[np.lexsort((up, across))]


@check.exercise("4.7")
def kiosk_line(model: object, fit: object, ax: object) -> str:
    if not isinstance(ax, Axes):
        raise NotYet("`kiosk_ax` should be the plot's axes: the second thing that `plt.subplots()` returns.")
    spend, sales = kiosk_weeks()
    line = np.polyval(np.polyfit(spend, sales, 1), spend)
    drawn = [dots.get_offsets() for dots in ax.collections] + [dots.get_xydata() for dots in ax.lines]
    weeks = [np.asarray(points) for points in drawn if np.shape(points) == (len(spend), 2)]
    require(weeks, "The plot should have one dot for each of the kiosk's weeks.")
    across, up = weeks[0].T
    require(np.allclose(np.sort(across), np.sort(spend)), "Put the spend on the horizontal axis.")
    expect(
        left_to_right(across, up),
        left_to_right(spend, sales - line),
        within=0.2,
        mistakes={
            "The plot shows the sales. Subtract the line's value from each.": left_to_right(spend, sales),
            "The sign is reversed. A residual is the actual value minus the line's.": left_to_right(
                spend, line - sales
            ),
        },
        otherwise="The dots aren't the residuals of a well-fitted straight line. Are the priors too narrow?",
    )
    require(ax.get_xlabel() and ax.get_ylabel(), "Label both axes, with their units.")
    forecasts = kiosk_forecasts(model, fit)
    require(
        np.abs(forecasts.mean(axis=1) - line).max() < 0.25,
        "The model's means are far from the best straight line. Check its formula, and widen its priors.",
    )
    require_right_noise(forecasts, sales - line)
    return "The fit is healthy, yet the residuals form an arch. A straight line is the wrong model."


@check.exercise("4.8")
def kiosk_curve(model: object, fit: object) -> str:
    forecasts, (spend, sales) = kiosk_forecasts(model, fit), kiosk_weeks()
    residuals = sales - forecasts.mean(axis=1)
    pattern = np.polyval(np.polyfit(spend, residuals, 3), spend)
    require(
        np.sqrt(np.mean(pattern**2)) < 0.2,  # noise alone leaves about 0.1
        "The residuals still have a pattern: plot them against the spend. If they arch, the mean must level "
        "off faster. If they sag in the middle, it levels off too fast.",
    )
    require_right_noise(forecasts, residuals)
    return "The residuals now scatter around zero at every spend."
