"""Render a scan as Markdown, for a pull request comment or a CI job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from codedefect.base.wording import percent
from codedefect.checks.matching import key_of
from codedefect.records.review import Review, Spot
from codedefect.records.scan import Finding, Scan
from codedefect.records.unit import Unit
from codedefect.reports import View, copies, phrases, printable, ranking
from codedefect.reports import review as reviews
from codedefect.reports.groups import groups
from codedefect.reports.headline import headline

_MEANING = "Risk is the chance that a bug fix touches the code within 12 months."


def render(scan: Scan, view: View) -> str:
    notices = [f"> {escaped(note)}" for note in phrases.notices(scan)]
    summary = escaped(" ".join(phrases.summary(scan)))
    if scan.review:
        parts = _change(scan, scan.review, view, summary, notices)
    else:
        ranked = _groups(scan, view) if view.group_by else _files_and_functions(scan, view)
        opening = filter(None, ["## codedefect", escaped(" ".join(headline(scan, view))), *notices])
        parts = [*opening, *_copies(scan), *ranked, *_findings(scan.findings), f"{summary} {_MEANING}"]
    return "\n\n".join(parts) + "\n"


def _change(scan: Scan, review: Review, view: View, summary: str, notices: list[str]) -> list[str]:
    verdict = escaped(reviews.verdict(review))
    if reviews.is_one_line(scan, review, view):
        return [f"**codedefect:** {verdict}", *notices]
    folded = [finding for finding in scan.findings if view.is_short and reviews.is_folded(finding)]
    spots = reviews.shown_spots(review, view)
    more = reviews.unshown_spots(review, spots) if view.is_short else []
    shown = [
        "## codedefect",
        f"**{verdict}**" + f" {escaped(reviews.why(review))}" * bool(review.spots),
        *filter(None, [escaped(reviews.whom_to_ask(review))]),
        *notices,
        *_copies(scan),
        *_findings([finding for finding in scan.findings if finding not in folded]),
        *_spots(reviews.SPOTS_TITLE, spots),
        *(_groups(scan, view) if view.group_by else ()),
    ]
    more_title = "Read next" + f" ({view.top} of {len(more):,})" * (len(more) > view.top)
    rest = [
        summary,
        *_spots(more_title, more[: view.top]),
        *_findings(folded, "Notes"),
        *_touched(scan, view),
        _MEANING,
    ]
    if view.is_short:
        title = ": ".join(filter(None, ["Details", reviews.the_rest(scan, review, view)]))
        rest = [f"<details><summary>{title}</summary>", *rest, "</details>"]
    return shown + rest


def _spots(title: str, spots: Sequence[Spot]) -> list[str]:
    items = [
        f"{number}. {_span(reviews.place(spot))}{f' in {_span(spot.function)}' if spot.function else ''}: "
        f"{escaped('; '.join(spot.reasons))}<br>{_span(spot.text)}"
        for number, spot in enumerate(spots, 1)
    ]
    return [f"### {title}", "\n".join(items)] if items else []


def _touched(scan: Scan, view: View) -> list[str]:
    earlier = ranking.units_before_change(scan)
    functions = [
        (code(unit.name), code(phrases.place(unit)), *phrases.before_and_after(earlier[key_of(unit)], unit))
        for unit in ranking.ranked_functions(scan, view)
    ]
    outside = [
        (code(f"{file.path}:{line}"), phrases.before_and_after(before, file)[0])
        for before, file, _, line, _ in ranking.edits_outside_functions(scan, view)
    ]
    return [
        *section("Touched functions", ("Function", "Where", "Risk", "Complexity"), functions),
        *section("Edits outside functions", ("Where", "Risk of the file"), outside),
    ]


def _groups(scan: Scan, view: View) -> list[str]:
    found, is_by_owner = groups(scan, view), view.group_by == "owner"
    has_coverage = any(group.untested_fixes is not None for group in found)
    heads = ("Share", "Owner" if is_by_owner else "Folder", "Expected fixes", *["Untested"] * has_coverage)
    rows = [
        (
            *(percent(each.shown_share(view)), code(each.name), f"{each.expected_fixes:.1f}"),
            *["" if each.untested_fixes is None else f"{each.untested_fixes:.1f}"] * has_coverage,
            *(f"{each.files:,}", f"{each.lines:,}", code(each.riskiest_file)),
        )
        for each in found
    ]
    title = "Code by owner" if is_by_owner else "Riskiest folders"
    return section(title, (*heads, "Files", "Lines", "Riskiest file"), rows)


def _untested(title: str, units: Sequence[Unit]) -> list[str]:
    rows = [
        (f"{x.coverage.untested_fixes:.3f}", *[code(x.name)] * bool(x.name), code(phrases.place(x)), reason)
        for x in units
        if x.coverage and (reason := phrases.reasons(x, is_by_untested=True))
    ]
    return section(title, ("Untested fixes", *["Function"] * any(x.name for x in units), "Where", "Lines"), rows)


def _files_and_functions(scan: Scan, view: View) -> list[str]:
    files, functions = ranking.ranked_files(scan, view), ranking.ranked_functions(scan, view)
    if view.sort == "untested":
        return [*_untested("Untested functions", functions), *_untested("Untested code by file", files)]
    of_files = [(code(unit.path), escaped(phrases.class_of(scan, unit))) for unit in files]
    of_functions = [(code(unit.name), code(phrases.place(unit)), phrases.hottest(unit)) for unit in functions]
    return [
        *_ranking("Riskiest files", scan, files, ("File", "Class"), of_files),
        *_ranking("Riskiest functions", scan, functions, ("Function", "Where", "Hottest"), of_functions),
    ]


def _ranking(
    title: str, scan: Scan, units: Sequence[Unit], heads: Sequence[str], cells: Sequence[Sequence[str]]
) -> list[str]:
    """Return a table in which each unit's `cells` stand between its scores and its reasons."""
    is_saturated, rows = ranking.is_saturated(units), []
    for unit, own in zip(units, cells, strict=True):
        fix = scan.fixes.get(unit.latest_fix)
        why = phrases.reasons(unit, is_by_untested=False)
        why += f"<br>Last known fix: {escaped(phrases.fix_line(fix))}" if fix else ""
        rows.append((percent(unit.risk), *[f"{unit.expected_fixes:.1f}"] * is_saturated, *own, why))
    return section(title, ("Risk", *["Expected fixes"] * is_saturated, *heads, "Why"), rows)


def _findings(findings: Sequence[Finding], title: str = "Findings") -> list[str]:
    rows = [
        (
            code(f"{group[0].unit.path}:{group[0].start_line}"),
            "<br>".join(f"**{item.rule.level}** {escaped(item.message)} {code(item.rule.id)}" for item in group),
        )
        for group in ranking.grouped_findings(findings)
    ]
    return section(title, ("Where", "What"), rows)


def _copies(scan: Scan) -> Iterator[str]:
    for number, (finding, excerpts) in enumerate(copies.exhibits(scan)):
        if not number:
            yield f"### {copies.TITLE}"
        place = code(f"{finding.unit.path}:{finding.start_line}")
        yield f"{place} **{finding.rule.level}** {escaped(finding.message)} {code(finding.rule.id)}"
        for caption, lines in excerpts:
            text = "\n".join(f"{marker} {line}" for marker, line in lines)
            fence = _fence(text, 3)
            yield f"{escaped(caption)}:\n\n{fence}diff\n{text}\n{fence}"


def section(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"### {title}", table(heads, rows)] if rows else []


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table. The cells must already be escaped."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def escaped(text: str) -> str:
    plain = re.sub(r"[\\`*_\[\]<>|~&#@$!]|:(?=//)", r"\\\g<0>", printable(text))
    # GitHub looks for @names and #numbers after it has removed the backslashes. An invisible word joiner stops that.
    return re.sub(r"[@#](?=\w)", r"\g<0>&NoBreak;", plain)


def code(text: str) -> str:
    """Return the text as an inline code span that is safe in a table cell."""
    return _span(text).replace("|", r"\|")


def _span(text: str) -> str:
    """Return the text as an inline code span, whose delimiter is longer than any run of backticks in the text."""
    fence, inside = _fence(text, 1), printable(text)
    return f"{fence} {inside} {fence}" if "`" in text else f"`{inside}`"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
