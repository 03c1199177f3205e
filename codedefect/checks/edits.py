"""Which functions one file's edit touches, and on which lines."""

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

_LOGIC = ("cyclomatic", "nesting", "halstead_operands")
"""Reformatting changes none of these. Indenting a Python block, which the diff cannot see, may."""


class FileEdit:
    def __init__(self, old: bytes, new: SourceFile, before: ScoredFile | None, after: ScoredFile) -> None:
        self.before, self.units = before, list(after.units)
        self.text = new.text.split(b"\n")
        self.diff = compare(old, new.text, new.language.no_logic)
        # A line that was written beats one that only stands above a removal, and an earlier line beats a later.
        touched = np.flatnonzero(self.diff.touched)[::-1] + 1
        lines = np.append(touched, touched[self.diff.rewritten[touched - 1]]).tolist()
        owner = _owners(after)
        self.first_line = {
            key_of(self.units[unit]): line for line in lines for unit in (0, owner.take(line, mode="clip"))
        }

    def touched(self, was: Mapping[Key, Unit]) -> list[Touched]:
        """The file itself comes first, if anything was touched."""
        fixes = self._fixes_of_edited_lines()
        found = []
        for unit in self.units:
            old = was.get(key_of(unit))
            if (
                not old
                or key_of(unit) in self.first_line
                or any(old.metrics.get(x) != unit.metrics.get(x) for x in _LOGIC)
            ):
                found.append(Touched(old, unit, fixes.get(key_of(old), 0) if old else 0))
        if found and found[0].after.name:
            found.insert(0, Touched(was.get(key_of(self.units[0])), self.units[0], 0))
        return found

    def on_changed_line(self, finding: Finding) -> Finding:
        """Code review tools show an annotation only on a line of the diff."""
        line = self.first_line.get(key_of(finding.unit), finding.start_line)
        return replace(finding, start_line=line, end_line=line, end_column=end_column(self.text[line - 1]))

    def _fixes_of_edited_lines(self) -> dict[Key, int]:
        """For each earlier unit, the most fixes that any one of its replaced or removed lines has had."""
        most: dict[Key, int] = {}
        if self.before:
            owner, edited = _owners(self.before), set(self.diff.old_touched)
            for line, fixes in self.before.fixed_lines.items():
                if line - 1 in edited:
                    key = key_of(self.before.units[owner[line]])
                    most[key] = max(most.get(key, 0), fixes)
        return most


def _owners(file: ScoredFile) -> Ints:
    """The innermost unit at each line number."""
    spans = file.units.rows[["start_line", "end_line"]].tolist()
    owner = np.zeros(spans[0][1] + 2, np.intp)
    for number, (first, last) in enumerate(spans):
        owner[first : last + 1] = number
    return owner
