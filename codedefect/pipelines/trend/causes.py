"""Find the change that made a function better or worse, by bisecting the versions of its file."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cache, partial

from codedefect.base.git import git, tree_blobs
from codedefect.checks.versions import ContentReader
from codedefect.history.changes import pull_request_text, subject_of
from codedefect.history.log import Commit
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.trend.lineages import Run
from codedefect.records.copies import Fix
from codedefect.records.scan import Skipped
from codedefect.source.file import entry_for
from codedefect.source.languages import language_of
from codedefect.workers.worker import Task
from codedefect.workspace.changes import commit_change
from codedefect.workspace.diffs import Version


def cause_of(
    opened: OpenProject, run: Run, snapshot_commits: Sequence[str], commits: Mapping[str, Commit]
) -> tuple[int, Fix | None]:
    """Return how many changes touched the function's file during the run, and the one that made half of it, if any."""
    paths = [f":(literal){unit.path}" for unit in run.versions]

    def touching(start: str, end: str) -> list[str]:
        span = "--first-parent", "--reverse", f"{start}..{end}"
        return git(opened.root, "rev-list", *span, "--", *paths).decode().split()

    start = snapshot_commits[run.start]
    on_main_line = touching(start, snapshot_commits[run.end])
    with closing(ContentReader(opened.root, opened.cache)) as reader:
        progress = cache(partial(_progress, opened, reader, run))
        commit = commits.get(_main_step(start, on_main_line, progress))
        # A merge that is no pull request only brings in a branch, which holds the cause.
        while commit and len(commit.parents) > 1 and not pull_request_text(commit.message):
            commit = commits.get(_main_step(commit.parents[0], touching(*commit.parents[:2]), progress))
        # A new function may have got its name, or its code, from a commit that only renamed, moved or split another.
        path = run.versions[0].path
        if not commit or (not run.before and _added_complexity(opened, reader, commit, path) < run.after / 2):
            return len(on_main_line), None
    subject = subject_of(pull_request_text(commit.message) or commit.message)
    return len(on_main_line), Fix(commit.hash, commit.time, subject)


def _main_step(start: str, candidates: Sequence[str], progress: Callable[[str], float]) -> str:
    """Return the candidate that made half of the progress or more, or an empty string."""
    found = bisect_left(candidates, 1 / 2, key=progress)
    if found == len(candidates):
        return ""
    return candidates[found] if progress(candidates[found]) - progress([start, *candidates][found]) >= 1 / 2 else ""


def _progress(opened: OpenProject, reader: ContentReader, run: Run, commit: str) -> float:
    """Return which share of the run's difference had been made at a commit."""
    blobs = tree_blobs(opened.root, commit, *{unit.path for unit in run.versions})
    for unit in reversed(run.versions):
        entry = entry_for(unit.path, blobs[unit.path]) if unit.path in blobs else None
        if entry and not isinstance(file := reader.results([Task(entry)])[0], Skipped):
            named = [number for number, name in enumerate(file.text.names) if name == unit.name]
            same = [number for number in named if file.text.signatures[number] == unit.signature]
            if named:
                return float((file.rows["cyclomatic"][same or named].max() - run.before) / (run.after - run.before))
    return 0


def _added_complexity(opened: OpenProject, reader: ContentReader, commit: Commit, path: str) -> int:
    """Return how many branches a commit added to the file at `path`, less those of the files that it deleted."""
    if not commit.parents:
        return 0

    def branches(versions: Iterable[Version | None]) -> int:
        entries = (entry_for(*version, allowed_kinds=frozenset()) for version in filter(None, versions))
        files = reader.results([Task(entry) for entry in entries if entry and entry.language is language_of(path)])
        return sum(int(file.rows["cyclomatic"][0]) for file in files if not isinstance(file, Skipped))

    change = commit_change(opened.root, commit.hash)
    new = (change.revision.blobs or {}).get(path)
    return branches([(path, new)] if new else []) - branches([change.files.get(path), *change.deleted.items()])
