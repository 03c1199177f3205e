"""The verdict on a change, its spots, and its short report."""

import json
import os
import shutil

import numpy as np
import pytest
from conftest import Repo, branchy, run, scan
from hypothesis import given
from hypothesis import strategies as st

from codedefect.review.spots import MAX_LINES, stretches

PARSER = """\
def parse(text, limit):
    header, _, body = text.partition(":")
    if len(body) > limit:
        raise ValueError(header)
    fields = body.strip().split(",")
    return header, fields


def join(fields):
    cleaned = [field.strip() for field in fields]
    return ",".join(cleaned)
"""


def feature(count):
    """Functions whose lines all differ."""
    return "".join(
        f"def step_{n}(order, stock):\n"
        f"    if order.items[{n}] and stock.level(order.sku_{n}) {'<>'[n % 2]} {n}{' + 1' * (n % 5)}:\n"
        f"        stock.reserve_{n}(order.sku{', order.size' * (n % 4)})\n"
        f"    return order.total_{n}{'.round()' * (n % 3)}\n\n\n"
        for n in range(count)
    )


@pytest.fixture(scope="module")
def busy_template(tmp_path_factory):
    """Thirty small changes. The last two fix the check on `limit`."""
    repo = Repo(tmp_path_factory.mktemp("busy"))
    repo.commit("Start", {"parser.py": PARSER, "tests/test_parser.py": "def test_it():\n    assert True\n"})
    for number in range(28):
        repo.commit(f"Add rule {number}", {f"rules/r{number}.py": branchy(f"rule{number}", 1 + number % 4)})
    repo.fixes = []
    for old, new in ("> limit", ">= limit"), (">= limit", "> limit + 1"):
        repo.edit("parser.py", old, new)
        repo.fixes.insert(0, repo.commit("Fix a wrong limit")[:10])
    return repo


@pytest.fixture
def busy(busy_template, repo):
    shutil.copytree(busy_template.path, repo.path, dirs_exist_ok=True)
    repo.day, repo.fixes = busy_template.day, busy_template.fixes
    return repo


def staged(repo, files=None, *options):
    repo.write(files or {})
    repo.git("add", "-A")
    return scan("--staged", *options)["change"]


def covered(change):
    return sorted((x["path"], line) for x in change["spots"] for line in range(x["start_line"], x["end_line"] + 1))


def test_a_large_change_outranks_a_small_one_and_the_recent_ones(busy):
    small = staged(busy, {"parser.py": PARSER.replace("> limit", "> limit + 1").replace('",".join', '";".join')})
    large = staged(busy, {"orders.py": feature(50)})
    assert 0 < 3 * small["risk"] < large["risk"] < 1
    assert small["percentile"] < 90 < large["percentile"] <= 99
    assert large["reasons"] == ["adds or edits 201 lines of code in 2 files", "changes no test code"]


def test_spots_cover_each_added_line_of_code_once_densest_first(busy):
    change = staged(busy, {"orders.py": f'"""Orders."""\nLIMIT = 3\n# A comment.\n\n\n\n{feature(3)}'})
    code = [2, *(start + offset for start in (7, 13, 19) for offset in range(4))]
    assert covered(change) == [("orders.py", line) for line in code]
    densities = [spot["density"] for spot in change["spots"]]
    assert densities == sorted(densities, reverse=True)
    assert all(spot["reasons"] for spot in change["spots"])
    assert {spot["function"] for spot in change["spots"]} == {None, "step_0", "step_1", "step_2"}
    assert staged(busy, {}, "--top", 2)["spots"] == change["spots"][:2]


def test_reasons_name_the_fixes_of_rewritten_lines(busy):
    busy.edit("parser.py", "len(body) > limit + 1", "body and len(body) > limit + 2")
    change = staged(busy)
    fixed = f"rewrites lines that 2 fixes touched ({', '.join(busy.fixes)})"
    assert change["reasons"] == ["adds or edits 1 line of code in 1 file", "changes no test code", fixed]
    assert [spot["reasons"] for spot in change["spots"]] == [["edited condition with 2 parts", fixed]]
    tested = staged(busy, {"tests/test_more.py": "def test_more():\n    assert 1\n"})
    assert tested["reasons"] == [change["reasons"][0], fixed]
    assert tested["risk"] <= change["risk"]


def test_a_test_inside_a_rust_file_counts_as_one(repo):
    code = "fn one() -> u8 {\n    1\n}\n#[test]\nfn t() {\n    assert_eq!(one(), 1);\n}\n"
    repo.commit("Start", {"lib.rs": code})
    change = staged(repo, {"lib.rs": code.replace("1", "2")})
    assert change["reasons"] == ["adds or edits 1 line of code in 1 file"]


def test_the_review_is_the_same_before_and_after_the_commit_and_without_the_cache(busy, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "a")  # who will commit, and so is no reviewer
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", "a@example.com")
    busy.edit("parser.py", "limit + 1", "limit + 2")
    before = staged(busy, {"orders.py": feature(5)})
    busy.commit("Fix the limit again")
    assert scan("--diff", "HEAD^")["change"] == before == scan("--diff", "HEAD^", "--no-cache", "--jobs", 1)["change"]


START = PARSER.replace("> limit", "> limit + 1")
FIRST, SECOND = START.split("\n\n\n")
WEIGHTLESS = {
    "a renamed file": {"parser.py": None, "reader.py": START},
    "a renamed variable": {"parser.py": START.replace("body", "payload")},
    "an import": {"parser.py": "from os import (\n    path,\n    sep,\n)\n" + START},
    "swapped functions": {"parser.py": f"{SECOND}\n\n{FIRST}\n"},
    "a function moved to another file": {"parser.py": SECOND, "reader.py": FIRST + "\n"},
    "reformatting": {"parser.py": START.replace('split(",")', "split(\n        ',',\n    )").replace("    ", "  ")},
    "comments": {"parser.py": START.replace("(header)", "(header)  # too long").replace("def join", "# Hm.\ndef join")},
    "a docstring": {"parser.py": START.replace("limit):\n", 'limit):\n    """Split it,\n    at the colon."""\n')},
    "a generated file": {"api.py": "# Code generated by protoc. DO NOT EDIT.\n" + feature(20)},
    "a test": {"tests/test_orders.py": feature(20)},
    "a removal": {"parser.py": SECOND},
}


@pytest.mark.parametrize("files", WEIGHTLESS.values(), ids=WEIGHTLESS)
def test_what_weighs_nothing(busy, files):
    for path in [path for path, text in files.items() if text is None]:
        busy.git("rm", "-q", path)
    change = staged(busy, {path: text for path, text in files.items() if text})
    assert (change["risk"], change["percentile"], change["spots"]) == (0, 0, [])
    assert run("scan", "--staged").stdout.count("\n") == 1
    assert run("hook").output == ""


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (".strip()", ".lstrip()", [5, 10]),  # twice, but declared nowhere
        ("header, _, body", "body, _, header", [2]),
        ("    fields = body", "    parts = body", [5]),  # its use is left behind
        ("    fields = body", "        fields = body", [5]),
        ('partition(":")', 'partition(": ")', [2]),
    ],
)
def test_what_only_looks_like_a_rename_or_like_layout(busy, old, new, lines):
    assert covered(staged(busy, {"parser.py": START.replace(old, new)})) == [("parser.py", line) for line in lines]


def test_a_function_that_is_renamed_with_its_calls_in_other_files_weighs_nothing(repo):
    files = {"parser.py": PARSER, "main.py": "import parser\n\nprint(parser.parse(input(), 80))\n"}
    repo.commit("Start", files)
    assert staged(repo, {path: text.replace("parse(", "read(") for path, text in files.items()})["risk"] == 0


@pytest.mark.parametrize(
    ("name", "code", "old", "new", "weighs"),
    [
        ("a.py", 'def f(rows):\n    return f"{len(rows)} of {rows.total:>4}"\n', "rows", "items", False),
        ("a.js", "function f(rows) {\n  return `it's ${1 + rows.size}`;\n}\n", "rows", "items", False),
        ("a.py", 'def f(rows):\n    return f"{len(rows)} rows"\n', "rows", "items", True),
        ("a.kt", 'val logging = "org.slf4j:slf4j-api:2.0"\n', "2.0", "2.1-RC1", False),
        ("a.py", 'AGENT = "client/v1.2.3 (linux)"\n', "1.2.3", "1.3.0", False),
        ("a.kt", 'val logging = "org.slf4j:slf4j-api:2.0"\n', "-api", "-nop", True),
        ("a.py", 'HOST = "10.0.0.1"\n', "0.1", "0.2", True),
        ("a.py", 'LIMIT = "timeout:1.5"\n', "1.5", "2.5", True),
    ],
)
def test_names_and_versions_within_strings(repo, name, code, old, new, weighs):
    repo.commit("Start", {name: code})
    assert (staged(repo, {name: code.replace(old, new)})["risk"] > 0) == weighs


def test_a_semicolon_is_logic_and_a_slash_in_a_string_is_no_comment(repo):
    code = 'void f(int x) {\n  if (x);\n    g(x);\n  h(x);\n  get("http://a");\n}\n'
    repo.commit("Start", {"a.c": code})
    change = staged(repo, {"a.c": code.replace("if (x);", "if (x)").replace("//a", "//b")})
    assert change["reasons"][0] == "adds or edits 2 lines of code in 1 file"


def test_an_edit_within_moved_code_is_found(busy):
    change = staged(busy, {"parser.py": SECOND, "reader.py": FIRST.replace("return header,", "return body,") + "\n"})
    assert covered(change) == [("reader.py", 6)]


def test_a_merge_is_reviewed_for_what_neither_side_has(busy):
    busy.git("switch", "-qc", "topic")
    busy.commit("Add", {"parser.py": START.replace("partition", "rpartition"), "orders.py": feature(9)})
    busy.git("switch", "-q", "trunk")
    busy.commit("Change", {"parser.py": START.replace("return header, fields", "return header, fields[1:]")})
    busy.git("merge", "--no-commit", "topic")
    busy.edit("parser.py", "ValueError", "KeyError")
    assert covered(staged(busy)) == [("parser.py", 4)]


def test_spots_in_a_component_have_the_files_own_lines(repo):
    page = "<template>\n  <p>Hi</p>\n</template>\n\n<script>\nfunction f(a) {\n  return a + 1;\n}\n</script>\n"
    repo.commit("Start", {"App.vue": page})
    assert covered(staged(repo, {"App.vue": page.replace("a + 1", "a * 2")})) == [("App.vue", 7)]


def test_without_enough_history_there_is_a_risk_and_no_percentile(busy, tmp_path):
    without = staged(busy, {"orders.py": feature(9)}, "--no-history")
    first = Repo(tmp_path / "first")
    first.write({"orders.py": feature(9), "run.sh": "echo 1\n"})
    for change in without, staged(first, {}, first.path):
        assert change["percentile"] is None
        assert 0 < change["risk"] < 1


def test_the_short_report_has_the_verdict_then_findings_then_spots(busy):
    change = staged(busy, {"orders.py": feature(50), "router.py": branchy("route", 31)})
    verdict = f"Riskier than {change['percentile']}%"
    for form, findings in ("table", "\nFindings\n"), ("markdown", "### Findings"), ("github", "codedefect complexity"):
        report = run("scan", "--staged", "--format", form).stdout
        assert report.index(verdict) < report.index(findings) < report.index("Read first")
    table = run("scan", "--staged").stdout
    assert table.count(" | ") == 5
    assert "Touched functions" not in table
    assert "Touched functions" in run("scan", "--staged", "--top", 0).stdout
    shown, folded = run("scan", "--staged", "--format", "markdown").stdout.split("<details>")
    assert "Touched functions" in folded
    assert "Touched functions" not in shown


def test_a_harmless_change_gets_one_line_and_no_word_from_the_hook(busy):
    staged(busy, {"rules/r0.py": branchy("rule0", 1) + "SIZE = 2\n"})
    for form in "table", "markdown", "github":
        (line,) = run("scan", "--staged", "--format", form).stdout.splitlines()
        assert "Low risk" in line
    assert run("hook").output == ""


def test_the_advisory_hook_speaks_of_a_change_that_stands_out_and_a_gate_that_passes_does_not(busy):
    staged(busy, {"orders.py": feature(50)})
    advice, gate = run("hook"), run("hook", "--gate")
    assert (advice.exit_code, gate.exit_code, gate.output) == (0, 0, "")
    assert advice.stdout.startswith("Riskier than")
    assert "orders.py:" in advice.stdout


def test_quoted_source_stays_text(busy):
    hostile = 'send(order.items[0], "\x1b[2J`</details>@all ::error::x")\n'
    staged(busy, {"orders.py": hostile})
    assert "\\x1b[2J" in run("scan", "--staged", "--top", 1).stdout
    markdown = run("scan", "--staged", "--top", 1, "--format", "markdown").stdout
    assert '`` send(order.items[0], "\\x1b[2J`</details>@all ::error::x") ``' in markdown


def test_a_file_that_was_only_saved_again_is_no_edit(busy):
    os.utime(busy.path / "parser.py", (0, 0))
    assert run("scan", "--diff", "HEAD").stdout == "No new code to review: the change edits no source file.\n"


def test_a_full_scan_has_no_verdict(busy):
    assert "change" not in json.loads(run("scan", "--format", "json").stdout)


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 2), st.floats(0.01, 1)), min_size=1, max_size=40))
def test_stretches_are_short_stay_in_one_unit_and_cover_each_line_once(lines):
    gaps, units, density = map(np.array, zip(*lines, strict=True))
    numbers = gaps.cumsum()
    parts = stretches(numbers, units, density)
    assert sorted(line for part in parts for line in range(part.start, part.stop)) == list(range(len(lines)))
    assert all(len(set(units[part])) == 1 and np.ptp(numbers[part]) < MAX_LINES for part in parts)
    assert density[parts[0]].max() == density.max()


@pytest.mark.parametrize(
    ("files", "arguments", "reason"),
    [
        ({"parser.py": None}, [], "removes code, which is not rated"),
        ({"parser.py": START.replace("    fields = b", "    # fields = b")}, [], "removes code, which is not rated"),
        (WEIGHTLESS["a function moved to another file"], [], "only moves or renames code, or edits its comments"),
        (WEIGHTLESS["a renamed variable"], [], "only moves or renames code"),
        ({"tests/test_parser.py": None}, [], "touches no product code"),
        ({}, [], "has no staged source file"),
        ({"orders.py": feature(1)}, ["rules"], "touches no product code within the scanned paths"),
        ({"orders.py": feature(1), "rules/r.py": "X = 1"}, ["rules"], "adds or edits 1 line of code in 1 file within"),
    ],
)
def test_the_verdict_says_what_it_did_not_rate(busy, files, arguments, reason):
    for path in [path for path, text in files.items() if text is None]:
        busy.git("rm", "-q", path)
    assert staged(busy, {path: text for path, text in files.items() if text}, *arguments)["reasons"][0].startswith(
        reason
    )


@pytest.mark.parametrize(
    ("name", "code", "old", "new", "reason"),
    [
        ("a.py", "get(\n    url,\n    retries=1,\n)\n", "=1", "=2", "edited argument or item"),
        ("a.py", "if (\n    a\n    and b\n):\n    pass\n", "and b", "and not b", "edited part of the condition"),
        ("a.py", "def f(a):\n    return a\n", "f(a)", "f(a, b)", "edited signature"),
        ("a.js", "const f = (a) =>\n  a.size > 1;\n", "> 1", "> 2", "edited comparison"),
        ("a.py", "x = 1\n", "x = 1", "print(total)", "new call"),
        ("a.py", "class Reader(Base):\n    size = 1\n", "(Base)", "(Base, Other)", "edited type declaration"),
        ("A.java", "class A { void f() {\ntry (var in = open(1)) {\ng();\n}\n} }\n", "(1)", "(2)", "edited try block"),
    ],
)
def test_a_spot_says_what_its_line_is(repo, name, code, old, new, reason):
    repo.commit("Start", {name: code})
    assert [spot["reasons"][0] for spot in staged(repo, {name: code.replace(old, new)})["spots"]] == [reason]


def test_a_file_whose_code_is_no_statement(repo):
    repo.commit("Start", {"a.py": "A = 1\n"})
    assert staged(repo, {"lib.rs": "#![no_std]\n#[cfg(test)]\nmod tests {\n    fn t() {}\n}\n"})["spots"]


@pytest.mark.parametrize(
    ("config", "is_shown"),
    [
        ("", False),
        ('select = ["refixed-lines"]', True),
        ('rules.refixed-lines.level = "warning"', True),
        ('[[overrides]]\npaths = ["parser.py"]\nrules.refixed-lines.level = "warning"', True),
    ],
)
def test_a_hook_prints_a_note_on_past_fixes_only_on_request(busy, config, is_shown):
    staged(busy, {"parser.py": START.replace("limit + 1", "limit + 2"), ".codedefect.toml": config})
    assert ("that 2 bug fixes have touched" in run("hook").stdout) == is_shown
