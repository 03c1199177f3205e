"""Scans beside `lizard -t 2` on the same files, and the hook beside a bare import. Medians of three and five runs.

python benchmarks/speed.py CLONE...
"""

import contextlib
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import psutil
from harness import checkout, scan, seconds

from codedefect.git import git

SCAN = ["codedefect", "scan", "--jobs", "2"]
BARE_IMPORT = [sys.executable, "-c", "import numpy, onnxruntime, rich.table, click"]


def forget() -> None:
    shutil.rmtree(os.environ["CODEDEFECT_CACHE_DIR"], ignore_errors=True)


def cold(root: Path, command: Sequence[str]) -> float:
    forget()
    return seconds(root, command)


def peak_megabytes(root: Path, command: Sequence[str]) -> float:
    """The resident memory of all its processes together, so shared pages count several times."""
    forget()
    process = psutil.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.03)
    return peak / 1e6


def stage_edits(root: Path, paths: Sequence[str]) -> None:
    for path in paths:
        text = (root / path).read_bytes()
        (root / path).write_bytes(text.replace(b"return ", b"return -", 1) + b"\n")
    git(root, "add", *paths)


def time_scans(root: Path, paths: Sequence[str]) -> None:
    (root / ".git/files.txt").write_text("\n".join(paths))
    pairs = [(seconds(root, ["lizard", "-t", "2", "-f", ".git/files.txt"]), cold(root, SCAN)) for _ in range(3)]
    lizard, ours = map(median, zip(*pairs, strict=True))
    print(f"  lizard {lizard:.2f} s, cold scan {ours:.2f} s, ratio {ours / lizard:.2f}")
    print(f"  warm scan {median(seconds(root, SCAN) for _ in range(3)):.2f} s")
    for name in "json", "sarif":
        print(f"  cold scan as {name} {cold(root, [*SCAN, '--format', name]):.2f} s")
    print(f"  peak memory {peak_megabytes(root, SCAN):.0f} MB")


def time_hook(root: Path, paths: Sequence[str], changes: Sequence[int]) -> None:
    """Each run comes right after a new commit, on five files drawn by how often they change."""
    chance, warm, bare = random.Random(0), [], []
    hook: list[str] = []
    for _ in range(5):
        git(root, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-qm", "Edit")
        chosen = list(dict.fromkeys(chance.choices(paths, changes, k=100)))[:5]
        stage_edits(root, chosen)
        hook = ["codedefect", "hook", "--gate", *chosen]
        warm.append(seconds(root, hook))
        bare.append(seconds(root, BARE_IMPORT))
    ratio = median(warm) / median(bare)
    print(f"  warm hook {median(warm):.2f} s, bare import {median(bare):.2f} s, ratio {ratio:.2f}")
    print(f"  cold hook {cold(root, hook):.2f} s")


def main() -> None:
    for clone in map(Path, sys.argv[1:]):
        with checkout(clone) as root:
            files = scan(root)["files"]
            paths = [file["path"] for file in files]
            lines = sum((root / path).read_bytes().count(b"\n") for path in paths)
            print(f"{clone.name}: {len(paths):,} files, {lines:,} lines", flush=True)
            time_scans(root, paths)
            time_hook(root, paths, [file["history"]["changes"] for file in files])


if __name__ == "__main__":
    main()
