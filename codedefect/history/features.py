"""Compute a file's history features (equation 3 of the HAG-SDP paper), and the counts that reports quote.

Both nodes (the file, its classes, functions and statements) and units (the file and its functions) get features.
"""

from dataclasses import dataclass

import numpy as np

from codedefect.base.arrays import Floats, Ints, Mask, count_distinct
from codedefect.base.durations import DAY
from codedefect.history.changes import MAX_FIX_FILES
from codedefect.history.index import CHANGE_SIGNALS, CONTEXT_FEATURES, WINDOW, Timeline
from codedefect.history.trace import LineHistory
from codedefect.source.graph import Graph

# The columns of CHANGE_SIGNALS that also get a "share_of" and a "cover_of" feature.
_SHARE_COLUMNS = [CHANGE_SIGNALS.index(name) for name in ("changes_240", "changes_700", "fixes_240", "fixes_700")]
HISTORY_FEATURES = (
    *CHANGE_SIGNALS,
    *(f"share_of_{CHANGE_SIGNALS[column]}" for column in _SHARE_COLUMNS),
    *(f"cover_of_{CHANGE_SIGNALS[column]}" for column in _SHARE_COLUMNS),
    *("authors", "recency", "fix_recency", "youth"),
)
_AIMED_SHARE, _REWRITTEN_COVER = 0.2, 0.9
"""A fix is *aimed* at a unit if so much of it lay there, unless it added most of the unit or rewrote nearly all."""
_WINDOW_DAYS = WINDOW / DAY


@dataclass(frozen=True)
class HistoryFeatures:
    """The history features of one file."""

    node_features: Floats  # [nodes, HISTORY_FEATURES], from a node's own lines
    unit_features: Floats  # [units, HISTORY_FEATURES]
    context: Floats  # [CONTEXT_FEATURES]
    fixes: Floats  # [units], time-decayed shares of earlier fixes; the file's row has only lines outside functions
    counts: Ints | None  # [HISTORY_COLUMNS, units]


def features_without_history(graph: Graph) -> HistoryFeatures:
    """Return all-zero features, for a file that is scored without git history.

    The first context feature, "known", is 0 here, which distinguishes this from a history in which nothing happened.
    """
    sizes = len(graph.kind), len(graph.unit_features)
    nodes, units = (np.zeros((size, len(HISTORY_FEATURES)), np.float32) for size in sizes)
    return HistoryFeatures(
        nodes, units, np.zeros(len(CONTEXT_FEATURES), np.float32), np.zeros(len(units), np.float32), None
    )


def history_features(graph: Graph, trace: LineHistory, timeline: Timeline, context: Floats) -> HistoryFeatures:
    """Aggregate a file's line history into the features of its nodes and units.

    Both are computed together, as rows of one table: first the nodes, then the units, of which the first is the file.
    """
    nodes, size = len(graph.kind), len(graph.kind) + len(graph.unit_features)

    def rows_of(lines: Ints) -> tuple[Ints, Ints]:
        """Return parallel arrays of table rows and indices into `lines`.

        Each line counts for its node, for its function if it has one, and for the file.
        """
        node, index = graph.line_owner[lines], np.arange(len(lines))
        unit = graph.unit[node]
        rows = np.concatenate([node, nodes + unit[unit > 0], np.full(len(lines), nodes)])
        return rows, np.concatenate([index, index[unit > 0], index])

    code = np.flatnonzero(graph.line_owner >= 0)
    rows, index = rows_of(code)
    lines = np.maximum(np.bincount(rows, minlength=size), 1)
    # The mean freshness of each row's lines. A line older than the history (born == -1) gets the window's age.
    youth = (
        np.bincount(rows, _freshness(np.append(timeline.age, _WINDOW_DAYS)[trace.added_by[code]])[index], size) / lines
    )

    rows, index = rows_of(trace.line)
    # Count the touched lines for each (row, change) pair, packed into one integer. A change that could not be traced to
    # lines counts as one line of the file's row.
    keys = np.append(rows << 32 | trace.change[index], nodes << 32 | np.array(trace.unplaced, np.int64))
    of_added_lines = keys[: len(index)][(trace.added_by[trace.line] == trace.change)[index]]
    keys, touched_lines = np.unique(keys, return_counts=True)
    added_lines = np.bincount(keys.searchsorted(of_added_lines), minlength=len(keys))
    row, change = keys >> 32, keys & 0xFFFFFFFF
    signals = timeline.signals[change]
    touched_in_file = np.zeros(len(timeline.age))
    touched_in_file[change[row == nodes]] = touched_lines[row == nodes]
    # The row's share of all the lines that the change touched, counting each of its files equally.
    share = touched_lines / touched_in_file[change] / timeline.files[change]
    cover = np.minimum(touched_lines / lines[row], 1)  # the fraction of the row's lines that the change touched
    shared = signals[:, _SHARE_COLUMNS]
    values = np.hstack([4 * signals, 20 * share[:, None] * shared, 4 * cover[:, None] * shared])

    is_fix, is_counted = timeline.is_fix[change], ~timeline.is_sweep[change]
    authors = count_distinct(row[is_counted], timeline.author[change[is_counted]], size)

    def latest(chosen: Mask) -> Floats:
        """Return the age in days of each row's most recent chosen change, or infinity if it has none."""
        min_age = np.full(size, np.inf)
        np.minimum.at(min_age, row[chosen], timeline.age[change[chosen]])
        return min_age

    recency = [_freshness(latest(chosen)) for chosen in (is_counted, is_fix)]
    sums = np.zeros((size, values.shape[1]))
    starts = np.flatnonzero(np.diff(row, prepend=-1))  # the pairs are sorted by row
    sums[row[starts]] = np.add.reduceat(values, starts)
    features = np.column_stack([np.log1p(sums), np.log1p(authors), *recency, youth]).astype(np.float32)

    is_recent = timeline.is_recent[change]
    chosen = is_counted, is_fix, is_counted & is_recent, is_fix & is_recent
    last = np.zeros(size, np.int64)
    np.maximum.at(last, row[is_counted], timeline.time[change[is_counted]])
    latest_fix, fixed = np.full(size, -1), np.flatnonzero(is_fix & (row >= nodes))
    oldest_first = fixed[timeline.time.take(change[fixed]).argsort(kind="stable")]
    is_aimed = (share >= _AIMED_SHARE) & (cover < _REWRITTEN_COVER) & timeline.is_sure_fix[change]
    is_aimed &= 2 * added_lines <= lines[row]
    latest_fix.put(row[oldest_first], np.where(is_aimed, change, -1)[oldest_first])  # a row keeps its last value
    for_reasons = is_aimed, is_aimed & is_recent, is_recent & (timeline.files[change] <= MAX_FIX_FILES)
    counted, told = ([np.bincount(row[mask], minlength=size) for mask in masks] for masks in (chosen, for_reasons))
    counts = np.array([*counted, authors, last, latest_fix, *told])
    on_nodes = row < nodes
    decayed_shares = (share * signals[:, CHANGE_SIGNALS.index("fixes_240")])[on_nodes]
    edited_nodes = row[on_nodes]
    fixes = np.bincount(graph.unit[edited_nodes], decayed_shares, size - nodes).astype(np.float32)
    return HistoryFeatures(features[:nodes], features[nodes:], context, fixes, counts[:, nodes:])


def _freshness(days: Floats) -> Floats:
    """Map an age in days to a log scale, from about 2 for today down to 0 at the start of the history window."""
    freshness: Floats = np.log((_WINDOW_DAYS + 20) / (np.minimum(days, _WINDOW_DAYS) + 20)) / 2
    return freshness
