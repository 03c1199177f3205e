import json
import os
import re

import pytest
from conftest import branchy, readable, run

from codedefect.base.wording import amount

CONFIG = "[rules.big-file]\nscope = 'file'\nmetric = 'lines'\nabove = 50\n[rules.long-function]\nabove = 50"
SELECT = "--select", "complexity,big-file,long-function"


@pytest.fixture
def project(repo):
    source = f"{branchy('first', 30)}\n\n{branchy('last', 31)}".rstrip()
    repo.commit("Start", {"my lib/é.py": source, ".codedefect.toml": CONFIG})
    return repo


def report(name, *options):
    return run("scan", "--format", name, *SELECT, *options).stdout


def sarif():
    return json.loads(report("sarif"))["runs"][0]


def test_sarif_has_what_github_requires(project):
    log = json.loads(report("sarif"))
    assert (log["version"], len(log["runs"]), "sarif" in log["$schema"]) == ("2.1.0", 1, True)
    assert "automationDetails" not in sarif()
    rules = sarif()["tool"]["driver"]["rules"]
    assert sorted(rule["id"] for rule in rules) == ["big-file", "complexity", "long-function"]
    for rule in rules:
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription"))
        assert rule["help"]["text"]
        assert len(set(rule["properties"]["tags"])) == len(rule["properties"]["tags"])
    for result in sarif()["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert result["message"]["text"]
        assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20lib/%C3%A9.py"


def test_sarif_regions_start_at_1_and_end_within_a_file_that_has_no_final_newline(project):
    regions = [(x["ruleId"], *x["locations"][0]["physicalLocation"]["region"].values()) for x in sarif()["results"]]
    assert [region for region in regions if region[0] != "long-function"] == [
        ("big-file", 1, 1, 128, 13),
        ("complexity", 1, 1, 62, 13),
        ("complexity", 65, 1, 128, 13),
    ]


def test_fingerprints_differ_between_findings_and_survive_edits(project):
    def fingerprints():
        of_sarif = [result["partialFingerprints"]["primaryLocationLineHash"] for result in sarif()["results"]]
        return of_sarif, [item["fingerprint"] for item in json.loads(report("gitlab"))]

    before = fingerprints()
    assert [len(set(each)) for each in before] == [5, 5]
    project.edit("my lib/é.py", "def first(x):\n", "import os\n\n\ndef first(x):\n    x = x or 1\n")
    assert fingerprints() == before


def test_sarif_leaves_out_what_a_comment_ignores_and_is_valid_when_empty(project):
    project.write({"my lib/é.py": f"# codedefect: ignore[complexity, long-function, big-file]\n{branchy('f', 30)}"})
    assert sarif()["results"] == []
    assert (report("github"), json.loads(report("gitlab"))) == ("", [])


def test_gitlab_and_github(project):
    item = json.loads(report("gitlab"))[-2]
    assert (item["check_name"], item["severity"]) == ("complexity", "minor")
    assert item["location"] == {"path": "my lib/é.py", "lines": {"begin": 65}}
    assert report("github").splitlines()[-2] == (
        "::warning file=my lib/é.py,line=65,endLine=128,title=codedefect complexity"
        "::last has a cyclomatic complexity of 32 (limit 30)."
    )


def test_findings_on_one_function_are_one_item(project):
    assert report("table").partition("Findings\n")[2].splitlines()[2:5] == [
        "  my lib/é.py:1  first",
        "    warning  first has a cyclomatic complexity of 31 (limit 30).  [complexity]",
        "    warning  first has 62 lines of code (limit 50).  [long-function]",
    ]
    assert report("markdown").count("| `my lib/é.py:65` | **warning**") == 1


def test_colour_only_where_it_is_wanted(project, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    plain = report("table")
    assert "\x1b" not in plain
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert re.sub(r"\x1b\[\d+m", "", coloured := report("table")) == plain != coloured
    monkeypatch.setenv("NO_COLOR", "1")
    assert report("table") == plain


def test_a_narrow_terminal_loses_no_word(project, monkeypatch):
    wide = report("table")
    monkeypatch.setenv("COLUMNS", "44")
    narrow = report("table")
    assert narrow.split() == wide.split()
    assert max(map(len, narrow.splitlines())) <= 44


def test_a_hostile_path_stays_text(project):
    path = "a\x1b[31m\n::error::x,`|<b>[y](z){0}.py"
    project.write({path: branchy("f", 30)})
    for name in "table", "markdown", "github", "sarif", "gitlab":
        assert "\x1b" not in report(name)
        assert "\n::error" not in report(name)
    assert "file=a\\x1b[31m%0A%3A%3Aerror%3A%3Ax%2C`" in report("github")
    assert "`` a\\x1b[31m\\n::error::x,`\\|<b>[y](z){0}.py ``" in report("markdown")
    assert "\\<b\\>\\[y\\](z)" in report("markdown")
    assert "\\[y\\](z){{0}}" in sarif()["results"][0]["message"]["text"]
    assert path in [file["path"] for file in json.loads(report("json"))["files"]]


def test_output_goes_to_a_file_or_a_device(project):
    assert report("json", "--output", "out.json") == report("json", "--output", os.devnull) == ""
    assert (project.path / "out.json").read_text() == report("json")
    assert not list(project.path.glob(".out*"))


def test_an_amount_has_no_idle_decimals():
    assert [amount(value) for value in (2.999, 0.001, 2.5, 10.001, 1234.5)] == ["3", "0", "2.5", "10", "1,234"]


def test_sarif_keeps_the_most_severe_results_that_github_takes(repo, monkeypatch):
    monkeypatch.setattr("codedefect.reports.sarif.MAX_RESULTS", 2)
    rules = "select = ['complexity', 'any']\nrules.any = {metric = 'lines', above = 0, level = 'note'}"
    repo.write({"a.py": branchy("small", 1) + branchy("f", 30) + branchy("g", 30), ".codedefect.toml": rules})
    result = run("scan", "--format", "sarif")
    (report,) = json.loads(result.stdout)["runs"]
    assert [each["ruleId"] for each in report["results"]] == ["complexity"] * 2
    assert "leaves out the 3 least severe" in result.stderr
    assert "leaves out the 3 least severe" in str(report["invocations"])


def test_concise_has_one_line_for_each_finding_and_function(project):
    lines = report("concise", "--top", 1).splitlines()
    assert "my lib/é.py:65:1: warning: last has a cyclomatic complexity of 32 (limit 30). [complexity]" in lines
    assert len(lines) == 6
    assert re.fullmatch(r"my lib/é.py:\d+:1: note: The chance of a bug fix to \w+ .* is \d+%: .*branches.*", lines[-1])


def test_help_cuts_no_sentence_off(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    commands = run("--help").stdout.partition("Commands:")[2]
    assert "..." not in commands and all(line.endswith(".") for line in commands.strip().splitlines())


@pytest.fixture
def uneven(repo):
    """One function of `core/net` gets every fix."""
    calm = {f"lib/m{n}.py": "".join(branchy(f"f{n}_{k}", 1) for k in range(25)) for n in range(4)}
    repo.commit("Start", calm | {"core/net/wire.py": branchy("send", 20), ".codedefect.toml": CONFIG})
    for number in range(20):
        repo.edit("core/net/wire.py", f"send_{number}:", f"send_{number} + 1:")
        repo.last_fix = repo.commit(f"Fix a lost packet {number}")
    return repo


@pytest.mark.parametrize("name", ["table", "markdown", "html"])
def test_a_report_opens_with_where_the_fixes_are(uneven, name):
    files = json.loads(report("json"))["files"]
    share = files[0]["expected_fixes"] / sum(file["expected_fixes"] for file in files)
    assert f"1 folder holds {share:.0%} of the expected fixes in 10% of the code: core/net/." in readable(report(name))


def test_a_saturated_chance_has_its_expected_fixes_beside_it_and_the_last_fix_below(uneven):
    top = json.loads(report("json"))["files"][0]
    assert top["risk"] > 0.9 and top["latest_fix"]["commit"] == uneven.last_fix
    assert re.search(rf"% +{top['expected_fixes']:.1f}  core/net/wire.py", report("table"))
    assert f"last known fix: {uneven.last_fix[:10]} 2018-02-09 Fix a lost packet 19" in report("table")
    assert f"% | {top['expected_fixes']:.1f} | `core/net/wire.py`" in report("markdown")
