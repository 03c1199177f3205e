"""The order and the sums that all formats share."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from codedefect.checks.matching import key_of
from codedefect.reports import View
from codedefect.results import Finding, Scan, Unit


class Folder(NamedTuple):
    """The files directly in one folder."""

    path: str
    files: int
    lines: int
    expected_fixes: float
    share: float  # of the expected fixes in the whole scan
    density: float


def ranked_files(scan: Scan, view: View) -> list[Unit]:
    return _ranked((unit for unit in _listed(scan) if not unit.name), view)


def ranked_functions(scan: Scan, view: View) -> list[Unit]:
    return _ranked((unit for unit in _listed(scan) if unit.name), view)


def _listed(scan: Scan) -> Iterable[Unit]:
    if scan.touched is not None:
        return (item.after for item in scan.touched)
    return (unit for file in scan.files for unit in file.units)


def _ranked(units: Iterable[Unit], view: View) -> list[Unit]:
    """Units come in order of path and line, which settles ties."""
    ordered = sorted(units, key=lambda unit: (-getattr(unit, view.sort), -unit.expected_fixes))
    return ordered[: view.top or None]


def ranked_folders(scan: Scan, view: View) -> list[Folder]:
    files: dict[str, list[Unit]] = {}
    for unit in ranked_files(scan, View()):
        files.setdefault(unit.path.rpartition("/")[0] or ".", []).append(unit)
    total = sum(unit.expected_fixes for units in files.values() for unit in units)
    folders = []
    for path, units in sorted(files.items()):
        fixes, lines = sum(unit.expected_fixes for unit in units), sum(int(unit.metrics["lines"]) for unit in units)
        folders.append(Folder(path, len(units), lines, fixes, fixes / total, fixes / lines))
    folders.sort(key=lambda folder: -(folder.density if view.sort == "density" else folder.expected_fixes))
    return folders[: view.top or None]


def earlier_selves(scan: Scan) -> dict[tuple[str, str, str], Unit | None]:
    return {key_of(item.after): item.before for item in scan.touched or ()}


def grouped_findings(scan: Scan) -> list[list[Finding]]:
    """Those on one function or file together."""
    return [list(group) for _, group in groupby(scan.findings, lambda finding: key_of(finding.unit))]
