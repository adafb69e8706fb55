from coursekit.cli import main
from coursekit.lessons import assignment_paths, exercises
from tests.coursekit.grade.submitted import by_id, lay_out, lesson, saved


def test_it_shows_what_is_done_and_what_comes_next(tmp_path, monkeypatch, capsys):
    second = saved(["correct", "not yet", "not attempted"], "02")
    files = {"01_a.ipynb": saved(["correct"] * 9), "01_a-new.ipynb": lesson(), "02_b.ipynb": second}
    files |= {"07_c.ipynb": lesson("07"), "set.ipynb": assignment_paths()[0].read_bytes(), "cut.ipynb": b""}
    lay_out(tmp_path / "notebooks", files | {"checks/__init__.py": b""})
    before = sorted(tmp_path.rglob("*"))
    monkeypatch.chdir(tmp_path / "notebooks")
    assert main(["progress"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    count, rest = len(exercises(lesson())), ", ".join(exercise.id for exercise in by_id(second)[3:])
    assert lines[:4] == [
        "Passed over cut.ipynb: this is not a notebook: it is empty.",
        f"01_a.ipynb {count} of {count} done",
        f"02_b.ipynb 1 of {len(exercises(second))} not yet right 2.2; run the check of 2.3; to do {rest}",
        "set.ipynb 0 of 5 not started",
    ]
    assert lines[-1].startswith("Next: exercise 2.2") and lines[-1].endswith("Its check said: And why.")
    assert sorted(tmp_path.rglob("*")) == before


def test_an_earlier_weeks_answers_count_in_a_handout(tmp_path, monkeypatch, capsys):
    handout = {"pyproject.toml": b'version = "0+handout"', "contents.txt": b"notebooks/02_b.ipynb"}
    lay_out(tmp_path, handout | {"notebooks/01_a.ipynb": saved(["correct"] * 9)})
    monkeypatch.setattr("coursekit.grade.progress.COURSE", tmp_path)
    assert main(["progress", str(tmp_path)]) == 0
    shown = capsys.readouterr().out
    assert "done" in shown and "Next" not in shown


def test_a_folder_with_no_lesson_is_refused(tmp_path, capsys):
    assert main(["progress", str(tmp_path)]) == 1
    assert "no lesson" in capsys.readouterr().err
