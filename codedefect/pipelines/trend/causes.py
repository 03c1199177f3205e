"""Find the change that made a function better or worse, by bisecting the versions of its file on the main line."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache

from codedefect.base.git import git, git_or_empty, tree_blobs
from codedefect.base.wording import without_addresses
from codedefect.checks.versions import ContentReader
from codedefect.history.changes import pull_request_text
from codedefect.history.log import Commit
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.trend.lineages import Run
from codedefect.records.copies import Fix
from codedefect.records.scan import Skipped
from codedefect.source.file import entry_for
from codedefect.workers.worker import Task


def cause_of(
    opened: OpenProject, run: Run, snapshot_commits: Sequence[str], commits: Mapping[str, Commit]
) -> tuple[int, Fix | None]:
    """Return how many changes touched the function's file during the run, and the one that made half of it, if any."""
    path, span = run.unit.path, f"{snapshot_commits[run.start]}..{snapshot_commits[run.end]}"
    listed = git(opened.root, "rev-list", "--first-parent", "--reverse", span, "--", f":(literal){path}")
    candidates = listed.decode().split()
    with closing(ContentReader(opened.root, opened.cache)) as reader:

        @cache
        def progress(number: int) -> float:
            """Return which share of the run's difference had been made after one of the candidates."""
            if not 0 <= number < len(candidates) - 1:
                return number >= 0
            blob = tree_blobs(opened.root, candidates[number], path).get(path)
            entry = entry_for(path, blob) if blob else None
            if not entry or isinstance(file := reader.results([Task(entry)])[0], Skipped):
                return 0
            named = [unit for unit, name in enumerate(file.text.names) if name == run.unit.name]
            same = [unit for unit in named if file.text.signatures[unit] == run.unit.signature]
            value = max(file.rows["cyclomatic"][same or named].tolist(), default=run.before)
            return float((value - run.before) / (run.after - run.before))

        found = bisect_left(range(len(candidates)), 1 / 2, key=progress)
        is_main = bool(candidates) and progress(found) - progress(found - 1) >= 1 / 2
    if not is_main or not (commit := commits.get(candidates[found])):
        return len(candidates), None
    if run.after > run.before and _added_lines(opened, commit) < (run.after - run.before) / 4:  # a rename or a move
        return len(candidates), None
    subject = (pull_request_text(commit.message) or commit.message).strip().partition("\n")[0]
    return len(candidates), Fix(commit.hash, commit.time, without_addresses(subject))


def _added_lines(opened: OpenProject, commit: Commit) -> int:
    options = "-r", "-M", "--shortstat", "--no-textconv", "--no-ext-diff"
    summary = git_or_empty(opened.root, "diff-tree", *options, *commit.parents[:1], commit.hash, "--")
    return sum(map(int, re.findall(r"(\d+) insertion", summary)))
