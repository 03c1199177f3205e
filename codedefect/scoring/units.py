"""Turn the densities of a file's nodes into the records of the file and its functions."""

from collections import Counter

import numpy as np

from codedefect.analysis import Analysis
from codedefect.arrays import Floats, Ints
from codedefect.history.features import COUNTS, Past
from codedefect.identity import signatures, sketches
from codedefect.ignores import ignored_rules
from codedefect.languages import Role
from codedefect.results import Block, Unit
from codedefect.scoring.inputs import network_inputs
from codedefect.scoring.model import Model
from codedefect.scoring.reasons import reasons_for

_DIGITS = 6


def score_units(path: str, analysis: Analysis, past: Past, model: Model) -> list[Unit]:
    outline, graph = analysis.outline, analysis.graph
    heads, named = outline.units, outline.name_tokens
    inputs = network_inputs(graph, past)
    density, reach = model.predict(inputs)
    expected = np.bincount(graph.unit, density * inputs["exposure"], len(heads)).astype(float)
    expected[0] = expected.sum()
    touches = expected * reach
    file_risk = np.minimum(model.file.risk(touches[:1]), 1 - 10**-_DIGITS)  # rounding must not make it certain
    risks = _rounded(np.append(file_risk, np.minimum(model.function.risk(touches[1:]), file_risk)))
    densities, fixes = _rounded(expected / analysis.metrics["lines"]), _rounded(expected)

    own_lines = _own_lines(analysis)
    blocks, hottest = _blocks(analysis, density, own_lines), _hottest(analysis, density, own_lines)
    metrics, (starts, ends) = analysis.rows(), analysis.spans()
    histories = None if past.counts is None else [dict(zip(COUNTS, row, strict=True)) for row in past.counts.tolist()]
    text = outline.syntax.source.splitlines()
    ignored = ignored_rules(outline)
    twins: Counter[tuple[str, str]] = Counter()

    units = []
    for unit, (node, signature, sketch) in enumerate(
        zip(heads.tolist(), signatures(outline), sketches(outline), strict=True)
    ):
        name = outline.unit_names[unit]
        twins[name, signature] += 1
        history = histories[unit] if histories else None
        units.append(
            Unit(
                path=path,
                name=name,
                signature=signature if twins[name, signature] == 1 else f"{signature}-{twins[name, signature]}",
                sketch=sketch,
                start_line=starts[unit],
                name_line=max(int(outline.tokens.line[named[node]]) + 1, starts[unit])
                if node in named
                else starts[unit],
                end_line=ends[unit],
                end_column=end_column(text[ends[unit] - 1]),
                risk=risks[unit],
                band=(model.function if unit else model.file).band(risks[unit]),
                expected_fixes=fixes[unit],
                density=densities[unit],
                metrics=metrics[unit],
                history=history,
                reasons=reasons_for(metrics[unit], history),
                blocks=blocks[unit],
                hottest_lines=hottest[unit],
                ignored_rules=ignored.get(unit, []),
            )
        )
    return units


def end_column(line: bytes) -> int:
    """One past the line's end, in the UTF-16 units that SARIF counts."""
    return len(line.decode().encode("utf-16-le")) // 2 + 1


def _rounded(values: Floats) -> list[float]:
    """To significant digits, since a density can be very small."""
    scale = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(values + 1e-15)))
    rounded: list[float] = (np.rint(values * scale) / scale).tolist()
    return rounded


def _own_lines(analysis: Analysis) -> tuple[Ints, Ints]:
    """The first and last line of each node's head: all of a simple statement, and the condition of an `if`."""
    nodes = analysis.outline.nodes
    code = np.flatnonzero(analysis.outline.lines.is_code)
    has_child = np.append(nodes.parent[1:] == np.arange(len(nodes) - 1), False)
    before_child = code[np.maximum(code.searchsorted(np.roll(nodes.first_line, -1)) - 1, 0)]
    last = np.where(has_child, np.maximum(before_child, nodes.first_line), nodes.last_line)
    return nodes.first_line + 1, last + 1


def _blocks(analysis: Analysis, density: Floats, own_lines: tuple[Ints, Ints]) -> list[list[Block]]:
    """A statement spans all that it holds. A function or class is there for its head alone."""
    nodes = analysis.outline.nodes
    last = np.where(nodes.roles & Role.SCOPE, own_lines[1], nodes.last_line + 1)
    shown = np.flatnonzero(analysis.graph.lines[1:]) + 1
    spans = zip(own_lines[0][shown].tolist(), last[shown].tolist(), _rounded(density[shown]), strict=True)
    blocks: list[list[Block]] = [[] for _ in analysis.outline.units]
    for unit, block in zip(nodes.unit[shown].tolist(), spans, strict=True):
        blocks[unit].append(block)
    return blocks


def _hottest(analysis: Analysis, density: Floats, own_lines: tuple[Ints, Ints]) -> list[tuple[int, int]]:
    """The head of each function's densest statement, and of the whole file's."""
    graph = analysis.graph
    heat = density * (graph.lines > 0)
    order = np.lexsort((-heat, graph.unit))
    hottest = order[np.flatnonzero(np.diff(graph.unit[order], prepend=-1))]
    hottest[0] = heat.argmax()
    return list(zip(own_lines[0][hottest].tolist(), own_lines[1][hottest].tolist(), strict=True))
