"""Check a report's entries against a file's text, and weigh the statements that no test runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from codedefect.base.arrays import Ints, Mask, ranges
from codedefect.coverage.formats import Entries
from codedefect.records.coverage import MeasuredLines
from codedefect.records.scan import ScoredFile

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
    _require_fit(states != UNKNOWN, np.isin(starts, [b"", b"//", b"# "]))
    return states


def _require_fit(is_listed: Mask, is_blank: Mask) -> None:
    """Some tools list blank lines and comments within code, but a run of listed lines starts and ends on code."""
    listed, count = int(is_listed.sum()), len(is_listed) - 2
    if is_listed[1 : listed + 1].all() and is_blank[: listed + 1].any():
        if _LINES_IN_LISTING <= listed < count and not is_blank[listed + 1 : -1].all():
            raise Outdated(f"it lists all of {listed:,} lines, and the file has {count:,}")
        return
    ends = np.flatnonzero(is_listed & ~(np.roll(is_listed, 1) & np.roll(is_listed, -1)))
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


def with_coverage(file: ScoredFile, states: Ints) -> ScoredFile:
    """Return the file with its measured lines, and with each unit's uncovered lines and untested fixes."""
    table, rows = file.units, file.units.rows.copy()
    unit_of_block = np.arange(len(rows)).repeat(rows["blocks_to"] - rows["blocks_from"])
    code, blocks = file.code_lines[:, file.code_lines[0] < len(states)]
    unit = np.append(file.unit_of_line(), np.zeros(len(states), np.intp))
    unit[code] = unit_of_block[blocks]

    is_untested = _statement_states(states[code], blocks) == NOT_RUN
    density = table.blocks["density"][blocks]
    numbers = np.flatnonzero(states)
    measured = MeasuredLines(numbers, states[numbers] == RUN, unit[numbers])
    for name, sums in {
        "untested_fixes": np.bincount(unit[code], density * is_untested, len(rows)),
        "uncovered_lines": np.bincount(measured.unit, ~measured.is_run, len(rows)),
    }.items():
        rows[name] = np.append(sums.sum(), sums[1:])
    rows["untested_fixes"] = np.minimum(rows["untested_fixes"].round(9), rows["expected_fixes"])
    return file._replace(units=replace(table, rows=rows, measured=measured))


def statements_run(file: ScoredFile, first: int, last: int) -> dict[int, bool]:
    """Return, for the lines from `first` to `last` whose statement is measured, whether a test runs that."""
    if not (measured := file.units.measured):
        return {}
    code, blocks = file.code_lines
    states = np.zeros(max(code.max(initial=0), measured.numbers.max(initial=0)) + 1, np.int8)
    states[measured.numbers] = np.where(measured.is_run, RUN, NOT_RUN)
    filled = _statement_states(states[code], blocks)
    is_told = (first <= code) & (code <= last) & (filled != UNKNOWN)
    return dict(zip(code[is_told].tolist(), (filled[is_told] == RUN).tolist(), strict=True))


def _statement_states(states: Ints, blocks: Ints) -> Ints:
    """Give each unlisted line the state of its statement's nearest listed line above it, or else below it.

    Most tools list only one line of a statement that has several.
    """
    order = blocks.argsort(kind="stable")
    filled = states.copy()
    for lines in order, order[::-1]:
        known, statement = filled[lines], blocks[lines]
        nearest = np.maximum.accumulate(np.arange(len(lines)) * (known != UNKNOWN))
        filled[lines] = np.where(statement[nearest] == statement, known[nearest], known)
    return filled
