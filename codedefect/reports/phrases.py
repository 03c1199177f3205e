"""The phrases that several formats share."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np

from codedefect.base.wording import amount, counted, percent
from codedefect.checks.matching import key_of
from codedefect.records.scan import Finding, Scan, Skipped
from codedefect.records.unit import Unit
from codedefect.reports import View, ranking
from codedefect.source.languages.table import GENERATED, LIZARD, TEST, VENDORED
from codedefect.workspace.selection import ABSENT, EXCLUDED, UNSUPPORTED

_EXPECTED = (TEST, VENDORED, GENERATED, EXCLUDED, UNSUPPORTED, "no code", ABSENT, "submodule")
_MAX_NAMED, _MAX_CLASSES = 5, 3


def scope_line(scan: Scan) -> str:
    if scan.touched is not None:
        functions = sum(bool(item.after.name) for item in scan.touched)
        return (
            f"The change touches {counted(functions, 'function')} in {counted(len(scan.touched) - functions, 'file')}"
        )
    functions, lines = len(scan.stack.rows) - len(scan.files), int(scan.stack.rows["lines"][scan.stack.is_file].sum())
    scanned = f"Scanned {counted(len(scan.files), 'file')}, {counted(functions, 'function')}, {counted(lines, 'line')}"
    if not any(file.units.head for file in scan.files):
        return scanned
    return f"{scanned}, history to {date(scan.history.time)}"


def date(time: int) -> str:
    """A broken clock can give a commit a year that `datetime` does not have."""
    return str(np.datetime64(time, "s").astype("datetime64[D]"))


def summary(scan: Scan) -> list[str]:
    findings = counted(len(scan.findings), "finding") if scan.findings else "No findings"
    hidden = "".join(f"; {count:,} {cause}" for cause, count in scan.hidden.items())
    lines = [f"{scope_line(scan)}. {findings}{hidden}.", *left_out(scan.skipped)]
    if languages := Counter(file.language for file in scan.files if file.parser == LIZARD):
        counts = ", ".join(f"{count:,} {language}" for language, count in languages.most_common())
        lines.append(f"Scored from lizard's metrics and history, without a syntax tree: {counts}.")
    if not scan.files and any(reason == TEST for _, reason in scan.skipped) and scan.touched is None:
        lines.append("--include-tests ranks tests too.")
    return lines


def left_out(skipped: Sequence[Skipped]) -> list[str]:
    reasons = Counter(reason.partition(" (")[0] for _, reason in skipped)
    counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    return [f"Left out {counted(len(skipped), 'file')}: {counts}."] if skipped else []


def label_of(scan: Scan, file: Unit) -> str:
    found = scan.classes.get(file.path)
    return (found and found.label) or ""


def risk_by_class(scan: Scan, view: View) -> list[str]:
    """By class, over the files that the report lists. If some of those were not classified, over those that were."""
    if not scan.classes:
        return []
    files, scope = ranking.ranked_files(scan, view), "listed"
    if view.by_folder or scan.touched is not None or any(file.path not in scan.classes for file in files):
        files = list(islice((file for file in scan.riskiest_files() if file.path in scan.classes), len(scan.classes)))
        scope = f"in the {len(files)} riskiest files" if len(files) > 1 else "in the riskiest file"
    fixes: dict[str, float] = {}
    for file in files:
        if label := label_of(scan, file):
            fixes[label] = fixes.get(label, 0) + file.expected_fixes
    if not fixes:
        return []
    total = sum(file.expected_fixes for file in files)
    first, *others = sorted(fixes, key=fixes.__getitem__, reverse=True)[:_MAX_CLASSES]
    more = "".join(f", {percent(fixes[label] / total)} in {label} code" for label in others)
    return [f"{percent(fixes[first] / total)} of the expected fixes {scope} are in {first} code{more}."]


def notices(scan: Scan) -> list[str]:
    """For stderr: what went less than fully right."""
    broken = [file.path for file in scan.files if file.has_syntax_error]
    return [*filter(None, [scan.history.note]), *hook_notices(scan), *syntax_notices(broken)]


def syntax_notices(paths: Sequence[str]) -> list[str]:
    return _few([f"{path} has a syntax error, and was read as far as it parses" for path in paths])


def hook_notices(scan: Scan) -> list[str]:
    """Those that even a hook should pass on."""
    return scan.notes + skip_notices(scan.skipped)


def skip_notices(skipped: Sequence[Skipped]) -> list[str]:
    return _few([f"skipped {path}: {reason}" for path, reason in skipped if reason not in _EXPECTED])


def _few(lines: list[str]) -> list[str]:
    more = len(lines) - _MAX_NAMED
    return lines if more <= 1 else [*lines[:_MAX_NAMED], f"and {more} more like these, which --format json lists"]


def place(unit: Unit) -> str:
    return f"{unit.path}:{unit.name_line}" if unit.name else unit.path


def hottest(unit: Unit) -> str:
    return span(*unit.hottest_lines)


def span(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}-{last}"


def before_and_after(before: Unit | None, after: Unit) -> tuple[str, str]:
    """Risk and complexity, before and after."""
    risk, complexity = percent(after.risk), amount(after.metrics["cyclomatic"])
    if before is None:
        return f"new → {risk}", f"new → {complexity}"
    return f"{percent(before.risk)} → {risk}", f"{amount(before.metrics['cyclomatic'])} → {complexity}"


def fingerprint(finding: Finding) -> str:
    """The same for as long as the function keeps its path, name and parameters, whatever its lines and scores."""
    identity = "\0".join((finding.rule.id, *key_of(finding.unit), finding.other_path))
    return hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()[:32]
