"""Repair the dates of commits that were made with a wrong clock.

A commit cannot be older than its parents, so the commit graph exposes most wrong dates. The exception is a date that is
too late on the newest commits: unless it lies in the future, it looks like a long pause in development.
"""

import time
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from codedefect.base.durations import DAY
from codedefect.history.log import Commit, main_line

_CLOCK_SLACK = 2 * DAY
_FEW_COMMITS = 10
"""A jump in the dates is taken for a real pause once this many commits and a month of work have followed it."""
_LONG_PAUSE = 300 * DAY  # a little under a year, since a wrong year is the most common mistake
_FAR_OFF = 30 * DAY


def with_repaired_dates(commits: Sequence[Commit]) -> list[Commit]:
    """Return the commits with dates adjusted so that none is older than a parent or newer than its merge.

    `commits` starts at the head.
    """
    main = list(main_line(commits))[::-1]
    on_main = dict(zip((commit.hash for commit in main), repaired_times([commit.time for commit in main]), strict=True))
    # A commit on a branch can be no later than the merge that brought it to the main line.
    merge_times = dict(on_main)
    for commit in commits:
        for parent in commit.parents:
            if parent not in on_main:
                merge_times[parent] = min(merge_times.get(parent, merge_times[commit.hash]), merge_times[commit.hash])
    times = dict(on_main)
    for commit in reversed(commits):
        if commit.hash not in on_main:
            earliest = max((times.get(parent, 0) for parent in commit.parents), default=0)
            latest = merge_times[commit.hash]
            is_possible = earliest <= commit.time <= latest + _CLOCK_SLACK
            times[commit.hash] = min(commit.time if is_possible else earliest or latest, latest)
    return [each if times[each.hash] == each.time else each._replace(time=times[each.hash]) for each in commits]


def repaired_times(times: Sequence[int]) -> list[int]:
    """Return the main line's timestamps, given oldest first, with out-of-order and future ones replaced.

    The largest set of timestamps that are in order is kept. Each other one takes the nearest kept value before it, or
    the first kept value if there is none.
    """
    latest = time.time() + _CLOCK_SLACK
    possible = [index for index, timestamp in enumerate(times) if timestamp <= latest]
    if 2 * len(possible) < len(times):  # most dates are in the future, so the local clock must be wrong
        possible = list(range(len(times)))
    kept = {possible[index] for index in _longest_non_decreasing([times[index] for index in possible])}
    repaired, current = [], times[min(kept)]
    for index, timestamp in enumerate(times):
        current = timestamp if index in kept else current
        repaired.append(current)
    return repaired


def _longest_non_decreasing(values: Sequence[int]) -> list[int]:
    """Return the indices of a longest non-decreasing subsequence, last index first."""
    ends: list[int] = []  # for each length, the index of the lowest value that ends a subsequence that long
    predecessors = []
    for index, value in enumerate(values):
        length = bisect_right(ends, value, key=values.__getitem__)
        predecessors.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [index]
    indices = [ends[-1]]
    while predecessors[indices[-1]] >= 0:
        indices.append(predecessors[indices[-1]])
    return indices


def date_warning(given: Sequence[Commit], repaired: Sequence[Commit]) -> str:
    """Return a warning for the report if the dates may be wrong beyond repair, and "" otherwise.

    It warns of a very long gap among the newest commits, or if over a third of the main line was moved by over a month.
    """
    main = list(main_line(repaired))
    for number, (later, earlier) in enumerate(pairwise(main)):
        if number >= _FEW_COMMITS and main[0].time - later.time > _FAR_OFF:
            break
        if later.time - earlier.time > _LONG_PAUSE:
            return (
                f"commit {later.hash[:10]} is dated {(later.time - earlier.time) // DAY:,} days after its parent; "
                "if that was a wrong clock and no pause, history looks older than it is and risks are too low"
            )
    moved = sum(abs(a.time - b.time) > _FAR_OFF for a, b in zip(main_line(given), main, strict=True))
    if 3 * moved > len(main):
        return f"{moved:,} of the last {len(main):,} commits are dated out of order, so the age of changes is a guess"
    return ""
