"""Update the user's folders, keeping whatever they have edited. helpers.saving does the writing."""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from coursekit.errors import Refusal
from helpers.saving import Folder, checksum, open_folder

# An older notebook may read a table that the course has dropped.
STILL_NEEDED = re.compile(r"^data/|-new\d*\.ipynb$")


def lay_out(root: Path, command: str, files: Mapping[str, bytes], only_add: bool = False) -> None:
    """Update a folder that someone works in. A newer version of a notebook of theirs goes beside it."""
    with open_folder(root, command) as folder:
        kept = users_versions(folder, files)
        newer = [name for name in kept if folder.checksums.get(name) != checksum(files[name])]
        beside = {name: spare_name(folder, name, files[name]) for name in newer if name.endswith(".ipynb")}
        dropped = [] if only_add else folder.checksums.keys() - files.keys()
        # Each version is offered once, so that a copy that was deleted stays deleted.
        folder.checksums |= {name: checksum(files[name]) for name in beside}
        folder.save(
            dict.fromkeys(name for name in dropped if not STILL_NEEDED.search(name))
            | {name: content for name, content in files.items() if name not in kept}
            | {spare: files[name] for name, spare in beside.items()}
        )
    for name in kept:
        note = " (the course has a newer version)" if name in newer else ""
        print(
            f"Kept your {name}{note}" + (f". That is now beside it: {beside[name]}" if name in beside else "")
        )
    if kept:
        print("For a fresh copy of a file, rename yours and run this command again.")


def publish(out: Path, command: str, files: Mapping[str, bytes]) -> None:
    """Update a built folder. Built around someone else's files it would be wrong, so that is refused."""
    with open_folder(out, command) as folder:
        kept = users_versions(folder, files)
        if foreign := [name for name in kept if name not in folder.checksums]:
            raise Refusal(
                f"{out / foreign[0]} is in the way, and `course {command}` didn't make it. "
                "Nothing was written. Choose another folder."
            )
        dropped = dict.fromkeys(folder.checksums.keys() - files.keys())
        folder.save(dropped | {name: content for name, content in files.items() if name not in kept})
    for name in filter(folder.is_users, dropped):
        print(f"Kept your edited {name}, though this build leaves it out. Don't pass it on by mistake.")
    for name in kept:
        print(f"Kept your edited {name}. For a fresh copy, delete it and run this command again.")


def users_versions(folder: Folder, files: Mapping[str, bytes]) -> list[str]:
    return [name for name in files if folder.is_users(name) and not folder.holds(name, files[name])]


def spare_name(folder: Folder, name: str, content: bytes) -> str:
    spares = (f"{name.removesuffix('.ipynb')}-new{n if n > 1 else ''}.ipynb" for n in count(1))
    return next(spare for spare in spares if not folder.is_users(spare) or folder.holds(spare, content))
