"""Everything that a file's text alone says: its functions, their metrics, and its graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from codedefect.errors import Unscannable
from codedefect.files.kinds import TEST
from codedefect.languages import Language
from codedefect.metrics import FUNCTION_METRICS, Metrics, measure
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

    def columns(self, wanted: Iterable[str], more: Metrics) -> dict[str, list[Any]]:
        """The known ones, rounded for reports. None stands for a file's parameters."""
        known = self.metrics | more
        found = {
            name: _rounded(known[name], 4 if name == "halstead_level" else 2)
            for name in wanted
            if name in known and name not in self.unknown
        }
        for name in found.keys() & FUNCTION_METRICS:
            for file in self.outline.files.tolist():
                found[name][file] = None
        return found

    def rows(self) -> list[dict[str, float]]:
        columns = self.columns(self.metrics, {})
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        rows[0] = {name: value for name, value in rows[0].items() if value is not None}
        return rows

    def spans(self) -> tuple[list[int], list[int]]:
        """Each unit's first and last line, from 1 in its own file."""
        outline = self.outline
        starts, ends = outline.nodes.first_line[outline.units], outline.nodes.last_line[outline.units]
        starts[0] = 0
        ends[outline.files] = np.append(starts[outline.files[1:]], len(outline.lines.owner)) - 1
        before = starts[outline.files].repeat(np.diff(outline.files, append=len(starts))) - 1
        return (starts - before).tolist(), (ends - before).tolist()


def _rounded(column: NDArray[Any], digits: int) -> list[Any]:
    rounded: list[Any] = (column.round(digits) if column.dtype.kind == "f" else column).tolist()
    return rounded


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
