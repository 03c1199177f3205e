"""Render a scan for a terminal. This is the default format of `codedefect scan`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from codedefect.base.wording import counted, percent
from codedefect.checks.matching import key_of
from codedefect.records.copies import Fix
from codedefect.records.review import Review
from codedefect.records.scan import Finding, Scan
from codedefect.records.unit import Unit
from codedefect.reports import View, copies, phrases, ranking
from codedefect.reports import review as reviews
from codedefect.reports.groups import groups
from codedefect.reports.headline import headline
from codedefect.reports.terminal import Cell, TerminalPage

_BAR_WIDTH = 8
_LOOK_OF_MARKER = {copies.SAME: "faint", copies.SUSPECT: "strong", copies.REMOVED: "removed", copies.ADDED: "added"}


def render(scan: Scan, view: View) -> str:
    if scan.review:
        return _render_change(scan, scan.review, view)
    page = TerminalPage(view)
    if sentences := headline(scan, view):
        page.paragraph(*sentences)
    _add_copies(page, scan)
    if view.group_by:
        _add_groups(page, scan)
    elif view.sort == "untested":
        _add_untested(page, "Untested functions", ranking.ranked_functions(scan, view))
        _add_untested(page, "Untested code by file", ranking.ranked_files(scan, view))
    else:
        labels = {path: found.label or "" for path, found in scan.classes.items()}
        add_ranking(page, "Riskiest files", ranking.ranked_files(scan, view), scan.fixes, labels)
        add_ranking(page, "Riskiest functions", ranking.ranked_functions(scan, view), scan.fixes, {})
    _add_findings(page, scan.findings)
    return page.text(*phrases.summary(scan))


def render_for_hook(scan: Scan, view: View, is_gate: bool) -> str:
    """Return the findings, and the review of a change that stands out. The result is empty if there is neither.

    A gate reviews a change only along with findings.
    """
    page, review = TerminalPage(replace(view, is_short=True)), scan.review
    findings = [finding for finding in scan.findings if not (review and reviews.is_folded(finding))]
    if review and not (review.stands_out and (findings or not is_gate)):
        review = None
    if review:
        _add_verdict(page, review)
    _add_copies(page, scan)
    _add_findings(page, findings)
    if review:
        _add_spots(page, review)
    return "\n".join(page.lines)


def _render_change(scan: Scan, review: Review, view: View) -> str:
    page = TerminalPage(view)
    if reviews.is_one_line(scan, review, view):
        notes = f" --top 0 lists {counted(len(scan.findings), 'note')}." * bool(scan.findings)
        return f"{reviews.verdict(review)}{notes}\n"
    _add_verdict(page, review)
    _add_copies(page, scan)
    _add_findings(page, [finding for finding in scan.findings if not (view.is_short and reviews.is_folded(finding))])
    _add_spots(page, review)
    if view.group_by:
        _add_groups(page, scan)
    if view.is_short:
        rest = reviews.the_rest(scan, review, view)
        closing = [*phrases.hidden_findings(scan), *[f"--top 0 also lists {rest}."] * bool(rest)]
        return page.text(*closing).rstrip() + "\n"
    page.section("Touched functions", "(before → after)", _touched_rows(scan, ranking.ranked_functions(scan, view)))
    page.section("Edits outside functions", "(the file, before → after)", _outside_rows(scan, view))
    return page.text(*phrases.summary(scan))


def _add_verdict(page: TerminalPage, review: Review) -> None:
    page.flow([(reviews.verdict(review), "prose")], 0, 0)
    if review.spots:
        page.flow([(reviews.why(review), "prose")], 0, 0)
    if review.reviewers:
        page.flow([(reviews.whom_to_ask(review), "prose")], 0, 0)
    page.lines.append("")


def _add_spots(page: TerminalPage, review: Review) -> None:
    if spots := reviews.shown_spots(review, page.view):
        page.flow([(reviews.SPOTS_TITLE, "strong")], 0, 0)
        for spot in spots:
            page.flow([(reviews.place(spot), "place"), (spot.function, "strong")], 2, 4)
            page.flow([("; ".join(spot.reasons), "prose")], 4, 4)
            page.verbatim([(f"    {spot.densest_line} | {spot.text}", "faint")])
        page.lines.append("")


def _add_groups(page: TerminalPage, scan: Scan) -> None:
    found, is_by_owner = groups(scan, page.view), page.view.group_by == "owner"
    rows: list[list[Cell]] = [
        [gauge(x.shown_share(page.view), "plain"), (x.name, "place"), (x.sums(bool(scan.coverage)), "prose")]
        for x in found
    ]
    notes = [
        f"{'most untested' if page.view.sort == 'untested' else 'riskiest'}: {x.riskiest_file}" for x in found
    ] * is_by_owner
    title, order = ("Code by owner", "by name; ") if is_by_owner else ("Riskiest folders", _order(page.view))
    where = "in untested code" if page.view.sort == "untested" else "within 12 months"
    page.section(title, f"({order}share of the bug fixes expected {where})", rows, notes)


def _order(view: View) -> str:
    return {"risk": "", "density": "by density; ", "untested": "by untested fixes; "}[view.sort]


def gauge(share: float, look: str) -> Cell:
    """Return a cell that shows a share from 0 to 1 as a percentage and a bar."""
    filled = round(share * _BAR_WIDTH)
    return f"{percent(share):>4} {'█' * filled}{'·' * (_BAR_WIDTH - filled)}", look


def add_ranking(
    page: TerminalPage, title: str, units: Sequence[Unit], fixes: Mapping[int, Fix], labels: Mapping[str, str]
) -> None:
    """Add a table of files or of functions, each with its reasons and its latest fix. `labels` has files' classes."""
    is_saturated, has_labels = ranking.is_saturated(units), any(labels.get(unit.path) for unit in units)
    rows: list[list[Cell]] = []
    for unit in units:
        score = f"{percent(unit.risk):>4} {unit.expected_fixes:5.1f}", unit.band
        rows.append(
            [
                score if is_saturated else gauge(unit.risk, unit.band),
                *[(unit.name, "strong")] * bool(unit.name),
                (phrases.place(unit), "place"),
                *[(labels.get(unit.path, ""), "strong")] * has_labels,
                *[(f"hottest: {phrases.hottest(unit)}", "faint")] * bool(unit.name),
                (phrases.reasons(unit, is_by_untested=False, most=3), "prose"),
            ]
        )
    notes = [
        f"last known fix: {phrases.fix_line(fix)}" if (fix := fixes.get(unit.latest_fix)) else "" for unit in units
    ]
    meaning = "chance of a bug fix within 12 months" + ", and the fixes expected" * is_saturated
    page.section(title, f"({_order(page.view)}{meaning})", rows, notes)


def _add_untested(page: TerminalPage, title: str, units: Sequence[Unit]) -> None:
    rows: list[list[Cell]] = [
        [
            (f"{unit.coverage.untested_fixes:6.3f}", unit.band),
            *[(unit.name, "strong")] * bool(unit.name),
            (phrases.place(unit), "place"),
            (phrases.reasons(unit, is_by_untested=True), "prose"),
        ]
        for unit in units
        if unit.coverage
    ]
    page.section(title, "(bug fixes expected within 12 months on lines that no test runs)", rows)


def _touched_rows(scan: Scan, functions: Sequence[Unit]) -> list[list[Cell]]:
    earlier = ranking.units_before_change(scan)
    rows = []
    for unit in functions:
        risk, complexity = phrases.before_and_after(earlier[key_of(unit)], unit)
        rows.append(
            [
                (f"risk {risk}", unit.band),
                (f"complexity {complexity}", "plain"),
                (unit.name, "strong"),
                (phrases.place(unit), "place"),
            ]
        )
    return rows


def _outside_rows(scan: Scan, view: View) -> list[list[Cell]]:
    return [
        [(f"risk {phrases.before_and_after(before, file)[0]}", file.band), (f"{file.path}:{line}", "place")]
        for before, file, _, line, _ in ranking.edits_outside_functions(scan, view)
    ]


def _add_copies(page: TerminalPage, scan: Scan) -> None:
    for number, (finding, excerpts) in enumerate(copies.exhibits(scan)):
        if not number:
            page.flow([(copies.TITLE, "strong")], 0, 0)
        _add_group(page, [finding])
        for caption, lines in excerpts:
            page.flow([(f"{caption}:", "prose")], 4, 4)
            for marker, text in lines:
                page.verbatim([(f"    {marker} {text}", _LOOK_OF_MARKER[marker])])
        page.lines.append("")


def _add_findings(page: TerminalPage, findings: Sequence[Finding]) -> None:
    if groups := ranking.grouped_findings(findings):
        page.flow([("Findings", "strong")], 0, 0)
        for group in groups:
            _add_group(page, group)
        page.lines.append("")


def _add_group(page: TerminalPage, group: Sequence[Finding]) -> None:
    page.flow([(f"{group[0].unit.path}:{group[0].start_line}", "place"), (group[0].unit.name, "strong")], 2, 4)
    for finding in group:
        level = finding.rule.level
        page.flow([(f"{level:7}", level), (finding.message, "prose"), (f"[{finding.rule.id}]", "faint")], 4, 13)
