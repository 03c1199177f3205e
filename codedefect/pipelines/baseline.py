"""Compute the entries that `codedefect baseline` writes to the file of accepted findings."""

import os
from collections.abc import Collection
from pathlib import Path

from codedefect.base.errors import RunError
from codedefect.base.git import outside_sparse_checkout
from codedefect.checks.allowances import finding_key
from codedefect.checks.baseline import Baseline, read_baseline, renewed_entries, with_renewals
from codedefect.checks.copy_rules import copy_findings
from codedefect.checks.findings import check_files
from codedefect.checks.matching import UnitVersion, key_of
from codedefect.checks.versions import all_units, bare_versions, with_findings
from codedefect.pipelines.accepting import accepted_by, is_about_code
from codedefect.pipelines.checking import assemble_scan
from codedefect.pipelines.comparing import entries_at, old_entries, read_versions
from codedefect.pipelines.copies import copies_in_scan, index_project, suspects_of_change
from codedefect.pipelines.covering import cover
from codedefect.pipelines.knowing import authors_in_scan
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.reviewing import read_diffs
from codedefect.pipelines.scoring import ScoredFiles, score_revision
from codedefect.records.scan import Finding, Scan
from codedefect.source.analysis import NO_CODE
from codedefect.workspace.changes import change_since
from codedefect.workspace.revisions import WORK_TREE, commit_revision
from codedefect.workspace.selection import deleted_files, select_files


def renew_baseline(opened: OpenProject, again: bool = False) -> tuple[Scan, list[UnitVersion]]:
    """Scan without applying the baseline, and return the scan and the entries of the new baseline.

    The entries accept every finding of the scan. Existing entries that the scan could not check, such as those of files
    outside the given paths, are kept unless their file is gone. With `again`, the scanned files' entries are
    marked as renewed even if nothing else about them changes.
    """
    earlier = _earlier_entries(opened)
    scored = cover(opened, score_revision(opened, WORK_TREE), WORK_TREE)
    findings = check_files(scored.files, opened.config) + _copies(opened, scored) + authors_in_scan(opened, scored)
    scan = assemble_scan(opened, scored, findings, None, {})
    gone = deleted_files(opened.project, filter(opened.project.covers, {entry.path for entry in earlier}))
    gone |= {path for path, reason in scored.skipped.items() if reason == NO_CODE}
    entries = renewed_entries(
        [entry for entry in earlier if entry.path not in gone], _units(opened, scored, scan), scan
    )
    if opened.project.targets != {"."}:
        entries = _with_code_that_moved_away(opened, earlier, entries, scored.files.keys() | gone)
    return scan, with_renewals(entries, earlier, scored.files if again else ())


def _copies(opened: OpenProject, scored: ScoredFiles) -> list[Finding]:
    """Return the scored files' findings on copies: those of a scan of the whole project, and of uncommitted edits."""
    whole, findings = opened.with_targets(opened.project.whole()), []
    if opened.config.copy_metrics(is_change=False):
        findings += copies_in_scan(
            whole, scored if opened.project.targets == {"."} else score_revision(whole, WORK_TREE)
        )
    if opened.config.copy_metrics(is_change=True) and opened.head():
        change = change_since(whole.project, "HEAD")
        changed = select_files(whole.project, change.files, opened.config).entries
        diffs = read_diffs(whole, change, changed, old_entries(whole, change.parents[0], changed, ())).files.values()
        found = suspects_of_change(whole, diffs, index_project(whole, change, diffs))
        findings += copy_findings(found.suspects, scored.files, opened.config)
    return list({finding_key(finding): finding for finding in findings if finding.unit.path in scored.files}.values())


def _units(opened: OpenProject, scored: ScoredFiles, scan: Scan) -> list[UnitVersion]:
    """Return the scanned units with their findings, and with their words if they break a rule about code."""
    paths = {finding.unit.path for finding in scan.findings if finding.rule.is_about_code}
    read, _ = read_versions(opened, [task.entry for task in scored.tasks if task.path in paths])
    words = {key_of(unit): unit.words for unit in all_units(read)}
    units = with_findings((unit for file in scan.files for unit in bare_versions(file.units)), scan.findings)
    return [unit._replace(words=words[key_of(unit)]) if is_about_code(unit, opened.config) else unit for unit in units]


def _with_code_that_moved_away(
    opened: OpenProject, earlier: list[UnitVersion], entries: list[UnitVersion], renewed: Collection[str]
) -> list[UnitVersion]:
    """Give entries of their own to the findings in other files that relied on an entry of the `renewed` files.

    They are taken from HEAD, so that this accepts nothing new.
    """
    current = {key_of(entry): entry for entry in entries}
    replaced = (entry for entry in earlier if entry.path in renewed and is_about_code(entry, opened.config))
    is_as_before = (key_of(entry) in current and current[key_of(entry)].sketch == entry.sketch for entry in replaced)
    if all(is_as_before) or not (head := opened.head()):
        return entries
    revision = commit_revision(opened.root, head)
    read, _ = read_versions(opened, entries_at(opened, revision, revision.blobs or ()))
    accepted = accepted_by(opened, Baseline(opened.baseline_path, "", earlier), revision, all_units(read), read)
    for unit in all_units(read):
        for rule_id, value in unit.values.items() if unit.path not in renewed else ():
            allowance, rule = accepted.get((key_of(unit), rule_id)), opened.config.rules[rule_id]
            if allowance and allowance.origin.path in renewed:
                entry = current.get(key_of(unit)) or unit._replace(values={})
                kept = min(value, allowance.value, key=rule.excess)
                current[key_of(unit)] = entry._replace(values=entry.values | {rule_id: kept}, words=unit.words)
    return list(current.values())


def _earlier_entries(opened: OpenProject) -> list[UnitVersion]:
    """Return the existing baseline's entries, if any. Fail if a sparse checkout hides the file."""
    path = opened.baseline_path
    if path.exists():
        return read_baseline(path).entries
    from_root = Path(os.path.relpath(path, opened.root)).as_posix()
    if not opened.project.why_no_git and from_root in outside_sparse_checkout(opened.root):
        raise RunError(f"{path} lies outside this sparse checkout; add it with `git sparse-checkout add`")
    return []
