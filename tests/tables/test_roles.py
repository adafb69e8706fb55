"""Columns that are no predictor: the time, the group and ids. And targets of each kind."""

import numpy as np
import pandas as pd
import pytest

from helpers.tables import check_answers, check_inputs, read_new_rows, read_table, split_rows
from tests.tables.samples import read, refused, with_column

DAYS = pd.date_range("2026-01-01", periods=800)
JOINED = DAYS[np.random.default_rng(1).permutation(800)]


@pytest.fixture
def export(write):
    def save(**columns):
        rows = pd.DataFrame({"spend": [10 + i * 7 % 23 for i in range(800)], "items": [1, 2, 5, 3] * 200})
        return write(rows.assign(**columns).to_csv(index=False))

    return save


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%Y%m%d", "%b %d, %Y 10:00"])
def test_auto_finds_the_one_column_of_dates(export, form):
    others = {"exported": "2028-05-01", "date_of_birth": DAYS, "returned": DAYS.where(DAYS.day == 1)}
    path = export(day=DAYS.strftime(form), order=range(20260001, 20260801), **others)
    table = read(path, ["items"], time_column="auto")
    assert table.time_column == "day"
    assert table.rows["day"].dt.normalize().tolist() == DAYS.tolist()


def test_auto_with_no_dates_or_several(export):
    assert read(export(week=DAYS.day_of_year // 7), ["items"], time_column="auto").time_column is None
    with refused("'ordered' and 'shipped'", "TIME_COLUMN"):
        read(export(ordered=DAYS, shipped=DAYS), ["items"], time_column="auto")
    with refused("'joined' and 'cancelled'", "TIME_COLUMN"):
        read(export(joined=JOINED, cancelled=DAYS), ["items"], time_column="auto")
    with refused("DAY_FIRST", "TIME_COLUMN = None"):
        read(export(day=["01/02/2026", "03/04/2026"] * 400), ["items"], time_column="auto")


@pytest.mark.parametrize(
    "name",
    ["joined", "Member since", "registered", "SignUpDate", "account_created", "Dt_Customer", "Last visit"],
)
def test_auto_passes_over_sign_up_dates(export, name):
    assert read(export(**{name: JOINED}), ["items"], time_column="auto").time_column is None
    assert read(export(**{name: JOINED}), ["items"], time_column=name).time_column == name


@pytest.mark.parametrize("dates", [DAYS, DAYS[::-1].strftime("%m/%d/%Y"), DAYS[:400].append(DAYS[:400])])
def test_auto_asks_if_the_rows_follow_their_sign_up_dates(export, dates):
    with refused("'registered'", "TIME_COLUMN = None"):
        read(export(registered=dates), ["items"], time_column="auto")


def test_customers_may_be_listed_by_how_long_they_have_been_members(export):
    assert read(export(member_since=DAYS), ["items"], time_column="auto").time_column is None


@pytest.mark.parametrize(
    ("who", "options"), [("CustomerID", {}), ("e-mail", {}), ("store", {}), ("who", {"group_column": "Who"})]
)
def test_a_date_that_each_customer_keeps_is_not_the_time(export, who, options):
    turn = pd.Series(range(800)) % 40
    columns = {who: turn, "start": JOINED[turn]}
    with refused("'start'", "when a customer joined", "TIME_COLUMN = None"):
        read(export(**columns), ["items"], time_column="auto", **options)
    columns["start"] = DAYS
    assert read(export(**columns), ["items"], time_column="auto", **options).time_column == "start"


@pytest.mark.parametrize("name", ["Date", "created_at", "Customer order date"])
def test_the_lines_of_one_order_may_share_its_date(export, name):
    order = pd.Series(range(800)) // 4
    path = export(order_id=order, customer=order % 150, **{name: JOINED[order]})
    assert read(path, ["items"], time_column="auto").time_column == name


def test_dates_that_lost_their_format(export):
    path = export(order_date=range(46023, 46823), salary=range(45000, 45800))
    assert read(path, ["items"], time_column="auto").rows["order_date"].tolist() == DAYS.tolist()


def test_a_guest_has_no_group_and_keeps_their_row(export):
    table = read(export(who=["Ann", "Bo", "", "Cy"] * 200), ["items"], group_column="who")
    assert (len(table.rows), table.rows["who"].isna().sum()) == (800, 200)
    with refused("'who' is empty"):
        read(export(who=""), ["items"], group_column="who")


def test_dates_alone_will_do(export):
    table = read(export(day=DAYS), [], time_column="auto")
    assert [len(part) for part in split_rows(table, 0.2, 1)] == [640, 160]


def test_a_group_has_any_number_of_levels_and_may_be_new_in_the_test_rows(export):
    table = read(
        export(day=DAYS, who=[i // 2 for i in range(800)]), ["items"], time_column="day", group_column="WHO"
    )
    train, test = split_rows(table, 0.2, 1)
    assert table.summary().loc["who", "read as"] == "group, 400 levels"
    assert not set(train["who"]) & set(test["who"])
    assert table.levels == {"items": None}


def test_which_spellings_are_one_group(export):
    names = ["Mill", "mill ", "12", "12.0", "012", "0015000000aBc", "0015000000abc", "Mill"] * 100
    groups = read(export(who=names), ["items"], group_column="who").rows["who"]
    assert pd.factorize(groups[:8])[0].tolist() == [0, 0, 1, 1, 2, 3, 4, 0]
    with refused("rounded its long codes"):
        read(export(who=["1.23457E+12", "1.23458E+12"] * 400), ["items"], group_column="who")
    with refused("GROUP_COLUMN", "PREDICTORS"):
        read(export(), ["items"], group_column="items")


def test_possible_groups(export):
    turn = pd.Series(range(800)) % 40
    path = export(
        customer_id=turn, shop="S" + turn.astype(str), card=turn + 70000, age=turn + 20, price=turn / 4,
        invoice=[f"I{i}" for i in range(800)], day=DAYS[turn], side=["a", "b"] * 400,
    )  # fmt: skip
    groups = read(path, ["items"], find_groups=True).possible_groups
    assert list(groups) == ["customer_id", "shop", "card"]
    assert groups["shop"].tolist() == turn.tolist()


def test_new_rows_with_dates_groups_and_ids(write):
    path = write(
        [
            "ref,Who,day,items",
            "007,ann,14/03/2030,1",
            "008,Zoe,15/03/2030,2",
            "009,,16/03/2030,3",
            "010,Bo,,4",
        ]
    )
    options = {"time_column": "Day", "group_column": "who", "groups": ["Bo", "Ann"], "id_columns": ["ref"]}
    new = read_new_rows(path, {"items": None}, **options)
    assert new.rows["who"].cat.codes.tolist() == [1, 2, -1]
    assert new.rows["Day"].iloc[0] == pd.Timestamp("2030-03-14")
    assert new.ids["ref"].to_dict() == {2: "007", 3: "008", 4: "009", 5: "010"}
    assert new.left_out["reason"].tolist() == ["day is missing"]
    with refused("'day' should hold numbers"):
        read_new_rows(path, {"items": None}, dated=False, **options)
    bare = read_new_rows(write(["items", "3"]), {"items": None}, **options)
    assert (list(bare.rows), bare.time_column, bare.group_column, list(bare.ids)) == (
        ["items"],
        None,
        None,
        [],
    )


def test_with_no_predictors_new_rows_need_the_time_or_the_group(write):
    options = {"time_column": "day", "group_column": "who"}
    assert list(read_new_rows(write(["who", "Ann"]), {}, **options).rows) == ["who"]
    assert list(read_new_rows(write(["day", "2030-03-14"]), {}, **options).rows) == ["day"]
    with refused("no column 'day'"):
        read_new_rows(write(["items", "3"]), {}, **options)


@pytest.mark.parametrize(
    ("cells", "yes", "answers"),
    [
        (["Churned", "Stayed"], "churned", ("Stayed", "Churned")),
        (["2", "1"], 2, ("1", "2")),
        (["0", "1"], 0, ("1", "0")),
        (["Yes", "No"], True, ("No", "Yes")),
        (["Gold", "None"], "Gold", ("None", "Gold")),
        (["TRUE", "FALSE"], None, ("FALSE", "TRUE")),
        (["1", "0"], None, ("0", "1")),
    ],
)
@pytest.mark.parametrize("kind", ["auto", "yes/no"])
def test_which_answer_is_the_yes(write, cells, yes, answers, kind):
    table = read_table(write(with_column(cells)), "x", ["items"], target_kind=kind, yes=yes)
    assert (table.target_kind, table.answers, table.rows["x"].tolist()) == ("yes/no", answers, [1, 0] * 12)


def test_auto_takes_rare_twos_for_counts(write):
    path = write(with_column([2, *[0, 1] * 12]))
    assert read_table(path, "x", ["items"], target_kind="auto").target_kind == "amount"


@pytest.mark.parametrize(
    ("cells", "options", "phrases"),
    [
        (["won", "lost"], {"target_kind": "auto"}, ["set YES"]),
        (["won", "lost"], {"target_kind": "yes/no", "yes": "win"}, ["YES is 'win'", "'won', 'lost'"]),
        (["won", "lost", "open"], {"target_kind": "yes/no", "yes": "won"}, ["'open' in row 4"]),
        ([0, 2.5], {"target_kind": "count"}, ["whole number", "2.5 in row 3"]),
        ([0, -2], {"target_kind": "zero or more"}, ["negative", "-2 in row 3"]),
    ],
)
def test_targets_that_are_refused(write, cells, options, phrases):
    with refused(*phrases):
        read_table(write(with_column(cells)), "x", ["items"], **options)


def test_a_networks_guards(write):
    table = read_table(write(with_column([1, 0, 0, 0], count=40)), "x", ["items"], target_kind="yes/no")
    check_answers(table, table.rows[:20], table.rows[20:28])
    check_inputs(table, 10_000_000)
    with refused("4 yes and 12 no in the training rows"):
        check_answers(table, table.rows[:16], table.rows[16:])
    with refused("1 yes and 3 no in the test rows"):
        check_answers(table, table.rows[:36], table.rows[36:])
    check_answers(table, table.rows, table.rows[:0])
    with refused("0 yes and 0 no in the test rows"):
        check_answers(table, table.rows, table.rows[:0], needs_test=True)
    with refused("400 million"):
        check_inputs(table, 10_000_001)
