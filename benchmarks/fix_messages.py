"""Measure the precision and recall of recognising bug fixes from commit messages, on labelled data sets.

    python benchmarks/fix_messages.py levin.csv berger.csv

Each file has the columns `message` and `is_fix`.
"""

import csv
import re
import sys
from pathlib import Path

from codedefect.history.changes import pull_request_text
from codedefect.history.fixes import is_fix


def main() -> None:
    csv.field_size_limit(1 << 24)
    for path in map(Path, sys.argv[1:]):
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        messages = [row["message"] for row in rows]
        if path.stem == "levin":  # this data set writes a line break as a dash
            messages = [re.sub(r"--+|(?<=\S)-(?= )", "\n", message) for message in messages]
        found = [is_fix(pull_request_text(message) or message) for message in messages]
        truth = [row["is_fix"] == "1" for row in rows]
        right = sum(predicted and real for predicted, real in zip(found, truth, strict=True))
        print(f"{path.name}: precision {right / sum(found):.3f}, recall {right / sum(truth):.3f}, {len(rows)} messages")


if __name__ == "__main__":
    main()
