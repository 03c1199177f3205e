"""The records of who knows the code. They hold names, and never an e-mail address."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

MAX_AUTHORS = 5
"""How many of a unit's authors a report names."""
ACTIVE_MONTHS = 6
"""Whoever has written no commit for this long before HEAD counts as gone."""


class Person(NamedTuple):
    name: str
    last_active: int  # the time of their latest commit, anywhere in the repository
    is_active: bool


class Author(NamedTuple):
    """A person, and how many of their commits touched a function or file."""

    person: Person
    commits: int


Editors = Mapping[str, Sequence[Person | None]]
"""By path, who made each of a file's edits. None stands for a bot, or for an edit that does not count."""


def main_first(editors: Iterable[Person | None]) -> list[Author]:
    """Return the authors of some commits, those with the most first."""
    authors = (Author(*counted) for counted in Counter(filter(None, editors)).items())
    return sorted(authors, key=lambda author: (-author.commits, -author.person.last_active, author.person.name))
