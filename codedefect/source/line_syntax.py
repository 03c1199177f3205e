"""Build a simple syntax tree for a file that no grammar reads, in which each line of code is one statement.

The rest of the package can then treat the file like a parsed one.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.limits import MAX_SYNTAX_NODES, require_at_most
from codedefect.source.grammar import Grammar
from codedefect.source.languages import Language, Role
from codedefect.source.syntax import Syntax, parents

_KINDS = ["file", "function", "line", "identifier"]
_FILE, _FUNCTION, _LINE, _TOKEN = range(len(_KINDS))
Token = tuple[int, int, int]  # start, end, roles


@cache
def _grammar() -> Grammar:
    no_roles = np.zeros((len(_KINDS), 1), np.int64)
    return Grammar(_KINDS, np.ones(len(_KINDS), bool), [""], no_roles, no_roles, {})


def plain_tokens(source: bytes, language: Language) -> list[Token]:
    """Split a file into comments, words and symbols. Only a comment that starts a line is recognised."""
    pattern = re.compile(rb"(?m)^[ \t]*+(%s)|[\w\x80-\xff]++|[^\w\s]" % language.comments)
    tokens = [(*found.span(), Role.COMMENT if found.lastindex else 0) for found in pattern.finditer(source)]
    require_at_most(MAX_SYNTAX_NODES, len(tokens), "words and symbols")
    return tokens


def line_syntax(
    source: bytes, language: Language, tokens: Sequence[Token], functions: Sequence[tuple[int, int]] = ()
) -> Syntax:
    """Build a syntax tree of file, functions, lines and tokens.

    `functions` has the first and last line of each, from 1, in source order with outer ones first.
    """
    line_starts = np.append(0, np.flatnonzero(np.frombuffer(source + b"\n", np.uint8) == ord("\n")) + 1)
    start, end, roles = np.array(tokens, np.int64).reshape(-1, 3).T
    line = line_starts.searchsorted(start, "right")
    start_lines, end_lines = np.array(functions, np.int64).reshape(-1, 2).T
    start_lines = start_lines.clip(1, len(line_starts) - 1)
    end_lines = np.maximum(end_lines, start_lines)
    _trim_overlaps(start_lines, end_lines)

    # Each line of code becomes a statement, except the first line of a function. The tokens of that line, and comments
    # on lines of their own, are direct children of the function or the file.
    is_code = roles != Role.COMMENT
    first = np.flatnonzero(is_code)[np.diff(line[is_code], prepend=0) != 0]
    first = first[~np.isin(line[first], start_lines)]
    count = 1, len(functions), len(first), len(tokens)
    kind = np.repeat([_FILE, _FUNCTION, _LINE, _TOKEN], count)
    first_line = np.concatenate([[0], start_lines, line[first], line])
    last_line = np.concatenate([[len(line_starts)], end_lines, line[first], line])
    # Sorting by line and then by kind gives pre-order. A subtree extends to the last entry on its last line.
    order = np.lexsort((kind, first_line))
    kind = kind[order]
    size = np.where(kind == _TOKEN, 1, first_line[order].searchsorted(last_line[order], "right") - np.arange(len(kind)))
    starts = np.concatenate([[0], line_starts[start_lines - 1], start[first], start])[order]
    ends = np.append(np.zeros(sum(count[:3]), np.int64), end)[order][np.arange(len(kind)) + size - 1]
    own_roles = np.append(np.repeat([0, Role.FUNCTION | Role.BODY, Role.STATEMENT], count[:3]), roles)[order]
    arrays = kind, np.zeros_like(kind), starts, np.maximum(ends, starts), size, parents(size), own_roles
    return Syntax(language, _grammar(), source, *arrays, offsets=[0], unread=[[]], tests=[])


def _trim_overlaps(start_lines: Ints, end_lines: Ints) -> None:
    """Adjust the functions' last lines in place so that their line ranges nest properly.

    If two functions share a line, the earlier one ends before that line, unless it contains the later one.
    """
    enclosing: list[int] = []
    for function, (first, last) in enumerate(zip(start_lines.tolist(), end_lines.tolist(), strict=True)):
        while enclosing and end_lines[enclosing[-1]] < last:
            earlier = enclosing.pop()
            end_lines[earlier] = min(end_lines[earlier], first - 1)
        enclosing.append(function)
