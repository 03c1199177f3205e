"""Work through many files, in several processes when that pays."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from codedefect.base.errors import RunError
from codedefect.records.scan import Skipped
from codedefect.workers.worker import Result, Task, Worker

Progress = Callable[[int, int], None]
"""Is told how many files are done, and of how many."""

_Start = Callable[[], Worker[Result]]
_Outcomes = Generator[list[Result | Skipped], None, None]
_LARGEST_CHUNK = 24
_worker: Worker[Any]


def capped_processes(jobs: int) -> int:
    """A pool on Windows can wait for no more than 61."""
    return min(jobs, 61) if sys.platform == "win32" else jobs


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(
    tasks: Sequence[Task], start: _Start[Result], jobs: int, progress: Progress = lambda done, total: None
) -> list[Result | Skipped]:
    """In the order of the tasks. `start` makes each process its worker."""
    chunks = list(_chunks(tasks))
    work = [[tasks[number] for number in chunk] for chunk in chunks]
    outcomes: dict[int, Result | Skipped] = {}
    done = _in_processes(work, start, jobs) if jobs > 1 and _is_much(tasks) else _here(work, start)
    with closing(done):
        for chunk, results in zip(chunks, done, strict=True):
            outcomes.update(zip(chunk, results, strict=True))
            progress(len(outcomes), len(tasks))
    return [outcomes[number] for number in range(len(tasks))]


def run_uncached_tasks(
    tasks: Sequence[Task], start: _Start[Result], jobs: int, progress: Progress = lambda done, total: None
) -> list[Result | Skipped]:
    """Asks the cache first, since what it has needs no other process. Broken weights fail here too."""
    with closing(start()) as worker:
        known = worker.cached(tasks)
    new = [task for task, outcome in zip(tasks, known, strict=True) if not outcome]
    fresh = iter(run_tasks(new, start, jobs, progress))
    return [outcome or next(fresh) for outcome in known]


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


def _here(chunks: list[list[Task]], start: _Start[Result]) -> _Outcomes[Result]:
    with closing(start()) as worker:
        yield from map(worker.run_chunk, chunks)


def _in_processes(chunks: list[list[Task]], start: _Start[Result], jobs: int) -> _Outcomes[Result]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    with _safe_path():
        pool = ProcessPoolExecutor(capped_processes(min(jobs, len(chunks))), initializer=_start, initargs=(start,))
    try:
        with _safe_path():
            outcomes = pool.map(_work, chunks)
        yield from outcomes
    except BrokenProcessPool as error:
        raise RunError("a worker process died, perhaps for lack of memory; try --jobs 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _safe_path() -> Iterator[None]:
    """A Python that is started otherwise imports from the current folder, which may be someone else's checkout."""
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before


def _start(start: _Start[Any]) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    _worker = start()
    gc.freeze()
    gc.set_threshold(1_000_000)


def _leave_with_parent() -> None:
    """One that is killed cannot end its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(chunk: list[Task]) -> list[Any]:
    return _worker.run_chunk(chunk)
