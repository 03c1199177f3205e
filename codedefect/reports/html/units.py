"""The files and functions of the page. They are stored by column, which compresses best; `types.d.ts` has the keys."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from codedefect.base.arrays import Floats, Ints, Mask
from codedefect.records.authors import MAX_AUTHORS, Person, main_first
from codedefect.records.scan import Scan, ScoredFile
from codedefect.reports import phrases, printable

_SCALE = 1_000_000  # scores are whole numbers of millionths


class _Numbering[Item: Hashable](dict[Item, int]):
    """Gives each distinct item a number, so that it is stored once."""

    def of(self, items: Iterable[Item]) -> list[int]:
        return [self.setdefault(item, len(self)) for item in items]


def unit_data(scan: Scan) -> dict[str, Any]:
    """Return the columns of `files` and `units`, and the reasons, fixes and people that they refer to by index."""
    reasons, fixes, people = _Numbering[str](), _Numbering[int](), _Numbering[Person]()
    files, rows = scan.files, scan.stack.rows
    units: dict[str, Any] = {
        "name": [printable(name) for file in files for name in file.units.text.names],
        "lineStep": np.diff(rows["name_line"], prepend=0),
        "above": rows["name_line"] - rows["start_line"],
        "below": rows["end_line"] - rows["name_line"],
        "lines": rows["lines"].tolist(),
        "complexity": [x for file in files for x in _complexities(file)],
        **{name: _scores(rows[name], scan.stack.is_file) for name in ("risk", "expected_fixes", "untested_fixes")},
        "measured": [count for file in files for count in _measured_lines(file)],
        "uncovered": rows["uncovered_lines"].tolist(),
        "reasons": [reasons.of(file.units.reasons(unit)) for file in files for unit in range(len(file.units))],
        "fixes": [fixes.of(own) for file in files for own in _by_unit(file, file.unit_fixes)],
        "authors": [own for file in files for own in _authors(file, scan.editors.get(file.path, ()), people)],
    }
    lists = _Numbering[tuple[int, ...]]()  # most of them recur, and a browser is slow to parse many
    for name in "reasons", "fixes", "authors":
        units[name] = lists.of(map(tuple, units[name]))
    return {
        "lists": list(lists),
        "files": {
            "path": [printable(file.path) for file in files],
            "language": [file.language for file in files],
            "purpose": [(found := scan.classes.get(file.path)) and found.label for file in files],
            "owners": [list(map(printable, scan.owners.get(file.path, ()))) for file in files],
            "units": [len(file.units) for file in files],
            "activeAuthors": [_active_authors(scan.editors.get(file.path, ())) for file in files],
        },
        "units": units,
        "reasons": list(reasons),
        "fixes": [
            [x.commit[:10], phrases.date(x.time), printable(x.subject)] for x in map(scan.fixes.__getitem__, fixes)
        ],
        "people": [[printable(person.name), phrases.date(person.last_active), person.is_active] for person in people],
    }


def _scores(values: Floats, is_file: Mask) -> Ints:
    """A function's low scores keep two digits, as noise does not compress."""
    millionths = np.maximum(values * _SCALE, 1)
    step = np.where(is_file | (values >= 0.05), 1, 10 ** np.maximum(np.log10(millionths) // 1 - 1, 0))
    return np.where(values > 0, (millionths / step).round() * step, 0).astype(np.int64)


def _complexities(file: ScoredFile) -> list[int | None]:
    is_known = "cyclomatic" not in file.units.text.unknown
    return [value if is_known else None for value in file.units.rows["cyclomatic"].tolist()]


def _measured_lines(file: ScoredFile) -> list[int | None]:
    if not (measured := file.units.measured):
        return [None] * len(file.units)
    return [len(measured.unit), *np.bincount(measured.unit, minlength=len(file.units)).tolist()[1:]]


def _by_unit(file: ScoredFile, pairs: Ints) -> list[list[int]]:
    """Turn pairs of a unit's index and a value into each unit's values."""
    values = defaultdict(list)
    for unit, value in pairs.T.tolist():
        values[unit].append(value)
    return [values[unit] for unit in range(len(file.units))]


def _authors(file: ScoredFile, editors: Sequence[Person | None], people: _Numbering[Person]) -> Iterable[list[int]]:
    """Yield each unit's main authors, as a person's number followed by their commits."""
    for edits in range(len(editors)), *_by_unit(file, file.unit_edits)[1:]:
        authors = main_first(editors[edit] for edit in edits)[:MAX_AUTHORS] if edits else []
        yield [value for person, commits in authors for value in (*people.of([person]), commits)]


def _active_authors(editors: Sequence[Person | None]) -> int | None:
    """Return how many of a file's authors are active, or None if it has no known author."""
    authors = set(filter(None, editors))
    return sum(person.is_active for person in authors) if authors else None
