"""Measure the code at several commits, from git's objects. Each version of a file is parsed once."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial

import numpy as np

from codedefect.base.errors import MissingVersion
from codedefect.checks.findings import check_tables
from codedefect.checks.versions import ContentReader, FileContents
from codedefect.pipelines.open_project import OpenProject
from codedefect.records.scan import Skipped
from codedefect.records.trend import COMPLEX, CodeState
from codedefect.workers.pool import run_tasks
from codedefect.workers.worker import Task
from codedefect.workspace.config import Config
from codedefect.workspace.reader import NOT_IN_CLONE
from codedefect.workspace.revisions import commit_revision
from codedefect.workspace.selection import Selection, select_files

Snapshot = dict[str, FileContents]
"""The files at one commit, by path. An unchanged file is the same object in the next snapshot."""
_MAX_MISSING_SHARE = 0.02  # a clone may leave out a few huge files


def read_snapshots(
    opened: OpenProject, commits: Sequence[str], former_paths: Collection[str]
) -> tuple[list[Snapshot], dict[str, str]]:
    """Return a snapshot for each commit, and why the files that were left out of any were.

    Those before the last commit also have the `former_paths`.
    """

    def selection(commit: str) -> Selection:
        revision, former = commit_revision(opened.root, commit), () if commit == commits[-1] else former_paths
        paths = (path for path in revision.blobs or () if opened.project.covers(path) or path in former)
        return select_files(opened.project, paths, opened.config, revision)

    selections = {commit: selection(commit) for commit in dict.fromkeys(commits)}
    entries = sorted({entry for each in selections.values() for entry in each.entries}, key=lambda x: (x.path, x.blob))
    reader = partial(ContentReader, opened.root, opened.cache)
    outcomes = dict(
        zip(entries, run_tasks(list(map(Task, entries)), reader, opened.jobs, opened.progress), strict=True)
    )
    skipped = [outcome for outcome in outcomes.values() if isinstance(outcome, Skipped)]
    missing = [path for path, reason in skipped if reason == NOT_IN_CLONE]
    if len(missing) > _MAX_MISSING_SHARE * len(entries):
        raise MissingVersion(missing[0])
    snapshots = [
        {x.path: file for x in selections[commit].entries if not isinstance(file := outcomes[x], Skipped)}
        for commit in commits
    ]
    return snapshots, selections[commits[-1]].skipped | dict(skipped)


def code_state(files: Iterable[FileContents]) -> CodeState:
    lines = complex_lines = complex_functions = 0
    for file in files:
        sizes, is_complex = file.rows["lines"], file.rows["cyclomatic"][1:] > COMPLEX
        lines += int(sizes[0])
        complex_lines += int(sizes[1:] @ is_complex)
        complex_functions += int(np.count_nonzero(is_complex))
    return CodeState(lines, complex_lines, complex_functions)


def finding_count(snapshot: Snapshot, config: Config) -> int:
    """Count the findings of the rules about code, with those that a baseline accepts."""
    findings = check_tables((file.table(path) for path, file in snapshot.items()), config)
    return sum(each.rule.is_about_code and each.rule.id not in each.unit.ignored_rules for each in findings)
