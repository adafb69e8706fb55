import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
from pytest import approx
from scipy import stats

from helpers.health import health
from tests.lessons.suite import LessonSuite, claim

TRUTH = {"intercept": 3, "slope": 6, "sigma": 1.3}
REFIT_WITH_FIRST_SLOPE_PRIOR = """
with pm.Model():
    early_mu = pm.Normal("intercept", 5, 2) + pm.Normal("slope", 2, 10) * spend[:8]
    pm.Normal("sales", early_mu, pm.HalfNormal("sigma", 2), observed=sales[:8])
    early_fit = pm.sample(target_accept=0.99, **SAMPLER)
"""
UNMENDED_SPLIT = """
with pm.Model():
    split_mu = pm.Normal("a", 5, 2) + pm.Normal("b", 0, 10) * pm.Normal("c", 0, 100) * spend
    pm.Normal("sales", split_mu, pm.HalfNormal("d", 2), observed=sales)
    split_fit = pm.sample(target_accept=0.95, **SAMPLER | {"draws": 500})
"""
ONE_DIVERGENCE = "{0} = {0}.copy(deep=True); {0}.sample_stats['diverging'].values[0, 0] = True"
RENAMED = "{0} = {0}.copy(); {0}['posterior'] = {0}.posterior.to_dataset().rename({1}='b')"


def chance_that_slope_is_below(value, spend, sales):
    """Under the lesson's priors: the line's posterior is normal at each σ on a grid."""
    rows, prior_mean, prior_precision = (
        np.column_stack([np.ones_like(spend), spend]),
        [5, 2],
        np.diag([1 / 4, 1 / 100]),
    )
    variances, misses = np.linspace(0.5, 3, 60)[:, None, None] ** 2, sales - rows @ prior_mean
    covariances = np.linalg.inv(prior_precision + rows.T @ rows / variances)
    pulls = rows.T @ misses / variances[:, 0]
    shifts = np.einsum("sij,sj->si", covariances, pulls)
    variances = variances.ravel()
    twice_log_evidence = (
        np.log(np.linalg.det(covariances))
        - len(sales) * np.log(variances)
        - misses @ misses / variances
        + (shifts * pulls).sum(axis=1)
    )
    weights = np.exp((twice_log_evidence - twice_log_evidence.max()) / 2)
    return np.average(stats.norm.cdf(value, 2 + shifts[:, 1], np.sqrt(covariances[:, 1, 1])), weights=weights)


class TestLesson03(LessonSuite):
    number = "03"
    wrong_answers = {
        "3.1": [
            ("week_residuals = line - sales", "sign"),
            ("week_residuals = week_residuals.reshape(-1, 1)", "extra axis"),
            ("week_residuals = sales.reshape(-1, 1) - line", "every pair"),
            ("residual_sd = week_residuals.var()", "variance"),
            ("residual_sd = sales.std()", "sd of sales"),
        ],
        "3.2": [
            ("sigma_by_chain = fit.posterior['sigma'].mean('chain')", "chains away"),
            ("sigma_by_chain = fit.posterior['sigma'].mean()", "one number"),
            ("sigma_by_chain = fit.posterior.mean('draw')", "every parameter"),
            ("sigma_by_chain = fit.posterior['slope'].mean('draw')", "`slope`"),
        ],
        "3.3": [
            ("walk_ess = len(walk_slopes)", "number of draws"),
            ("walk_ess = az.ess(walk_slopes.reshape(-1, 1))", "one row"),
        ],
        "3.4": [
            ("chance_of_profit = np.mean(draws['slope'] > 0.18)", "Every draw passes"),
            ("chance_of_profit = (0.18 * draws['slope']).mean()", "average return"),
            ("chance_of_profit = 1 - chance_of_profit", "loss"),
            ("chance_of_profit *= 100", "percentage"),
        ],
        "3.5": [
            ("early_fit = fit", "first eight weeks"),
            ("early_hdi = az.hdi(az.extract(early_fit)['slope'].values)", "default"),
            ("early_hdi = az.hdi(early_fit.posterior['slope'].values, prob=0.95)", "each chain"),
            (REFIT_WITH_FIRST_SLOPE_PRIOR, "first prior"),
            (ONE_DIVERGENCE.format("early_fit"), "divergences number 1"),
        ],
        "3.6": [(UNMENDED_SPLIT, "not healthy"), ("split_fit = fit", "visitors per dollar")],
        "3.7": [
            ("streak_fit = insurer_fit", "plain line"),
            ("streak_fit = fit", "the quotes"),
            (ONE_DIVERGENCE.format("streak_fit"), "not healthy"),
        ],
    }
    other_right_answers = {
        "3.1": [
            "week_residuals = weeks['sales'] - line; residual_sd = week_residuals.std(ddof=2)",
            "residual_sd = 1.3",
        ],
        "3.2": ["sigma_by_chain = draws['sigma'].groupby('chain').mean().round(2)"],
        "3.3": ["walk_ess = round(float(az.ess(np.array([walk_slopes]))))"],
        "3.4": ["chance_of_profit = (fit.posterior['slope'] > 5.56).mean()"],
        "3.5": ["early_hdi = az.hdi(early_fit, prob=0.95)['slope']", RENAMED.format("early_fit", "slope")],
        "3.6": [RENAMED.format("split_fit", "visitors_per_dollar")],
    }

    @claim(
        "intercept 3, slope 6 and $\\sigma$ 1.3",
        "Each HDI holds the truth: 3, 6 and 1.3.",
        "The means are close to the least-squares estimates.",
        "All four are close to 1.33",
        "misses the line by roughly $1,300",
        "It is about 1.3, close to the true",
    )
    def test_the_truth_is_recovered_and_least_squares_agrees(self, lesson):
        for name, truth in TRUTH.items():
            low, high = az.hdi(lesson.draws[name].to_numpy(), prob=0.95)
            assert low < truth < high
        estimates = [lesson.least_squares.intercept_, lesson.least_squares.coef_[0]]
        assert list(lesson.draws.mean()[:2]) == approx(estimates, abs=0.2)
        assert lesson.fit.posterior["sigma"].mean("draw").values == approx(1.33, abs=0.03)
        assert np.std(lesson.sales - lesson.line) == approx(1.3, abs=0.05)

    @claim(
        "nine of the first hundred",
        "about one interval in twenty misses",
        "About 95% of the intervals hold the truth.",
        "With loose priors, this interval nearly matches our HDI.",
    )
    def test_intervals_hold_the_truth_in_repeated_years(self, lesson):
        assert lesson.holds_truth.mean() == approx(0.95, abs=0.015)
        assert np.sum(~lesson.holds_truth[:100]) == 9
        assert lesson.confidence_interval(lesson.sales) == approx((lesson.low, lesson.high), abs=0.15)
        chances = np.array([chance_that_slope_is_below(6, lesson.spend, year) for year in lesson.years])
        assert np.mean((chances > 0.025) & (chances < 0.975)) == approx(0.95, abs=0.02)

    @claim(
        "from about 5.4 to 6.8",
        "between about $5,400 and $6,800",
        "Every draw says yes.",
        "the prior gave only 54%",
        "with a correlation near minus 0.9",
        "It is about 92%. The slope must pass 5.56 to break even.",
    )
    def test_the_slopes_posterior(self, lesson):
        assert (lesson.low, lesson.high) == approx((5.4, 6.8), abs=0.15)
        assert lesson.draws["slope"].min() > 1
        assert stats.norm.sf(1, 2, 10) == approx(0.54, abs=0.005)
        assert lesson.draws["slope"].corr(lesson.draws["intercept"]) == approx(-0.92, abs=0.02)
        assert np.mean(0.18 * lesson.draws["slope"] > 1) == approx(0.92, abs=0.025)

    @claim(
        "usually worth only a few dozen independent ones. Most proposals are rejected",
        "Our 8,000 draws are worth roughly a quarter as many",
    )
    def test_metropolis_finds_the_same_slope_with_far_fewer_effective_draws(self, lesson):
        assert lesson.walk_slopes.mean() == approx(lesson.draws["slope"].mean(), abs=0.25)
        assert lesson.walk_slopes.std() == approx(lesson.draws["slope"].std(), abs=0.12)
        assert az.ess(lesson.walk_slopes.reshape(1, -1)) < 150
        assert np.mean(np.diff(lesson.walk_slopes) == 0) > 0.5
        assert az.ess(lesson.fit.posterior["slope"].values) == approx(2000, abs=600)

    @claim("All three checks fail, yet `pm.sample` raised no error.")
    def test_the_sick_fit_fails_all_three_checks(self, lesson):
        assert len(health(lesson.sick_fit).problems) == 3
        assert health(lesson.sick_fit).divergences > 500

    @claim("is almost 3, and it is wrong", "whose sd is about 30% too small")
    def test_trap_sigma_piles_against_the_edge_and_the_slope_looks_too_sure(self, lesson):
        capped, mended = lesson.capped, lesson.mended
        assert lesson.seaside_sales.min() > 0
        assert np.mean(capped["sigma"].values > 2.9) > 0.95
        assert mended["sigma"].values.mean() == approx(5, abs=0.1)
        assert capped["slope"].values.std() / mended["slope"].values.std() == approx(0.7, abs=0.07)

    @claim(
        "about 1.7, with a 95% HDI of about 1.5 to 1.9",
        "The insurer's is about 0.65.",
        "quotes run from about 8 to 18",
        "the sd of quotes is about twice that of advertising",
    )
    def test_the_insurers_slope_and_streaks(self, lesson):
        slope = lesson.insurer_summary.loc["slope", ["mean", "hdi95_lb", "hdi95_ub"]]
        assert list(slope) == approx([1.7, 1.5, 1.9], abs=0.06)
        assert pd.Series(lesson.residuals["Insurer"]).autocorr() == approx(0.65, abs=0.01)
        assert pd.Series(lesson.residuals["Shop"]).autocorr() == approx(0, abs=0.1)
        assert (lesson.quotes.min(), lesson.quotes.max()) == approx((8, 18), abs=0.5)
        assert lesson.quotes.std() / lesson.advertising.std() == approx(2, abs=0.2)

    @claim(
        "nearly all positive for 16 months, then negative for 19",
        "The step fits about as closely as errors that carry over, and its slope is 1.7 again.",
    )
    def test_a_step_explains_the_streaks_with_another_slope(self, run, lesson):
        high, low, residuals = slice(16), slice(16, 35), lesson.residuals["Insurer"]
        assert np.mean(residuals[high] > 0) > 0.8 and np.mean(residuals[low] < 0) > 0.8
        assert lesson.step_line.coef_[0] == approx(1.7, abs=0.05)
        fresh_noise = run.solution("3.7")["streak_fit"].posterior["sigma"]
        assert lesson.step_misses.std() == approx(float(fresh_noise.mean()), abs=0.05)

    @claim(
        "A model with both the step and the carry-over fits better than either, and its slope is about 1.4."
    )
    def test_a_step_and_carry_over_together(self, lesson):
        def best_fit(columns, shares):
            """The least squared error over these shares, and the slope that goes with it."""
            X, y = np.column_stack([columns, np.ones(40)]), lesson.quotes
            fits = [np.linalg.lstsq(X[1:] - share * X[:-1], y[1:] - share * y[:-1]) for share in shares]
            return min((squares.item(), slopes[0]) for slopes, squares, *_ in fits)

        shares = np.arange(0, 1, 0.01)
        both, slope = best_fit(lesson.with_step, shares)
        assert slope == approx(1.4, abs=0.05)
        for one_alone, _ in [best_fit(lesson.with_step, [0]), best_fit(lesson.centred, shares)]:
            # An extra parameter always helps a little, so ask for more than chance would give.
            assert 39 * np.log(one_alone / both) > stats.chi2.ppf(0.95, 1)

    @claim("Two sds each way reach from about 0 to 30 quotes, and only about 3% are negative.")
    def test_what_the_insurers_priors_claim(self, lesson):
        simulated = lesson.prior_quotes
        assert simulated.mean() + np.array([-2, 2]) * simulated.std() == approx([0, 30], abs=1.5)
        assert np.mean(simulated < 0) == approx(0.03, abs=0.007)
        from_the_model = pm.draw(lesson.insurer_model["quotes"], 2000, random_seed=0, mode="FAST_COMPILE")
        assert stats.ks_2samp(simulated, from_the_model[:, lesson.centred.argmax()]).statistic < 0.06

    @claim("the draws of this intercept and slope are uncorrelated", "several times that of our first fit")
    def test_centring_uncorrelates_the_draws(self, lesson):
        draws = az.extract(lesson.insurer_fit)
        assert np.corrcoef(draws["intercept"], draws["slope"])[0, 1] == approx(0, abs=0.08)
        assert health(lesson.insurer_fit).ess > 2.5 * health(lesson.fit).ess

    @claim(
        "falls from about 1.7 to about 1.36, with a 95% HDI of about 1.2 to 1.5",
        "That 1.36 lies outside the interval that we just found.",
        "The slope is about 1.36, with a 95% HDI of about 1.2 to 1.5.",
        "The share is about 0.87, and its HDI reaches the prior's end at 1",
        "The slope is much the same in the draws near that end.",
    )
    def test_errors_that_carry_over_move_the_slope_out_of_its_interval(self, run, lesson):
        draws = az.extract(run.solution("3.7")["streak_fit"])
        slopes, shares = draws["slope"].values, draws["carry_over"].values
        assert (slopes.mean(), shares.mean()) == approx((1.36, 0.87), abs=0.015)
        assert az.hdi(slopes, prob=0.95) == approx([1.2, 1.5], abs=0.04)
        assert az.hdi(shares, prob=0.95)[1] > 0.99
        assert slopes[shares > 0.95].mean() == approx(1.36, abs=0.03)
        assert slopes.mean() < lesson.insurer_summary.loc["slope", "hdi95_lb"]

    @claim(
        "The HDI runs from about 3.1 to 5.7, nearly twice as wide as the full year's.",
        "happen to lie on a flatter line",
    )
    def test_eight_weeks_give_a_wider_interval_that_misses(self, run, lesson):
        hdi = run.solution("3.5")["early_hdi"]
        assert hdi == approx([3.1, 5.7], abs=0.2)
        assert np.ptp(hdi) / (lesson.high - lesson.low) == approx(1.85, abs=0.2)
        assert np.polyfit(lesson.spend[:8], lesson.sales[:8], 1)[0] < 5.5

    @claim("about 0.2 visitors per dollar, or one visitor for $5")
    def test_the_tills_fact_identifies_the_visitors(self, run):
        visitors = run.solution("3.6")["split_fit"].posterior["visitors_per_dollar"]
        assert float(visitors.mean()) == approx(0.2, abs=0.01)
