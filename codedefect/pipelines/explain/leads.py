"""Look for the facts that a next step can start from: lines that keep breaking, a missing test, or a tangle."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from codedefect.base.durations import DAY, YEAR
from codedefect.history.changes import Change
from codedefect.history.index import HistoryIndex
from codedefect.pipelines.explain.record import Leads, Refixed, Tangle
from codedefect.risk.features import FileFeatures
from codedefect.source.graph import TEST_LINE
from codedefect.source.graph.edges import EdgeType
from codedefect.source.graph.features import NODE_FEATURES
from codedefect.source.languages import Role

_MAX_GAP = 3  # lines
_SERIES = 2 * DAY  # changes that land within this time belong together
_MAX_RESULTS = 2  # statements in a tangle whose values are used outside it
_SMALL_FIX_FILES, _SMALL_FIX_LINES = 3, 30
_TESTED_SHARE = 0.25  # of a project's fixes; with fewer, a fix without a test is nothing to point out
_TANGLED_FUNCTION, _TANGLE_BRANCHES, _TANGLE_LINES = 15, 6, 10
_LEAST_SHARE, _LARGEST_SHARE = 1 / 4, 2 / 3  # of the function's branches
_DECISIONS = NODE_FEATURES.index("decisions")
_TANGLES = {Role.LOOP.bit_length(): "loop", Role.IF.bit_length(): "`if`", Role.SWITCH.bit_length(): "switch"}
_EXITS = [role.bit_length() for role in (Role.RETURN, Role.GOTO, Role.LABEL)]
_LOOP_EXITS = [role.bit_length() for role in (Role.BREAK, Role.CONTINUE)]


def leads(
    features: FileFeatures, unit: int, rewritten: Mapping[Change, Collection[int]], index: HistoryIndex | None
) -> Leads:
    """Return the leads for a unit. `rewritten` has its lines that each fix wrote, the newest fix first."""
    small = {
        fix: lines
        for fix, lines in rewritten.items()
        if 0 < fix.files <= _SMALL_FIX_FILES and 0 < len(lines) <= _SMALL_FIX_LINES
    }
    untested = _untested_fix(features, small, index) if index and small else None
    return Leads(_refixed(small), untested, _tangle(features, unit) if unit else None)


def _refixed(rewritten: Mapping[Change, Collection[int]]) -> Refixed | None:
    """Return the lines that the most fixes wrote, if that is two or more. Those of one series count once."""
    fixes_of: dict[int, list[Change]] = {}
    for fix, lines in rewritten.items():
        for line in lines:
            later = fixes_of.setdefault(line, [])
            if not later or later[-1].time - fix.time > _SERIES:
                later.append(fix)
    first = last = max(sorted(fixes_of), key=lambda line: len(fixes_of[line]), default=0)
    if len(shared := fixes_of.get(first, [])) < 2:
        return None
    for line in sorted(fixes_of):
        if last < line <= last + _MAX_GAP and fixes_of[line] == shared:
            last = line
    return Refixed(first, last, shared)


def _untested_fix(features: FileFeatures, fixes: Iterable[Change], index: HistoryIndex) -> Change | None:
    has_tests = [change.has_tests for change in index.changes if change.is_fix and change.files]
    if (features.code.graph.line_owner == TEST_LINE).any() or sum(has_tests) < _TESTED_SHARE * len(has_tests):
        return None
    since = max(change.time for change in index.changes) - YEAR
    tested = [change for change in index.changes if change.has_tests]
    for fix in fixes:
        if fix.time >= since and not any(x.author == fix.author and abs(x.time - fix.time) <= _SERIES for x in tested):
            return fix
    return None


def _tangle(features: FileFeatures, unit: int) -> Tangle | None:
    """Return the statement with the most branches that could become a function, if its own has many."""
    graph, (first_lines, _, last_lines) = features.code.graph, features.code.spans
    own = np.flatnonzero(graph.unit == unit)
    kinds, firsts, lasts = graph.kind[own], first_lines[own], last_lines[own]
    decisions = np.expm1(graph.node_features[own, _DECISIONS]).round()
    sources, targets = graph.edges[:2, graph.edges[2] == EdgeType.DATA]
    found, total = [], int(decisions.sum())
    for at in np.flatnonzero(np.isin(kinds, list(_TANGLES)) & (lasts - firsts + 1 >= _TANGLE_LINES)).tolist():
        inside, name = slice(at, int(firsts.searchsorted(lasts[at], "right"))), _TANGLES[kinds[at]]
        branches = int(decisions[inside].sum())
        exits = _EXITS + _LOOP_EXITS * (name == "`if`") + _LOOP_EXITS[1:] * (name == "switch")
        is_fair_part = max(_TANGLE_BRANCHES, _LEAST_SHARE * total) <= branches <= _LARGEST_SHARE * total
        results = set(sources[np.isin(sources, own[inside]) & ~np.isin(targets, own[inside])].tolist())
        can_move = len(results) <= _MAX_RESULTS and not np.isin(kinds[inside], exits).any()
        if total >= _TANGLED_FUNCTION and is_fair_part and can_move:
            first, last = features.source.original_line_numbers(np.array([firsts[at], lasts[at]])).tolist()
            found.append(Tangle(name, first, last, branches))
    return max(found, key=lambda tangle: tangle.branches, default=None)
