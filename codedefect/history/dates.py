"""Repair the dates of commits that were made with a wrong clock.

A commit cannot be older than its parents, so the order of the graph exposes most wrong dates. The exception is a late
date on the newest commits, which looks like a long pause unless it lies in the future.
"""

import time
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from codedefect.base.durations import DAY
from codedefect.history.log import Commit, main_line

_CLOCK_SLACK = 2 * DAY
_FEW_COMMITS = 10
"""A jump in the dates that is followed by so many commits, and by a month of work, is taken for a real pause."""
_LONG_PAUSE = 300 * DAY  # a little under a year, since the wrong year is the commonest slip
_FAR_OFF = 30 * DAY


def with_repaired_dates(commits: Sequence[Commit]) -> list[Commit]:
    """`commits` starts at the head. Afterwards no commit is older than a parent, or newer than its merge."""
    main = list(main_line(commits))[::-1]
    on_main = dict(zip((commit.hash for commit in main), repaired_times([commit.time for commit in main]), strict=True))
    landed = dict(on_main)
    for commit in commits:
        for parent in commit.parents:
            if parent not in on_main:
                landed[parent] = min(landed.get(parent, landed[commit.hash]), landed[commit.hash])
    times = dict(on_main)
    for commit in reversed(commits):
        if commit.hash not in on_main:
            earliest = max((times.get(parent, 0) for parent in commit.parents), default=0)
            latest = landed[commit.hash]
            is_possible = earliest <= commit.time <= latest + _CLOCK_SLACK
            times[commit.hash] = min(commit.time if is_possible else earliest or latest, latest)
    return [each if times[each.hash] == each.time else each._replace(time=times[each.hash]) for each in commits]


def repaired_times(times: Sequence[int]) -> list[int]:
    """Keep the most dates that can all be right, oldest first. Each of the others takes the kept date before it."""
    latest = time.time() + _CLOCK_SLACK
    possible = [place for place, moment in enumerate(times) if moment <= latest]
    if 2 * len(possible) < len(times):  # then this machine's clock is the wrong one
        possible = list(range(len(times)))
    kept = {possible[place] for place in _longest_rise([times[place] for place in possible])}
    repaired, current = [], times[min(kept)]
    for place, moment in enumerate(times):
        current = moment if place in kept else current
        repaired.append(current)
    return repaired


def _longest_rise(values: Sequence[int]) -> list[int]:
    """The places of a longest subsequence that never falls."""
    ends: list[int] = []  # for each length, the place of the lowest value that a subsequence of it can end with
    before = []
    for place, value in enumerate(values):
        length = bisect_right(ends, value, key=values.__getitem__)
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [place]
    places = [ends[-1]]
    while before[places[-1]] >= 0:
        places.append(before[places[-1]])
    return places


def date_warning(given: Sequence[Commit], repaired: Sequence[Commit]) -> str:
    """What a report must say if the dates could be wrong in a way that cannot be repaired. Empty otherwise."""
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
