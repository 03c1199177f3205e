import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import branchy, scan

import codedefect
from codedefect.base import cache
from codedefect.base.cache import default_cache_path
from codedefect.history import trace
from codedefect.risk import features, scorer


@pytest.fixture
def project(repo):
    repo.commit("Start", {f"m{n}.py": branchy(f"f{n}", n) for n in range(16)})
    for _ in range(3):
        repo.edit("m3.py", "return x", "return x + 1")
        repo.commit("Fix a wrong sum")
    return repo


def test_a_warm_scan_is_the_same_and_parses_nothing(project, monkeypatch):
    cold = scan()
    assert cold == scan("--no-cache")
    monkeypatch.delattr(scorer.Scorer, "infer")
    assert scan("--jobs", 1) == cold
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_a_new_commit_scores_only_what_it_touched(project, monkeypatch):
    scan()
    project.edit("m5.py", "return x", "return -x")
    project.commit("Fix a wrong sign", days=2)
    expected, scored, original = scan("--no-cache"), [], scorer.Scorer.scored_file
    monkeypatch.setattr(scorer.Scorer, "scored_file", lambda *given: scored.append(given[1].path) or original(*given))
    assert (scan("--jobs", 1), scored) == (expected, ["m5.py"])


def test_after_a_long_pause_nothing_is_parsed_or_compared_again(project, monkeypatch):
    before = scan()
    project.commit("Wait", days=200)
    expected = scan("--no-cache")
    monkeypatch.delattr(trace, "compare")
    monkeypatch.setattr(features, "code_features", None)
    assert before["files"] != scan("--jobs", 1)["files"] == expected["files"]


def test_content_commit_and_settings_are_in_the_key(project):
    steps = [
        lambda: project.edit("m3.py", "+ 1", "- 1"),
        lambda: project.commit("Fix a wrong sign"),
        lambda: project.write({".codedefect.toml": "fix-pattern = 'sign'"}),
        lambda: project.git("commit", "--amend", "-qm", "Flip it"),
    ]
    for step in steps:
        before = scan()
        step()
        assert before != scan() == scan("--no-cache")
    assert scan("--no-history") == scan("--no-history", "--no-cache")


def test_a_corrupt_cache_is_harmless_and_heals(project):
    expected = scan()
    with closing(sqlite3.connect(default_cache_path())) as database, database:
        database.execute("UPDATE entries SET value = substr(value, 1, 12) || 'x' || substr(value, 14)")
    assert scan() == expected
    default_cache_path().write_bytes(b"not a database" * 999)
    assert scan() == expected
    assert default_cache_path().read_bytes().startswith(b"SQLite")


def test_a_cache_that_cannot_be_written_is_harmless(project, monkeypatch):
    expected = scan()
    monkeypatch.setenv("CODEDEFECT_CACHE_DIR", f"{os.devnull}/cache")
    assert scan() == expected


def test_runs_at_once_agree(project):
    command = [sys.executable, "-m", "codedefect", "scan", "--format", "json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert [json.loads(run.communicate()[0]) for run in runs] == [scan("--no-cache")] * 3


def test_an_edit_to_any_of_our_own_source_changes_the_keys(tmp_path, monkeypatch):
    package = shutil.copytree(Path(codedefect.__file__).parent, tmp_path / "codedefect")
    monkeypatch.setattr(cache, "__file__", str(package / Path(cache.__file__).relative_to(codedefect.__path__[0])))
    before = cache._code_version.__wrapped__()
    (package / "source/graph/edges.py").write_text("")
    assert cache._code_version.__wrapped__() != before
