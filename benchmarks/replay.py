"""Replay a clone's last 100 first-parent commits, to measure how many are blocked and how stable the findings are.

    python benchmarks/replay.py CLONE...

Every tenth commit is also tried with a regression planted in a function picked at random.
"""

import random
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from harness import checkout, switch

from codedefect.base.git import git
from codedefect.checks.matching import Key, key_of
from codedefect.pipelines.change import scan_change
from codedefect.pipelines.open_project import OpenProject, open_project
from codedefect.pipelines.scan import scan_project
from codedefect.records.scan import Finding, Scan
from codedefect.reports.phrases import fingerprint
from codedefect.workspace.changes import change_since, staged_change

COMMITS = 100
PLANTS = {
    "Python": (
        "ok = " + " or ".join(["flag"] * 32),
        "".join("\t" * n + "if flag:\n" for n in range(7)) + "\t" * 7 + "pass",
    ),
    "Java": ("boolean ok = " + " || ".join(["flag"] * 32) + ";", "if (flag) " * 7 + "run();"),
}


class State(NamedTuple):
    """The findings of a full scan at one commit."""

    alerts: dict[str, Finding]  # by fingerprint
    untouched: set[Key]  # the functions and files that the commit left alone


def plant(opened: OpenProject, whole: Scan, chance: random.Random) -> bool:
    """Add 31 branches or seven levels of nesting to a random function, and return whether that would be blocked."""
    root = opened.project.root
    while True:
        file = chance.choice(whole.files)
        unit, lines = chance.choice(file.units), (root / file.path).read_text(errors="replace").split("\n")
        returns = [first - 1 for first, _, _ in unit.blocks if lines[first - 1].lstrip().startswith("return ")]
        if unit.name and returns and unit.metrics["nesting"] <= 6:
            break
    indent = lines[returns[0]].partition("return")[0]
    lines[returns[0] : returns[0]] = [
        indent + line.expandtabs(4) for line in chance.choice(PLANTS[file.language]).split("\n")
    ]
    (root / unit.path).write_text("\n".join(lines))
    git(root, "add", unit.path)
    return scan_change(opened, staged_change(opened.project)).blocking("warning")


def steadiness(states: list[State]) -> str:
    """Return a summary of how often findings appeared or vanished on untouched code, and how often that reversed."""
    alerts = {key: finding for state in states for key, finding in state.alerts.items()}
    flips: Counter[str] = Counter()
    reversals = 0
    for key, finding in alerts.items():
        has_flipped = False
        for before, now in pairwise(states):
            if key_of(finding.unit) not in now.untouched:
                has_flipped = False
            elif (key in before.alerts) != (key in now.alerts):
                flips[finding.rule.id] += 1
                reversals += has_flipped
                has_flipped = True
    return f"{len(alerts)} alerts; on untouched code, came or went: {dict(flips)}; turned back: {reversals}"


def replay(root: Path) -> None:
    """Scan each commit in turn, both in full and as a change, and print the results."""
    opened = open_project([root])
    commits = git(root, "rev-list", "--first-parent", "--reverse", f"-{COMMITS + 1}", "HEAD").decode().split()
    rng, states, changes, planted = random.Random(0), [], [], []
    existing: set[Key] = set()
    for number, commit in enumerate(commits):
        switch(root, commit)
        whole, change = scan_project(opened), scan_change(opened, change_since(opened.project, f"{commit}^"))
        existed, existing = existing, {key_of(unit) for file in whole.files for unit in file.units}
        touched = {key_of(item.after) for item in change.touched or ()}
        states.append(State({fingerprint(x): x for x in whole.findings}, (existed & existing) - touched))
        if number == 0:
            continue
        changes.append((change.blocking("warning"), bool(change.findings)))
        for finding in change.findings:
            if finding.rule.blocks:
                print(f"  {commit[:9]} {finding.unit.path}: {finding.message}", flush=True)
        if number % 10 == 0:
            planted.append(plant(opened, whole, rng))
    blocked, with_findings = map(sum, zip(*changes, strict=True))
    print(f"  blocked {blocked} and spoke on {with_findings} of {len(changes)} commits")
    print(f"  blocked {sum(planted)} of {len(planted)} planted regressions")
    print(f"  {steadiness(states)}")


def main() -> None:
    for clone in map(Path, sys.argv[1:]):
        print(clone.name, flush=True)
        with checkout(clone) as root:
            replay(root)


if __name__ == "__main__":
    main()
