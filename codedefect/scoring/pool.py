"""Score many files, in several processes when that pays."""

import gc
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing

from codedefect.errors import RunError
from codedefect.results import ScoredFile, Skipped
from codedefect.scoring.scorer import Scorer, Setup, Task

Progress = Callable[[int, int], None]
"""Is told how many files are done, and of how many."""

_Results = Generator[list[ScoredFile | Skipped], None, None]
_FEW_FILES = 12
_LARGEST_CHUNK = 40
_scorer: Scorer


def score_all(tasks: Sequence[Task], setup: Setup, jobs: int, progress: Progress) -> dict[str, ScoredFile | Skipped]:
    """By path, in order."""
    chunks = list(_chunks(tasks, jobs))
    outcomes: dict[str, ScoredFile | Skipped] = {}
    scored = _in_processes(chunks, setup, jobs) if jobs > 1 and len(tasks) > _FEW_FILES else _here(chunks, setup)
    with closing(scored):
        for chunk, results in zip(chunks, scored, strict=True):
            outcomes.update(zip((task.path for task in chunk), results, strict=True))
            progress(len(outcomes), len(tasks))
    return dict(sorted(outcomes.items()))


def _chunks(tasks: Sequence[Task], jobs: int) -> Iterator[list[Task]]:
    """The files with the longest history take longest, so they are dealt out over the chunks like cards."""
    ordered = sorted(tasks, key=lambda task: -len(task.history.edits) if task.history else 0)
    count = 1 if len(tasks) <= _FEW_FILES else min(len(tasks), max(8 * jobs, len(tasks) // _LARGEST_CHUNK))
    return (ordered[start::count] for start in range(count))


def _here(chunks: list[list[Task]], setup: Setup) -> _Results:
    with closing(Scorer(setup)) as scorer:
        yield from map(scorer.score, chunks)


def _in_processes(chunks: list[list[Task]], setup: Setup, jobs: int) -> _Results:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(min(jobs, len(chunks)), initializer=_start, initargs=(setup,))
    try:
        yield from pool.map(_score, chunks)
    except BrokenProcessPool as error:
        raise RunError("a worker process died, perhaps for lack of memory; try --jobs 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(setup: Setup) -> None:
    global _scorer
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    _scorer = Scorer(setup)
    gc.freeze()
    gc.set_threshold(100_000)


def _score(chunk: list[Task]) -> list[ScoredFile | Skipped]:
    return _scorer.score(chunk)
