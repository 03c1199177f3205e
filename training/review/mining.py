"""Turn a repository's past changes into examples: the lines that each wrote, labelled with the next year's bug fixes.

A change is stored as a `Snapshot` with one example for each file that it wrote code in.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from codedefect.base.cache import Cache
from codedefect.base.durations import YEAR
from codedefect.history.dates import with_repaired_dates
from codedefect.history.log import main_line, read_commits
from codedefect.review.labels import PastChange
from codedefect.review.line_features import AddedCode, line_versions
from codedefect.review.replay import Replay
from codedefect.workspace.config import Config
from codedefect.workspace.project import Project

from ..hag_sdp.dataset import Example, Snapshot
from ..mining_cache import Miner
from .subgraph import subgraph

_HIDDEN_HISTORY = 0.08
"""The share of the sampled changes that get no history, so that one model also serves clones that have none."""
_TELLING_LINES = 20  # a smaller change is drawn less often, since it has few lines to tell apart


@dataclass(frozen=True)
class MiningSettings:
    years: int = 10  # of changes; the newest is a year older than the head
    commits: int = 3500  # at most so many of the main line
    fixed_changes: int | None = 200
    """About how many of the changes that needed a fix are drawn. They are weighted up to represent all. None: all."""
    clean_changes: int = 60
    fix_pattern: str | None = None


def change_miner(settings: MiningSettings) -> Miner:
    return Miner(mine, settings, replace(settings, years=2, fixed_changes=None), line_versions())


def mine(clone: Path, head: str, settings: MiningSettings) -> Iterator[Snapshot]:
    """Yield a repository's changes, oldest first."""
    commits = with_repaired_dates(read_commits(clone, head))
    until = commits[0].time - YEAR
    main = [commit for commit in main_line(commits) if commit.parents and commit.time > until - settings.years * YEAR]
    main = main[: sum(commit.time > until for commit in main) + settings.commits][::-1]
    if not main:
        return
    rng = random.Random(head)
    with closing(Replay(Project(clone), Config(fix_pattern=settings.fix_pattern), commits, main, Cache())) as replay:
        changes = {change.commit.hash: change for change in replay.changes(until)}
        weights = _draw(list(changes.values()), settings, rng)
        with_history = {commit: not settings.fixed_changes or rng.random() > _HIDDEN_HISTORY for commit in weights}
        for commit, added in replay.added_code(with_history):
            if added:
                change = changes[commit]
                yield Snapshot(commit, change.commit.time, [_example(code, change, weights[commit]) for code in added])


def _draw(changes: Sequence[PastChange], settings: MiningSettings, rng: random.Random) -> dict[str, float]:
    """Return the hashes of a sample of the changes, each with the number of changes that it represents."""
    if settings.fixed_changes is None:
        return {change.commit.hash: 1 for change in changes}
    weights: dict[str, float] = {}
    for is_fixed, wanted in (True, settings.fixed_changes), (False, settings.clean_changes):
        sizes = {x.commit.hash: 2 + min(x.size.lines, _TELLING_LINES) for x in changes if bool(x.fixes) == is_fixed}
        total = sum(sizes.values())
        chances = {commit: min(wanted * size / total, 1) for commit, size in sizes.items()}
        weights |= {commit: 1 / chance for commit, chance in chances.items() if rng.random() < chance}
    return weights


def _example(code: AddedCode, change: PastChange, weight: float) -> Example:
    fixes = [change.fixes.get((code.file.entry.path, number), 0) for number in code.numbers.tolist()]
    lines = {"line_table": code.table, "line_number": code.numbers, "line_unit": code.units}
    return Example.of(subgraph(code) | lines | {"size": np.array([change.size])}, np.array(fixes), weight)
