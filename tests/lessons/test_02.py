import numpy as np
import pytest
from pytest import approx
from scipy import stats

from coursekit.author.run import run_code
from tests.lessons.suite import LessonSuite, claim

REFIT = """
with pm.Model():
    pm.Normal("sales", pm.LogNormal("any_name", {}, 0.5), DAILY_SIGMA{})
    skewed_fit = pm.sample(nuts_sampler="nutpie", chains=4, random_seed=SEED, progressbar=False)
"""
WEEKS = "prior_weeks = rng.normal({0}.intercept + {0}.slope * {1}, {0}.sigma)"
VAN = """
with pm.Model() as van_model:
    pm.Normal("t", pm.Normal("a", {}) + pm.Normal("b", {}) * 4000, pm.HalfNormal("s", {}))
"""


class TestLesson02(LessonSuite):
    number = "02"
    wrong_answers = {
        "2.1": [
            ("chance_forged = 0.9", "likelihood"),
            ("chance_forged = 0.02", "That is the prior"),
            ("chance_forged = 0.02 * 0.9", "rescale"),
            ("chance_forged = 0.9 / (0.9 + 0.05)", "leaves out the prior"),
            ("chance_forged = 27", "percentage"),
        ],
        "2.2": [
            ("chance_it_pays = np.mean(grid > 4)", "share of candidates"),
            ("chance_it_pays = posterior[grid > 4000].sum()", "thousands"),
            ("chance_it_pays = np.mean(posterior > 4)", "Compare `grid`"),
            ("chance_it_pays = posterior[grid > 4].mean()", "`.sum()`"),
            ("chance_it_pays = posterior[grid < 4].sum()", "doesn't pay"),
        ],
        "2.3": [
            ("skewed_fit = daily_fit", "normal prior"),
            ("skewed_fit = daily_model", "pm.sample"),
            ("skewed_fit = skewed_fit.copy(); del skewed_fit['observed_data']", "observed="),
            ("skewed_fit = skewed_fit.isel(draw=slice(20))", "not healthy"),
            (REFIT.format("3", ", observed=first_week"), "np.log"),
        ],
        "2.4": [
            ("sunday_mean, sunday_sd = 1800, 600", "thousands"),
            ("sunday_sd = 1.2", "68%"),
            ("sunday_sd = 0.6**2", "variance"),
        ],
        "2.5": [
            ("prior_weeks = prior_means", "noise"),
            ("prior_weeks = better_draws['sales']", "$2,000"),
            ("prior_weeks = rng.normal(prior_means, better_draws['sigma'].mean())", "An average σ"),
            ("prior_weeks = rng.normal(prior_means.mean(), better_draws['sigma'])", "Average no column"),
            (WEEKS.format("better_draws", 1000), "thousands"),
            (WEEKS.format("first_draws", 1), "`better_draws`"),
            ("chance_of_record = np.mean(prior_weeks > 12_000)", "The weeks are right"),
        ],
        "2.6": [
            (VAN.format("5, 1.5", "0.003, 0.0005", 2), "in minutes"),
            (VAN.format("300, 90", "180, 30", 120), "per metre"),
            (VAN.format("5, 1.5", "0.18, 0.03", 120), "Convert the intercept"),
            (VAN.format("300, 1.5", "0.18, 0.0005", 2), "surer"),
            (VAN.format("300, 180", "0.18, 0.06", 120), "vaguer"),
            ("chance_late = np.mean(trip_seconds > 20)", "convert the 20 minutes"),
        ],
    }
    other_right_answers = {
        "2.1": ["chance_forged = 0.27", "chance_forged = 18 / 67"],
        "2.2": ["chance_it_pays = posterior[grid >= 4].sum()"],
        "2.4": ["sunday_sd = 1.2 / 1.96"],
        "2.5": ["chance_of_record = round(chance_of_record, 2)"],
        "2.6": [VAN.format("300, 92", "0.18, 0.031", 90) + "chance_late = 0.15"],
    }

    @claim("There are 140 + 160 = 300 big baskets, and members hold 140 of them: 47%.", "from 20% to 47%")
    def test_counting_and_bayes_rule_agree(self, lesson):
        assert lesson.table.loc["member", "posterior"] == approx(140 / 300)
        assert list(1000 * lesson.table["product"]) == approx([140, 160])

    @claim(
        "Day 1 took 3.8.",
        "has a height of 0.26 there",
        "the height is only 0.005. So day 1 favours 4 over 8, by 50 to 1.",
    )
    def test_day_one_favours_4_over_8_by_50_to_1(self, lesson):
        at_4, at_8 = stats.norm.pdf(lesson.first_week[0], [4, 8], lesson.DAILY_SIGMA)
        assert (lesson.first_week[0], round(at_4, 2), round(at_8, 3)) == (3.8, 0.26, 0.005)
        after_day_one = lesson.update(np.ones_like(lesson.grid), lesson.first_week[:1])
        assert after_day_one[400] / after_day_one[800] == approx(50, abs=0.5)

    @claim(
        "The manager says 3 and the week says 4.9.",
        "centred near 4.4 thousand dollars",
        "The posterior peaks near 4.4.",
        "the worst day took $2,500",
        "All three agree.",
    )
    def test_three_ways_give_one_posterior(self, lesson):
        assert (lesson.first_week.mean(), lesson.first_week.min()) == approx((4.9, 2.5))
        assert (lesson.exact_mean, lesson.exact_sd) == approx((4.44, 0.49), abs=0.005)
        exact = stats.norm(lesson.exact_mean, lesson.exact_sd)
        assert lesson.grid_density == approx(exact.pdf(lesson.grid), abs=1e-6)
        assert stats.kstest(lesson.mu_draws, exact.cdf).statistic < 0.04

    @claim("About 95% of it lies below twice its number: here, $4,000.")
    def test_the_half_normals_reach(self, lesson):
        assert np.mean(lesson.better_draws["sigma"] < 4) == approx(0.95, abs=0.015)

    @claim("Six parameters take 17 minutes. Ten take about 3,000 years.")
    def test_the_grids_cost(self, lesson):
        assert lesson.seconds / (365 * 86_400) == approx(3000, rel=0.1)
        assert lesson.seconds / 100**4 / 60 == approx(17, abs=0.5)

    @claim("the week weighs 7 / 1.5² = 3.1, so the data has three quarters of the total weight")
    def test_the_weights(self, lesson):
        assert lesson.exact_sd**-2 - 1 == approx(3.1, abs=0.05)
        assert (lesson.exact_mean - 3) / (lesson.first_week.mean() - 3) == approx(0.75, abs=0.01)

    @claim(
        "It is about 27%. Of 1,000 coupons the till flags 18 forged ones and 49 genuine ones",
        "It is about 81%. The prior alone gave 16%",
        "rises from about 4.4 to about 4.7",
        "The prior is N(1.8, 0.6).",
        "It is about 7%.",
    )
    def test_the_solutions_figures(self, run):
        assert run.solution("2.1")["chance_forged"] == approx(18 / (18 + 49)) == approx(0.27, abs=0.005)
        assert (run.solution("2.2")["chance_it_pays"], stats.norm.sf(4, 3, 1)) == approx(
            (0.81, 0.16), abs=0.005
        )
        assert float(run.solution("2.3")["skewed_fit"].posterior["mu"].mean()) == approx(4.7, abs=0.08)
        assert [run.solution("2.4")[name] for name in ("sunday_mean", "sunday_sd")] == approx([1.8, 0.6])
        assert run.solution("2.5")["chance_of_record"] == approx(0.07, abs=0.015)

    @claim("take 17 minutes on average, and about one in six is late", "The slope's prior, N(0.18, 0.03)")
    def test_the_vans_trips(self, run):
        van = run.solution("2.6")
        assert van["trip_seconds"].mean() / 60 == approx(17, abs=0.2)
        assert van["chance_late"] == approx(1 / 6, abs=0.03)
        assert [float(number.eval()) for number in van["per_metre"].owner.inputs[-2:]] == approx([0.18, 0.03])

    @pytest.mark.parametrize(
        ("call", "reply"),
        [
            ('check("2.2", 0.81)', "correct"),
            ('check("2.5", 0.07)', "correct"),
            ('check("2.5", 0.06)', "not the average"),
            ('check("2.5", 0.04)', "counts lines"),
        ],
    )
    def test_check_cells_of_older_copies_still_work(self, run, call, reply):
        assert reply in run_code(call, dict(run.namespace))

    def test_a_check_and_a_title_follow_a_changed_prior(self, run, lesson):
        stubborn = lesson.update(stats.norm.pdf(lesson.grid, 3, 0.4), lesson.first_week)
        chance = stubborn[lesson.grid > 4].sum()
        changed = run.namespace | {"posterior": stubborn, "chance_it_pays": chance}
        reply = run_code(run.exercises["2.2"].check.source, changed)
        assert "correct" in reply and f"{1 - chance:.0%}" in reply
        lesson.plot_lines(lesson.first_draws.assign(intercept=5, slope=1), "First priors")
        assert ": 0% of" in lesson.plt.gca().get_title()

    @claim(
        "whose mean is $4,900",
        "In dollars the answer is about $150",
        "the week's mean lies 49 of the prior's sds away",
    )
    def test_trap_the_same_prior_is_wide_in_thousands_and_narrow_in_dollars(self, lesson):
        assert lesson.wide_mean == approx(4.9, abs=0.001)
        assert (lesson.trap_mean, lesson.trap_sd) == approx((150, 100), abs=3)
        assert lesson.mended_mean == approx(4900, abs=20)

    @claim(
        "about four in ten that marketing lowers sales (42%, if worked out exactly)",
        "from roughly minus 40 to plus 50",
        "One week in three has negative sales.",
        "noise above $3,000 is impossible",
    )
    def test_what_the_first_priors_claim(self, lesson):
        draws = lesson.first_draws
        assert np.mean(draws["slope"] < 0) == approx(0.42, abs=0.02)
        assert np.mean(draws["sales"] < 0) == approx(1 / 3, abs=0.025)
        assert np.quantile(draws["intercept"] + 2 * draws["slope"], [1 / 80, 79 / 80]) == approx(
            [-40, 50], abs=7
        )
        assert 2.99 < draws["sigma"].max() <= 3

    @claim(
        "nearly all stay between 0 and 20 thousand dollars",
        "is now about one in six. Negative sales are rare, and large noise is unlikely but possible.",
    )
    def test_what_the_better_priors_claim(self, lesson):
        draws = lesson.better_draws
        assert np.mean(draws["slope"] < 0) == approx(1 / 6, abs=0.025)
        assert np.mean(draws["sales"] < 0) < 0.05
        assert (draws["intercept"] + 2 * draws["slope"]).between(0, 20).mean() > 0.95
        assert np.mean(draws["sigma"] > 3) == approx(0.13, abs=0.02)

    @claim(
        "Both ways give the same posterior",
        "the manager's guess carries about 2% of the weight",
        "is about $150. Single days",
    )
    def test_daily_updates_match_one_update_and_find_the_truth(self, lesson):
        mean, sd = lesson.conjugate(3, 1, lesson.daily_sales, 1.5)
        assert lesson.belief / 0.01 == approx(stats.norm.pdf(lesson.grid, mean, sd), abs=1e-6)
        assert sd == approx(0.15, abs=0.005)
        assert sd**2 == approx(0.02, abs=0.005)  # the weight of the prior, 1, over the total
        assert mean == approx(5, abs=sd)
