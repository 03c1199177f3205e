"""Time `codedefect trend` against a cold scan, and what a coverage report of 50 MB adds to a warm one.

python benchmarks/planning.py CLONES/sqlalchemy+sqlalchemy CLONES/jellyfin+jellyfin ...

The reports are made up. Each lists every line of code of the project, again and again until it has its size.
"""

import json
import sys
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from statistics import median

from harness import checkout, cold, scan, seconds

from codedefect.reports.markdown import table

_REPORT_BYTES, _ROUNDS = 50_000_000, 3
_SCAN = "codedefect", "scan"
# For each format: the start, a file, a line of it, and the end.
_FORMATS = {
    "lcov": ("", "SF:/ci/{path}\n{lines}end_of_record\n", "DA:{line},{hits}\n", ""),
    "Cobertura": (
        "<coverage>",
        '<class filename="{path}"><lines>\n{lines}</lines></class>\n',
        '\t\t\t\t<line number="{line}" hits="{hits}"/>\n',
        "</coverage>",
    ),
    "JaCoCo": (
        "<report>",
        '<package name=""><sourcefile name="{path}">{lines}</sourcefile></package>',
        '<line nr="{line}" mi="1" ci="{hits}" mb="0" cb="0"/>',
        "</report>",
    ),
    "Go": ("mode: count\n", "{lines}", "example.com/{path}:{line}.1,{line}.2 1 {hits}\n", ""),
}


def reports(lines: Mapping[str, list[int]]) -> Iterator[tuple[str, str]]:
    """Yield each format's name, and a report in it."""
    for name, (start, file, entry, end) in _FORMATS.items():
        once = "".join(
            file.format(path=path, lines="".join(entry.format(path=path, line=n, hits=n % 3) for n in numbers))
            for path, numbers in lines.items()
        )
        yield name, start + once * -(-_REPORT_BYTES // len(once)) + end
    files = {path: {"executed_lines": each[::2], "missing_lines": each[1::2]} for path, each in lines.items()}
    copies = _REPORT_BYTES // len(json.dumps(files))
    others = {f"/venv/{number}.py": file for number, file in zip(count(), [*files.values()] * copies, strict=False)}
    yield "coverage.py", json.dumps({"files": files | others})


def figures(root: Path) -> Iterator[tuple[str, float]]:
    yield "`scan`, cold", cold(root, _SCAN)
    yield "`trend`, cold", cold(root, ["codedefect", "trend"])
    yield "`trend`, again", seconds(root, ["codedefect", "trend"])
    lines = {}
    for file in scan(root)["files"]:
        texts = (text.strip() for text in (root / file["path"]).read_bytes().splitlines())
        lines[file["path"]] = [number for number, text in enumerate(texts, 1) if text[:1].isalpha()]
    yield "`scan`, warm", median(seconds(root, _SCAN) for _ in range(_ROUNDS))
    for name, text in reports(lines):
        (file := root.with_name("report")).write_text(text, "utf-8")
        covered = [*_SCAN, "--coverage", str(file)]
        # A machine's speed drifts, so each run is compared with one right after it.
        yield f"Added by {name}", median(seconds(root, covered) - seconds(root, _SCAN) for _ in range(_ROUNDS))


def main() -> None:
    names, columns = [], []
    for clone in map(Path, sys.argv[1:]):
        with checkout(clone) as root:
            columns.append(dict(figures(root)))
            lines = sum(file["metrics"]["lines"] for file in scan(root)["files"])
        names.append(f"{clone.name.rpartition('+')[2]}: {lines:,} lines")
    print(table(("Seconds", *names), [(title, *(f"{each[title]:.1f}" for each in columns)) for title in columns[0]]))


if __name__ == "__main__":
    main()
