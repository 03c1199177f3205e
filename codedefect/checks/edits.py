"""Work out which functions an edit to one file touches, and on which lines."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.checks.allowances import Comparison
from codedefect.checks.matching import Key, UnitVersion, key_of
from codedefect.records.scan import Finding, ScoredFile, Touched
from codedefect.records.unit import Unit
from codedefect.records.unit_table import UnitTable
from codedefect.review.file_diffs import FileDiff
from codedefect.risk.code_features import end_column
from codedefect.source.contents import NO_LOGIC


class EditedUnits(NamedTuple):
    """What a change did to the code, as opposed to its comments, imports and layout."""

    keys: set[Key]  # the functions whose logic no parent has; a file's key stands for its code outside functions
    with_other_functions: set[str]  # the paths of the files that gained or lost a function


def edited_units(now: Sequence[UnitVersion], parents: Sequence[Comparison]) -> EditedUnits:
    def is_edited(unit: UnitVersion, parent: Comparison) -> bool:
        old = parent.earlier_version.get(key_of(unit))
        return unit.logic != (old.logic if old else NO_LOGIC)

    sizes = Counter(unit.path for unit in now)
    old_sizes = [Counter(unit.path for unit in parent.earlier) for parent in parents]
    return EditedUnits(
        {key_of(unit) for unit in now if all(is_edited(unit, parent) for parent in parents)},
        {path for path in sizes if all(sizes[path] != max(old[path], 1) for old in old_sizes)},
    )


class FileEdit:
    """The difference between the old and new versions of one scored file."""

    def __init__(self, file: FileDiff, before: ScoredFile | None, after: ScoredFile) -> None:
        self.before, self.units, self.keys = before, after.units, keys_in(after.units)
        self.text, self.diff = file.new.split(b"\n"), file.diff
        # Find the line on which to report each unit. Later items overwrite earlier ones in the dict, so a rewritten
        # line is preferred to one that is merely above a removal, and then the first line to later ones.
        touched = np.flatnonzero(self.diff.touched)[::-1] + 1
        lines = np.append(touched, touched[self.diff.rewritten[touched - 1]]).tolist()
        self.owner = owner = after.unit_of_line()
        self.first_line = {self.keys[unit]: line for line in lines for unit in (0, owner.take(line, mode="clip"))}
        self.first_line_outside = next((line for line in reversed(lines) if not owner.take(line, mode="clip")), 0)

    def touched(self, edited: EditedUnits, was: Callable[[Unit], Unit | None]) -> list[Touched]:
        """Return the file and then its edited functions, or nothing if no code was edited.

        `was` gives the version of a current unit before the edit, if it has one.
        """
        fixes = self._fixes_of_edited_lines()

        def touched(unit: Unit) -> Touched:
            old = was(unit)
            count, latest = fixes.get(key_of(old), (0, -1)) if old and key_of(unit) in edited.keys else (0, -1)
            return Touched(old, unit, count, latest_fix=latest)

        file = self.units[0]
        found = [touched(self.units[number]) for number, key in enumerate(self.keys) if number and key in edited.keys]
        line = 0
        if key_of(file) in edited.keys:
            # Without a line of its own, the edit is a removal, or shares its line with a function.
            line = self.first_line_outside or (0 if found else self.first_line.get(key_of(file), 1))
        if found or line or file.path in edited.with_other_functions:
            found.insert(0, touched(file)._replace(line_outside_functions=line))
        return found

    def in_edited_units(self, lines: Ints, edited: EditedUnits) -> Ints:
        """Return those of `lines`, from 0, that are in a unit whose logic changed.

        A unit's first or last line may hold code of the unit around it, so each line's neighbours count too.
        """
        is_edited = np.array([key in edited.keys for key in self.keys])
        return lines[np.any([is_edited[self.owner.take(lines + shift, mode="clip")] for shift in range(3)], axis=0)]

    def on_changed_line(self, finding: Finding) -> Finding:
        """Return the finding moved to its unit's first changed line, if it has one, and narrowed to one line.

        Code review tools show an annotation only on a line that is part of the diff.
        """
        line = self.first_line.get(key_of(finding.unit), finding.start_line)
        return replace(finding, start_line=line, end_line=line, end_column=end_column(self.text[line - 1]))

    def _fixes_of_edited_lines(self) -> dict[Key, tuple[int, int]]:
        """Return, for each old unit, the fix count and the latest fix of its most fixed line that was edited."""
        most: dict[Key, tuple[int, int]] = {}
        if self.before:
            owner, edited = self.before.unit_of_line(), set(self.diff.old_touched)
            for line, fixes, latest in self.before.past_fixes.T.tolist():
                if line - 1 in edited:
                    key = key_of(self.before.units[owner[line]])
                    most[key] = max(most.get(key, (0, -1)), (fixes, latest))
        return most


def keys_in(units: UnitTable) -> list[Key]:
    """Return the key of each unit, which is much faster than building the units."""
    return [(units.path, *named) for named in zip(units.text.names, units.text.signatures, strict=True)]
