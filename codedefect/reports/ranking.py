"""The order and the sums that all formats share."""

from itertools import groupby
from typing import NamedTuple

from codedefect.checks.matching import key_of
from codedefect.records.scan import Finding, Scan
from codedefect.records.unit import Unit
from codedefect.reports import View


class Folder(NamedTuple):
    """The files directly in one folder."""

    path: str
    files: int
    lines: int
    expected_fixes: float
    share: float  # of the expected fixes in the whole scan
    density: float


def ranked_files(scan: Scan, view: View) -> list[Unit]:
    return list(scan.riskiest_files(view.top, view.sort))


def ranked_functions(scan: Scan, view: View) -> list[Unit]:
    return list(scan.riskiest_functions(view.top, view.sort))


def ranked_folders(scan: Scan, view: View) -> list[Folder]:
    files: dict[str, list[Unit]] = {}
    for unit in scan.riskiest_files():
        files.setdefault(unit.path.rpartition("/")[0] or ".", []).append(unit)
    total = sum(unit.expected_fixes for units in files.values() for unit in units)
    folders = []
    for path, units in sorted(files.items()):
        fixes, lines = sum(unit.expected_fixes for unit in units), sum(int(unit.metrics["lines"]) for unit in units)
        folders.append(Folder(path, len(units), lines, fixes, fixes / total, fixes / lines))
    folders.sort(key=lambda folder: -(folder.density if view.sort == "density" else folder.expected_fixes))
    return folders[: view.top or None]


def units_before_change(scan: Scan) -> dict[tuple[str, str, str], Unit | None]:
    return {key_of(item.after): item.before for item in scan.touched or ()}


def grouped_findings(scan: Scan) -> list[list[Finding]]:
    """Those on one function or file together."""
    return [list(group) for _, group in groupby(scan.findings, lambda finding: key_of(finding.unit))]
