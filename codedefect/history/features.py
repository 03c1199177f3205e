"""Historical features (equation 3) of each node and unit, and the counts that reports quote."""

from dataclasses import dataclass

import numpy as np

from codedefect.base.arrays import Floats, Ints, Mask, count_distinct
from codedefect.base.durations import DAY
from codedefect.history.index import CONTEXT_FEATURES, SIGNALS, WINDOW, Timeline
from codedefect.history.trace import LineHistory
from codedefect.source.graph import Graph

_SHARED = [SIGNALS.index(name) for name in ("changes_240", "changes_700", "fixes_240", "fixes_700")]
HISTORY_FEATURES = (
    *SIGNALS,
    *(f"share_of_{SIGNALS[column]}" for column in _SHARED),
    *(f"cover_of_{SIGNALS[column]}" for column in _SHARED),
    *("authors", "recency", "fix_recency", "youth"),
)
_WINDOW_DAYS = WINDOW / DAY


@dataclass(frozen=True)
class HistoryFeatures:
    node_features: Floats  # [nodes, HISTORY_FEATURES], from a node's own lines
    unit_features: Floats  # [units, HISTORY_FEATURES]
    context: Floats  # [CONTEXT_FEATURES]
    fixes: Floats  # [units], the faded shares of past fixes on a function's lines, or on those outside any
    counts: Ints | None  # [COUNTS and the time of the last change, units], without sweeps


def features_without_history(graph: Graph) -> HistoryFeatures:
    """The first context feature tells this from a past in which nothing happened."""
    sizes = len(graph.kind), len(graph.unit_features)
    nodes, units = (np.zeros((size, len(HISTORY_FEATURES)), np.float32) for size in sizes)
    return HistoryFeatures(
        nodes, units, np.zeros(len(CONTEXT_FEATURES), np.float32), np.zeros(len(units), np.float32), None
    )


def history_features(graph: Graph, trace: LineHistory, timeline: Timeline, context: Floats) -> HistoryFeatures:
    """Nodes and units are counted alike, as rows of one table: first the nodes, then the units."""
    nodes, size = len(graph.kind), len(graph.kind) + len(graph.unit_features)

    def rows_of(lines: Ints) -> tuple[Ints, Ints]:
        """Each line counts for its node, its function and its file. Returns the rows, and indices into `lines`."""
        node, index = graph.line_owner[lines], np.arange(len(lines))
        unit = graph.unit[node]
        rows = np.concatenate([node, nodes + unit[unit > 0], np.full(len(lines), nodes)])
        return rows, np.concatenate([index, index[unit > 0], index])

    code = np.flatnonzero(graph.line_owner >= 0)
    rows, index = rows_of(code)
    lines = np.maximum(np.bincount(rows, minlength=size), 1)
    youth = np.bincount(rows, _freshness(np.append(timeline.age, _WINDOW_DAYS)[trace.born[code]])[index], size) / lines

    rows, index = rows_of(trace.line)
    keys = np.append(rows << 32 | trace.change[index], nodes << 32 | np.array(trace.unplaced, np.int64))
    keys, touched = np.unique(keys, return_counts=True)
    row, change = keys >> 32, keys & 0xFFFFFFFF
    signals = timeline.signals[change]
    in_file = np.zeros(len(timeline.age))
    in_file[change[row == nodes]] = touched[row == nodes]
    share = touched / in_file[change] / timeline.files[change]  # of all the lines that the change touched
    cover = np.minimum(touched / lines[row], 1)  # of the row's lines
    shared = signals[:, _SHARED]
    values = np.hstack([4 * signals, 20 * share[:, None] * shared, 4 * cover[:, None] * shared])

    is_fix, is_counted = timeline.is_fix[change], ~timeline.is_sweep[change]
    authors = count_distinct(row[is_counted], timeline.author[change[is_counted]], size)

    def latest(chosen: Mask) -> Floats:
        least = np.full(size, np.inf)
        np.minimum.at(least, row[chosen], timeline.age[change[chosen]])
        return least

    recency = [_freshness(latest(chosen)) for chosen in (is_counted, is_fix)]
    sums = np.zeros((size, values.shape[1]))
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    sums[row[starts]] = np.add.reduceat(values, starts)
    features = np.column_stack([np.log1p(sums), np.log1p(authors), *recency, youth]).astype(np.float32)

    is_recent = timeline.is_recent[change]
    chosen = is_counted, is_fix, is_counted & is_recent, is_fix & is_recent
    last = np.zeros(size, np.int64)
    np.maximum.at(last, row[is_counted], timeline.time[change[is_counted]])
    counts = np.array([*(np.bincount(row[mask], minlength=size) for mask in chosen), authors, last])
    on_nodes = row < nodes
    faded = (share * signals[:, SIGNALS.index("fixes_240")])[on_nodes]
    fixes = np.bincount(graph.unit[row[on_nodes]], faded, size - nodes).astype(np.float32)
    return HistoryFeatures(features[:nodes], features[nodes:], context, fixes, counts[:, nodes:])


def _freshness(days: Floats) -> Floats:
    """From about 2 for today to 0 at the window's far end."""
    freshness: Floats = np.log((_WINDOW_DAYS + 20) / (np.minimum(days, _WINDOW_DAYS) + 20)) / 2
    return freshness
