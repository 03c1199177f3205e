"""Align an original and its copy around one pair of lines, and list how a renaming treated their operands."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel

from codedefect.copies.codebase import Codebase, CodeIndex, Function
from codedefect.copies.renaming import Renaming
from codedefect.source.lexer import NAME, Words, kind_of, receiver_at, words_of

_REACH = 25  # lines in each direction
_MAX_GAP = 3  # lines that do not match, after which a stretch ends

Anchor = tuple[int, Function]  # a position, and the function around it


class Change(NamedTuple):
    """An operand that differs between the original and the copy."""

    position: int  # in the copy
    before: bytes
    after: bytes
    receiver: list[bytes]


class Stretches:
    """Two alike stretches. Each is its function, or if they lie in the same one, the lines that the renaming spans."""

    def __init__(self, code: Codebase, renaming: Renaming, original: Anchor, copy: Anchor) -> None:
        self.renaming = renaming
        (there, there_function), (here, here_function) = original, copy
        is_one_function = there_function == here_function and bool(here_function.name or abs(here - there) < 2 * _REACH)
        reach = min(_REACH, abs(here - there) - 1) if is_one_function else _REACH
        theirs, ours = there_function.within(there, reach), here_function.within(here, reach)
        above = _aligned(code.index, range(there - 1, theirs.start - 1, -1), range(here - 1, ours.start - 1, -1))
        below = _aligned(code.index, range(there + 1, theirs.stop), range(here + 1, ours.stop))
        originals = {copied: line for line, copied in [*above, (there, here), *below]}
        differences = [change for copied, line in originals.items() for change in _differences(code, line, copied)]
        self.changes = [change for change in differences if renaming.turns(change.before, change.after)]
        if is_one_function:
            lines = [here, *(change.position for change in self.changes)]
            first, last = min(lines), max(lines)
            theirs, ours = slice(originals[first], originals[last] + 1), slice(first, last + 1)
        self._others = [x for x in differences if ours.start <= x.position < ours.stop and x not in self.changes]
        self._original, self._copy = code.tokens(theirs.start, theirs.stop), code.tokens(ours.start, ours.stop)
        self._unchanged = [
            token
            for copied, line in originals.items()
            for token, other in zip(code.operands(copied), code.operands(line), strict=False)
            if token == other and ours.start <= copied < ours.stop
        ]

    @property
    def other_renamings(self) -> int:
        others = {Renaming.between(change.before, change.after).singular for change in self._others}
        return len(others - {self.renaming.singular})

    def has_other_changes_at(self, position: int) -> bool:
        return any(change.position == position for change in self._others)

    def keeps_only(self, kept: bytes) -> bool:
        """Return whether the copy has the old words nowhere but where it took `kept` from the original."""
        return list(filter(self.renaming.affects, self._copy)) == [kept] * self._unchanged.count(kept)

    def uses_in_copy(self, token: bytes) -> int:
        return self._copy.count(token)

    def original_has(self, words: Words) -> bool:
        return words in map(words_of, self._original)


def _aligned(index: CodeIndex, theirs: range, ours: range) -> Iterator[tuple[int, int]]:
    """Yield the pairs of positions whose lines have the same shape, up to the first long gap."""
    their_shapes, our_shapes = (index.shape[list(side)].tolist() for side in (theirs, ours))
    their_end = our_end = 0
    for block in Indel.opcodes(their_shapes, our_shapes).as_matching_blocks():
        if max(block.a - their_end, block.b - our_end) > _MAX_GAP:
            return
        their_end, our_end = block.a + block.size, block.b + block.size
        yield from zip(theirs[block.a : their_end], ours[block.b : our_end], strict=True)


def _differences(code: Codebase, original: int, copy: int) -> Iterator[Change]:
    tokens = code.tokens(copy, copy + 1)
    for at, (before, after) in enumerate(zip(code.tokens(original, original + 1), tokens, strict=False)):
        if before != after and kind_of(after) >= NAME:
            yield Change(copy, before, after, receiver_at(tokens, at))
