"""Replay a clone's last 200 first-parent commits through the gate, and print what it blocks.

    python benchmarks/replay.py CLONE...

Each commit is staged and judged twice: without a baseline, and with one that is written at the start. Whenever the
gate refuses a commit, the baseline is renewed for the files that it names, as a team would do. After each commit, a
full scan must pass against the baseline. Every tenth commit is also tried with a regression in a random function.
"""

import random
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from harness import checkout, switch

from codedefect.base.git import git
from codedefect.checks.baseline import baseline_text
from codedefect.pipelines.baseline import renew_baseline
from codedefect.pipelines.change import scan_change
from codedefect.pipelines.open_project import OpenProject, open_project
from codedefect.pipelines.scan import scan_project
from codedefect.records.rules import built_in_rules
from codedefect.records.scan import Scan
from codedefect.workspace.changes import staged_change
from codedefect.workspace.config import ConfigFlags
from codedefect.workspace.project import find_project

COMMITS = 200
PYTHON_PLANTS = (
    "ok = " + " or ".join(["flag"] * 32),
    "".join("\t" * level + "if flag:\n" for level in range(7)) + "\t" * 7 + "pass",
)
BRACE_PLANTS = "if (" + " || ".join(["flag"] * 31) + ") { run(); }", "if (flag) { " * 7 + "run(); " + "} " * 7


def judge(opened: OpenProject) -> Scan:
    return scan_change(opened, staged_change(opened.project))


def plant(opened: OpenProject, whole: Scan, chance: random.Random) -> bool:
    """Add 31 branches or seven levels of nesting to a random function, and return whether that would be blocked."""
    while True:
        file = chance.choice(whole.files)
        unit, path = chance.choice(file.units), opened.root / file.path
        lines = path.read_text(errors="replace").split("\n")
        returns = [first - 1 for first, _, _ in unit.blocks if lines[first - 1].lstrip().startswith("return ")]
        if unit.name and returns and unit.metrics.get("nesting", 7) <= 6:
            break
    indent = lines[returns[0]].partition("return")[0]
    planted = chance.choice(PYTHON_PLANTS if file.language == "Python" else BRACE_PLANTS)
    lines[returns[0] : returns[0]] = [indent + line.expandtabs(4) for line in planted.split("\n")]
    path.write_text("\n".join(lines))
    git(opened.root, "add", file.path)
    return judge(opened).blocking("warning")


def accept(opened: OpenProject, paths: set[str]) -> None:
    """Renew the baseline for some files, and stage it."""
    scan, entries = renew_baseline(opened.with_targets(replace(opened.project, targets=frozenset(paths))))
    opened.baseline_path.write_text(baseline_text(scan.weights, entries))
    git(opened.root, "add", "--force", str(opened.baseline_path))


def stage(opened: OpenProject, commit: str) -> None:
    """Make the index and the work tree those of `commit`, but keep the baseline."""
    baseline = opened.baseline_path.read_bytes()
    git(opened.root, "read-tree", "-u", "--reset", commit)
    opened.baseline_path.write_bytes(baseline)
    git(opened.root, "add", "--force", str(opened.baseline_path))


def commit_as(root: Path, commit: str) -> None:
    """Commit the index with the message, author and dates of `commit`."""
    date = git(root, "log", "-1", "--format=%cI", commit).decode().strip()
    committer = {"GIT_COMMITTER_DATE": date, "GIT_COMMITTER_NAME": "a", "GIT_COMMITTER_EMAIL": "a@example.com"}
    git(root, "commit", "-q", "--allow-empty", "--no-verify", "--reuse-message", commit, extra_env=committer)


def replay(root: Path) -> Counter[str]:
    start, *commits = git(root, "rev-list", "--first-parent", "--reverse", f"-{COMMITS + 1}", "HEAD").decode().split()
    switch(root, start)
    blocking_rules = [rule.id for rule in built_in_rules().values() if rule.blocks]
    gate = open_project(find_project([root]), flags=ConfigFlags(select=blocking_rules, fail_on="warning"))
    without_baseline = replace(gate, config=replace(gate.config, baseline="no-baseline.json"))
    full = replace(gate, use_history=False)  # the rules that can block do not depend on it
    accept(full, {"."})
    commit_as(root, start)
    chance, counts = random.Random(0), Counter[str]()
    for number, commit in enumerate(commits, 1):
        stage(gate, commit)
        plain, judged = judge(without_baseline), judge(gate)
        messages = [[f"{each.unit.path}: {each.message}" for each in scan.findings] for scan in (plain, judged)]
        for message in dict.fromkeys([*messages[0], *messages[1], *judged.errors]):
            where = "no baseline" if message not in [*messages[1], *judged.errors] else "baseline"
            print(f"  {commit[:9]} {'both' if message in messages[0] and message in messages[1] else where}: {message}")
        if judged.findings or judged.errors:
            accept(full, {each.unit.path for each in scan_project(full).findings + judged.findings})
        commit_as(root, commit)
        whole = scan_project(full)
        for finding in whole.findings:
            print(f"  {commit[:9]} full scan: {finding.unit.path}: {finding.message}")
        if whole.findings:
            accept(full, {"."})
            commit_as(root, commit)
        counts["blocked without a baseline"] += bool(plain.findings)
        counts["blocked with one"] += bool(judged.findings)
        counts["asked to renew it"] += bool(judged.errors)
        counts["full scans that failed"] += bool(whole.findings)
        if number % 10 == 0:
            counts["regressions planted"] += 1
            counts["of them blocked"] += plant(gate, whole, chance)
        sys.stdout.flush()
    return counts


def main() -> None:
    for clone in map(Path, sys.argv[1:]):
        print(clone.name, flush=True)
        with checkout(clone) as root:
            print("  " + ", ".join(f"{name}: {count}" for name, count in replay(root).items()))


if __name__ == "__main__":
    main()
