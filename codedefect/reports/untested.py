"""Word what the coverage reports say, in the same way for every format."""

from collections.abc import Iterator, Sequence

from codedefect.base.wording import counted, listed, percent
from codedefect.records.coverage import Coverage, ReportUse
from codedefect.records.scan import Scan
from codedefect.records.unit import Unit

_MAX_RANGES = 8


def untested_lines(coverage: Coverage, with_ranges: bool = True) -> str:
    """Return a phrase such as "12 of 40 lines untested: 21-32, 40", with the longest ranges."""
    longest = sorted(sorted(coverage.stretches, key=lambda each: each[0] - each[1])[:_MAX_RANGES])
    ranges = ", ".join(f"{first}" + f"-{last}" * (last > first) for first, last in longest)
    more = f" and {len(coverage.stretches) - len(longest)} more" * (len(coverage.stretches) > len(longest))
    counts = f"{coverage.uncovered:,} of {counted(coverage.lines, 'line')} untested"
    return counts + f": {ranges}{more}" * (with_ranges and bool(ranges))


def plan(scan: Scan, functions: Sequence[Unit], is_listed: bool) -> list[str]:
    """Return how many fixes are expected in untested code, and what tests for the `functions` would reach."""
    if not (files := [file.units.rows[0] for file in scan.files if file.units.measured]):
        return ["No scanned file is in a coverage report, so there is nothing to rank."] * is_listed
    untested, expected = (sum(row[name] for row in files) for name in ("untested_fixes", "expected_fixes"))
    lines = int(sum(row["uncovered_lines"] for row in files))
    where = f" in the {counted(len(files), 'file')} with coverage" * (len(files) < len(scan.files))
    if not untested:
        return [f"The reports list no statement{where} that the tests miss."]
    share = f"{percent(untested / expected)} of the fixes expected{where} are on {counted(lines, 'line')}"
    if not (chosen := [unit.coverage for unit in functions if unit.coverage]):
        return [f"{share} that no test runs{'; --sort untested lists them' * (not is_listed)}."]
    return [
        f"{share} that no test runs.",
        f"Covering the {counted(sum(each.uncovered for each in chosen), 'line')} of the "
        f"{counted(len(chosen), 'function')} below would put tests on "
        f"{percent(min(sum(each.untested_fixes for each in chosen) / untested, 1))} of those fixes.",
    ]


def report_notices(uses: Sequence[ReportUse]) -> Iterator[str]:
    """Yield, for each report, how many of its files matched, and what was left out."""
    for use in uses:
        if use.problem:
            yield f"did not use the coverage report {use.path}: {use.problem}"
            continue
        yield f"{use.path} names {counted(use.files, 'file')}, of which {use.matched:,} matched a file here"
        if use.ambiguous:
            yield f"{use.path}: left out {listed(use.ambiguous, 3)}, which could be any of several files"
        if use.outdated:
            paths = [f"{path} ({proof})" for path, proof in use.outdated]
            yield f"{use.path} is for another version of {listed(paths, 3)}, so is unused there; run the tests again"
