"""The records of test coverage. Lines count from 1. A *measured* line is one that a report lists as run or not run."""

from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, Mask

Range = tuple[int, int]  # a first and a last line


class Coverage(NamedTuple):
    """What the tests run of one function or file."""

    lines: int  # measured
    uncovered: int
    uncovered_ranges: list[Range]  # exactly the uncovered lines
    untested_fixes: float  # the expected fixes on the statements of those lines
    stretches: list[Range]  # the same ranges, joined where no line between them was run


class MeasuredLines(NamedTuple):
    """The measured lines of one file, in order."""

    numbers: Ints
    is_run: Mask
    unit: Ints

    def coverage(self, unit: int, untested_fixes: float) -> Coverage:
        """Return the coverage of a function's own lines, or of the whole file for unit 0."""
        is_own = (self.unit == unit) | (unit == 0)
        is_missed = is_own & ~self.is_run
        missed, run_before = self.numbers[is_missed], self.is_run.cumsum()[is_missed]
        exact = _ranges(missed, missed - np.arange(len(missed)))
        return Coverage(int(is_own.sum()), len(missed), exact, untested_fixes, _ranges(missed, run_before))


def _ranges(lines: Ints, groups: Ints) -> list[Range]:
    """Return the first and the last of the lines in each group."""
    if not len(lines):
        return []
    ends = np.flatnonzero(np.diff(groups))
    return list(zip(lines[np.append(0, ends + 1)].tolist(), lines[np.append(ends, -1)].tolist(), strict=True))


class ReportUse(NamedTuple):
    """How much of one coverage report applies to the project."""

    path: str
    files: int = 0  # that it names
    matched: int = 0  # of those, the ones found in the project
    ambiguous: tuple[str, ...] = ()  # its names that fit several files equally well
    outdated: tuple[tuple[str, str], ...] = ()  # each file that it describes another version of, with the proof
    problem: str = ""  # why it could not be used at all
