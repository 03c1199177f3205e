"""Time what a person or an agent waits for after an edit: the review of five files, and each tool of `codedefect mcp`.

python benchmarks/interactive.py CLONES/sqlalchemy+sqlalchemy CLONES/helm+helm ...
"""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from anyio.from_thread import start_blocking_portal
from harness import checkout, seconds
from mcp import Client, StdioServerParameters
from speed import Subject, months_ago

from codedefect.reports.markdown import table

_ROUNDS = 5
_LIBRARIES = "numpy, onnxruntime, rich.table, click"


def review_times(subject: Subject) -> Iterator[tuple[str, float]]:
    """Time the hook on five new edits after a new commit, and then each kind of review on the same edits."""
    for _ in range(_ROUNDS):
        subject.commit(60)
        subject.stage_edits(5)
        for title, command in {
            "Importing the libraries alone": [sys.executable, "-c", f"import {_LIBRARIES}"],
            "`hook`, on new edits": ["codedefect", "hook"],
            "`hook`, again": ["codedefect", "hook"],
            "`scan --staged`": ["codedefect", "scan", "--staged"],
            "`scan --diff HEAD`": ["codedefect", "scan", "--diff", "HEAD"],
        }.items():
            yield title, seconds(subject.root, command)


def tool_times(subject: Subject) -> Iterator[tuple[str, float]]:
    """Time each tool as the first call after an edit to one file, and then again."""
    server = StdioServerParameters(command="codedefect", args=["mcp", str(subject.root)], env=dict(os.environ))
    path, _, line = subject.riskiest.rpartition(":")
    tools = {"riskiest_places": {}, "function_story": {"path": path, "function": line}, "review_change": {}}
    subject.commit(60)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        for _ in range(_ROUNDS):
            for name, arguments in tools.items():
                subject.stage_edits(1)
                for when in "after an edit", "again":
                    start = time.perf_counter()
                    assert not portal.call(client.call_tool, name, arguments).is_error
                    yield f"`{name}`, {when}", time.perf_counter() - start


def main() -> None:
    names, columns = [], []
    for clone in map(Path, sys.argv[1:]):
        with checkout(clone, months_ago(clone)) as root:
            subject, times = Subject(root), defaultdict(list)
            for title, taken in (*review_times(subject), *tool_times(subject)):
                times[title].append(taken)
        names.append(f"{clone.name.rpartition('+')[2]}: {subject.lines:,} lines")
        columns.append(times)
    rows = [(title, *(f"{median(column[title]):.2f}" for column in columns)) for title in columns[0]]
    print(table(("Median seconds", *names), rows))


if __name__ == "__main__":
    main()
