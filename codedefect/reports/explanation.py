"""The reports of `codedefect explain`, for a terminal or as JSON. The verdict and the past fixes come first."""

import math
from collections.abc import Iterator

from codedefect.base.wording import amount, counted, percent
from codedefect.coverage.weighing import statements_run
from codedefect.pipelines.explain.record import Explanation, Percentiles
from codedefect.records.authors import ACTIVE_MONTHS, MAX_AUTHORS
from codedefect.records.coverage import Coverage
from codedefect.records.unit import Unit
from codedefect.reports import View, heat, json, phrases, ranking
from codedefect.reports.advice import next_step
from codedefect.reports.table import add_ranking
from codedefect.reports.terminal import Cell, TerminalPage
from codedefect.reports.untested import untested_lines

_BARS = " ▁▂▃▄▅▆▇█"
_MAX_LINES_IN_FULL, _HOT_LINES, _CONTEXT_LINES = 60, 6, 2
_MAX_FIXES, _MAX_FUNCTIONS = 15, 5
_HIGH_PERCENTILE = 0.9


def as_json(found: Explanation) -> Iterator[bytes]:
    unit = found.unit
    fields = {
        "path": unit.path,
        "name": unit.name or None,
        "start_line": unit.start_line,
        "end_line": unit.end_line,
        **json.unit_scores(unit),
        "nested_functions": found.nested_functions,
        "authors": json.author_fields(found.authors if unit.history else None),
        "file_authors": json.author_fields(found.file_authors or found.earlier_authors if unit.history else None),
        "history_note": found.history.note or None,
        "fixes": [json.fix_fields(fix.as_fix()) | {"changes_tests": fix.has_tests} for fix in found.fixes],
        "fixed_lines": [
            {"line": line, "fixes": count}
            for line, count in found.file.fixed_lines.items()
            if unit.start_line <= line <= unit.end_line
        ],
        "next_step": next_step(found) or None,
        "signals": [
            {"signal": signal, "factor": round(factor, 3), "risk_without": round(risk, 6), "reason": fact or None}
            for signal, factor, risk, fact in found.effects
        ],
        "changes_with": [
            {"path": path, "together": together, "changes": total} for path, (together, total) in found.partners.items()
        ],
        "percentiles": {name: _percentile(share) for name, share in found.percentiles.shares.items()}
        if found.percentiles
        else {},
    }
    return json.document(fields, [])


def as_table(found: Explanation, view: View, with_attention: bool, with_all_lines: bool) -> str:
    page, unit = TerminalPage(view), found.unit
    page.flow([(unit.name, "strong"), (phrases.place(unit), "place")], 0, 2)
    expected = f"; {unit.expected_fixes:.1f} fixes are expected" * ranking.is_saturated([unit])
    page.flow([(f"{percent(unit.risk)} chance of a bug fix within 12 months{expected}.", unit.band)], 0, 0)
    if nested := found.nested_functions:
        page.flow(
            [(f"This leaves out the {counted(nested, 'function')} inside it, with any fixes there.", "faint")], 0, 0
        )
    page.lines.append("")
    _add_fixes(page, found)
    why: list[list[Cell]] = [
        [(fact, "plain"), (f"{factor:5.2f}x", "strong")] for _, factor, _, fact in found.effects if fact
    ]
    page.section("Why", "(each signal's factor on the expected fixes, against ordinary code)", why)
    if step := next_step(found):
        page.flow([("Next step", "strong")], 0, 0)
        page.flow([(step, "prose")], 2, 2)
        page.lines.append("")
    if unit.coverage:
        page.flow([("Tests", "strong")], 0, 0)
        page.flow([(_coverage_sentence(unit, unit.coverage), "prose")], 2, 2)
        page.lines.append("")
    _add_authors(page, found)
    if not unit.name:
        functions = sorted(found.file.units[1:], key=lambda function: -function.risk)[:_MAX_FUNCTIONS]
        add_ranking(page, "Riskiest functions", functions, {}, {})
    partners: list[list[Cell]] = [
        [(path, "place"), (f"in {together} of its {total} changes", "prose")]
        for path, (together, total) in found.partners.items()
    ]
    page.section("Its file changes with" if unit.name else "It changes with", "(in 3 years)", partners)
    if found.percentiles:
        _add_metrics(page, unit, found.percentiles)
    if with_attention:
        meaning = "(where the network looked, which need not be what it blames)"
        page.section("Attention", meaning, _attention_rows(found))
    _add_source(page, found, with_all_lines)
    return page.text()


def _add_fixes(page: TerminalPage, found: Explanation) -> None:
    if not found.fixes:
        untraced = "No fix of the past 3 years can be traced to these lines."
        page.paragraph(untraced if found.unit.history else "Its history is not known.")
        return
    more = f", the newest {_MAX_FIXES} of {len(found.fixes)}" * (len(found.fixes) > _MAX_FIXES)
    page.flow([("Past fixes", "strong"), (f"(in 3 years{more})", "faint")], 0, 0)
    for fix in found.fixes[:_MAX_FIXES]:
        page.flow([(fix.commit[:10], "place"), (phrases.date(fix.time), "plain"), (fix.subject, "prose")], 2, 26)
    page.lines.append("")


def _coverage_sentence(unit: Unit, coverage: Coverage) -> str:
    if not coverage.uncovered:
        return "The tests run all its lines." if coverage.lines else "The coverage report lists none of its lines."
    share = percent(coverage.untested_fixes / unit.expected_fixes)
    return f"{untested_lines(coverage)}. They hold {share} of its expected fixes."


def _add_authors(page: TerminalPage, found: Explanation) -> None:
    authors = found.authors or found.file_authors or found.earlier_authors
    title = "Who knows it" if found.authors or not found.unit.name else "Who knows its file"
    period = "in 3 years" if found.file_authors else "in the whole history"
    rows: list[list[Cell]] = [
        [(name, "strong"), (counted(commits, "commit"), "plain"), (f"last active {phrases.date(time)}", look)]
        for (name, time, is_active), commits in authors[:MAX_AUTHORS]
        for look in ["plain" if is_active else "faint"]
    ]
    active = [person.name for person, _ in authors if person.is_active]
    if len(active) > 1:
        warning = ""
    elif active:
        warning = f"; only {active[0]} is still active" if len(authors) > 1 else "; its only author"
    else:
        warning = f"; none has written a commit in {ACTIVE_MONTHS} months"
    more = f", {MAX_AUTHORS} of {len(authors)} people" * (len(authors) > MAX_AUTHORS)
    page.section(title, f"({period}{more}{warning})", rows)


def _add_metrics(page: TerminalPage, unit: Unit, peers: Percentiles) -> None:
    rows: list[list[Cell]] = [
        [(name, "plain"), (f"{amount(unit.metrics[name]):>7}", "strong"), (f"above {_percentile(share)}%", "prose")]
        for name, share in peers.shares.items()
        if share >= _HIGH_PERCENTILE
    ]
    among = counted(peers.among, "function" if unit.name else "file")
    page.section("High metrics", f"(among {among} {'sampled from' if peers.is_sample else 'of'} this repository)", rows)


def _percentile(share: float) -> int:
    return min(math.floor(100 * share), 99)


def _add_source(page: TerminalPage, found: Explanation, with_all_lines: bool) -> None:
    """Add the source listing, with each line's past fixes and a bar for its heat.

    Of long code, only the hottest statements and the lines that were fixed again are shown, with some context.
    """
    unit, fixes, units = found.unit, found.file.fixed_lines, heat.within(found.file.units, found.unit)
    levels, width = heat.levels(heat.line_heat(units)), len(str(unit.end_line))
    untested = {
        line
        for line, is_run in statements_run(found.file).items()
        if not is_run and unit.start_line <= line <= unit.end_line
    }
    shown = set(range(unit.start_line, unit.end_line + 1))
    if is_cut := len(shown) > _MAX_LINES_IN_FULL and not with_all_lines:
        blocks = sorted((block for each in units for block in each.blocks), key=lambda block: -block[2])
        chosen = [unit.hottest_lines[0], *(first for first, _, _ in blocks[:_HOT_LINES])]
        chosen += found.leads.refixed[:2] if found.leads.refixed else ()
        chosen += [first for first, _, _ in blocks if first in untested][:_HOT_LINES]
        shown &= {line + step for line in chosen for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
    legend = "line, past fixes and heat" + "; ✗: no test runs it" * bool(untested)
    meaning = f"({legend}{'; --all-lines shows the rest' * is_cut})"
    page.flow([("Hottest lines" if is_cut else "Source", "strong"), (meaning, "faint")], 0, 0)
    lines = heat.highlighted(found.source, found.file.language, unit.start_line, max(shown, default=1))
    for line, pieces in enumerate(lines, unit.start_line):
        if line in shown:
            level = levels.get(line, 0) * heat.is_code(pieces)
            look = "high" if level > 6 else "medium" if level > 3 else "faint"
            mark = "✗ " if line in untested else "  ", "removed"
            counts = f"  {line:>{width}} {fixes.get(line, ''):>2} ", "faint"
            page.verbatim([counts, (f"{_BARS[level]} ", look), *[mark] * bool(untested), *pieces])
        elif line + 1 in shown and line > min(shown):
            page.verbatim([(f"  {'⋮':>{width}}", "faint")])


def _attention_rows(found: Explanation) -> list[list[Cell]]:
    rows = [
        (f"line {line}", f"{percent(share)} of the attention in its function or class")
        for line, share in found.statements
    ]
    rows += [
        (
            f"line {link.source} → {link.target}",
            f"{link.kind}, {percent(link.share)} of what line {link.target} took in",
        )
        for link in found.links
    ]
    return [[(where, "place"), (what, "prose")] for where, what in rows]
