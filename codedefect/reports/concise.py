"""Render a scan with one line for each item, as `path:line:column: level: text`, which editors read as errors."""

from collections.abc import Iterator

from codedefect.base.wording import percent
from codedefect.checks.matching import key_of
from codedefect.records.rules import RISK
from codedefect.records.scan import Scan
from codedefect.reports import View, phrases, printable, ranking
from codedefect.reports import review as reviews

_Item = tuple[str, int, str, str]  # a path, a line, a level and a text


def render(scan: Scan, view: View) -> str:
    items = _items(scan, view)
    return "".join(printable(f"{path}:{line}:1: {level}: {text}") + "\n" for path, line, level, text in items)


def _items(scan: Scan, view: View) -> Iterator[_Item]:
    """Yield the findings, and then a change's spots or else the riskiest functions."""
    review = scan.review
    functions = [] if review else ranking.ranked_functions(scan, view)
    ranked = set(map(key_of, functions))
    for finding in scan.findings:
        is_folded = review and view.is_short and reviews.is_folded(finding)
        is_repeated = finding.rule.metric == RISK and finding.rule.is_folded and key_of(finding.unit) in ranked
        if not (is_folded or is_repeated):
            yield finding.unit.path, finding.start_line, finding.rule.level, f"{finding.message} [{finding.rule.id}]"
    for spot in reviews.shown_spots(review, view) if review else ():
        lines = phrases.span(spot.start_line, spot.end_line)
        yield spot.path, spot.start_line, "note", f"Read {lines}: {'; '.join(spot.reasons)}."
    for unit in functions:
        chance = f"The chance of a bug fix to {unit.name} within 12 months is {percent(unit.risk)}"
        yield unit.path, unit.name_line, "note", f"{chance}: {phrases.reasons(unit, view.sort == 'untested')}."
