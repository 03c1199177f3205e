"""Resolve the line number or function name given to `codedefect explain` to a unit of the file."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from codedefect.base.errors import RunError
from codedefect.records.unit import Unit

_MAX_LISTED_CHOICES = 12


def find_unit(units: Sequence[Unit], wanted: str) -> int:
    """Return the index of the unit that `wanted` refers to. An empty string means the file, at index 0.

    A line number means the innermost function around that line, or else the file. A name may leave out its qualifiers,
    such as the class. Raises `RunError` unless exactly one unit matches.
    """
    file = units[0]
    if not wanted:
        return 0
    if place := re.fullmatch(r"(\d+)(?::\d+)?", wanted):  # editors add a column
        around = [number for number, unit in enumerate(units) if unit.start_line <= float(place[1]) <= unit.end_line]
        if not around:
            raise RunError(f"{file.path} has lines 1 to {file.end_line}")
        return around[-1]
    name = wanted.replace("::", ".")
    exact = [number for number, unit in enumerate(units) if unit.name == name]
    found = exact or [number for number, unit in enumerate(units) if unit.name.endswith(f".{name}")]
    if len(found) == 1:
        return found[0]
    if choices := found or [number for number, unit in enumerate(units) if f".{name}." in f".{unit.name}"]:
        listed = ", ".join(
            f"{units[number].name} at {units[number].name_line}" for number in choices[:_MAX_LISTED_CHOICES]
        )
        more = f", and {len(choices) - _MAX_LISTED_CHOICES} more" if len(choices) > _MAX_LISTED_CHOICES else ""
        raise RunError(f"{wanted} is not one function of {file.path}; give the line of one: {listed}{more}")
    names = {part for unit in units[1:] for part in (unit.name, unit.name.rpartition(".")[2])}
    hint = "".join(f"; did you mean {close}?" for close in get_close_matches(name, sorted(names), 1))
    raise RunError(f"{file.path} has no function {wanted}{hint}")
