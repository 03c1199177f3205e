"""Find the functions and tokens of a file with lizard, for languages that have no tree-sitter grammar here."""

import contextlib
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import lizard
import numpy as np

from codedefect.base.errors import Unscannable
from codedefect.source.languages import Language, Role
from codedefect.source.line_syntax import Token, line_syntax
from codedefect.source.metrics import Metrics, maintainability, measure
from codedefect.source.naming import ANONYMOUS
from codedefect.source.outline import Outline, outline

_LOOK_AHEAD = 2000  # how many bytes past the end of one token the next is searched for


def read_with_lizard(source: bytes, language: Language) -> tuple[Outline, Metrics]:
    """Return a file's outline and metrics. Only the metrics in `LIZARD_METRICS` are real; the rest are placeholders."""
    tokens, functions, decisions_outside = _run_lizard(language.prepare(source), language)
    functions.sort(key=lambda function: (function.start_line, -function.end_line))
    structure = outline(line_syntax(source, language, tokens, [(x.start_line, x.end_line) for x in functions]))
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
    lines = list(pairwise(accumulate((len(line) + 1 for line in source.split(b"\n")), initial=0)))

    def locate(stream: Iterable[str], reader: Any) -> Iterator[str]:
        """Record each token's position, as a lizard extension.

        Lizard makes up some tokens, such as `""` around an interpolation, so a token must come next or be on
        lizard's current line. Phrases that would make lizard stop early or skip a function are removed.
        """
        outside.append(reader.context.global_pseudo_function)
        at = line = 0
        for token in stream:
            is_comment = reader.get_comment_from_token(token) is not None
            text = token.strip().encode()
            line_start, line_end = lines[min(line, len(lines) - 1)]
            line += token.count("\n")
            start = source.find(text, max(at, line_start), max(at, line_start) + len(text) + _LOOK_AHEAD)
            if text and start >= 0 and (start < line_end or not source[at:start].strip()):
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
