"""Sum the files of a scan by folder or by owner."""

from collections.abc import Sequence
from typing import NamedTuple

from codedefect.base.folders import folder_groups
from codedefect.base.wording import counted
from codedefect.records.scan import Scan
from codedefect.records.unit import Unit
from codedefect.reports import View

UNOWNED = "(no owner)"


class Group(NamedTuple):
    """The totals of some files."""

    name: str  # an owner, a folder as `src/driver`, or the files directly in one as `src/*`
    files: int
    lines: int
    expected_fixes: float
    share: float  # of the expected fixes in the whole scan
    density: float
    untested_fixes: float | None  # None if no coverage report speaks of its files
    untested_share: float  # of those in the whole scan
    riskiest_file: str  # or that with the most untested fixes, if the ranking is by those

    def shown_share(self, view: View) -> float:
        return self.untested_share if view.sort == "untested" else self.share

    def sums(self, has_coverage: bool) -> str:
        unknown = " (in no coverage report)" * has_coverage
        untested = unknown if self.untested_fixes is None else f" ({_fixes(self.untested_fixes)} in untested code)"
        sizes = f"{counted(self.files, 'file')}, {counted(self.lines, 'line')}"
        return f"{_fixes(self.expected_fixes)} expected fixes{untested}, {sizes}"


def _fixes(count: float) -> str:
    return f"{count:.2f}" if 0 < count < 0.1 else f"{count:.1f}"


def groups(scan: Scan, view: View) -> list[Group]:
    """Return the folders by rank, or all the owners by name. Owners can be people, and people are not ranked."""
    files = list(scan.riskiest_files(by="untested" if view.sort == "untested" else "risk"))
    totals = sum(unit.expected_fixes for unit in files), sum(x.coverage.untested_fixes for x in files if x.coverage)
    sizes = {unit.path: int(unit.metrics["lines"]) for unit in files}
    folder_of = folder_groups(sizes) if view.group_by == "folder" else {}
    members: dict[str, list[Unit]] = {}
    for unit in files:
        for name in [folder_of[unit.path]] if folder_of else scan.owners.get(unit.path) or [UNOWNED]:
            members.setdefault(name, []).append(unit)
    found = [_group(name, units, *totals) for name, units in members.items()]
    found.sort(key=lambda group: (group.name == UNOWNED, group.name.casefold()))
    if view.group_by == "owner":
        return found
    by = {"risk": "expected_fixes", "density": "density", "untested": "untested_fixes"}[view.sort]
    return sorted(found, key=lambda group: -(getattr(group, by) or 0))[: view.top or None]


def _group(name: str, units: Sequence[Unit], total: float, untested_total: float) -> Group:
    fixes, lines = sum(unit.expected_fixes for unit in units), sum(int(unit.metrics["lines"]) for unit in units)
    known = [unit.coverage.untested_fixes for unit in units if unit.coverage]
    untested = sum(known) if known else None
    untested_share = sum(known) / (untested_total or 1)
    return Group(name, len(units), lines, fixes, fixes / total, fixes / lines, untested, untested_share, units[0].path)


def folder_fields(name: str) -> dict[str, object]:
    """Return the JSON fields for a folder's group."""
    is_flat = name.rpartition("/")[2] == "*"
    return {"path": (name.rpartition("/")[0] or ".") if is_flat else name, "with_subfolders": not is_flat}
