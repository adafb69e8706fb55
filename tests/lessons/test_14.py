import numpy as np
from pytest import approx
from scipy import stats
from scipy.special import expit

from coursekit.author.run import run_code
from helpers.health import health
from tests.lessons.suite import LessonSuite, claim

FIXED_PRIOR = """
with pm.Model() as driver_model:
    own = pm.Gamma("own", 2, 50, shape=40)
    pm.Poisson("y", own * drivers["deliveries"].to_numpy(), observed=drivers["complaints"])
    driver_fit = pm.sample(**SAMPLER)
"""
LOG_NORMAL_RATES = """
with pm.Model() as driver_model:
    logs = pm.Normal("mean", -3, 1) + pm.HalfNormal("spread", 1) * pm.Normal("z", shape=40)
    own = pm.Deterministic("own", pm.math.exp(logs))
    pm.Poisson("y", own * drivers["deliveries"].to_numpy(), observed=drivers["complaints"])
    driver_fit = pm.sample(target_accept=0.9, **SAMPLER | {"draws": 3000})
driver_rates = driver_fit.posterior["own"].mean(["chain", "draw"]).round(3)
"""
CENTRED = """
with pm.Model() as lift_model:
    true = pm.Normal("true", pm.Normal("mean", 0, 10), pm.HalfNormal("spread", 5), shape=8)
    pm.Normal("y", true, standard_errors, observed=measured)
    lift_fit = pm.sample(**SAMPLER)
"""
ONE_SLOPE_FOR_ALL = """
from_sale = draws["mean_slope"].values * np.log(0.8)
stranger_chance = expit(new_tastes + from_sale).mean()
sale_interval = np.quantile(from_sale, [0.03, 0.97])
"""


def log_loss(lesson, chances):
    return -stats.bernoulli.logpmf(lesson.test["nabisco"], chances).mean()


class TestLesson14(LessonSuite):
    number = "14"
    wrong_answers = {
        "14.2": [
            ("chance_top_ten = products.index.isin(pooled_top.index)", "0 or 1"),
            ("chance_top_ten = (rate_draws > tenth_best).mean(axis=1)", "sum to 10"),
            ("chance_top_ten = (np.argsort(-rate_draws, axis=0) < 10).mean(axis=1)", "`argsort`"),
        ],
        "14.3": [
            ("driver_rates = drivers['complaints'] / drivers['deliveries']", "raw rates"),
            ("driver_rates = np.full(40, driver_rates.mean())", "shrunk too much"),
            (FIXED_PRIOR, "fixed prior"),
        ],
        "14.4": [("branch_lifts = measured", "measurements"), (CENTRED, "non-centred")],
        "14.5": [
            (
                "stranger_chance = expit(draws['mean_taste'] + draws['mean_slope'] * np.log(0.8)).mean()",
                "average household",
            ),
            ("stranger_chance = new_chances.mean()", "usual price"),
            (ONE_SLOPE_FOR_ALL, "slope of their own"),
            ("sale_interval = np.quantile(new_tastes + from_sale, [0.03, 0.97])", "whole log-odds"),
            ("sale_interval = np.quantile(new_slopes, [0.03, 0.97])", "are slopes"),
            ("sale_interval = np.quantile(new_slopes, [0.03, 0.97]) * np.log(0.8)", "lower end first"),
        ],
        "14.1": [
            ("newcomer_rate = 1 / 4", "raw rate"),
            ("newcomer_rate = (prior_yes / (prior_yes + prior_no)).mean()", "typical rate"),
        ],
    }
    other_right_answers = {
        "14.2": ["chance_top_ten = (stats.rankdata(-rate_draws, axis=0) <= 10).mean(axis=1).round(2)"],
        "14.3": [LOG_NORMAL_RATES],
        "14.4": ["branch_lifts = branch_lifts.round(1).values.tolist()"],
        "14.5": ["stranger_chance, sale_interval = round(stranger_chance, 2), sale_interval.round(1)"],
    }

    @claim("They fall by more than half", "These ten sell more later than the raw ten, and about as much as")
    def test_trap_winners_curse(self, lesson):
        raw_later, pooled_later = (
            top["later_sales"].mean() / 1000 for top in (lesson.raw_top, lesson.pooled_top)
        )
        assert raw_later < lesson.raw_top["raw"].mean() / 2
        assert pooled_later > 1.15 * raw_later
        assert pooled_later == approx(lesson.pooled_top["pooled"].mean(), abs=0.015)

    @claim("from almost no sales to about three in ten views", "the true rates from Beta(3, 57)")
    def test_the_shared_prior_is_recovered(self, lesson):
        assert np.quantile(lesson.prior_rates, [0.03, 0.97]) == approx([0, 0.3], abs=0.04)
        for draws, truth in [(lesson.prior_yes, 3), (lesson.prior_no, 57)]:
            assert np.quantile(draws, 0.05) < truth < np.quantile(draws, 0.95)

    @claim("Most of our chosen ten are more likely out than in")
    def test_ranks_are_unsure(self, run, lesson):
        assert np.sum(run.solution("14.2")["chance_top_ten"][lesson.pooled_top.index] < 0.5) > 5

    @claim("about 15% more than the raw rate, and a little more than the best minimum", "gains nothing")
    def test_pooling_over_many_catalogues(self, lesson):
        assert lesson.uneven["pooled"].mean() / lesson.uneven["raw"].mean() == approx(1.15, abs=0.02)
        assert lesson.gain.mean() > 10 * lesson.gain.sem()
        assert lesson.even["pooled"].mean() == approx(lesson.even["raw"].mean(), abs=0.2)

    @claim("leads by about four times `dse`", "Full pooling's U shape")
    def test_comparison_and_loo_pit(self, lesson):
        full = lesson.comparison.loc["full pooling"]
        assert -full["elpd_diff"] / full["dse"] == approx(4, abs=0.6)
        in_tails = {name: np.mean(abs(ranks - 0.5) > 0.4) for name, ranks in lesson.ranks.items()}
        assert in_tails["partial pooling"] == approx(0.2, abs=0.06) and in_tails["full pooling"] > 0.3

    @claim("The pooled rates spread less than the raw ones, and no driver keeps a rate of zero")
    def test_drivers(self, run, lesson):
        raw = lesson.drivers["complaints"] / lesson.drivers["deliveries"]
        pooled = run.solution("14.3")["driver_rates"].values
        assert pooled.std() < 0.85 * raw.std() and raw.min() == 0 and pooled.min() > 0.01

    @claim("takes an even chance down to 38%", "a town where most never switch")
    def test_household_priors(self, lesson):
        assert expit(-5 * np.log(1.1)) == approx(0.38, abs=0.005)
        low, high = np.quantile(lesson.never_switch, [0.03, 0.97])
        assert low < 0.2 and high > 0.65

    @claim("The ESS is still far below 400", "The centred draws stop short of the bottom")
    def test_trap_only_the_non_centred_form_is_healthy(self, lesson):
        assert health(lesson.centred_fit).ess < 250 and health(lesson.careful_fit).ess < 250
        assert lesson.centred["slope_spread"].min() > 10 * lesson.draws["slope_spread"].min()

    @claim("every curve falls with price")
    def test_household_curves(self, lesson):
        assert (np.diff(lesson.curves, axis=0) < 0).all()

    @claim("The star branch's 12% shrinks to about 5%")
    def test_eight_branches(self, run):
        assert run.solution("14.4")["branch_lifts"].values[0] == approx(5, abs=0.5)

    @claim("scores 0.36, and plug-in 0.39", "The own share scores 0.38")
    def test_averaging_beats_plugging_in(self, lesson):
        scores = lesson.log_loss
        assert list(scores["mean"][["posterior", "plug-in", "own share"]]) == approx(
            [0.36, 0.39, 0.38], abs=0.006
        )
        assert (scores["gap low"][["plug-in", "one line"]] > 0).all()

    @claim("Share and price ties with the multilevel model", "a coin toss scores 0.69")
    def test_a_regression_with_the_same_inputs_ties(self, lesson):
        rival = lesson.log_loss.loc["share and price"]
        assert rival["gap low"] < -0.005 and rival["gap high"] > 0.005
        assert log_loss(lesson, 0.5) == approx(0.69, abs=0.005)

    @claim("it forecasts too low at the highest prices")
    def test_the_miss_at_high_prices(self, lesson):
        highest = lesson.test["price_ratio"] > lesson.test["price_ratio"].quantile(5 / 6)
        assert (lesson.test["nabisco"] - lesson.forecasts["posterior"])[highest].mean() > 0.03

    @claim("no other amount of smoothing does noticeably better")
    def test_the_own_share_is_a_fair_rival(self, lesson):
        households, own = lesson.test["household"], lesson.log_loss.loc["own share", "mean"]
        for extra in np.linspace(0.05, 2, 40):
            assert log_loss(lesson, (lesson.chosen[households] + extra) / (5 + 2 * extra)) > own - 0.001

    @claim("moves by about a tenth", "The slopes' spread about halves", "The forecasts hardly move")
    def test_prior_sensitivity(self, lesson):
        for name, scale, ratio in [("taste_spread", 3, 0.9), ("slope_spread", 2, 0.46)]:
            spread = lesson.draws[name].values
            weights = np.exp(-1.5 * (spread / scale) ** 2)
            assert np.average(spread, weights=weights) / spread.mean() == approx(ratio, abs=0.08)
            loss = log_loss(lesson, lesson.chance_draws @ weights / weights.sum())
            assert loss == approx(lesson.log_loss.loc["posterior", "mean"], abs=0.004)

    @claim("A stranger is about a coin toss", "The chance is about 70%", "would be at about 90%")
    def test_strangers(self, run, lesson):
        assert lesson.new_chances.mean() == approx(0.5, abs=0.07)
        assert np.mean(abs(lesson.new_chances - 0.5) > 0.4) > 0.55
        assert run.solution("14.5")["stranger_chance"] == approx(0.7, abs=0.03)
        average = expit(lesson.draws["mean_taste"].mean() + lesson.draws["mean_slope"].mean() * np.log(0.8))
        assert float(average) == approx(0.9, abs=0.03)

    @claim("The sale adds from about 0.8 to 3.2", "the interval would be less than half as wide")
    def test_what_a_sale_adds_for_a_stranger(self, run, lesson):
        interval = run.solution("14.5")["sale_interval"]
        assert interval == approx([0.8, 3.2], abs=0.2)
        assert (
            np.ptp(np.quantile(lesson.draws["mean_slope"] * np.log(0.8), [0.03, 0.97])) < np.ptp(interval) / 2
        )

    def test_the_chance_alone_is_still_checked(self, run):
        check = 'check("14.5", {}, fit=household_fit)'
        assert ": correct." in run_code(check.format("stranger_chance"), dict(run.solution("14.5")))
        assert ": not yet." in run_code(check.format("0.9"), dict(run.solution("14.5")))

    @claim("the posterior gains nothing on plug-in", "comes out ahead, by an amount that could be luck")
    def test_packing(self, lesson):
        cheap, dear = (lesson.packing.loc[(f"${cost} refund", "plug-in")] for cost in (1, 20))
        assert cheap["mean"] == approx(lesson.packing.loc[("$1 refund", "posterior"), "mean"], abs=0.005)
        assert dear["mean"] > lesson.packing.loc[("$20 refund", "posterior"), "mean"]
        assert dear["gap low"] < 0 < dear["gap high"]

    @claim("It is about 7%, far from the raw 25%")
    def test_a_new_product(self, run):
        assert run.solution("14.1")["newcomer_rate"] == approx(0.07, abs=0.005)
