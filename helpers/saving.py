"""Write a set of files into someone's folder: all of them or none, and never over their own work.

A hidden record in the folder holds the checksum of each file that was written there.
A file may be replaced or removed only while it still has that checksum.
"""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from helpers.errors import PlainError

RESULTS_RECORD = ".checksums.json"  # {name: checksum}
COURSE_RECORD = ".course-files.json"  # {command: {name: checksum}}
SCRATCH = ".unfinished-save"
# A spreadsheet set to semicolons or tabs starts a new cell after one, even within our quotes.
FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@－＝＋＠])""")  # some spreadsheets run the wide signs too


class SaveError(PlainError, Exception):
    """Nothing was saved. The message says why, and what to do."""


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def as_text(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return FORMULA.sub(r"\1'", value) if isinstance(value, str) else str(value)


@contextmanager
def open_folder(root: Path, command: str | None = None) -> Iterator["Folder"]:
    """The folder of a lesson's results, or of a `course` command. Any other save there waits its turn."""
    try:
        root = root.resolve()
        if root.exists() and not root.is_dir():
            raise SaveError(f"Nothing was saved: {root} is a file. Choose another folder.")
        # The lock can't be in the folder, which may be missing or renamed. Another account may need it too.
        name = checksum(os.fsencode(os.path.normcase(root)))[:32]
        with FileLock(Path(tempfile.gettempdir(), f"checkout-{name}.lock"), mode=0o666):
            _recover(root)
            yield Folder(root, command)
    except OSError as error:
        raise SaveError(
            f"Nothing was saved in {root}: {error}. Close any of its files that is open in another "
            "program, or choose another folder."
        ) from None


class Folder:
    def __init__(self, root: Path, command: str | None) -> None:
        self.root, self.command = root, command
        self.record_name = COURSE_RECORD if command else RESULTS_RECORD
        self.record: dict = {}
        self.checksums: dict[str, str] = {}
        try:
            self.record = dict(json.loads((root / self.record_name).read_bytes()))
            self.checksums = dict(self.record.get(command, {}) if command else self.record)
        except FileNotFoundError:
            pass
        except (ValueError, TypeError):
            raise SaveError(
                f"{root / self.record_name} is damaged. Delete it and try again: your own files will be kept."
            ) from None

    def is_users(self, name: str) -> bool:
        """Whether something is there that we didn't write, or that has changed since."""
        path = self.root / name
        if path.is_symlink():
            return True
        return path.exists() and not (
            path.is_file() and checksum(path.read_bytes()) == self.checksums.get(name)
        )

    def holds(self, name: str, content: bytes) -> bool:
        path = self.root / name
        return path.is_file() and path.read_bytes() == content

    def save(self, files: Mapping[str, bytes | None]) -> None:
        """Write the files and the record together. None removes a file, if it is still ours."""
        checksums, changes = dict(self.checksums), dict[str, bytes | None]()
        for name, content in files.items():
            if content is None:
                if (self.root / name).resolve().is_relative_to(self.root) and not self.is_users(name):
                    changes[name] = None
                    checksums.pop(name, None)
                continue
            if not self.holds(name, content):
                if self.is_users(name):
                    raise SaveError(
                        f"Nothing was saved: {self.root / name} is not as an earlier run wrote it. "
                        "Move or rename it, or choose another folder."
                    )
                changes[name] = content
            checksums[name] = checksum(content)
        record = self.record | {self.command: checksums} if self.command else checksums
        if changes or checksums != self.checksums:
            self._swap({self.record_name: json.dumps(record, indent=1, sort_keys=True).encode()} | changes)
        self.record, self.checksums = record, checksums

    def _swap(self, files: Mapping[str, bytes | None]) -> None:
        """Draft every file, move the old ones out, then move the new ones in, the record first."""
        with ExitStack() as undo:
            _make_folder(self.root, undo)
            undo.callback(_clear_scratch, self.root)
            drafts = {name: content for name, content in files.items() if content is not None}
            for name, content in drafts.items():
                _draft(self.root / SCRATCH / "new" / name, content)
            (self.root / SCRATCH / "old").mkdir()
            with self._out_of_sight() as root, ExitStack() as undo_moves:
                for name in reversed(list(files)):
                    if (root / name).exists():
                        _move(root / name, root / SCRATCH / "old" / name, undo_moves)
                for name in drafts:
                    _move(root / SCRATCH / "new" / name, root / name, undo_moves)
                undo_moves.pop_all()
            undo.pop_all()
        _clear_scratch(self.root)

    @contextmanager
    def _out_of_sight(self) -> Iterator[Path]:
        """Files move one at a time. Under another name, a killed save can't be taken for a whole one.

        A folder that holds anything of the user's stays where it is, as does one that can't be renamed.
        """
        place = self.root
        ours = {SCRATCH, self.record_name, *self.checksums}
        if all(path.name in ours for path in self.root.iterdir()):
            with suppress(OSError):
                place = self.root.rename(_hiding_place(self.root))
        try:
            yield place
        finally:
            if place != self.root:
                place.rename(self.root)


def _hiding_place(root: Path) -> Path:
    return root.parent / f"{root.name}{SCRATCH}"


def _make_folder(folder: Path, undo: ExitStack) -> None:
    def remove_if_empty(made: Path) -> None:
        with suppress(OSError):
            made.rmdir()

    for parent in reversed([folder, *folder.parents]):
        if not parent.exists():
            parent.mkdir(exist_ok=True)
            undo.callback(remove_if_empty, parent)


def _draft(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _move(source: Path, destination: Path, undo: ExitStack) -> None:
    _make_folder(destination.parent, undo)
    source.replace(destination)
    undo.callback(destination.replace, source)


def _recover(root: Path) -> None:
    """Finish a killed save if its record had moved in, and otherwise put the old files back."""
    hidden = _hiding_place(root)
    place = hidden if (hidden / SCRATCH).is_dir() and not root.exists() else root
    old, new = place / SCRATCH / "old", place / SCRATCH / "new"
    if old.is_dir():
        source = old if (new / RESULTS_RECORD).exists() or (new / COURSE_RECORD).exists() else new
        for path in list(source.rglob("*")):
            destination = place / path.relative_to(source)
            if path.is_file() and not destination.exists():
                _move(path, destination, ExitStack())
    if place != root:
        place.rename(root)
    _clear_scratch(root)


def _clear_scratch(root: Path) -> None:
    # While "old" is there, _recover trusts what is in "new". So "old" goes first.
    for folder in (root / SCRATCH / "old", root / SCRATCH):
        shutil.rmtree(folder, ignore_errors=True)
