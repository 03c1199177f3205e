"""Render a scan as GitHub Actions workflow commands, which show as annotations and need no token permissions."""

from codedefect.records.review import Spot
from codedefect.records.scan import Finding, Scan
from codedefect.reports import View, printable
from codedefect.reports import review as reviews

_COMMAND = {"note": "notice", "warning": "warning", "error": "error"}


def render(scan: Scan, view: View) -> str:
    """GitHub shows only a step's first ten notices, so the notes that a short report folds away come last."""
    if not (review := scan.review):
        return "".join(map(_finding, scan.findings))
    verdict = reviews.verdict(review) + f" {reviews.why(review)}" * (not review.is_harmless)
    spots = reviews.shown_spots(review, view)
    return "".join(
        [
            _annotation("notice", verdict, title="codedefect"),
            *(_finding(finding) for finding in scan.findings if not reviews.is_folded(finding)),
            *(_spot(spot, number, len(spots)) for number, spot in enumerate(spots, 1)),
            *map(_finding, filter(reviews.is_folded, scan.findings)),
        ]
    )


def _finding(finding: Finding) -> str:
    place = {"file": finding.unit.path, "line": finding.start_line, "endLine": finding.end_line}
    return _annotation(_COMMAND[finding.rule.level], finding.message, **place, title=f"codedefect {finding.rule.id}")


def _spot(spot: Spot, number: int, count: int) -> str:
    message = f"{reviews.SPOTS_TITLE} ({number} of {count}): {'; '.join(spot.reasons)}."
    return _annotation(
        "notice", message, file=spot.path, line=spot.start_line, endLine=spot.end_line, title="codedefect"
    )


def _annotation(command: str, message: str, **properties: object) -> str:
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{command} {listed}::{_escaped(message)}\n"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
