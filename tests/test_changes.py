"""`--staged`, `--diff` and the baseline: only what is new or worse is reported."""

import json
from pathlib import Path

import pytest
from conftest import assert_one_line, branchy, by, found, run, scan

from codedefect.source import syntax

SMALL, TANGLE = branchy("small", 2), branchy("tangle", 30)
BASELINE = ".codedefect-baseline.json"
DAMAGED_ENTRY = json.dumps(
    {"path": "a.py", "function": "f", "signature": "", "sketch": "0" * 16, "findings": {}, "words": "AA=="}
)


@pytest.fixture
def old(repo):
    repo.commit("Start", {"a.py": f"{SMALL}\n\n{TANGLE}", "b.py": branchy("knot", 40)})
    return repo


@pytest.fixture(params=["staged", "diff", "baseline"])
def news(request, old):
    """What is reported after the test's edits, by each of the three ways to compare."""
    if request.param == "baseline":
        run("baseline")
    start = old.commit("Accept")

    def report():
        if request.param == "staged":
            old.git("add", "-A")
        else:
            old.commit("Change")
        options = {"staged": ["--staged"], "diff": ["--diff", start], "baseline": []}[request.param]
        assert run("scan", "--fail-on", "warning", *options).exit_code == bool(found(*options))
        return found(*options)

    return report


def test_moved_lines_and_a_little_growth_are_no_news(old, news):
    old.write({"a.py": f"import os\n\n\n{branchy('tangle', 33)}\n\n{SMALL}"})
    assert news() == []


def test_a_metric_pushed_past_its_limit_or_clearly_further_is_news(old, news):
    old.write({"a.py": f"{branchy('small', 30)}\n\n{branchy('tangle', 37)}"})
    assert news() == ["complexity small", "complexity tangle"]


def test_renamed_files_and_functions_are_no_news(old, news):
    old.git("mv", "b.py", "c.py")
    old.edit("c.py", "def knot(x)", "def knot(x, y=0)")
    old.edit("a.py", "def tangle", "def renamed")
    old.edit("a.py", "x == tangle_3:", "x > limit:")
    assert news() == []


def test_a_function_moved_to_another_file_is_no_news(old, news):
    old.write({"a.py": SMALL, "new/home.py": TANGLE + branchy("knot", 40)})
    (old.path / "b.py").unlink()
    assert news() == []


def test_a_copy_is_news(old, news):
    old.write({"c.py": TANGLE})
    assert news() == ["complexity tangle"]


def test_a_different_function_in_the_place_of_an_old_one_is_news(old, news):
    old.write({"b.py": branchy("other", 30, variable="y")})
    assert news() == ["complexity other"]


def test_overloads_are_told_apart(old):
    def method(parameter, branches):
        return f"void f({parameter} x) {{\n{'if (x > 0) x--;' * branches}\n}}\n"

    old.commit("Add", {"A.java": f"class A {{\n{method('int', 30)}}}"})
    old.write({"A.java": f"class A {{\n{method('long', 32)}{method('int', 30)}}}"})
    (finding,) = scan("--diff", "HEAD", "--select", "complexity")["findings"]
    assert finding["value"] == 33


def test_staged_reads_the_index_and_shows_before_and_after(old):
    old.edit("a.py", "    if x == small_1", "    if x < 0:\n        return 0\n    if x == small_1")
    old.git("add", "a.py")
    whole = by("name", scan()["functions"])["small"]
    old.write({"a.py": branchy("small", 40)})
    (function,) = scan("--staged")["functions"]
    assert (function["before"]["metrics"]["cyclomatic"], function["metrics"]["cyclomatic"]) == (3, 4)
    assert function["risk"] == whole["risk"] != function["before"]["risk"]
    assert "complexity 3 → 4" in run("scan", "--staged", "--top", 0).stdout
    assert "| 3 → 4 |" in run("scan", "--staged", "--top", 0, "--format", "markdown").stdout


def test_diff_compares_with_the_merge_base_and_marks_a_changed_line(old):
    old.git("switch", "-qc", "topic")
    old.edit("a.py", "    if x == tangle_9:", "    if x and a and b and c and d and e and f:")
    old.commit("Grow")
    old.git("switch", "-q", "trunk")
    old.commit("Simplify", {"b.py": SMALL})
    old.git("switch", "-q", "topic")
    report = scan("--diff", "trunk", "--select", "complexity")
    assert [function["name"] for function in report["functions"]] == ["tangle"]
    assert report["functions"][0]["risk"] == by("name", scan()["functions"])["tangle"]["risk"]
    (finding,) = report["findings"]
    assert (finding["start_line"], finding["end_line"]) == (28, 28)
    assert finding["message"].endswith("It was 31.")


def test_what_a_merge_brings_in_is_not_its_doing(old):
    old.git("switch", "-qc", "topic")
    old.commit("Add", {"c.py": branchy("theirs", 30)})
    old.git("switch", "-q", "trunk")
    old.git("merge", "--no-ff", "--no-commit", "topic")
    assert found("--staged") == []


def test_reformatting_touches_nothing(old):
    old.write({"b.py": branchy("knot", 40).replace("x += 1", "x += (\n            1\n        )")})
    assert scan("--diff", "HEAD")["functions"] == []


def test_risk_and_history_only_advise_unless_the_config_says_otherwise(old):
    for number in 2, 3, 4:
        old.commit("Fix a wrong step", {"c.py": f"def step(x):\n    return x + {number}\n"})
    old.edit("c.py", "4", "5")
    options = "scan", "--diff", "HEAD", "--fail-on", "note"
    assert "--top 0 also lists 1 note" in run(*options).stdout
    for more in ("--top", 0), ("--select", "refixed-lines"):
        assert "[refixed-lines]" in run(*options, *more).stdout
    assert run(*options).exit_code == 0
    old.write({".codedefect.toml": "rules.refixed-lines.blocks = true"})
    assert run(*options).exit_code == 1


def test_changes_that_cannot_be_found(old, tmp_path):
    assert_one_line(run("scan", "--diff", "nowhere"), "there is no commit nowhere")
    assert_one_line(run("scan", "--diff", "--output=x"), "there is no commit")
    assert_one_line(run("scan", "--diff", "HEAD", "--staged"), "give one of them")
    (tmp_path / "plain").mkdir()
    assert_one_line(run("scan", "--staged", tmp_path / "plain"), "--staged needs git")


def test_an_old_baseline_excuses_no_relapse_and_a_renewed_one_does(old):
    run("baseline")
    old.commit("Accept, and simplify", {"b.py": branchy("knot", 3)})
    old.write({"b.py": branchy("knot", 35)})
    assert found("--diff", "HEAD") == ["complexity knot"]
    run("baseline")
    assert found("--diff", "HEAD") == []


def test_a_baseline_is_sorted_and_a_partial_run_keeps_the_rest(old):
    run("baseline")
    written = (old.path / BASELINE).read_text()
    functions = [(entry["path"], entry["function"]) for entry in json.loads(written)["entries"]]
    assert functions == sorted(functions)
    assert {("a.py", "tangle"), ("b.py", "knot")} <= set(functions)
    run("baseline", "a.py")
    assert (old.path / BASELINE).read_text() == written
    assert found("b.py") == []
    (old.path / "b.py").unlink()
    run("baseline")
    assert "knot" not in (old.path / BASELINE).read_text()


@pytest.mark.parametrize("version", [1, 2])
def test_a_baseline_of_each_format_opens_whatever_weights_wrote_it(old, version):
    stored = (Path(__file__).parent / f"cases/baseline-{version}.json").read_bytes()
    config = "[rules.high-risk-function]\nabove = 0\nblocks = true"
    old.write({BASELINE: b"\xef\xbb\xbf" + stored.replace(b"\n", b"\r\n"), ".codedefect.toml": config})
    old.edit("b.py", "def knot", "def renamed")  # found again by its stored sketch or words
    assert found("--fail-on", "note") == []
    assert scan()["hidden_findings"] == {"in the baseline": 2}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"format_version": 3, "new": 1}', "upgrade to read it"),
        ("<<<<<<< HEAD\n", "run `codedefect baseline`"),
        ('{"format_version": 1, "weights": "", "entries": [{"path": 3}]}', "use a string"),
        ('{"format_version": 2, "weights": "", "entries": [' + DAMAGED_ENTRY + "]}", "`words` of f are damaged"),
        ("[]", "expected a table"),
    ],
)
def test_a_baseline_that_cannot_be_read_is_left_alone(old, text, words):
    old.write({BASELINE: text})
    assert_one_line(run("scan"), words)
    assert_one_line(run("baseline"), words)
    assert (old.path / BASELINE).read_text() == text


def test_a_checkouts_config_cannot_send_the_baseline_elsewhere(old):
    old.write({".codedefect.toml": "baseline = '../elsewhere.json'"})
    assert_one_line(run("baseline"), "leads out of the project")
    assert_one_line(run("scan", "--baseline", "missing.json"), "No such file")


def test_a_change_is_parsed_once_for_scores_and_matching(repo, monkeypatch):
    repo.commit("Start", {"a.py": branchy("parsed_once", 3)})
    repo.edit("a.py", "return x", "return -x")
    parsed, flatten = [], syntax._flatten
    monkeypatch.setattr(syntax, "_flatten", lambda *given: parsed.append(given) or flatten(*given))
    (function,) = scan("--diff", "HEAD", "--jobs", "1", "--no-classify")["functions"]
    assert function["name"] == "parsed_once"
    assert len(parsed) == 2  # the old version and the new
