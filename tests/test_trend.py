"""`codedefect trend`: its counts against git's, and the functions and folders that it names."""

import json
from collections import Counter

import pytest
from conftest import Repo, assert_one_line, branchy, run

QUARTER = 92  # days


def trend(*arguments):
    result = run("trend", "--format", "json", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def moves(report, kind):
    return [
        (each["name"], each["before"], each["after"], {part["name"]: part["complexity"] for part in each["split_off"]})
        for each in report[f"{kind}_functions"]
    ]


@pytest.fixture
def project(repo):
    repo.commit("Start", {"app/big.py": branchy("tangle", 32), "lib/small.py": branchy("simple", 2)})
    return repo


def test_counts_agree_with_git_log_and_the_work_tree_is_not_read(project):
    for number in range(14):
        project.commit("Fix a crash" if number % 3 else "Tune it", {"app/limit.py": f"x = {number}\n"}, days=33)
        project.commit("Fix a crash", {"tests/test_it.py": f"x = {number}\n", "README": str(number)}, days=1)
    project.write({"app/big.py": "x = 1\n"})
    log = [line.split(" ", 1) for line in project.git("log", "--format=%cs %s", "--", "app").splitlines()]
    quarters = [(f"{date[:4]}-Q{(int(date[5:7]) + 2) // 3}", subject) for date, subject in log]
    changes, fixes = (Counter(name for name, subject in quarters if word in subject) for word in ("", "Fix"))

    report = trend("--quarters", 4)["quarters"]
    assert [(x["quarter"], x["changes"], x["fixes"]) for x in report] == [
        (name, changes[name], fixes[name]) for name in sorted(changes)[-4:]
    ]
    assert {(x["lines"], x["complex_lines"], x["findings"]) for x in report} == {(73, 66, 1)}
    assert len(trend("--quarters", 40)["quarters"]) == len(changes)
    assert [x["changes"] for x in trend("lib", "--quarters", 2)["quarters"]] == [0, 0]
    assert project.git("status", "--short") == "M app/big.py"


def test_a_pull_request_counts_once_when_it_lands(project):
    project.git("switch", "-qc", "topic")
    for number in range(3):
        project.commit("Work", {"app/limit.py": f"x = {number}\n"}, days=1)
    project.git("switch", "-q", "trunk")
    project.day += 5 * QUARTER
    project.git("merge", "--no-ff", "topic", "-m", "Merge pull request #1 from a/topic\n\nFix a crash")
    assert [(x["changes"], x["fixes"]) for x in trend("--quarters", 2)["quarters"]] == [(0, 0), (1, 1)]


def test_a_split_is_a_gain_and_its_part_is_no_new_debt(project):
    lines = branchy("tangle", 32).splitlines(keepends=True)
    part = ["def rest(x):\n", *lines[35:]]
    project.commit("Edit it", {"app/big.py": "".join(["A = 1\n", *lines])}, days=QUARTER)
    split = project.commit("Split it", {"app/big.py": "".join([*lines[:35], "    return rest(x)\n", *part])}, days=1)
    project.commit("Edit it", {"app/big.py": (project.path / "app/big.py").read_text() + "A = 2\n"}, days=1)
    report = trend()
    assert (moves(report, "better"), moves(report, "worse")) == ([("tangle", 33, 18, {"rest": 16})], [])
    assert report["better_functions"][0]["cause"]["commit"] == split


def test_a_function_that_keeps_its_name_is_the_one_that_was_split(project):
    lines = branchy("tangle", 32).splitlines(keepends=True)
    parts = ["def first(x):\n", *lines[1:41], "def second(x):\n", *lines[41:]]
    project.commit(
        "Split it", {"app/big.py": "".join([*parts, "def tangle(x):\n    first(second(x))\n"])}, days=QUARTER
    )
    assert moves(trend(), "better") == [("tangle", 33, 1, {"first": 21, "second": 13})]
    assert "33 → 1 + 21 + …" in run("trend").stdout


def test_a_mere_rename_is_not_named_as_a_cause(project):
    code = branchy("fresh", 20)
    project.commit("Add it", {"app/new.py": code}, days=QUARTER)
    project.commit("Rename it", {"app/new.py": code.replace("def fresh", "def fresher")}, days=1)
    assert [(each["name"], each["cause"]) for each in trend()["worse_functions"]] == [("fresher", None)]


def test_a_body_that_moves_behind_a_wrapper_is_no_gain(project):
    moved = branchy("tangle", 33).replace("def tangle", "def _tangle") + "def tangle(x):\n    return _tangle(x)\n"
    project.commit("Wrap it", {"app/big.py": moved}, days=QUARTER)
    assert (moves(trend(), "better"), moves(trend(), "worse")) == ([], [])


def test_a_split_is_not_blamed_for_a_new_function(project):
    lines = branchy("fresh", 40).splitlines(keepends=True)
    project.commit("Add it", {"app/new.py": "".join(lines)}, days=QUARTER)
    split = "".join([*lines[:11], "    return rest(x)\ndef rest(x):\n", *lines[11:]])
    project.commit("Split it", {"app/new.py": split}, days=1)
    assert [(each["name"], each["cause"]) for each in trend()["worse_functions"]] == [("rest", None)]


def test_only_what_a_function_calls_is_named_as_its_part(project):
    lines = branchy("tangle", 32).splitlines(keepends=True)
    project.commit("Simplify", {"app/big.py": "".join([*lines[:31], "def alike(x):\n", *lines[1:7]])}, days=QUARTER)
    assert moves(trend(), "better") == [("tangle", 33, 16, {})]


def test_a_callback_is_not_taken_for_another_of_the_same_name(project):
    tests = "".join(f"if (row.limit{n} > {n}) return size{n};\n" for n in range(16))
    project.commit("Add", {"app/a.js": f"rows.map((row) => {{\n{tests}}});\n"}, days=QUARTER)
    project.commit("Replace", {"app/a.js": "users.map((user) => {\n  return user.address;\n});\n"}, days=QUARTER)
    assert moves(trend(), "better") == []


def test_the_cause_is_found_across_a_move_and_inside_a_merged_branch(project):
    project.git("switch", "-qc", "develop")
    project.commit("Edit it", {"app/big.py": "A = 1\n" + branchy("tangle", 32)}, days=QUARTER)
    cause = project.commit("Simplify it", {"app/big.py": "A = 1\n" + branchy("tangle", 24)}, days=1)
    project.git("switch", "-q", "trunk")
    project.git("merge", "--no-ff", "--no-edit", "develop")
    project.git("mv", "app/big.py", "app/large.py")
    project.commit("Move it", days=1)
    assert [(x["path"], x["cause"]["commit"]) for x in trend()["better_functions"]] == [("app/large.py", cause)]


def test_a_renamed_folder_keeps_its_past(project):
    project.commit("Fix a crash", {"app/limit.py": "x = 1\n"}, days=QUARTER)
    before = trend("app")["quarters"]
    project.git("mv", "app", "core")
    project.commit("Rename it", days=QUARTER)
    report = trend("core")
    assert (report["quarters"][:-1], report["worse_functions"]) == (before, [])


def test_creep_is_followed_across_quarters_and_a_move(project):
    for branches in 6, 10, 14:
        project.commit("Handle more", {"lib/small.py": branchy("simple", branches)}, days=QUARTER)
    project.git("mv", "app/big.py", "lib/big.py")
    project.commit("Move it", {"app/new.py": "x = 1\n"}, days=QUARTER)
    report = trend()
    assert (moves(report, "better"), moves(report, "worse")) == ([], [("simple", 3, 15, {})])
    assert report["worse_functions"][0]["cause"] is None
    assert [
        (x["path"], x["before"]["complex_lines"], x["after"]["complex_lines"]) for x in report["worse_folders"]
    ] == [("lib", 66, 96)]
    assert report["better_folders"] == []


def test_what_was_undone_is_not_listed(project):
    project.commit("Handle more", {"lib/small.py": branchy("simple", 20)}, days=QUARTER)
    project.commit("Simplify", {"lib/small.py": branchy("simple", 3)}, days=QUARTER)
    assert moves(trend(), "worse") == []


def test_more_activity_is_not_worse_code(project):
    project.commit("Go on", {"app/limit.py": "x = 0\n"}, days=3 * QUARTER)
    for number in range(8):
        project.commit("Fix a crash", {"lib/limit.py": f"x = {number}\n"}, days=2)
    report = trend()
    assert [(x["path"], x["later_changes"]) for x in report["busier_folders"]] == [("lib", 8)]
    assert report["worse_folders"] == report["worse_functions"] == []


def test_a_shallow_clone_gives_only_its_whole_quarters(project, tmp_path):
    for number in range(6):
        project.commit("Go on", {"app/limit.py": f"x = {number}\n"}, days=QUARTER)
    project.git("clone", "-q", "--depth", "3", project.path.as_uri(), str(tmp_path / "shallow"))
    report = trend(tmp_path / "shallow")
    assert report["quarters"] == trend("--quarters", 2)["quarters"]
    assert "git fetch --unshallow" in report["notes"][0]
    project.git("clone", "-q", "--depth", "1", project.path.as_uri(), str(tmp_path / "tip"))
    assert [(x["changes"], x["complex_lines"]) for x in trend(tmp_path / "tip")["quarters"]] == [(None, 66)]
    assert "▁" not in run("trend", tmp_path / "tip").stdout


def test_it_needs_a_commit(tmp_path):
    assert_one_line(run("trend", tmp_path), "not a git repository")
    assert_one_line(run("trend", Repo(tmp_path / "empty").path), "no commit yet")
