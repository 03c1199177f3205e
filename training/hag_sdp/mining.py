"""Turn a repository into labelled snapshots: its files as they stood at past commits, and the fixes that followed."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from codedefect.analysis import analyse
from codedefect.arrays import Floats
from codedefect.cache import Cache
from codedefect.config import Config
from codedefect.errors import Unscannable
from codedefect.files.find import sort_out
from codedefect.files.kinds import FileKinds, Kinds
from codedefect.files.project import Project
from codedefect.files.revision import commit_kinds
from codedefect.git import Blobs, is_shallow, tree_blobs
from codedefect.graph import Graph
from codedefect.history.dates import with_repaired_dates
from codedefect.history.features import past_of
from codedefect.history.fixes import fix_test
from codedefect.history.index import REACH, Index
from codedefect.history.labels import Future, Place, shares_of
from codedefect.history.log import DAY, YEAR, Commit, ancestry, main_line, read_commits, read_file_changes
from codedefect.history.repository import LEAST_SHALLOW_SPAN, ignored_commits
from codedefect.history.trace import Versions, trace
from codedefect.languages import language_in, language_of
from codedefect.languages.table import without_grammar
from codedefect.scoring.inputs import network_inputs
from codedefect.worker import Task, decoded

from .dataset import Example, Snapshot

_CUT_EVERY = 8
"""One snapshot in so many sees only the last stretch of its history, as a shallow clone would."""
_LIZARD_EVERY = 12
"""One file in so many is read by lizard, so that the network also serves the languages that have no grammar."""


@dataclass(frozen=True)
class MiningSettings:
    months_apart: int = 6
    snapshots: int = 26  # at most
    clean_files: int = 70
    """How many files without a fix are drawn from a snapshot. Each stands for its share of those left out."""
    fix_pattern: str | None = None


def mine(clone: Path, head: str, settings: MiningSettings) -> Iterator[Snapshot]:
    """Newest first. The newest is a year before the head, so that every label has had its year."""
    miner = _Miner(clone, head, settings)
    try:
        for number, base in enumerate(_bases(miner.future.commits, settings)):
            if snapshot := miner.snapshot(base, cut=number % _CUT_EVERY == _CUT_EVERY - 1):
                yield snapshot
    finally:
        miner.versions.blobs.close()


def _bases(commits: Sequence[Commit], settings: MiningSettings) -> Iterator[Commit]:
    due, count = commits[0].time - YEAR, 0
    for commit in main_line(commits):
        if commit.time <= due and count < settings.snapshots:
            yield commit
            count, due = count + 1, commit.time - settings.months_apart * YEAR // 12


class _Miner:
    def __init__(self, clone: Path, head: str, settings: MiningSettings) -> None:
        self.clone = clone
        self.settings = settings
        self.is_fix = lru_cache(None)(fix_test(settings.fix_pattern))
        self.given = read_commits(clone, head)
        commits = with_repaired_dates(self.given)
        oldest = min((base.time for base in _bases(commits, settings)), default=commits[0].time) - REACH
        is_cut = is_shallow(clone)
        wanted = [commit for commit in commits if commit.time >= oldest and (commit.parents or not is_cut)]
        files = read_file_changes(clone, wanted, Cache())
        self.future = Future(commits, files, commit_kinds(clone, tree_blobs(clone, head)), self.is_fix)
        self.versions = Versions(Blobs(clone), remembered_diffs=20_000)
        self.read = lru_cache(3000)(self._read)

    def _read(self, path: str, blob: str, kinds: Kinds) -> tuple[bytes, Graph] | None:
        if (raw := self.versions.blobs.read(blob)) is None:
            return None
        try:
            source = decoded(Task(path, blob, kinds, frozenset()), raw)
            language = language_in(path, source)
            if int(blob, 16) % _LIZARD_EVERY == 0:
                language = without_grammar(language)
            return source, analyse(source, language).graph
        except Unscannable:
            return None

    def snapshot(self, base: Commit, cut: bool) -> Snapshot | None:
        chance = random.Random(base.hash)
        window = chance.randrange(LEAST_SHALLOW_SPAN, 500 * DAY) if cut else REACH
        past = with_repaired_dates(ancestry(self.given, base.hash))
        commits = [commit for commit in past if commit.time >= past[0].time - window]
        tree = tree_blobs(self.clone, base.hash)
        kinds = commit_kinds(self.clone, tree)
        index = Index(commits, self.future.files, tree, kinds, self.is_fix, ignored_commits(self.clone, base.hash))
        found = sort_out(Project(self.clone, frozenset("."), frozenset()), tree, Config(), tree)
        tree = {task.path: tree[task.path] for task in found.tasks}
        shares = self._shares(self.future.fixes_after(base, tree, self.versions), tree, kinds)
        clean = [path for path in tree if path not in shares]
        drawn = chance.sample(clean, min(len(clean), self.settings.clean_files))
        weights = dict.fromkeys(shares, 1.0) | {path: len(clean) / len(drawn) for path in drawn}
        examples = []
        for path, weight in sorted(weights.items()):
            if (read := self.read(path, tree[path], kinds.of(path))) and (language := language_of(path)):
                source, graph = read
                edits, context, _ = index.history_of(path)
                touches = trace(source, graph.line_owner >= 0, edits, self.versions, language)
                features = past_of(graph, touches, index.timeline, context)
                fixes = shares.get(path, np.zeros(len(graph.kind)))
                examples.append(Example.of(network_inputs(graph, features), fixes, weight))
        return Snapshot(base.hash, base.time, examples) if examples else None

    def _shares(self, fixes: list[set[Place]], tree: Mapping[str, str], kinds: FileKinds) -> dict[str, Floats]:
        """By path, each node's sum."""

        def graph_of(path: str) -> Graph | None:
            return read[1] if (read := self.read(path, tree[path], kinds.of(path))) else None

        shares: dict[str, Floats] = {}
        for places in fixes:
            for (path, node), share in shares_of(places, graph_of).items():
                if graph := graph_of(path):
                    shares.setdefault(path, np.zeros(len(graph.kind)))[node] += share
        return shares
