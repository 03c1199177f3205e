"""Run a worker over many files, in a process pool if there is enough work to be worth starting one."""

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
from codedefect.workers.worker import Task, Worker

Progress = Callable[[int, int], None]
"""A callback that receives the number of finished files and the total."""

type _WorkerFactory[Result] = Callable[[], Worker[Result]]
type _Outcomes[Result] = Generator[list[Result | Skipped]]
_LARGEST_CHUNK = 24
_worker: Worker[Any]


def capped_processes(jobs: int) -> int:
    """Return `jobs`, capped on Windows at 61, which is the most processes that a pool there can wait for."""
    return min(jobs, 61) if sys.platform == "win32" else jobs


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def run_tasks[Result](
    tasks: Sequence[Task], start: _WorkerFactory[Result], jobs: int, progress: Progress = lambda done, total: None
) -> list[Result | Skipped]:
    """Run the tasks in up to `jobs` processes, and return their outcomes in the order of the tasks.

    Each process calls `start` once to create its worker.
    """
    chunks = list(_chunks(tasks))
    work = [[tasks[number] for number in chunk] for chunk in chunks]
    outcomes: dict[int, Result | Skipped] = {}
    done = _run_in_pool(work, start, jobs) if jobs > 1 and _is_much(tasks) else _run_in_this_process(work, start)
    with closing(done):
        for chunk, results in zip(chunks, done, strict=True):
            outcomes.update(zip(chunk, results, strict=True))
            progress(len(outcomes), len(tasks))
    return [outcomes[number] for number in range(len(tasks))]


def run_tasks_with_cache[Result](
    tasks: Sequence[Task], start: _WorkerFactory[Result], jobs: int, progress: Progress = lambda done, total: None
) -> list[Result | Skipped]:
    """Return an outcome for every task like `run_tasks`, but run only those that are not in the cache.

    The cache is read in this process, so cached results need no pool. Broken weights also fail at this point.
    """
    with closing(start()) as worker:
        known = worker.cached(tasks)
    new = [task for task, outcome in zip(tasks, known, strict=True) if not outcome]
    fresh = iter(run_tasks(new, start, jobs, progress))
    return [outcome or next(fresh) for outcome in known]


def _cost(task: Task) -> int:
    """Estimate a task's relative cost. A file with a long history is slow to trace, and tends to be large too."""
    return 5 + (len(task.history.edits) if task.history else 0)


def _is_much(tasks: Sequence[Task]) -> bool:
    """Return whether there is enough work to be worth starting a process pool.

    The threshold is lower for forked processes, which start at once. Others have to import everything again.
    """
    return sum(map(_cost, tasks)) > (100 if start_method() == "fork" else 1000)


def start_method() -> str:
    """Return the start method that the program chose, or else the quickest one that is safe on this platform."""
    return multiprocessing.get_start_method(allow_none=True) or ("fork" if sys.platform == "linux" else "spawn")


def _chunks(tasks: Sequence[Task]) -> Iterator[list[int]]:
    """Yield the task indices in chunks, costliest first.

    The costliest tasks get a chunk each, so that no process is still busy with one after the others finish.
    """
    order = sorted(range(len(tasks)), key=lambda number: -_cost(tasks[number]))
    start = 0
    while start < len(order):
        size = min(1 + start // 16, 1 + (len(order) - start) // 16, _LARGEST_CHUNK)
        yield order[start : start + size]
        start += size


def _run_in_this_process[Result](chunks: list[list[Task]], start: _WorkerFactory[Result]) -> _Outcomes[Result]:
    with closing(start()) as worker:
        yield from map(worker.run_chunk, chunks)


def _run_in_pool[Result](chunks: list[list[Task]], start: _WorkerFactory[Result], jobs: int) -> _Outcomes[Result]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    with _safe_path():
        processes, context = capped_processes(min(jobs, len(chunks))), multiprocessing.get_context(start_method())
        pool = ProcessPoolExecutor(processes, context, initializer=_init_process, initargs=(start,))
    try:
        with _safe_path():
            outcomes = pool.map(_run_chunk, chunks)
        yield from outcomes
    except BrokenProcessPool as error:
        raise RunError("a worker process died, perhaps for lack of memory; try --jobs 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _safe_path() -> Iterator[None]:
    """Set PYTHONSAFEPATH for the processes that start inside the block.

    Without it, a new Python process imports from the current folder, which may be an untrusted checkout.
    """
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before


def _init_process(start: _WorkerFactory[Any]) -> None:
    """Set up a pool process, and create its worker."""
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker = start()
    gc.freeze()
    gc.set_threshold(1_000_000)


def _exit_with_parent() -> None:
    """Exit this process when its parent ends, because a parent that is killed cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_chunk(chunk: list[Task]) -> list[Any]:
    return _worker.run_chunk(chunk)
