"""The phrases that several formats share."""

import hashlib
from collections import Counter
from datetime import UTC, datetime

from codedefect.checks.findings import amount, percent
from codedefect.checks.matching import key_of
from codedefect.files.find import EXCLUDED, UNSUPPORTED
from codedefect.files.kinds import GENERATED, TEST, VENDORED
from codedefect.results import Finding, Scan, Unit
from codedefect.scoring.reasons import counted

_EXPECTED = (TEST, VENDORED, GENERATED, EXCLUDED, UNSUPPORTED, "no code", "not in the work tree", "submodule")
_MOST_NAMED = 5


def scope_line(scan: Scan) -> str:
    if scan.touched is not None:
        functions = sum(bool(item.after.name) for item in scan.touched)
        return (
            f"The change touches {counted(functions, 'function')} in {counted(len(scan.touched) - functions, 'file')}"
        )
    functions = sum(len(file.units) - 1 for file in scan.files)
    lines = sum(file.units[0].metrics["lines"] for file in scan.files)
    scanned = f"Scanned {counted(len(scan.files), 'file')}, {counted(functions, 'function')}, {counted(lines, 'line')}"
    if not any(file.units[0].history for file in scan.files):
        return scanned
    return f"{scanned}, history to {datetime.fromtimestamp(scan.history.time, UTC):%Y-%m-%d}"


def summary(scan: Scan) -> list[str]:
    findings = counted(len(scan.findings), "finding") if scan.findings else "No findings"
    hidden = "".join(f"; {count:,} {cause}" for cause, count in scan.hidden.items())
    lines = [f"{scope_line(scan)}. {findings}{hidden}."]
    if reasons := Counter(skipped.reason.partition(" (")[0] for skipped in scan.skipped):
        counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
        lines.append(f"Left out {counted(len(scan.skipped), 'file')}: {counts}.")
    if not scan.files and TEST in reasons and scan.touched is None:
        lines.append("--include-tests ranks tests too.")
    return lines


def notices(scan: Scan) -> list[str]:
    """For stderr: what went less than fully right."""
    broken = [file.units[0].path for file in scan.files if file.has_syntax_error]
    unparsed = _few([f"{path} has a syntax error, and was scored as far as it parses" for path in broken])
    return [*filter(None, [scan.history.note]), *urgent_notices(scan), *unparsed]


def urgent_notices(scan: Scan) -> list[str]:
    """Those that even a hook should pass on."""
    return scan.notes + _few([f"skipped {path}: {reason}" for path, reason in scan.skipped if reason not in _EXPECTED])


def _few(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_NAMED
    return lines if more <= 1 else [*lines[:_MOST_NAMED], f"and {more} more like these, which --format json lists"]


def place(unit: Unit) -> str:
    return f"{unit.path}:{unit.name_line}" if unit.name else unit.path


def hottest(unit: Unit) -> str:
    first, last = unit.hottest_lines
    return f"line {first}" if first == last else f"lines {first}-{last}"


def shift(before: Unit | None, after: Unit) -> tuple[str, str]:
    """Risk and complexity, before and after."""
    risk, complexity = percent(after.risk), amount(after.metrics["cyclomatic"])
    if before is None:
        return f"new → {risk}", f"new → {complexity}"
    return f"{percent(before.risk)} → {risk}", f"{amount(before.metrics['cyclomatic'])} → {complexity}"


def fingerprint(finding: Finding) -> str:
    """The same for as long as the function keeps its path, name and parameters, whatever its lines and scores."""
    identity = "\0".join((finding.rule.id, *key_of(finding.unit), finding.other_path))
    return hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()[:32]
