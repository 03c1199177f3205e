"""Work out which functions an edit to one file touches, and on which lines."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.checks.matching import Key, key_of
from codedefect.history.diff import compare
from codedefect.records.scan import Finding, ScoredFile, Touched
from codedefect.records.unit import Unit
from codedefect.risk.code_features import end_column
from codedefect.source.file import SourceFile

_LOGIC_METRICS = ("cyclomatic", "nesting", "halstead_operands")
"""Metrics that reformatting leaves alone. They reveal edits that the diff misses, such as indenting a Python block."""


class FileEdit:
    """The difference between the old and new versions of one scored file."""

    def __init__(self, old: bytes, new: SourceFile, before: ScoredFile | None, after: ScoredFile) -> None:
        self.before, self.units = before, list(after.units)
        self.text = new.text.split(b"\n")
        self.diff = compare(old, new.text, new.language.comment_or_import)
        # Find the line on which to report each unit. Later items overwrite earlier ones in the dict, so a rewritten
        # line is preferred to one that is merely above a removal, and then the first line to later ones.
        touched = np.flatnonzero(self.diff.touched)[::-1] + 1
        lines = np.append(touched, touched[self.diff.rewritten[touched - 1]]).tolist()
        owner = _unit_of_line(after)
        self.first_line = {
            key_of(self.units[unit]): line for line in lines for unit in (0, owner.take(line, mode="clip"))
        }

    def touched(self, was: Mapping[Key, Unit]) -> list[Touched]:
        """Return the units that the edit added or changed. If there are any, the file itself comes first.

        `was` maps the key of each current unit to its version before the edit.
        """
        fixes = self._fixes_of_edited_lines()
        found = []
        for unit in self.units:
            old = was.get(key_of(unit))
            if (
                not old
                or key_of(unit) in self.first_line
                or any(old.metrics.get(metric) != unit.metrics.get(metric) for metric in _LOGIC_METRICS)
            ):
                found.append(Touched(old, unit, fixes.get(key_of(old), 0) if old else 0))
        if found and found[0].after.name:
            found.insert(0, Touched(was.get(key_of(self.units[0])), self.units[0], 0))
        return found

    def on_changed_line(self, finding: Finding) -> Finding:
        """Return the finding moved to its unit's first changed line, if it has one, and narrowed to one line.

        Code review tools show an annotation only on a line that is part of the diff.
        """
        line = self.first_line.get(key_of(finding.unit), finding.start_line)
        return replace(finding, start_line=line, end_line=line, end_column=end_column(self.text[line - 1]))

    def _fixes_of_edited_lines(self) -> dict[Key, int]:
        """Return, for each old unit, the highest fix count among its lines that were replaced or removed."""
        most: dict[Key, int] = {}
        if self.before:
            owner, edited = _unit_of_line(self.before), set(self.diff.old_touched)
            for line, fixes in self.before.fixed_lines.items():
                if line - 1 in edited:
                    key = key_of(self.before.units[owner[line]])
                    most[key] = max(most.get(key, 0), fixes)
        return most


def _unit_of_line(file: ScoredFile) -> Ints:
    """Return the index of the innermost unit at each line number."""
    spans = file.units.rows[["start_line", "end_line"]].tolist()
    owner = np.zeros(spans[0][1] + 2, np.intp)
    for number, (first, last) in enumerate(spans):
        owner[first : last + 1] = number
    return owner
