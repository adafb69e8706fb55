import arviz as az
import numpy as np
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from scipy.special import expit, logit

from tests.lessons.suite import LessonSuite, claim

TIGHT_SLOPE = """
with pm.Model() as coupon_model:
    line = pm.Normal("a", -3, 1) + pm.Normal("b", 0, 0.02) * coupons["dollars_off"].to_numpy()
    pm.Binomial("y", n=coupons["visitors"], logit_p=line, observed=coupons["orders"])
    coupon_fit = pm.sample(**SAMPLER)
"""
SEPARATE_PRIORS = """
with pm.Model() as sceptic_model:
    pm.Binomial("y", n=4000, p=pm.Beta("rates", 100, 1900, shape=2), observed=[192, 226])
    sceptic_fit = pm.sample(**SAMPLER)
"""


class TestLesson12(LessonSuite):
    number = "12"
    wrong_answers = {
        "12.1": [
            ("chance_below_4 = 1 - chance_below_4", "above"),
            ("chance_below_4 = stats.beta(4, 248).cdf(0.04)", "leaves out the prior"),
            ("chance_below_4 = prior.cdf(0.04)", "prior's answer"),
        ],
        "12.2": [
            ("share_gain = 0.1 * az.extract(loyalty_fit)['slope']", "log-odds"),
            ("share_gain = share_gain.mean()", "each draw"),
            ("share_gain = 100 * share_gain", "percentage points"),
        ],
        "12.3": [("coupon_model, coupon_fit = rate_model, rate_fit", "five counts"), (TIGHT_SLOPE, "priors")],
        "12.4": [("sceptic_chance = np.mean(lift > 0)", "lesson's answer"), (SEPARATE_PRIORS, "differ more")],
        "12.5": [("visitors_needed = 16_000", "less than 80%"), ("visitors_needed *= 2", "both pages")],
        "12.6": [
            ("loss_of_b, loss_of_a = loss_of_a, loss_of_b", "other choice"),
            ("loss_of_b = np.maximum(-yearly_gain, 0).mean()", "leaves out the fees"),
            ("loss_of_a = net_gain.mean()", "cancel"),
        ],
    }
    other_right_answers = {
        "12.1": [
            "chance_below_4 = 0.09",
            "chance_below_4 = np.mean(np.random.default_rng(0).beta(103, 2147, 4000) < 0.04)",
        ],
        "12.2": ["share_gain = share_gain.round(3).reshape(4, -1)"],
        "12.4": ["sceptic_chance = 0.7"],
        "12.5": ["visitors_needed = 30_000", "visitors_needed = 32_000"],
        "12.6": ["loss_of_b, loss_of_a = 7000, 18_000"],
    }

    @claim("between about 4% and 6%", "credible interval runs from 4.3% to 5.4%")
    def test_formula_and_sampler_agree(self, lesson):
        assert lesson.prior.interval(0.95) == approx((0.04, 0.06), abs=0.001)
        assert lesson.posterior_a.interval(0.95) == approx((0.043, 0.054), abs=0.0005)
        assert stats.kstest(lesson.draws, lesson.posterior_a.cdf).statistic < 0.06

    @claim("It is about 9%, though the raw rate is only 1.2%")
    def test_a_poor_morning(self, run):
        assert run.solution("12.1")["chance_below_4"] == approx(0.09, abs=0.005)

    @claim(
        "N(0, 10) puts 77% of its belief",
        "a 50-cent gap could move an even chance to 80%",
        "odds of 4 to 1, and their log, the log-odds, is 1.4",
    )
    def test_priors_on_the_log_odds(self):
        assert logit(0.8) == approx(1.4, abs=0.05)
        assert 2 * stats.norm.sf(logit(0.95), 0, 10) == approx(0.77, abs=0.005)
        assert expit(3 * 0.5) == approx(0.8, abs=0.02)

    @claim("Here are 1,070 real purchases")
    def test_logistic_fits_agree_with_statsmodels(self, lesson):
        assert len(lesson.juice) == 1070
        for fit, terms in [
            (lesson.price_fit, "price_gap"),
            (lesson.loyalty_fit, "price_gap + I(loyalty - 0.5)"),
        ]:
            peer = smf.logit(f"citrus_hill ~ {terms}", lesson.train).fit(disp=0)
            for name, estimate, error in zip(
                ["intercept", "slope", "loyalty_slope"], peer.params, peer.bse, strict=False
            ):
                draws = fit.posterior[name].values
                assert draws.mean() == approx(estimate, abs=0.4 * error)
                assert draws.std() == approx(error, rel=0.1)

    @claim("Price alone (top) forecasts too low, and misses loyalty altogether.", "in or next to its bar")
    def test_the_check_fails_the_wrong_model_only(self, lesson):
        def worst_miss(fit):
            table = lesson.compare_shares(lesson.chances(lesson.test, fit), lesson.test["loyalty"].to_numpy())
            return np.maximum(table["low"] - table["observed"], table["observed"] - table["high"]).max()

        assert lesson.chances(lesson.test, lesson.price_fit).mean() < lesson.test["citrus_hill"].mean() - 0.07
        assert worst_miss(lesson.price_fit) > 0.2
        assert worst_miss(lesson.loyalty_fit) < 0.04

    @claim("rises by about 2.6 percentage points", "Each dollar adds about 0.15 to the log-odds")
    def test_effects(self, run):
        assert run.solution("12.2")["share_gain"].mean() == approx(0.026, abs=0.001)
        assert az.extract(run.solution("12.3")["coupon_fit"])["per_dollar"].mean() == approx(0.15, abs=0.005)

    @claim(
        "expected loss of about $1,100, against about $42,000",
        "falls from 92% to about 70%",
        "They are about $7,000 and $18,000",
    )
    def test_our_own_test(self, run, lesson):
        by_draws = np.maximum(-lesson.yearly_gain, 0).mean()
        assert by_draws == approx(1100, abs=110)
        assert lesson.read_test(np.array([192, 226]), 4000)[2] == approx(by_draws, abs=80)
        assert np.maximum(lesson.yearly_gain, 0).mean() == approx(42_000, abs=900)
        assert np.mean(lesson.lift > 0) == approx(0.92, abs=0.006)
        assert run.solution("12.4")["sceptic_chance"] == approx(0.7, abs=0.04)
        fees = run.solution("12.6")
        assert (fees["loss_of_b"], fees["loss_of_a"]) == approx((7000, 18_000), abs=700)

    @claim("Equal pages give such a gap 9% of the time", "is narrower and nearer zero")
    def test_the_p_value_means_what_the_table_says(self, lesson):
        a, b = np.random.default_rng(0).binomial(4000, 209 / 4000, (2, 200_000))
        assert np.mean(abs(b - a) >= 34) == approx(0.09, abs=0.005)
        assert lesson.high - lesson.low < 2 * 1.96 * lesson.error and lesson.lift.mean() < lesson.gap

    @claim("takes a little over 8,000 visitors for each page", "It takes about 31,000")
    def test_power(self, lesson):
        assert lesson.power(7500) < 0.8 < lesson.power(8500)
        assert lesson.power(31_000, 0.055) == approx(0.8, abs=0.015)

    @claim("With one look, B wins about 2.5% of tests", "B wins about 17%")
    def test_peeking_finds_false_winners(self, lesson):
        assert lesson.false_win[:, -1].mean() == approx(0.025, abs=0.005)
        assert lesson.false_win.any(axis=1).mean() == approx(0.17, abs=0.015)

    @claim("The reported gap is about twice the true lift", "The posterior mean is right on average")
    def test_trap_peeking(self, lesson):
        truth = lesson.true_lift[lesson.winners].mean()
        assert lesson.gaps_seen[lesson.stopped].mean() / truth == approx(2, abs=0.2)
        assert lesson.mean_lift[lesson.stopped].mean() == approx(truth, rel=0.03)

    @claim("a stated 93% comes true 93% of the time", "it comes true about 72% of the time")
    def test_calibration_needs_the_right_prior(self, lesson):
        assert lesson.right_prior["true"].to_numpy() == approx(lesson.right_prior["stated"], abs=0.035)
        assert list(lesson.right_prior.iloc[-1]) == approx([0.93, 0.93], abs=0.018)
        assert list(lesson.wrong_prior.iloc[-1]) == approx([0.93, 0.72], abs=0.035)

    @claim(
        "about $1,100 a test, plug-in about $2,000 and significance about $7,500",
        "Expected loss also uses fewer visitors than either, on average.",
        "A well-chosen fixed lead does that too, and does at least as well.",
    )
    def test_the_race(self, lesson):
        lost, used = lesson.race["dollars lost"], lesson.race["visitors used"]
        assert list(lost[["expected loss", "plug-in", "significance"]]) == approx(
            [1100, 2000, 7500], rel=0.14
        )
        assert used["expected loss"] < 16_200 < used["plug-in"] == used["significance"]
        assert lost["fixed lead"] - lost["expected loss"] == approx(-60, abs=90)
        assert used["fixed lead"] == approx(used["expected loss"], rel=0.04)
