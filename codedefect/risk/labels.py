"""Label the statements of a past revision with the bug fixes that followed. Backtests and training share this."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from codedefect.history.labels import FixLabeler, Place
from codedefect.history.log import Commit
from codedefect.risk.code_features import CodeFeatures
from codedefect.risk.features import FeatureExtractor
from codedefect.source.file import FileEntry
from codedefect.source.graph import TEST_LINE, Graph

Fix = dict[tuple[str, int], float]
"""One bug fix, as its share of each node that it touched, by path and node. The shares add up to 1."""


class Labels(NamedTuple):
    fixes: list[Fix]
    graphs: dict[str, Graph]  # of the files that those touched, by path


def label_files(labeler: FixLabeler, base: Commit, entries: Sequence[FileEntry], extractor: FeatureExtractor) -> Labels:
    """The fixes within a year of `base`, on `entries`, which are files of that commit."""
    by_path = {entry.path: entry for entry in entries}
    fixes = labeler.fixes_after(base, by_path, extractor.versions)
    paths = sorted({path for places in fixes for path, _, _ in places})
    features = extractor.code_features([extractor.read(by_path[path]) for path in paths])
    graphs = {path: code.graph for path, code in zip(paths, features, strict=True) if isinstance(code, CodeFeatures)}
    return Labels([fix for places in fixes if (fix := _node_shares(places, graphs))], graphs)


def _node_shares(places: set[Place], graphs: Mapping[str, Graph]) -> Fix:
    """Spread one fix evenly over the lines of code that it touched, and sum those by node."""
    nodes = {}
    for path, line, is_insertion in sorted(places):
        if graph := graphs.get(path):
            owner = graph.line_owner
            code = np.flatnonzero(owner >= 0)
            nearest = code[np.abs(code - line).argmin()]
            if nearest == line or (is_insertion and owner.take(line, mode="clip") != TEST_LINE):
                nodes[path, nearest] = path, int(owner[nearest])
    return {node: lines / len(nodes) for node, lines in Counter(nodes.values()).items()}
