"""Lay out a finding on copied code beside its evidence, in the same way for the terminal, Markdown and the page."""

from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from codedefect.records.scan import Finding, Scan
from codedefect.reports import phrases, printable

TITLE = "Likely bugs in copied code"
SAME, REMOVED, ADDED = " ", "-", "+"
_MAX_LINES, _MAX_CHARACTERS = 8, 160


class Excerpt(NamedTuple):
    caption: str
    lines: list[tuple[str, str]]  # a marker, as in a diff, and the line's printable text


class Exhibit(NamedTuple):
    finding: Finding
    excerpts: tuple[Excerpt, Excerpt]  # the suspect lines, and the fix or the original


def exhibits(scan: Scan) -> list[Exhibit]:
    found = []
    for finding in scan.findings:
        if finding.rule.is_about_copies and (evidence := finding.evidence):
            if evidence.found:
                other = _excerpt("The original", (SAME, evidence.lines))
            else:
                fix = evidence.fix
                caption = f"The fix of {phrases.date(fix.time)}, {printable(fix.subject)}" if fix else "Your change"
                other = _excerpt(caption, (REMOVED, evidence.removed), (ADDED, evidence.lines))
            title = "This copy" if evidence.found or evidence.removed else "In this copy, it would follow"
            found.append(Exhibit(finding, (_excerpt(title, (SAME, evidence.suspect)), other)))
    return found


def _excerpt(caption: str, *parts: tuple[str, Sequence[str]]) -> Excerpt:
    """Return the parts' lines without the indentation that they share. Long parts and long lines are cut short."""
    lines = iter(dedent("\n".join(line.expandtabs(4) for _, part in parts for line in part)).split("\n"))
    shown = []
    for marker, part in parts:
        own = [next(lines) for _ in part]
        cut = [f"… {len(own) - _MAX_LINES + 1} more lines"] if len(own) > _MAX_LINES else []
        for line in own[: _MAX_LINES - len(cut)] + cut:
            shown.append((marker, printable(line[:_MAX_CHARACTERS] + "…" * (len(line) > _MAX_CHARACTERS))))
    return Excerpt(caption, shown)
