"""The two records of a source file: `FileEntry` before it is read, and `SourceFile` after.

A file's language is determined here, once. All later steps take it from these records.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.errors import Unscannable
from codedefect.base.limits import MAX_LINES, require_at_most
from codedefect.base.text import decode_source
from codedefect.source.kinds import ALL_KINDS, Kinds, kinds_in_text
from codedefect.source.languages import Language, language_in, language_of

NOT_SOURCE = "not source code"  # why data with the suffix of a language is skipped


class FileEntry(NamedTuple):
    """A file that was selected for reading."""

    path: str  # relative to the project's root
    language: Language  # judged by the path, or by a script's `#!` line
    blob: str | None = None  # git's id for its content; None for the file in the work tree
    kinds: Kinds = frozenset()  # what its path says it is, such as a test
    allowed_kinds: Kinds = ALL_KINDS  # the file is skipped if its text shows it to be of a kind not listed here
    with_inline_tests: bool = False  # whether to analyse tests that are embedded in product code, as in Rust


class SourceFile(NamedTuple):
    """A file that was read, and is ready to parse."""

    path: str
    text: bytes  # UTF-8 with plain line feeds
    language: Language
    kinds: Kinds = frozenset()
    with_inline_tests: bool = False
    line_map: Ints | None = None  # the file's own number for each line of `text`; None where the two are the same

    def original_line_numbers(self, lines: Ints) -> Ints:
        """Translate line numbers in `text` to those that a user sees in the file. Both count from 1."""
        return lines if self.line_map is None else self.line_map[lines - 1]

    def original_ranges(self, ranges: Sequence[Sequence[int]]) -> list[list[int]]:
        """Translate pairs of a first and a last line in the same way."""
        return [self.original_line_numbers(np.array(pair)).tolist() for pair in ranges]

    @property
    def text_in_place(self) -> bytes:
        """The text with each line at its number in the file. The lines that hold no code are empty."""
        if self.line_map is None:
            return self.text
        lines: list[list[bytes]] = [[] for _ in range(self.line_map.max(initial=0))]
        for number, line in zip(self.line_map.tolist(), self.text.split(b"\n"), strict=False):
            lines[number - 1].append(line)
        return b"".join(b" ".join(parts) + b"\n" for parts in lines)


def entry_for(path: str, blob: str | None = None, allowed_kinds: Kinds = ALL_KINDS) -> FileEntry | None:
    """Return an entry for a path without applying a project's file selection, or None for an unsupported language."""
    language = language_of(path)
    return FileEntry(path, language, blob, allowed_kinds=allowed_kinds) if language else None


def source_file(entry: FileEntry, raw: bytes) -> SourceFile:
    """Decode a file's bytes. Raises `Unscannable` if it is not text, is too large, or is of an unwanted kind."""
    text, line_map = decode_source(raw), None
    if not (language := language_in(entry.path, text)):
        raise Unscannable(NOT_SOURCE)
    if language.extract:
        text, line_numbers = language.extract(text)
        line_map = np.array(line_numbers, np.intp)
    for kind in kinds_in_text(entry.path, entry.kinds, language, text):
        if kind not in entry.allowed_kinds:
            raise Unscannable(kind)
    require_at_most(MAX_LINES, text.count(b"\n"), "lines")
    return SourceFile(entry.path, text, language, entry.kinds, entry.with_inline_tests, line_map)
