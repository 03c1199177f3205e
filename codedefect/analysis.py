"""Everything that a file's text alone says: its functions, their metrics, and its graph."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from codedefect.arrays import Ints
from codedefect.errors import Unscannable
from codedefect.languages import Language
from codedefect.languages.table import TEST
from codedefect.metrics import Metrics, measure
from codedefect.outline import Outline, outline
from codedefect.syntax import Syntax, parse

if TYPE_CHECKING:
    from codedefect.graph import Graph


@dataclass(frozen=True)
class Analysis:
    outline: Outline
    metrics: Metrics
    unknown: frozenset[str] = frozenset()  # metrics that the network reads a stand-in for, and no report shows

    @cached_property
    def graph(self) -> "Graph":
        from codedefect.graph import build_graph

        return build_graph(self.outline, self.metrics)

    def spans(self) -> tuple[Ints, Ints]:
        """Each unit's first and last line, from 1 in its own file."""
        outline = self.outline
        starts, ends = outline.nodes.first_line[outline.units], outline.nodes.last_line[outline.units]
        starts[outline.files] = outline.lines.starts
        ends[outline.files] = np.append(outline.lines.starts[1:], len(outline.lines.owner)) - 1
        before = outline.file_start[outline.units] - 1
        return starts - before, ends - before


def analyse(source: bytes, language: Language, with_tests: bool = False) -> Analysis:
    if language.grammar:
        analysis = analyse_syntax(parse(source, language, with_tests))
    else:
        from codedefect.fallback import KNOWN_METRICS, read_with_lizard

        structure, metrics = read_with_lizard(source, language)
        analysis = Analysis(structure, metrics, frozenset(metrics).difference(KNOWN_METRICS))
    if not analysis.metrics["lines"][0]:
        raise Unscannable(TEST if analysis.outline.syntax.tests else "no code")
    return analysis


def analyse_syntax(syntax: Syntax) -> Analysis:
    structure = outline(syntax)
    return Analysis(structure, measure(structure))
