"""Find the parse errors that matter: those that may cost a function its place, its name or a decision.

Grammars lag their languages and know no macros, so most errors are in valid code. Most are also harmless, since the
parser skips a token or two and goes on.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node, Tree

from codedefect.source.grammar import grammar_of
from codedefect.source.languages import Language, Role

LineRange = tuple[int, int]  # the first and last line, from 1

STRUCTURAL = re.compile(
    rb"[{}]|\?(?!=)|&&|\|\||=>|\b(?:if|elif|elsif|unless|guard|for|foreach|while|case|when|catch|except|rescue|end"
    rb"|def|fn|fun|func|function)\b"
)
"""The words and symbols that delimit a block, make a decision or start a function, in any of the languages."""
# Parameters that are followed by a body, or a word that starts a function.
_FUNCTION_SIGN = re.compile(rb"\)[^;{}()]{0,200}+\{|=>|\b(?:def|fn|fun|func)\b")
_BODY_FOLLOWS = re.compile(rb"\s*+\{")
_BRACKETS = frozenset(b"( ) [ ]".split())


class ParseError(NamedTuple):
    """A stretch that the parser could not make sense of, or the place of a token that it had to assume."""

    node: Node
    is_harmful: bool  # it may have cost a function or a decision
    is_in_name: bool  # it is among the words before a function's parameters, so the name may be wrong


def parse_errors(tree: Tree, text: bytes, language: Language) -> Iterator[ParseError]:
    """Yield a tree's errors in source order, outer ones first."""
    roles = grammar_of(language).roles_by_kind[0]
    pending: list[tuple[Node, Node | None]] = [(tree.root_node, None)] * tree.root_node.has_error
    while pending:
        node, function = pending.pop()
        children = node.children
        if node.is_error or node.is_missing:
            is_in_name = bool(
                function and node.parent != function and text.find(b"(", function.start_byte, node.start_byte) < 0
            )
            yield ParseError(node, _is_harmful(node, children, bool(function), text, language), is_in_name)
        elif roles[node.kind_id] & Role.FUNCTION:
            function = node
        pending += [(child, function) for child in reversed(children) if child.has_error or child.is_error]


def _is_harmful(error: Node, children: list[Node], is_in_function: bool, text: bytes, language: Language) -> bool:
    if error.is_missing:
        tokens = [error.type.encode()]
    else:
        tokens = [text[child.start_byte : child.end_byte] for child in children if not child.child_count]
    is_structural = any(map(STRUCTURAL.fullmatch, tokens))
    if is_in_function:
        # The arguments of a macro can be anything, so there a bracket out of place says nothing.
        return is_structural or (not language.has_macros and sum(map(_BRACKETS.__contains__, tokens)) % 2 == 1)
    # A missing token belongs to all that came before it. So a block that is never closed holds all later functions.
    start = error.parent.start_byte if error.is_missing and error.parent else error.start_byte
    body = _BODY_FOLLOWS.match(text, error.end_byte)
    return bool((body or is_structural) and _FUNCTION_SIGN.search(text, start, body.end() if body else error.end_byte))


def unread_lines(tree: Tree, text: bytes, source: bytes, language: Language) -> list[LineRange]:
    """Return the lines of `source` with harmful errors. `text` is what was parsed, and has the same offsets."""
    ranges: list[LineRange] = []
    line, counted_to = 1, 0
    for node in (error.node for error in parse_errors(tree, text, language) if error.is_harmful):
        # The parts of an error that are more than a token did parse.
        tokens = [child for child in node.children if not (child.child_count or child.is_extra)] or [node]
        start, end = max(min(tokens[0].start_byte, len(source) - 1), counted_to), tokens[-1].end_byte
        line, counted_to = line + source.count(b"\n", counted_to, start), start
        last = line + source.count(b"\n", start, start + len(text[start:end].rstrip()))
        if ranges and line <= ranges[-1][1] + 1:
            ranges[-1] = ranges[-1][0], max(ranges[-1][1], last)
        else:
            ranges.append((line, last))
    return ranges
