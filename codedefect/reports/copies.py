"""Lay out a finding on copied code beside its evidence, in the same way for the terminal, Markdown and the page."""

from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from codedefect.base.wording import shortened
from codedefect.records.copies import Evidence
from codedefect.records.scan import Finding, Scan
from codedefect.reports import phrases, printable

TITLE = "Likely bugs in copied code"
SAME, SUSPECT, REMOVED, ADDED = " ", "!", "-", "+"
_MAX_LINES, _MAX_CHARACTERS = 8, 160


class Excerpt(NamedTuple):
    caption: str
    lines: list[tuple[str, str]]  # a marker, as in a diff, and the line's printable text


class Exhibit(NamedTuple):
    finding: Finding
    excerpts: tuple[Excerpt, Excerpt]  # the suspect lines, and the fix or the original


def exhibits(scan: Scan) -> list[Exhibit]:
    findings = (finding for finding in scan.findings if finding.rule.is_about_copies)
    return [Exhibit(finding, _excerpts(finding.evidence)) for finding in findings if finding.evidence]


def _excerpts(evidence: Evidence) -> tuple[Excerpt, Excerpt]:
    above, lines, below = evidence.suspect
    if evidence.found:
        return (
            _excerpt("This copy", (SAME, above), (SUSPECT, lines), (SAME, below)),
            _excerpt("The original", (SAME, evidence.lines)),
        )
    title = "This copy" if evidence.removed else "This copy, where it would follow the marked line"
    fix = evidence.fix
    caption = f"The fix of {phrases.date(fix.time)}, {printable(fix.subject)}" if fix else "Your change"
    return (
        _excerpt(title, (SAME, above), (SUSPECT, lines), (SAME, below)),
        _excerpt(caption, (REMOVED, evidence.removed), (ADDED, evidence.lines)),
    )


def _excerpt(caption: str, *parts: tuple[str, Sequence[str]]) -> Excerpt:
    """Return the parts' lines without the indentation that they share. Long parts and long lines are cut short."""
    lines = iter(dedent("\n".join(line.expandtabs(4) for _, part in parts for line in part)).split("\n"))
    shown = []
    for marker, part in parts:
        own = [next(lines) for _ in part]
        cut = [f"… {len(own) - _MAX_LINES + 1} more lines"] if len(own) > _MAX_LINES else []
        for line in own[: _MAX_LINES - len(cut)] + cut:
            shown.append((marker, printable(shortened(line, _MAX_CHARACTERS))))
    return Excerpt(caption, shown)
