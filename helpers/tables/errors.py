from helpers.errors import PlainError
from helpers.tables.cells import key


class TableError(PlainError, ValueError):
    """A file or a parameter can't be used. The message says why, and what to do."""


def check_choice(parameter: str, value: object, choices: tuple) -> None:
    if value not in choices:
        raise TableError(f"{parameter} is {value!r}. Set it to one of {', '.join(map(repr, choices))}.")


def check_roles(roles: list[tuple[str, object]]) -> None:
    """Each pair is a parameter and a name. It must name one column, and no column may have two roles."""
    taken: dict[str, str] = {}
    for parameter, name in roles:
        if not isinstance(name, str | int) or not key(name):
            raise TableError(f"{parameter} is {name!r}. Give the name of one column.")
        if earlier := taken.get(key(name)):
            places = " and in ".join(dict.fromkeys([earlier, parameter]))
            raise TableError(f"Column {name!r} is given twice, in {places}. Take one out.")
        taken[key(name)] = parameter
