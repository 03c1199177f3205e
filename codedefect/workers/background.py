"""Run two steps in a second process, while this one goes on with other work."""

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

type Step[Result] = Callable[[], Result]
_NICENESS = 5  # lets the parent and its git processes go first, but does not starve the steps on a busy machine


@contextlib.contextmanager
def in_background[First, Second](
    first: Step[First], second: Step[Second], jobs: int
) -> Iterator[tuple[Step[First], Step[Second]]]:
    """Start the steps in a forked process, and provide a function for each that waits for its result.

    Call those once each, in order. They run the step themselves if the process failed, so errors are raised as usual.
    They also do with one job, and where processes are not forked, since starting one would cost more than it saves.
    """
    if jobs == 1 or start_method() != "fork":
        yield first, second
        return
    receiver, sender = multiprocessing.Pipe(duplex=False)
    with receiver:
        with sender:
            process = multiprocessing.get_context("fork").Process(target=_run, args=(receiver, sender, first, second))
            process.start()
        try:
            yield partial(_result_of, first, receiver), partial(_result_of, second, receiver)
        finally:
            process.kill()
            process.join()


def _run(receiver: Connection, sender: Connection, *steps: Step[object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    os.nice(_NICENESS)
    receiver.close()  # or else sending would wait for ever if the parent is killed
    with contextlib.suppress(BaseException):
        for step in steps:
            sender.send(step())


def _result_of[Result](step: Step[Result], receiver: Connection) -> Result:
    with contextlib.suppress(EOFError, OSError):
        received: Result = receiver.recv()
        return received
    return step()
