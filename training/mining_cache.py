"""Mine snapshots from many repositories in parallel. Results are cached, so an interrupted run can resume."""

import gc
import hashlib
import json
import multiprocessing
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from codedefect import __version__
from codedefect.base.errors import RunError
from codedefect.workers.pool import capped_processes

from .corpus import Repository, clone_of, resolve_head
from .hag_sdp.dataset import Snapshot, save


class Miner(NamedTuple):
    """How to mine the data for one model."""

    mine: Callable[[Path, str, Any], Iterable[Snapshot]]  # takes a clone, its head and the settings
    training: Any  # the settings, a dataclass, for the repositories of the `train` split
    validation: Any  # and for the others
    versions: Mapping[str, Any]  # of the features; data that was mined with others is not reused


def mine_all(
    repositories: Sequence[Repository],
    clones: Path,
    cache: Path,
    miner: Miner,
    jobs: int,
    report: Callable[[str], None],
) -> dict[Repository, Path]:
    """Mine each repository that is not cached yet, and return the paths of the files that hold their snapshots.

    A repository that cannot be mined is reported and left out.
    """
    for title, count in Counter(repository.title for repository in repositories).items():
        if count > 1:
            raise RunError(f"{count} repositories go by the name {title}; list each once, under a name of its own")
    cache.mkdir(parents=True, exist_ok=True)
    stored = {}
    with ProcessPoolExecutor(capped_processes(jobs), multiprocessing.get_context("spawn"), _init_process) as pool:
        futures = {pool.submit(_mine_one, item, clones, cache, miner): item for item in repositories}
        for done, future in enumerate(as_completed(futures), 1):
            repository = futures[future]
            try:
                stored[repository] = future.result()
                report(f"mined {repository.title} ({done}/{len(futures)})")
            except RunError as error:
                report(f"left out {repository.title}: {error}")
    return {repository: stored[repository] for repository in repositories if repository in stored}


def _init_process() -> None:
    gc.set_threshold(1_000_000)  # a history is millions of small objects, and none of them is garbage


def _mine_one(repository: Repository, clones: Path, cache: Path, miner: Miner) -> Path:
    clone = clone_of(repository, clones)
    head = resolve_head(repository, clone)
    settings = miner.training if repository.split == "train" else miner.validation
    key = json.dumps([head, asdict(settings), miner.versions, __version__])
    path = cache / f"{repository.slug}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.npz"
    if not path.exists():
        save(list(miner.mine(clone, head, settings)), path)
    return path
