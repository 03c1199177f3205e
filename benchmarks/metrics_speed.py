"""`codedefect metrics` beside `lizard -t 2` on the same files, in turn. The better of two runs each.

    python benchmarks/metrics_speed.py CLONE...

Each clone's commonest language is measured alone. A clone with too few lines is copied until there are enough.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from harness import checkout, seconds

LEAST_LINES = 200_000
METRICS = ["codedefect", "metrics", "--jobs", "2"]


def lay_out(root: Path, into: Path) -> tuple[str, int]:
    """The language, and its lines."""
    listing = subprocess.run([*METRICS, "--format", "json", "--columns", "lines"], cwd=root, capture_output=True)
    files = json.loads(listing.stdout)["files"]
    ((language, _),) = Counter(file["language"] for file in files).most_common(1)
    paths = [file["path"] for file in files if file["language"] == language]
    lines = copies = 0
    while lines < LEAST_LINES:
        copies += 1
        for path in paths:
            copy = into / str(copies) / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            lines += Path(shutil.copy(root / path, copy)).read_bytes().count(b"\n")
    # Given a folder, lizard would pass over files that are copies of others.
    (into / "files.txt").write_text("\n".join(f"{copy + 1}/{path}" for copy in range(copies) for path in paths))
    return language, lines


def main() -> None:
    ratios = []
    for clone in map(Path, sys.argv[1:]):
        with checkout(clone) as root:
            folder = root.with_name("files")
            language, lines = lay_out(root, folder)
            runs = [
                (seconds(folder, ["lizard", "-t", "2", "-f", "files.txt"]), seconds(folder, METRICS)) for _ in range(2)
            ]
        lizard, ours = map(min, zip(*runs, strict=True))
        ratios.append(ours / lizard)
        print(f"{language} | {clone.name} | {lines:,} | {lizard:.2f} s | {ours:.2f} s | {ratios[-1]:.2f}", flush=True)
    print(f"geometric mean {geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
