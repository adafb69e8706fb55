import arviz as az
import numpy as np
import pandas as pd
from pytest import approx, mark
from scipy import stats

from data.recipes import offers
from tests.lessons.suite import LessonSuite, claim

CUCUMBERS = """
with pm.Model() as cucumber_model:
    level, spread = pm.Normal("m", 4.5, 1), pm.HalfNormal("s", 0.4)
    pm.Normal("y", level, spread, observed=np.log(first_weeks))
    cucumber_fit = pm.sample(**SAMPLER, target_accept=0.95)
drawn = az.extract(cucumber_fit)
cucumber_order = round(np.quantile(np.exp(rng.normal(drawn["m"], drawn["s"])), 0.9))
"""
ONE_UPLIFT = """
with pm.Model() as delivery_model:
    mean = pm.Normal("a", 250, 50) + pm.Normal("b", 1, 1) * (usual - 250) + pm.Normal("c", 0, 25) * offered
    pm.Normal("y", mean, pm.HalfNormal("s", 100), observed=delivery["spend"])
    delivery_fit = pm.sample(**SAMPLER)
"""


class TestLesson10(LessonSuite):
    number = "10"
    wrong_answers = {
        "10.1": [
            ("jam_order = best_order(berry_draws, 0.7)", "no jam maker"),
            ("jam_order = best_order(berry_draws, 0.1)", "only for unsold"),
            ("jam_order = berry_draws.mean()", "mean demand"),
        ],
        "10.2": [
            ("promise_profit = np.quantile(berry_draws, 0.95)", "in boxes"),
            (
                "order = np.quantile(berry_draws, 0.05)\n"
                "promise_profit = profit(order, berry_draws, berry_price, 0.7).mean()",
                "nineteen",
            ),
            ("promise_profit = -promise_profit", "sign"),
        ],
        "10.3": [
            ("deal_hunter_uplift = hunter_means[1]", "spent anyway"),
            ("deal_hunter_uplift = trial.groupby('offer')['spend'].mean().diff()[1]", "whole trial"),
            ("deal_hunter_uplift *= -1", "sign"),
            (
                "offered = trial.query('deal_share > 0.5 and offer == 1')\n"
                "deal_hunter_uplift = (offered['spend'] - offered['usual_spend']).mean()",
                "own past",
            ),
            (
                "hunters = trial.query('deal_share > 0.5')\n"
                "rise = (hunters['spend'] - hunters['usual_spend']).groupby(hunters['offer']).mean()\n"
                "deal_hunter_uplift = rise[1] - rise[0]",
                "`spend` alone",
            ),
        ],
        "10.4": [
            ("offers_worth_sending = np.sum(uplift_draws.mean(axis=1) > 0)", "costs $5"),
            ("offers_worth_sending = np.sum(uplift_draws.mean(axis=1) > 5)", "40%"),
            ("offers_worth_sending = len(best_customers(uplift_draws))", "limit"),
            ("offers_worth_sending = np.mean(uplift_draws.mean(axis=1) > 12.5)", "a share"),
        ],
        "10.5": [
            ("safe_threshold = thresholds[programme_cost(winners).mean(axis=1) <= 2500].min()", "half"),
            ("safe_threshold = thresholds[chance_over <= 0.05].max()", "lower one"),
        ],
        "10.6": [
            ("cucumber_order = best_order(next_week, 0.9)", "order more"),
            ("cucumber_order = np.quantile(np.exp(cucumber_draws['level']), 0.9)", "with the noise"),
            ("cucumber_model, cucumber_fit = demand_model, demand_fit", "observed data"),
        ],
        "10.7": [("break_even_km = break_even_km - 3", "40%"), (ONE_UPLIFT, "interaction")],
    }
    other_right_answers = {
        "10.1": ["jam_order = np.quantile(berry_draws, 0.75)"],
        "10.3": ["deal_hunter_uplift = round(deal_hunter_uplift)"],
        "10.6": [CUCUMBERS],
        "10.7": ["break_even_km = 3"],
        "10.4": [
            "offers_worth_sending = np.sum(X_customers @ offer_draws['uplift'].values.mean(axis=1) > 12.5)"
        ],
        "10.5": ["safe_threshold = np.quantile(np.sort(spend_draws, axis=0)[-251], 0.95)"],
    }

    @claim("We fit up to week 32, and hold out the last twenty")
    def test_a_forecast_sees_only_the_four_weeks_before_it(self, lesson):
        assert lesson.train["week"].max() < lesson.test["week"].min()
        assert lesson.test.groupby("week").size().tolist() == [12] * 20
        for row in lesson.test.itertuples():
            assert row.recent == approx(
                np.log(lesson.units.loc[row.week - 4 : row.week - 1, row.good]).mean()
            )
            assert lesson.goods[row.code] == row.good

    @claim("the mean forecasts ran a few percent too high")
    def test_demand_forecasts_run_a_little_high(self, lesson):
        assert 1.02 < lesson.demand_draws.mean() / lesson.test["units"].mean() < 1.06

    @claim("tens or hundreds of units a week", "Monthly spends from near nothing to about $500")
    def test_the_priors_are_plausible(self, run):
        printed = [output.get("text", "") for step in run.steps for output in step.outputs]
        units, spend = (
            [float(end) for end in text.split(": ")[1].split(" to ")]
            for text in printed
            if "of prior" in text
        )
        assert 10 < units[0] < units[1] < 1000
        assert spend == approx([25, 500], abs=50)

    @claim(
        "One σ fails badly on strawberries",
        "at least nine weeks in ten for eleven goods, but only three in four for oranges",
        "even a right model scores 100% for about three goods in ten",
        "Ours does so for about half of them",
    )
    def test_coverage_good_by_good(self, lesson):
        assert lesson.shared_coverage["strawberries"] <= 0.7
        assert lesson.own_coverage["oranges"] == approx(0.75, abs=0.051)
        assert lesson.own_coverage.drop("oranges").min() >= 0.9
        assert np.sum(lesson.own_coverage == 1) == approx(6, abs=2)
        oranges = lesson.units["oranges"]
        assert oranges.loc[46:].mean() > 2 * oranges.loc[29:36].mean()
        assert stats.binom.pmf(20, 20, 0.94) == approx(0.3, abs=0.02)

    @claim(
        "They centre on zero, except for the bananas, which it forecasts about 10% too low",
        "its line passes through the bananas",
    )
    def test_least_squares_misses_the_bananas(self, lesson):
        recent, bananas = lesson.train["recent"], lesson.train["good"] == "bananas"
        by_level = lesson.residuals[~bananas].groupby(pd.qcut(recent[~bananas], 3))
        assert (by_level.mean().abs() < 2.5 * by_level.sem()).all()
        assert recent[bananas].min() > recent[~bananas].max()
        assert lesson.residuals[bananas].mean() == approx(0.1, abs=0.02)
        ours = lesson.draws["intercept"].values.mean() + lesson.draws["slope"].values.mean() * (
            recent - np.log(100)
        )
        assert abs((np.log(lesson.train["units"]) - ours)[bananas].mean()) < 0.03

    @claim(
        "The plan promises about $80, and on average earns less than $20",
        "about 75 boxes, far below the mean, and it earns about $30",
        "The gap, nearly $50 for this week",
    )
    def test_trap_the_average_plan_breaks_its_promise(self, lesson):
        promised = lesson.profit(lesson.mean_demand, lesson.mean_demand, lesson.berry_price, 0.7)
        earned = lesson.profit(lesson.mean_demand, lesson.berry_draws, lesson.berry_price, 0.7).mean()
        assert promised == approx(80, abs=5)
        assert 0 < earned < 20
        assert lesson.best_order(lesson.berry_draws, 0.7) == approx(75, abs=5)
        assert lesson.not_knowing == approx(30, abs=4)
        assert lesson.knowing - lesson.not_knowing == approx(48, abs=4)
        assert lesson.knowing - lesson.not_knowing > lesson.not_knowing - earned

    @mark.parametrize("cost_share", [0.1, 0.5, 0.9])
    def test_the_quantile_is_the_best_of_all_orders(self, lesson, cost_share):
        expected = lesson.profit(np.arange(400)[:, None], lesson.berry_draws, lesson.berry_price, cost_share)
        assert lesson.best_order(lesson.berry_draws, cost_share) == approx(
            expected.mean(axis=1).argmax(), abs=1
        )

    @claim("The order about doubles, and passes the mean demand", "lose well over $100 a week")
    def test_a_buyer_doubles_the_order_and_a_promise_loses_money(self, lesson):
        old, jam, promise = np.quantile(lesson.berry_draws, [0.3, 0.75, 0.95])
        assert jam / old == approx(2, abs=0.3)
        assert jam > lesson.mean_demand
        assert lesson.profit(promise, lesson.berry_draws, lesson.berry_price, 0.7).mean() < -120

    @claim(
        "about $70 a week more than the mean, a gain of about a quarter",
        "At 90%, it turns a loss into a profit. At 30% the mean does as well",
        "grows to about 175 dollars at 90%",
    )
    def test_the_quantile_gains_on_held_out_weeks_except_at_30_percent(self, lesson):
        point, ours = lesson.stock["point forecast"], lesson.stock["posterior"]
        for share, weekly in lesson.by_share.items():
            low, high = lesson.gain_interval(weekly, "point forecast")
            assert (low < 0 < high) if share == 0.3 else low > 0
        assert (ours - point)[[0.7, 0.9]].tolist() == approx([70, 175], abs=8)
        assert ours[0.7] / point[0.7] == approx(1.25, abs=0.04)
        assert point[0.9] < 0 < ours[0.9]

    @claim("recovers about half of our gain at a cost share of 70%, and does worse than the mean at 10%")
    def test_the_median_suits_some_costs_only(self, lesson):
        median, mean = np.median(lesson.demand_draws, axis=1), lesson.stock["point forecast"]
        gained = lesson.weekly_profit(median, 0.7).mean() - mean[0.7]
        assert gained / (lesson.stock["posterior"] - mean)[0.7] == approx(0.5, abs=0.1)
        assert lesson.weekly_profit(median, 0.1).mean() < mean[0.1] - 10

    @claim("Build the plug-in rule on our own posterior means, and the gap all but closes")
    def test_doubt_about_the_parameters_earns_nothing(self, lesson):
        certain = stats.lognorm(lesson.sigma_draws.mean(axis=1), scale=np.exp(lesson.mu_draws.mean(axis=1)))
        earned = [lesson.weekly_profit(certain.ppf(1 - share), share).mean() for share in lesson.by_share]
        assert abs((lesson.stock["posterior"] - earned).loc[0.5:].mean()) < 2

    @claim("almost the same as the posterior: about $5 a week less at most", "With 27 weeks for each good")
    def test_the_plug_in_rule_orders_as_well(self, lesson):
        assert (lesson.stock["posterior"] - lesson.stock["plug-in"]).abs().max() < 8
        assert set(lesson.train.groupby("good").size()) == {27}

    @claim("The order is several percent above the plug-in rule's")
    def test_a_short_history_raises_the_order(self, run, lesson):
        logs = np.log(lesson.first_weeks)
        plug_in = np.exp(stats.norm(logs.mean(), logs.std(ddof=1)).ppf(0.9))
        assert 1.025 < run.solution("10.6")["cucumber_order"] / plug_in < 1.12

    @claim("more than $12.50. The estimate is about 3 km and the simulation's truth is 5")
    def test_the_break_even_distance(self, run, lesson):
        assert float(run.solution("10.7")["break_even_km"]) == approx(3, abs=0.4)
        assert lesson.offer_profit(5 * offers.UPLIFT_PER_KM) == lesson.offer_profit(12.5) == 0

    @claim(
        "adds about $11 to a typical customer's spend, and about $5 more for each 0.1 of deal share",
        "truths are 11, 0 and 50",
        "truth, whose $\\sigma$ is $45",
    )
    def test_the_uplift_is_recovered(self, lesson):
        truth = [11, 0, 50]
        assert lesson.X_customers @ truth == approx(lesson.customers["true_uplift"], abs=0.01)
        uplift = lesson.offer_draws["uplift"].values
        assert uplift.mean(axis=1)[[0, 2]] == approx([11, 50], rel=0.06)
        low, high = az.hdi(uplift, prob=0.94).T
        assert np.all((low < truth) & (truth < high))
        assert offers.SIGMA == 45

    @claim(
        "about $3,250 from the people whom the offer moves, and about $350 from the big spenders",
        "The plug-in rule does just as well as the posterior",
        "Simply taking the 500 highest deal shares earns a little more",
    )
    def test_uplift_beats_spend_and_its_point_forecast_ties(self, lesson):
        (spenders, spender_draws), (point, _), (ours, our_draws) = map(
            lesson.score_list, lesson.picks.values()
        )
        assert (spenders, ours) == approx((350, 3250), abs=50)
        assert point == approx(ours, rel=0.015)
        deal_hunters, _ = lesson.score_list(lesson.highest(lesson.customers["deal_share"].to_numpy()))
        assert ours < deal_hunters < 1.1 * ours
        low, high = np.quantile(our_draws - spender_draws, [0.03, 0.97])
        assert 0 < low < ours - spenders < high

    @claim("It is about 1,400 of them")
    def test_offers_stop_at_the_budget_or_where_they_stop_paying(self, lesson):
        assert len(lesson.best_customers(lesson.uplift_draws)) == 500
        assert len(lesson.best_customers(lesson.uplift_draws, most=3000)) == approx(1400, abs=80)

    @claim(
        "a bill of $3,000. The real bill is about three times that, and the programme loses money",
        "Our threshold is about $25 higher, and gains about $2,800 a month",
        "The plug-in rule gains as much",
        "The rule with no model gets most of it",
    )
    def test_the_noise_makes_the_loyalty_gain(self, lesson):
        point, plug_in, ours, plain = (rule for _, rule in lesson.loyalty.iterrows())
        assert lesson.count_winners(lesson.point_forecast, point["threshold $"]) == approx(300, abs=5)
        assert point["mean cost $"] == approx(9000, rel=0.05) and point["mean net value $"] < 0
        assert (ours - point)["threshold $"] == approx(25, abs=2)
        gain = (ours - point)["mean net value $"]
        assert gain == approx(2800, abs=150)
        assert (plug_in - point)["mean net value $"] == approx(gain, rel=0.02)
        assert 0.9 < (plain - point)["mean net value $"] / gain < 1

    @claim("the plug-in's interval holds the bill about 80% of the time, and the posterior's about 94%")
    def test_only_the_posteriors_interval_holds_over_many_trials(self, lesson):
        """Under wide priors the posterior is least squares with its errors. The bill follows the winners."""
        rng, X, held = np.random.default_rng(0), lesson.X_customers, []
        true_mean, threshold = lesson.customers["true_mean"].to_numpy(), lesson.rules["posterior"]
        for _ in range(600):
            trial = offers.simulate_trial(rng).query("offer == 0")
            seen = lesson.predictors(trial)
            base, squares = np.linalg.lstsq(seen, trial["spend"])[:2]
            sigma = np.sqrt(squares / len(seen))
            z = (X @ base - threshold) / sigma
            chances, slopes = stats.norm.cdf(z), stats.norm.pdf(z)
            noise = np.sum(chances * (1 - chances))
            doubt = slopes @ X @ np.linalg.solve(seen.T @ seen, X.T @ slopes)
            doubt += (slopes @ z) ** 2 / (2 * len(seen))
            miss = np.sum(rng.normal(true_mean, offers.SIGMA) >= threshold) - chances.sum()
            held.append(abs(miss) < 1.88 * np.sqrt([noise, noise + doubt]))
        assert np.mean(held, axis=0) == approx([0.8, 0.94], abs=0.035)

    @claim("several dollars above the threshold whose mean cost is $2,500")
    def test_a_limit_on_risk_asks_more_than_a_limit_on_the_mean(self, lesson):
        cost = lesson.programme_cost(lesson.winners)
        safe = lesson.thresholds[(cost > 2500).mean(axis=1) <= 0.05].min()
        assert 3 <= safe - lesson.thresholds[cost.mean(axis=1) <= 2500].min() <= 8
