import arviz as az
import numpy as np
from pytest import approx, mark
from scipy.optimize import least_squares

from coursekit.author.run import run_code
from data.recipes import planted
from tests.lessons.suite import LessonSuite, claim

LIFT = planted.CEILING * 0.3 / (0.3 + planted.HALFWAY)

STRAIGHT_LINE = """
with pm.Model() as curve_model:
    terms = np.column_stack([np.ones(2000), log_variety, card - 0.15])
    mean = terms @ pm.Normal("b", [4, 1, 0], 2)
    pm.Normal("y", mean, pm.HalfNormal("s", 1), observed=second_trial["log_value"])
    curve_fit = pm.sample(chains=4, nuts_sampler="nutpie", random_seed=SEED)
"""


def draws(fit, name):
    return az.extract(fit)[name].values


def hdi(fit, name):
    return az.hdi(draws(fit, name), prob=0.94)


def place_probability(fit):
    return fit.posterior["place_probability"].mean(["chain", "draw"])


def claims_step(lesson, fit):
    return "so a step is claimed" in run_code("report(fit)", {"report": lesson.report_step, "fit": fit})


class TestLesson09(LessonSuite):
    number = "09"
    wrong_answers = {
        "9.1": [
            ("paid_dollars /= 0.9", "shelf value"),
            ("paid_dollars = 40 * (1 + curve(0.1, 0.4, 0.1)) * 0.9", "log scale"),
            ("paid_dollars = 40 * np.exp(curve(10, 0.4, 0.1)) * 0.9", "percentage"),
            ("paid_dollars = 40 * np.exp(0.4 * 0.1 / (0.1 + 0.1)) * 0.9", "rescaling"),
        ],
        "9.2": [
            ("chance_of_doubling = np.mean(prior['lift'] > 2)", "log scale"),
            ("chance_of_doubling = np.mean(prior['lift'] > 1)", "log scale"),
            ("chance_of_doubling = np.mean(np.exp(0.3 * prior['lift']) > 2)", "whole lift"),
            ("chance_of_doubling *= 100", "percentage"),
        ],
        "9.3": [
            ("pilot_fit = planted_fit", "all the rows"),
            ("pilot_fit = fit_to(planted.tail(300))", "first 300"),
            ("pilot_fit = planted.head(300)", "whole result"),
        ],
        "9.4": [("spread_ratio **= 2", "variances"), ("spread_ratio = 1 / spread_ratio", "upside down")],
        "9.5": [
            ("chance_of_loss = 1 - chance_of_loss", "gain"),
            ("chance_of_loss = np.mean(extra_profit(10, lift_draws, halfway_draws) < 0)", "percentage"),
            ("chance_of_loss = np.mean(profit_draws[10] < 0)", "row 10"),
            ("chance_of_loss = np.mean(profit_draws[100] < 16)", "compare with 0"),
        ],
        "9.6": [
            ("thin_margin_depth = best_depth(profit_draws)", "old margin"),
            ("thin_margin_depth *= 100", "percentage"),
            (
                "thin = extra_profit(depths[:, None], lift_draws, halfway_draws, 0.3)\n"
                "thin_margin_depth = cautious_depth(thin)",
                "cautious",
            ),
        ],
        "9.7": [(STRAIGHT_LINE, "misses the curve"), ("curve_model = model", "no data")],
    }
    other_right_answers = {
        "9.1": ["paid_dollars = 47"],
        "9.2": ["from scipy import stats; chance_of_doubling = stats.norm.sf(np.log(2), 0, 0.5)"],
        "9.3": [
            "pilot_fit = nutpie.sample(compiled.with_data(**model_data(planted[:300])), seed=99, **SETTINGS)"
        ],
        "9.4": ["spread_ratio = round(spread_ratio, 1)", "spread_ratio = 2"],
        "9.6": ["thin_margin_depth = 0.03"],
        "9.5": ["chance_of_loss = 0.25", "chance_of_loss = (profit_draws[100] < 0).mean()"],
    }

    @claim("a lift of 0.45, a halfway of 0.1, and a step of 0.2 at 12 categories")
    def test_the_stated_truth_is_the_recipes(self, lesson):
        assert list(lesson.truth) == approx([LIFT, planted.HALFWAY, planted.STEP])
        recipe_curve = planted.CEILING * lesson.depths / (lesson.depths + planted.HALFWAY)
        assert lesson.true_curve == approx(recipe_curve)

    @claim("They take about $52 of goods and pay about $47")
    def test_from_the_curve_to_the_till(self, run):
        paid = run.solution("9.1")["paid_dollars"]
        assert (paid / 0.9, paid) == approx((52, 47), abs=0.5)

    @claim("A healthy fit claims a step that isn't there", "takes the bend for a bend")
    def test_a_bend_fools_only_the_model_that_cannot_bend(self, lesson):
        assert claims_step(lesson, lesson.straight_fit) and not claims_step(lesson, lesson.stepless_fit)
        low, high = hdi(lesson.stepless_fit, "size_effects")[2]
        assert 0.05 < low < 0.15 < high

    @claim("about minus 0.1 with no discount", "The curve's stay near zero at every depth")
    def test_residuals_fail_the_line_and_pass_the_curve(self, lesson):
        line = lesson.mean_residuals["straight line"]
        assert line[0] == approx(-0.1, abs=0.03) and line.iloc[1:4].min() > 0 > line.iloc[-1]
        assert lesson.curve_miss < 0.04

    @claim("It is about 8%")
    def test_the_prior_allows_a_doubling(self, lesson):
        assert np.mean(lesson.prior["lift"].values > np.log(2)) == approx(0.08, abs=0.02)

    def test_the_prior_of_halfway_runs_from_5_to_50_percent(self, lesson):
        assert np.quantile(lesson.prior["halfway"].values, [0.025, 0.975]) == approx([0.05, 0.5], rel=0.15)

    @claim("the baskets of variety 19 and 11 take the first, and the basket of variety 6 takes the second")
    def test_a_place_of_ten_splits_the_first_baskets_as_described(self, lesson):
        assert lesson.reached.loc[10].iloc[:3].to_dict() == {19: 1, 6: 0, 11: 1}

    @claim("Each truth lies inside its 94% credible interval", "The planted place is found")
    def test_the_planted_curve_and_step_are_recovered(self, lesson):
        for name, value in lesson.truth.items():
            low, high = hdi(lesson.planted_fit, name)
            assert low < value < high
        assert np.all((lesson.band[0] <= lesson.true_curve) & (lesson.true_curve <= lesson.band[1]))
        assert place_probability(lesson.planted_fit).sel(place=planted.PLACE) > 0.94
        assert claims_step(lesson, lesson.planted_fit)

    @claim("no bar passes 0.3")
    def test_no_step_is_claimed_where_none_was_planted(self, lesson):
        assert not claims_step(lesson, lesson.stepless_fit)
        assert place_probability(lesson.stepless_fit).max() < 0.3
        low, high = hdi(lesson.stepless_fit, "lift")
        assert low < LIFT < high

    @mark.parametrize(("step", "seed"), [(0, 1), (planted.STEP, 3)])
    def test_the_rule_is_right_on_fresh_trials(self, lesson, step, seed):
        fit = lesson.fit_to(planted.simulate_baskets(step, np.random.default_rng(seed)))
        assert claims_step(lesson, fit) == (step != 0)

    @claim(
        "No step is claimed, although there is one. The interval runs from almost nothing to well past 0.2"
    )
    def test_a_pilot_cannot_tell(self, run, lesson):
        fit = run.solution("9.3")["pilot_fit"]
        low, high = hdi(fit, "step")
        assert low < 0.05 < planted.STEP < high
        assert not claims_step(lesson, fit)

    @claim("peaks near 47 dollars at 15%", "about the same average depth as the data", "peaks at 10% to 15%")
    def test_trap_discounts_with_no_effect_make_the_hump(self, lesson):
        assert lesson.hump.idxmax() == 15 and lesson.hump.max() == approx(47, abs=0.5)
        assert 3.6 < lesson.hump[15] / lesson.hump[0] < 4
        assert lesson.made_up_hump.idxmax() in (10, 15)
        for hump in (lesson.hump, lesson.made_up_hump):
            assert hump.max() > 2.5 * max(hump[0], hump[40])
        assert lesson.made_up_depth.mean() == approx(lesson.baskets["discount_depth"].mean(), abs=0.01)

    @claim("about twice as spread out")
    def test_small_baskets_have_the_extreme_depths(self, lesson):
        depth, items = lesson.baskets["discount_depth"], lesson.baskets["items"]
        assert depth[items <= 2].std() / depth[items >= 30].std() == approx(2, abs=0.25)

    @mark.parametrize("items", [3, 10, 20])
    @claim("none has the hump")
    def test_baskets_of_one_size_have_no_hump(self, lesson, items):
        alike = lesson.baskets[lesson.baskets["items"] == items]
        means = lesson.mean_by_depth(alike["shelf_value"], alike["discount_depth"])
        assert means.max() < 1.05 * means[0]

    @claim("allows a small one, but not one as large as the planted 0.2", "the lift is small, about 0.1")
    def test_the_grocery_baskets_show_no_step_and_a_small_lift(self, lesson):
        assert not claims_step(lesson, lesson.grocery_fit)
        assert np.abs(hdi(lesson.grocery_fit, "step")).max() < 0.15
        assert draws(lesson.grocery_fit, "lift").mean() == approx(0.1, abs=0.03)
        assert np.ptp(hdi(lesson.grocery_fit, "halfway")) > 0.5

    @claim(
        "expected to add about $1.35 a basket. Up to about 8% off, even the bad case is a gain",
        "truly earns about $1.10",
        "It picks about 4.4% off, as the draws do",
        "pays a few cents for it",
    )
    def test_the_plug_in_rule_prices_as_well_and_caution_costs_cents(self, lesson):
        plug_in, best, cautious = lesson.choices.values()
        assert (plug_in, best) == approx((0.044, 0.044), abs=0.0021)
        assert 0.03 < cautious < best
        earned = lesson.extra_profit(np.array([plug_in, best, cautious]), LIFT, planted.HALFWAY)
        assert earned[:2] == approx([1.1, 1.1], abs=0.01)
        assert 0.005 < earned[1] - earned[2] < 0.08
        row = lesson.expected.argmax()
        assert lesson.expected[row] == approx(1.35, abs=0.05)
        assert lesson.bad[row] < earned[1] < lesson.good[row]
        assert lesson.depths[lesson.bad > 0].max() == approx(0.08, abs=0.007)

    @claim(
        "The trial tried nothing between 0% and 5% off",
        "fits these baskets almost as well. It puts the best depth near 6%, and halves the gain at 2% off",
    )
    def test_the_best_depth_rests_on_the_curves_formula(self, lesson):
        depth, size = lesson.seen["depth"], lesson.seen["size_terms"][:, 1]
        assert np.unique(depth)[:2] == approx([0, 0.05])
        stepped = lesson.planted["variety"].to_numpy() >= planted.PLACE

        def rise(depth, ceiling, halfway, power):
            return ceiling * depth**power / (depth**power + halfway**power)

        def misses(p, power):
            mu = p[0] + p[1] * size + p[2] * stepped + rise(depth, *p[3:], power)
            return (lesson.seen["log_value"] - mu) / (planted.SIGMA * np.exp(planted.SIGMA_SLOPE * size))

        ours, s_shape = (least_squares(misses, [3.7, 1, 0.2, 0.5, 0.1], args=[power]) for power in (1, 1.5))
        assert s_shape.cost - ours.cost < 2  # in log-likelihood
        profit = 40 * np.exp(rise(lesson.depths, *s_shape.x[3:], 1.5)) * (0.4 - lesson.depths) - 16
        assert lesson.depths[profit.argmax()] == approx(0.06, abs=0.005)
        assert profit[20] / lesson.expected[20] == approx(0.5, abs=0.1)

    @claim("It is about one in four", "It is about 3%")
    def test_ten_percent_is_a_gamble_and_a_thin_margin_wants_less(self, lesson):
        at_ten = lesson.extra_profit(0.1, lesson.lift_draws, lesson.halfway_draws)
        assert np.mean(at_ten < 0) == approx(1 / 4, abs=0.04)
        assert lesson.extra_profit(0.1, lesson.lift_draws.mean(), lesson.halfway_draws.mean()) > 0
        thin = lesson.extra_profit(lesson.depths[:, None], lesson.lift_draws, lesson.halfway_draws, 0.3)
        assert lesson.best_depth(thin) == approx(0.03, abs=0.003)

    @claim("fooled about 6% of the time", "The best of thirteen is fooled about a quarter of the time")
    def test_hunting_for_the_best_place_finds_steps_in_noise(self, lesson):
        assert lesson.found[0].mean() == approx(0.06, abs=0.03)
        assert lesson.found.any(axis=0).mean() == approx(0.25, abs=0.06)
