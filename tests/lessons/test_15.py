import arviz as az
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from pytest import approx

from data.recipes import promotions
from tests.lessons.suite import LessonSuite, claim

REFIT = """
delivery_model = regression(delivery, "spend", {})
delivery_fit = pm.sample(model=delivery_model, **SAMPLER)
delivery_effect = slope_draws(delivery_fit, "free_delivery")
"""
NO_DRIFT = """
south = pd.DataFrame({"gap": gap["south"], "after": after * 1.0})
south_model = regression(south, "gap", ["after"])
south_fit = pm.sample(model=south_model, **SAMPLER)
"""


def draws_of(fit, name):
    return az.extract(fit)[name].values


def holds(draws, value):
    low, high = az.hdi(draws, prob=0.94)
    return low < value < high


class TestLesson15(LessonSuite):
    number = "15"
    wrong_answers = {
        "15.1": [
            ("banded_effect = band_means[1] - band_means[0]", "ten numbers"),
            ("banded_effect *= -1", "sign"),
            ("banded_effect = customers.groupby('coupon')['spend'].mean().diff()[1]", "raw gap"),
        ],
        "15.2": [
            ("adjust_for = ['distance']", "back-door"),
            ("adjust_for = ['distance', 'household', 'orders']", "mediator"),
            ("adjust_for = ['distance', 'household', 'rating']", "collider"),
            ("adjust_for = ['distance', 'size']", "size"),
        ],
        "15.3": [
            (REFIT.format(["free_delivery", "distance", "household", "rating"]), "collider"),
            ("delivery_effect = delivery_effect.mean()", "all the draws"),
            ("delivery_effect = az.extract(delivery_fit)['per_km'].values", "which parameter"),
            ("delivery_model, delivery_fit = adjusted_model, adjusted_fit", "observed data"),
        ],
        "15.4": [
            ("highest_cost = np.quantile(0.25 * coupon_effect, 0.9)", "other tail"),
            ("highest_cost = 0.25 * coupon_effect.mean()", "average"),
            ("highest_cost *= 4", "25%"),
        ],
        "15.5": [
            ("placebo_effect = least_squares(comparison, 'earnings_1975', ['trained'])[0]", "raw gap"),
            ("placebo_effect = least_squares(comparison, 'earnings_1975', ['trained'])", "Keep one"),
        ],
        "15.6": [
            (NO_DRIFT, "no drift"),
            ("south_model, south_fit = north_model, north_fit", "observed data"),
        ],
        "15.7": [
            ("direct_effect = mailing_gain.mean()", "whole effect"),
            ("direct_effect = mailing_gain", "one number"),
            ("direct_effect *= -1", "sign"),
        ],
    }
    other_right_answers = {
        "15.1": ["banded_effect = 18"],
        "15.2": ["adjust_for = {'household', 'distance'}"],
        "15.3": [REFIT.format(["household", "free_delivery", "distance"])],
        "15.4": ["highest_cost = round(np.percentile(coupon_effect, 10) / 4, 1)"],
        "15.5": ["placebo_effect = -1384"],
        "15.7": ["direct_effect = 3"],
    }

    @claim("its true causal effect is $15", "The gap is $57", "It is about $18", "The estimate is about $17")
    def test_adjusting_for_the_confounder_recovers_the_truth(self, run, lesson):
        assert lesson.TRUE_EFFECT == 15
        assert lesson.customers.groupby("coupon")["spend"].mean().diff()[1] == approx(57, abs=0.5)
        assert run.solution("15.1")["banded_effect"] == approx(18, abs=0.5)
        assert lesson.coupon_effect.mean() == approx(17, abs=0.5) and holds(lesson.coupon_effect, 15)

    def test_the_posterior_agrees_with_statsmodels(self, lesson):
        classical = smf.ols("spend ~ coupon + usual", lesson.customers).fit()
        assert lesson.coupon_effect.mean() == approx(classical.params["coupon"], abs=0.25)
        assert lesson.coupon_effect.std() == approx(classical.bse["coupon"], rel=0.08)

    @claim("the coupon seems to lose $15. That model also fits best", "leaves only the direct $3")
    def test_trap_the_best_fit_has_the_wrong_sign(self, lesson):
        fits = {
            name: lesson.least_squares(lesson.customers, "spend", ["coupon", *others])
            for name, others in lesson.CHOICES.items()
        }
        assert (fits["everything"][0], fits["usual, visits"][0]) == approx((-15, 3), abs=0.5)
        assert min(fits, key=lambda name: fits[name][1].std()) == "everything"
        assert np.corrcoef(fits["nothing"][1], lesson.customers["usual"])[0, 1] > 0.4

    @claim(
        "Only `usual` centres on the truth",
        "Three choices cancel a campaign that earns $1.75 a customer",
        "25% of $55, so it would go on mailing at any cost up to about $14. A coupon really brings in $3.75",
    )
    def test_wrong_adjustments_miss_in_every_mailing(self, lesson):
        effects = pd.DataFrame(
            {
                name: [
                    lesson.least_squares(t, "spend", ["coupon", *others])[0] for t in lesson.mailings[:100]
                ]
                for name, others in lesson.CHOICES.items()
            }
        )
        assert effects["usual"].mean() == approx(15, abs=1)
        assert (effects.drop(columns="usual") - 15).abs().min().min() > 7
        assert (effects.max() < 8).sum() == 3
        assert 0.25 * effects["nothing"].mean() == approx(14, abs=0.65)

    @claim("It agrees with the adjusted regression", "The interval is a little wider", "it is worth about $3")
    def test_the_intervention_gives_the_whole_effect(self, run, lesson):
        assert run.solution("15.7")["direct_effect"] == approx(3, abs=0.5)
        assert lesson.mailing_gain.mean() == approx(lesson.coupon_effect.mean(), abs=1)
        assert 1 < lesson.mailing_gain.std() / lesson.coupon_effect.std() < 1.35

    @claim("The effect is about $24, and the simulation's truth is $25. The raw gap is $53")
    def test_free_delivery(self, run, lesson):
        assert run.solution("15.3")["delivery_effect"].mean() == approx(24, abs=0.6)
        assert promotions.ORDERS_FROM_FREE_DELIVERY * promotions.DOLLARS_PER_ORDER == 25
        assert lesson.delivery.groupby("free_delivery")["spend"].mean().diff()[1] == approx(53, abs=0.5)

    @claim("It is about $3.45. The posterior mean alone would allow $4.20")
    def test_a_cautious_price(self, run, lesson):
        assert run.solution("15.4")["highest_cost"] == approx(3.45, abs=0.1)
        assert 0.25 * lesson.coupon_effect.mean() == approx(4.2, abs=0.07)

    @claim(
        "The experiment says +$1,794",
        "seem to have lost $8,498. Adjusting for eight columns gives +$699",
        "removed about nine tenths of the error. What is left, about $1,100",
        "earned nine times as much",
        "it rests on 445 people",
        "cost $1,384 before it began",
    )
    def test_the_answer_key(self, run, lesson):
        key, raw, adjusted = (
            lesson.least_squares(t, "earnings_1978", x)[0] for t, x in lesson.studies.values()
        )
        assert (key, raw, adjusted) == approx((1794, -8498, 699), abs=0.5)
        assert (key - adjusted) / (key - raw) == approx(0.1, abs=0.01)
        assert [draws.mean() for draws in lesson.training_effect.values()] == approx([key, adjusted], abs=70)
        before = lesson.people.groupby("group")["earnings_1975"].mean()
        assert before["survey"] / before["trainee"] == approx(9, abs=0.2) and len(lesson.experiment) == 445
        assert run.solution("15.5")["placebo_effect"] == approx(-1384, abs=0.5)

    @claim("The same columns now give from about $1,500 to $2,300, on either side of the experiment")
    def test_overlap_mends_much_of_the_error(self, lesson):
        table, predictors = lesson.studies["Survey, adjusted"]
        effects = [
            lesson.least_squares(table[table["earnings_1975"] < limit], "earnings_1978", predictors)[0]
            for limit in [2000, 5000, 10_000]
        ]
        assert (min(effects), max(effects)) == approx((1500, 2300), abs=50)

    @claim(
        "Its true lift is 0.08",
        "promoted against others gives 0.35",
        "after against before gives 0.18",
        "There the change in the gap is 0.18",
        "back near 0.08, with an interval almost twice as wide",
    )
    def test_difference_in_differences(self, run, lesson):
        def change(values):
            return values[lesson.after].mean() - values[~lesson.after].mean()

        assert lesson.gap["north"][lesson.after].mean() == approx(0.35, abs=0.005)
        assert [change(lesson.weekly[1]["north"]), change(lesson.gap["south"])] == approx(
            [0.18] * 2, abs=0.005
        )
        north, south = draws_of(lesson.north_fit, "lift"), run.solution("15.6")["south_lift"]
        assert promotions.LIFT == 0.08 and holds(north, 0.08) and holds(south, 0.08)
        assert south.std() / north.std() == approx(1.8, abs=0.2)

    @claim("Two-stage least squares gives −0.82, and the posterior is close to that", "still holds −0.52")
    def test_storms_as_an_instrument(self, lesson):
        slopes = [
            lesson.least_squares(lesson.fish, "log_quantity", [price, *lesson.DAYS])[0]
            for price in ["log_price", "storm_price"]
        ]
        assert slopes == approx([-0.52, -0.82], abs=0.005)
        elasticity = draws_of(lesson.fish_fit, "elasticity")
        assert elasticity.mean() == approx(-0.82, abs=0.1) and holds(elasticity, -0.52)
