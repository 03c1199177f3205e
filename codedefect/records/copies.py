"""The records behind the rules on copied code: a file's entry in the code index, edits, and a finding's evidence."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Records

LINE = np.dtype([(name, np.uint32) for name in ("number", "exact", "shape", "operands", "owner")])
"""A line of code: its number from 1, a hash of its tokens, a hash that ignores its operands, and their count.

`owner` is a Bloom filter of the words in the names of its file and function, with every bit set if those are unknown.
"""
OPERAND = np.dtype([("sum", np.uint32), ("bits", np.uint32)])
"""A name, number or string: the sum of the hashes of its words, and a Bloom filter of those words."""


class IndexedFile(NamedTuple):
    """One file's part of the code index."""

    lines: Records  # of LINE
    operands: Records  # of OPERAND, in source order


NOT_INDEXED = IndexedFile(np.zeros(0, LINE), np.zeros(0, OPERAND))


def join_indexed(files: Collection[IndexedFile]) -> IndexedFile:
    """Return the lines and operands of several files, one after the other."""
    return IndexedFile(
        np.frombuffer(b"".join([file.lines.tobytes() for file in files]), LINE),
        np.frombuffer(b"".join([file.operands.tobytes() for file in files]), OPERAND),
    )


class Hunk(NamedTuple):
    """A few lines that an edit wrote, and the text that they replaced."""

    first_line: int  # from 1
    last_line: int
    removed: str


class FileFix(NamedTuple):
    """What one bug fix did to one file."""

    change: int  # its index in the history
    hunk_count: int
    hunks: list[Hunk]  # those that are small and still stand as they were written, at today's lines


class Fix(NamedTuple):
    commit: str
    time: int
    subject: str


class Quote(NamedTuple):
    """Some lines of a file, with a few that stand around them."""

    above: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()
    below: tuple[str, ...] = ()


class Evidence(NamedTuple):
    """What a reader needs to check a finding: another place in the code, a past fix, or both."""

    path: str
    line: int
    fix: Fix | None = None
    removed: tuple[str, ...] = ()  # the lines that the fix, or the change being scanned, replaced there
    lines: tuple[str, ...] = ()  # the lines that stand there now
    suspect: Quote = Quote()  # the finding's own lines
    found: str = ""  # a name that was probably left by mistake
    suggested: str = ""  # the name that was probably meant


class Suspect(NamedTuple):
    """Some lines that are probably wrong. A rule turns them into a finding."""

    path: str
    first_line: int
    last_line: int
    evidence: Evidence
    edited: int = 0  # for an unfixed copy: how many places got the edit
    unedited: int = 0  # and how many did not, this one included
