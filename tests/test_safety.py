"""With default settings nothing leaks, nothing is lost, and no failure passes for success."""

import json
import os
import shutil
import stat
import subprocess
import sys

import pytest
from conftest import assert_one_line, branchy, found, run, scan

import codedefect
from codedefect.base import git
from codedefect.risk import scorer
from codedefect.workers import pool
from codedefect.workers.measurer import Measurer
from codedefect.workspace.config import BASELINE_FILE

COMMAND = [sys.executable, "-P", "-m", "codedefect"]


@pytest.fixture
def project(repo):
    repo.commit("Start", {"a/x.py": branchy("f", 40), "b/y.py": branchy("g", 40, "other"), "docs/index.md": "Hello"})
    return repo


@pytest.mark.parametrize(
    "program",
    [
        ["-m", "codedefect", "scan"],
        ["-c", "import codedefect; codedefect.scan()"],
        ["-c", "import codedefect_train.cli, onnxruntime; from codedefect.risk import model; model.load_model(None)"],
    ],
    ids=["command", "api", "training"],
)
def test_onnxruntime_stores_no_device_id(project, tmp_path, program):
    """It keeps quiet where CI is set, so the environment is bare."""
    (home := tmp_path / "home").mkdir()
    bare = {name: os.environ[name] for name in ("PATH", "CODEDEFECT_CACHE_DIR")} | {"HOME": str(home)}
    subprocess.run([sys.executable, "-P", *program], env=bare, check=True, capture_output=True)
    assert list(home.rglob("*")) == []


def breaking(monkeypatch, owner, name):
    def broken(*given):
        raise MemoryError("none left")

    monkeypatch.setattr(owner, name, broken)


def test_a_file_that_fails_through_our_error_fails_the_run_after_the_report(project, monkeypatch):
    breaking(monkeypatch, scorer.Scorer, "scored_file")
    result = run("scan", "--format", "json", "--jobs", 1)
    assert json.loads(result.stdout)["skipped"][0]["reason"] == "failed (MemoryError: none left)"
    assert (result.exit_code, "error: the result is incomplete: a/x.py failed" in result.stderr) == (2, True)
    sarif = json.loads(run("scan", "--format", "sarif").stdout)
    assert sarif["runs"][0]["invocations"][0]["executionSuccessful"] is False
    with pytest.raises(codedefect.RunError, match="incomplete"):
        codedefect.scan()
    assert (run("baseline").exit_code, (project.path / BASELINE_FILE).exists()) == (2, False)
    project.write({"a/x.py": branchy("f", 50)})
    project.git("add", "-A")
    assert (run("hook", "--gate", "a/x.py").exit_code, run("hook", "a/x.py").exit_code) == (2, 0)
    breaking(monkeypatch, Measurer, "split")
    assert run("metrics").exit_code == 2


def test_a_crash_is_not_taken_for_findings(project, monkeypatch):
    breaking(monkeypatch, pool, "_chunks")
    assert run("scan", "--fail-on", "warning").exit_code == 2


def test_pipes_of_the_default_size_do(project, monkeypatch):
    """A user may hold only so many larger ones, which many workers would exceed."""
    project.commit("Fix a crash", {"a/x.py": branchy("f", 41)})
    monkeypatch.setattr("fcntl.fcntl", lambda *given: (_ for _ in ()).throw(PermissionError()))
    assert scan("--jobs", 1)["skipped"] == []


def test_a_run_that_could_fail_must_have_read_something(project):
    assert run("scan", "docs").exit_code == run("scan", "docs/index.md", "--fail-on", "warning").exit_code == 0
    assert "the paths given hold no source file" in run("scan", "docs", "--fail-on", "warning").stderr
    project.write({".codedefect.toml": 'include = ["c/"]', "a/x.py": branchy("f", 50)})
    project.git("add", "-A")
    assert run("scan").exit_code == 0
    for command in "scan --fail-on warning", "scan --fail-on warning --staged", "hook --gate a/x.py":
        result = run(*command.split())
        assert (result.exit_code, "check `include` and `exclude`" in result.stderr) == (2, True)
    project.write({".codedefect.toml": 'include = ["b/"]'})
    project.git("add", "-A")
    assert run("hook", "--gate", "a/x.py").exit_code == 0


def test_a_project_without_source_passes(repo):
    repo.commit("Start", {"README.md": "Hello", "pkg/__init__.py": ""})
    assert run("scan", "--fail-on", "warning").exit_code == 0


@pytest.mark.parametrize(("device", "redirect"), [("/dev/stdout", ">>"), ("/dev/stderr", "2>>"), ("/dev/fd/5", "5>>")])
def test_output_to_an_open_stream_keeps_what_it_has(project, tmp_path, device, redirect):
    (log := tmp_path / "log").write_text("earlier\n")
    subprocess.run(["bash", "-c", f'"$@" scan --output {device} {redirect} {log}', "-", *COMMAND], check=True)
    assert log.read_text().startswith("earlier\nRiskiest files")


@pytest.mark.parametrize(
    "name", ["a/x.py", "link.txt", ".codedefect.toml", BASELINE_FILE, "accepted.json", ".git/config"]
)
@pytest.mark.parametrize("command", ["scan", "metrics", "classify", "backtest", "explain a/x.py"])
def test_output_never_replaces_an_input(project, name, command):
    project.write({".codedefect.toml": "", BASELINE_FILE: "", "accepted.json": '{\n  "format_version": 1'})
    (project.path / "link.txt").symlink_to("a/x.py")
    before = (project.path / name).read_bytes()
    assert_one_line(run(*command.split(), "--output", name), "would overwrite")
    assert (project.path / name).read_bytes() == before


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(project, mode):
    (report := project.path / "report.json").touch()
    report.chmod(mode)
    assert run("scan", "--output", report).exit_code == 0
    assert (stat.S_IMODE(report.stat().st_mode), bool(report.read_bytes())) == (mode, True)


def test_a_baseline_keeps_what_a_sparse_checkout_hides(project):
    run("baseline")
    project.commit("Accept")
    project.git("sparse-checkout", "set", "a")
    assert (run("baseline").exit_code, project.git("status", "--porcelain")) == (0, "")
    project.write({"a/copy.py": branchy("g", 40, "other")})
    assert found() == ["complexity g"]


def test_a_baseline_that_a_sparse_checkout_hides_is_not_written_anew(project):
    run("baseline", "--baseline", "b/accepted.json")
    project.commit("Accept")
    project.git("sparse-checkout", "set", "a")
    assert_one_line(run("baseline", "--baseline", "b/accepted.json"), "outside this sparse checkout")


def test_a_baseline_keeps_the_findings_that_take_history(project):
    project.write({".codedefect.toml": '[rules.busy]\nmetric = "changes"\nabove = 0'})
    run("baseline")
    run("baseline", "--no-history")
    assert (project.path / BASELINE_FILE).read_text().count('"busy"') == 2


def test_a_baseline_keeps_the_findings_of_rules_that_are_off(project):
    run("baseline")
    project.write({".codedefect.toml": 'select = ["deep-nesting"]'})
    run("baseline")
    assert (project.path / BASELINE_FILE).read_text().count('"complexity"') == 2


def test_a_sparse_checkout_hides_neither_the_config_nor_a_change(project):
    project.commit("Gate", {"pyproject.toml": '[tool.codedefect]\nfail-on = "warning"', "b/y.py": branchy("g", 90)})
    project.git("sparse-checkout", "set", "a")
    result = run("scan", "--diff", "HEAD~")
    assert (result.exit_code, "b/y.py is part of the change but not in the work tree" in result.stderr) == (2, True)
    project.git("sparse-checkout", "set", "--no-cone", "/a")
    assert_one_line(run("scan"), "pyproject.toml lies outside this sparse checkout")


def test_settings_that_weaken_a_gate_are_named(project):
    project.write({".codedefect.toml": 'include = ["a/", "c/"]', "b/y.py": branchy("g", 90)})
    project.git("add", "-A")
    for command in "scan", "hook --gate b/y.py":
        assert run(*command.split()).stderr == "codedefect: `include` has `c/`, which matches no source file\n"
    assert "this run cannot fail" in run("scan", "--fail-on", "error").stderr
    assert "this run cannot fail" not in run("scan", "--fail-on", "warning").stderr


def test_settings_at_the_top_and_under_the_tools_table_both_count(project):
    project.write({".codedefect.toml": 'fail-on = "warning"\n[tool.codedefect.rules.complexity]\nabove = 50\n'})
    assert run("scan").exit_code == 0
    project.edit(".codedefect.toml", "50", "20")
    assert run("scan").exit_code == 1
    project.write({".codedefect.toml": 'fail-on = "warning"\n[tool.codedefect]\nfail-on = "error"\n'})
    assert_one_line(run("scan"), "`fail-on` has one value at the top and another")


@pytest.mark.parametrize(
    "table", ["tool.codedefct", "tool.code-defect", "tool.CodeDefect", "codedefect", "tools.codedefect"]
)
def test_a_misspelt_table_is_refused(project, table):
    project.write({"pyproject.toml": f'[tool.codespell]\n[{table}]\nfail-on = "warning"\n'})
    assert_one_line(run("scan"), f"unknown table `[{table}]`; did you mean `[tool.codedefect]`?")


def test_settings_that_are_not_used_are_named(project):
    project.write({"a/.codedefect.toml": 'fail-on = "warning"', "b/pyproject.toml": "[tool.ruff]"})
    assert_one_line(run("scan", "a"), "the settings in a/.codedefect.toml are not used")
    assert run("scan", "a", "--config", "a/.codedefect.toml").exit_code == 1
    assert run("scan", "b").stderr == ""
    project.write({".codedefect.toml": "", "pyproject.toml": "[tool.codedefect]"})
    said = run("scan").stderr
    assert "in a/.codedefect.toml are not used" in said
    assert "in pyproject.toml are not used" in said


def test_the_cache_follows_git_replace(repo):
    first = repo.commit("Start", {"a.py": branchy("f", 1)})
    old = repo.commit("Fix a crash", {"a.py": branchy("f", 2)})
    repo.git("checkout", "-q", "--orphan", "imported")
    root = repo.commit("Import")
    repo.commit("Grow", {"a.py": branchy("f", 3)})
    blobs = [repo.git("rev-parse", f"{commit}:a.py") for commit in (first, old)]
    for replacement in ["--graft", root, old], blobs:
        before = scan()
        repo.git("replace", *replacement)
        assert before != scan() == scan("--no-cache")


def stand_in(folder, script):
    folder.mkdir(exist_ok=True)
    (folder / "git").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "git").chmod(0o755)


def test_a_git_in_the_checkout_never_runs(project, monkeypatch):
    stand_in(project.path, ": > ran")
    monkeypatch.setenv("PATH", f".:{os.environ['PATH']}")
    assert scan()["history"]["state"] == "full"
    assert not (project.path / "ran").exists()


def test_too_old_a_git_is_not_used(project, tmp_path, monkeypatch):
    stand_in(tmp_path / "bin", "echo git version 2.25.1")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert_one_line(run("scan", "--staged"), "git 2.25 is too old; install 2.30 or later")


def test_filters_stay_off_in_a_git_that_takes_no_settings_from_the_environment(project, tmp_path, monkeypatch):
    project.commit("Mark", {".gitattributes": "*.py filter=ours\n"})
    project.git("config", "filter.ours.clean", f"touch {tmp_path}/ran; cat")
    os.utime(project.path / ".git/index", (1, 1))  # git then trusts no timestamp, and compares contents
    stand_in(tmp_path / "bin", f'unset GIT_CONFIG_COUNT; exec {shutil.which("git")} "$@"')
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    scan("--diff", "HEAD")
    assert not (tmp_path / "ran").exists()
    project.git("config", "filter.a=b.clean", "cat")
    assert_one_line(run("scan", "--diff", "HEAD"), "cannot be turned off")


def test_windows_gets_no_more_processes_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert (pool.capped_processes(128), pool.capped_processes(8)) == (61, 8)


def test_a_name_that_is_not_utf8_is_read_as_on_windows(project, monkeypatch):
    project.commit("Add", {os.fsdecode(b"caf\xe9.py"): "x = 1\n"})
    project.git("rm", "-q", "caf*.py")
    project.commit("Remove")
    expected = scan("--no-cache")
    monkeypatch.setattr(os, "fsdecode", lambda name: name.decode("utf-8", "surrogatepass"))
    assert git.split_fields(b"caf\xe9.py\0") == ["caf\udce9.py"]
    assert scan("--no-cache") == expected


def test_training_leaves_no_scratch_files(repo, tmp_path):
    for name in "home", "tmp":
        (tmp_path / name).mkdir()
    repo.write({f"{label}/m{n}.py": branchy(f"{label}{n}", n) for label in "ab" for n in range(1, 6)})
    bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "tmp")}
    program = [sys.executable, "-P", "-c", "from codedefect_train.cli import main; main()"]
    subprocess.run([*program, "hdhgn", ".", "--output", tmp_path / "out", "--epochs", "1"], env=bare, check=True)
    assert [path.name for name in ("home", "tmp", "out") for path in (tmp_path / name).iterdir()] == ["hdhgn"]
