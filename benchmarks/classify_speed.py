"""What classifying adds to a scan, with an empty cache and with a warm one. Medians of three runs, in turn.

python benchmarks/classify_speed.py CLONE...
"""

import sys
from pathlib import Path
from statistics import median

from harness import checkout, seconds
from speed import SCAN, cold

for clone in map(Path, sys.argv[1:]):
    with checkout(clone) as root:
        for name, timed in ("cold", cold), ("warm", seconds):
            runs = [(timed(root, [*SCAN, "--no-classify"]), timed(root, SCAN)) for _ in range(3)]
            without, whole = map(median, zip(*runs, strict=True))
            print(
                f"{clone.name}, {name}: {whole:.2f} s against {without:.2f} s, {whole / without - 1:+.0%}", flush=True
            )
