import json

import numpy as np
import pytest
from conftest import Repo, assert_one_line, branchy, run

from codedefect.risk.grading import auc, interval, share_read


def history(path, fixed_later):
    """`hot` is fixed often before the year that is graded. `big.py` is the largest file."""
    repo = Repo(path)
    files = {f"m{n}.py": branchy(f"f{n}", 20) for n in range(20)}
    repo.commit("Start", files | {"hot.py": branchy("hot", 24), "big.py": branchy("big", 120)})
    for _ in range(8):
        repo.edit("hot.py", "return x", "return x + 1")
        repo.base = repo.commit("Fix a wrong sum")
    name = fixed_later.removesuffix(".py")
    for number in range(24):
        repo.edit(fixed_later, f"{name}_{number}:", f"{name}_{number} - 1:")
        repo.commit(f"Fix wrong case {number}", days=15)
    repo.commit("Wait", days=6)
    return repo


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    return history(tmp_path_factory.mktemp("steady"), "hot.py")


def backtest(repo, *options):
    return json.loads(run("backtest", repo.path, "--format", "json", *options).stdout)


def test_a_commit_that_blame_ignores_is_no_fix(tmp_path):
    repo = history(tmp_path, "hot.py")
    last_fixes = repo.git("rev-list", "-2", "HEAD~")
    repo.commit("Ignore two", {".git-blame-ignore-revs": last_fixes}, days=0)
    assert backtest(repo)["fixes"] == 22


def test_the_figures_beside_the_simple_rankings(steady):
    report = backtest(steady)
    assert (report["base"]["commit"], report["fixes"], report["files"]) == (steady.base, 24, 22)
    caught = {row["name"]: row["caught@5%"] for row in report["rankings"]}
    assert {name: share["value"] for name, share in caught.items()} == {
        "codedefect": 1,
        "size": 0,
        "churn": 1,
        "past fixes": 1,
    }
    assert (
        "would have met 100% of the next year's fixes; by churn, 100%.\nThat is a tie."
        in run("backtest", steady.path).stdout
    )


def test_the_work_tree_plays_no_part_and_is_left_alone(steady):
    expected = backtest(steady)
    steady.write({"hot.py": "edited = True\n", "new.py": "x = 1\n"})
    status = steady.git("status", "--porcelain")
    assert (backtest(steady), steady.git("status", "--porcelain")) == (expected, status)
    assert (steady.path / "hot.py").read_text() == "edited = True\n"


def test_too_few_fixes_give_no_figure(steady):
    report = backtest(steady, "--months", 3)
    assert (report["fixes"], report["rankings"], report["winner"]) == (6, [], None)
    text = run("backtest", steady.path, "--months", 3).stdout
    assert "too few fixes" in text
    assert "%" not in text


def test_a_simple_ranking_that_did_better_is_named(tmp_path):
    report = backtest(history(tmp_path, "big.py"))
    assert report["winner"] == "size"
    assert "Ranking files by size did better than codedefect" in report["verdict"]


def test_history_that_is_too_short(steady, tmp_path):
    assert_one_line(run("backtest", steady.path, "--months", 99), "does not reach back 99 months")
    assert_one_line(run("backtest", tmp_path), "not a git repository")


def test_grading_by_hand():
    score = np.array([3.0, 2, 2, 1])
    assert share_read(score, np.array([10.0, 20, 20, 50]), 0.2).tolist() == [1, 0.25, 0.25, 0]
    assert auc(score, np.array([True, True, False, False]), np.ones(4)) == 3.5 / 4
    assert interval(np.arange(400) % 2) == pytest.approx((0.451, 0.549), abs=0.01)
