"""Load and validate config, rule and baseline files, with errors that say where the problem is and what to do."""

import difflib
import re
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from codedefect.base.errors import RunError
from codedefect.base.text import to_utf8


class ValueType(NamedTuple):
    """A type that a setting can have: its description for error messages, and a predicate that accepts its values."""

    description: str
    fits: Callable[[Any], bool]


def list_of(kind: ValueType, description: str) -> ValueType:
    return ValueType(description, lambda value: isinstance(value, list) and all(map(kind.fits, value)))


def one_of(choices: Collection[str]) -> ValueType:
    return ValueType(f"one of {', '.join(choices)}", lambda value: isinstance(value, str) and value in choices)


TEXT = ValueType("a string", lambda value: isinstance(value, str))
FLAG = ValueType("true or false", lambda value: isinstance(value, bool))
AMOUNT = ValueType("a number from 0 up", lambda value: type(value) in (int, float) and 0 <= value <= sys.float_info.max)
TABLE = ValueType("a table", lambda value: isinstance(value, dict))
TEXTS = list_of(TEXT, "a list of strings")
TABLES = list_of(TABLE, "a list of tables")


def load(path: Path, parse: Callable[[str], Any], content: bytes | None = None) -> Any:
    """Return `parse(text)` of a file, which is read unless its `content` is given. A `RunError` names the file."""
    try:
        return parse(to_utf8(path.read_bytes() if content is None else content).decode())
    except OSError as error:
        raise RunError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise RunError(f"{path}: {error}") from error


def check(table: Any, kinds: Mapping[str, ValueType], where: str, required: Collection[str] = ()) -> None:
    """Raise `RunError` unless `table` has only known keys, values of the right types, and all `required` keys.

    `kinds` gives the type of each known key. `where` is the location that starts the error message.
    """
    if not TABLE.fits(table):
        raise RunError(f"{where}: expected a table")
    for key, value in table.items():
        require_known(key, kinds, "key", where)
        if not kinds[key].fits(value):
            raise RunError(f"{where}: `{key}` is {value!r:.60}; use {kinds[key].description}")
    for key in required:
        if key not in table:
            raise RunError(f"{where}: `{key}` is missing")


def require_known(name: str, known: Collection[str], what: str, where: str, advice: str = "") -> None:
    """Raise `RunError` if `name` is not in `known`, suggesting the closest match."""
    if name not in known:
        raise RunError(f"{where}: {unknown(name, known, what)}{advice}")


def require_pattern(pattern: str, what: str) -> None:
    """Raise `RunError` if `pattern` is not a valid regular expression."""
    try:
        re.compile(pattern)
    except re.error as error:
        raise RunError(f"{what} is not a regular expression: {error}") from error


def unknown(name: str, known: Collection[str], what: str) -> str:
    """Return the error message for an unknown name, which suggests the closest known one, or else lists them."""
    endings = [other for other in known if other.endswith((f"_{name}", f"-{name}"))]
    if nearest := endings or difflib.get_close_matches(name.lower(), list(known), 1):
        return f"unknown {what} `{name}`; did you mean `{nearest[0]}`?"
    return f"unknown {what} `{name}`; choose from {', '.join(known)}."
