"""Time codedefect's commands and `lizard -t 2` on the same files, as whole processes. The better of two runs counts.

python benchmarks/speed.py CLONE...            # scans and metrics, as ratios to lizard
python benchmarks/speed.py --every CLONE...    # every command and format, in seconds
"""

import random
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean

from harness import checkout, cold, scan, seconds

from codedefect.base.durations import DAY
from codedefect.base.git import git
from codedefect.history.log import main_line_times
from codedefect.reports import FORMATS
from codedefect.reports.markdown import table

SCAN = ["codedefect", "scan", "--jobs", "2"]
METRICS = ["codedefect", "metrics", "--jobs", "2"]
LIZARD = ["lizard", "-t", "2", "-f", ".git/files.txt"]
Timer = Callable[[], float]


class Subject:
    """A checkout to time commands in, with methods to edit it and commit to it."""

    def __init__(self, root: Path) -> None:
        report = scan(root)
        self.root, self.files, self.chance = root, report["files"], random.Random(0)
        self.paths = [file["path"] for file in self.files]
        self.riskiest = f"{report['functions'][0]['path']}:{report['functions'][0]['start_line']}"
        self.lines = sum((root / path).read_bytes().count(b"\n") for path in self.paths)
        self.language = Counter(file["language"] for file in self.files).most_common(1)[0][0]
        (root / ".git/files.txt").write_text("\n".join(self.paths))

    def stage_edits(self, count: int) -> list[str]:
        """Stage a small edit in up to `count` files, and return their paths. Files that change often are favoured."""
        drawn = self.chance.choices(self.paths, [1 + file["history"]["changes"] for file in self.files], k=100)
        chosen = list(dict.fromkeys(drawn))[:count]
        for path in chosen:
            text = (self.root / path).read_bytes()
            (self.root / path).write_bytes(text.replace(b"return ", b"return -", 1) + b"\n")
        git(self.root, "add", *chosen)
        return chosen

    def commit(self, later: int) -> None:
        """Commit what is staged, dated `later` seconds after HEAD."""
        identity = {
            "NAME": "A",
            "EMAIL": "a@example.com",
            "DATE": f"{main_line_times(self.root, 'HEAD', 1)[0] + later} +0000",
        }
        environment = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
        git(self.root, "commit", "--allow-empty", "-qm", "Edit", extra_env=environment)

    def rescan(self, later: int) -> float:
        """Commit one edit `later` seconds after HEAD, and time the next scan."""
        self.stage_edits(1)
        self.commit(later)
        return seconds(self.root, SCAN)

    def cold(self, *command: str) -> Timer:
        """Return a timer that runs the command with an empty cache."""
        return lambda: cold(self.root, command)

    def warm(self, *command: str) -> Timer:
        """Return a timer that runs the command with the cache as it is."""
        return lambda: seconds(self.root, command)


def main_timers(subject: Subject) -> dict[str, Timer]:
    return {
        "lizard": subject.cold(*LIZARD),
        "Cold `metrics`": subject.cold(*METRICS),
        "Cold `scan`": subject.cold(*SCAN),
        "After a commit": lambda: subject.rescan(60),
        "After a month's pause": lambda: subject.rescan(30 * DAY),
    }


def all_timers(subject: Subject) -> dict[str, Timer]:
    """Return a timer for every command and format. Order matters: a warm one uses the cache left by earlier ones."""
    return {
        "lizard": subject.cold(*LIZARD),
        **{f"`metrics` as {name}": subject.cold(*METRICS, "--format", name) for name in ("table", "json", "csv")},
        "`classify`, cold": subject.cold("codedefect", "classify"),
        "`backtest`, cold": subject.cold("codedefect", "backtest"),
        "`explain`, cold": subject.cold("codedefect", "explain", subject.riskiest),
        "`scan --no-classify`, cold": subject.cold(*SCAN, "--no-classify"),
        "`scan`, cold": subject.cold(*SCAN),
        **{f"`scan` as {name}": subject.warm(*SCAN, "--format", name) for name in FORMATS if name != "html"},
        "`baseline`": subject.warm("codedefect", "baseline", "--baseline", ".git/baseline.json"),
        "`explain`": subject.warm("codedefect", "explain", subject.riskiest),
    }


def best_of_two(timers: dict[str, Timer]) -> dict[str, float]:
    runs = [{name: timer() for name, timer in timers.items()} for _ in range(2)]
    return {name: min(run[name] for run in runs) for name in timers}


def ratio_table(names: Sequence[str], times: Sequence[dict[str, float]]) -> str:
    """Return a table of each time as a multiple of lizard's, with a row for each repository."""
    timed = list(times[0])[1:]
    ratios = [[each[name] / each["lizard"] for name in timed] for each in times]
    rows = [
        (name, f"{each['lizard']:.2f} s", *(f"{ratio:.2f}" for ratio in row))
        for name, each, row in zip(names, times, ratios, strict=True)
    ]
    means = "Geometric mean", "", *(f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
    return table(("", *times[0]), [*rows, means])


def months_ago(clone: Path) -> str:
    """Return a commit three months before HEAD. The commits made on top of it must not be dated in the future."""
    until = main_line_times(clone, "HEAD", 1)[0] - 90 * DAY
    return git(clone, "rev-list", "-1", "--first-parent", f"--until={until}", "HEAD").decode().strip()


def main() -> None:
    is_every = "--every" in sys.argv
    names, times = [], []
    for clone in (Path(argument) for argument in sys.argv[1:] if argument != "--every"):
        with checkout(clone, months_ago(clone)) as root:
            subject = Subject(root)
            names.append(f"{clone.name.rpartition('+')[2]}: {subject.language}, {subject.lines:,} lines")
            times.append(best_of_two((all_timers if is_every else main_timers)(subject)))
    if is_every:
        print(table(("Seconds", *names), [(name, *(f"{each[name]:.2f}" for each in times)) for name in times[0]]))
    else:
        print(ratio_table(names, times))


if __name__ == "__main__":
    main()
