"""The rules' own examples, the config that tunes them, and comments that silence them."""

import tomllib
from pathlib import Path

import pytest
from conftest import assert_one_line, branchy, found, run, scan

from codedefect.records.rules import built_in_rules, rule_files

EXAMPLES = [
    pytest.param(path.stem, example, id=f"{path.stem}: {example['about']}")
    for path in rule_files()
    for example in tomllib.loads(path.read_text())["examples"]
]
COMPLEX = branchy("tangle", 30)


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_a_rules_example(repo, rule, example):
    """`code` is committed, its last number is corrected `fixes` times, with `partner`, and then `edit` is staged.

    Before that, `others` commit elsewhere, some days apart. `coverage` is a report.
    """
    path, code = example.get("path", "example.py"), example["code"]
    if "limit" in example:
        side = "above" if built_in_rules()[rule].below is None else "below"
        repo.write({".codedefect.toml": f"rules.{rule}.{side} = {example['limit']}"})
    for number in range(example.get("fixes", 0) + 1):
        partner = {example["partner"]: f"limit = {number}\n"} if "partner" in example else {}
        repo.commit("Fix a wrong limit" if number else "Start", {path: code.replace(", 0)", f", {number})"), **partner})
    for number in range(others["people"] if (others := example.get("others")) else 0):
        repo.commit("Add a module", {f"other{number}.py": "x = 1\n"}, days=others["days"], author=f"other{number}")
    if "coverage" in example:
        repo.write({"lcov.info": example["coverage"], ".codedefect.toml": "coverage = ['lcov.info']"})
    if "edit" in example:
        repo.edit(path, *example["edit"])
        repo.git("add", "-A")
    assert bool(scan("--select", rule, *["--staged"] * ("edit" in example))["findings"]) == example["flagged"]


def test_every_rule_explains_itself_and_has_examples_on_both_sides():
    assert [path.stem for path in rule_files()] == list(built_in_rules())
    for rule in built_in_rules().values():
        assert all((rule.why, rule.advice, rule.false_alarms))
        assert {case.values[1]["flagged"] for case in EXAMPLES if case.values[0] == rule.id} == {True, False}


def test_the_rules_command_and_the_docs_page(repo):
    assert len(run("rules").stdout.splitlines()) == len(built_in_rules())
    assert "False alarms" in run("rules", "complexity").stdout
    assert_one_line(run("rules", "complexty"), "did you mean `complexity`?")
    assert run("rules", "--format", "markdown").stdout == (Path(__file__).parents[1] / "docs/rules.md").read_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", b"[tool.codedefect.rules.complexity]\nabove = 40\n"),
        (".codedefect.toml", b"[rules.complexity]\nabove = 40\n"),
        (".codedefect.toml", b"[tool.codedefect]\nignore = ['complexity']\n"),
        (".codedefect.toml", b"\xef\xbb\xbfselect = ['deep-nesting']\r\n"),
        (".codedefect.toml", "exclude = ['lib/']".encode("utf-16")),
        (".codedefect.toml", b"include = ['app/**']"),
        (".codedefect.toml", b"[[overrides]]\npaths = ['./lib']\nignore = ['complexity']"),
        (".codedefect.toml", b"[[overrides]]\npaths = ['lib/*.py']\nrules.complexity.above = 40"),
    ],
)
def test_ways_to_configure_a_finding_away(repo, monkeypatch, name, text):
    repo.write({"lib/a.py": COMPLEX})
    monkeypatch.chdir("lib")
    assert found() == ["complexity tangle"]
    repo.write({name: text})
    assert found() == []


def test_an_override_is_for_its_paths_alone(repo):
    config = "[[overrides]]\npaths = ['old/']\nrules.complexity.level = 'note'"
    repo.write({"old/a.py": COMPLEX, "new/a.py": COMPLEX, ".codedefect.toml": config})
    levels = {finding["path"]: finding["level"] for finding in scan("--select", "complexity")["findings"]}
    assert levels == {"new/a.py": "warning", "old/a.py": "note"}


def test_flags_win(repo):
    repo.write({"a.py": COMPLEX, ".codedefect.toml": "ignore = ['complexity']\nfail-on = 'warning'", "other.toml": ""})
    assert (
        found("--select", "complexity,deep-nesting", "--fail-on", "error")
        == found("--config", "other.toml")
        == ["complexity tangle"]
    )
    assert run("scan", "--select", "complexity").exit_code == 1
    assert run("scan", "--select", "complexity", "--fail-on", "error").exit_code == 0
    repo.write({"b.py": "x = 1"})
    assert found("--select", "complexity", "--exclude", "a.py") == []


def test_a_rule_of_ones_own(repo):
    rule = "[rules.big-file]\nscope = 'file'\nmetric = 'lines'\nabove = 3\nlevel = 'error'\nmessage = '{value} {x.y}'"
    repo.write({"a.py": branchy("f", 1), "b.py": "x = 1\n", ".codedefect.toml": rule})
    (finding,) = scan()["findings"]
    assert (finding["rule"], finding["path"], finding["message"]) == ("big-file", "a.py", "4 {x.y}")
    assert run("scan", "--fail-on", "error").exit_code == 1
    assert "big-file" in run("rules").stdout


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exlude = []", "unknown key `exlude`; did you mean `exclude`?"),
        ("rules.complexity.abov = 3", "did you mean `above`?"),
        ("rules.complexty.above = 3", "did you mean `complexity`?"),
        ("select = ['nesting']", "did you mean `deep-nesting`?"),
        ("rules.mine = { metric = 'line', above = 3 }", "did you mean `lines`?"),
        ("rules.mine = { metric = 'lines' }", "give a limit"),
        ("rules.complexity = 3", "expected a table"),
        ("rules.complexity.below = 3", "this one takes `above`"),
        ("rules.high-risk-file.above = 7", "use a value from 0 to 1"),
        ("exclude = 'build'", "use a list of strings"),
        ("fix-pattern = '('", "not a regular expression"),
        ("[[overrides]]\nignore = []", "`paths` is missing"),
        ("exclude = [", "Invalid"),
    ],
)
def test_a_broken_config_names_its_file_and_writes_no_report(repo, text, words):
    repo.write({".codedefect.toml": text})
    result = run("scan", "--format", "sarif", "--output", "out.sarif")
    assert_one_line(result, words)
    assert ".codedefect.toml" in result.stderr
    assert not (repo.path / "out.sarif").exists()


@pytest.mark.parametrize(
    ("source", "is_silenced"),
    [
        (COMPLEX.replace(":", ":  # codedefect: ignore[deep-nesting, complexity]", 1), True),
        (f"# codedefect: ignore[complexity] it mirrors the spec\n@cached\n{COMPLEX}", True),
        (COMPLEX.replace("    return", "    # codedefect: ignore[complexity]\n    return"), True),
        (COMPLEX.replace(":", ":  # codedefect: ignore[deep-nesting]", 1), False),
        (COMPLEX.replace("return x", "return '# codedefect: ignore[complexity]'"), False),
        (f"def other():  # codedefect: ignore[complexity]\n    pass\n{COMPLEX}", False),
    ],
    ids=["on its line", "above", "inside", "another rule", "in a string", "another function"],
)
def test_ignore_comments(repo, source, is_silenced):
    repo.write({"a.py": source})
    assert found() == ([] if is_silenced else ["complexity tangle"])
    assert ("1 ignored by a comment" in run("scan").stdout) == is_silenced


def test_an_ignore_comment_in_java_and_a_misspelt_one(repo):
    body = "if (x > 0) x--;\n" * 30
    repo.write({"A.java": f"class A {{\n/* codedefect: ignore[complexity] */\n@Override\nvoid f(int x) {{\n{body}}}}}"})
    assert found() == []
    repo.edit("A.java", "complexity", "complexty")
    assert found() == ["complexity A.f"]
    assert "did you mean `complexity`?" in run("scan").stderr
