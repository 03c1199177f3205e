"""Sort and group a scan's files, functions, folders and findings, in the same way for every report format."""

from collections.abc import Iterable
from itertools import groupby

from codedefect.checks.matching import key_of
from codedefect.records.levels import LEVELS
from codedefect.records.scan import Finding, Scan, Touched
from codedefect.records.unit import Unit
from codedefect.reports import View

_SATURATED = 0.9


def ranked_files(scan: Scan, view: View) -> list[Unit]:
    return _worth_listing(scan.riskiest_files(view.top, view.sort), view)


def ranked_functions(scan: Scan, view: View) -> list[Unit]:
    return _worth_listing(scan.riskiest_functions(view.top, view.sort), view)


def _worth_listing(units: Iterable[Unit], view: View) -> list[Unit]:
    return [unit for unit in units if view.sort != "untested" or (unit.coverage and unit.coverage.untested_fixes)]


def is_saturated(units: Iterable[Unit]) -> bool:
    """Return whether some chances are so near 1 that only the expected fixes tell the units apart."""
    return any(unit.risk >= _SATURATED for unit in units)


def units_before_change(scan: Scan) -> dict[tuple[str, str, str], Unit | None]:
    """Map the key of each touched unit to its version before the change, or to None if the unit is new."""
    return {key_of(item.after): item.before for item in scan.touched or ()}


def grouped_findings(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Return the findings that are not on copies, in order, grouped by the function or file that they are about."""
    chosen = (finding for finding in findings if not finding.rule.is_about_copies)
    return [list(group) for _, group in groupby(chosen, lambda finding: key_of(finding.unit))]


def edits_outside_functions(scan: Scan, view: View) -> list[Touched]:
    """Return the files in which a change edits code that is in no function, riskiest first."""
    edited = [item for item in scan.touched or () if item.line_outside_functions]
    return sorted(edited, key=lambda item: -item.after.risk)[: view.top or None]


def most_severe_first(findings: Iterable[Finding]) -> list[Finding]:
    """Sort findings for a reader that shows only the first few: blocking ones, then by level, then by risk."""
    return sorted(findings, key=lambda each: (not each.rule.blocks, -LEVELS.index(each.rule.level), -each.unit.risk))
