"""Reading coverage reports, matching their paths, and what scans, reviews and `explain` make of them."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import assert_one_line, branchy, by, run, scan

from codedefect.coverage.paths import match_paths

CASES = Path(__file__).parent / "cases/coverage"
REPORTS = [
    (file.parent.name, report, missed)
    for file in sorted(CASES.glob("*/expected.json"))
    for report, missed in json.loads(file.read_text()).items()
]
SOURCE = """\
def tested(x):
    return x + 1


def untested(x):
    total = compute(
        x,
        x * 2,
    )
    # a comment
    return total
"""


def lcov(path="a.py", **hits):
    return f"SF:{path}\n" + "".join(f"DA:{line[1:]},{count}\n" for line, count in hits.items()) + "end_of_record\n"


LCOV = lcov(_1=1, _2=1, _5=1, _6=0, _11=0)


def uncovered(*arguments):
    files = scan("--no-classify", *arguments)["files"]
    ranges = {file["path"]: file["coverage"]["uncovered_ranges"] for file in files if file["coverage"]}
    return {path: [line for first, last in each for line in range(first, last + 1)] for path, each in ranges.items()}


def case(repo, name, folder="."):
    shutil.copytree(CASES / name, repo.path / folder, dirs_exist_ok=True)


@pytest.mark.parametrize(("name", "report", "missed"), REPORTS, ids=[f"{x[0]}-{x[1]}" for x in REPORTS])
def test_real_reports_give_the_lines_that_their_tools_show(repo, name, report, missed):
    case(repo, name, "services/shop")
    expected = {f"services/shop/{path}": lines for path, lines in missed.items() if lines}
    file = repo.path / "services/shop" / report
    assert uncovered("--coverage", file) == expected

    text = file.read_text().replace("/builds/shop", "D:\\a\\shop")
    file.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert uncovered("--coverage", file) == expected

    file.write_text(text[: text.rindex("0", 0, len(text) * 2 // 3) - 1])
    assert_one_line(run("scan", "--coverage", file), "it is cut off")


@pytest.mark.parametrize(("name", "report", "missed"), REPORTS, ids=[f"{x[0]}-{x[1]}" for x in REPORTS])
def test_a_report_of_another_version_is_not_used_for_that_file(repo, name, report, missed):
    case(repo, name)
    *_, path = (path for path, lines in missed.items() if lines)
    repo.write({path: b"\n\n" + (repo.path / path).read_bytes()})
    result = run("scan", "--coverage", report, "--format", "json", "--no-classify")
    files = by("path", json.loads(result.stdout)["files"])
    assert [name for name in missed if missed[name] and not files[name]["coverage"]] == [path]
    assert f"is for another version of {path} (" in result.stderr


@pytest.mark.parametrize(
    ("names", "paths", "expected"),
    [
        (["C:\\ci\\app\\src\\a.py"], ["src/a.py", "a.py"], ["src/a.py"]),
        (["/ci/app/x.py", "/ci/app/y.py"], ["x.py", "y.py", "app/x.py"], ["x.py", "y.py"]),
        (["com/x/A.java"], ["core/src/main/java/com/x/A.java", "A.java"], ["core/src/main/java/com/x/A.java"]),
        (["/venv/site-packages/shop/a.py"], ["src/shop/a.py", "a.py"], ["src/shop/a.py"]),
        (["/ci/src/a.c", "/ci/src/b.c", "/usr/include/u.h"], ["src/a.c", "src/b.c", "src/u.h"], ["src/a.c", "src/b.c"]),
        (["/ci/lib/u.js", "/ci/lib/v.js", "/ci/dep/u.js"], ["lib/u.js", "lib/v.js"], ["lib/u.js", "lib/v.js"]),
        ([f"/other/{name}.py" for name in "uvwxyz"], ["shop/u.py"], []),
        (["src/index.js"], ["one/src/index.js", "two/src/index.js"], ["two/src/index.js"]),  # beside the report
        (["src/index.js"], ["one/src/index.js", "three/src/index.js"], []),
        (["u.py", "v.py"], ["one/u.py", "one/v.py", "two/u.py"], ["two/u.py", "one/v.py"]),
        (["./lib/../lib/a.rb"], ["lib/a.rb"], ["lib/a.rb"]),
    ],
)
def test_names_are_matched_to_paths(names, paths, expected):
    assert list(match_paths(names, [], paths, "two/coverage/lcov.info").paths.values()) == expected


@pytest.fixture
def project(repo):
    repo.commit("Start", {"a.py": SOURCE, "b.py": branchy("unknown", 9), "lcov.info": LCOV})
    return repo


def test_untested_fixes_take_in_whole_statements_and_a_file_in_no_report_is_unknown(project):
    report = scan("--coverage", "lcov.info", "--sort", "untested")
    untested, tested, unknown = report["functions"]
    header, *body = untested["blocks"]
    assert untested["coverage"] == {
        "lines": 3,
        "uncovered": 2,
        "uncovered_ranges": [[6, 6], [11, 11]],
        "untested_fixes": pytest.approx(4 * body[0]["density"] + body[1]["density"], rel=1e-3),
    }
    assert untested["coverage"]["untested_fixes"] == pytest.approx(untested["expected_fixes"] - header["density"], 1e-3)
    assert (tested["coverage"]["untested_fixes"], unknown["coverage"]) == (0, None)
    assert report["files"][0]["coverage"]["untested_fixes"] == untested["coverage"]["untested_fixes"]
    result = run("scan", "--coverage", "lcov.info", "--sort", "untested")
    assert "Covering the 2 lines of the 1 function below would put tests on 100%" in result.stdout
    assert "2 of 3 lines untested: 6-11" in result.stdout and "unknown" not in result.stdout
    assert "lcov.info names 1 file, of which 1 matched" in result.stderr


def test_a_line_that_any_report_ran_is_covered(project):
    project.write({"more.info": lcov(_2=0, _6=3)})
    assert uncovered("--coverage", "lcov.info", "--coverage", "more.info") == {"a.py": [11]}


def test_a_report_in_the_config_may_be_missing_but_not_outside(project):
    project.write({".codedefect.toml": "coverage = ['lcov.info', 'gone.xml']"})
    assert uncovered() == {"a.py": [6, 11]}
    assert "did not use the coverage report gone.xml: No such file" in run("scan").stderr
    project.write({".codedefect.toml": "coverage = ['../lcov.info']"})
    assert_one_line(run("scan"), "leads out of the project")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (lcov("other/thing.py", _1=1), "none of the files that it names matches"),
        ("", "it is empty"),
        ("SQLite format 3\0", "`coverage xml`"),
        ("<html></html>", "it is XML, but not"),
        ('{"a.js": {"s": {}}}', "not coverage.py's"),
        ('<!DOCTYPE c [<!ENTITY x SYSTEM "a.py">]><coverage>&x;</coverage>', "declares XML entities"),
        ('<coverage><class filename="a.py"><line hits="0"/></class></coverage>', "has no `number`"),
    ],
)
def test_a_report_that_cannot_be_used_is_refused_with_the_cause(project, text, words):
    project.write({"report": text})
    assert_one_line(run("scan", "--coverage", "report"), words)


def test_xml_attributes_may_stand_in_any_order_and_quotes(project):
    project.write({"R&D.py": SOURCE})
    lines = "<line\n hits='0' number='6'/><!-- <line number='2' hits='0'/> --><line number='11' hits='12'/>"
    project.write({"report": f"<coverage><class filename='R&amp;D.py'><lines>{lines}</lines></class></coverage>"})
    assert uncovered("--coverage", "report") == {"R&D.py": [6]}


def test_a_report_is_not_used_for_a_file_that_was_edited_after_it(project):
    os.utime("lcov.info", (1e9, 1e9))
    assert uncovered("--coverage", "lcov.info") == {"a.py": [6, 11]}  # as in a fresh checkout
    project.edit("a.py", "x + 1", "x + 2")
    assert uncovered("--coverage", "lcov.info") == {}
    assert "a.py (it was edited after the report was written)" in run("scan", "--coverage", "lcov.info").stderr


def test_several_reports_by_a_pattern(project):
    project.write({"more.info": lcov(_6=3), ".codedefect.toml": "coverage = ['*.info']"})
    assert uncovered() == {"a.py": [11]}
    assert_one_line(run("scan", "--coverage", "lcov.info", "more.info"), "put --coverage before each")


def test_folders_sorted_by_untested_show_their_share_of_that(project):
    project.write({"other/c.py": branchy("more", 9)})
    rows = run("scan", "--coverage", "lcov.info", "--sort", "untested", "--group-by", "folder").stdout
    assert re.search(r"100% █+ +\* .*\n +0% ·+ +other .*in no coverage report", rows)


def test_sorting_by_untested_needs_a_report(project):
    assert_one_line(run("scan", "--sort", "untested"), "--coverage")


def test_explain_marks_the_statements_that_no_test_runs(project):
    lines = run("explain", "a.py", "--coverage", "lcov.info").stdout.splitlines()
    assert [int(line.split()[0]) for line in lines if "✗ " in line] == [6, 7, 8, 9, 11]


def test_a_reviews_spots_say_when_no_test_runs_them(project):
    project.edit("a.py", "x + 1", "x + limit(x)")
    project.edit("a.py", "x * 2", "x * scale(x)")
    project.write({"lcov.info": LCOV})
    spots = by("start_line", scan("--diff", "HEAD", "--coverage", "lcov.info", "--top", 0)["change"]["spots"])
    assert {line: "no test runs it" in spot["reasons"] for line, spot in spots.items()} == {2: False, 8: True}
