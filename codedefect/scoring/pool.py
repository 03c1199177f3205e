"""Score many files, in several processes when that pays."""

import gc
import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing

from codedefect.errors import RunError
from codedefect.results import ScoredFile, Skipped
from codedefect.scoring.scorer import Scorer, Setup, Task

Progress = Callable[[int, int], None]
"""Is told how many files are done, and of how many."""

_Results = Generator[list[ScoredFile | Skipped], None, None]
_LARGEST_CHUNK = 24
_scorer: Scorer


def score_all(tasks: Sequence[Task], setup: Setup, jobs: int, progress: Progress) -> list[ScoredFile | Skipped]:
    """In the order of the tasks."""
    chunks = list(_chunks(tasks))
    work = [[tasks[number] for number in chunk] for chunk in chunks]
    outcomes: dict[int, ScoredFile | Skipped] = {}
    scored = _in_processes(work, setup, jobs) if jobs > 1 and _is_much(tasks) else _here(work, setup)
    with closing(scored):
        for chunk, results in zip(chunks, scored, strict=True):
            outcomes.update(zip(chunk, results, strict=True))
            progress(len(outcomes), len(tasks))
    return [outcomes[number] for number in range(len(tasks))]


def _cost(task: Task) -> int:
    """A file with a long history takes long to trace, and tends to be large as well."""
    return 5 + (len(task.history.edits) if task.history else 0)


def _is_much(tasks: Sequence[Task]) -> bool:
    """A forked process starts at once. Any other has to import everything again."""
    return sum(map(_cost, tasks)) > (100 if multiprocessing.get_start_method() == "fork" else 1000)


def _chunks(tasks: Sequence[Task]) -> Iterator[list[int]]:
    """The costliest files go first and alone, so that no process is left with one at the end."""
    order = sorted(range(len(tasks)), key=lambda number: -_cost(tasks[number]))
    start = 0
    while start < len(order):
        size = min(1 + start // 16, 1 + (len(order) - start) // 16, _LARGEST_CHUNK)
        yield order[start : start + size]
        start += size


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
    gc.set_threshold(1_000_000)


def _score(chunk: list[Task]) -> list[ScoredFile | Skipped]:
    return _scorer.score(chunk)
