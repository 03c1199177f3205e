"""Languages without a grammar here: lizard finds their functions, and each line of code stands as one statement."""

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
_LOOK_AHEAD = 2000  # bytes, from one token to the next
Token = tuple[int, int, int]  # start, end, roles


@cache
def _grammar() -> Grammar:
    no_roles = np.zeros((len(_KINDS), 1), np.int64)
    return Grammar(_KINDS, np.ones(len(_KINDS), bool), [""], no_roles, no_roles)


def read_with_lizard(source: bytes, language: Language) -> tuple[Outline, Metrics]:
    """Of the metrics, only `LIZARD_METRICS` mean what their names say."""
    tokens, functions, decisions_outside = _run_lizard(source, language)
    syntax, functions = _syntax(source, language, tokens, functions)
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
    tokens: list[Token] = []
    outside: list[Any] = []

    def locate(stream: Iterable[str], reader: Any) -> Iterator[str]:
        """Also keeps comments from lizard, where one could end the file early or hide a function."""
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
    with contextlib.redirect_stderr(io.StringIO()) as complaints:
        functions = analyser.analyze_source_code(f"file{language.suffixes[0]}", source.decode()).function_list
    if "RecursionError" in complaints.getvalue():
        raise Unscannable("nested too deeply for lizard")
    functions = [function for function in functions if function is not outside[0]]
    return tokens, functions, outside[0].cyclomatic_complexity - 1


def _name(name: str) -> bytes:
    return ANONYMOUS if name in ("", "(anonymous)") else name.replace("::", ".").encode()


def _syntax(source: bytes, language: Language, tokens: list[Token], functions: list[Any]) -> tuple[Syntax, list[Any]]:
    """A tree of the file, its functions, their lines and the tokens on those. Also the functions, in its order."""
    line_starts = np.append(0, np.flatnonzero(np.frombuffer(source + b"\n", np.uint8) == ord("\n")) + 1)
    start, end, roles = np.array(tokens, np.int64).reshape(-1, 3).T
    line = line_starts.searchsorted(start, "right")
    functions = sorted(functions, key=lambda function: (function.start_line, -function.end_line))
    opens, closes = np.array([(each.start_line, each.end_line) for each in functions], np.int64).reshape(-1, 2).T
    opens = opens.clip(1, len(line_starts) - 1)
    closes = _nested(opens, np.maximum(closes, opens))

    # Comments hang from the function or the file, and so does the line that a function starts on.
    is_code = roles != Role.COMMENT
    first = np.flatnonzero(is_code)[np.diff(line[is_code], prepend=0) != 0]
    first = first[~np.isin(line[first], opens)]
    count = 1, len(functions), len(first), len(tokens)
    kind = np.repeat([_FILE, _FUNCTION, _LINE, _TOKEN], count)
    first_line = np.concatenate([[0], opens, line[first], line])
    last_line = np.concatenate([[len(line_starts)], closes, line[first], line])
    order = np.lexsort((kind, first_line))
    kind = kind[order]
    size = np.where(kind == _TOKEN, 1, first_line[order].searchsorted(last_line[order], "right") - np.arange(len(kind)))
    starts = np.concatenate([[0], line_starts[opens - 1], start[first], start])[order]
    ends = np.append(np.zeros(sum(count[:3]), np.int64), end)[order][np.arange(len(kind)) + size - 1]
    own_roles = np.append(np.repeat([0, Role.FUNCTION | Role.BODY, Role.STATEMENT], count[:3]), roles)[order]
    arrays = kind, np.zeros_like(kind), starts, np.maximum(ends, starts), size, parents(size), own_roles
    return Syntax(language, _grammar(), source, *arrays, offsets=[0], has_error=[False], tests=[]), functions


def _nested(opens: Any, closes: Any) -> Any:
    """Two functions can share a line. Then the earlier one gives it up, unless it holds the later."""
    around: list[int] = []
    for function, (first, last) in enumerate(zip(opens.tolist(), closes.tolist(), strict=True)):
        while around and closes[around[-1]] < last:
            earlier = around.pop()
            closes[earlier] = min(closes[earlier], first - 1)
        around.append(function)
    return closes
