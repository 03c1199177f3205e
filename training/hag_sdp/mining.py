"""Turn a repository into snapshots: its files at past commits, labelled with the next year's bug fixes."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.base.cache import Cache
from codedefect.base.durations import DAY, YEAR
from codedefect.base.errors import RunError
from codedefect.history.dates import with_repaired_dates
from codedefect.history.index import MAX_LOOKBACK
from codedefect.history.labels import FixLabeler
from codedefect.history.log import Commit, ancestry, main_line, read_commits
from codedefect.history.reader import MIN_SHALLOW_SPAN, build_index, within_lookback
from codedefect.records.scan import Skipped, failure_errors, sorted_skips
from codedefect.risk.features import FeatureExtractor
from codedefect.risk.inputs import input_versions
from codedefect.risk.labels import Labels, label_files
from codedefect.source.file import FileEntry, SourceFile
from codedefect.source.languages.table import without_grammar
from codedefect.workers.worker import Task, partition_outcomes
from codedefect.workspace.config import Config
from codedefect.workspace.project import Project
from codedefect.workspace.reader import FileReader
from codedefect.workspace.revisions import Revision
from codedefect.workspace.selection import find_files

from ..mining_cache import Miner
from .dataset import Example, Snapshot

_SHALLOW_EVERY = 8
"""Every nth snapshot gets features from recent history only, to imitate a shallow clone."""
_MAX_CACHED_VALUES = 6000
_VALIDATION_SNAPSHOTS = 6
_LIZARD_EVERY = 12
"""One file in n is parsed by lizard, so that the network also works for languages without a tree-sitter grammar."""


@dataclass(frozen=True)
class MiningSettings:
    months_apart: int = 6
    snapshots: int = 26  # at most
    clean_files: int = 70
    """How many files without a fix are sampled from a snapshot. They are weighted up to represent all such files."""
    fix_pattern: str | None = None


def snapshot_miner(settings: MiningSettings) -> Miner:
    validation = replace(settings, snapshots=min(settings.snapshots, _VALIDATION_SNAPSHOTS))
    return Miner(mine, settings, validation, input_versions())


def mine(clone: Path, head: str, settings: MiningSettings) -> Iterator[Snapshot]:
    """Yield a repository's snapshots, newest first.

    The newest is at least a year older than `head`, so that every snapshot has a full year of fixes as labels.
    """
    miner = _Miner(clone, head, settings)
    try:
        for number, base in enumerate(_snapshot_commits(miner.labeler.commits, settings)):
            if snapshot := miner.snapshot(base, cut=number % _SHALLOW_EVERY == _SHALLOW_EVERY - 1):
                yield snapshot
    finally:
        miner.extractor.reader.close()


def _snapshot_commits(commits: Sequence[Commit], settings: MiningSettings) -> Iterator[Commit]:
    """Yield the main-line commits at which to take snapshots, newest first."""
    latest_time, count = commits[0].time - YEAR, 0
    for commit in main_line(commits):
        if commit.time <= latest_time and count < settings.snapshots:
            yield commit
            count, latest_time = count + 1, commit.time - settings.months_apart * YEAR // 12


class _Miner:
    """Builds snapshots. It selects and reads files exactly as a scan at that commit would, and adds the labels."""

    def __init__(self, clone: Path, head: str, settings: MiningSettings) -> None:
        self.clone = clone
        self.settings = settings
        self.config = Config(fix_pattern=settings.fix_pattern)
        self.given_commits = read_commits(clone, head)
        commits = with_repaired_dates(self.given_commits)
        since = (
            min((base.time for base in _snapshot_commits(commits, settings)), default=commits[0].time) - MAX_LOOKBACK
        )
        self.labeler = FixLabeler(clone, commits, since, self.config, Cache())
        self.extractor = _TrainingExtractor(FileReader(clone), _MemoryCache(), diffs_in_memory=20_000)

    def snapshot(self, base: Commit, cut: bool) -> Snapshot | None:
        """Return the snapshot at the commit `base`, or None if it has no files or its messages hide the fixes.

        With `cut`, the features use only a recent part of the history, as they would in a shallow clone.
        """
        rng = random.Random(base.hash)
        lookback = rng.randrange(MIN_SHALLOW_SPAN, 500 * DAY) if cut else MAX_LOOKBACK
        # Dates are repaired again from the snapshot's ancestors alone, so that no later commit affects them.
        commits = within_lookback(with_repaired_dates(ancestry(self.given_commits, base.hash)), lookback)
        index = build_index(self.clone, commits, self.labeler.files, self.config, self.extractor.cache)
        if index.lacks_fixes:
            return None
        entries = find_files(Project(self.clone), self.config, Revision(index.tree, base.hash)).entries

        fixes = _fixes_by_node(label_files(self.labeler, base, entries, self.extractor))
        clean = [entry.path for entry in entries if entry.path not in fixes]
        drawn = rng.sample(clean, min(len(clean), self.settings.clean_files))
        weights = dict.fromkeys(fixes, 1.0) | {path: len(clean) / len(drawn) for path in drawn}

        tasks = [Task(entry, index.history_of(entry.path)) for entry in entries if entry.path in weights]
        extracted = self.extractor.extract(tasks, [self.extractor.read(task.entry) for task in tasks], index.timeline)
        features, skipped = partition_outcomes(tasks, extracted)
        if errors := failure_errors(sorted_skips(skipped)):
            raise RunError(errors[0])
        examples = [
            Example.of(file.inputs, fixes.get(path, np.zeros(len(file.code.graph.kind))), weights[path])
            for path, file in features.items()
        ]
        return Snapshot(base.hash, base.time, examples) if examples else None


def _fixes_by_node(labels: Labels) -> dict[str, Floats]:
    """Return each node's summed shares of fixes, by path, for the files that got a fix."""
    sums: dict[str, Floats] = {}
    for fix in labels.fixes:
        for (path, node), share in fix.items():
            sums.setdefault(path, np.zeros(len(labels.graphs[path].kind)))[node] += share
    return sums


class _TrainingExtractor(FeatureExtractor):
    """A feature extractor that parses some files with lizard, as if their language had no grammar."""

    def read(self, entry: FileEntry) -> SourceFile | Skipped:
        source = super().read(entry)
        if isinstance(source, SourceFile) and int(entry.blob or "0", 16) % _LIZARD_EVERY == 0:
            return source._replace(language=without_grammar(source.language))
        return source


class _MemoryCache(Cache):
    """An in-memory cache of the most recently written values. Consecutive snapshots share most of their files."""

    def __init__(self) -> None:
        super().__init__()
        self._values: dict[str, bytes] = {}

    @property
    def is_on(self) -> bool:
        return True

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        return {key: self._values[key] for key in keys if key in self._values}

    def put(self, key: str, value: bytes) -> None:
        self._values[key] = value
        if len(self._values) > _MAX_CACHED_VALUES:
            del self._values[next(iter(self._values))]
