"""The sentences that open the report of a full scan: how few folders and functions hold how many of the fixes."""

from collections import defaultdict
from pathlib import PurePosixPath

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.base.wording import counted, listed, percent
from codedefect.records.scan import Scan
from codedefect.reports import View
from codedefect.reports.ranking import ranked_functions
from codedefect.reports.untested import plan
from codedefect.workspace.project import is_within

_MAX_FOLDERS, _FUNCTIONS = 3, 10
_CONCENTRATION, _MIN_FOLDER_SHARE = 1.2, 0.05
"""A folder is named if its share of the fixes is this many times its share of the code, and not tiny."""
_DENSEST_SHARE = 0.05
_MIN_FUNCTIONS = 100  # with fewer, the ranking itself says it all


def headline(scan: Scan, view: View) -> list[str]:
    """Return a few sentences, or none for a change."""
    if scan.touched is not None:
        return []
    if view.sort == "untested":
        return plan(scan, [] if view.group_by else ranked_functions(scan, view), is_listed=True)
    return [*concentration(scan, view), *plan(scan, [], is_listed=False)]


def concentration(scan: Scan, view: View) -> list[str]:
    """Return the sentences on how much of the expected fixes lies in how little code; none for a small project."""
    rows, is_file = scan.stack.rows, scan.stack.is_file
    if np.count_nonzero(~is_file) < _MIN_FUNCTIONS:
        return []
    sums = np.column_stack([rows["expected_fixes"], rows["lines"]])
    shares = sums / sums[is_file].sum(0)
    sentences = []
    if folders := _hot_folders([file.path for file in scan.files], shares[is_file]):
        subject = counted(len(folders), "folder") + (" hold" if len(folders) > 1 else " holds")
        names = listed([f"{folder}/" for folder in folders])
        sentences.append(f"{_holding(subject, np.sum(list(folders.values()), 0))}: {names}.")
    of_functions = shares[~is_file]
    by_risk, by_density = (of_functions[np.argsort(-rows[by][~is_file], kind="stable")] for by in ("risk", "density"))
    if view.sort == "risk":
        sentences.append(_holding(f"The {_FUNCTIONS} riskiest functions hold", by_risk[:_FUNCTIONS].sum(0)) + ".")
    densest = by_density[: max(int(by_density[:, 1].cumsum().searchsorted(_DENSEST_SHARE)), _FUNCTIONS)]
    subject = f"The {len(densest):,} functions with the most fixes per line hold"
    return [*sentences, _holding(subject, densest.sum(0)) + "."]


def _holding(subject: str, shares: Floats) -> str:
    return f"{subject} {percent(shares[0])} of the expected fixes in {percent(shares[1])} of the code"


def _hot_folders(paths: list[str], shares: Floats) -> dict[str, Floats]:
    """Return a few folders, none within another, with their shares of the fixes and of the code."""
    direct: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for path, own in zip(paths, shares, strict=True):
        direct[path.rpartition("/")[0]] += own
    totals: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for name, own in direct.items():
        for folder in PurePosixPath(name), *PurePosixPath(name).parents:
            totals[str(folder)] += own
    excess = {name: fixes - _CONCENTRATION * lines for name, (fixes, lines) in totals.items()}
    chosen: dict[str, Floats] = {}
    for name in sorted(totals, key=lambda name: (-excess[name], -len(name))):
        is_apart = not any(is_within(name, other) or is_within(other, name) for other in chosen)
        if len(chosen) < _MAX_FOLDERS and is_apart and excess[name] > 0 and totals[name][0] >= _MIN_FOLDER_SHARE:
            chosen[name] = totals[name]
    return chosen
