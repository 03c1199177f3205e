"""`codedefect explain`, and the reasons that it shares with a scan."""

import re

import numpy as np
import pytest
from conftest import assert_one_line, branchy, by, run, scan

import codedefect
from codedefect.history.features import HISTORY_FEATURES
from codedefect.history.index import CONTEXT_FEATURES, FOLDER_FEATURES
from codedefect.risk.model import Model
from codedefect.risk.scores import fix_counts

SHOP = """\
class Till:
    def total(self, prices):
        amount = sum(prices)
        return amount

    def reset(self):
        self.amount = 0
"""


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"shop.py": SHOP, "rules.py": branchy("decide", 40), "other.py": "x = 0\n"})
    repo.fixes = []
    for number in range(5):
        repo.edit("shop.py", "sum(prices)", f"sum(prices) + {number}")
        repo.fixes.append(repo.commit(f"Fix a wrong total {number}", {"other.py": f"x = {number + 1}\n"}))
    return repo


def explain(*arguments):
    result = run("explain", *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def section(text, title):
    return next(part for part in text.split("\n\n") if part.startswith(title)).splitlines()[1:]


def test_a_function_with_its_source_fixes_partners_and_next_step(shop):
    text = explain("shop.py:Till.total")
    source = section(text, "Source")
    assert [line.split()[0] for line in source] == ["2", "3", "4"]
    assert re.fullmatch(r" +3 +5 █ +amount = sum\(prices\).*", source[1])
    fixes = [line.split(None, 2) for line in section(text, "Past fixes")]
    assert [fix[0] for fix in fixes] == [commit[:10] for commit in reversed(shop.fixes)]
    assert fixes[0][1:] == ["2017-09-12", "Fix a wrong total 4"]
    assert section(text, "Changes with")[0].split() == ["other.py", "in", "6", "of", "6", "changes"]
    assert section(text, "Metrics")[0].split() == ["lines", "3", "above", "33%"]
    assert "5 fixes came without a test" in text


def test_the_next_step_for_a_tangle_is_to_split_it(shop):
    assert "Split it into named steps" in explain("rules.py:decide")


def test_a_line_a_short_name_and_a_full_name_mean_the_same(shop):
    assert explain("shop.py:3") == explain("shop.py:total") == explain("shop.py:Till.total")
    assert explain("shop.py:1") == explain("shop.py") != explain("shop.py:7")


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("shop.py:99", "has lines 1 to 7"),
        ("shop.py:totl", "did you mean total?"),
        ("shop.py:Till", "Till.total at 2, Till.reset at 6"),
        ("nowhere.py:3", "nowhere.py: No such file"),
        (".", "is a folder"),
    ],
)
def test_what_cannot_be_explained(shop, target, words):
    assert_one_line(run("explain", target), words)


def test_without_history_only_the_code_is_blamed(shop):
    text = explain("shop.py:total", "--no-history")
    assert {line.split()[1] for line in section(text, "Why")} == {"complexity", "code"}
    assert "Its history is not known." in text


def test_a_scan_gives_the_same_risks_and_reasons(shop):
    report = scan()
    for unit in (*report["functions"], *report["files"]):
        text = explain(f"{unit['path']}:{unit.get('name', '')}")
        said = [found[1] for line in section(text, "Why") if (found := re.search(r"x +\w+ +(.*); \S+ without", line))]
        assert (said or ["nothing out of the ordinary"]) == unit["reasons"]


def test_taking_away_the_first_reason_lowers_the_score_most(shop, monkeypatch):
    """The inputs of a signal are really changed here, and the network is run again."""
    runs, predict = [], Model.predict
    monkeypatch.setattr(Model, "predict", lambda model, inputs: runs.append((model, inputs)) or predict(model, inputs))
    reasons = by("name", scan("shop.py", "--no-cache")["functions"])["Till.total"]["reasons"]
    ((model, inputs),) = runs

    def without(names, *arrays):
        changed = {array: inputs[array].copy() for array in arrays}
        for values in changed.values():
            values[:, names] = 0
        more = {"unit_fixes": 0 * inputs["unit_fixes"]} if names is of_fixes else {}
        return fix_counts(predict(model, inputs | changed | more))[1, 0]

    of_fixes = np.array(["fix" in name for name in HISTORY_FEATURES])
    scores = {
        "fixes": without(of_fixes, "node_history", "unit_history"),
        "changes": without(~of_fixes, "node_history", "unit_history"),
        "surroundings": without(np.isin(CONTEXT_FEATURES, FOLDER_FEATURES), "context"),
        "complexity": without(slice(-1), "unit_static"),
        "code": without(slice(None), "node_static"),
    }
    assert (reasons[0], min(scores, key=scores.get)) == ("5 fixes in the past year", "fixes")


def test_every_first_reason_is_the_signal_whose_loss_costs_most(shop):
    marks = {"fixes": "fix", "changes": "change", "surroundings": "folder", "complexity": "line", "code": "statements"}
    firsts = set()
    for unit in codedefect.scan().riskiest_functions():
        found = re.findall(r"([\d.]+)x +(\w+)", explain(f"{unit.path}:{unit.name}"))
        factor, signal = max((float(factor), signal) for factor, signal in found)
        assert marks[signal] in unit.reasons[0] if factor > 1.1 else unit.reasons == ["nothing out of the ordinary"]
        firsts.add(signal)
    assert {"fixes", "complexity"} <= firsts
