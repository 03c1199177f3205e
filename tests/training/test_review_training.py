"""The labels of past changes, their replay, the backtest of reviews, and a tiny run from mining to a review."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from codedefect_train.cli import main
from codedefect_train.review import trees
from codedefect_train.review.changes import Change
from codedefect_train.review.mining import MiningSettings, mine
from conftest import Repo, branchy, run, scan

from codedefect.base.networks import NetworkFiles
from codedefect.review.grading import Outcome, calibration_error, change_auc, fixes_met
from codedefect.review.model import ReviewModel
from codedefect.review.reviewer import Reviewer

EVERY_CHANGE = MiningSettings(fixed_changes=None)
CODE = "def total(prices):\n    result = sum(prices) * 2\n    result = round(result)\n    return result\n"


def labels(repo):
    """The fixes of each mined change, by line."""
    return {
        change.commit: {
            line: fixes
            for file in change.examples
            for line, fixes in zip(file.arrays["line_number"].tolist(), file.arrays["fixes"].tolist(), strict=True)
            if fixes
        }
        for change in mine(repo.path, "HEAD", EVERY_CHANGE)
    }


def test_a_fix_counts_against_the_change_that_wrote_the_line_through_moves_and_renames(repo):
    repo.commit("Start", {"a.py": "A = 1\n"})
    wrote = repo.commit("Add totals", {"shop.py": CODE})
    repo.git("mv", "shop.py", "till.py")
    repo.commit("Move it")
    repo.commit("Rename the result", {"till.py": "# The till.\n" + CODE.replace("result", "amount")})
    repo.edit("till.py", "* 2", "* 3")
    repo.edit("a.py", "1", "2")
    fix = repo.commit("Fix a wrong total")
    repo.edit("till.py", "return amount", "return -amount")
    other = repo.commit("Add refunds")
    repo.edit("till.py", "round(", "int(")
    repo.commit("Fix the rounding", days=370)  # over a year after the line was written
    assert labels(repo) == {wrote: {2: 0.5}, fix: {}, other: {}}


def test_a_pull_request_is_one_change_and_its_own_fixes_do_not_count(repo):
    repo.commit("Start", {"a.py": "A = 1\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit("Add totals", {"shop.py": CODE})
    repo.commit("Fix the factor", {"shop.py": CODE.replace("* 2", "* 3")})
    repo.git("switch", "-q", "trunk")
    repo.git("merge", "--no-ff", "topic", "-m", "Merge pull request #1 from a/topic\n\nAdd totals")
    merge = repo.git("rev-parse", "HEAD")
    repo.edit("shop.py", "    return", "    result += 1\n    return")
    fix = repo.commit("Fix an off-by-one error")
    repo.commit("Wait", days=370)
    assert labels(repo) == {merge: {3: 1}, fix: {}}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Five years in which each large change needs a fix to its one line with a call, and no small one does."""
    repo = Repo(tmp_path_factory.mktemp("history"))
    repo.commit("Start", {"main.py": CODE})
    for number in range(60):
        repo.commit("Add a step", {f"m{number}.py": f"{branchy(f'f{number}', 10)}X = run(a.b, c.d[{number}])\n"}, 10)
        repo.commit("Add a size", {f"s{number}.py": f"SIZE = {number}\n"}, 10)
        repo.edit(f"m{number}.py", "a.b", "a.e + 1")
        repo.commit(f"Fix wrong call {number}", days=10)
    return repo


@pytest.fixture(scope="module")
def mined(history):
    return list(mine(history.path, "HEAD", EVERY_CHANGE))


@pytest.mark.parametrize("number", [-1, -2, -3])
def test_features_are_those_of_a_review_in_a_clone_that_ends_at_the_change(
    history, mined, tmp_path, monkeypatch, number
):
    """That clone holds no later commit, so this fails if mining takes anything from the future."""
    past = Repo(tmp_path)
    past.git("pull", "-q", history.path.as_uri(), mined[number].commit)
    tables, add = [], Reviewer.add
    monkeypatch.setattr(Reviewer, "add", lambda reviewer, code: tables.append(code.table) or add(reviewer, code))
    scan(past.path, "--diff", "HEAD^")
    assert [table.astype(np.float16).tolist() for table in tables] == [
        file.arrays["line_table"].tolist() for file in mined[number].examples
    ]


def test_the_exported_trees_agree_with_lightgbm(mined, monkeypatch):
    monkeypatch.setitem(trees.SETTINGS, "min_data_in_leaf", 5)
    changes = [change for each in mined if (change := Change(each.time, each.examples)).is_fixed]
    booster = trees.grow(changes)
    model = ReviewModel(None, NetworkFiles({}, trees.to_onnx(booster)).session())
    inputs = np.concatenate([change.inputs for change in changes])
    assert np.log(model.rates(inputs)) == pytest.approx(booster.predict(inputs), abs=1e-4)
    assert model.rates(changes[0].inputs).argmax() == changes[0].fixes.argmax()


def test_mine_train_export_review(history, tmp_path, monkeypatch):
    monkeypatch.setitem(trees.SETTINGS, "min_data_in_leaf", 5)
    result = CliRunner().invoke(
        main, map(str, ["review", history.path, "--output", tmp_path, "--cache", tmp_path / "m"])
    )
    assert result.exit_code == 0, result.output
    own, shipped = (scan(history.path, "--diff", "HEAD~3", *more)["change"] for more in (["--weights", tmp_path], []))
    assert own["spots"][0]["start_line"] == 23
    assert own["risk"] != shipped["risk"]
    assert "Graph network" in (tmp_path / "review/README.md").read_text()


def test_the_backtest_grades_past_reviews_beside_size(history):
    reviews = json.loads(run("backtest", history.path, "--format", "json").stdout)["reviews"]
    assert (reviews["changes"], reviews["fixed"], reviews["reviewed"]) == (37, 12, 37)
    assert [(each["name"], each["auc"], each["met@20%"]) for each in reviews["rankings"]] == [
        ("codedefect", 1, 1),
        ("size", 1, 1),
    ]
    assert "Of 37 changes that added code, 12 needed a fix" in run("backtest", history.path).stdout


def test_grading_by_hand():
    length, fixes = np.array([50.0] * 2 + [5] * 20), np.array([1, 0, 0, 3.0] + [0] * 18)
    fixed = Outcome(0.55, -np.arange(22.0), length, fixes, 1)
    clean = [Outcome(risk, length, length, 0 * fixes, weight) for risk, weight in ((0.05, 3), (0.55, 1))]
    assert fixes_met([fixed]) == 1
    assert fixes_met([fixed], by_characters=True) == pytest.approx(0.8 / 4)  # 40 of the first line's 50 characters
    assert fixes_met(clean) is None
    assert change_auc([fixed, *clean]) == pytest.approx(3.5 / 4)
    assert calibration_error([fixed, *clean]) == pytest.approx((3 * 0.05 + 2 * 0.05) / 5)
