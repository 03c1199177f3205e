"""Compare two versions of a file, to find where each line came from and which lines changed in substance.

Differences in layout, quotes, line wrapping, comments, imports and version numbers are ignored, as are moved lines.
Line numbers start at 0.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import extractOne

from codedefect.base.arrays import Ints, Mask
from codedefect.history.spacing import changed_by_spacing
from codedefect.source.languages import Language

MAX_PAIRS = 500_000_000
"""The limit on old lines times new lines for alignment, which needs one bit of memory for each pair.

Above it, the differing region is one hunk, within which only the search for moved lines finds matches.
"""
MAX_SMALL_HUNKS = 16
"""The old text of hunks is kept, for the search for copies, only in a diff with at most this many."""
_MAX_SMALL_HUNK_LINES = 30  # old and new together
_MARGIN = 400  # bytes of unchanged text kept around the differing region, so that hunks have room to slide
_MIN_DISTINCTIVE_LENGTH = 12  # a shorter line is too common for a match to show where it came from
_QUOTES = bytes.maketrans(b"'", b'"')
_VERSION = re.compile(rb'"v?\d+\.\d+\.\d+(?!\.\d)[\w.+-]*"')  # a string literal that is only a version number
_Hunk = tuple[int, int, int, int]  # start and stop in the old lines, then in the new
Runs = list[Any]  # a run-length encoded Diff that can be stored as JSON


class Diff(NamedTuple):
    """The line-by-line comparison of two versions of a file.

    The arrays are indexed by new line. Each has one extra element at the end, so that line -1 maps to -1 or False.
    """

    older: Ints  # the old line that this line equals or replaces, or -1 if it was added
    touched: Mask  # the line's logic changed, or code was removed directly below it
    rewritten: Mask  # the line is in a changed hunk, so `older` is only a guess
    old_touched: list[int]  # the old lines replaced or removed
    old_gaps: list[int]  # the old lines after which something was inserted
    unplaced: bool  # code was removed, and the removal could not be attributed to any remaining line
    hunk_count: int  # of those that changed logic
    small_hunks: Sequence[tuple[int, int, int, str]]  # the new lines' start, stop and `checksum`, and the old text

    @property
    def written_lines(self) -> Ints:
        """The lines whose logic was written anew. Lines that only moved are not among them."""
        return np.flatnonzero(self.touched & self.rewritten)

    def to_runs(self) -> Runs:
        """Encode the diff compactly, as runs of consecutive lines with the same offset and the same flags."""
        # One integer for each line: its offset to the old line, then a bit each for `touched` and `rewritten`.
        state = (self.older - np.arange(len(self.older))) << 2 | self.touched << 1 | self.rewritten
        ends = np.append((state[1:] != state[:-1]).nonzero()[0], len(state) - 1)
        return [
            ends.tolist(),
            state[ends].tolist(),
            self.old_touched,
            self.old_gaps,
            self.unplaced,
            self.hunk_count,
            self.small_hunks,
        ]

    @classmethod
    def from_runs(cls, runs: Runs) -> Diff:
        """Decode the result of `to_runs`."""
        ends, states, *rest = runs
        state = np.repeat(states, [end - before for before, end in pairwise([-1, *ends])])
        return cls((state >> 2) + np.arange(len(state)), state & 2 > 0, state & 1 > 0, *rest)


def compare(old: bytes, new: bytes, language: Language) -> Diff:
    """Return the diff from `old` to `new`."""
    skipped, *regions = _differing_regions(old, new)
    before, after = (region.translate(_QUOTES, b" \t").split(b"\n") for region in regions)
    old_text, new_text = (region.split(b"\n") for region in regions)
    size = _count_newlines(new) + 1
    older = np.arange(size + 1)
    older[skipped + len(after) :] += len(before) - len(after)
    older[-1] = -1
    touched, rewritten = np.zeros((2, size + 1), bool)
    origin = older[skipped:]  # a view, indexed like `after`
    old_touched: list[int] = []
    old_gaps: list[int] = []
    small_hunks, hunk_count = [], 0
    unplaced, is_non_logic = False, re.compile(language.comment_or_import).match

    def is_logic(line: bytes) -> bool:
        return bool(line) and not is_non_logic(line)

    hunks = list(_hunks(before, after))
    moved = _moved_lines(hunks, before, after)
    moved_from = set(moved.values())
    done = shift = 0
    for old_start, old_stop, start, stop in hunks:
        if shift:
            origin[done:start] += shift
        done, shift = stop, old_stop - stop
        old_lines = [line for line in range(old_start, old_stop) if line not in moved_from]
        new_lines = [line for line in range(start, stop) if line not in moved]
        origin[start:stop] = -1
        for line, source in _pair_lines(old_lines, new_lines, before, after):
            origin[line] = skipped + source
        normalise = _without_versions if len(old_lines) == len(new_lines) else _without_wrapping
        if normalise(before, old_lines) == normalise(after, new_lines):
            continue
        rewritten[skipped + start : skipped + stop] = True
        removed = [skipped + line for line in old_lines if is_logic(before[line])]
        added = [skipped + line for line in new_lines if is_logic(after[line])]
        old_touched += removed
        hunk_count += bool(added or removed)
        if added:
            touched[added] = True
            if old_stop - old_start + stop - start == len(old_lines) + len(new_lines) <= _MAX_SMALL_HUNK_LINES:
                replaced = b"\n".join(old_text[old_start:old_stop]).decode()
                small_hunks.append((skipped + start, skipped + stop, checksum(after[start:stop]), replaced))
            if not removed:
                old_gaps.append(max(skipped + old_start - 1, 0))
        elif removed:
            # A removal between two non-blank lines is attributed to the line above. Next to a blank line it is not,
            # since the removed code may have belonged to another function.
            if 0 < start < len(after) and after[start - 1] and after[start]:
                touched[skipped + start - 1] = True
            else:
                unplaced = True
    origin[done : len(after)] += shift
    for line, source in moved.items():
        origin[line], rewritten[skipped + line] = skipped + source, False
    respaced = [skipped + line for line in _respaced_lines(hunks, old_text, new_text) if is_logic(after[line])]
    for line in changed_by_spacing(respaced, old, new, np.where(rewritten, -1, older), language) if respaced else ():
        touched[line] = True
        old_touched.append(int(older[line]))
    small_hunks = small_hunks if hunk_count <= MAX_SMALL_HUNKS else []
    return Diff(older, touched, rewritten, old_touched, old_gaps, unplaced, hunk_count, small_hunks)


def checksum(lines: list[bytes]) -> int:
    """Return a hash of some lines that ignores spaces and the kind of quotes."""
    return zlib.crc32(b"".join(lines).translate(_QUOTES, b" \t"))


def _respaced_lines(hunks: list[_Hunk], before: list[bytes], after: list[bytes]) -> Iterator[int]:
    """Yield the new lines that lie between the hunks, and yet differ from their old ones in spaces or quotes."""
    old_done = done = 0
    for old_start, old_stop, start, stop in [*hunks, (len(before), 0, len(after), 0)]:
        if before[old_done:old_start] != after[done:start]:
            yield from (line for line in range(done, start) if after[line] != before[line - done + old_done])
        old_done, done = old_stop, stop


def _differing_regions(old: bytes, new: bytes) -> tuple[int, bytes, bytes]:
    """Return the number of leading lines skipped, and the old and new text that differs, with a margin around it."""
    size = min(len(old), len(new))
    left, right = np.frombuffer(old, np.uint8), np.frombuffer(new, np.uint8)
    # `head` and `tail` are the lengths in bytes of the common prefix and suffix. The modulo turns -1 into `size`.
    head = (left[:size] != right[:size]).tobytes().find(1) % (size + 1)
    size -= head
    tail = size - 1 - (left[len(old) - size :] != right[len(new) - size :]).tobytes().rfind(1)
    start = old.rfind(b"\n", 0, max(head - _MARGIN, 0)) + 1
    cut = old.find(b"\n", len(old) - tail + _MARGIN)
    tail = len(old) - cut if cut >= 0 else 0
    return _count_newlines(old, start), old[start : len(old) - tail], new[start : len(new) - tail]


def _count_newlines(text: bytes, stop: int = -1) -> int:
    """Count the newlines in the first `stop` bytes (by default all), several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8, stop) == ord("\n")))


def _hunks(before: list[bytes], after: list[bytes]) -> Iterator[_Hunk]:
    """Yield the ranges that differ, between runs of equal lines.

    A run of up to three short lines, such as braces and blank lines, matches by coincidence and does not split a hunk.
    """
    runs = []
    if len(before) * len(after) <= MAX_PAIRS:
        runs = [run for run in Indel.opcodes(before, after).as_list() if run[0] == "equal"]
    old_done = done = 0
    previous = 0
    for _, old_start, old_stop, start, stop in [*runs, ("", len(before), -1, len(after), -1)]:
        if 0 < stop - start <= 3 and all(len(line) < _MIN_DISTINCTIVE_LENGTH for line in after[start:stop]):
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
    """Return how many lines to shift a pure insertion or removal upwards so that it ends on a blank line, or 0.

    Such a hunk tends to hold whole functions. The shift is at most `room`.
    """
    for up in range(room + 1):
        if up and lines[start - up] != lines[stop - up]:
            break
        if not lines[stop - up - 1]:
            return up
    return 0


def _moved_lines(hunks: list[_Hunk], before: list[bytes], after: list[bytes]) -> dict[int, int]:
    """Map new lines to old lines, for runs of three or more lines that were moved within the file."""
    removed = {line for start, stop, _, _ in hunks for line in range(start, stop)}
    added = {line for _, _, start, stop in hunks for line in range(start, stop)}
    moved: dict[int, int] = {}
    if min(len(removed), len(added)) < 3:
        return moved
    # A removed line that is long and unique anchors a match, which then grows in both directions.
    counts = Counter(map(before.__getitem__, removed))
    anchors = {
        before[line]: line
        for line in removed
        if counts[before[line]] == 1 and len(before[line]) >= _MIN_DISTINCTIVE_LENGTH
    }
    for line in sorted(added):
        source = anchors.get(after[line])
        if source not in removed or line not in added:
            continue
        shift, first, last = source - line, line, line
        while first - 1 in added and first - 1 + shift in removed and after[first - 1] == before[first - 1 + shift]:
            first -= 1
        while last + 1 in added and last + 1 + shift in removed and after[last + 1] == before[last + 1 + shift]:
            last += 1
        if last - first >= 2:
            run = {line: line + shift for line in range(first, last + 1)}
            moved |= run
            added -= run.keys()
            removed.difference_update(run.values())
    return moved


def _pair_lines(
    removed: list[int], added: list[int], before: list[bytes], after: list[bytes]
) -> Iterator[tuple[int, int]]:
    """Yield (new line, old line) pairs that guess which old line each new line of a hunk replaces.

    Lines are paired by relative position. If there are far more new lines than old ones, they are paired by similarity
    instead, or not at all in a very large hunk.
    """
    if not removed:
        return
    if len(added) <= 2 * len(removed) + 4:
        yield from ((line, removed[number * len(removed) // len(added)]) for number, line in enumerate(added))
    elif len(removed) * len(added) <= 10_000:
        choices = [after[line] for line in added]
        for source in removed:
            if match := extractOne(before[source], choices, scorer=Indel.normalized_similarity, score_cutoff=0.5):
                yield added[match[2]], source


def _without_versions(lines: list[bytes], chosen: list[int]) -> bytes:
    """Join the chosen lines, with version strings blanked out."""
    return _VERSION.sub(b'"', b"\n".join(map(lines.__getitem__, chosen)))


def _without_wrapping(lines: list[bytes], chosen: list[int]) -> bytes:
    """Join the chosen lines, without the punctuation that formatters add and remove when they wrap a line."""
    return b"".join(map(lines.__getitem__, chosen)).translate(None, b"(){},\\")
