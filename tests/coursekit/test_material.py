"""Only listed files and sealed outputs are passed on."""

import json
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from coursekit.author.store import store, store_all
from coursekit.errors import Refusal
from coursekit.lessons import code_cells, read_notebook
from coursekit.material import COURSE, assignment_paths, course_files, lesson_paths, listed, seal

LESSON = "notebooks/01_small.ipynb"


def printing(text):
    return new_code_cell("print(rows)", outputs=[new_output("stream", name="stdout", text=text)])


def test_the_list_names_every_file_of_the_course():
    names = {f"notebooks/{path.name}" for path in lesson_paths() + assignment_paths()}
    if (COURSE / ".git").exists():
        command = ["git", "ls-files", "-z", "data", "docs", "notebooks", "*.md"]
        tracked = subprocess.check_output(command, cwd=COURSE, encoding="utf-8").split("\0")
        names |= {n for n in tracked if n and "/." not in n and not n.startswith(("coursekit/", "tests/"))}
    assert not (missing := names - set(listed())), "Add to contents.txt:\n" + "\n".join(sorted(missing))
    assert [name for name in listed() if name.startswith("tests/") or not (COURSE / name).is_file()] == []


def test_every_stored_output_is_sealed():
    unsealed = {
        path.stem
        for path in lesson_paths() + assignment_paths()
        for cell in code_cells(read_notebook(path))
        if cell.outputs and cell.metadata.get("seal") != seal(cell.outputs)
    }
    assert not unsealed, f"Run `course store {' '.join(sorted(unsealed))}`"


def test_a_file_that_resembles_ours_stays_behind_and_is_named(small_course, capsys):
    course = small_course(files={"data/visits.csv": b"ours"})
    private = [
        "data/client/visits.csv",
        "data/baskets.csv",
        "notebooks/01_small-Copy1.ipynb",
        "docs/marks.md",
    ]
    for name in private:
        (course / name).parent.mkdir(exist_ok=True)
        (course / name).write_bytes(b"private")
    assert set(course_files(course)) == {"contents.txt", "requirements.txt", "data/visits.csv", LESSON}
    said = capsys.readouterr().out
    assert all(name in said for name in private)
    with (course / "contents.txt").open("ab") as contents:
        contents.write(b"\r\ndata\\baskets.csv \r\n")
    assert "data/baskets.csv" in course_files(course)


@pytest.mark.parametrize("line", ["data/typo.csv", "../outside.csv", "/outside.csv", "notebooks"])
def test_a_wrong_line_in_the_list_is_named(small_course, line):
    course = small_course()
    (course.parent / "outside.csv").touch()
    (course / "contents.txt").write_text(line, encoding="utf-8")
    with pytest.raises(Refusal, match=f"lists {line}"):
        course_files(course)


def test_a_run_on_private_data_is_left_out_though_the_parameters_were_put_back(small_course, capsys):
    course = small_course(printing("The shop's\nown rows\n"), printing("More of them\n"))
    notebook = read_notebook(course / LESSON)
    notebook.cells[0].source += "  # an edit breaks no seal"
    notebook.cells[1].outputs[0].text = "Salary of Ana"
    notebook.cells[1].metadata.papermill = notebook.metadata.widgets = {"state": "Salary"}
    nbformat.write(notebook, course / LESSON)
    passed_on = course_files(course)[LESSON]
    assert b"Salary" not in passed_on
    assert [len(cell["outputs"]) for cell in json.loads(passed_on)["cells"]] == [1, 0]
    assert "course store 01_small" in capsys.readouterr().out


@pytest.mark.parametrize(
    "value, refused",
    [
        ('"~/payroll.xlsx"', True),
        ('DATA_DIR / "payroll.csv"', True),
        ('DATA_DIR / "client" / "visits.csv"', True),
        ('"visits.csv"', True),
        ('DATA_DIR / "visits.csv"  # or your own', False),
        ("'../data/visits.csv'", False),
        ("None", False),
    ],
)
def test_parameters_that_name_a_private_file_are_refused(small_course, value, refused):
    cell = new_code_cell(f"NEW_FILE = {value}", metadata={"tags": ["parameters"]})
    course = small_course(cell, files={"data/visits.csv": b""})
    if refused:
        with pytest.raises(Refusal, match="your own NEW_FILE"):
            course_files(course)
    else:
        assert LESSON in course_files(course)


@pytest.mark.parametrize("private", [None, "payroll.csv", "payroll.json", "PAYROLL.DTA", "payroll.csv.zip"])
def test_storing_seals_only_a_run_on_listed_tables(small_course, tmp_path, private):
    table = tmp_path / private if private else COURSE / "data/marketing_weeks.csv"
    if private:
        table.write_bytes(b"salary")
    cells = [new_code_cell(f"with open({str(table)!r}) as file: rows = file.read(6)"), printing("old")]
    course = small_course(*cells)
    store(course / LESSON)
    assert bool(json.loads(course_files(course)[LESSON])["cells"][1]["outputs"]) == (not private)


def test_storing_a_lesson_leaves_its_copies_alone(small_course, monkeypatch):
    course = small_course(new_code_cell("print('fresh')"))
    mine = (course / LESSON).read_bytes()
    copies = [course / "notebooks" / name for name in ["01_small-Copy1.ipynb", "01_my_data.ipynb"]]
    for copy in copies:
        copy.write_bytes(mine)
    monkeypatch.setattr("coursekit.author.store.COURSE", course)
    store_all(["01"])
    assert read_notebook(course / LESSON).cells[0].outputs[0].text == "fresh\n"
    assert [copy.read_bytes() for copy in copies] == [mine, mine]


def test_storing_survives_an_edit_made_meanwhile_and_a_full_disk(small_course, monkeypatch):
    def full(path, content):
        path.write_text("cut short")
        raise OSError("No space left on device")

    path = small_course() / LESSON
    small_course(new_code_cell(f"with open({str(path)!r}, 'w') as file: file.write('edited');"))
    with pytest.raises(Refusal, match="saved while it ran"):
        store(path)
    assert path.read_bytes() == b"edited"

    before = (small_course(new_code_cell("1")) / LESSON).read_bytes()
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(OSError, match="No space"):
        store(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_a_figure_that_is_shown_is_stored_without_a_warning(small_course, monkeypatch):
    monkeypatch.setenv("DISPLAY", "a screen")  # with none, matplotlib keeps quiet
    path = (
        small_course(new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()")) / LESSON
    )
    store(path)
    assert [output.output_type for output in read_notebook(path).cells[0].outputs] == ["display_data"]
