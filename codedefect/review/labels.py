"""Follow the lines that each past change wrote, and find those that a bug fix touched within a year.

Training and backtests both take the labels of changes from here.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.durations import YEAR
from codedefect.history.changes import SWEEP_FILES
from codedefect.history.log import Commit
from codedefect.review.main_line import MainLine
from codedefect.review.written import ChangeSize, change_size, written_lines

MAX_LINES = 2000
"""A past change that wrote more lines is an import of code, and is neither learnt from nor graded."""


@dataclass
class PastChange:
    """A change on the main line, and the fixes that followed it."""

    commit: Commit
    size: ChangeSize
    fixes: dict[tuple[str, int], float] = field(default_factory=dict)
    """By path and line number, as the change left them. Each fix counts 1, shared among the lines that it touched."""


def label_changes(main: MainLine, commits: Sequence[Commit], fixes: Container[str], until: int) -> list[PastChange]:
    """Return the changes that wrote code and are dated `until` or earlier.

    `commits` is the main line, oldest first, and `fixes` has the hashes of the bug fixes among them.
    """
    changes: list[PastChange] = []
    places: list[tuple[PastChange, str, int]] = []  # every line that one of the changes wrote
    origins: dict[str, Ints] = {}  # for each line of a file, its index in `places` or -1
    for commit in commits:
        files, is_fix = main.scanned_files(commit.hash), commit.hash in fixes
        is_wanted = commit.time <= until and len(files) <= SWEEP_FILES
        before = {file: origins.pop(file.old[0][0]) for file in files if file.old and file.old[0][0] in origins}
        diffs = main.diffs(files if is_wanted or is_fix else before)
        written = written_lines(list(diffs.values()))

        edited = {file: diffs[file].diff.old_touched + diffs[file].diff.old_gaps for file in diffs if file.old}
        share = 1 / max(sum(map(len, edited.values())), 1)
        for file in before if is_fix else ():
            for origin in before[file].take(np.array(edited.get(file, []), np.intp), mode="clip").tolist():
                if origin >= 0 and commit.time - (place := places[origin])[0].commit.time <= YEAR:
                    place[0].fixes[place[1:]] = place[0].fixes.get(place[1:], 0) + share

        change = PastChange(commit, change_size(list(diffs.values()), written, main.has_tests(commit.hash)))
        if is_wanted := is_wanted and 0 < change.size.lines <= MAX_LINES:
            changes.append(change)
        for (file, read), lines in zip(diffs.items(), written, strict=True):
            older = read.diff.older
            now = np.where(older < 0, -1, before[file].take(older, mode="clip")) if file in before else older * 0 - 1
            now[lines] = np.arange(len(places), len(places) + len(lines)) if is_wanted else -1
            places += [(change, file.new[0], line + 1) for line in lines.tolist() if is_wanted]
            if now.max() >= 0:
                origins[file.new[0]] = now
    return changes
