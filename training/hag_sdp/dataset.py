"""The training data of HAG-SDP: its form in memory and on disk, and how files are collated into a batch.

A snapshot is a repository at a past commit, labelled with the next year's bug fixes. Each of its examples is one file.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from codedefect.base.arrays import Floats
from codedefect.risk.inputs import Inputs

# Maps each array of indices to an array that it indexes, whose length gives the offset in a batch.
_INDEX_TARGETS = {
    "holder": "kind",
    "token_node": "kind",
    "line_node": "kind",
    "edge_index": "kind",
    "unit": "unit_static",
    "file_unit": "unit_static",
    "file": "context",
}
_HISTORY_INPUTS = ("node_history", "unit_history", "unit_fixes", "context")


@dataclass(frozen=True)
class Example:
    """One labelled file, stored in compact dtypes.

    `arrays` holds the network's inputs, each node's share of the next year's `fixes`, and the file's sampling `weight`.
    `edge_index` is stored as [edges, 2], so that all arrays concatenate along their first axis.
    """

    arrays: Inputs

    @classmethod
    def of(cls, inputs: Inputs, fixes: Floats, weight: float) -> Example:
        packed = {name: array.astype(_compact_type(name, array)) for name, array in inputs.items()}
        packed["edge_index"] = packed["edge_index"].T
        return cls(packed | {"fixes": fixes.astype(np.float32), "weight": np.array([weight], np.float32)})

    @property
    def size(self) -> int:
        """The number of nodes in the file's graph."""
        return len(self.arrays["kind"])

    @property
    def weight(self) -> float:
        """How many of the snapshot's files this one represents, given that files without a fix are subsampled."""
        return float(self.arrays["weight"][0])

    @property
    def is_fixed(self) -> bool:
        return bool(self.arrays["fixes"].any())

    def without_history(self) -> Example:
        """Return a copy with all history features set to zero."""
        return Example(self.arrays | {name: np.zeros_like(self.arrays[name]) for name in _HISTORY_INPUTS})


@dataclass(frozen=True)
class Snapshot:
    """A sample of a repository's files at a past commit, labelled with the next year's bug fixes."""

    commit: str
    time: int
    examples: list[Example]

    @cached_property
    def fixes(self) -> int:
        return round(sum(float(example.arrays["fixes"].sum()) for example in self.examples))

    def without_history(self) -> Snapshot:
        return replace(self, examples=[example.without_history() for example in self.examples])


def _compact_type(name: str, array: NDArray[Any]) -> DTypeLike:
    if array.dtype.kind != "f":
        return np.min_scalar_type(array.max(initial=0))
    # Features are small, but one statement can have more lines than float16 can count.
    return np.float32 if name == "exposure" else np.float16


def snapshot_weight(fixes: int) -> float:
    """Return the loss weight of a snapshot with this many fixes. It keeps busy repositories from dominating."""
    return float((1 + fixes / 50) ** -0.5)


def batch(examples: Sequence[Example]) -> Inputs:
    """Collate files into one graph of disconnected parts, in the dtypes that the network takes."""
    joined: Inputs = {}
    for name, first in examples[0].arrays.items():
        parts = [example.arrays[name] for example in examples]
        joined[name] = np.concatenate(parts, dtype=np.float32 if first.dtype.kind == "f" else np.int64)
        if target := _INDEX_TARGETS.get(name):
            sizes = np.array([len(example.arrays[target]) for example in examples])
            joined[name].T[...] += np.repeat(sizes.cumsum() - sizes, list(map(len, parts)))
    joined["edge_index"] = joined["edge_index"].T.copy()
    return joined


def save(snapshots: Sequence[Snapshot], path: Path) -> None:
    """Write snapshots to `path` atomically. The file holds plain arrays and no pickles, so loading it runs no code."""
    examples = [example for snapshot in snapshots for example in snapshot.examples]
    arrays = {
        "commits": np.array([snapshot.commit for snapshot in snapshots]),
        "times": np.array([snapshot.time for snapshot in snapshots]),
        "counts": np.array([len(snapshot.examples) for snapshot in snapshots]),
    }
    for name in examples[0].arrays if examples else ():
        parts = [example.arrays[name] for example in examples]
        arrays |= {f"data.{name}": np.concatenate(parts), f"sizes.{name}": np.array(list(map(len, parts)))}
    unfinished = path.with_suffix(".part.npz")
    np.savez(unfinished, allow_pickle=False, **arrays)
    unfinished.replace(path)


def load(path: Path) -> list[Snapshot]:
    with np.load(path) as stored:
        names = [key.removeprefix("data.") for key in stored if key.startswith("data.")]
        columns = [np.split(stored[f"data.{name}"], stored[f"sizes.{name}"].cumsum()[:-1]) for name in names]
        examples = (Example(dict(zip(names, row, strict=True))) for row in zip(*columns, strict=True))
        return [
            Snapshot(str(commit), int(time), [next(examples) for _ in range(count)])
            for commit, time, count in zip(stored["commits"], stored["times"], stored["counts"], strict=True)
        ]
