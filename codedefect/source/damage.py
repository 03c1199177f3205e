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
from codedefect.source.languages.table import Span

LineRange = tuple[int, int]  # the first and last line, from 1

STRUCTURAL = re.compile(
    rb"[{}]|\?(?!=)|&&|\|\||=>|\b(?:if|elif|elsif|unless|guard|for|foreach|while|case|when|catch|except|rescue|end"
    rb"|class|def|fn|fun|func|function)\b"
)
"""The words and symbols that delimit a block, make a decision or start a function, in any of the languages."""
# Parameters that are followed by a body, or a word that starts a function.
_FUNCTION_SIGN = re.compile(rb"\)[^;{}()]{0,200}+\{|=>|\b(?:def|fn|fun|func)\b")
_CONFLICT = re.compile(rb"<{7}(?<![^\n]<{7}) .*+(?:\n(?![<>]{7} ).*+)*+\n>{7} ")
_BODY_FOLLOWS = re.compile(rb"\s*+\{")


class ParseError(NamedTuple):
    """A stretch that the parser could not make sense of, or the place of a token that it had to assume."""

    span: Span
    skipped: Span  # from the first to the last token in it that did not parse
    is_harmful: bool  # it may have cost a function or a decision
    is_worth_repair: bool  # it is harmful, or may distort a function's name or its other metrics


def parse_errors(tree: Tree, text: bytes, language: Language) -> Iterator[ParseError]:
    """Yield a tree's errors in source order, outer ones first."""
    root, roles = tree.root_node, grammar_of(language).roles_by_kind[0]
    pending: list[tuple[Node, Node | None]] = [(root, None)] * root.has_error
    while pending:
        node, function = pending.pop()
        children = node.children
        if node.is_error or node.is_missing:
            tokens = [child for child in children if not (child.child_count or child.is_extra)]
            skipped = (tokens[0].start_byte, tokens[-1].end_byte) if tokens else node.byte_range
            is_harmful = _is_harmful(node, tokens, bool(function), text, language)
            # Macros cause so many errors that beside the harmful ones, only those in a name are worth the time.
            distorts = not language.has_macros or (function and _is_in_name(node, function, text))
            yield ParseError(node.byte_range, skipped, is_harmful, is_harmful or bool(distorts))
        elif roles[node.kind_id] & Role.FUNCTION:
            function = node
        pending += [(child, function) for child in reversed(children) if child.has_error or child.is_error]
    if language.may_skip_the_rest:
        last = root
        while last.child_count:
            last = last.children[-1]
        if re.compile(rb"[\s;]*+[^\s;]").match(text, last.end_byte):
            rest = last.end_byte, len(text)
            yield ParseError(rest, rest, bool(STRUCTURAL.search(text, last.end_byte)), True)


def _is_in_name(error: Node, function: Node, text: bytes) -> bool:
    return error.parent != function and text.find(b"(", function.start_byte, error.start_byte) < 0


def _is_harmful(error: Node, leaves: list[Node], is_in_function: bool, text: bytes, language: Language) -> bool:
    tokens = [error.type.encode()] if error.is_missing else [text[slice(*leaf.byte_range)] for leaf in leaves]
    # Text that the parser skipped whole belongs to no child.
    bounds = [error.start_byte, *(at for child in error.children for at in child.byte_range), error.end_byte]
    tokens += STRUCTURAL.findall(
        b" ".join(text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    )
    is_structural = any(map(STRUCTURAL.fullmatch, tokens))
    # The arguments of a macro can be anything, so there a bracket out of place says nothing.
    if not language.has_macros and tokens.count(b"(") + tokens.count(b"[") != tokens.count(b")") + tokens.count(b"]"):
        return True
    if is_in_function:
        return is_structural
    # A missing token belongs to all that came before it. So a block that is never closed holds all later functions.
    start = error.parent.start_byte if error.is_missing and error.parent else error.start_byte
    body = _BODY_FOLLOWS.match(text, error.end_byte)
    return bool((body or is_structural) and _FUNCTION_SIGN.search(text, start, body.end() if body else error.end_byte))


def merge_conflicts(tree: Tree, text: bytes) -> list[Span]:
    """Return the conflicts that git has marked, unless the text parses and so has them in a string."""
    return [conflict.span() for conflict in _CONFLICT.finditer(text)] if tree.root_node.has_error else []


def unread_lines(tree: Tree, text: bytes, source: bytes, language: Language) -> list[LineRange]:
    """Return the lines of `source` with harmful errors. `text` is what was parsed, and has the same offsets."""
    harmful = [error.skipped for error in parse_errors(tree, text, language) if error.is_harmful]
    ranges: list[LineRange] = []
    line, counted_to = 1, 0
    for start, end in sorted(harmful + merge_conflicts(tree, text)):
        start = min(start, len(source) - 1)
        line, counted_to = line + source.count(b"\n", counted_to, start), start
        last = line + source.count(b"\n", start, start + len(text[start:end].rstrip()))
        if ranges and line <= ranges[-1][1] + 1:
            ranges[-1] = ranges[-1][0], max(ranges[-1][1], last)
        else:
            ranges.append((line, last))
    return ranges
