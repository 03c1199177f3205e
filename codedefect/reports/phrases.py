"""Text that several report formats share: summaries, warnings, locations and fingerprints of findings."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from codedefect.base.wording import amount, counted, percent, shortened
from codedefect.checks.matching import key_of
from codedefect.records.copies import Fix
from codedefect.records.scan import Finding, Scan, Skipped, Touched
from codedefect.records.unit import Unit
from codedefect.reports.untested import report_notices, untested_lines
from codedefect.source.analysis import NO_CODE
from codedefect.source.file import NOT_SOURCE
from codedefect.source.languages.table import GENERATED, LINES, LIZARD, TEST, VENDORED
from codedefect.workspace.selection import ABSENT, EXCLUDED, UNSUPPORTED

if TYPE_CHECKING:
    from codedefect.pipelines.explain.record import Explanation

_ROUTINE_SKIP_REASONS = (TEST, VENDORED, GENERATED, EXCLUDED, UNSUPPORTED, NOT_SOURCE, NO_CODE, ABSENT, "submodule")
_WITHOUT_SYNTAX_TREE = {
    LIZARD: "lizard's metrics{}, without a syntax tree",
    LINES: "lines{} alone, without functions",
}
_MAX_NOTICES, _MAX_SUBJECT = 5, 100


def scope_line(scan: Scan) -> str:
    """Return a sentence, without its full stop, that says how much was scanned or how much the change touched."""
    if scan.touched is not None:
        return _scope_of_change(scan, scan.touched)
    functions, lines = len(scan.stack.rows) - len(scan.files), int(scan.stack.rows["lines"][scan.stack.is_file].sum())
    scanned = f"Scanned {counted(len(scan.files), 'file')}, {counted(functions, 'function')}, {counted(lines, 'line')}"
    if not any(file.units.head for file in scan.files):
        return scanned
    return f"{scanned}, history to {date(scan.history.time)}"


def _scope_of_change(scan: Scan, touched: Sequence[Touched]) -> str:
    if not touched:
        return "The change touches no product code" + ", apart from comments, imports and layout" * bool(scan.files)
    functions = sum(bool(item.after.name) for item in touched)
    files = counted(len(touched) - functions, "file")
    parts = [counted(functions, "function")] if functions else []
    if any(item.line_outside_functions for item in touched):
        parts.append("code outside functions")
    if not parts:
        return f"The change only moves or removes functions, in {files}"
    return f"The change touches {' and '.join(parts)} in {files}"


def date(time: int) -> str:
    """Format a Unix time as YYYY-MM-DD.

    This uses numpy, because a broken clock can give a commit a year outside the range of `datetime`.
    """
    return str(np.datetime64(time, "s").astype("datetime64[D]"))


def summary(scan: Scan) -> list[str]:
    """Return the sentences that sum up a scan: its scope, the number of findings, and the files left out."""
    findings = counted(len(scan.findings), "finding") if scan.findings else "No findings"
    hidden = "".join(f"; {count:,} {cause}" for cause, count in scan.hidden.items())
    lines = [f"{scope_line(scan)}. {findings}{hidden}.", *left_out(scan.skipped)]
    for parser, method in _WITHOUT_SYNTAX_TREE.items():
        if languages := Counter(file.language for file in scan.files if file.parser == parser):
            counts = ", ".join(f"{count:,} {language}" for language, count in languages.most_common())
            lines.append(f"Scored from {method.format(' and history' * bool(scan.editors))}: {counts}.")
    if not scan.files and any(reason == TEST for _, reason in scan.skipped) and scan.touched is None:
        lines.append("--include-tests ranks tests too.")
    return lines


def hidden_findings(scan: Scan) -> list[str]:
    """Return a sentence that counts the findings which are not listed, or an empty list if there are none."""
    counts = ", ".join(f"{counted(count, 'finding')} {cause}" for cause, count in scan.hidden.items())
    return [f"Not listed: {counts}."] if counts else []


def left_out(skipped: Sequence[Skipped]) -> list[str]:
    """Return a sentence that counts the skipped files by reason, or an empty list if there are none."""
    reasons = Counter(reason.partition(" (")[0] for _, reason in skipped)
    counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    return [f"Left out {counted(len(skipped), 'file')}: {counts}."] if skipped else []


def class_of(scan: Scan, file: Unit) -> str:
    """Return the file's class, or an empty string if it has none."""
    found = scan.classes.get(file.path)
    return (found and found.label) or ""


def reasons(unit: Unit, is_by_untested: bool, most: int | None = None) -> str:
    """Return why a unit stands in a ranking, and how much of it no test runs."""
    if not unit.coverage:
        return ", ".join(unit.reasons[:most])
    if is_by_untested:
        return untested_lines(unit.coverage, with_ranges=bool(unit.name))
    return ", ".join([*unit.reasons[:most], untested_lines(unit.coverage, with_ranges=False)])


def fix_line(fix: Fix) -> str:
    """Return a fix's hash, date and subject. A very long subject is cut."""
    return f"{fix.commit[:10]} {date(fix.time)} {shortened(fix.subject, _MAX_SUBJECT)}"


def notices(scan: Scan) -> list[str]:
    """Return the warnings for stderr: incomplete history, doubtful settings, skipped files and unread lines."""
    return [*filter(None, [scan.history.note]), *report_notices(scan.coverage), *hook_notices(scan)]


def explanation_notices(found: Explanation) -> list[str]:
    unread = unread_notices({found.unit.path: found.file.unread_lines})
    return [*filter(None, [found.history.note]), *report_notices(found.coverage), *unread]


def unread_notices(unread: Mapping[str, Sequence[Sequence[int]]]) -> list[str]:
    """Return a warning for each file with lines that could not be parsed. `unread` has their ranges, by path."""

    def notice(path: str, first: Sequence[int], *others: Sequence[int]) -> str:
        lines = span(*first) + f" and {counted(len(others), 'more place')}" * bool(others)
        return f"could not read {lines} of {path}, so a function there may be missing or measured too low"

    return _truncated([notice(path, *ranges) for path, ranges in unread.items() if ranges])


def hook_notices(scan: Scan) -> list[str]:
    """Return the warnings that even the hook prints: the scan's notes, and what it could not read."""
    unread = {file.path: file.unread_lines for file in scan.files}
    return scan.notes + skip_notices(scan.skipped) + unread_notices(unread)


def skip_notices(skipped: Sequence[Skipped]) -> list[str]:
    """Return warnings for skipped files, except those skipped for a routine reason such as being a test."""
    return _truncated([f"skipped {path}: {reason}" for path, reason in skipped if reason not in _ROUTINE_SKIP_REASONS])


def _truncated(lines: list[str]) -> list[str]:
    """Shorten a long list of warnings to the first few and a count of the rest."""
    more = len(lines) - _MAX_NOTICES
    return lines if more <= 1 else [*lines[:_MAX_NOTICES], f"and {more} more like these, which --format json lists"]


def place(unit: Unit) -> str:
    """Return `path:line` for a function, or the path for a file."""
    return f"{unit.path}:{unit.name_line}" if unit.name else unit.path


def hottest(unit: Unit) -> str:
    """Return the unit's lines with the highest density, as text such as "lines 3-7"."""
    return span(*unit.hottest_lines)


def span(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}-{last}"


def before_and_after(before: Unit | None, after: Unit) -> tuple[str, str]:
    """Return a unit's risk and its cyclomatic complexity, each as "before → after"."""
    risk = f"{percent(before.risk) if before else 'new'} → {percent(after.risk)}"
    if "cyclomatic" not in after.metrics:
        return risk, "-"
    was = amount(before.metrics["cyclomatic"]) if before and "cyclomatic" in before.metrics else "new"
    return risk, f"{was} → {amount(after.metrics['cyclomatic'])}"


def fingerprint(finding: Finding) -> str:
    """Return a hash that identifies a finding from one run to the next.

    It stays the same while the function keeps its path, name and parameters, even if its lines or scores change.
    """
    identity = "\0".join((finding.rule.id, *key_of(finding.unit), finding.identity))
    return hashlib.sha256(identity.encode(errors="backslashreplace")).hexdigest()[:32]
