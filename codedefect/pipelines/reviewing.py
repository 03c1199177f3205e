"""The stage of a change's scan that gives its verdict, and finds the spots to read first."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np

from codedefect.base.arrays import Floats, Ints
from codedefect.base.cache import Cache
from codedefect.base.errors import Unscannable
from codedefect.base.git import GitError
from codedefect.base.networks import REVIEW, weights_for_scan
from codedefect.history.index import HistoryIndex
from codedefect.pipelines.comparing import entries_at, old_entries
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scoring import risk_model
from codedefect.records.copies import IndexedFile
from codedefect.records.review import Review
from codedefect.records.scan import Skipped, Touched
from codedefect.review.file_diffs import FileDiff, read_diff
from codedefect.review.line_features import added_code
from codedefect.review.model import ReviewModel, load_review_model
from codedefect.review.novelty import novelty_features
from codedefect.review.recent import MIN_CHANGES, first_parents, recent_sizes
from codedefect.review.reviewer import Reviewer
from codedefect.review.written import ChangeSize, change_size, written_lines
from codedefect.risk.model import load_model
from codedefect.risk.scorer import Inference
from codedefect.source.file import FileEntry
from codedefect.source.kinds import ALL_KINDS, TESTS
from codedefect.workers.worker import try_file
from codedefect.workspace.changes import ChangeSet
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import Revision, file_kinds
from codedefect.workspace.selection import is_source

_REMOVES = "removes code, which is not rated"
_KEEPS_LOGIC = "only moves or renames code, or edits its comments, imports or layout"


class ChangeDiffs(NamedTuple):
    """The changed and deleted files that can be read, by path."""

    files: dict[str, FileDiff]  # against the first parent
    written: dict[str, Ints]  # the lines that are new to every parent, from 0


class Surroundings(NamedTuple):
    """What a review needs to know of the rest of the project."""

    novelty: dict[str, Floats]  # a row for each written line
    recent: list[ChangeSize]
    has_tests: bool  # whether the change touches a test


def read_diffs(
    opened: OpenProject, change: ChangeSet, entries: Sequence[FileEntry], old: Sequence[FileEntry]
) -> ChangeDiffs:
    """Compare the changed files `entries` with each parent's versions. `old` has those of the first."""
    diffs = _against(opened, entries, old)
    for parent in change.parents[1:]:
        other = _against(opened, entries, old_entries(opened, parent, entries, change.deleted)).written
        diffs.written.update(
            {path: np.intersect1d(diffs.written[path], other[path]) for path in other.keys() & diffs.files}
        )
    return diffs


def _against(opened: OpenProject, entries: Sequence[FileEntry], old: Sequence[FileEntry]) -> ChangeDiffs:
    now = {entry.path: entry for entry in entries}
    before = {entry.path: entry._replace(allowed_kinds=ALL_KINDS) if entry.path in now else entry for entry in old}
    files = {}
    with closing(FileReader(opened.root)) as reader:
        for path in now | before:
            # If the old version cannot be read, all the file's code counts as old.
            for earlier in before.get(path), now.get(path) or before[path]:
                with suppress(Unscannable):
                    files[path] = read_diff(reader, earlier, now.get(path))
                    break
    return ChangeDiffs(files, dict(zip(files, written_lines(list(files.values())), strict=True)))


def surroundings(
    opened: OpenProject, change: ChangeSet, diffs: ChangeDiffs, indexed: Mapping[str, IndexedFile]
) -> Surroundings:
    """Compare a change with the project's other lines, which `indexed` has, and with its recent changes."""
    recent, base = [], change.parents[0].commit
    if opened.use_history and base:
        with closing(Cache(opened.cache)) as cache, suppress(GitError):  # as a scan goes on without history
            recent = recent_sizes(opened.project, opened.config, base, cache)
    paths = [*change.files, *change.deleted]
    kinds = file_kinds(opened.project, change.revision, [])
    return Surroundings(novelty_features(indexed, diffs.written), recent, any(kinds.of(path) & TESTS for path in paths))


def review_model(opened: OpenProject) -> ReviewModel:
    return load_review_model(weights_for_scan(opened.weights, REVIEW))


def review_change(
    opened: OpenProject,
    change: ChangeSet,
    diffs: ChangeDiffs,
    edited: Mapping[str, Ints],
    touched: Iterable[Touched],
    inferences: Mapping[str, Inference],
    around: Surroundings,
    history: HistoryIndex | None,
) -> tuple[Review, dict[str, str]]:
    """Return the review of the `edited` lines, which are some of those written, and the reasons for failed files.

    `inferences` and `history` are from before the change.
    """
    size = change_size([diffs.files[path] for path in edited], list(edited.values()), around.has_tests)
    reviewer = Reviewer(review_model(opened), size, history)

    def add(path: str) -> None:
        features, prediction = inferences[path]
        if risk_model(opened).checksum != load_model(None).checksum:  # the review was trained on the shipped network
            prediction = load_model(None).predict(features.inputs)
        novelty = around.novelty[path][np.isin(diffs.written[path], edited[path])]
        if code := added_code(diffs.files[path], edited[path], novelty, Inference(features, prediction)):
            reviewer.add(code)

    outcomes = [try_file(path, add, path) for path, lines in edited.items() if len(lines)]
    failed = dict(outcome for outcome in outcomes if isinstance(outcome, Skipped))
    if review := reviewer.review(around.recent):
        return _with_scope(opened, change, review), failed
    if not change.deleted and all(
        x.old == x.new and change.parents[0].old_path(path) == path for path, x in diffs.files.items()
    ):
        return _without_risk(
            opened, change, "edits no source file"
        ), failed  # git lists a file that was only saved again
    # Only where logic changed, and net of what was written, since moved and renamed code is removed too.
    paths = {item.after.path for item in touched} | change.deleted.keys()
    changed = [file.diff for path, file in diffs.files.items() if path in paths]
    removes = sum(len(diff.old_touched) - len(diff.written_lines) for diff in changed) > 0
    return _without_risk(opened, change, _REMOVES if removes else _KEEPS_LOGIC), failed


def review_without_files(opened: OpenProject, change: ChangeSet) -> Review:
    """Return the review of a change that adds or edits no file which the scan would read."""
    if entries_at(opened, Revision(change.deleted), filter(opened.project.covers, change.deleted)):
        return _without_risk(opened, change, _REMOVES)
    if change.files or change.deleted:
        return _without_risk(opened, change, "touches no product code")
    return _without_risk(
        opened, change, "has no staged source file" if change.revision.is_index else "edits no source file"
    )


def _without_risk(opened: OpenProject, change: ChangeSet, reason: str) -> Review:
    """Return the review of a change that adds no code, and so ranks below any recent change that did."""
    base = change.parents[0].commit
    has_many = opened.use_history and base and len(first_parents(opened.project, base, MIN_CHANGES)) == MIN_CHANGES
    return _with_scope(opened, change, Review(0.0, 0 if has_many else None, [reason], []))


def _with_scope(opened: OpenProject, change: ChangeSet, review: Review) -> Review:
    """Return the review, saying so if the paths to scan leave out a part of the change."""
    if all(map(opened.project.covers, filter(is_source, change.files))):
        return review
    return review._replace(reasons=[f"{review.reasons[0]} within the scanned paths", *review.reasons[1:]])
