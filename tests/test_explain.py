"""`codedefect explain`, and the reasons that it shares with a scan."""

import json
import re

import numpy as np
import pytest
from conftest import assert_one_line, branchy, by, run, scan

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


def explained(*arguments):
    return json.loads(explain(*arguments, "--format", "json"))


def test_the_verdict_and_the_past_fixes_come_first_and_the_source_last(shop):
    text = explain("shop.py:Till.total")
    verdict, *parts = text.split("\n\n")
    assert re.fullmatch(r"Till.total  shop.py:2\n\d+% chance of a bug fix within 12 months.*", verdict)
    titles = [part.splitlines()[0].partition("  ")[0] for part in parts]
    assert titles == ["Past fixes", "Why", "Next step", "Who knows it", "Its file changes with", "Source"]
    source = section(text, "Source")
    assert [line.split()[0] for line in source] == ["2", "3", "4"]
    assert re.fullmatch(r" +3 +5 █ +amount = sum\(prices\).*", source[1])
    fixes = [line.split(None, 2) for line in section(text, "Past fixes")]
    assert [fix[0] for fix in fixes] == [commit[:10] for commit in reversed(shop.fixes)]
    assert fixes[0][1:] == ["2017-09-12", "Fix a wrong total 4"]
    assert section(text, "Its file")[0] == "  other.py  in 6 of its 6 changes"
    assert section(explain("shop.py:Till.total", "--attention"), "Attention")


def test_json_has_the_same_facts(shop):
    found, (scanned,) = explained("shop.py:total"), (x for x in scan()["functions"] if x["name"] == "Till.total")
    assert all(found[key] == scanned[key] for key in scanned.keys() - {"latest_fix"})
    assert [fix["commit"] for fix in found["fixes"]] == shop.fixes[::-1]
    assert found["fixes"][0] == scanned["latest_fix"] | {"changes_tests": False}
    assert found["fixed_lines"] == [{"line": 3, "fixes": 5}]
    assert found["changes_with"] == [{"path": "other.py", "together": 6, "changes": 6}]
    assert found["percentiles"]["lines"] == 33
    assert found["next_step"].startswith(f"5 fixes edited line 3 (the latest being {shop.fixes[-1][:10]},")


def test_long_code_is_cut_to_its_hottest_lines(shop):
    cut, whole = explain("rules.py:decide"), explain("rules.py:decide", "--all-lines")
    assert len(section(cut, "Hottest lines")) < 40
    assert len(section(whole, "Source")) == 82


def tangled(exit_statement):
    inner = "".join(f"        if row == {n}:\n            total += {n}\n" for n in range(8))
    loop = f"    for row in rows:\n{inner}        {exit_statement}\n"
    return branchy("f", 12).replace("    return x\n", f"{loop}    return x\n")


@pytest.mark.parametrize(
    ("code", "step"),
    [
        (tangled("log(row)"), "The loop at lines 26-43 has 9 of this function's 21 branches."),
        (tangled("return row"), None),
        (branchy("f", 40), None),
        ("def f(x):\n    return g(\n" + "        x,\n" * 90 + "    )\n", None),
    ],
    ids=["a loop", "a loop that returns", "flat branches", "one long return"],
)
def test_splitting_is_advised_only_for_a_part_that_can_be_moved(repo, code, step):
    repo.commit("Start", {"a.py": code})
    found = explained("a.py:f", "--no-history")
    assert (found["next_step"] and found["next_step"].partition(" As a")[0]) == step


@pytest.mark.parametrize("has_tests", [True, False])
def test_a_fix_without_a_test_is_pointed_out_only_where_fixes_have_them(repo, has_tests):
    repo.commit("Start", {"a.py": branchy("f", 12), "b.py": "x = 1\n"})
    repo.commit("Fix a crash", {"b.py": "x = 2\n"} | ({"tests/test_b.py": "def test_b(): ...\n"} if has_tests else {}))
    repo.edit("a.py", "f_3", "f_3 + 1")
    fix = repo.commit("Fix an off-by-one error")
    step = f"The fix {fix[:10]} changed no test file. Check that a test fails without it."
    assert explained("a.py:f")["next_step"] == (step if has_tests else None)


def test_one_series_of_commits_calls_for_no_step(repo):
    repo.commit("Start", {"a.py": branchy("f", 12), "b.py": "x = 1\n"})
    repo.commit("Fix a crash", {"b.py": "x = 2\n", "tests/test_b.py": "def test_b(): ...\n"})
    for days, new in (10, "f_3 + 1"), (0, "f_3 + 2"):
        repo.commit("Fix an off-by-one error", {"a.py": branchy("f", 12).replace("f_3", new)}, days=days)
    repo.commit("Test it", {"tests/test_a.py": "def test_a(): ...\n"}, days=1)
    assert explained("a.py:f")["next_step"] is None


def test_a_removal_below_a_line_does_not_rewrite_it(repo):
    code = "def f(x):\n    y = read(x)\n    close(x)\n    return y\n"
    repo.commit("Start", {"a.py": code})
    repo.commit("Fix a double close", {"a.py": code.replace("    close(x)\n", "")})
    repo.edit("a.py", "read(x)", "read(x, 1)")
    repo.commit("Fix a short read")
    found = explained("a.py:f")
    assert (len(found["fixes"]), found["next_step"]) == (2, None)


def test_the_latest_fix_is_named_only_where_it_was_aimed(repo):
    repo.commit("Start", {"a.py": branchy("f", 9) + branchy("g", 9)})
    edited = branchy("f", 9).replace("f_", "F_", 8) + branchy("g", 9).replace("g_4", "G")
    repo.write({"a.py": f"{edited}\n\ndef new(rows):\n    rows.sort()\n    rows.pop()\n    return rows\n"})
    fix = repo.commit("Merge commit from fork\n\nfix: a crash")
    latest = {name: unit["latest_fix"] for name, unit in by("name", scan()["functions"]).items()}
    assert latest == {"f": {"commit": fix, "date": "2017-08-03", "subject": "fix: a crash"}, "g": None, "new": None}


def test_the_hottest_line_is_the_one_that_the_heat_shows(repo):
    code = (
        "function outer(rows) {\n  const n = 1;\n  function inner(row) {\n    return row.a + 0;\n  }\n  return n;\n}\n"
    )
    repo.commit("Start", {"a.js": code})
    for number in range(1, 5):
        repo.commit("Fix a wrong sum", {"a.js": code.replace("+ 0", f"+ {number}")})
    for target in "a.js", "a.js:outer", "a.js:inner":
        assert explained(target)["hottest_lines"] == [4, 4]
        assert [line.split()[0] for line in section(explain(target), "Source") if "█" in line] == ["4"]


def test_ordinary_numbers_are_no_reason(repo):
    plain = "def plain(x):\n" + "".join(f"    x.set({n})\n" for n in range(36)) + "    if x:\n        x.end()\n"
    condition = "x.a(1) and x.b[2] or not x.c(3) and x.d(4) or x.e > 5 or x.f"
    odd = f"def odd(x):\n    log(x)\n    if {condition}:\n        x.end()\n"
    repo.commit("Start", {"a.py": plain + odd + branchy("wide", 30)})
    reasons = {name: unit["reasons"] for name, unit in by("name", scan("--no-history")["functions"]).items()}
    assert reasons["plain"] == ["no single cause stands out"]
    assert reasons["odd"] == ["6 branches in one statement at line 42"]
    assert reasons["wide"] == ["30 branches in 62 lines of code"]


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
    assert {each["signal"] for each in explained("shop.py:total", "--no-history")["signals"]} == {"complexity", "code"}
    assert "Its history is not known." in explain("shop.py:total", "--no-history")


def test_a_scan_gives_the_same_risks_and_reasons(shop):
    report = scan()
    for unit in (*report["functions"], *report["files"]):
        found = explained(f"{unit['path']}:{unit.get('name', '')}")
        said = [each["reason"] for each in found["signals"] if each["reason"]]
        assert (found["risk"], said or ["no single cause stands out"]) == (unit["risk"], unit["reasons"])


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


def test_a_reason_counts_only_fixes_that_say_so_and_did_not_add_the_function(repo):
    repo.commit("Start", {"a.py": branchy("old", 6)})
    messages = "Fix a crash", "Fix pylint tags", "Shorten paths\n\nFixes #4", "Fix a leak"
    for number, message in enumerate(messages):
        repo.edit("a.py", f"old_{number}", f"limit_{number}")
        repo.commit(message)
    repo.commit("Add a check, fix queries", {"b.py": branchy("fresh", 6)})
    repo.edit("b.py", "fresh_1:", "fresh_1 or ready(x):")
    repo.edit("b.py", "fresh_2:", "fresh_2 or ready(x):")
    repo.commit("Allow more")
    functions = by("name", scan()["functions"])
    assert "at least 2 fixes in the past year" in functions["old"]["reasons"]
    assert not any("changes" in reason for reason in functions["old"]["reasons"])
    assert functions["fresh"]["latest_fix"] is None
