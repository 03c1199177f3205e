"""Recover the functions that a parse error damaged, by editing the text until it parses.

This is error repair in the manner of Burke and Fisher (1987): at the place where the parser gets stuck, try small edits
and keep the one with which it gets furthest. It knows nothing of any one construct.
"""

import re
from bisect import bisect
from itertools import takewhile
from operator import itemgetter

from tree_sitter import LogType, Parser, Tree

from codedefect.source.damage import merge_conflicts, parse_errors
from codedefect.source.grammar import chunk_reader, parse_tree, parser_of
from codedefect.source.languages import Language
from codedefect.source.languages.table import Span
from codedefect.source.repairs import REACH_BYTES, candidate_edits, tokens_around

_BUDGET_STEPS = 400_000
"""How many lines of log the trials for one file may write, beside one for each of its bytes.

Unlike a time limit, this gives the same result on every machine.
"""
_PARSED_BYTES_PER_STEP, _COPIED_BYTES_PER_STEP = 4, 200  # what takes about as long as a line of log
_CHUNK_BYTES, _CAUSE_BYTES = 64, 200
_ENOUGH_TOKENS, _CLEAR_TOKENS = 15, 3  # how far an edit must get the parser to be taken at once, and to be trusted
_MAX_DOUBTFUL_EDITS, _MAX_FAILURES, _MAX_ROUNDS = 4, 4, 8
_STOPPER = b'\n"""'  # ends every trial, so that a grammar cannot pass by skipping the rest
_TOP_LEVEL_END = re.compile(rb"\n(?:\}|end\b)[\w ;)*]*+(?:/[/*].*+)?\n")


def recover(text: bytes, tree: Tree, language: Language) -> tuple[bytes, Tree]:
    """Return an edited text with the same offsets, and its tree. Those given are returned if no edit helps."""
    if not (damage := _damage(tree, text, language)) or merge_conflicts(tree, text):
        return text, tree
    repairer, best = _Repairer(language, len(text)), (_extent(damage), text, tree)
    # A stretch ends with a line that closes a top-level block, and is far quicker to parse than the file.
    bounds, tried = [0, *(end.end() for end in _TOP_LEVEL_END.finditer(text)), len(text)], set[int]()
    for _ in range(_MAX_ROUNDS):  # one error can hide the next from view
        edited, suspects = bytearray(text), _suspect_stretches(bounds, damage) - tried
        for stretch in (slice(*bounds[number : number + 2]) for number in sorted(suspects)):
            edited[stretch] = repairer.repaired(text[stretch])
        tried |= suspects
        if edited == text:
            break
        tree = parse_tree(text := bytes(edited), language)
        damage = _damage(tree, text, language)
        best = min(best, (_extent(damage), text, tree), key=itemgetter(0))
    return best[1:]


def _damage(tree: Tree, text: bytes, language: Language) -> list[Span]:
    return [error.span for error in parse_errors(tree, text, language) if error.is_worth_repair]


def _extent(damage: list[Span]) -> int:
    return sum(end - start + 100 for start, end in damage)


def _suspect_stretches(bounds: list[int], damage: list[Span]) -> set[int]:
    """Return the numbers of the stretches with damage. Its cause may lie just before it, so those count too."""
    ranges = {(bisect(bounds, max(start - _CAUSE_BYTES, 0)) - 1, bisect(bounds, end)) for start, end in damage}
    return {number for first, stop in ranges for number in range(first, min(stop, len(bounds) - 1))}


class _Repairer:
    """Repairs the stretches of one file, within one budget."""

    def __init__(self, language: Language, size: int) -> None:
        self.language = language
        self.budget = _BUDGET_STEPS + size

    def repaired(self, text: bytes) -> bytes:
        """Return the text after an edit for each error that can be mended, from first to last."""
        tree = parse_tree(text, self.language)
        if not (tree.root_node.has_error or any(parse_errors(tree, text, self.language))):
            return text
        trusted, doubtful, failures, done, stuck = text, 0, 0, 0, 0
        while self.budget > 0 and failures < _MAX_FAILURES:
            stuck = self._stuck_at(text, self._beginning(text, stuck), done)
            if not text[stuck:].strip():
                break
            text, progress = self._best_edit(text, stuck, done)
            if progress >= _CLEAR_TOKENS:
                trusted, doubtful = text, 0
            elif progress and doubtful < _MAX_DOUBTFUL_EDITS:  # a run of unknown words takes an edit for each
                doubtful += 1
            else:
                text, doubtful, failures = trusted, 0, failures + 1
                done = text.find(b"\n", stuck + 1) % (len(text) + 1)
        return trusted

    def _best_edit(self, text: bytes, stuck: int, done: int) -> tuple[bytes, int]:
        """Return the text after the edit that gets the parser furthest, and the number of tokens that it gains."""
        nearby = self._beginning(text, stuck + REACH_BYTES)
        before, after = tokens_around(text, stuck, nearby, self.language)
        edits = list(dict.fromkeys(candidate_edits(text, before, after, self.language)))
        beginning = self._beginning(text, min((edit.start for edit in edits), default=0))
        best, most = text, 0
        for edit in takewhile(lambda _: after and self.budget > 0, edits):
            self.budget -= len(text) // _COPIED_BYTES_PER_STEP
            edited = text[: edit.start] + edit.text + text[edit.end :]
            ends = [end for start, end in after if start >= edit.end][:_ENOUGH_TOKENS]
            limit = ends[-1] if len(ends) == _ENOUGH_TOKENS else len(text)
            reached = self._stuck_at(edited[:limit], beginning, done)
            if reached < after[0][1] or self.budget <= 0:
                continue
            if (progress := 1 + sum(end <= reached for end in ends)) >= min(_ENOUGH_TOKENS, len(ends) + 1):
                return edited, _ENOUGH_TOKENS
            if progress > most:
                best, most = edited, progress
        return best, most

    def _beginning(self, text: bytes, end: int) -> Tree:
        """Parse the lines before an offset. The parser reuses their tree, so that a trial costs only what follows."""
        end = text.rfind(b"\n", 0, end) + 1
        self.budget -= end // _PARSED_BYTES_PER_STEP
        tree, row = parse_tree(text[:end], self.language), text.count(b"\n", 0, end)
        tree.edit(end, end, len(text), (row, 0), (row, 0), (text.count(b"\n") + 1, 0))
        return tree

    def _stuck_at(self, text: bytes, beginning: Tree, start: int) -> int:
        """Return the offset up to which the text parses, ignoring errors before `start`.

        A tree shows how the parser recovered, often far from the cause. Only its log says where it got stuck: it
        "resumes" a version of the parse when all have failed.
        """
        furthest, stuck, first_row = (0, 0), None, text.count(b"\n", 0, start)

        def log(kind: LogType, message: str) -> None:
            nonlocal furthest, stuck
            self.budget -= 1
            if message.startswith("process version"):
                row, _, column = message.rpartition("row:")[2].partition(", col:")
                furthest = max(furthest, (int(row), int(column)))
            elif message.startswith("resume version") and not stuck and furthest >= (first_row + (start > 0), 0):
                stuck = furthest

        read = chunk_reader(text + _STOPPER, _CHUNK_BYTES, lambda: bool(stuck) or self.budget <= 0)
        Parser(parser_of(self.language).language, logger=log).parse(read, beginning)
        if not stuck or stuck[0] > text.count(b"\n"):
            return len(text)
        return len(text) - len(text.split(b"\n", stuck[0])[-1]) + stuck[1]
