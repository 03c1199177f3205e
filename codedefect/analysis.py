"""Everything that a file's text alone says: its functions, their metrics, and its graph."""

from dataclasses import dataclass

from codedefect.errors import Unscannable
from codedefect.graph import Graph, build_graph
from codedefect.languages import Language
from codedefect.metrics import Metrics, measure
from codedefect.outline import Outline, outline
from codedefect.syntax import parse


@dataclass(frozen=True)
class Analysis:
    outline: Outline
    metrics: Metrics
    graph: Graph


def analyse(source: bytes, language: Language) -> Analysis:
    structure = outline(parse(source, language))
    if not structure.lines.is_code.any():
        raise Unscannable("no code")
    metrics = measure(structure)
    return Analysis(structure, metrics, build_graph(structure, metrics))
