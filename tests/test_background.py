import os
import time

import pytest

from codedefect.base.errors import RunError
from codedefect.workers.background import in_background


def test_the_steps_run_in_one_other_process():
    with in_background(os.getpid, lambda: [os.getpid()], jobs=2) as (first, second):
        child = first()
        assert second() == [child]
    assert child != os.getpid()


def test_one_job_starts_no_process():
    with in_background(os.getpid, os.getpid, jobs=1) as (first, second):
        assert first() == second() == os.getpid()


def test_the_steps_of_a_process_that_died_are_run_here():
    parent = os.getpid()
    with in_background(lambda: 1 if os.getpid() == parent else os._exit(1), os.getpid, jobs=2) as (first, second):
        assert (first(), second()) == (1, parent)


def test_an_error_is_raised_here_and_printed_nowhere(capfd):
    def fail():
        raise RunError("no such commit")

    with in_background(lambda: 1, fail, jobs=2) as (first, second):
        assert first() == 1
        with pytest.raises(RunError, match="no such commit"):
            second()
    assert capfd.readouterr() == ("", "")


def test_a_process_whose_result_is_not_wanted_is_ended():
    with in_background(os.getpid, lambda: time.sleep(600), jobs=2) as (first, _):
        child = first()
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)
