"""Label the graph nodes of an earlier revision with the bug fixes that followed, for backtests and training."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from codedefect.history.labels import FixedLine, FixLabeler
from codedefect.history.log import Commit
from codedefect.risk.code_features import CodeFeatures
from codedefect.risk.features import FeatureExtractor
from codedefect.source.file import FileEntry
from codedefect.source.graph import TEST_LINE, Graph

Fix = dict[tuple[str, int], float]
"""One bug fix, as a map from (path, node) to that node's share of the fix. The shares add up to 1."""


class Labels(NamedTuple):
    """The fixes that followed a revision, and the graphs whose nodes they refer to."""

    fixes: list[Fix]
    graphs: dict[str, Graph]  # by path, for the files that the fixes touched


def label_files(labeler: FixLabeler, base: Commit, entries: Sequence[FileEntry], extractor: FeatureExtractor) -> Labels:
    """Return the fixes made to `entries` in the year after `base`. `entries` are files of that commit."""
    by_path = {entry.path: entry for entry in entries}
    fixes = labeler.fixes_after(base, by_path, extractor.versions)
    paths = sorted({path for places in fixes for path, _, _ in places})
    features = extractor.code_features([extractor.read(by_path[path]) for path in paths])
    graphs = {path: code.graph for path, code in zip(paths, features, strict=True) if isinstance(code, CodeFeatures)}
    return Labels([fix for places in fixes if (fix := _node_shares(places, graphs))], graphs)


def _node_shares(places: set[FixedLine], graphs: Mapping[str, Graph]) -> Fix:
    """Spread one fix evenly over the lines of code that it touched, and sum the shares by node.

    An insertion after a line that is not code counts for the nearest line of code, unless it is within a test.
    """
    nodes = {}
    for path, line, is_insertion in sorted(places):
        if graph := graphs.get(path):
            owner = graph.line_owner
            code = np.flatnonzero(owner >= 0)
            nearest = code[np.abs(code - line).argmin()]
            if nearest == line or (is_insertion and owner.take(line, mode="clip") != TEST_LINE):
                nodes[path, nearest] = path, int(owner[nearest])
    return {node: lines / len(nodes) for node, lines in Counter(nodes.values()).items()}
