"""Find the lines that a change wrote, as opposed to those that it only moved, reformatted or renamed something in."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from codedefect.base.arrays import Ints
from codedefect.history.diff import MAX_PAIRS
from codedefect.review.file_diffs import FileDiff
from codedefect.review.renames import LinePair, only_renamed
from codedefect.source.lexer import without_comments

_MOVED_LINES = 3  # so many lines in a row show a move
_MIN_MOVED_LENGTH = 24  # bytes, without spaces; shorter runs, such as closing braces, match by chance
# A number of three parts, or the last part of a library's coordinates, as in "org.slf4j:slf4j-api:2.0".
_VERSION = re.compile(rb"""(?<![\d.])\d+\.\d+\.\d+(?!\.\d)[\w.+-]*|(["'](?:[a-z][\w.-]*:){2})\d+\.[\w.+-]+""")


class ChangeSize(NamedTuple):
    """How much a change wrote, as far as its diffs tell without parsing."""

    files: int
    hunks: int
    lines: int
    characters: int
    removed_lines: int
    has_tests: bool


def written_lines(files: Sequence[FileDiff]) -> list[Ints]:
    """Return, for each of a change's files, the lines whose logic is new. They count from 0."""
    old, new = [file.old.split(b"\n") for file in files], [file.new.split(b"\n") for file in files]
    removed = {run for file, text in zip(files, old, strict=True) for run, _ in _runs(text, file.diff.old_touched)}
    written: list[set[int]] = []
    pairs: list[list[LinePair]] = []
    for file, before, after in zip(files, old, new, strict=True):
        touched = np.flatnonzero(file.diff.touched).tolist()
        moved = {line for run, lines in _runs(after, touched) if run in removed for line in lines} if removed else set()
        lines = set(touched) - moved - _kept_lines(file, before, after)
        replaced = [LinePair(int(file.diff.older[line]), line) for line in sorted(lines) if file.diff.older[line] >= 0]
        lines -= {pair.new for pair in replaced if _is_unchanged(file, before[pair.old], after[pair.new], pair.new)}
        written.append(lines)
        pairs.append([pair for pair in replaced if pair.new in lines])
    renamed = only_renamed(old, new, pairs)
    return [np.array(sorted(lines - same), np.intp) for lines, same in zip(written, renamed, strict=True)]


def change_size(files: Sequence[FileDiff], written: Sequence[Ints], has_tests: bool) -> ChangeSize:
    """Return the size of a change, given the result of `written_lines`."""
    rows = [
        (1, file.diff.hunk_count, len(lines), sum(len(text[x].strip()) for x in lines), len(file.diff.old_touched))
        for file, lines in zip(files, written, strict=True)
        if len(lines) and (text := file.new.split(b"\n"))
    ]
    return ChangeSize._make([*np.array(rows, np.intp).reshape(-1, 5).sum(0).tolist(), has_tests])


def _runs(text: Sequence[bytes], lines: Sequence[int]) -> Iterator[tuple[bytes, Sequence[int]]]:
    """Yield each run of `_MOVED_LINES` of the chosen lines, as its text without spaces and its line numbers."""
    squeezed = [text[line].translate(None, b" \t") for line in lines]
    for start in range(len(lines) - _MOVED_LINES + 1):
        if len(run := b"\n".join(squeezed[start : start + _MOVED_LINES])) >= _MIN_MOVED_LENGTH:
            yield run, lines[start : start + _MOVED_LINES]


def _kept_lines(file: FileDiff, before: list[bytes], after: list[bytes]) -> set[int]:
    """Return the new lines that stand as they did, such as a closing brace between two edits of one hunk."""
    if not file.diff.old_touched or len(before) * len(after) > MAX_PAIRS:
        return set()
    blocks = Indel.opcodes(list(map(bytes.strip, before)), list(map(bytes.strip, after))).as_matching_blocks()
    is_kept = np.zeros(len(file.diff.rewritten), bool)
    for block in blocks:
        is_kept[block.b : block.b + block.size] = True
    return set(np.flatnonzero(is_kept & file.diff.rewritten).tolist())


def _is_unchanged(file: FileDiff, old: bytes, new: bytes, line: int) -> bool:
    """Return whether a touched line has the code that it had, apart from comments, versions and a final comma."""
    if not file.diff.rewritten[line]:  # either its spacing changed its meaning, or it only stands above a removal
        return old == new
    before, after = (_VERSION.sub(rb"\1", without_comments(text, file.source.language)) for text in (old, new))
    return before.strip().rstrip(b",") == after.strip().rstrip(b",")
