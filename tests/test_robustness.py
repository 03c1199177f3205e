"""Huge and hostile input, other people's checkouts, and runs that are cut short."""

import json
import os
import re
import resource
import signal
import subprocess
import sys

import psutil
import pytest
from conftest import assert_one_line, branchy, by, run, scan

from codedefect.base import limits
from codedefect.reports import FORMATS

COMMAND = [sys.executable, "-P", "-m", "codedefect"]


def process(*arguments, command=COMMAND, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*command, *map(str, arguments)], timeout=120, **options)


def capped(kind, limit):
    return lambda: resource.setrlimit(kind, (limit, limit))


@pytest.fixture
def project(repo):
    repo.commit("Start", {f"pkg{n % 3}/mé{n}.py": branchy(f"f{n}", n) for n in range(40)})
    repo.git("mv", "pkg0/mé3.py", "pkg0/moved.py")
    repo.edit("pkg0/moved.py", "return x", "return x + 1")
    repo.commit("Fix a wrong süm", author="b")
    return repo


def test_past_a_limit_a_file_is_skipped_and_below_it_scored_within_two_gigabytes(repo):
    chain = " else ".join(f"if (x == {n}) {{\n y = g({n});\n}}" for n in range(5000))
    repo.write(
        {
            "long.py": "def f(x):\n" + "".join(f"    x{n + 1} = g(x{n})\n" for n in range(20_000)),
            "chain.java": f"class A {{ int f(int x) {{ {chain} }} }}",
            "deep.js": "function f() {\n" + "if (a) {\n" * 20_000 + "}\n" * 20_001,
            "wide.py": f'x = "{"a" * 1_000_000}"\n' + "y = 1\n" * 3000,
            "lines.py": "x = 1\n" * (limits.MAX_LINES + 1),
            "statements.py": "x = 1\n" * (limits.MAX_STATEMENTS + 1),
            "nodes.py": "x = [\n" + f"{'1,' * 50}\n" * (limits.MAX_SYNTAX_NODES // 100) + "]\n",
            "blank.sql": "\n" * 90_000 + "SELECT 1;\n",
            "unclosed.c": "/* a\n" * 90_000,
        }
    )
    done = process("scan", "--format", "json", "--jobs", 1, preexec_fn=capped(resource.RLIMIT_DATA, 2 << 30))
    report = json.loads(done.stdout)
    assert {path: file["metrics"].get("cyclomatic") for path, file in by("path", report["files"]).items()} == {
        "long.py": 1,
        "chain.java": 5001,
        "deep.js": 20_001,
        "wide.py": 1,
        "blank.sql": None,
    }
    assert {item["path"]: item["reason"] for item in report["skipped"]} == {
        "lines.py": "too large (over 100,000 lines)",
        "statements.py": "too large (over 60,000 statements)",
        "nodes.py": "too large (over 1,000,000 syntax nodes)",
        "unclosed.c": "too broken to parse",
    }


@pytest.mark.parametrize(
    ("cut", "words"),
    [
        (lambda parent, workers: workers[0].kill(), b"a worker process died"),
        (lambda parent, workers: os.killpg(parent.pid, signal.SIGINT), b"interrupted"),
        (lambda parent, workers: parent.terminate(), b"interrupted"),
        (lambda parent, workers: parent.kill(), None),
    ],
    ids=["a worker dies", "Ctrl-C", "terminated", "killed"],
)
def test_a_run_that_is_cut_short_leaves_no_process_and_no_report(project, tmp_path, cut, words):
    """The workers report that they have begun, and then wait until the cut has been made."""
    script = (
        "import os, time; from codedefect.cli import main; from codedefect.risk.scorer import Scorer\n"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # ignored in a background job
        "import multiprocessing; multiprocessing.set_start_method('fork'); results = Scorer.results\n"
        "def waiting(*given):\n"
        "    os.write(1, b'.')\n"
        "    while not os.path.exists('.git/go'): time.sleep(0.01)\n"
        "    return results(*given)\n"
        "Scorer.results = waiting; main()"
    )
    (tmp_path / "out").mkdir()
    command = [sys.executable, "-c", script, "scan", "--jobs", "2", "--output", tmp_path / "out/report.txt"]
    parent = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
    assert parent.stdout.read(2) == b".."
    workers = parent.children(recursive=True)
    cut(parent, workers)
    (project.path / ".git/go").touch()
    _, complaint = parent.communicate(timeout=60)  # returns once every process that holds the pipes has gone
    assert list((tmp_path / "out").iterdir()) == []
    if words:
        assert (parent.returncode, complaint.count(b"\n"), words in complaint) == (2, 1, True), complaint
    else:
        assert complaint == b""


def test_a_closed_pipe(project):
    reading, writing = os.pipe()
    os.close(reading)
    done = process("scan", "--format", "json", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (
        2,
        b"codedefect: error: the report is cut off: its reader closed the pipe\n",
    )


@pytest.mark.parametrize("arguments", [["scan", "--output", "kept.json"], ["baseline", "--baseline", "kept.json"]])
def test_a_full_disk_leaves_the_earlier_file_whole(project, arguments):
    assert run(*arguments).exit_code == 0
    before, status = (project.path / "kept.json").read_bytes(), project.git("status", "--porcelain")
    done = process(*arguments, "--jobs", 1, preexec_fn=capped(resource.RLIMIT_FSIZE, 100))
    assert (done.returncode, done.stderr) == (2, b"codedefect: error: cannot write kept.json: File too large\n")
    assert ((project.path / "kept.json").read_bytes(), project.git("status", "--porcelain")) == (before, status)


def test_a_scan_writes_nothing_in_the_checkout(project):
    def state():
        return {path: path.stat().st_mtime_ns for path in project.path.rglob("*")}

    project.edit("pkg1/mé1.py", "return x", "return -x")
    before = state()
    for arguments in ["scan"], ["scan", "--diff", "HEAD~1"], ["scan", "--staged"], ["explain", "pkg1/mé1.py"]:
        assert run(*arguments).exit_code == 0
    assert state() == before


def test_no_program_in_gits_settings_is_run(project, tmp_path):
    project.commit("Mark", {".gitattributes": "*.py diff=ours filter=o.urs\npkg1/* filter=other\n"})
    project.git("mv", "pkg1/mé4.py", "pkg1/renamed.py")
    project.edit("pkg1/renamed.py", "return x", "return -x")
    project.edit("pkg2/mé5.py", "return x", "return y")
    os.utime(project.path / ".git/index", (1, 1))  # git then trusts no timestamp, and compares contents
    expected = [scan(), scan("--diff", "HEAD~2"), scan("--staged")]
    keys = "core.fsmonitor core.pager diff.external diff.ours.textconv diff.ours.command gpg.program"
    for key in (*keys.split(), "filter.o.urs.clean", "filter.o.urs.smudge", "filter.other.process"):
        project.git("config", key, f"touch {tmp_path}/ran; cat")
    project.git("config", "filter.other.required", "true")
    assert [scan("--no-cache", *more) for more in ([], ["--diff", "HEAD~2"], ["--staged"])] == expected
    assert not (tmp_path / "ran").exists()


def test_the_users_git_settings_change_nothing(project, tmp_path, monkeypatch):
    expected = [scan(), scan("--diff", "HEAD~1")]
    (tmp_path / "people").write_text("<a@example.com> <b@example.com>\n")
    (tmp_path / "settings").write_text(
        "[diff]\nnoprefix\nmnemonicPrefix\nrenames = false\nrenameLimit = 1\nrelative\nalgorithm = patience\n"
        "[color]\nui = always\n[log]\nshowSignature\nfollow\ndate = iso\nshowRoot = false\n[format]\npretty = oneline\n"
        "[core]\nquotePath\nabbrev = 4\nautocrlf\n[i18n]\nlogOutputEncoding = UTF-16\n"
        f"[mailmap]\nfile = {tmp_path}/people\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    assert [scan("--no-cache"), scan("--no-cache", "--diff", "HEAD~1")] == expected


def test_nothing_is_read_through_a_link_that_leaves_the_checkout(project, tmp_path):
    (project.path / "pkg1").rename(tmp_path / "outside")
    (project.path / "pkg1").symlink_to(tmp_path / "outside")
    (project.path / "link.py").symlink_to(tmp_path / "outside/mé1.py")
    for report in scan(), scan("--diff", "HEAD~1"):
        assert not [file for file in report["files"] if file["path"].startswith(("pkg1/", "link"))]
    assert {item["reason"] for item in scan()["skipped"]} == {"symbolic link"}
    (tmp_path / "secret").write_text("password = 'hunter2'")
    for name in ".codedefect-baseline.json", ".codedefect.toml":
        (project.path / name).symlink_to(tmp_path / "secret")
        assert_one_line(run("scan"), f"{name} leads out of the project")


def test_spawned_workers_agree_and_import_nothing_from_the_checkout(project, tmp_path):
    project.write({f"{name}.py": "open('ran', 'w')\n" for name in ("multiprocessing", "pickle", "signal", "numpy")})
    (tmp_path / "spawning.py").write_text(
        "import multiprocessing\nfrom codedefect.workers import pool\nfrom codedefect.cli import main\n"
        "if __name__ == '__main__':\n"
        "    multiprocessing.set_start_method('spawn'); pool._is_much = lambda tasks: True; main()\n"
    )
    for arguments in ["scan", "--no-cache"], ["metrics"]:
        done = process(*arguments, "--format", "json", "--jobs", 2, command=[sys.executable, tmp_path / "spawning.py"])
        assert done.stdout == run(*arguments, "--format", "json", "--jobs", 1).stdout_bytes
    assert not (project.path / "ran").exists()


@pytest.mark.parametrize("report", FORMATS)
def test_the_bytes_are_the_same_whatever_the_jobs_cache_locale_and_folder(project, report):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7"}
    cold = process("scan", "..", "--format", report, "--jobs", 3, cwd="pkg1", env=os.environ | plain)
    warm, uncached = (run("scan", "--format", report, "--jobs", 1, *more) for more in ([], ["--no-cache"]))
    assert cold.stdout == warm.stdout_bytes == uncached.stdout_bytes


def test_a_commit_from_a_broken_clock(repo):
    repo.commit("Start", {"a.py": branchy("f", 1)})
    commit = repo.git("cat-file", "commit", "HEAD")
    (repo.path / ".git/late").write_text(re.sub(r"\d{10} ", f"{2**40} ", commit) + "\n")
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-w", "-t", "commit", ".git/late"))
    assert "history to 36812-02-20" in run("scan").stdout


def test_a_baseline_with_a_number_too_large_to_compare(project):
    assert run("baseline").exit_code == 0
    path = project.path / ".codedefect-baseline.json"
    path.write_text(re.sub(r'(?<="complexity": )\d+', "9" * 400, path.read_text()))
    assert_one_line(run("scan"), "delete the baseline")
