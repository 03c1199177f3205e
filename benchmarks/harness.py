"""Helpers that the benchmarks share: temporary checkouts, running a scan, and measuring time and memory."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import psutil

from codedefect.base.git import git
from codedefect.source.file import entry_for, source_file


@contextlib.contextmanager
def checkout(clone: Path, commit: str = "HEAD") -> Iterator[Path]:
    """Provide a temporary work tree at `commit`, and point codedefect at an empty cache.

    The work tree borrows the clone's git objects and does not modify the clone.
    """
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "checkout"
        root.mkdir()
        git(root, "init", "--quiet")
        objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (root / ".git/objects/info/alternates").write_bytes(objects)
        switch(root, git(clone, "rev-parse", commit).decode().strip())
        os.environ["CODEDEFECT_CACHE_DIR"] = str(Path(folder) / "cache")
        yield root


def switch(root: Path, commit: str) -> None:
    """Reset HEAD, the index and the work tree to `commit`, and delete untracked files."""
    git(root, "update-ref", "HEAD", commit)
    # A clone may lack large blobs, so a failure is ignored: git writes all the other files first.
    git(root, "read-tree", "--reset", commit)
    subprocess.run(["git", "checkout-index", "--all", "--force", "--index"], cwd=root, capture_output=True)
    git(root, "clean", "-dfq")


def product_source(path: str, raw: bytes) -> bytes:
    """Return a file's text as a scan reads it. Raises `Unscannable` if a scan would skip the file for its content."""
    entry = entry_for(path, allowed_kinds=frozenset())
    assert entry
    return source_file(entry, raw).text


def scan(root: Path, *options: str) -> Any:
    """Run `codedefect scan` in `root`, and return its parsed JSON report."""
    done = subprocess.run(
        ["codedefect", "scan", "--format", "json", *options], cwd=root, capture_output=True, check=True
    )
    return json.loads(done.stdout)


def seconds(root: Path, command: Sequence[str]) -> float:
    """Run a command and return its wall time. Exit code 1, which means findings, does not count as a failure."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=root, capture_output=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start


def forget() -> None:
    """Delete codedefect's cache."""
    shutil.rmtree(os.environ["CODEDEFECT_CACHE_DIR"], ignore_errors=True)


def cold(root: Path, command: Sequence[str]) -> float:
    """Return a command's wall time in seconds, starting from an empty cache."""
    forget()
    return seconds(root, command)


def seconds_and_megabytes(root: Path, command: Sequence[str]) -> tuple[float, float]:
    """Run a command, and return its wall time and its peak resident memory.

    Memory is summed over all of its processes, so shared pages count several times.
    """
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, peak / 1e6
