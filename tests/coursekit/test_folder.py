import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coursekit.errors import Refusal
from coursekit.folder import lay_out, publish
from helpers.saving import COURSE_RECORD as RECORD
from helpers.saving import SaveError


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def test_an_upgrade_replaces_only_untouched_files(tmp_path, capsys):
    lay_out(tmp_path, "start", dict.fromkeys(["edited", "same", "deleted", "old", "old edited"], b"1"))
    for name in ["edited", "old edited", "own", "new"]:
        (tmp_path / name).write_bytes(b"mine")
    (tmp_path / "deleted").unlink()
    lay_out(tmp_path, "start", dict.fromkeys(["edited", "same", "deleted", "new"], b"2"))
    mine = dict.fromkeys(["edited", "old edited", "own", "new"], b"mine")
    assert contents(tmp_path) == {"same": b"2", "deleted": b"2", **mine}
    said = capsys.readouterr().out
    assert "Kept your edited (the course has a newer version)\nKept your new" in said
    assert "same" not in said


def test_each_newer_notebook_is_laid_beside_the_learners_once(tmp_path, capsys):
    def upgrade(version):
        lay_out(tmp_path, "start", {"a.ipynb": version})
        return contents(tmp_path)

    lay_out(tmp_path, "start", {"a.ipynb": b"1", "data/old.csv": b"rows"})
    (tmp_path / "a.ipynb").write_bytes(b"mine")
    kept = {"a.ipynb": b"mine", "data/old.csv": b"rows"}
    assert upgrade(b"1") == kept
    assert upgrade(b"2") == upgrade(b"2") == kept | {"a-new.ipynb": b"2"}
    assert capsys.readouterr().out.count("a-new.ipynb") == 1
    (tmp_path / "a-new.ipynb").write_bytes(b"mine too")
    assert upgrade(b"3") == kept | {"a-new.ipynb": b"mine too", "a-new2.ipynb": b"3"}
    (tmp_path / "a-new2.ipynb").unlink()
    assert "a-new2.ipynb" not in upgrade(b"3")
    (tmp_path / "a.ipynb").unlink()
    assert upgrade(b"3")["a.ipynb"] == b"3"


names = st.sampled_from(["a", "b", "sub/c"])
steps = st.lists(names | st.dictionaries(names, st.sampled_from([b"1", b"2"])), max_size=8)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(steps)
def test_any_history_keeps_every_edit_and_updates_the_rest(tmp_path_factory, steps):
    root, edited = tmp_path_factory.mktemp("history"), {}
    (root / "sub").mkdir()
    for step in steps:
        if isinstance(step, str):
            edited[step] = b"mine"
            (root / step).write_bytes(b"mine")
        else:
            lay_out(root, "start", step)
            assert contents(root) == step | edited


def test_a_build_refuses_to_mix_with_files_that_it_did_not_make(tmp_path):
    publish(tmp_path, "site", {"index.html": b"site"})
    with pytest.raises(Refusal, match="index.html is in the way"):
        publish(tmp_path, "slides", {"deck.html": b"deck", "index.html": b"slides"})
    assert contents(tmp_path) == {"index.html": b"site"}


def test_an_edited_file_that_a_build_no_longer_holds_is_named(tmp_path, capsys):
    publish(tmp_path, "handout", dict.fromkeys(["answered", "untouched"], b"1"))
    (tmp_path / "answered").write_bytes(b"mine")
    publish(tmp_path, "handout", {})
    assert contents(tmp_path) == {"answered": b"mine"}
    assert capsys.readouterr().out.startswith("Kept your edited answered, though")


def test_nothing_outside_the_folder_is_touched(tmp_path):
    root, outside = tmp_path / "course", tmp_path / "outside"
    outside.write_bytes(b"1")
    lay_out(root, "start", {"linked": b"1"})
    record = json.loads((root / RECORD).read_bytes())
    record["start"]["../outside"] = record["start"]["linked"]
    (root / RECORD).write_text(json.dumps(record), encoding="utf-8")
    (root / "linked").unlink()
    (root / "linked").symlink_to(outside)
    lay_out(root, "start", {"linked": b"2"})
    assert outside.read_bytes() == b"1" and (root / "linked").is_symlink()


@pytest.mark.parametrize("damage", [b"{", b"[1]", b'{"start": 3}'])
def test_a_damaged_record_is_named(tmp_path, damage):
    (tmp_path / RECORD).write_bytes(damage)
    with pytest.raises(SaveError, match="damaged"):
        lay_out(tmp_path, "start", {})
