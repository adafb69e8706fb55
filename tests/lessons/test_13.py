import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats

from tests.lessons.suite import LessonSuite, claim

NO_EXPOSURE = """
with pm.Model() as branch_model:
    line = pm.Normal("a", 0, 1, shape=6)[branch] + pm.Normal("b", -1, 2) * log_price
    pm.NegativeBinomial("y", mu=pm.math.exp(line), alpha=pm.LogNormal("c", 0, 1.5), observed=units)
    branch_fit = pm.sample(**SAMPLER)
"""
NOT_CENSORED = """
with pm.Model() as cake_model:
    means = pm.LogNormal("means", 2, 1, shape=2)
    pm.Poisson("y", means[cakes["weekend"].to_numpy()], observed=cakes["sold"])
    cake_fit = pm.sample(**SAMPLER)
"""


def gain(profits, rival):
    return profits["posterior"].mean() / profits[rival].mean() - 1


class TestLesson13(LessonSuite):
    number = "13"
    wrong_answers = {
        "13.1": [
            ("chance_of_none = stats.poisson.pmf(0, 0.8)", "one week"),
            ("chance_of_none = 1 - chance_of_none", "at least one"),
        ],
        "13.2": [
            ("branch_model, branch_fit = poisson_model, poisson_fit", "Poisson"),
            ("branch_model, branch_fit = spread_model, spread_fit", "its own intercept"),
            (NO_EXPOSURE, "exposure"),
        ],
        "13.3": [("takings_ratio = takings_ratio / 0.8", "units"), ("takings_ratio = 1.6", "each draw")],
        "13.4": [
            ("expected_gifts = sizes.mean(axis=1)", "Many give nothing"),
            ("expected_gifts = chances * sizes", "Average over the draws"),
            ("share_worth_it = 1 - share_worth_it", "aren't"),
        ],
        "13.5": [
            ("weekend_demand = cakes.query('weekend == 1')['sold'].mean()", "mean sales"),
            (NOT_CENSORED, "more cakes than were baked"),
        ],
        "13.6": [
            ("candle_order = stats.poisson.ppf(0.9, 72)", "plugs in"),
            ("candle_order = np.quantile(rng.poisson(20 * candle_rates), 0.1)", "wrong tail"),
        ],
    }
    other_right_answers = {
        "13.1": [
            "chance_of_none = 0.2",
            "chance_of_none = np.mean(np.random.default_rng(0).poisson(1.6, 4000) == 0)",
        ],
        "13.3": ["takings_ratio = 0.8 ** (1 + spread_fit.posterior['elasticity'])"],
        "13.4": ["expected_gifts = (chances.mean(axis=1) * sizes.mean(axis=1)).round(1)"],
        "13.5": ["weekend_demand = 12"],
        "13.6": ["candle_order = stats.nbinom.ppf(0.9, 6, 1 / 13)"],
    }

    @claim("Nearly half of the weeks sold nothing", "It is about 20%", "covers about 0.05 to 20")
    def test_blank_weeks(self, run, lesson):
        assert np.mean(lesson.units == 0) == approx(0.47, abs=0.02)
        assert run.solution("13.1")["chance_of_none"] == approx(0.2, abs=0.005)
        assert stats.lognorm(1.5).interval(0.95) == approx((0.05, 20), rel=0.06)

    @claim("from a unit every couple of months to about one a day")
    def test_the_prior_predictive(self, lesson):
        assert np.quantile(lesson.prior_units.mean(axis=1), [0.03, 0.97]) == approx([0.13, 7], rel=0.35)

    @claim("Both find an elasticity near −3, but the Poisson is too sure of it")
    def test_count_fits_agree_with_statsmodels(self, lesson):
        for fit, family in [(lesson.poisson_fit, smf.poisson), (lesson.spread_fit, smf.negativebinomial)]:
            peer = family("units ~ np.log(price / 3.5)", lesson.soda, exposure=lesson.baskets).fit(disp=0)
            for name, estimate, error in zip(
                ["intercept", "elasticity"], peer.params, peer.bse, strict=False
            ):
                assert fit.posterior[name].values.mean() == approx(estimate, abs=0.35 * error)
                assert fit.posterior[name].values.std() == approx(error, rel=0.1)
        poisson, spread = lesson.poisson_fit.posterior, lesson.spread_fit.posterior
        assert np.median(1 / spread["alpha"]) == approx(peer.params["alpha"], rel=0.06)
        assert spread["elasticity"].values.mean() == approx(-3, abs=0.25)
        assert poisson["elasticity"].values.std() < 0.8 * spread["elasticity"].values.std()

    @claim("never comes near the observed best week of 25", "reaches it in about one year in twenty")
    def test_the_check_fails_the_poisson(self, lesson):
        assert lesson.units.max() == 25 and np.quantile(lesson.poisson_years.max(axis=0), 0.999) < 19
        assert np.mean(lesson.spread_years.max(axis=0) >= 25) == approx(0.05, abs=0.02)

    @claim("branches A and B sell less soda per basket", "`alpha` rises", "stays near −3")
    def test_branches_differ(self, run, lesson):
        by_branch = lesson.soda.assign(residual=lesson.residuals).groupby("branch").mean()
        assert set(by_branch.nlargest(2, "baskets").index) == {"A", "B"}
        assert (by_branch["residual"][["A", "B"]] < -0.25).all()
        draws = run.solution("13.2")["branch_fit"].posterior
        assert draws["alpha"].mean() > 1.3 * lesson.spread_fit.posterior["alpha"].mean()
        assert draws["elasticity"].values.mean() == approx(-3, abs=0.25)

    @claim("Units about double, and takings rise by about 60%")
    def test_a_fifth_off(self, run):
        assert run.solution("13.3")["takings_ratio"].mean() == approx(1.6, abs=0.03)

    @claim("The same gifts give 1.1, 2.6 or 12 times")
    def test_trap_log_of_one_plus(self, lesson):
        logs = pd.DataFrame({unit: np.log1p(unit * lesson.gifts["gift"]) for unit in (0.01, 1, 100)})
        ratios = np.exp(logs.groupby(lesson.gifts["gave_last_time"]).mean().diff().iloc[1])
        assert list(ratios) == approx([1.1, 2.6, 12], rel=0.04)

    @claim(
        "About seven in ten are worth a letter",
        "lie in or close to their intervals",
        "some fall just outside",
    )
    def test_the_hurdle_forecasts_the_test_people(self, run, lesson):
        assert run.solution("13.4")["share_worth_it"] == approx(0.7, abs=0.04)
        group = pd.cut(lesson.test["reply_rate"], [0, 0.25, 0.5, 0.75, 1], labels=False).to_numpy()
        means = pd.DataFrame(lesson.simulated_gifts).groupby(group).mean()
        misses = lesson.test["gift"].groupby(group).mean() - means.mean(axis=1)
        assert (misses.abs() < 3 * means.std(axis=1)).all()
        assert (misses.abs() > 1.88 * means.std(axis=1)).any()

    @claim(
        "The naive model says about 11",
        "The censored posterior covers the true 13",
        "It is about 12, as planted, though weekend sales average only about 9",
    )
    def test_trap_censoring(self, run, lesson):
        assert lesson.naive.mean() == approx(11, abs=0.25) and np.quantile(lesson.naive, 0.999) < 13
        assert np.quantile(lesson.censored, 0.1) < 13 < np.quantile(lesson.censored, 0.9)
        assert run.solution("13.5")["weekend_demand"] == approx(12, abs=0.5)
        assert lesson.cakes.query("weekend == 1")["sold"].mean() == approx(9, abs=0.5)

    @claim("Plug-in orders 35 jars, and the posterior 28", "Order about 113, where plug-in says 83")
    def test_draws_and_formula_give_the_same_orders(self, run, lesson):
        orders = lesson.best_orders(np.array(7), 2, 8)
        assert (orders["plug-in"], orders["posterior"]) == (35, 28)
        for name, jars in lesson.seasons.items():
            assert np.quantile(jars, 0.2) == approx(orders[name], abs=1)
        assert run.solution("13.6")["candle_order"] == approx(113, abs=1)
        assert stats.poisson.ppf(0.9, 72) == 83

    @claim("about 19% more than plug-in, and about 47% more than the raw rate")
    def test_the_posterior_earns_more(self, lesson):
        assert gain(lesson.profits, "plug-in") == approx(0.19, abs=0.012)
        assert gain(lesson.profits, "raw rate") == approx(0.47, abs=0.025)

    @claim("The cautious buyer comes within about 1% of it", "it suits only this cost and these two weeks")
    def test_a_tuned_cut_nearly_ties(self, lesson):
        assert 0.005 < gain(lesson.profits, "plug-in less a fifth") < 0.018
        assert gain(lesson.launch_profits(2, cost=2), "plug-in less a fifth") > 0.04
        assert gain(lesson.launch_profits(16), "plug-in less a fifth") > 0.04

    @claim("a Poisson's sd is 2", "the negative binomial's is about 4.5")
    def test_the_two_spreads(self):
        assert (stats.poisson(4).std(), stats.nbinom(1, 1 / 5).std()) == approx((2, 4.5), abs=0.05)

    @claim(
        "about 11 dollars with one week",
        "By 16 weeks the gain is under a dollar, less than 2% of the profit",
        "vanishes at a cost of $5",
    )
    def test_where_the_gain_vanishes(self, lesson):
        one_week = lesson.launch_profits(1).mean()
        assert one_week["posterior"] - one_week["plug-in"] == approx(11, abs=0.6)
        sixteen_weeks = lesson.launch_profits(16)
        assert 0 < (sixteen_weeks["posterior"] - sixteen_weeks["plug-in"]).mean() < 1
        assert gain(sixteen_weeks, "plug-in") < 0.02
        assert gain(lesson.launch_profits(2, cost=5), "plug-in") == approx(0, abs=0.005)
