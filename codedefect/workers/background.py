"""Do some work in a second process, while this one goes on with other work."""

import contextlib
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from codedefect.workers.pool import start_method

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_NICENESS = 5  # lets the parent and its git processes go first, but does not starve the work on a busy machine


@contextlib.contextmanager
def in_background[Result](work: Callable[[], Result], jobs: int) -> Iterator[Callable[[], Result]]:
    """Start `work` in a forked process, and provide a function that waits for its result. Call that at most once.

    The function does the work itself if the process failed, so errors are raised as usual. It also does with one job,
    and where processes are not forked, since starting one would cost more than it saves.
    """
    if jobs == 1 or start_method() != "fork":
        yield work
        return
    receiver, sender = multiprocessing.Pipe(duplex=False)
    with receiver:
        with sender:
            process = multiprocessing.get_context("fork").Process(target=_run, args=(work, receiver, sender))
            process.start()
        try:
            yield partial(_result_of, work, receiver)
        finally:
            process.kill()
            process.join()


def _run(work: Callable[[], object], receiver: Connection, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    receiver.close()  # or else sending would wait for ever if the parent is killed
    with contextlib.suppress(BaseException):
        os.nice(_NICENESS)
        sender.send(work())


def _result_of[Result](work: Callable[[], Result], receiver: Connection) -> Result:
    with contextlib.suppress(EOFError, OSError):
        received: Result = receiver.recv()
        return received
    return work()
