"""Look for the facts that a next step can start from: lines that keep breaking, a missing test, or a tangle."""

from collections.abc import Sequence

import numpy as np

from codedefect.base.durations import YEAR
from codedefect.history.changes import Change
from codedefect.history.index import HistoryIndex
from codedefect.pipelines.explain.record import Leads, Refixed, Tangle
from codedefect.risk.features import FileFeatures
from codedefect.source.graph import TEST_LINE
from codedefect.source.graph.features import NODE_FEATURES
from codedefect.source.languages import Role

_MAX_GAP = 3  # lines
_SMALL_FIX_FILES, _SMALL_FIX_LINES = 3, 30
_TESTED_SHARE = 0.25  # of a project's fixes; with fewer, a fix without a test is nothing to point out
_TANGLED_FUNCTION, _TANGLE_BRANCHES, _TANGLE_LINES = 15, 6, 10
_LEAST_SHARE, _LARGEST_SHARE = 1 / 4, 2 / 3  # of the function's branches
_DECISIONS = NODE_FEATURES.index("decisions")
_TANGLES = {Role.LOOP.bit_length(): "loop", Role.IF.bit_length(): "`if`", Role.SWITCH.bit_length(): "switch"}
_EXITS = [role.bit_length() for role in (Role.RETURN, Role.GOTO, Role.LABEL)]
_LOOP_EXITS = [role.bit_length() for role in (Role.BREAK, Role.CONTINUE)]


def leads(features: FileFeatures, unit: int, fixes: Sequence[Change], index: HistoryIndex | None) -> Leads:
    """Return the leads for a unit, given the fixes that touched it."""
    tangle = _tangle(features, unit) if unit else None
    if not (index and fixes):
        return Leads(None, None, tangle)
    touched = _fixed_lines(features, unit, index)
    return Leads(_refixed(touched, fixes), _untested_fix(features, touched, fixes, index), tangle)


def _fixed_lines(features: FileFeatures, unit: int, index: HistoryIndex) -> dict[Change, set[int]]:
    """Return the unit's lines that each fix touched, as a user numbers them."""
    trace, graph = features.line_history, features.code.graph
    assert trace
    owners = graph.line_owner[trace.line]
    chosen = index.timeline.is_fix[trace.change] & ((graph.unit[owners] == unit) | (unit == 0))
    numbers = features.source.original_line_numbers(trace.line[chosen] + 1)
    touched: dict[Change, set[int]] = {}
    for change, line in zip(trace.change[chosen].tolist(), numbers.tolist(), strict=True):
        touched.setdefault(index.changes[change], set()).add(line)
    return touched


def _refixed(touched: dict[Change, set[int]], fixes: Sequence[Change]) -> Refixed | None:
    """Return the lines that the most small fixes touched, if that is two or more. A large fix rewrites many lines."""
    fixes_of: dict[int, list[Change]] = {}
    for fix in fixes:
        for line in sorted(lines) if len(lines := touched.get(fix, ())) <= _SMALL_FIX_LINES else ():
            fixes_of.setdefault(line, []).append(fix)
    first = last = max(fixes_of, key=lambda line: len(fixes_of[line]), default=0)
    if len(shared := fixes_of.get(first, [])) < 2:
        return None
    for line in sorted(fixes_of):
        if last < line <= last + _MAX_GAP and fixes_of[line] == shared:
            last = line
    return Refixed(first, last, shared)


def _untested_fix(
    features: FileFeatures, touched: dict[Change, set[int]], fixes: Sequence[Change], index: HistoryIndex
) -> Change | None:
    has_tests = [change.has_tests for change in index.changes if change.is_fix and change.files]
    if (features.code.graph.line_owner == TEST_LINE).any() or sum(has_tests) < _TESTED_SHARE * len(has_tests):
        return None
    since = max(change.time for change in index.changes) - YEAR
    small = (fix for fix in fixes if 0 < fix.files <= _SMALL_FIX_FILES and fix in touched)
    return next((fix for fix in small if fix.time >= since and not fix.has_tests), None)


def _tangle(features: FileFeatures, unit: int) -> Tangle | None:
    """Return the statement with the most branches that could become a function, if its own has many."""
    graph, (first_lines, _, last_lines) = features.code.graph, features.code.spans
    own = np.flatnonzero(graph.unit == unit)
    kinds, firsts, lasts = graph.kind[own], first_lines[own], last_lines[own]
    decisions = np.expm1(graph.node_features[own, _DECISIONS]).round()
    found, total = [], int(decisions.sum())
    for at in np.flatnonzero(np.isin(kinds, list(_TANGLES)) & (lasts - firsts + 1 >= _TANGLE_LINES)).tolist():
        inside, name = slice(at, int(firsts.searchsorted(lasts[at], "right"))), _TANGLES[kinds[at]]
        branches = int(decisions[inside].sum())
        exits = _EXITS + _LOOP_EXITS * (name == "`if`") + _LOOP_EXITS[1:] * (name == "switch")
        is_fair_part = max(_TANGLE_BRANCHES, _LEAST_SHARE * total) <= branches <= _LARGEST_SHARE * total
        if total >= _TANGLED_FUNCTION and is_fair_part and not np.isin(kinds[inside], exits).any():
            first, last = features.source.original_line_numbers(np.array([firsts[at], lasts[at]])).tolist()
            found.append(Tangle(name, first, last, branches))
    return max(found, key=lambda tangle: tangle.branches, default=None)
