"""The real pre-commit on real commits, with the hooks installed from a git URL as a user's would be."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from conftest import Repo, branchy, run

SMALL, TANGLE = branchy("small", 2), branchy("tangle", 30)
GROWN = branchy("small", 31) + TANGLE
BASELINE = ".codedefect-baseline.json"


@pytest.fixture
def hooked(repo, published, tmp_path_factory, monkeypatch):
    def install(*hooks):
        listed = ", ".join(f"{{id: {hook}}}" for hook in hooks)
        config = f"repos:\n- repo: {published[0].as_uri()}\n  rev: {published[1]}\n  hooks: [{listed}]\n"
        repo.write({".pre-commit-config.yaml": config})
        repo.git("add", "-A")
        assert pre_commit(repo, "install", "--install-hooks").returncode == 0

    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.getbasetemp() / "pre-commit"))
    return install


@pytest.fixture
def gated(repo, hooked):
    repo.commit("Start", {"lib/a.py": SMALL + TANGLE, "lib/b.py": branchy("knot", 40)})
    hooked("codedefect-gate")
    repo.commit("Add the hook")
    return repo


def pre_commit(repo, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "pre_commit", *arguments], cwd=repo.path, capture_output=True, text=True
    )


def commit(repo, *options):
    """Whether it went through, and what the hooks said."""
    done = repo.git("commit", "-qm", "Change", *options, check=False)
    return done.returncode == 0, done.stdout + done.stderr


def test_the_gate_passes_old_findings_and_blocks_new_ones(gated):
    gated.write({"lib/a.py": branchy("tangle", 31) + SMALL, "tests/test_a.py": TANGLE})
    gated.git("add", "-A")
    assert commit(gated)[0]
    gated.write({"lib/a.py": GROWN})
    gated.git("add", "-A")
    passed, said = commit(gated)
    assert not passed
    assert "small has a cyclomatic complexity of 32" in said
    assert "tangle" not in said


@pytest.mark.parametrize("options", [["-a"], ["lib/a.py"]])
def test_a_commit_with_a_temporary_index(gated, options):
    gated.write({"lib/a.py": GROWN})
    passed, said = commit(gated, *options)
    assert (passed, "small has" in said, "tangle" in said) == (False, True, False)


@pytest.mark.parametrize(
    ("staged", "unstaged", "passes"), [(GROWN, SMALL, False), (SMALL, GROWN, True)], ids=["bad", "good"]
)
def test_only_the_staged_part_counts(gated, staged, unstaged, passes):
    gated.write({"lib/a.py": staged})
    gated.git("add", "-A")
    gated.write({"lib/a.py": unstaged})
    assert commit(gated)[0] == passes
    assert (gated.path / "lib/a.py").read_text() == unstaged


def test_the_first_commit(repo, hooked):
    repo.write({"a.py": TANGLE})
    hooked("codedefect-gate")
    assert "tangle has a cyclomatic complexity" in commit(repo)[1]
    run("baseline")
    repo.git("add", "-A")
    assert commit(repo)[0]


def test_a_linked_worktree_has_the_same_paths_and_history(repo, hooked):
    for number in 1, 2, 3:
        repo.commit("Fix a wrong step", {"lib/a.py": f"def step(x):\n    return x + {number}\n"})
    hooked("codedefect")
    repo.commit("Add the hook")
    repo.git("worktree", "add", "-q", "../linked")
    advice = []
    for place in repo, Repo(repo.path.parent / "linked"):
        place.edit("lib/a.py", "3", "4")
        passed, said = commit(place, "-a")
        assert passed
        advice.append(said.partition("Risk:")[2])
    assert advice[0] == advice[1]
    assert "lib/a.py:2" in advice[0]
    assert "3 fixes touched" in advice[0]


def test_the_advisory_hook_is_silent_or_advises_and_never_blocks(repo, hooked):
    repo.commit("Start", {"a.py": SMALL + TANGLE})
    hooked("codedefect")
    repo.edit("a.py", "return x", "return -x")
    passed, said = commit(repo, "-a")
    assert passed
    assert [line for line in said.splitlines() if line and not line.startswith(("codedefect...", "- "))] == []
    repo.write({"a.py": GROWN})
    passed, said = commit(repo, "-a")
    assert (passed, "small has" in said) == (True, True)
    repo.write({"a.py": SMALL, ".codedefect.toml": "oops = 1"})
    repo.git("add", "-A")
    passed, said = commit(repo, "-a")
    assert (passed, "unknown key" in said) == (True, True)


def test_a_range(gated):
    gated.write({"lib/a.py": GROWN})
    commit(gated, "-a", "--no-verify")
    gated.edit("lib/b.py", "return x", "return -x")
    commit(gated, "-a")
    codes = [pre_commit(gated, "run", "--from-ref", ref, "--to-ref", "HEAD").returncode for ref in ("HEAD~1", "HEAD~2")]
    assert codes == [0, 1]


def test_all_files_are_compared_with_the_baseline(gated):
    done = pre_commit(gated, "run", "--all-files")
    assert all(word in done.stdout for word in ("tangle", "knot", "`codedefect baseline`"))
    run("baseline")
    gated.commit("Accept")
    accepted = (gated.path / BASELINE).read_bytes()
    gated.write({"lib/a.py": f"\n{SMALL}{TANGLE}"})
    assert [pre_commit(gated, "run", *how).returncode for how in (["--files", "lib/a.py"], ["--all-files"])] == [0, 0]
    assert (gated.path / BASELINE).read_bytes() == accepted
    gated.write({"lib/a.py": GROWN})
    assert pre_commit(gated, "run", "--all-files").returncode == 1


def test_a_push_of_another_branch_with_only_new_files(gated, tmp_path):
    add_remote(gated, tmp_path)
    pre_commit(gated, "install", "-t", "pre-push")
    gated.git("switch", "-qc", "topic")
    gated.write({"new.py": branchy("new", 30)})
    gated.git("add", "-A")
    commit(gated, "--no-verify")
    gated.git("switch", "-q", "trunk")
    assert "new has a cyclomatic" in push(gated, "topic")[1]


def test_a_checkout_is_not_judged(gated):
    pre_commit(gated, "install", "-t", "post-checkout")
    assert gated.git("worktree", "add", "-q", "../linked", check=False).returncode == 0


def test_files_that_pre_commit_excludes_are_left_alone(repo, hooked):
    repo.commit("Start", {"a.py": SMALL})
    hooked("codedefect-gate, exclude: ^legacy/")
    repo.write({"legacy/a.py": TANGLE})
    repo.git("add", "-A")
    assert commit(repo)[0]


def test_all_files_are_checked_also_while_something_is_staged(gated):
    gated.edit("lib/a.py", "return x", "return -x")
    gated.git("add", "-A")
    assert [pre_commit(gated, "run", *how).returncode for how in ([], ["--all-files"])] == [0, 1]


STAGES = "pre-commit", "pre-merge-commit", "pre-push"
LOCAL_HOOK = {"id": "gate", "name": "gate", "entry": "codedefect hook --gate", "language": "system", "always_run": True}


@pytest.fixture(params=["pre-commit", "prek", "lefthook", "script"])
def guarded(request, repo, tmp_path, monkeypatch):
    """A repository with old findings and a remote, in which one of the frameworks runs the gate at each stage."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for variable in "PRE_COMMIT_HOME", "PREK_HOME":
        monkeypatch.setenv(variable, str(tmp_path / "framework"))
    lefthook = {
        stage: {"jobs": [{"run": "codedefect hook --gate", "use_stdin": stage == "pre-push"}]} for stage in STAGES
    }
    files = {
        ".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": [LOCAL_HOOK]}]}),
        "lefthook.yml": yaml.dump(lefthook),
    }
    repo.commit("Start", files | {"a.py": f"LIMIT = 1\n{SMALL}{TANGLE}"})
    add_remote(repo, tmp_path)
    if request.param == "script":
        for stage in STAGES:
            repo.write({f".git/hooks/{stage}": "#!/bin/sh\nexec codedefect hook --gate\n"})
            (repo.path / ".git/hooks" / stage).chmod(0o755)
    else:
        stages = [] if request.param == "lefthook" else [f"--hook-type={stage}" for stage in STAGES]
        subprocess.run([request.param, "install", *stages], check=True, capture_output=True)
    return repo


def add_remote(repo, folder):
    repo.git("init", "-q", "--bare", str(folder / "remote.git"))
    repo.git("remote", "add", "origin", str(folder / "remote.git"))
    repo.git("push", "-qu", "origin", "trunk")


def push(repo, *arguments):
    done = repo.git("push", "-q", "origin", *arguments, check=False)
    return done.returncode == 0, done.stdout + done.stderr


def commit_unchecked(repo, files):
    repo.write(files)
    repo.git("add", "-A")
    assert commit(repo, "--no-verify")[0]


def test_every_framework_judges_the_index(guarded):
    guarded.write({"a.py": GROWN, "README.md": "Words"})
    guarded.git("add", "-A")
    run("baseline")
    passed, said = commit(guarded)
    assert (passed, "small has" in said, "tangle" in said) == (False, True, False)
    guarded.git("add", BASELINE)
    guarded.write({"untracked.py": branchy("knot", 40)})
    assert commit(guarded)[0]


def test_every_framework_compares_a_merge_with_both_parents(guarded):
    for branch, limit in ("clean", 1), ("conflicting", 2):
        guarded.git("switch", "-qc", branch, "trunk")
        commit_unchecked(guarded, {"a.py": f"LIMIT = {limit}\n{SMALL}{TANGLE}", f"{branch}.py": branchy(branch, 40)})
    guarded.git("switch", "-q", "trunk")
    commit_unchecked(guarded, {"a.py": f"LIMIT = 3\n{SMALL}{TANGLE}"})
    guarded.git("merge", "--no-edit", "clean")
    assert guarded.git("merge", "conflicting", check=False).returncode
    guarded.write({"a.py": GROWN})
    assert not commit(guarded, "-a")[0]
    guarded.git("checkout", "HEAD", "a.py")
    assert commit(guarded)[0]


def test_every_framework_judges_what_a_push_adds(guarded):
    guarded.git("switch", "-qc", "topic")
    commit_unchecked(guarded, {"b.py": SMALL})
    assert push(guarded, "topic")[0]
    guarded.git("switch", "-q", "trunk")
    commit_unchecked(guarded, {"theirs.py": branchy("theirs", 40)})
    assert push(guarded, "--no-verify", "trunk")[0]

    guarded.git("switch", "-q", "topic")
    guarded.git("merge", "--no-edit", "trunk")
    assert push(guarded, "topic")[0]
    guarded.git("rebase", "--force-rebase", "trunk")
    assert push(guarded, "--force", "topic")[0]

    commit_unchecked(guarded, {"a.py": GROWN})
    guarded.write({"a.py": SMALL})
    passed, said = push(guarded, "topic")
    assert (passed, "small has" in said, "theirs" in said) == (False, True, False)
