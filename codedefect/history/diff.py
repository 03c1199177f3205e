"""Compare two versions of a file: where each line came from, and which lines really changed.

White space, quotes, line wrapping, moved lines, comments, imports and version numbers are no change.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import extractOne

from codedefect.base.arrays import Ints, Mask

MAX_PAIRS = 500_000_000
"""Aligning takes a bit for each pair of lines. Past this, only lines that are unique find their twins."""
_MARGIN = 400  # bytes of unchanged text kept on each side, for hunks to slide in
_TELLING = 12  # a shorter line is too common to say where it came from
_QUOTES = bytes.maketrans(b"'", b'"')
_VERSION = re.compile(rb'"v?\d+\.\d+\.\d+(?!\.\d)[\w.+-]*"')  # a string that holds nothing else
_Hunk = tuple[int, int, int, int]  # start and stop in the old lines, then in the new
Runs = list[Any]  # a Diff as JSON holds it


class Diff(NamedTuple):
    """Arrays over the new lines, with one more element at the end so that line -1 maps to -1 and False."""

    older: Ints  # the old line that it is or replaces, or -1
    touched: Mask
    rewritten: Mask  # `older` is only a guess
    old_touched: list[int]  # the old lines replaced or removed
    old_gaps: list[int]  # the old lines after which something was inserted
    unplaced: bool  # something was removed that no remaining line answers for

    def to_runs(self) -> Runs:
        """The arrays go as runs of lines that moved by the same amount and have the same marks."""
        state = (self.older - np.arange(len(self.older))) << 2 | self.touched << 1 | self.rewritten
        ends = np.append((state[1:] != state[:-1]).nonzero()[0], len(state) - 1)
        return [ends.tolist(), state[ends].tolist(), self.old_touched, self.old_gaps, self.unplaced]

    @classmethod
    def from_runs(cls, runs: Runs) -> "Diff":
        ends, states, *rest = runs
        state = np.repeat(states, [end - before for before, end in pairwise([-1, *ends])])
        return cls((state >> 2) + np.arange(len(state)), state & 2 > 0, state & 1 > 0, *rest)


def compare(old: bytes, new: bytes, no_logic: bytes) -> Diff:
    skipped, before, after = _differing_lines(old, new)
    size = _breaks(new) + 1
    older = np.arange(size + 1)
    older[skipped + len(after) :] += len(before) - len(after)
    older[-1] = -1
    touched, rewritten = np.zeros((2, size + 1), bool)
    origin = older[skipped:]
    old_touched: list[int] = []
    old_gaps: list[int] = []
    unplaced, is_prose = False, re.compile(no_logic).match

    def is_logic(line: bytes) -> bool:
        return bool(line) and not is_prose(line)

    hunks = list(_hunks(before, after))
    moved = _moved(hunks, before, after)
    moved_from = set(moved.values())
    done = shift = 0
    for old_start, old_stop, start, stop in hunks:
        if shift:
            origin[done:start] += shift
        done, shift = stop, old_stop - stop
        gone = [line for line in range(old_start, old_stop) if line not in moved_from]
        come = [line for line in range(start, stop) if line not in moved]
        origin[start:stop] = -1
        for line, source in _pair(gone, come, before, after):
            origin[line] = skipped + source
        same = _versionless if len(gone) == len(come) else _unwrapped
        if same(before, gone) == same(after, come):
            continue
        rewritten[skipped + start : skipped + stop] = True
        removed = [skipped + line for line in gone if is_logic(before[line])]
        added = [skipped + line for line in come if is_logic(after[line])]
        old_touched += removed
        if added:
            touched[added] = True
            if not removed:
                old_gaps.append(max(skipped + old_start - 1, 0))
        elif removed:
            # Amid code, the line above answers for a removal. Next to a blank line it may belong to another function.
            if 0 < start < len(after) and after[start - 1] and after[start]:
                touched[skipped + start - 1] = True
            else:
                unplaced = True
    origin[done : len(after)] += shift
    for line, source in moved.items():
        origin[line], rewritten[skipped + line] = skipped + source, False
    return Diff(older, touched, rewritten, old_touched, old_gaps, unplaced)


def _differing_lines(old: bytes, new: bytes) -> tuple[int, list[bytes], list[bytes]]:
    """How many lines both start with, and the lines from there to their common end, without white space."""
    size = min(len(old), len(new))
    left, right = np.frombuffer(old, np.uint8), np.frombuffer(new, np.uint8)
    head = (left[:size] != right[:size]).tobytes().find(1) % (size + 1)
    size -= head
    tail = size - 1 - (left[len(old) - size :] != right[len(new) - size :]).tobytes().rfind(1)
    start = old.rfind(b"\n", 0, max(head - _MARGIN, 0)) + 1
    cut = old.find(b"\n", len(old) - tail + _MARGIN)
    tail = len(old) - cut if cut >= 0 else 0
    before, after = (text[start : len(text) - tail].translate(_QUOTES, b" \t").split(b"\n") for text in (old, new))
    return _breaks(old, start), before, after


def _breaks(text: bytes, stop: int = -1) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8, stop) == ord("\n")))


def _hunks(before: list[bytes], after: list[bytes]) -> Iterator[_Hunk]:
    """The stretches between runs of equal lines. A run of mere braces and blank lines is a coincidence."""
    runs = []
    if len(before) * len(after) <= MAX_PAIRS:
        runs = [run for run in Indel.opcodes(before, after).as_list() if run[0] == "equal"]
    old_done = done = 0
    previous = 0
    for _, old_start, old_stop, start, stop in [*runs, ("", len(before), -1, len(after), -1)]:
        if 0 < stop - start <= 3 and all(len(line) < _TELLING for line in after[start:stop]):
            continue
        while old_done < old_start and done < start and before[old_done] == after[done]:
            old_done, done = old_done + 1, done + 1
        while old_done < old_start and done < start and before[old_start - 1] == after[start - 1]:
            old_start, start = old_start - 1, start - 1
        if old_done < old_start or done < start:
            up = 0
            if old_done == old_start:
                up = _slide(after, done, start, done - previous)
            elif done == start:
                up = _slide(before, old_done, old_start, done - previous)
            yield old_done - up, old_start - up, done - up, start - up
            previous = start - up
        old_done, done = old_stop, stop


def _slide(lines: list[bytes], start: int, stop: int, room: int) -> int:
    """How far up to move a pure insertion or removal, so that it ends on a blank line and holds whole functions."""
    for up in range(room + 1):
        if up and lines[start - up] != lines[stop - up]:
            break
        if not lines[stop - up - 1]:
            return up
    return 0


def _moved(hunks: list[_Hunk], before: list[bytes], after: list[bytes]) -> dict[int, int]:
    """New line -> old line, for runs of at least three lines that left one hunk and turn up in another."""
    gone = {line for start, stop, _, _ in hunks for line in range(start, stop)}
    come = {line for _, _, start, stop in hunks for line in range(start, stop)}
    moved: dict[int, int] = {}
    if min(len(gone), len(come)) < 3:
        return moved
    counts = Counter(map(before.__getitem__, gone))
    places = {before[line]: line for line in gone if counts[before[line]] == 1 and len(before[line]) >= _TELLING}
    for line in sorted(come):
        source = places.get(after[line])
        if source not in gone or line not in come:
            continue
        shift, first, last = source - line, line, line
        while first - 1 in come and first - 1 + shift in gone and after[first - 1] == before[first - 1 + shift]:
            first -= 1
        while last + 1 in come and last + 1 + shift in gone and after[last + 1] == before[last + 1 + shift]:
            last += 1
        if last - first >= 2:
            run = {line: line + shift for line in range(first, last + 1)}
            moved |= run
            come -= run.keys()
            gone.difference_update(run.values())
    return moved


def _pair(gone: list[int], come: list[int], before: list[bytes], after: list[bytes]) -> Iterator[tuple[int, int]]:
    """Which old line each new one replaces: in proportion, or by likeness where far more came than went."""
    if not gone:
        return
    if len(come) <= 2 * len(gone) + 4:
        yield from ((line, gone[number * len(gone) // len(come)]) for number, line in enumerate(come))
    elif len(gone) * len(come) <= 10_000:
        choices = [after[line] for line in come]
        for source in gone:
            if match := extractOne(before[source], choices, scorer=Indel.normalized_similarity, score_cutoff=0.5):
                yield come[match[2]], source


def _versionless(lines: list[bytes], chosen: list[int]) -> bytes:
    return _VERSION.sub(b'"', b"\n".join(map(lines.__getitem__, chosen)))


def _unwrapped(lines: list[bytes], chosen: list[int]) -> bytes:
    """Without what formatters add and remove when they wrap a line."""
    return b"".join(map(lines.__getitem__, chosen)).translate(None, b"(){},\\")
