"""The code that is searched for copies: an index of all its lines, and the text and functions of single files.

A *position* is a row of the index. Comments, imports and lines without an operand have none, so they never keep two
stretches of code from matching.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Ints, Records, distinct
from codedefect.base.errors import Unscannable
from codedefect.records.copies import IndexedFile, Quote, join_indexed
from codedefect.source.file import SourceFile
from codedefect.source.lexer import NAME, STRING_BIT, Words, kind_of, operands_of, tokens_of, word_sum, words_of

UNREADABLE = Unscannable, IndexError
"""What reading a place can raise: its file has changed since it was indexed, or it starts inside a string."""
_FILES_IN_MEMORY = 200
_MAX_SPELLINGS = 5
_QUOTED_LINES = 2
_SIGNATURE_LINES = 30

Functions = tuple[Sequence[str], Records]  # the names and rows of a file's units, the file itself first


class Function(NamedTuple):
    name: str  # qualified; empty for the code outside functions
    start: int  # its first position
    stop: int
    name_line: int

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2]

    def holds(self, position: int) -> bool:
        return self.start <= position < self.stop

    def within(self, position: int, lines: int) -> slice:
        """Return the function's positions that are at most `lines` away from `position`."""
        return slice(max(position - lines, self.start), min(position + lines + 1, self.stop))


class CodeIndex:
    """The indexed lines of many files, as parallel arrays by position."""

    def __init__(self, files: Sequence[IndexedFile]) -> None:
        lines, operands = join_indexed(files)
        sizes = np.array([len(file.lines) for file in files], np.intp)
        self.file_starts = np.append(0, sizes.cumsum())
        self.file = np.arange(len(files), dtype=np.int32).repeat(sizes)
        self.number, self.exact, self.shape = (lines[name].copy() for name in ("number", "exact", "shape"))
        self.owner = lines["owner"]
        self.size = lines["operands"].astype(np.intp)
        self.operand_starts = np.append(0, self.size.cumsum())
        self.sums, self.bits = operands["sum"], operands["bits"]

    def __len__(self) -> int:
        return len(self.file)

    def sums_in(self, start: int, stop: int) -> list[int]:
        """Return the word sums of the operands from position `start` up to `stop`."""
        found: list[int] = self.sums[self.operand_starts[start] : self.operand_starts[stop]].tolist()
        return found

    def count(self, position: int) -> int:
        """Return how many lines have the same tokens as this one."""
        return int(np.count_nonzero(self.exact == self.exact[position]))

    def positions(self, file: int, first_line: int, last_line: int) -> range:
        start, stop = self.file_starts[file : file + 2].tolist()
        return range(*(start + self.number[start:stop].searchsorted([first_line, last_line + 1])).tolist())

    @cached_property
    def names(self) -> Ints:
        """The sorted word sums of all operands that are not strings."""
        return distinct(self.sums[self.bits & STRING_BIT == 0])


class Codebase:
    """An index, and ways to look closer at a file. Those are slower, so they are used only for likely findings."""

    def __init__(
        self,
        files: Mapping[str, IndexedFile],
        read: Callable[[str], SourceFile],
        functions: Callable[[str], Functions],
    ) -> None:
        self.paths = list(files)
        self.file_number = {path: number for number, path in enumerate(files)}
        self.index = CodeIndex(list(files.values()))
        self.source = lru_cache(_FILES_IN_MEMORY)(read)
        self._functions = functions
        self._lines = lru_cache(_FILES_IN_MEMORY)(lambda path: self.source(path).text_in_place.split(b"\n"))
        self._tokens = cache(self._line_tokens)
        self.operands = cache(lambda position: operands_of(self._tokens(position)))
        self._spans = cache(self._function_spans)

    def path_at(self, position: int) -> str:
        return self.paths[self.index.file[position]]

    def line_at(self, position: int) -> int:
        return int(self.index.number[position])

    def text_at(self, position: int) -> bytes:
        return self._lines(self.path_at(position))[self.line_at(position) - 1]

    def text(self, path: str, first_line: int, last_line: int) -> tuple[str, ...]:
        return tuple(line.decode() for line in self._lines(path)[first_line - 1 : last_line])

    def quote(self, path: str, first_line: int, last_line: int) -> Quote:
        above = self.text(path, max(first_line - _QUOTED_LINES, 1), first_line - 1)
        below = self.text(path, last_line + 1, last_line + _QUOTED_LINES)
        return Quote(above, self.text(path, first_line, last_line), below)

    def tokens(self, start: int, stop: int) -> list[bytes]:
        """Return the tokens from position `start` up to `stop`."""
        return [token for position in range(start, stop) for token in self._tokens(position)]

    def _line_tokens(self, position: int) -> list[bytes]:
        return tokens_of(self.text_at(position), self.source(self.path_at(position)).language)

    def count_in_file(self, words: Words, position: int) -> int:
        """Return how many operands have these words in the file of a position."""
        index = self.index
        file = int(index.file[position])
        start, stop = index.operand_starts[index.file_starts[file : file + 2]]
        return int(np.count_nonzero(index.sums[start:stop] == word_sum(words)))

    def spellings(self, words: Words, near: int) -> Iterator[bytes]:
        """Yield the names that consist of these words, from the few lines nearest to a position that have one."""
        lines = self.index.operand_starts.searchsorted(np.flatnonzero(self.index.sums == word_sum(words)), "right") - 1
        for position in lines[np.abs(lines - near).argsort(kind="stable")[:_MAX_SPELLINGS]].tolist():
            yield from (name for name in self.operands(position) if kind_of(name) == NAME and words_of(name) == words)

    def function_at(self, position: int) -> Function:
        """Return the innermost function with a name of its own around a position, or else the whole file."""
        names, name_lines, starts, stops = self._spans(int(self.index.file[position]))
        around = np.flatnonzero((starts <= position) & (position < stops)).tolist()
        unit = next((unit for unit in reversed(around) if not names[unit].endswith(">")), 0)
        return Function(names[unit], int(starts[unit]), int(stops[unit]), int(name_lines[unit]))

    def is_in_signature(self, position: int) -> bool:
        """Return whether a position is on or above a function's name, or among its parameters, with a body below."""
        function, line = self.function_at(position), self.line_at(position)
        if not function.name or position == function.stop - 1 or line - function.name_line > _SIGNATURE_LINES:
            return False
        above = self.text(self.path_at(position), function.name_line, line - 1)
        return all(depth > 0 for depth in accumulate(text.count("(") - text.count(")") for text in above))

    def _function_spans(self, file: int) -> tuple[Sequence[str], Ints, Ints, Ints]:
        names, rows = self._functions(self.paths[file])
        start, stop = self.index.file_starts[file : file + 2]
        numbers = self.index.number[start:stop]
        starts, stops = numbers.searchsorted(rows["start_line"]), numbers.searchsorted(rows["end_line"], "right")
        return names, rows["name_line"], start + starts, start + stops


def combined(first: Ints, *others: Ints) -> Ints:
    """Combine several columns of hashes into one, in a way that depends on their order."""
    for column in others:
        first = first * np.uint32(0x9E3779B1) + column
    return first
