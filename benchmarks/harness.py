"""What the benchmarks share: throwaway checkouts, scans, and a stopwatch."""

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
    """A work tree that borrows the clone's objects and leaves the clone alone. It starts with an empty cache."""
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
    git(root, "update-ref", "HEAD", commit)
    # A clone may lack large blobs, and this then fails once it has written everything else.
    git(root, "read-tree", "--reset", commit)
    subprocess.run(["git", "checkout-index", "--all", "--force", "--index"], cwd=root, capture_output=True)
    git(root, "clean", "-dfq")


def product_source(path: str, raw: bytes) -> bytes:
    """A file's text. Raises `Unscannable` if a scan would leave the file out for that text."""
    entry = entry_for(path, wanted=frozenset())
    assert entry
    return source_file(entry, raw).text


def scan(root: Path, *options: str) -> Any:
    done = subprocess.run(
        ["codedefect", "scan", "--format", "json", *options], cwd=root, capture_output=True, check=True
    )
    return json.loads(done.stdout)


def seconds(root: Path, command: Sequence[str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=root, capture_output=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start


def forget() -> None:
    shutil.rmtree(os.environ["CODEDEFECT_CACHE_DIR"], ignore_errors=True)


def cold(root: Path, command: Sequence[str]) -> float:
    forget()
    return seconds(root, command)


def seconds_and_megabytes(root: Path, command: Sequence[str]) -> tuple[float, float]:
    """The peak resident memory of all its processes together, so shared pages count several times."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, peak / 1e6
