"""Find the header by the names that the reader asked for."""

from difflib import get_close_matches

from helpers.tables import limits
from helpers.tables.cells import key, tidy
from helpers.tables.errors import TableError

type Wanted = dict[str, str | None]  # by name: advice for a file that lacks it, or None if it may


def best_header(rows: list[list[str]], wanted: Wanted) -> tuple[tuple[int, int], int]:
    """The best row's score (wanted names, then cells that start like a name), and its position."""
    keys = {key(name) for name in wanted}
    scores = [
        (len(keys & {key(cell) for cell in row}), sum(cell.strip()[:1].isalpha() for cell in row))
        for row in rows
    ] or [(0, 0)]
    # Among rows with equally many of the names, a longer one wins only over a one-cell title.
    found = max(scores)[0]
    at = scores.index(max(scores))
    if found > 1:
        at = [score[0] for score in scores].index(found)
    return scores[at], at


def header_names(top: list[list[str]], at: int, wanted: Wanted, file: str, note: str = "") -> list[str]:
    """The names in row `at` up to its last one, if no wanted name is lacking or there twice."""
    names = [tidy(cell) for cell in top[at]]
    while names and not names[-1]:
        names.pop()
    spelling = {key(name): name for name in names if name}
    any_found = any(key(name) in spelling for name in wanted)
    for name, advice in wanted.items():
        places = [str(place) for place, other in enumerate(names, 1) if other and key(other) == key(name)]
        if len(places) > 1:
            raise TableError(
                f"{name!r} is the name of columns {' and '.join(places)} in row {at + 1} of {file}. "
                "Give each column a name of its own."
            )
        if not places and (advice is not None or not any_found):
            near = get_close_matches(key(name), spelling, cutoff=0.5)
            near += [other for other in spelling if key(name) in other and other not in near][:3]
            nearest = f" The nearest names: {', '.join(repr(spelling[n]) for n in near)}." if near else ""
            listed = ", ".join(repr(other[:60]) for other in list(spelling.values())[:40]) or "nothing"
            if len(top) >= limits.HEADER_ROWS and not any_found:
                note = f"If the header is below row {limits.HEADER_ROWS}, delete the rows above it. {note}"
            raise TableError(
                f"{file} has no column {name!r}.{nearest} Row {at + 1} looks like the header, and holds "
                f"{listed}. Use one of these names, or add it to the header.{advice or ''} {note}".strip()
            )
    return names
