from datetime import date, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tables.samples import read, refused, with_column
from tests.tables.test_numbers import quick


def times(write, cells, **options):
    table = read(write(with_column(cells)), ["items"], time_column="x", **options)
    return table.rows["x"].tolist()[: len(cells)]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-03-14", "2026-03-14"),
        ("2026/3/4", "2026-03-04"),
        ("14.03.2026", "2026-03-14"),
        ("3/14/26", "2026-03-14"),
        ("14-03-99", "1999-03-14"),
        ("4-Mar-26", "2026-03-04"),
        ("Saturday, March 14th, 2026", "2026-03-14"),
        ("14. März 2026", "2026-03-14"),
        ("14 de agosto de 2026", "2026-08-14"),
        ("14MAR2026", "2026-03-14"),
        ("14032026", "2026-03-14"),
        ("20260314", "2026-03-14"),
        ("202603", "2026-03-01"),
        ("14 sept. 2026", "2026-09-14"),
        ("Mar-26", "2026-03-01"),
        ("March 2026", "2026-03-01"),
        ("2026-03", "2026-03-01"),
        ("03.2026", "2026-03-01"),
        ("Q2 2026", "2026-04-01"),
        ("2026-W11", "2026-03-09"),
        ("2026-W11-6", "2026-03-14"),
        ("3/14/2026 12:05 AM", "2026-03-14 00:05"),
        ("3/14/2026, 1:05:09\u202fpm", "2026-03-14 13:05:09"),
        ("Sat Mar 14 13:05:09 UTC 2026", "2026-03-14 13:05:09"),
        ("2026-03-14T13:05:09.250Z", "2026-03-14 13:05:09.25"),
        ("2026-03-14T01:00:00+02:00", "2026-03-13 23:00"),
        ("14/03/2026 23:00 -0130", "2026-03-15 00:30"),
    ],
)
def test_spellings_alone_and_mixed(write, text, moment):
    assert times(write, [text]) == [pd.Timestamp(moment)]
    assert times(write, [text, "5 May 2020", "2020-05-06"])[0] == pd.Timestamp(moment)


def test_week_numbers_may_also_be_a_predictor(write):
    table = read(write(with_column([9, 10, 11])), ["x", "items"], time_column="X")
    assert table.rows["x"].tolist()[:3] == [9, 10, 11]
    assert list(table.rows) == ["spend", "x", "items"]


def test_day_first_settles_what_the_column_does_not(write):
    cells = ["01/02/2026", "03/04/2026"]
    with refused("'01/02/2026' in row 2", "DAY_FIRST"):
        times(write, cells)
    assert times(write, cells, day_first=True)[0] == datetime(2026, 2, 1)
    assert times(write, cells, day_first=False)[0] == datetime(2026, 1, 2)
    assert times(write, [*cells, "13/04/2026"])[0] == datetime(2026, 2, 1)


def test_impossible_dates_are_listed(write):
    cells = ["2026-02-30", "soon", "", "2026-01-05 99:00", *["2026-01-05"] * 20]
    reasons = read(write(with_column(cells)), ["items"], time_column="x").left_out["reason"]
    assert reasons.tolist()[:3] == ["x is not a date: 2026-02-30", "x is not a date: soon", "x is missing"]
    assert len(reasons) == 4


@pytest.mark.parametrize(
    ("cells", "options", "phrases"),
    [
        (["13/01/2026", "01/13/2026"], {}, ["row 2", "row 3", "same way"]),
        (["01/13/2026"], {"day_first": True}, ["DAY_FIRST = True rules out"]),
        (["24/01/15", "24/06/03", "24/12/30"], {}, ["year may come first"]),
        (["January", "February"], {}, ["dates with a year", "'January' in row 2"]),
        (["13:08", "10:29"], {}, ["dates with a year"]),
        (["1.2.3", "14.2.4"], {}, ["dates with a year"]),
        (["2026-01-05"], {"day_first": "yes"}, ["DAY_FIRST is 'yes'"]),
    ],
)
def test_refusals(write, cells, options, phrases):
    with refused(*phrases):
        times(write, cells, **options)


@pytest.mark.parametrize(
    "cells", [["2026-01-05", "2026-01-06"], ["1/5/26", "1/6/26"], ["5 May 2026 10:00", "6 May 2026"]]
)
def test_dates_are_no_predictor(write, cells):
    with refused("'x' holds dates", "row 2", "TIME_COLUMN"):
        read(write(with_column(cells)), ["x"])


@quick
@given(
    st.lists(st.dates(date(1970, 1, 1), date(2068, 1, 1)), min_size=1, max_size=12),
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y %H:%M"]
    ),
)
def test_round_trip(write, days, form):
    read_back = times(write, [day.strftime(form) for day in days], day_first=form.startswith("%d"))
    assert [moment.date() for moment in read_back] == days


@pytest.mark.parametrize(
    "text", ["Marketing 2024", "Decor 2024", "May promo 2024", "Junior-24", "Separate 5 2024"]
)
def test_a_word_that_starts_like_a_month_is_no_date(write, text):
    with refused("dates with a year"):
        times(write, [text])
