"""Analyse languages that have no tree-sitter grammar here, using lizard.

Lizard finds the functions and tokens. They are arranged as a simple syntax tree in which each line of code is one
statement, so that the rest of the package can treat it like a parsed file.
"""

import contextlib
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import lizard
import numpy as np

from codedefect.base.errors import Unscannable
from codedefect.source.languages import Language, Role
from codedefect.source.metrics import Metrics, maintainability, measure
from codedefect.source.naming import ANONYMOUS
from codedefect.source.outline import Outline, outline
from codedefect.source.syntax import Grammar, Syntax, parents

_KINDS = ["file", "function", "line", "identifier"]
_FILE, _FUNCTION, _LINE, _TOKEN = range(len(_KINDS))
_LOOK_AHEAD = 2000  # how many bytes past the end of one token the next is searched for
Token = tuple[int, int, int]  # start, end, roles


@cache
def _grammar() -> Grammar:
    no_roles = np.zeros((len(_KINDS), 1), np.int64)
    return Grammar(_KINDS, np.ones(len(_KINDS), bool), [""], no_roles, no_roles)


def read_with_lizard(source: bytes, language: Language) -> tuple[Outline, Metrics]:
    """Return a file's outline and metrics. Only the metrics in `LIZARD_METRICS` are real; the rest are placeholders."""
    tokens, functions, decisions_outside = _run_lizard(source, language)
    syntax, functions = _build_syntax(source, language, tokens, functions)
    structure = outline(syntax)
    names = {node: _name(function.name) for node, function in zip(structure.units[1:].tolist(), functions, strict=True)}
    structure = replace(structure, names=replace(structure.names, own=names))
    metrics = measure(structure)
    metrics["cyclomatic"] = cyclomatic = np.array([1, *(function.cyclomatic_complexity for function in functions)])
    cyclomatic[0] += (cyclomatic - 1).sum() + decisions_outside
    metrics["parameters"] = np.array([0, *(len(function.full_parameters) for function in functions)])
    metrics["maintainability"] = maintainability(
        metrics["halstead_volume"], cyclomatic, metrics["lines"], metrics["comment_lines"]
    )
    return structure, metrics


def _run_lizard(source: bytes, language: Language) -> tuple[list[Token], list[Any], int]:
    """Return the tokens, lizard's record of each function, and the number of decisions outside any function."""
    tokens: list[Token] = []
    outside: list[Any] = []

    def locate(stream: Iterable[str], reader: Any) -> Iterator[str]:
        """Record each token's position, as a lizard extension.

        It also removes the phrases from comments that would make lizard stop early or skip a function.
        """
        outside.append(reader.context.global_pseudo_function)
        at = 0
        for token in stream:
            is_comment = reader.get_comment_from_token(token) is not None
            text = token.strip().encode()
            if text and (start := source.find(text, at, at + len(text) + _LOOK_AHEAD)) >= 0:
                at = start + len(text)
                tokens.append((start, at, Role.COMMENT if is_comment else Role.GUARD * (token in reader.conditions)))
            yield re.sub("#lizard|GENERATED CODE|DO NOT EDIT", "", token) if is_comment else token

    analyser = lizard.FileAnalyzer([locate, *lizard.get_extensions([])])
    with contextlib.redirect_stderr(io.StringIO()) as stderr:
        functions = analyser.analyze_source_code(f"file{language.suffixes[0]}", source.decode()).function_list
    if "RecursionError" in stderr.getvalue():
        raise Unscannable("nested too deeply for lizard")
    functions = [function for function in functions if function is not outside[0]]
    return tokens, functions, outside[0].cyclomatic_complexity - 1


def _name(name: str) -> bytes:
    return ANONYMOUS if name in ("", "(anonymous)") else name.replace("::", ".").encode()


def _build_syntax(
    source: bytes, language: Language, tokens: list[Token], functions: list[Any]
) -> tuple[Syntax, list[Any]]:
    """Build a syntax tree of file, functions, lines and tokens. Return it with the functions in the tree's order."""
    line_starts = np.append(0, np.flatnonzero(np.frombuffer(source + b"\n", np.uint8) == ord("\n")) + 1)
    start, end, roles = np.array(tokens, np.int64).reshape(-1, 3).T
    line = line_starts.searchsorted(start, "right")
    functions = sorted(functions, key=lambda function: (function.start_line, -function.end_line))
    start_lines, end_lines = (
        np.array([(each.start_line, each.end_line) for each in functions], np.int64).reshape(-1, 2).T
    )
    start_lines = start_lines.clip(1, len(line_starts) - 1)
    end_lines = _trim_overlaps(start_lines, np.maximum(end_lines, start_lines))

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
    return Syntax(language, _grammar(), source, *arrays, offsets=[0], has_error=[False], tests=[]), functions


def _trim_overlaps(start_lines: Any, end_lines: Any) -> Any:
    """Adjust the functions' last lines in place so that their line ranges nest properly, and return them.

    If two functions share a line, the earlier one ends before that line, unless it contains the later one.
    """
    enclosing: list[int] = []
    for function, (first, last) in enumerate(zip(start_lines.tolist(), end_lines.tolist(), strict=True)):
        while enclosing and end_lines[enclosing[-1]] < last:
            earlier = enclosing.pop()
            end_lines[earlier] = min(end_lines[earlier], first - 1)
        enclosing.append(function)
    return end_lines
