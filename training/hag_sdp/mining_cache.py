"""Mine snapshots from many repositories in parallel. Results are cached, so an interrupted run can resume."""

import hashlib
import json
import multiprocessing
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import asdict, replace
from pathlib import Path

from codedefect import __version__
from codedefect.base.errors import RunError
from codedefect.risk.inputs import input_versions
from codedefect.workers.pool import capped_processes

from ..corpus import Repository, clone_of, resolve_head
from .dataset import save
from .mining import MiningSettings, mine

_VALIDATION_SNAPSHOTS = 6


def mine_all(
    repositories: Sequence[Repository],
    clones: Path,
    cache: Path,
    settings: MiningSettings,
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
    with ProcessPoolExecutor(capped_processes(jobs), multiprocessing.get_context("spawn")) as pool:
        futures = {pool.submit(_mine_one, item, clones, cache, settings): item for item in repositories}
        for done, future in enumerate(as_completed(futures), 1):
            repository = futures[future]
            try:
                stored[repository] = future.result()
                report(f"mined {repository.title} ({done}/{len(futures)})")
            except RunError as error:
                report(f"left out {repository.title}: {error}")
    return {repository: stored[repository] for repository in repositories if repository in stored}


def _mine_one(repository: Repository, clones: Path, cache: Path, settings: MiningSettings) -> Path:
    clone = clone_of(repository, clones)
    head = resolve_head(repository, clone)
    if repository.split != "train":
        settings = replace(settings, snapshots=min(settings.snapshots, _VALIDATION_SNAPSHOTS))
    key = json.dumps([head, asdict(settings), input_versions(), __version__])
    path = cache / f"{repository.slug}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.npz"
    if not path.exists():
        save(list(mine(clone, head, settings)), path)
    return path
