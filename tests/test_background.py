import multiprocessing
import os
import time

import pytest

from codedefect.base.errors import RunError
from codedefect.workers.background import in_background


@pytest.fixture(autouse=True)
def forking(monkeypatch):
    """The pools of training fix another start method for the rest of the test run."""
    monkeypatch.setattr("codedefect.workers.background.start_method", lambda: "fork")


@pytest.mark.parametrize(("jobs", "is_here"), [(1, True), (2, False)])
def test_the_work_runs_in_another_process_unless_there_is_one_job(jobs, is_here):
    with in_background(os.getpid, jobs) as result:
        assert (result() == os.getpid()) == is_here


def test_the_work_of_a_process_that_died_is_done_here():
    parent = os.getpid()
    with in_background(lambda: 1 if os.getpid() == parent else os._exit(1), jobs=2) as result:
        assert result() == 1


def test_an_error_is_raised_here_and_printed_nowhere(capfd):
    def fail():
        raise RunError("no such commit")

    with in_background(fail, jobs=2) as result, pytest.raises(RunError, match="no such commit"):
        result()
    assert capfd.readouterr() == ("", "")


def test_a_process_whose_result_is_not_wanted_is_ended():
    before = multiprocessing.active_children()
    with in_background(lambda: time.sleep(600), jobs=2):
        (child,) = set(multiprocessing.active_children()).difference(before)
    assert not child.is_alive()
