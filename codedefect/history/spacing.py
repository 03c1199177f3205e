"""Find the edits to white space and quotes that change what code does, such as one that moves a line out of a loop."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.source.contents import plain_string
from codedefect.source.languages import Language

_STRING = re.compile(rb""""(?:[^"\\]|\\.)*+"|(?<![<&])'(?:[^'\\]|\\.)*+'|`[^`]*+`""")
_NO_INDENT = 1 << 30  # of a blank line or a comment, which opens no block


def changed_by_spacing(lines: Sequence[int], old: bytes, new: bytes, older: Ints, language: Language) -> list[int]:
    """Return those of the new `lines` whose meaning changed, although only their white space or their quotes did.

    `older` gives each new line's number in the old text, or -1 if it was added or rewritten.
    """
    before, after = old.split(b"\n"), new.split(b"\n")
    significant = re.compile(language.significant_layout).findall

    def meaning(line: bytes) -> list[bytes]:
        return [*map(plain_string, _STRING.findall(line)), *significant(line)]

    found = {line for line in lines if meaning(before[older[line]]) != meaning(after[line])}
    if language.block_opener:
        found.update(_moved_between_blocks(lines, before, after, older, language.block_opener))
    return sorted(found)


def _moved_between_blocks(
    lines: Sequence[int], before: list[bytes], after: list[bytes], older: Ints, opens: bytes
) -> Iterator[int]:
    """Yield the lines that moved from one block to another, where both blocks were there before and still are.

    A line that is indented under a new `if` is no more changed than it would be in a language with braces.
    """
    old_indents, indents, kept = _indents(before), _indents(after), {-1, *older.tolist()}
    for line in lines:
        old_opener, opener = _opener(before, old_indents, older[line], opens), _opener(after, indents, line, opens)
        is_old_block = opener == -1 or (opener is not None and older[opener] >= 0)
        if is_old_block and old_opener in kept and older[opener] != old_opener:
            yield line


def _indents(lines: list[bytes]) -> Ints:
    code = zip(lines, map(bytes.lstrip, lines), strict=True)
    return np.array([len(line) - len(text) if text[:1] not in b"#" else _NO_INDENT for line, text in code])


def _opener(lines: list[bytes], indents: Ints, line: int, opens: bytes) -> int | None:
    """Return the line that opens the block of `line`, -1 at the top level, or None if it continues a statement."""
    outer = np.flatnonzero(indents[:line] < indents[line])
    if not len(outer):
        return -1
    # A header can be wrapped, so it ends on any line before the first one of the block.
    header = int(outer[-1])
    first = header + 1 + int((indents[header + 1 : line + 1] <= indents[line]).argmax())
    return header if any(map(re.compile(opens).search, lines[header:first])) else None
