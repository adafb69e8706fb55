"""The comparison with stored outputs forgives Monte Carlo error, and nothing else.

Every test run of the lessons is under an unseen seed, which is the side that must pass.
"""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import seaborn as sns
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_output

from coursekit.author.figures import drawing_difference, drawn_numbers, open_figures
from coursekit.author.outputs import ERRORS_ALLOWED, difference, read
from coursekit.author.run import run_cell, run_cells
from coursekit.author.store import spread
from coursekit.lessons import code_cells, lesson_path, read_notebook
from tests.lessons.suite import mismatch
from tests.nbval_plugin import UNSEEN_SEED


def printed(text, stream="stdout"):
    return read(new_code_cell("print(x)"), [new_output("stream", name=stream, text=text)])


@pytest.mark.parametrize(
    ("stored", "fresh", "errors", "agree"),
    [
        ("slope 6.15", "slope  6.19", [0.005], True),
        ("slope 6.15", "slope 6.25", [0.005], False),
        ("slope 6.15", "slope -6.15", [0.005], False),
        ("slope 6.15", "sigma 6.15", [0.005], False),
        ("slope 6.15", "slope nan", [0.005], False),
        ("gain -$1,204", "gain $1,204", [5], False),
        ("gain -$2", "gain $1", [1], True),
        ("$998", "$1,001", [1], True),
        ("94%", "95%", [], True),
        ("94%", "96%", [], False),
        ("800 rows", "801 rows", [], False),
        ("mean 5000, sd 98", "mean 5002, sd 99", [0, 1], True),
        ("mean 5000, sd 98", "mean 5003, sd 99", [0, 1], False),
        ("1.30884e-04", "1.30894e-04", [], False),
        ("hdi94_lb", "hdi95_lb", [], False),
    ],
)
def test_what_counts_as_the_same(stored, fresh, errors, agree):
    assert (difference(printed(stored), printed(fresh), errors) is None) == agree


@given(st.floats(-1e6, 1e6), st.floats(0.01, 100), st.floats(-3, 3))
def test_a_number_may_move_only_within_its_allowance(centre, error, allowances):
    moved = centre + allowances * ERRORS_ALLOWED * error
    problem = difference(printed(f"${centre:,.4f}"), printed(f"${moved:,.4f}"), [error])
    if abs(abs(allowances) - 1) > 0.01:
        assert (problem is None) == (abs(allowances) < 1)


def test_a_new_warning_is_a_difference():
    assert difference(printed(""), printed("UserWarning", "stderr"), [])


def differences(number, old, new):
    """What the comparison finds once `old` is changed to `new` in a lesson, as soon as it finds it."""
    notebook = read_notebook(lesson_path(number))
    changed = next(cell for cell in code_cells(notebook) if old in cell.source)
    changed.source = changed.source.replace(old, new)
    for cell, outputs in run_cells(notebook, {}, seed=UNSEEN_SEED):
        if problem := mismatch(cell, outputs, drawn_numbers(open_figures())):
            return problem
    return ""


@pytest.mark.parametrize(
    ("number", "old", "new"),
    [
        ("03", '"marketing_weeks.csv")', '"marketing_weeks.csv").eval("sales = sales + (week > 40)")'),
        ("03", 'pm.Normal("slope", 2, 10)', 'pm.Normal("slope", 2, 0.5)'),
        ("03", '"sales", intercept + slope', '"sales", intercept - slope'),
    ],
    ids=["changed data", "moved prior", "flipped sign"],
)
def test_a_changed_lesson_fails(number, old, new):
    assert differences(number, old, new)


def drawn(code, seed):
    run_cell(
        f"fig, ax = plt.subplots()\n{code}", {"plt": plt, "sns": sns, "rng": np.random.default_rng(seed)}
    )
    return drawn_numbers(open_figures())


@pytest.mark.parametrize(
    "code",
    [
        "sns.kdeplot(rng.normal(0, {}, 10_000), fill=True)",
        "sns.kdeplot(rng.normal(0, {}, 10_000))",
        "ax.hist(rng.normal(0, {}, 10_000), bins=40)",
        "ax.scatter(rng.normal(0, 1, 1000), rng.normal(0, {}, 1000))",
        "ax.imshow(rng.normal(0, {}, (30, 30)))",
        "ax.plot(rng.normal(0, {}, (1000, 4)))",
    ],
)
def test_a_figure_forgives_another_seed_but_not_the_variance_for_the_sd(code):
    runs = [drawn(code.format(3), seed) for seed in range(6)]
    assert not drawing_difference(runs[0], drawn(code.format(3), UNSEEN_SEED), spread(runs))
    assert drawing_difference(runs[0], drawn(code.format(9), UNSEEN_SEED), spread(runs))


@pytest.mark.parametrize(("labels", "agree"), [(None, True), (list("abcd"), False)])
def test_only_named_lines_must_keep_their_order(labels, agree):
    code = "ax.plot((rng.normal(size=(100, 4)) + [0, 1, 2, 3])[:, ::{}], label={})"
    first, reordered = (drawn(code.format(step, labels), seed=0) for step in (1, -1))
    assert (drawing_difference(first, reordered, []) is None) == agree
