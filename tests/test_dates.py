"""Commits made with a wrong clock."""

import pytest
from conftest import DAY, START, Repo, branchy, scan
from hypothesis import given
from hypothesis import strategies as st

from codedefect.history.dates import repaired_times

LONG_AGO, FAR_AHEAD = -6000, 25_000  # days from the first commit: 2001, and long after any run of these tests


def history(path, wrong, on_branch=False):
    """Fixes on both sides of one commit, or of a run of them, that changes no code and may have a wrong date."""
    repo = Repo(path)

    def notes(place):
        for number in range(wrong.get(f"{place} run", 1)):
            right, repo.day = repo.day, wrong.get(place, repo.day)
            repo.commit("Write notes", {"README": f"{place} {number}"}, days=0)
            repo.day = right

    repo.commit("Start", {"a.py": branchy("f", 1)})
    if on_branch:
        repo.git("switch", "-qc", "side")
    for number in range(2, 12):
        repo.commit(f"Fix crash {number}", {"a.py": branchy("f", number)}, days=70)
        if number == 6:
            notes("middle")
    if on_branch:
        repo.git("switch", "-q", "trunk")
        repo.commit("Wait", days=0)
        repo.git("merge", "-q", "--no-ff", "-m", "Merge branch 'side'", "side")
    notes("head")
    report = scan(path)
    for unit in report["files"] + report["functions"]:
        (unit["latest_fix"] or {}).pop("commit", None)  # a hash covers the dates of all earlier commits
    return report["files"], report["functions"], report["history"]["state"], report["history"]["note"]


@pytest.mark.parametrize("day", [LONG_AGO, FAR_AHEAD, -START // DAY + 1])
@pytest.mark.parametrize("place", ["middle", "head"])
@pytest.mark.parametrize("run", [1, 3])
def test_a_stray_date_moves_nothing(tmp_path, place, day, run):
    expected = history(tmp_path / "right", {f"{place} run": run})
    assert expected[0][0]["history"]["fixes"] == 10
    assert history(tmp_path / "wrong", {place: day, f"{place} run": run}) == expected


@pytest.mark.parametrize("day", [LONG_AGO, FAR_AHEAD])
def test_nor_does_one_on_a_branch(tmp_path, day):
    assert history(tmp_path / "wrong", {"middle": day}, True)[:3] == history(tmp_path / "right", {}, True)[:3]


@pytest.mark.parametrize(("days", "run"), [(360, 1), (1500, 1), (700, 12)])
def test_a_late_date_that_could_be_a_pause_is_named(tmp_path, days, run):
    note = history(tmp_path / "repo", {"head": 710 + days, "head run": run})[3]
    assert f"is dated {days:,} days after its parent" in note


@given(st.lists(st.integers(0, START), min_size=1))
def test_repaired_dates_never_fall_and_right_ones_stay(times):
    repaired = repaired_times(times)
    assert repaired == sorted(repaired)
    assert set(repaired) <= set(times)
    assert repaired_times(sorted(times)) == sorted(times)
