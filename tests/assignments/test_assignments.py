"""One student's shop here. benchmarks/assignments.py counts the same attempts over fifty."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from coursekit.author.run import run_lesson
from coursekit.lessons import assignment_paths, read_notebook
from tests.assignments.attempts import (
    NUMBERS,
    Solution,
    shop_of,
    solution_names,
    unsound_forecasts,
    verdict_on,
)
from tests.lessons.suite import ODD_ANSWERS

each_assignment = pytest.mark.parametrize("number", NUMBERS)
STUDENT = "Ada"


@cache
def answers_of(number, which=0):
    return Solution(solution_names(number)[which]).answers(shop_of(number, STUDENT))


@each_assignment
def test_the_notebook_runs_as_it_is_and_holds_no_model(number):
    notebook = read_notebook(assignment_paths()[number - 1])
    assert run_lesson(notebook, {"STUDENT": STUDENT}).printed.count("not attempted.") == 5
    assert not any("pm.Model" in cell.source or "<details>" in cell.source for cell in notebook.cells)


@each_assignment
def test_a_name_gives_one_shop_however_it_is_typed(number):
    pd.testing.assert_frame_equal(shop_of(number, "Zoë Li").table, shop_of(number, " ZOE\u0308  li").table)
    assert len({shop_of(number, name).typical for name in ["", "Zoë Li", 20240117, "李", "<b>"]}) > 2


@each_assignment
@pytest.mark.parametrize("which", [0, 1])
def test_two_differently_written_solutions_pass(number, which):
    for stage, answers in answers_of(number, which).items():
        reply = verdict_on(number, stage, shop_of(number, STUDENT), *answers)
        assert reply.startswith("correct."), reply


@each_assignment
def test_unsound_forecasts_fail_with_the_reason(number):
    shop = shop_of(number, STUDENT)
    for name, (forecast, reasons) in unsound_forecasts(shop, *answers_of(number)[4]).items():
        reply = verdict_on(number, 4, shop, forecast)
        assert reply.startswith("not yet.") and any(reason in reply for reason in reasons), (name, reply)


@each_assignment
def test_a_neighbours_fit_fails(number):
    assert "didn't learn from this shop" in verdict_on(
        number, 2, shop_of(number, "Ben"), *answers_of(number)[2]
    )


@each_assignment
def test_priors_in_other_units_and_posterior_draws_fail(number):
    shop, answers = shop_of(number, STUDENT), answers_of(number)
    (model, prior_draws), (replicates, _) = answers[1], answers[3]
    assert "units" in verdict_on(number, 1, shop, model, prior_draws / 10_000)
    assert "not the posterior" in verdict_on(number, 1, shop, model, replicates)


@each_assignment
def test_absurd_prior_draws_fail_with_their_own_cause(number):
    shop, (model, prior_draws) = shop_of(number, STUDENT), answers_of(number)[1]
    every_other = np.arange(np.shape(prior_draws)[-1]) % 2
    negative, huge = (np.where(every_other, prior_draws, value) for value in (-1, 1e15))
    assert shop.on_impossible_values in verdict_on(number, 1, shop, model, negative)
    assert "Wide is not harmless" in verdict_on(number, 1, shop, model, huge)


@each_assignment
@pytest.mark.parametrize(
    ("always", "reason"), [(True, "passed a wrong model"), (False, "failed the true model")]
)
def test_a_predictive_check_that_never_varies_fails(number, always, reason):
    replicates, _ = answers_of(number)[3]
    assert reason in verdict_on(number, 3, shop_of(number, STUDENT), replicates, lambda *_: always)


def least_squares_return(table, columns):
    X = np.column_stack([table[columns], np.ones(len(table))])
    return np.linalg.lstsq(X, table["sales"], rcond=None)[0][0]


@pytest.mark.parametrize("student", ["Ada", "Ben", "Chi"])
def test_the_shortcut_that_each_part_warns_of_fails_the_decision(student):
    shops = {number: shop_of(number, student) for number in NUMBERS}

    def mean(number, rows):
        return shops[number].simulate(rows, 500, np.random.default_rng(0)).mean(axis=1)

    def crediting(*columns):
        slope = least_squares_return(shops[4].table.assign(season=shops[4].season), ["advertising", *columns])
        return lambda rows, margin: margin * slope * rows["advertising"] > rows["fee"]

    for number, decide in [
        (1, lambda rows, limit, price, loss: mean(1, rows) > limit),
        (2, lambda rows, cost, price: mean(2, rows)),
        (3, lambda rows, case, cost, price: price * mean(3, rows) > cost),
        (4, crediting()),
        (4, crediting("week", "season")),
        (4, crediting("week", "season", "tourists", "site_visits")),
    ]:
        assert "your choices earn" in verdict_on(number, 5, shops[number], decide), number


@pytest.mark.parametrize(("stage", "parts"), [(1, 2), (2, 1), (3, 2), (4, 1), (5, 1)])
def test_odd_answers_get_a_message(stage, parts):
    shop = shop_of(1, STUDENT)
    for odd in ODD_ANSWERS:
        assert verdict_on(1, stage, shop, *[odd] * parts).startswith("not yet."), odd


def test_a_predictive_check_must_look_at_the_table():
    replicates, _ = answers_of(1)[3]
    reply = verdict_on(1, 3, shop_of(1, STUDENT), replicates, lambda draws, rows: draws.min() > 0)
    assert "whatever the table" in reply


def test_a_check_of_the_smallest_amount_counts_as_looking_at_the_table():
    shop = shop_of(1, "Student 19")  # three times its smallest amount is still plausible
    _, looks_right = answers_of(1, solution_names(1).index("a1_lognormal"))[3]
    replicates = shop.simulate(shop.table, 400, np.random.default_rng(0))
    assert verdict_on(1, 3, shop, replicates, looks_right).startswith("correct")


@pytest.mark.parametrize("number", [2, 3])
def test_a_new_group_must_be_less_certain_than_a_known_one(number):
    shop, (forecast,) = shop_of(number, STUDENT), answers_of(number)[4]
    known = shop.table.groupby(shop.group)[shop.outcome].mean().sort_values().index

    def as_the_middle_group(rows):
        names = rows[shop.group]
        return forecast(rows.assign(**{shop.group: names.where(names.isin(known), known[len(known) // 2])}))

    assert "that the table lacks" in verdict_on(number, 4, shop, as_the_middle_group)
