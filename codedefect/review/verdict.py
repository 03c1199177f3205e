"""Give a change its risk, by a logistic regression on its size, and rank it among the repository's recent changes."""

from collections.abc import Sequence
from math import erf
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.review.line_features import LINE_FEATURES
from codedefect.review.recent import MIN_CHANGES
from codedefect.review.written import ChangeSize

_SUMMED = ("members", "nearby_fixes_240", "nearby_changes_60", "file_youth", "file_has_grammar")
_REPOSITORY = ("known", "files", "authors", "all_changes_700", "all_fixes_700", "repository_fixes_700")
LINE_SUMS = ("code_lines", "main_code_lines", "yearly_fixes", "yearly_fixes_without_repeats", *_SUMMED)
"""Sums over the added lines. `yearly_fixes` are those that HAG-SDP expects of the lines in the next 12 months."""
SIZES = ("files", "lines", "characters", "hunks", "removed_lines", "has_no_tests")
VERDICT_INPUTS = (*LINE_SUMS, *SIZES, *(f"repository_{name}" for name in _REPOSITORY))


class Verdict(NamedTuple):
    """The fitted regressions. Each list has a weight for each of its inputs, and then the intercept."""

    weights: Sequence[float]  # of `VERDICT_INPUTS`
    estimate: Sequence[float]  # of those after `LINE_SUMS`, for past changes, which would be too slow to parse
    spread: float  # the standard deviation of that estimate's error, in log odds

    def judge(self, size: ChangeSize, sums: Floats, recent: Sequence[ChangeSize]) -> tuple[float, int | None]:
        """Return a change's risk and its percentile among `recent` ones. `sums` adds up its files' `line_sums`."""
        inputs = verdict_inputs(size, sums)
        log_odds = float(np.append(inputs, 1) @ self.weights)
        risk = min(float(f"{1 / (1 + np.exp(-log_odds)):.4g}"), 0.9999)
        if len(recent) < MIN_CHANGES:
            return risk, None
        repository = inputs[-len(_REPOSITORY) :]
        others = np.array([[*_sizes(each), *repository, 1] for each in recent]) @ self.estimate
        # Each recent change counts with the chance that its real risk was the lower one.
        lower = [(1 + erf(gap / self.spread / 2**0.5)) / 2 for gap in (log_odds - others).tolist()]
        return risk, min(int(100 * np.mean(lower)), 99)


def line_sums(table: Floats) -> Floats:
    """Return `LINE_SUMS` over some lines, and then their sums of the features that describe the repository."""

    def column(name: str) -> Floats:
        return table[:, LINE_FEATURES.index(name)].astype(float)

    yearly_fixes, repeats = np.exp(column("yearly_density")), np.expm1(column("shapes_in_change")).clip(1)
    columns = [np.ones(len(table)), column("is_side_code") == 0, yearly_fixes, yearly_fixes / np.sqrt(repeats)]
    columns += map(column, (*_SUMMED, *(f"context_{name}" for name in _REPOSITORY)))
    sums: Floats = np.sum(columns, 1)
    return sums


def verdict_inputs(size: ChangeSize, sums: Floats) -> Floats:
    lines, main_lines, yearly, yearly_without_repeats, *others = sums[: len(LINE_SUMS)]
    of_lines = [*np.log([lines, 1 + main_lines, yearly, yearly_without_repeats]), *np.log1p(others)]
    return np.array([*of_lines, *_sizes(size), *sums[len(LINE_SUMS) :] / lines])


def _sizes(size: ChangeSize) -> list[float]:
    return [*np.log1p([size.files, size.lines, size.characters, size.hunks, size.removed_lines]), not size.has_tests]
