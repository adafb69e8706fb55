"""A whole class: downloads, one row a student, uploads and feedback."""

import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from coursekit.cli import main
from coursekit.grade.students import owners
from coursekit.lessons import exercises
from tests.coursekit.grade.submitted import by_id, grade, lay_out, lesson, printed, saved, table, zipped

OUT_OF = len(exercises(lesson()))
LAYOUTS = {
    "moodle": "{name}_{id}_assignsubmission_file/{file}",
    "older moodle": "{name}_{id}_assignsubmission_file_/{file}",
    "moodle without folders": "{name}_{id}_assignsubmission_file_{file}",
    "canvas": "{name}_{id}_{attachment}_{file}",
}


def download(layout):
    sent = [
        ("zoë", 11, "01_2_3_work.ipynb", saved(["correct", "correct", "not yet"])),
        ("bo", 12, "work.pdf", b"%PDF"),
        ("cy", 13, "01.ipynb", saved(["correct"] * 5, "02")),
        ("di", 14, "final.ipynb", saved(["correct"] * 3)),
        ("di", 14, "old.ipynb", saved(["correct"])),
        ("di", 14, "notes.docx", b"PK"),
        ("ed", 15, "work.zip", zipped({"work/a.ipynb": saved(["correct"]), "__MACOSX/work/._a.ipynb": b""})),
    ]
    return {
        LAYOUTS[layout].format(name=name, id=id, attachment=900 + n, file=file): content
        for n, (name, id, file, content) in enumerate(sent)
    }


@pytest.mark.parametrize("packing", ["folder", "zip", "zip in a folder", "folder in a folder"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_download_gives_one_row_a_student(tmp_path, layout, packing):
    files = download(layout)
    if "zip" in packing:
        files = {"all.zip": zipped(files)}
    elif packing != "folder":
        files = {f"week 1/{name}": content for name, content in files.items()}
    rows = grade(tmp_path, files, "--lessons", "01", source="in/all.zip" if packing == "zip" else "in")
    found = {name: (row["student_id"], row["total"]) for name, row in rows.items()}
    assert found == {
        "zoë": ("11", "2"),
        "bo": ("12", "0"),
        "cy": ("13", "0"),
        "di": ("14", "3"),
        "ed": ("15", "1"),
    }
    assert {row["out_of"] for row in rows.values()} == {str(OUT_OF)}
    assert rows["zoë"]["notes"] == rows["ed"]["notes"] == ""
    assert "work.pdf (it is not a notebook)" in rows["bo"]["notes"]
    assert "it is 02_choosing_priors" in rows["cy"]["notes"] and "2.1" not in rows["cy"]
    assert "old.ipynb" in rows["di"]["notes"] and "notes.docx" in rows["di"]["notes"]


@pytest.mark.parametrize(
    "expected",
    [
        {"diazana_LATE_12_345_a.ipynb": "diazana 12", "de_la_cruz_7_text.html": "de_la_cruz 7"},
        {
            "LATE_anon_Ab3de_345_a.ipynb": "anon_Ab3de anon_Ab3de",
            "anon_12345_9_a.ipynb": "anon_12345 anon_12345",
        },
        {
            "Li Na_1_assignsubmission_onlinetext/a.html": "Li Na 1",
            "Li Na_2_assignsubmission_file/a": "Li Na 2",
        },
        {"week_1_2_ana.ipynb": "week_1_2_ana ", "week_1_2_bo.ipynb": "week_1_2_bo "},
        {
            "all/ana.ipynb.txt": "ana ",
            "all/ana.pdf": "ana ",
            "all/J. Bo/x/a.ipynb": "J. Bo ",
            "all/cy.zip/a": "cy ",
        },
        {"ana/01_normal.ipynb": "ana ", "ana/02_priors.ipynb": "ana "},
    ],
)
def test_whose_file_it_is(expected):
    assert {name: f"{who.name} {who.id}" for name, who in owners(list(expected)).items()} == expected


def test_several_lessons_add_up_and_a_missing_one_counts_against(tmp_path):
    files = {
        "ana/a.ipynb": saved(["correct"]),
        "ana/b.ipynb": saved(["correct"] * 2, "02"),
        "bo.ipynb": saved([]),
    }
    files |= {"ana/notebooks/checks/lesson_01.py": b"", "ana/data/visits.csv": b""}
    rows = grade(tmp_path, files, "--lessons", "1,02")
    assert (rows["ana"]["total"], rows["ana"]["notes"]) == ("3", "")
    assert rows["ana"]["out_of"] == rows["bo"]["out_of"] == str(OUT_OF + len(exercises(lesson("02"))))
    assert rows["bo"]["notes"] == "no notebook of 02_choosing_priors was marked"


def test_the_upload_has_each_systems_columns_and_leaves_out_the_unmarked(tmp_path, capsys):
    grade(tmp_path / "m", download("moodle"), "--lessons", "01", "--upload", str(10 * OUT_OF))
    assert "no marked notebook: bo, cy" in capsys.readouterr().out
    first, *others = table(tmp_path / "m/grades-upload.csv")
    assert first == {
        "Identifier": "Participant 14",
        "Full name": "di",
        "Grade": "30.00",
        "Last modified (grade)": "",
    }
    assert [row["Grade"] for row in others] == ["10.00", "20.00"]
    grade(tmp_path, download("canvas"), "--lessons", "01", "--upload", str(OUT_OF))
    assert (tmp_path / "grades-upload.csv").read_text(encoding="utf-8").splitlines()[:2] == [
        "Student,ID,SIS User ID,SIS Login ID,Section,01_normal_distribution",
        "di,14,,,,3.00",
    ]
    grade(tmp_path, {}, "--lessons", "01")
    assert not (tmp_path / "grades-upload.csv").exists()


def test_feedback_holds_each_students_own_diagnoses_and_the_summary_groups_them(tmp_path, capsys):
    files = {}
    for number, said in enumerate(["It is 3.5 too high.", "It is 12 too high.", "Take the root."], start=1):
        notebook = saved(["correct"] * OUT_OF)
        by_id(notebook)[2].check.outputs = [printed(f"Exercise 1.3: not yet. {said}\n")]
        files[f"Li Na_{number}_assignsubmission_file/a.ipynb"] = notebook
    grade(tmp_path, files, "--lessons", "01", "--feedback", str(tmp_path / "in/back"))
    first = (tmp_path / "in/back/Li Na_1_assignsubmission_file_feedback.txt").read_text(encoding="utf-8")
    assert "1.3: wrong. It is 3.5 too high." in first and "root" not in first
    summary = (tmp_path / "in/back/class-summary.txt").read_text(encoding="utf-8")
    assert summary in capsys.readouterr().out
    assert [line.strip() for line in summary.splitlines()[1:]] == [
        "1.3: 0 correct, 3 wrong, 0 not attempted",
        "2 like this: It is 3.5 too high.",
        "1 like this: Take the root.",
    ]
    grade(tmp_path, {}, "--lessons", "01", "--feedback", str(tmp_path / "in/back"))
    assert [row["notes"] for row in table(tmp_path / "grades.csv")] == [""] * 3


def test_students_whose_names_make_one_file_name_each_get_feedback(tmp_path):
    files = {"all.zip": zipped(dict.fromkeys(["a?.ipynb", "A*.ipynb"], saved([])))}
    grade(tmp_path, files, "--feedback", str(tmp_path / "back"), source="in/all.zip")
    assert sorted(path.name for path in tmp_path.glob("back/*feedback*")) == [
        "A__feedback.txt",
        "a__feedback2.txt",
    ]


@pytest.mark.parametrize(
    "files, reason",
    [
        ({"../a.ipynb": b""}, "leads out of the zip"),
        ({"x\\..\\..\\a.ipynb": b""}, "leads out of the zip"),
        ({"/a.ipynb": b""}, "leads out of the zip"),
        ({"a" * 1001: b""}, "over 1,000 characters"),
        (dict.fromkeys("abcd", b""), "holds 4 files"),
        ({}, "holds 0 files"),
        ({"a.ipynb": b" " * 1_000_001}, "unpacks to over 1 MB"),
        (None, "not a whole zip"),
    ],
)
def test_a_zip_past_a_limit_is_refused_but_a_students_own_stops_nobody(
    tmp_path, monkeypatch, capsys, files, reason
):
    monkeypatch.setattr("coursekit.grade.files.MOST_ZIP_FILES", 3)
    monkeypatch.setattr("coursekit.grade.files.LARGEST_ZIP_MB", (1, 1))
    bad = zipped({"a": b"a"})[:-30] if files is None else zipped(files)
    (tmp_path / "bad.zip").write_bytes(bad)
    assert main(["grade", str(tmp_path / "bad.zip"), "--out", str(tmp_path / "grades.csv")]) == 1
    assert reason in capsys.readouterr().err and [path.name for path in tmp_path.iterdir()] == ["bad.zip"]
    sent = {"all.zip": zipped({"ana.zip": bad, "bo.ipynb": saved(["correct"])})}
    rows = grade(tmp_path, sent, "--lessons", "01", source="in/all.zip")
    assert reason in rows["ana"]["notes"] and rows["bo"]["total"] == "1"


def test_a_damaged_file_in_a_zip_gets_a_note(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("ana.ipynb", b'{"cells": []}')
    (tmp_path / "all.zip").write_bytes((tmp_path / "all.zip").read_bytes().replace(b"cells", b"bells"))
    assert "could not be read" in grade(tmp_path, {}, source="all.zip")["ana.ipynb"]["notes"]


@pytest.mark.parametrize(
    "options, reason",
    [
        ("--lessons 99", "no notebook '99'"),
        ("--upload 5", "needs --lessons"),
        ("--lessons 1 --upload 5", "Moodle"),
    ],
)
def test_options_that_cannot_work_are_refused(tmp_path, capsys, options, reason):
    lay_out(tmp_path, {"in/a.ipynb": saved([])})
    assert main(["grade", str(tmp_path / "in"), "--out", str(tmp_path / "g.csv"), *options.split()]) == 1
    assert reason in capsys.readouterr().err and not (tmp_path / "g.csv").exists()


def test_the_markers_own_copy_of_a_lesson_changes_no_mark(tmp_path, monkeypatch):
    copies = {f"notebooks/01_{name}.ipynb": lesson() for name in ["normal", "my_answers"]}
    lay_out(tmp_path / "course", copies | {"contents.txt": b"notebooks/01_normal.ipynb"})
    monkeypatch.setattr("coursekit.grade.command.COURSE", tmp_path / "course")
    (row,) = grade(tmp_path, {"ana.ipynb": saved(["correct"] * OUT_OF)}, "--lessons", "01").values()
    assert (row["lesson"], row["total"], row["out_of"]) == ("01_normal", str(OUT_OF), str(OUT_OF))


def test_a_lecturers_own_notebook_needs_no_hint_or_solution(tmp_path, monkeypatch):
    def notebook(answer):
        start = new_code_cell("from checks.extra import check")
        stub = new_code_cell(f"x = {answer}", metadata={"tags": ["exercise"]})
        return new_notebook(
            cells=[start, stub, new_code_cell('check("20.1", x)', metadata={"tags": ["check"]})]
        )

    rules = b"from helpers.exercises import *\ncheck = Checker()\n"
    rules += b"check.exercise('20.1')(lambda x: require(x == 1, 'No.') or 'Yes.')"
    course = {"notebooks/extra.ipynb": notebook("..."), "notebooks/checks/extra.py": rules}
    lay_out(
        tmp_path / "course",
        course
        | {"contents.txt": b"notebooks/extra.ipynb\nnotebooks/01_cut.ipynb", "notebooks/01_cut.ipynb": b"{"},
    )
    for module in ["command", "rerun"]:
        monkeypatch.setattr(f"coursekit.grade.{module}.COURSE", tmp_path / "course")
    rows = grade(
        tmp_path, {"ana.ipynb": notebook(1), "bo.ipynb": notebook(2)}, "--lessons", "extra", "--rerun"
    )
    assert (rows["ana"]["20.1"], rows["bo"]["20.1"]) == ("correct", "wrong")
