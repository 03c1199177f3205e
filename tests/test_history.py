"""History as a scan reports it, on small repositories."""

import pytest
from conftest import Repo, by, run, scan

CODE = """\
def parse(text):
    fields = text.split(",")
    return fields[0]


def render(rows):
    joined = "|".join(rows)
    return joined
"""


def histories(*arguments):
    """(changes, fixes) by function name and by path."""
    report = scan(*arguments)
    units = by("name", report["functions"]) | by("path", report["files"])
    return {key: (unit["history"]["changes"], unit["history"]["fixes"]) for key, unit in units.items()}


def scores(report):
    return [(unit["risk"], unit["history"]) for unit in report["files"] + report["functions"]]


def fix_parse(repo, message="Fix crash in parse", **how):
    repo.edit("a.py", "fields[0]", "fields[0].strip()")
    return repo.commit(message, **how)


@pytest.fixture
def fixed(repo):
    repo.commit("Add a parser", {"a.py": CODE})
    fix_parse(repo)
    return repo


def test_a_fix_counts_for_its_function_and_raises_its_risk(fixed):
    assert histories() == {"a.py": (2, 1), "parse": (2, 1), "render": (1, 0)}
    first, second = scan()["functions"]
    assert (first["name"], "1 fix in the past year" in first["reasons"]) == ("parse", True)
    assert first["risk"] > second["risk"]


def test_history_follows_lines_that_move_and_files_that_are_renamed(fixed):
    parse, render = (fixed.path / "a.py").read_text().split("\n\n\n")
    fixed.commit("Reorder", {"a.py": f"import os\n\n\n{render}\n\n{parse}\n"})
    fixed.git("mv", "a.py", "résumé file.py")
    fixed.commit("Rename")
    assert histories() == {"résumé file.py": (2, 1), "parse": (2, 1), "render": (1, 0)}


def test_a_new_file_at_an_old_path_inherits_nothing(fixed):
    fixed.git("mv", "a.py", "b.py")
    fixed.commit("Rename")
    fixed.commit("Start again", {"a.py": "def fresh():\n    return 1\n"})
    assert (histories()["a.py"], histories()["b.py"]) == ((1, 0), (2, 1))


def test_uncommitted_edits_and_moves_do_not_shift_history(fixed):
    fixed.git("mv", "a.py", "b.py")
    fixed.edit("b.py", "def parse", "def added():\n    one = 1\n    return one\n\n\ndef parse")
    assert histories() == {"b.py": (2, 1), "added": (0, 0), "parse": (2, 1), "render": (1, 0)}


def test_squash_and_merge_read_alike(tmp_path):
    reports = []
    for name in "squash", "merge":
        repo = Repo(tmp_path / name)
        repo.commit("Add a parser", {"a.py": CODE})
        repo.git("switch", "-qc", "topic")
        fix_parse(repo, "wip", author="b")
        repo.edit("a.py", ".strip()", ".strip().lower()")
        repo.commit("Address review", author="b")
        repo.git("switch", "-q", "trunk")
        repo.edit("a.py", "return joined", "return joined.upper()")
        repo.commit("Shout")
        repo.day += 1
        if name == "squash":
            repo.git("merge", "--squash", "topic")
            repo.commit("Fix crash in parse (#1)\n\n* wip\n\n* Address review", days=0, author="b")
        else:
            repo.git("merge", "--no-ff", "topic", "-m", "Merge pull request #1 from b/topic\n\nFix crash in parse")
        assert histories(repo.path) == {"a.py": (3, 1), "parse": (2, 1), "render": (2, 0)}
        reports.append(scan(repo.path))
    for squashed, merged in zip(*map(scores, reports), strict=True):
        assert squashed == (pytest.approx(merged[0], rel=0.1), merged[1])


def test_a_fix_on_a_branch_survives_a_rename_on_the_other(repo):
    repo.commit("Add a parser", {"a.py": CODE})
    repo.git("switch", "-qc", "topic")
    fix_parse(repo)
    repo.git("switch", "-q", "trunk")
    repo.git("mv", "a.py", "b.py")
    repo.commit("Rename")
    repo.git("merge", "--no-edit", "topic")
    assert histories()["parse"] == (2, 1)


def test_a_backport_counts_once(repo):
    start = repo.commit("Add a parser", {"a.py": CODE})
    fix = fix_parse(repo)
    repo.git("switch", "-qc", "stable", start)
    repo.edit("a.py", "return joined", "return joined.upper()")
    repo.commit("Shout")
    repo.git("cherry-pick", fix)
    repo.git("switch", "-q", "trunk")
    repo.git("merge", "--no-edit", "stable")
    assert histories()["parse"] == (2, 1)


def test_reformatting_sweeps_and_ignored_commits_do_not_count(fixed):
    fixed.edit("a.py", 'text.split(",")', "text.split(\n        ',',\n    )")
    fixed.commit("Fix everything, says the formatter")
    fixed.edit("a.py", "joined", "result")
    fixed.commit("Fix names everywhere", {f"m{number}.py": "x = 1\n" for number in range(40)})
    fixed.edit("a.py", "fields", "cells")
    ignored = fixed.commit("Fix names")
    fixed.commit("Ignore that", {".git-blame-ignore-revs": f"# renames\n{ignored}\n"})
    found = histories()
    assert (found["parse"], found["render"]) == ((2, 1), (1, 0))


def test_mailmap_joins_an_authors_addresses(fixed):
    fix_parse(fixed, author="b")
    assert scan()["files"][0]["history"]["authors"] == 2
    fixed.commit("Map", {".mailmap": "a <a@example.com> <b@example.com>\n"})
    assert scan()["files"][0]["history"]["authors"] == 1


def test_time_is_measured_from_head_and_not_from_the_clock(tmp_path):
    reports = []
    for name, day in ("old", 0), ("new", 2345):
        repo = Repo(tmp_path / name)
        repo.day = day
        repo.commit("Add a parser", {"a.py": CODE})
        fix_parse(repo)
        reports.append(scores(scan(repo.path)))
    assert reports[0] == reports[1]
    repo.commit("Much later", days=400)
    history = by("name", scan(repo.path)["functions"])["parse"]["history"]
    assert (history["fixes"], history["fixes_last_year"], history["days_since_change"]) == (1, 0, 400)


def test_other_commits_leave_a_files_risk_alone_between_anchors(fixed):
    fixed.commit("Add more", {"lib/b.py": "x = 0\n"}, days=25)
    before = by("path", scan()["files"])["a.py"]["risk"]
    for number in range(1, 4):
        fixed.commit("Fix crash", {"lib/b.py": f"x = {number}\n"}, days=1)
        assert by("path", scan()["files"])["a.py"]["risk"] == before


def test_a_team_can_say_what_a_fix_looks_like(fixed):
    fixed.edit("a.py", "return joined", "return joined.upper()")
    fixed.commit("DEF-12 shout", {".codedefect.toml": "fix-pattern = '^DEF-'"})
    found = histories()
    assert (found["parse"], found["render"]) == ((2, 0), (2, 1))


def clone(repo, *options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, repo.path.as_uri(), "../clone")
    return repo.path.parent / "clone"


def test_a_depth_1_clone_scans_and_says_how_to_deepen(fixed):
    path = clone(fixed, "--depth", "1")
    assert "fetch-depth: 0" in run("scan", path).stderr
    report = scan(path)
    assert report["history"]["state"] == "shallow"
    assert scores(report) == scores(scan(path, "--no-history"))


def test_the_commit_where_a_shallow_clone_is_cut_is_not_churn(fixed):
    fix_parse(fixed, days=60)
    assert histories(clone(fixed, "--depth", "2")) == {"a.py": (1, 1), "parse": (1, 1), "render": (0, 0)}


def test_a_partial_clone_uses_what_it_has_and_downloads_nothing(fixed):
    fixed.git("mv", "a.py", "b.py")
    fixed.edit("b.py", "return joined", "return joined.upper()")
    fixed.commit("Rename and edit")
    fixed.edit("b.py", "upper", "lower")
    fixed.commit("Fix wrong case")
    path = clone(fixed, "--filter=blob:none")
    objects = sorted((path / ".git/objects").rglob("*"))
    assert histories(path)["b.py"] == (2, 1)
    assert "partial clone" in run("scan", path).stderr
    assert sorted((path / ".git/objects").rglob("*")) == objects


def test_history_goes_on_past_a_missing_blob(fixed):
    fixed.edit("a.py", "return joined", "return joined.upper()")
    fixed.commit("Shout")
    blob = fixed.git("rev-parse", "HEAD:a.py")
    fixed.edit("a.py", "upper", "lower")
    fixed.commit("Whisper")
    (fixed.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    found = histories()
    assert (found["a.py"], found["parse"]) == ((4, 1), (2, 1))


def test_no_git_no_commit_and_a_detached_head(repo, tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/a.py").write_text(CODE)
    assert "not a git repository" in run("scan", tmp_path / "plain").stderr
    repo.write({"a.py": CODE})
    assert "no commit yet" in run("scan").stderr
    assert scan()["history"]["state"] == scan(tmp_path / "plain")["history"]["state"] == "none"
    assert scan()["files"] == scan(tmp_path / "plain")["files"]
    repo.commit("Add a parser")
    repo.git("switch", "-q", "--detach")
    assert scan()["history"]["state"] == "full"


def test_no_git_program(fixed, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = run("scan")
    assert result.exit_code == 0
    assert "git is not installed" in result.stderr
    assert "parse" in result.stdout


def test_the_users_git_settings_change_nothing(fixed):
    before = scan()
    for setting in ["diff.noprefix", "color.ui", "log.showSignature", "diff.renames", "core.quotepath"]:
        fixed.git("config", setting, "true")
    fixed.git("config", "core.fsmonitor", "touch ran #")
    assert scan("--no-cache") == before
    assert not (fixed.path / "ran").exists()
