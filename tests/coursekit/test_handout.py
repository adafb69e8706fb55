import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from coursekit.cli import main
from coursekit.errors import Refusal
from coursekit.lessons import assignment_paths, code_cells, exercises, lesson_paths, read_notebook, tags
from coursekit.publish.edition import Edition
from coursekit.publish.handout import build


@pytest.mark.parametrize("path", lesson_paths(), ids=lambda path: path.name[:2])
def test_has_the_lesson_without_its_solutions_or_notes(handout, path):
    lesson, given = read_notebook(path), read_notebook(handout / "notebooks" / path.name)
    nbformat.validate(given)
    assert [cell.source for cell in code_cells(given)] == [cell.source for cell in code_cells(lesson)]
    assert (handout / "notebooks" / "checks" / f"lesson_{path.name[:2]}.py").is_file()
    text = "\n".join(cell.source for cell in given.cells)
    for exercise in exercises(lesson):
        assert exercise.hint.source in text and exercise.solution.source not in text
    assert not re.search(r"<summary>\W*(Answer|Solution)", text)
    assert not any("notes" in cell.metadata or "solution" in tags(cell) for cell in given.cells)


def dead_links(folder):
    texts = {path: path.read_text(encoding="utf-8") for path in folder.glob("[dR]*/*.md")}
    texts |= {
        path: "\n".join(c.source for c in read_notebook(path).cells if c.cell_type == "markdown")
        for path in folder.glob("notebooks/*.ipynb")
    }
    return [
        (path.name, target)
        for path, text in texts.items()
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", re.sub(r"(?s)```.*?```|`.*?`", "", text))
        if not (path.parent / target).exists()
    ]


def week(folder, lessons):
    assert main(["handout", str(folder), "--lessons", lessons]) == 0
    return folder


def test_a_whole_handout_has_the_assignments_and_nothing_of_the_lecturers(handout):
    assert [path.name for path in assignment_paths(handout)] == [path.name for path in assignment_paths()]
    assert not dead_links(handout)
    for name in ["tests", "docs/teaching.md", "docs/marking.md", "CONTRIBUTING.md", "data/recipes"]:
        assert not (handout / name).exists()
    assert list((handout / "coursekit/lab/labconfig").glob("*.json"))
    assert "&&" not in (handout / "README.md").read_text(encoding="utf-8")


def test_a_weeks_handout_holds_its_lessons_and_their_checks_only(tmp_path):
    folder = week(tmp_path, "3,04")
    assert [path.name[:2] for path in sorted(folder.glob("notebooks/*.ipynb"))] == ["03", "04"]
    checks = sorted(path.stem for path in folder.glob("notebooks/checks/*_[0-9]*.py"))
    assert checks == ["lesson_03", "lesson_04"]
    assert not dead_links(folder)
    assert "(03_marketing_regression.ipynb" in (folder / "docs/glossary.md").read_text("utf-8").replace(
        "../notebooks/", ""
    )


def test_checks_come_with_those_that_they_import(small_course):
    checks = {
        "lesson_01": b"from checks.lesson_02 import rule",
        "lesson_02": b"",
        "lesson_03": b"",
        "shop": b"",
    }
    files = {f"notebooks/checks/{name}.py": code for name, code in checks.items()}
    course = small_course(new_code_cell('check = start_lesson("01")'), files=files)
    kept = [name for name in checks if f"notebooks/checks/{name}.py" in Edition("1", course=course).files]
    assert kept == ["lesson_01", "lesson_02", "shop"]


@pytest.mark.parametrize("route", ["zip", "folder", "start"])
def test_a_student_adds_next_week_and_loses_nothing(tmp_path, monkeypatch, route):
    mine, later = week(tmp_path / "mine", "03,04"), week(tmp_path / "later", "04,05")
    work = {path: path.read_bytes() + b"\n" for path in lesson_paths(mine)}
    for path, content in work.items():
        path.write_bytes(content)
    (later / "helpers/colors.py").write_bytes(b"# mended")
    monkeypatch.chdir(later if route == "start" else mine)
    if route == "zip":
        later = shutil.make_archive(tmp_path / "week 2", "zip", tmp_path, "later")
    assert main(["start", str(mine), "--no-launch"] if route == "start" else ["add", str(later)]) == 0
    assert {path: path.read_bytes() for path in work} == work
    assert [path.name[:2] for path in lesson_paths(mine)] == ["03", "04", "05"]
    assert len(list(mine.glob("notebooks/checks/lesson_0[345].py"))) == 3
    assert (mine / "helpers/colors.py").read_bytes() == b"# mended"
    assert not any("solution" in tags(cell) for cell in read_notebook(lesson_paths(mine)[-1]).cells)


def test_a_lecturers_own_notebook_needs_no_hint_or_solution(small_course, tmp_path):
    course = small_course(
        new_markdown_cell("![a map](map.png) and `table[0](x)`, ![lost](lost.png)"),
        new_code_cell("answer = ...", metadata={"tags": ["exercise"]}),
        new_code_cell('check("20.1", answer)', metadata={"tags": ["check"]}),
        new_code_cell("unchecked = ...", metadata={"tags": ["exercise"]}),
        files={"notebooks/map.png": b"png", "course.toml": b'title = "Stats & Shops"\nlecturer = "Dr Li"'},
        name="Week 3 extra",
    )
    build(tmp_path / "out", Edition("Week 3 extra", students=True, course=course))
    given = read_notebook(tmp_path / "out/notebooks/Week 3 extra.ipynb")
    assert [exercise.id for exercise in exercises(given)] == ["20.1"]
    assert given.cells[0].source == "![a map](map.png) and `table[0](x)`, lost"
    assert (tmp_path / "out/README.md").read_text(encoding="utf-8").startswith("# Stats & Shops\n\nDr Li")


def test_starting_in_a_handout_brings_no_solutions_back(handout):
    before = {path: path.read_bytes() for path in handout.rglob("*") if path.is_file()}
    assert main(["start", str(handout), "--no-launch"]) == 0
    assert {path: path.read_bytes() for path in handout.rglob("*") if path.is_file()} == before


def test_refuses_a_folder_that_holds_the_full_lessons(tmp_path, capsys):
    main(["start", str(tmp_path), "--no-launch"])
    assert main(["handout", str(tmp_path)]) == 1
    assert "is in the way" in capsys.readouterr().err
    assert lesson_paths(tmp_path)[0].read_bytes() == lesson_paths()[0].read_bytes()


def test_refuses_to_hand_out_the_lecturers_own_answers(small_course):
    notebook = read_notebook(lesson_paths()[0])
    exercise = exercises(notebook)[0]
    exercise.stub.source = exercise.solution_code
    with pytest.raises(Refusal, match="1.1 is filled in"):
        Edition(students=True, course=small_course(*notebook.cells))
