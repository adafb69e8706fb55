import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from pytest import approx

from helpers.scores import coverage, crps
from tests.lessons.suite import LessonSuite, claim

SIZES = ["small %", "middle %", "large %"]
BOOTSTRAP = "mae_interval = np.quantile({}, [0.03, 0.97])"
ONE_SIGMA = """
with pm.Model() as items_model:
    mean = pm.Normal("a", 3, {sd}) + pm.Normal("b", 1, 0.3) * log_size
    pm.LogNormal("y", mean, pm.HalfNormal("s", 0.5), observed=counted["amount"])
"""
NO_POOLING = """
with pm.Model() as trolley_model:
    own = pm.Normal("own", 2, 5, shape=len(early_households))
    pm.Normal("y", own[early_position], pm.HalfNormal("s", 1), observed=early["log_items"])
"""
FIT = "{0}_fit = pm.sample(model={0}_model, chains=4, nuts_sampler='nutpie', random_seed=SEED)"


@pytest.fixture(scope="class")
def card(lesson):
    return lesson.scorecard(lesson.forecasts, lesson.test)


@pytest.mark.filterwarnings("always:Estimated shape parameter")  # the lesson shows and explains it
class TestLesson07(LessonSuite):
    number = "07"
    wrong_answers = {
        "7.1": [
            ("crps_by_hand = lambda d, y: abs(d - y).mean() - abs(d - d).mean() / 2", "missing or zero"),
            ("crps_by_hand = lambda d, y: abs(d - y).mean() - abs(d[:, None] - d).mean()", "half"),
            ("crps_by_hand = lambda d, y: abs(d - y).mean() + abs(d[:, None] - d).mean() / 2", "subtracted"),
        ],
        "7.2": [
            ("mean_dollars = np.exp(log_draws.mean())", "long tail"),
            ("median_dollars = np.median(log_draws)", "log scale"),
        ],
        "7.3": [
            ("holds = np.quantile(forecasts['pooled'], 0.9)", "one number"),
            ("holds = np.quantile(forecasts['pooled'], 0.9, axis=0)", "other axis"),
            ("holds = np.quantile(forecasts['pooled'], 0.95, axis=1)", "two-sided"),
            ("holds = np.quantile(forecasts['log'], 0.9, axis=1)", "pooled draws"),
            ("holds = holds[:, None]", "extra axis"),
            ("share_covered = 1 - share_covered", "not covered"),
        ],
        "7.4": [
            ("elpd_in_thousands = (pointwise['normal'] - np.log(1000)).sum()", "sign"),
            ("elpd_in_thousands = pointwise['normal'].sum() + np.log(1000)", "each one"),
            ("elpd_in_thousands = pointwise['normal'].sum() / 1000", "not dollars"),
        ],
        "7.5": [
            (BOOTSTRAP.format("rng.choice(absolute_errors, (2000, len(test))).mean(axis=1)"), "not baskets"),
            (BOOTSTRAP.format("resampled[:, 0] / len(errors)"), "per household"),
            (BOOTSTRAP.format("rng.choice(errors['sum'] / errors['size'], (2000, 100)).mean(1)"), "alike"),
        ],
        "7.6": [
            (ONE_SIGMA.format(sd=10), "Under your priors"),
            (ONE_SIGMA.format(sd=0.5) + FIT.format("items"), "Does σ depend"),
        ],
        "7.7": [
            (NO_POOLING + FIT.format("trolley"), "hardly pooled"),
            ("trolley_fit = log_fit", "observed data"),
        ],
    }
    other_right_answers = {
        "7.1": ["crps_by_hand = lambda d, y: abs(d - y).mean() - abs(d[:, None] - d).sum() / 999_000 / 2"],
        "7.2": ["median_dollars, mean_dollars = np.exp(3), np.exp(3 + 0.8**2 / 2)"],
        "7.3": [
            "holds = np.sort(forecasts['pooled'])[:, 900]; share_covered = (test['amount'] <= holds).mean()",
            "holds, share_covered = holds.round(2), round(share_covered, 2)",
        ],
        "7.5": [
            BOOTSTRAP.format(
                "[np.divide(*errors.iloc[rng.integers(100, size=100)].sum()) for _ in range(2000)]"
            )
        ],
    }

    @claim("each basket of 801 households", "we pick 100 households at random")
    def test_the_split_is_by_time_and_strangers_are_strangers(self, lesson):
        assert lesson.baskets["household"].nunique() == 801
        assert lesson.train["household"].nunique() == lesson.stranger_test["household"].nunique() == 100
        assert lesson.train["week"].max() < lesson.test["week"].min()
        assert not set(lesson.strangers) & set(lesson.households)

    @claim("A forecast never looks at the `observed` values")
    def test_a_forecast_never_looks_at_the_amounts(self, lesson):
        rows = lesson.test.head(50)
        honest, altered = (
            lesson.forecast(lesson.pooled_fit, lesson.pooled_model(version, lesson.households))
            for version in [rows, rows.assign(amount=1.0, log_amount=0.0)]
        )
        np.testing.assert_array_equal(honest, altered)

    @claim(
        "nearly every small basket, about 90% of large ones, and only three in four full trolleys",
        "more than one draw in six is negative",
    )
    def test_the_normal_model_fails_by_size_but_not_overall(self, lesson, card):
        draws, amounts, normal = lesson.forecasts["normal"], lesson.test["amount"], card.loc["normal"]
        assert coverage(draws, amounts) == approx(0.94, abs=0.025)
        assert normal["small %"] > 98.5 and normal["large %"] == approx(90, abs=1.5)
        assert coverage(draws[lesson.trolleys], amounts[lesson.trolleys]) == approx(0.75, abs=0.05)
        assert 100 / 6 < normal["negative %"] < 20

    @claim("The errors fall by about a third. But the negative draws remain")
    def test_more_columns_shrink_the_errors_and_keep_the_shape(self, card):
        ratios = (card.loc["more columns"] / card.loc["normal"])[["MAE $", "CRPS $"]]
        assert ratios.to_numpy() == approx(2 / 3, abs=0.05)
        assert card.loc["more columns", "negative %"] > 15 and card.loc["more columns", "small %"] > 98.5

    @claim("The one who claims the true sd", "the CRPS is just the MAE")
    def test_the_honest_forecaster_wins(self, lesson):
        amounts = lesson.simulated_amounts
        sure, honest, vague = (
            crps(lesson.rng.normal(50, sd, (2000, 500)), amounts).mean() for sd in [0, 10, 30]
        )
        assert honest < 0.8 * min(sure, vague)
        assert sure == approx(np.abs(amounts - 50).mean())

    @claim(
        "the small baskets fall outside their intervals too often",
        "coverage is close to 94% in every third. The MAE barely moved",
    )
    def test_each_mend_does_what_the_text_says(self, card):
        assert card["CRPS $"].is_monotonic_decreasing
        assert card.loc["log", "small %"] < 89 and card.loc["log", "large %"] > 99
        assert card.loc["varying noise", SIZES].to_numpy() == approx(94, abs=2.5)
        gain = 1 - card.loc["varying noise"] / card.loc["log"]
        assert gain["MAE $"] < 0.04 and gain["CRPS $"] > 0.12

    @claim("They also scatter more where `price_spread` is high", "The scatter is now even")
    def test_only_one_sigma_fails_by_price_spread(self, lesson):
        uncertain = (lesson.test["price_spread"] > lesson.test["price_spread"].quantile(2 / 3)).to_numpy()

        def scatter_ratio(name):
            logs = np.log(lesson.forecasts[name])
            residuals = (lesson.test["log_amount"] - logs.mean(axis=1)) / logs.std(axis=1)
            return residuals[uncertain].std() / residuals[~uncertain].std()

        assert scatter_ratio("log") > 2 and scatter_ratio("varying noise") == approx(1, abs=0.2)

    @claim("No interval reaches below zero", "Its intervals are not too narrow for small and middle baskets")
    def test_the_pooled_model_is_the_best_of_ours_and_covers(self, lesson, card):
        assert card["MAE $"].idxmin() == card["CRPS $"].idxmin() == "pooled"
        assert card.loc["pooled", SIZES].between(92, 97.5).all()
        assert lesson.forecasts["pooled"].min() > 0

    @claim(
        "With an sd of 1, about a tenth of the baskets cost over $1,000",
        "With 0.2, fewer than one in a hundred do",
        "That predictor's log has an sd of about 1.2",
    )
    def test_the_priors_in_dollars(self, lesson):
        assert np.mean(lesson.by_sd[1] > 1000) == approx(0.1, abs=0.02)
        assert np.mean(lesson.by_sd[0.2] > 1000) < 0.01 and np.mean(lesson.pooled_prior > 1000) < 0.015
        assert lesson.train["log_typical_value"].std() == approx(1.2, abs=0.05)

    @claim("about $33, and probably lies between $23 and $47", "the median rises by about a tenth")
    def test_the_opening_basket_is_forecast(self, lesson):
        assert np.quantile(lesson.first_bill, [0.03, 0.5, 0.97]) == approx([23, 33, 47], rel=0.06)
        assert np.median(lesson.second_bill) == approx(36, abs=1.3)
        assert np.median(lesson.second_bill) / np.median(lesson.first_bill) == approx(1.1, abs=0.05)
        assert lesson.offsets.loc[lesson.waiting["household"].item(), "pooled"] > 0.04

    @claim("σ's slope is negative", "One household's baskets differ more than households do")
    def test_the_learners_models(self, run):
        assert run.solution("7.6")["items_fit"].posterior["sigma_slope"].max() < 0
        sds = run.solution("7.7")["trolley_fit"].posterior.mean()
        assert sds["within"] > 1.2 * sds["between"]

    @claim(
        "On the same columns, our lead is 4% to 5%, and its interval lies only just above zero",
        "intervals hold fewer than 91% of the baskets at every size",
    )
    def test_the_race_on_equal_inputs(self, lesson):
        assert set(lesson.FEATURES) == {*lesson.PREDICTORS, *lesson.NOISE_PREDICTORS}
        gain = lesson.crps_gain(lesson.forecasts["varying noise"], lesson.boosted, lesson.test)
        assert np.median(gain) == approx(0.045, abs=0.008) and 0 < np.quantile(gain, 0.03) < 0.02
        assert (lesson.coverage_by_size(lesson.boosted, lesson.test) < 0.91).all()

    @claim("Knowing the discount lowers the CRPS by about 7%. That is more than our lead")
    def test_what_the_discount_gives_away(self, lesson):
        assert np.median(lesson.crps_gain(lesson.hinted, lesson.blind, lesson.test)) == approx(0.07, abs=0.01)

    @claim("age and promotion add next to nothing", "τ is about 0.08, so households differ by about 8%")
    def test_the_coefficients_as_read(self, lesson):
        slopes = lesson.means["slopes"].to_series()
        assert slopes.abs().idxmax() == "log_typical_value" and slopes["discount_depth"] < -0.1
        assert slopes["log_items"] < 0
        assert (slopes[["age", "promotion"]].abs() < 0.01).all()
        assert list(np.sign(lesson.means["sigma_slopes"])) == [-1, 1]
        assert lesson.means["tau"].item() == approx(0.08, abs=0.005)

    @claim("It is strongest where the evidence is weakest", "Some households move outwards")
    def test_pooling_shrinks_most_where_baskets_are_few(self, lesson):
        offsets = lesson.offsets
        pull = offsets["alone"].abs() - offsets["pooled"].abs()
        assert offsets["pooled"].std() < 0.8 * offsets["alone"].std()
        assert pull.idxmax() == offsets["baskets"].idxmin()
        assert (pull < -0.01).any()

    @claim("The tall spikes are baskets with an uncertain typical value")
    def test_the_pooled_picture_as_read(self, lesson):
        lower, median, upper = np.quantile(lesson.forecasts["pooled"], [0.03, 0.5, 0.97], axis=1)
        spikes = upper > 4 * median
        spread = lesson.test["price_spread"]
        assert spikes.any() and (spread[spikes] > spread.quantile(0.75)).all()
        missed = ~lesson.test["amount"].between(lower, upper)
        on_the_left = median < 50
        assert on_the_left.mean() > 0.7
        assert on_the_left[missed].mean() == approx(on_the_left.mean(), abs=0.12)

    @claim("Coverage is near 94% for middle and large baskets, and too high for small ones")
    def test_strangers_get_wider_intervals_that_hold(self, lesson):
        small, *larger = lesson.coverage_by_size(lesson.stranger_draws, lesson.stranger_test)
        assert 0.96 < small < 0.99 and larger == approx([0.94, 0.94], abs=0.015)
        large = lesson.test[lesson.trolleys]
        model = lesson.pooled_model(large, lesson.households)
        known, unknown = (
            lesson.forecast(lesson.pooled_fit, model, sample_vars=names).std(axis=1).mean()
            for names in [["y"], ["household_intercept", "y"]]
        )
        assert unknown > 1.1 * known

    @claim(
        "beat the normal one by over 5,000",
        "is about 2,000. The uncorrected table showed more than twice that",
        "Each gain is over twice its `se`",
        "one $961 basket",
        "makes up over a third of that gain",
        "the elpd is nearly +2,000",
        "Only a handful are marked",
    )
    def test_the_loo_trap_doubles_the_gain(self, lesson):
        raw, gains = lesson.pointwise.sum(), lesson.steps.sum()
        assert raw["log"] - raw["normal"] == approx(5300, abs=250)
        assert 1800 < gains["log"] < min(2300, (raw["log"] - raw["normal"]) / 2)
        largest = lesson.steps["log"].idxmax()
        assert lesson.scored["amount"].iloc[largest] == approx(961, abs=1)
        assert lesson.steps["log"][largest] > gains["log"] / 3
        assert (gains > 2 * lesson.steps.std() * len(lesson.steps) ** 0.5).drop("normal").all()
        in_thousands = raw["normal"] + len(lesson.scored) * np.log(1000)
        assert in_thousands == approx(1940, abs=60) and in_thousands > raw.max()
        assert all((result.pareto_k > result.good_k).sum() <= 8 for result in lesson.loos.values())

    @claim("`pm.LogNormal` of the amount itself, whose density is already per dollar")
    def test_the_correction_is_what_a_lognormal_likelihood_gives(self, lesson):
        rows = lesson.scored.head(200)
        with pm.Model(coords={"predictor": lesson.PREDICTORS}) as model:
            slopes = pm.Flat("slopes", dims="predictor")
            mu = pm.Flat("intercept") + lesson.scaled(rows, lesson.PREDICTORS) @ slopes
            pm.LogNormal("y", mu, pm.HalfFlat("sigma"), observed=rows["amount"])
        fit = pm.compute_log_likelihood(lesson.thin(lesson.log_fit), model=model, progressbar=False)
        direct = az.loo(fit, pointwise=True).elpd_i.to_numpy()
        assert lesson.per_dollar["log"].head(200).to_numpy() == approx(direct, abs=1e-6)

    @claim(
        "They are about $20 and $28",
        "more than a quarter short",
        "About nine bills in ten are covered",
        "about a dollar wide, about a fifth of the MAE",
    )
    def test_the_solutions_figures(self, lesson, card):
        dollars = np.exp(lesson.log_draws)
        assert (np.median(dollars), dollars.mean()) == approx((20, 28), abs=1.3)
        holds = np.quantile(lesson.forecasts["pooled"], 0.9, axis=1)
        assert np.median(dollars) < 0.75 * dollars.mean()
        assert np.mean(lesson.test["amount"] <= holds) == approx(0.9, abs=0.025)
        picked = lesson.rng.choice(lesson.errors.to_numpy(), size=(2000, 100)).sum(axis=1)
        width = np.ptp(np.quantile(picked[:, 0] / picked[:, 1], [0.03, 0.97]))
        assert width == approx(1, abs=0.15)
        assert width / card.loc["pooled", "MAE $"] == approx(0.2, abs=0.04)

    @claim("its CRPS is about $4.00. That is level with the default trees")
    def test_the_first_guess_alone_matches_the_default_trees(self, lesson):
        rows = pd.concat([lesson.train, lesson.test])
        guess = rows["typical_value"] * (1 - rows["discount_depth"])
        tenth = pd.qcut(rows["price_spread"], 10, labels=False)
        past_errors = (rows["amount"] / guess)[lesson.train.index].groupby(tenth)
        factors = past_errors.quantile(np.linspace(0.001, 0.999, 500)).unstack()
        draws = (
            factors.loc[tenth[lesson.test.index]].to_numpy() * guess[lesson.test.index].to_numpy()[:, None]
        )
        score, trees = (crps(each, lesson.test["amount"]).mean() for each in (draws, lesson.boosted))
        assert score == approx(4, abs=0.05) and score == approx(trees, rel=0.02)

    @claim("It is a tie: the interval of the gain includes zero")
    def test_hinted_trees_draw_level_but_undercover(self, lesson, card):
        hinted = lesson.scorecard({"hinted": lesson.hinted}, lesson.test).loc["hinted"]
        for score in ["MAE $", "CRPS $"]:
            assert hinted[score] == approx(card.loc["pooled", score], rel=0.03)
        gain = lesson.crps_gain(lesson.forecasts["pooled"], lesson.hinted, lesson.test)
        assert np.quantile(gain, 0.03) < 0 < np.quantile(gain, 0.97)
        assert hinted["small %"] < 91 and hinted["middle %"] < 91

    @claim(
        "The 50% interval holds too much and the 99% interval too little",
        "a small fraction of its typical value, or several times it",
    )
    def test_the_errors_have_heavy_tails(self, lesson):
        draws, amounts = lesson.forecasts["pooled"], lesson.test["amount"]
        assert coverage(draws, amounts, 0.5) > 0.53 and coverage(draws, amounts, 0.99) < 0.99
        surprising = lesson.scored.iloc[lesson.surprising]
        assert not (surprising["amount"] / surprising["typical_value"]).between(0.1, 5).any()
