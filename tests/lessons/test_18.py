import numpy as np
import pandas as pd
from pytest import approx
from scipy import integrate, optimize, special, stats

from tests.lessons.suite import LessonSuite, claim

ONE_RATE_FOR_ALL = """
with pm.Model() as steady_model:
    pm.Poisson("x", pm.LogNormal("rate", -2, 1) * age, observed=customers["repeats"])
    steady_fit = pm.sample(**SAMPLER)
"""
NO_SLOPE = """
with pm.Model() as link_model:
    pm.Normal("y", pm.Normal("mu", 3, 1), pm.HalfNormal("sigma", 1), observed=log_basket)
    link_fit = pm.sample(**SAMPLER)
"""
LOG_NORMAL = """
with pm.Model() as link_model:
    mu = pm.Normal("c", 3, 2) + pm.Normal("per_doubling", 0, 1) * np.log2(buyers["repeats"].to_numpy())
    pm.LogNormal("y", mu, pm.Exponential("noise", 1), observed=buyers["basket"])
    link_fit = pm.sample(**SAMPLER)
doubling_ratio = np.exp(link_fit.posterior["per_doubling"].mean())
"""


class TestLesson18(LessonSuite):
    number = "18"
    wrong_answers = {
        "18.1": [
            ("mean_purchases = 0.25 * 39", "never leave"),
            ("mean_purchases = count_purchases(0.25, 0.2, 39)", "one customer"),
            (
                "mean_purchases = count_purchases(np.full(9999, 0.25), np.full(9999, 0.8), 39).mean()",
                "staying",
            ),
        ],
        "18.2": [("steady_total = customers['repeats'].sum()", "already seen"), (ONE_RATE_FOR_ALL, "differ")],
        "18.3": [
            ("two_chances = chance_active(two.assign(recency=12), draws).mean(axis=0)", "not the silence"),
            ("two_chances = 1 - two_chances", "having left"),
        ],
        "18.4": [
            ("top_interval = np.quantile(future_spend[:, top], [0.03, 0.97], axis=0).sum(axis=1)", "ends"),
            ("top_interval = np.quantile(future_spend.sum(axis=1), [0.03, 0.97])", "all the customers"),
        ],
        "18.5": [
            ("doubling_ratio = link_fit.posterior['slope'].mean()", "the slope"),
            (NO_SLOPE, "free slope"),
        ],
    }
    other_right_answers = {
        "18.1": ["mean_purchases = 4.3"],
        "18.2": ["steady_total = 2900"],
        "18.3": ["two_chances = [0.67, 0.11]"],
        "18.4": ["top_interval = top_interval.round(-3)"],
        "18.5": [LOG_NORMAL],
    }

    @claim("the orders of 2,357 people", "It forecasts 61% too much", "this shop's share, 40%")
    def test_the_data_and_the_trap(self, lesson):
        assert len(lesson.customers) == 2357 and lesson.test_weeks == approx(39)
        assert lesson.customers["repeats"].sum() == 2457
        assert np.mean(lesson.customers["repeats"] > 0) == approx(0.4, abs=0.005)
        assert lesson.past_rate.sum() / lesson.actual["spend"].sum() == approx(1.61, abs=0.005)

    @claim("So a high `recency` is a good sign")
    def test_a_recent_purchase_goes_with_more_later_ones(self, lesson):
        twice = lesson.customers["repeats"] == 2
        assert lesson.customers["recency"][twice].corr(lesson.actual["purchases"][twice]) > 0.1

    def test_the_likelihood_is_the_story_averaged_over_customers(self, lesson):
        values = {"r": 1.3, "alpha": 4.0, "a": 1.5, "b": 2.5}
        three = pd.DataFrame({"repeats": [0, 1, 4], "recency": [0, 3.0, 20], "age": 30.0})
        rates, chances = stats.gamma(1.3, scale=1 / 4), stats.beta(1.5, 2.5)

        def explained(x, stays, weeks):
            buying = integrate.quad(lambda rate: rate**x * np.exp(-rate * weeks) * rates.pdf(rate), 0, 5)[0]
            return buying * chances.expect(lambda p: (1 - p) ** stays * p ** (x - stays))

        right = [
            explained(x, x, age) + (explained(x, x - 1, last) if x else 0)
            for x, last, age in three.itertuples(index=False)
        ]
        assert lesson.log_likelihood(three, values).eval() == approx(np.log(right), abs=1e-4)

    @claim("All seven of their estimates lie inside our 94% equal-tailed credible intervals")
    def test_the_published_estimates(self, lesson):
        table = lesson.estimates
        assert len(table) == 7 and table["published"].between(table["eti94_lb"], table["eti94_ub"]).all()
        x, m = lesson.buyers[["repeats", "basket"]].to_numpy().T

        def loss(logs):
            p, q, gamma = np.exp(logs)
            return -stats.betaprime.logpdf(m, p * x, q, scale=gamma / x).sum()

        assert np.exp(optimize.minimize(loss, [1, 1, 2]).x) == approx([6.25, 3.74, 15.44], abs=0.02)

    @claim("buys once in 18 weeks", "about one chance in four of leaving")
    def test_the_estimates_in_words(self, lesson):
        r, alpha, a, b = (lesson.draws[name] for name in ["r", "alpha", "a", "b"])
        assert np.mean(alpha / r) == approx(18, abs=0.6) and np.mean(a / (a + b)) == approx(0.25, abs=0.02)

    @claim("BG/NBD matches the counts, and the wrong story fails", "from less than one CD to a stack of them")
    def test_the_predictive_checks(self, lesson):
        actual, ours, all_alike = lesson.shares
        assert np.abs(ours - actual).max() < 2 and np.abs(all_alike - actual).max() > 20
        low, high = np.quantile(lesson.prior_amounts, [0.1, 0.9])
        assert low < 10 and 60 < high < 200

    @claim(
        "About 4.3, where customers who never left would make 9.75",
        "It expects about 2,900 purchases, and 1,882 were made",
        "it too gets the share with no repeats right",
    )
    def test_what_leaving_costs(self, run, lesson):
        assert run.solution("18.1")["mean_purchases"] == approx(4.3, abs=0.06)
        steady = run.solution("18.2")
        assert steady["steady_total"] == approx(2900, abs=60) and lesson.made == 1882
        rate, shape = (steady["steady_fit"].posterior[n].mean().item() for n in ["mean_rate", "shape"])
        assert np.mean((1 + rate * lesson.age / shape) ** -shape) == approx(0.6, abs=0.015)

    @claim("About 0.67 and 0.11", "from about 0.87 on the day of a purchase to about 0.2 after 30 weeks")
    def test_chances_of_being_active(self, run, lesson):
        assert run.solution("18.3")["two_chances"] == approx([0.67, 0.11], abs=0.01)
        silent = pd.DataFrame({"repeats": 4, "recency": 20, "age": [20, 50]})
        assert lesson.chance_active(silent, lesson.draws).mean(axis=0) == approx([0.87, 0.2], abs=0.02)

    def test_the_formulas_agree_with_the_simulation_and_with_the_papers(self, lesson):
        assert lesson.future_counts.sum(axis=1).mean() == approx(lesson.total, rel=0.01)
        assert lesson.future_spend.sum(axis=1).mean() == approx(lesson.forecast["spend"].sum(), rel=0.01)
        fixed = {name: np.full((1000, 1), value) for name, value in lesson.PUBLISHED.items()}
        r, alpha, a, b = lesson.PUBLISHED[:4]
        x, last, age = lesson.customers[["repeats", "recency", "age"]].to_numpy().T
        series = special.hyp2f1(r + x, b + x, a + b + x - 1, 39 / (alpha + age + 39))
        active = (a + b + x - 1) / (a - 1) * (1 - ((alpha + age) / (alpha + age + 39)) ** (r + x) * series)
        right = active / (1 + (x > 0) * a / (b + x - 1) * ((alpha + age) / (alpha + last)) ** (r + x))
        assert lesson.expected(lesson.customers, fixed, 39)["purchases"].to_numpy() == approx(right, rel=0.04)

    @claim(
        "The forecast is about 13% too low, and the actual count lies above its interval",
        "those with under a 25% chance of being active bought more than twice their forecast",
        "are a sixth of the whole, and account for about half of the shortfall",
    )
    def test_the_shortfall(self, lesson):
        assert lesson.total / lesson.made == approx(0.87, abs=0.01) and lesson.high < lesson.made
        assert lesson.by_chance["actual"].iloc[0] > 2 * lesson.by_chance["forecast"].iloc[0]
        gone, short = lesson.forecast["chance_active"] < 0.5, lesson.both["actual"] - lesson.both["forecast"]
        assert gone.mean() == approx(1 / 6, abs=0.01)
        assert short[gone].sum() / short.sum() == approx(0.5, abs=0.07)

    @claim("These leave between 4% and 5%", "For CDNOW `lower` is nearly always 0")
    def test_single_customers_intervals(self, lesson):
        assert 0.04 < np.mean(lesson.actual["spend"] > lesson.upper_ends) < 0.05
        assert np.mean(lesson.values["lower"] == 0) > 0.95

    @claim(
        "Ours is about $72 a customer. Boosting ties with us, and so does the halfway rule",
        "Boosting also gets the total right, where ours is 16% too low",
        "Forecasting nothing at all scores as well as we do",
        "The recent rate scores about $94. The same forecast for everyone scores about $87",
    )
    def test_the_race(self, lesson):
        rmse, off = lesson.scores["RMSE"], lesson.misses.sum() / lesson.actual["spend"].sum()
        assert list(rmse[["our model", "recent rate", "same for all"]]) == approx([72, 94, 87], abs=0.6)
        for rival in ["boosting", "halfway between"]:
            gaps = lesson.misses[rival] ** 2 - lesson.misses["our model"] ** 2
            assert abs(gaps.mean()) < 1.5 * gaps.sem()
        assert lesson.actual["spend"].mean() == approx(lesson.scores["MAE"]["our model"], abs=0.5)
        assert list(off[["boosting", "our model"]]) == approx([0, -0.16], abs=0.02)

    @claim(
        "One customer bought 22 times in five weeks, and never again",
        "Without that customer, the past rate's $200 falls to about $100",
        "About half of the profit rests on one customer",
    )
    def test_one_customers_spree(self, lesson):
        squares = lesson.misses["past rate"] ** 2
        who, gain = squares.idxmax(), lesson.gain
        weeks = lesson.purchases.loc[lesson.purchases["customer"] == who, "week"]
        assert len(weeks) == 22 and 4 < np.ptp(weeks) < 5
        assert np.sqrt([squares.mean(), squares.drop(who).mean()]) == approx([200, 100], abs=2)
        assert gain[who] / gain[gain > 0].sum() == approx(0.5, abs=0.06)

    @claim(
        "About $18,000 to $29,000, and they really spent about $25,000",
        "These 4% of the customers hold nearly 40% of the expected spend",
    )
    def test_the_best_hundred(self, run, lesson):
        solved, spend = run.solution("18.4"), lesson.forecast["spend"]
        assert solved["top_interval"] == approx([18_000, 29_000], rel=0.06)
        assert lesson.actual["spend"].iloc[solved["top"]].sum() == approx(25_000, abs=700)
        assert 0.37 < spend.nlargest(100).sum() / spend.sum() < 0.4

    @claim(
        "About three quarters of the biggest spenders came back with no offer, against under 60% of our list",
        "The plain rule of 13 silent weeks avoids those who come anyway at least as well",
        "A short list pays a little, and writing to everyone loses thousands",
    )
    def test_winning_back(self, lesson):
        biggest, rule, ours = (lesson.facts.loc[who, "came_anyway"].mean() for who in lesson.lists.values())
        assert biggest == approx(0.75, abs=0.03) and ours < 0.6 and rule < ours + 0.02
        assert np.sum(lesson.gain > 0) < 100 and lesson.gain.sum() < -2000

    @claim("About 1.13. About a fifth of that is only averaging")
    def test_frequent_buyers_have_larger_baskets(self, run, lesson):
        ratio = run.solution("18.5")["doubling_ratio"]
        from_averaging = np.polyfit(np.log2(lesson.x), np.log(lesson.baskets).mean(axis=0), 1)[0]
        assert ratio == approx(1.13, abs=0.01) and from_averaging / np.log(ratio) == approx(0.2, abs=0.05)
