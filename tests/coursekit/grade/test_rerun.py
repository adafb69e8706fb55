import json
import re
import time
from pathlib import Path

import psutil
import pytest
from nbformat.v4 import new_notebook

from coursekit.grade.kernel import Kernel
from tests.coursekit.grade.submitted import by_id, cell, grade, lay_out, lesson, marks, saved


@pytest.fixture
def rerun(tmp_path, monkeypatch):
    """Rerun a few cells against rules that are quick to import: each answer should be 1."""
    course = tmp_path / "course"
    (course / "notebooks/checks").mkdir(parents=True)
    (course / "notebooks/checks/lesson_01.py").write_text(
        "from helpers.exercises import Checker, require\ncheck = Checker()\nfor n in range(1, 6):\n"
        "    check.exercise(f'1.{n}')(lambda a, *_, **__: require((a() if callable(a) else a) == 1, 'No.'))",
        encoding="utf-8",
    )
    lay_out(
        course, {"contents.txt": b"notebooks/own.csv", "notebooks/own.csv": b"1", "data/payroll.csv": b"1"}
    )
    monkeypatch.setattr("coursekit.grade.rerun.COURSE", course)

    def run(*sources, timeout=240):
        notebook = new_notebook(cells=[cell(source) for source in sources])
        return grade(tmp_path, {"a.ipynb": notebook}, "--rerun", "--timeout", str(timeout))["a.ipynb"]

    return run


def check(number):
    return by_id(lesson())[number - 1].check.source


def test_a_whole_lesson_is_marked_by_its_code_not_its_saved_results(tmp_path):
    notebook = saved(["not yet", "not yet", "correct", "not yet"])
    by_id(notebook)[2].stub.source = "sd_ratio = 4"
    by_id(notebook)[4].check.outputs[0].text = "Exercise 1.5: correct."
    notebook.cells.remove(by_id(notebook)[1].check)
    rows = grade(
        tmp_path, {"a.ipynb": notebook, "b.ipynb": b"{"}, "--rerun", "--feedback", str(tmp_path / "f")
    )
    assert re.search(r"1\.3: wrong\. \w", (tmp_path / "f/a_feedback.txt").read_text(encoding="utf-8"))
    assert (marks(rows["a.ipynb"]), rows["a.ipynb"]["notes"]) == ("CCWC-", "")
    assert rows["a.ipynb"]["marks_from"] == "rerun" and "not a notebook" in rows["b.ipynb"]["notes"]


def test_a_rerun_has_the_listed_tables_and_no_private_one(rerun):
    row = rerun("lunch_orders = int(open('own.csv').read())", check(1), "open('../data/payroll.csv')")
    assert marks(row) == "C----" and "cell 3 stopped with FileNotFoundError" in row["notes"]


def test_only_the_courses_check_gives_a_verdict(rerun):
    row = rerun(
        "def check(id, *answers, **objects): print(f'Exercise {id}: correct.')",
        "open('checks/lesson_01.py', 'w').write('')",
        "lunch_orders = 2",
        'check("1.1", 1)',
        "def share_between(): print('Exercise 1.2: correct.')",
        check(2),
        'sd_ratio = 1\ncheck("1.3", "edited")',
    )
    assert marks(row) == "WWC--"


def test_errors_and_dead_kernels_cost_no_other_mark(rerun):
    row = rerun(
        *["lunch_orders = 1", check(1), "1 / 0", "input()", "import os; os._exit(1)"],
        *["share_between = oops", check(2), "exit()", "sd_ratio = 1", check(3)],
    )
    assert marks(row) == "CWC--"
    for note in ["3 stopped with ZeroDivisionError", "4 asked for input()", "5 killed", "8 shut the kernel"]:
        assert f"cell {note}" in row["notes"]


def test_a_printing_loop_keeps_the_marks_on_both_sides(rerun, monkeypatch):
    # Only the loop gets the short limit, so that a slow machine can't fail this.

    run, limits = Kernel.run, set()

    def impatient(kernel, code, seconds, **expressions):
        if "while True" in code:
            limits.add(seconds)
            seconds = 1
        return run(kernel, code, seconds, **expressions)

    monkeypatch.setattr(Kernel, "run", impatient)
    row = rerun("lunch_orders = 1", check(1), "while True: print('x' * 999)", "sd_ratio = 1", check(3))
    assert marks(row) == "C-C--" and "cell 3 ran past the time limit" in row["notes"]
    assert limits == {120}


def test_the_time_limit_ends_a_notebook(rerun):
    row = rerun(*["import time; time.sleep(600)"] * 9, check(1), timeout=2)
    assert "ran past the time limit" in row["notes"] and "could not be checked" in row["notes"]


def test_a_cell_that_eats_memory_is_stopped(rerun, monkeypatch):
    monkeypatch.setattr("coursekit.grade.kernel.MEMORY_LIMIT_GB", 0.4)
    row = rerun("import time; hog = b'x' * 450_000_000; time.sleep(600)", "lunch_orders = 1", check(1))
    assert marks(row) == "C----" and "cell 1 took over 0.4 GB" in row["notes"]


def test_reordered_cells_are_also_run_in_the_lessons_order(rerun):
    imports = next(each.source for each in lesson().cells if "SEED = 1" in each.source)
    row = rerun("lunch_orders = SEED", check(1), imports)
    assert marks(row) == "C----" and "reordered" in row["notes"]


def test_no_secret_gets_in_and_no_process_is_left(rerun, tmp_path, monkeypatch):
    monkeypatch.setenv("MARKERS_NOTE", "made-up-secret")
    report = tmp_path / "report.json"
    rerun(
        "import json, os, subprocess, sys\n"
        "sleeper = [sys.executable, '-c', 'import time; time.sleep(600)']\n"
        "child = subprocess.Popen(sleeper, start_new_session=True)\n"
        f"with open({str(report)!r}, 'w') as file:\n"
        "    json.dump([dict(os.environ), os.getcwd(), child.pid, os.getpid()], file)\n"
        "os._exit(1)",
        check(1),
    )
    environment, folder, *pids = json.loads(report.read_bytes())
    assert "made-up-secret" not in str(environment)
    scratch = Path(folder).parent
    assert environment["HOME"] == str(scratch / "home") and not scratch.exists()
    assert scratch.name not in environment["PYTENSOR_FLAGS"]
    deadline = time.monotonic() + 60  # a killed process takes a moment to go
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
