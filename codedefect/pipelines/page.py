"""Add to a scan what only the HTML page shows: which repository it is of, the owners, and the trend."""

import re
from dataclasses import replace

from codedefect.base.errors import RunError
from codedefect.base.git import git_or_empty
from codedefect.pipelines.knowing import with_owners
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.trend.trend import trend
from codedefect.records.scan import Scan, Subject
from codedefect.workspace.changes import ChangeSet, uncommitted_edits
from codedefect.workspace.owners import owners_file, read_owners

_QUARTERS, _MOVES = 8, 5


def with_page_parts(opened: OpenProject, scan: Scan, change: ChangeSet | None, with_trend: bool) -> Scan:
    """Return the scan with those parts. If one cannot be had, the page says why, and is written all the same."""
    targets, base = sorted(opened.project.targets - {"."}), change.parents[0].commit if change else ""
    has_edits = bool(uncommitted_edits(opened.project))
    scan = replace(scan, subject=Subject(_name(opened), opened.head(), has_edits, targets, base))
    if owners_file(opened.root) and not scan.owners:
        try:
            scan = with_owners(opened, scan, read_owners(opened.root))
        except RunError as error:
            scan = replace(scan, notes=[*scan.notes, f"did not read the owners: {error}"])
    if scan.review or not scan.editors:
        return scan
    if not with_trend:
        return replace(scan, why_no_trend="it was written with --no-trend")
    try:
        return replace(scan, trend=trend(opened, _QUARTERS, _MOVES))
    except RunError as error:
        return replace(scan, why_no_trend=str(error))


def _name(opened: OpenProject) -> str:
    """Return the last part of the origin's address, which never holds a password, or else the folder's name."""
    address = "" if opened.project.why_no_git else git_or_empty(opened.root, "config", "--get", "remote.origin.url")
    found = re.fullmatch(r"[^?#]*[/:\\](\w[\w.+-]*?)(?:/?\.git)?/?", address)
    return found[1] if found else opened.root.name
