"""Check a report's entries against a file's text, and give each line its state."""

from collections.abc import Sequence

import numpy as np

from codedefect.base.arrays import Ints, Mask, ranges
from codedefect.coverage.formats import Entries

UNKNOWN, NOT_RUN, RUN = range(3)
"""The states of a line. Where reports differ, the highest holds."""
_MANY_MISFITS, _MISFIT_SHARE = 3, 0.05
_LINES_IN_LISTING = 8  # a report with so many lines in a row from the first, blank ones too, lists them all


class Outdated(Exception):
    """A report describes another version of a file. The message gives the proof."""


def line_states(entries: Entries, lines: Sequence[bytes]) -> Ints:
    """Return the state at each line number. Raises `Outdated` if the entries do not fit the file's `lines`."""
    states = np.zeros(len(lines) + 2, np.int8)
    starts = np.array([b"x", *map(bytes.lstrip, lines), b"x"], "S2")  # each line's first two characters
    if (last := max(entries.line.max(initial=0), entries.block[:, 1:2].max(initial=0))) > len(lines):
        raise Outdated(f"it lists line {last:,}, and the file has {len(lines):,}")
    if entries.block.size:
        _mark_blocks(states, entries, lines)
        return np.where(starts == b"", UNKNOWN, states)
    states[entries.line], states[entries.line[entries.is_run]], states[0] = NOT_RUN, RUN, UNKNOWN
    _require_fit(states != UNKNOWN, (starts == b"") | (starts == b"//") | (starts == b"# "))
    return states


def _require_fit(is_listed: Mask, is_blank: Mask) -> None:
    """Some tools list blank lines and comments within code, but a run of listed lines starts and ends on code."""
    listed, count = int(is_listed.sum()), len(is_listed) - 2
    if is_listed[1 : listed + 1].all() and is_blank[: listed + 1].any():
        if _LINES_IN_LISTING <= listed < count and not is_blank[listed + 1 : -1].all():
            raise Outdated(f"it lists all of {listed:,} lines, and the file has {count:,}")
        return
    ends = np.flatnonzero(is_listed[1:-1] & ~(is_listed[:-2] & is_listed[2:])) + 1
    misfits = ends[is_blank[ends]]
    if len(misfits) and len(misfits) >= min(_MANY_MISFITS, _MISFIT_SHARE * len(ends)):
        raise Outdated(f"it lists line {misfits[0]:,}, which holds no code")


def _mark_blocks(states: Ints, entries: Entries, lines: Sequence[bytes]) -> None:
    """Mark the lines on which Go's blocks have more than white space."""
    first, (start, last, end) = entries.line, entries.block.T
    length, text_end, text_length = (
        np.array([0, *map(len, map(trimmed, lines))]) for trimmed in (bytes, bytes.rstrip, bytes.lstrip)
    )
    if (misfits := (first < 1) | (first > last) | (start > length[first] + 1) | (end > length[last] + 2)).any():
        raise Outdated(f"its block at line {first[misfits][0]:,} does not fit the code there")
    lowest = first + (start > text_end[first])
    counts = np.maximum(last + (end - 1 > (length - text_length)[last]) - lowest, 0)
    states[ranges(lowest, counts)] = NOT_RUN
    states[ranges(lowest, counts * entries.is_run)] = RUN
