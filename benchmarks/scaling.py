"""Measure how a scan with an empty cache scales, by comparing synthetic repositories with ones a tenth their size.

    python benchmarks/scaling.py FOLDER [ROW...]

Their files are copies of the Python files in FOLDER, and each commit changes one line.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from harness import forget, seconds_and_megabytes, switch

from codedefect.base.durations import YEAR
from codedefect.base.git import git
from codedefect.reports.markdown import table

SIZES = {  # lines, commits, and the most lines in a file
    "Lines": (5_000_000, 1000, 100_000),
    "Commits": (1_000_000, 100_000, 1500),
    "Files in one commit": (500_000, 10, 10),
}


def stream(texts: Sequence[list[bytes]], lines: int, commits: int) -> Iterator[bytes]:
    """Yield the `git fast-import` input for a synthetic repository.

    All commits fall within the three years of history that a scan reads.
    """
    rng = random.Random(0)
    files: list[list[bytes]] = []
    for text in cycle(texts):
        if lines <= 0:
            break
        files.append([b"copy = %d" % len(files), *text])
        lines -= len(files[-1])
    for number in range(commits + 1):
        message = b"%s %d" % (b"Fix crash" if number % 5 == 0 else b"Change", number)
        time = 1_600_000_000 + number * 2 * YEAR // commits
        yield b"commit refs/heads/made\ncommitter A <%d@example.com> %d +0000\n" % (number % 50, time)
        yield b"data %d\n%s\n" % (len(message), message)
        for file in [rng.randrange(len(files))] if number else range(len(files)):
            files[file][0] = b"copy = %d + %d" % (file, number)
            content = b"\n".join(files[file]) + b"\n"
            yield b"M 100644 inline p%d/m%d.py\ndata %d\n%s\n" % (file // 100, file, len(content), content)


def measure(texts: Sequence[list[bytes]], lines: int, commits: int) -> list[tuple[float, float]]:
    """Build a repository, and return the seconds and megabytes of a scan with table output and of one with JSON."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        os.environ["CODEDEFECT_CACHE_DIR"] = str(root / ".git/cache")
        git(root, "init", "--quiet")
        # --depth=0 turns off deltas. fast-import would chain unrelated files, which makes them several times slower
        # to read than in a real clone.
        importing = ["git", "-c", "core.compression=1", "fast-import", "--quiet", "--depth=0"]
        with subprocess.Popen(importing, cwd=root, stdin=subprocess.PIPE) as importer:
            assert importer.stdin
            importer.stdin.writelines(stream(texts, lines, commits))
        switch(root, "made")
        runs = []
        for report in "table", "json":
            forget()
            runs.append(seconds_and_megabytes(root, ["codedefect", "scan", "--jobs", "2", "--format", report]))
        return runs


def main() -> None:
    texts = [path.read_bytes().splitlines() for path in sorted(Path(sys.argv[1]).rglob("*.py"))]
    rows = []
    for name, (lines, commits, longest) in SIZES.items():
        if sys.argv[2:] and name not in sys.argv[2:]:
            continue
        fitting = [text for text in texts if len(text) < longest] if longest > 10 else [[b"x = f(1)"] * 9]
        small, large = (measure(fitting, lines // part, commits // part) for part in (10, 1))
        for report, (before, _), (after, megabytes) in zip(("table", "JSON"), small, large, strict=True):
            figures = f"{before:.1f} s", f"{after:.1f} s", f"{after / before / 10:.2f}", f"{megabytes:,.0f} MB"
            rows.append((f"{name}, as {report}", f"{lines:,}", f"{commits:,}", *figures))
    print(table(("", "Lines", "Commits", "At a tenth", "Whole", "Ratio for each line", "Memory"), rows))


if __name__ == "__main__":
    main()
