"""Analyse a file from its text alone: find its functions, measure them and build its graph."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from codedefect.base.arrays import Ints
from codedefect.base.errors import Unscannable
from codedefect.records.metrics import LINE_METRICS, LIZARD_METRICS
from codedefect.source.languages import Language
from codedefect.source.languages.table import LINES, TEST
from codedefect.source.line_syntax import line_syntax, plain_tokens
from codedefect.source.metrics import Metrics, measure
from codedefect.source.outline import Outline, outline
from codedefect.source.syntax import Syntax, parse

if TYPE_CHECKING:
    from codedefect.source.graph import Graph

NO_CODE = "no code"  # why a file that is empty, or holds only comments, is skipped


@dataclass(frozen=True)
class Analysis:
    """The outline, metrics and graph of one file, or of a batch of joined files. The graph is built on first use."""

    outline: Outline
    metrics: Metrics
    unknown: frozenset[str] = frozenset()  # metrics with placeholder values: the network reads them, reports do not

    @cached_property
    def graph(self) -> Graph:
        from codedefect.source.graph import build_graph

        return build_graph(self.outline, self.metrics)

    def spans(self) -> tuple[Ints, Ints]:
        """Return each unit's first and last line, counted from 1 within its own file."""
        outline = self.outline
        starts, ends = outline.nodes.first_line[outline.units], outline.nodes.last_line[outline.units]
        starts[outline.files] = outline.lines.starts
        ends[outline.files] = np.append(outline.lines.starts[1:], len(outline.lines.owner)) - 1
        before = outline.file_start[outline.units] - 1
        return starts - before, ends - before


def analyse(source: bytes, language: Language, with_tests: bool = False) -> Analysis:
    """Analyse one file with tree-sitter, with lizard or as plain lines, as its language says.

    Raises `Unscannable` if the file cannot be parsed, or has no code outside inline tests.
    """
    if language.grammar:
        analysis = analyse_syntax(parse(source, language, with_tests))
    elif language.parser == LINES:
        analysis = analyse_syntax(line_syntax(source, language, plain_tokens(source, language)))
        analysis = replace(analysis, unknown=frozenset(analysis.metrics).difference(LINE_METRICS))
    else:
        from codedefect.source.lizard_reader import read_with_lizard

        structure, metrics = read_with_lizard(source, language)
        analysis = Analysis(structure, metrics, frozenset(metrics).difference(LIZARD_METRICS))
    if not analysis.metrics["lines"][0]:
        raise Unscannable(TEST if analysis.outline.syntax.tests else NO_CODE)
    return analysis


def analyse_syntax(syntax: Syntax) -> Analysis:
    structure = outline(syntax)
    return Analysis(structure, measure(structure))
