"""Find the edits to white space that change what code does: within a string, or to the block that a line is in."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.source.contents import plain_string
from codedefect.source.languages import Language

_STRING = re.compile(rb""""(?:[^"\\]|\\.)*+"|(?<![<&])'(?:[^'\\]|\\.)*+'|`[^`]*+`""")
_OPENS_BLOCK = re.compile(rb":[ \t]*(?:#.*)?$")
_NO_INDENT = 1 << 30  # of a blank line or a comment, which opens no block


def changed_by_spacing(lines: Sequence[int], old: bytes, new: bytes, older: Ints, language: Language) -> list[int]:
    """Return those of the new `lines` whose meaning changed, although only their white space or their quotes did.

    `older` gives each new line's number in the old text, or -1 if it was added or rewritten.
    """
    before, after = old.split(b"\n"), new.split(b"\n")
    found = {line for line in lines if _strings(before[older[line]]) != _strings(after[line])}
    if language.has_indented_blocks:
        found.update(_moved_between_blocks(lines, before, after, older))
    return sorted(found)


def _strings(line: bytes) -> list[bytes]:
    return list(map(plain_string, _STRING.findall(line)))


def _moved_between_blocks(lines: Sequence[int], before: list[bytes], after: list[bytes], older: Ints) -> Iterator[int]:
    """Yield the lines that moved from one block to another, where both blocks were there before and still are.

    A line that is indented under a new `if` is no more changed than it would be in a language with braces.
    """
    old_indents, indents, kept = _indents(before), _indents(after), {-1, *older.tolist()}
    for line in lines:
        old_opener, opener = _opener(before, old_indents, older[line]), _opener(after, indents, line)
        is_old_block = opener == -1 or (opener is not None and older[opener] >= 0)
        if is_old_block and old_opener in kept and older[opener] != old_opener:
            yield line


def _indents(lines: list[bytes]) -> Ints:
    code = zip(lines, map(bytes.lstrip, lines), strict=True)
    return np.array([len(line) - len(text) if text[:1] not in b"#" else _NO_INDENT for line, text in code])


def _opener(lines: list[bytes], indents: Ints, line: int) -> int | None:
    """Return the line that opens the block of `line`, -1 at the top level, or None if it continues a statement."""
    outer = np.flatnonzero(indents[:line] < indents[line])
    if not len(outer):
        return -1
    # A header can be wrapped, so its colon is on any line before the first one of the block.
    header = int(outer[-1])
    first = header + 1 + int((indents[header + 1 : line + 1] <= indents[line]).argmax())
    return header if any(map(_OPENS_BLOCK.search, lines[header:first])) else None
