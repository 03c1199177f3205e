"""Propose the edits with which `recovery` tries to get a parser past syntax that it does not know.

An edit keeps every byte offset. It never hides a decision, a function or one bracket of a pair, which valid code always
has both of.
"""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from tree_sitter import Tree

from codedefect.source.damage import STRUCTURAL
from codedefect.source.grammar import grammar_of
from codedefect.source.languages import Language, Role
from codedefect.source.languages.table import Span

REACH_BYTES = 2000
_TOKENS_BEFORE, _TOKENS_AFTER = 6, 2
_TOKEN = re.compile(rb"""[@#!]?[\w$\x80-\xff]++|[^\w\s(){}\[\]"'`,;]++|\S""")
_OPENING, _CLOSING = b"([<", b")]>"
_BLOCK_MACRO = re.compile(rb"[\n{};][ \t]*+([A-Z][A-Z0-9_]++)\s*+\{(?![^{}]*\})")
_CONDITION = re.compile(rb"[ \t}]*+(?:else )?(?:if|while) ([^\n{}&|?]{3,})\{[ \t]*\n")
_BETWEEN_HEADER_AND_BODY = re.compile(rb"(?<=\))\s*+\{")
_USED_AS_NAME = re.compile(rb"[ \t]*+[=:?.,)]")


class Edit(NamedTuple):
    start: int
    text: bytes  # overwrites as many bytes

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens_around(text: bytes, at: int, tree: Tree, language: Language) -> tuple[list[Span], list[Span]]:
    """Return the tokens before an offset, nearest first, and those after it. Comments are left out."""
    roles = grammar_of(language).roles_by_kind[0]

    def is_code(token: Span) -> bool:
        node = tree.root_node.descendant_for_byte_range(token[0], token[0] + 1)
        return not any(x and not x.is_error and roles[x.kind_id] & Role.COMMENT for x in (node, node and node.parent))

    start = text.rfind(b"\n", 0, max(at - REACH_BYTES, 0)) + 1
    before = [token.span() for token in _TOKEN.finditer(text, max(start, at - 2 * REACH_BYTES), at)]
    after = (token.span() for token in _TOKEN.finditer(text, at))
    return list(islice(filter(is_code, reversed(before)), _TOKENS_BEFORE)), list(islice(filter(is_code, after), 60))


def candidate_edits(text: bytes, before: list[Span], after: list[Span], language: Language) -> Iterator[Edit]:
    """Yield the edits to try between the tokens `before` and `after`, the likeliest and smallest first."""
    tokens = [*before[:1], *after[:1], *before[1:], *after[1:_TOKENS_AFTER]]
    if language.has_macros:
        tokens.sort(key=lambda token: not text[slice(*token)].isupper())
    words = [(start, end) for start, end in tokens if re.match(rb"!?[a-zA-Z]", text[start:end])]
    in_order = [*reversed(before), *after[:_TOKENS_AFTER]]
    breaks = [(a[1], b[0]) for a, b in pairwise(in_order) if b"\n" in text[a[1] : b[0]]][::-1]

    if language.has_macros and before:  # a macro that opens a block, which reads as the start of a list of values
        for macro in deque(_BLOCK_MACRO.finditer(text, max(before[0][0] - REACH_BYTES, 0), before[0][1]), 1):
            yield from _hiding(text, *macro.span(1))
    for start, end in breaks if language.block_opener else ():  # a line break that does not end a statement
        yield Edit(start, b" " * (end - start))
    for start, _ in [*breaks, *((end, end) for _, end in before[:1])]:  # a statement that ends without a semicolon
        if text[start : start + 1].isspace() and not _BETWEEN_HEADER_AND_BODY.match(text, start):
            yield Edit(start, b";")
    for start, end in tokens:  # a modifier or an operator that is new to the grammar, but not a function's name
        if not text.startswith(b"(", end) and text[start] not in b"\"'`":
            yield from _hiding(text, start, end)
    for start, end in words:  # a keyword that serves as a name, or as a condition
        if _USED_AS_NAME.match(text, end) or not STRUCTURAL.fullmatch(text, start, end):
            yield Edit(start, b"x" * (end - start))
        if text[end:].lstrip().startswith(b"{"):
            yield from _hiding(text, start, end, b"(x)")
    for start, end in _groups(text, tokens):  # unknown syntax between brackets
        name = re.search(rb"[@\w]*+[ \t]*+$", text[max(start - 80, 0) : start])
        name_start = start - len(name[0] if name else b"")
        is_macro = language.has_macros and text[name_start:start].isupper()
        for filler in b"", b"x":
            yield from [Edit(start + 1, filler.ljust(end - start - 2))] * (is_macro and end - start > 2)
            yield from _hiding(text, start + 1, end - 1, filler)
        yield from _hiding(text, start, end)
        yield from _hiding(text, name_start, end)
        yield from [Edit(start, b" " * (end - start))] * is_macro
    for start, _ in before[:1]:  # a whole condition, if it holds no decision of its own
        condition = _CONDITION.match(text, text.rfind(b"\n", 0, start) + 1)
        yield from [Edit(condition.start(1), b"(x)".ljust(len(condition[1])))] if condition else ()
    for start, _ in [*after[:1], *before[:2]]:  # the rest of a line, or all of it
        line_end = text.find(b"\n", start) % (len(text) + 1)
        yield from _hiding(text, start, line_end)
        yield from _hiding(text, text.rfind(b"\n", 0, start) + 1, line_end)


def _hiding(text: bytes, start: int, end: int, filler: bytes = b"") -> Iterator[Edit]:
    """Yield the edit that overwrites a span with `filler` and spaces, if nothing that counts is lost."""
    hidden = text[start:end]
    is_balanced = all(hidden.count(a) == hidden.count(b) for a, b in (b"()", b"[]")) and not hidden.count(b'"') % 2
    # Parameters before a body make a function. A macro after them, as in `f() PRINTF_LIKE(1) {`, does not.
    is_header = b")" in hidden and text[end:].lstrip().startswith(b"{") and not text[:start].rstrip().endswith(b")")
    is_structural = STRUCTURAL.search(hidden) or re.search(rb"\belse\b|/\*|\*/", hidden)
    if len(hidden) >= max(len(filler), 1) and is_balanced and not (is_structural or (is_header and not filler)):
        yield Edit(start, filler.ljust(end - start))


def _groups(text: bytes, tokens: list[Span]) -> Iterator[Span]:
    """Yield the two pairs of brackets that enclose the first token, and those that a token opens or closes."""
    at = tokens[0][0] if tokens else 0
    openings = (start for start in range(at, max(at - REACH_BYTES, -1), -1) if text[start] in b"([")
    earlier = [(start, _group_end(text, start)) for start in islice(openings, 20)]
    yield from islice(((start, end) for start, end in earlier if end > at), 2)
    yield from ((start, end) for start, end in earlier if any(end == token[1] for token in tokens))
    yield from ((start, end) for start, _ in tokens if text[start] in _OPENING and (end := _group_end(text, start)))


def _group_end(text: bytes, start: int) -> int:
    """Return the offset after the bracket that closes the one at `start`, or 0 if there is none nearby."""
    pair, depth = bytes([text[start], _CLOSING[_OPENING.index(text[start])]]), 0
    for bracket in re.compile(b"[%s]" % re.escape(pair)).finditer(text, start, start + 2 * REACH_BYTES):
        depth += 1 if bracket[0] == pair[:1] else -1
        if not depth:
            return bracket.end()
    return 0
