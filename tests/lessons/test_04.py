import arviz as az
import numpy as np
from pytest import approx
from scipy import stats

from tests.lessons.suite import LessonSuite, claim, verdict

SIMULATE = "simulate_sales = lambda t, x: "
UNPAIRED_MU = "draws['intercept'] + rng.permutation(draws['slope']) * 1.5"
SQUARED = """
with pm.Model() as curved_model:
    b = pm.Normal("b", 0, 5, shape=3)
    x = pm.Data("x", kiosk["spend"] - 1.5)
    pm.Normal("y", b[0] + b[1] * x + b[2] * x**2, pm.Exponential("s", 1), observed=kiosk["sales"])
    curved_fit = pm.sample(**SAMPLER | {"random_seed": 7})
"""
PLOT = "fig, kiosk_ax = plt.subplots(); kiosk_ax.plot(kiosk['spend'], {}, 'o')"


class TestLesson04(LessonSuite):
    number = "04"
    wrong_answers = {
        "4.1": [
            ("mean_sales_dollars /= 1000", "in thousands"),
            ("mean_sales_dollars = (handed['intercept'] + handed['slope'] * 500).mean()", "gave it dollars"),
            (
                "mean_sales_dollars = 1000 * (handed['intercept'] + handed['slope'] * 500).mean()",
                "gave it dollars",
            ),
        ],
        "4.2": [
            (SIMULATE + "rng.normal((t.intercept + t.slope * x).mean(), t.sigma.mean(), len(t))", "shortcut"),
            (SIMULATE + "rng.normal(t.intercept + rng.permutation(t.slope) * x, t.sigma)", "unpaired"),
            (SIMULATE + "t.intercept + t.slope * x", "draws of the mean"),
            (SIMULATE + "rng.normal(t.intercept + t.slope * x, t.sigma.mean())", "its own σ"),
            (SIMULATE + "rng.normal(t.intercept + t.slope * x, t.sigma**2)", "variance"),
            (SIMULATE + "rng.normal(t.intercept + t.slope * x * 1000, t.sigma)", "not dollars"),
            (SIMULATE + "rng.normal(t.intercept + t.slope * x, t.sigma)[:, None]", "extra axis"),
            (SIMULATE + "rng.normal(draws.intercept + draws.slope * x, draws.sigma)", "own two arguments"),
        ],
        "4.3": [
            ("planner_interval = buyer_interval", "as wide as the predictive"),
            ("buyer_interval = planner_interval", "interval of the mean"),
            (f"planner_interval = interval_95({UNPAIRED_MU})", "unpaired"),
            ("buyer_interval = buyer_interval * 1000", "thousands"),
            ("planner_interval = interval_95(mu)", "spend of $1,000"),
            ("planner_interval = np.quantile(mu_at_1500, [0.05, 0.95])", "holds 90%"),
            ("buyer_interval = np.quantile(sales_grid[26], [0.05, 0.95])", "holds 90%"),
        ],
        "4.4": [
            ("spend_needed = spends[np.mean(mu_grid > 12, axis=1) >= 0.9].min()", "the mean passes"),
            ("spend_needed = spends[mu_grid.mean(axis=1) > 12].min()", "the mean passes"),
            ("spend_needed *= 1000", "dollars"),
            ("spend_needed = np.argmax(chances >= 0.9)", "position"),
        ],
        "4.5": [
            (
                "coverage_50 = share_inside(new_sales, np.quantile(new_mu, [0.25, 0.75], axis=1))",
                "of the mean",
            ),
            ("coverage_50 = share_inside(new_sales, np.quantile(new_forecasts, [0.25, 0.75]))", "axis"),
            ("coverage_50 *= 100", "percentage"),
        ],
        "4.6": [
            ("quarter_totals = 13 * next_week", "times 13"),
            ("quarter_totals = 13 * mu", "totals of the mean"),
            ("quarter_totals = rng.choice(next_week, (13, 10_000)).sum(axis=0)", "share one draw"),
            ("quarter_totals = rng.normal(unpaired_mu, draws.sigma, (13, 10_000)).sum(axis=0)", "unpaired"),
        ],
        "4.7": [
            (PLOT.format("kiosk['sales']"), "shows the sales"),
            (PLOT.format("-kiosk_residuals"), "sign"),
            (PLOT.format("kiosk_residuals"), "Label"),
            ("kiosk_ax = fig", "axes"),
            ("kiosk_model, kiosk_fit = model, fit", "kiosk_weeks.csv"),
        ],
        "4.8": [("curved_fit = curved_fit.isel(draw=slice(20))", "not healthy")],
    }
    other_right_answers = {
        "4.1": [
            "mean_sales_dollars = 1000 * rng.normal(handed.intercept + handed.slope / 2, handed.sigma).mean()"
        ],
        "4.2": [SIMULATE + "t.intercept + t.slope * x + t.sigma * rng.standard_normal(len(t))"],
        "4.3": [
            "buyer_interval = list(interval_95(simulate_with_pymc(np.array([1.5]))[0]))",
            "planner_interval, buyer_interval = planner_interval.round(1), buyer_interval.round(1)",
        ],
        "4.4": ["spend_needed = spends[np.argmax(np.quantile(sales_grid, 0.1, axis=1) > 12)]"],
        "4.6": ["quarter_totals = simulate_with_pymc(np.ones(13)).sum(axis=0)"],
        "4.8": [SQUARED],
    }

    @claim(
        "We made each column on its own, unrelated to the others.",
        "rises like a ramp from 0 to 2",
    )
    def test_the_handed_over_draws_are_as_described(self, lesson):
        handed = lesson.handed
        assert len(handed) == 10_000
        assert list(handed.mean()) == approx([2.972, 5.999, 1.33], abs=0.02)
        assert list(handed.std()) == approx([3.009, 2.021, 0.47], rel=0.015)
        assert stats.kstest(handed["sigma"] / 2, stats.beta(2, 1).cdf).pvalue > 0.01
        assert handed.corr().to_numpy() == approx(np.eye(3), abs=0.03)

    @claim(
        "About 6,000. Sales of $6,000",
        "The answer is about 8.97, or $9,000.",
        "so it came out a third too low",
        "About $6,000. Convert",
    )
    def test_trap_dollars_give_a_plausible_number_a_third_too_low(self, run, lesson):
        assert run.solution("4.1")["mean_sales_dollars"] == approx(6000, abs=50)
        assert lesson.in_wrong_units == approx(6000, abs=25)
        assert lesson.mean_sales == approx(8.97, abs=0.005)

    @claim(
        "from about 6.4 to 11.6",
        "About half. The shortcut has the right centre, and a third of the right width.",
        "The doubt about the line, 3.6, is by far the larger part. The shortcut kept only the 1.3.",
    )
    def test_trap_the_shortcut_holds_half_of_the_handed_over_weeks(self, lesson):
        assert (lesson.shortcut.std(), lesson.full.std()) == approx((1.33, 3.9), rel=0.03)
        assert lesson.share_inside(lesson.full, lesson.interval_95(lesson.shortcut)) == approx(0.5, abs=0.025)
        assert lesson.interval_95(lesson.shortcut) == approx([6.4, 11.6], abs=0.17)
        assert lesson.handed_mu.std() == approx(3.6, abs=0.05)
        assert lesson.together == approx(lesson.full.std(), rel=0.04)

    @claim("About 94% or 95%: nearly right.", "cut the sd of $\\mu$ to 0.2", "is hardly more than 1.3")
    def test_the_shortcut_is_nearly_right_on_a_year_of_weeks(self, lesson):
        held = lesson.share_inside(lesson.next_week, lesson.interval_95(lesson.own_shortcut))
        assert held == approx(0.945, abs=0.012)
        assert (lesson.mu.std(), lesson.draws["sigma"].mean()) == approx((0.2, 1.3), abs=0.05)

    @claim("is far below its prior's limit of 3")
    def test_the_fit_recovers_the_truth(self, lesson):
        low, high = lesson.interval_95(lesson.draws.to_numpy().T)
        assert (low < [3, 6, 1.3]).all() and (high > [3, 6, 1.3]).all()
        assert lesson.draws["sigma"].max() < 2.7

    @claim(
        "about $9,000, with a 95% chance of landing within roughly $2,700 of that",
        "The two agree, up to Monte Carlo error.",
    )
    def test_by_hand_and_pymc_give_the_same_forecast(self, lesson):
        for weeks in (lesson.next_week, lesson.by_pymc):
            assert weeks.mean() == approx(9, abs=0.1)
            assert np.ptp(lesson.interval_95(weeks)) / 2 == approx(2.7, abs=0.15)

    def test_predicting_leaves_the_model_with_its_own_weeks(self, lesson):
        assert lesson.model["spend"].get_value() == approx(lesson.weeks["spend"].to_numpy())

    @claim("the sd of $\\mu$ roughly triples")
    def test_unpairing_roughly_triples_the_sd_of_the_mean(self, lesson):
        assert lesson.draws["intercept"].corr(lesson.draws["slope"]) < -0.9
        assert lesson.unpaired_mu.std() / lesson.mu.std() == approx(2.9, abs=0.25)

    @claim(
        "is over 5 thousand dollars tall",
        "It is narrowest in the middle of the data.",
        "Both centre on about 12. The buyer's is over six times as wide",
    )
    def test_the_two_bands(self, lesson):
        of_the_mean, of_a_week = (
            np.ptp(lesson.interval_95(g), axis=0) for g in (lesson.mu_grid, lesson.sales_grid)
        )
        assert 1.0 < lesson.spends[of_the_mean.argmin()] < 1.45
        assert of_a_week.min() > 5
        at_1500 = np.isclose(lesson.spends, 1.5)
        assert of_a_week[at_1500] > 6 * of_the_mean[at_1500]
        assert lesson.mu_grid[at_1500].mean() == approx(12, abs=0.1)

    @claim(
        "a little over a fifth",
        "a bit better than one chance in five",
        "About $1,800. The line crosses the target at about $1,500",
    )
    def test_targets(self, lesson):
        assert np.mean(lesson.next_week > 10) == approx(0.217, abs=0.017)
        assert np.mean(lesson.mu > 10) < 0.001
        assert lesson.spends[np.mean(lesson.sales_grid > 12, axis=1) >= 0.9].min() == approx(1.8, abs=0.051)

    @claim("The dark staircase stays in the bundle")
    def test_the_observed_year_looks_like_the_simulated_ones(self, lesson):
        years = lesson.replicated.posterior_predictive["sales"].to_numpy().reshape(-1, 52)
        for statistic in (np.mean, np.std, np.min, np.max):
            simulated = statistic(years, axis=1)
            assert simulated.min() < statistic(lesson.weeks["sales"].to_numpy()) < simulated.max()

    @claim(
        "lies inside a bundle of 50 staircases",
        "It forecasts too much at low spends, and too little at high ones.",
        "it can leave a bend or a change of spread. Ours leaves neither.",
    )
    def test_only_the_residuals_expose_a_model_that_ignores_the_spend(self, lesson):
        spend, ranked = lesson.weeks["spend"], np.sort(lesson.flat_years, axis=1)
        sales = np.sort(lesson.weeks["sales"])
        assert np.mean((ranked.min(axis=0) < sales) & (sales < ranked.max(axis=0))) > 0.85
        (wrong, _), (ours, _) = lesson.residuals.values()
        assert wrong.corr(spend) > 0.9
        for pattern in [ours.corr(spend), ours.corr((spend - spend.mean()) ** 2), ours.abs().corr(spend)]:
            assert abs(pattern) < 2 / np.sqrt(len(spend))

    @claim(
        "The residuals form an arch: below zero at both ends, and above it in the middle.",
        "each doubling adds the same: about $1,900 of sales",
        "falls from about 0.75 to about 0.53",
    )
    def test_the_kiosks_line_fails_until_it_is_bent(self, run):
        line, curve = run.solution("4.7"), run.solution("4.8")
        ordered = line["kiosk_residuals"].to_numpy()[line["kiosk"]["spend"].argsort()]
        low, middle, high = (part.mean() for part in np.array_split(ordered, 3))
        assert max(low, high) < -0.1 and middle > 0.3
        means = curve["curved_fit"].posterior.to_dataset().to_dataframe().mean()
        assert means["slope"] * np.log(2) == approx(1.9, abs=0.05)
        assert (line["kiosk_means"]["sigma"], means["sigma"]) == approx((0.75, 0.53), abs=0.015)
        unmended = curve | {"curved_model": line["kiosk_model"], "curved_fit": line["kiosk_fit"]}
        assert "still have a pattern" in verdict(run.exercises["4.8"], unmended)

    @claim(
        "holds about 97%, close to the 95% that it promises",
        "wrong about seven weeks in ten",
        "It is close to a half.",
    )
    def test_only_the_predictive_interval_covers_new_weeks(self, lesson):
        sales, forecasts = lesson.new_sales, lesson.new_forecasts
        assert lesson.share_inside(sales, lesson.interval_95(forecasts)) == approx(0.968, abs=0.012)
        assert lesson.share_inside(sales, np.quantile(forecasts, [0.25, 0.75], axis=1)) == approx(
            0.5, abs=0.05
        )
        assert lesson.share_inside(sales, lesson.interval_95(lesson.new_mu)) == approx(0.3, abs=0.04)

    @claim("Our line's years surround the real 0.92. The wrong model's come nowhere near it.")
    def test_the_correlation_exposes_a_model_that_ignores_the_spend(self, lesson):
        spend = lesson.weeks["spend"]
        real = lesson.weeks["sales"].corr(spend)
        low, high = lesson.interval_95(lesson.correlations)
        assert low < real < high and real == approx(0.92, abs=0.005)
        assert np.corrcoef(spend, lesson.flat_years)[0, 1:].max() < 0.65

    @claim("a straight line through curved data can pass this check too")
    def test_the_correlation_misses_the_kiosks_bend(self, run, lesson):
        line = run.solution("4.7")
        spend, sales = line["kiosk"]["spend"].to_numpy(), line["kiosk"]["sales"].to_numpy()
        draws = az.extract(line["kiosk_fit"], num_samples=400, random_seed=0).to_dataframe()
        means = draws[["intercept"]].to_numpy() + draws[["slope"]].to_numpy() * spend
        years = np.random.default_rng(0).normal(means, draws[["sigma"]])
        low, high = lesson.interval_95(np.corrcoef(spend, years)[0, 1:])
        assert low < np.corrcoef(spend, sales)[0, 1] < high

    @claim("It covers about as many weeks, with an interval more than twice as wide.")
    def test_a_wrong_model_can_have_good_coverage(self, lesson):
        assert lesson.share_inside(lesson.new_sales, lesson.flat_interval) > 0.93
        assert lesson.flat_width > 2 * lesson.our_width

    @claim("the model forecasts about $39,000, and the other market would sell about $21,000")
    def test_the_band_misses_a_market_that_levels_off(self, lesson):
        assert (lesson.far_mu[-1].mean(), lesson.levelling_off[-1]) == approx((39, 21), abs=0.5)
        assert lesson.interval_95(lesson.far_sales[-1])[0] > lesson.levelling_off[-1] + 10

    @claim("The total is about 117, with an sd of about 5.5.")
    def test_a_quarters_total(self, lesson):
        totals = np.random.default_rng(0).normal(lesson.mu, lesson.draws["sigma"], (13, 10_000)).sum(axis=0)
        assert totals.mean() == approx(117, abs=1)
        assert totals.std() == approx(5.5, abs=0.2)
