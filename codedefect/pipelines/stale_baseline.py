"""Notice when a change leaves the baseline behind, so that a full scan would fail although no code is worse.

`gate.py` finds such findings in the edited files. This module adds those in other files, which arise when the change
edits the baseline or the config, or merges a branch that has another baseline.
"""

import contextlib
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from codedefect.base.errors import RunError
from codedefect.base.wording import baseline_command
from codedefect.checks.allowances import FindingKey, covers, finding_key
from codedefect.checks.baseline import Baseline
from codedefect.checks.matching import Key, key_of
from codedefect.checks.versions import all_units
from codedefect.pipelines.accepting import accepted_by
from codedefect.pipelines.comparing import entries_at, read_versions
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Scan
from codedefect.workspace.changes import ChangeSet
from codedefect.workspace.revisions import Revision, commit_revision
from codedefect.workspace.selection import find_files

_MAX_NAMED = 10


class _ParentSettings(NamedTuple):
    commit: str
    opened: OpenProject  # with the parent's config
    baseline: Baseline | None


def with_baseline_advice(
    opened: OpenProject, change: ChangeSet, baseline: Baseline | None, scan: Scan, in_edits: Iterable[FindingKey] = ()
) -> Scan:
    """Ask for a renewed baseline if it has lost findings. A run that could fail must then not pass.

    `in_edits` are the findings that it has lost in the edited files.
    """
    lost = {*in_edits, *_lost_through_settings(opened, change, baseline)} if baseline else set()
    if not (lost := lost - set(map(finding_key, scan.findings))):
        return scan
    named = [f"{name} in {path} [{rule}]" if name else f"{path} [{rule}]" for (path, name, _), rule in sorted(lost)]
    is_many = len(named) > _MAX_NAMED
    command = baseline_command([] if is_many else [key[0] for key, _ in lost])
    advice = (
        "no code got worse, but the baseline does not cover these findings, so a full scan would now report them: "
        f"{', '.join(named[:_MAX_NAMED])}{f' and {len(named) - _MAX_NAMED:,} more' * is_many}. "
        f"To accept them, run `{command}` in the project's root, and commit the result"
    )
    level = opened.config.fail_on
    rules = (rule for (path, _, _), rule_id in lost for rule in opened.config.rules_for(path) if rule.id == rule_id)
    if level and not scan.blocking(level) and any(rule.fails_at(level) for rule in rules):
        return replace(scan, errors=[*scan.errors, advice])
    return replace(scan, notes=[*scan.notes, advice])


def _lost_through_settings(opened: OpenProject, change: ChangeSet, baseline: Baseline) -> set[FindingKey]:
    """Return the findings that a full scan reports after the change, but in no parent that has a baseline."""
    parents = [each for parent in change.parents if (each := _settings_of(opened, parent.commit))]
    if not any(parent.baseline for parent in parents):
        return set()
    # The hook's targets are the changed files that it was passed, and say nothing about the rest.
    is_of_folders = any((opened.root / target).is_dir() for target in opened.project.targets)
    scope = opened.project if is_of_folders else opened.project.whole()
    if any(parent.opened.config.settings != opened.config.settings for parent in parents):
        paths = {entry.path for entry in find_files(scope, opened.config, change.revision).entries}
    else:
        records, old_records = _records(baseline), [_records(parent.baseline) for parent in parents]
        paths = {key[0] for old in old_records for key, *_ in old - records}
        if any(old != records for old in old_records):
            paths |= {path for parent in change.parents for path in parent.files if path not in change.files}
    paths -= {path for path in change.files if not opened.project.covers(path)}  # another batch judges those
    lost = _reported(opened, baseline, change.revision, list(filter(scope.covers, paths)))
    for parent in parents:
        if lost and parent.baseline:
            revision = commit_revision(opened.root, parent.commit)
            lost -= _reported(parent.opened, parent.baseline, revision, {key[0] for key, _ in lost})
    return lost


def _settings_of(opened: OpenProject, commit: str) -> _ParentSettings | None:
    """Return a commit's config and baseline, or None if one of them is broken or there is no commit."""
    with contextlib.suppress(RunError):
        earlier = opened.with_config_of(commit)
        return _ParentSettings(commit, earlier, earlier.baseline_of(commit))
    return None


def _records(baseline: Baseline | None) -> set[tuple[Key, int, str, float]]:
    entries = baseline.entries if baseline else []
    return {(key_of(each), each.sketch, rule, value) for each in entries for rule, value in each.values.items()}


def _reported(opened: OpenProject, baseline: Baseline, revision: Revision, paths: Collection[str]) -> set[FindingKey]:
    """Return the blocking findings on code that a full scan of `revision` would report in these files."""
    read, _ = read_versions(opened, entries_at(opened, revision, paths))
    accepted = accepted_by(opened, baseline, revision, all_units(read), read) if read else {}
    return {
        (key_of(unit), rule.id)
        for unit in all_units(read)
        if unit.values
        for rule in opened.config.rules_for(unit.path)
        if rule.blocks and rule.id in unit.values and rule.id not in unit.ignored_rules
        if not covers(accepted.get((key_of(unit), rule.id)), rule, unit.values[rule.id])
    }
