"""The terminal report of `codedefect explain`. The source code comes first, so that the reasons stay on the screen."""

import math

from codedefect.base.wording import amount, counted, percent
from codedefect.pipelines.explain.record import Effect, Explanation
from codedefect.records.reasons import MIN_FACTOR, signal_fact
from codedefect.reports import View, heat, phrases
from codedefect.reports.advice import next_step
from codedefect.reports.table import function_row, gauge
from codedefect.reports.terminal import Cell, TerminalPage

_BARS = " ▁▂▃▄▅▆▇█"
_MAX_LINES_IN_FULL, _HOT_LINES, _CONTEXT_LINES = 200, 20, 2
_MAX_FIXES, _MAX_FUNCTIONS = 15, 5
_SIGNAL_GROUPS = {"fixes": "history", "changes": "history", "surroundings": "history", "code": "the code itself"}


def render(found: Explanation, view: View) -> str:
    page, unit = TerminalPage(view), found.unit
    _add_source(page, found)
    title: list[Cell] = [gauge(unit.risk, unit.band), (unit.name, "strong"), (phrases.place(unit), "place")]
    page.flow([*title, ("chance of a bug fix within 12 months", "faint")], 0, 2)
    page.lines.append("")
    why = [_effect_row(found, effect) for effect in found.effects]
    page.section("Why", "(each signal's factor on the expected fixes, against ordinary code)", why)
    page.paragraph(_risk_breakdown(found))
    if not unit.name:
        functions = sorted(found.file.units[1:], key=lambda function: -function.risk)[:_MAX_FUNCTIONS]
        page.section("Riskiest functions", "", list(map(function_row, functions)))
    _add_fixes(page, found)
    _add_metrics(page, found)
    page.section("Attention", "(where the network looked, which need not be what it blames)", _attention_rows(found))
    partners = [
        [(path, "place"), (f"in {together} of {total} changes", "prose")]
        for path, (together, total) in found.partners.items()
    ]
    page.section("Changes with", "", partners)
    page.flow([("Next step", "strong")], 0, 0)
    page.flow([(next_step(found), "prose")], 2, 2)
    return page.text()


def _add_source(page: TerminalPage, found: Explanation) -> None:
    """Add the source listing, with each line's past fixes and a bar for its density.

    A function is shown in full. For a long file, only the lines with the highest density are shown, with some context.
    """
    unit, fixes = found.unit, found.file.fixed_lines
    densities = heat.line_heat(heat.within(found.file.units, unit))
    levels, width = heat.levels(densities), len(str(unit.end_line))
    shown = set(range(unit.start_line, unit.end_line + 1))
    if not unit.name and len(shown) > _MAX_LINES_IN_FULL:
        hottest = sorted(densities, key=lambda line: -densities[line])[:_HOT_LINES]
        shown &= {line + step for line in hottest for step in range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)}
    page.flow([("Source", "strong"), ("(line, past fixes, and heat: expected fixes for each line)", "faint")], 0, 0)
    lines = heat.highlighted(found.source, found.file.language, unit.start_line, max(shown, default=1))
    for line, pieces in enumerate(lines, unit.start_line):
        if line in shown:
            level = levels.get(line, 0) * heat.is_code(pieces)
            look = "high" if level > 6 else "medium" if level > 3 else "faint"
            page.verbatim(
                [(f"  {line:>{width}} {fixes.get(line, ''):>2} ", "faint"), (f"{_BARS[level]} ", look), *pieces]
            )
        elif line + 1 in shown and line > min(shown):
            page.verbatim([(f"  {'⋮':>{width}}", "faint")])
    page.lines.append("")


def _effect_row(found: Explanation, effect: Effect) -> list[Cell]:
    unit, raises = found.unit, effect.factor >= MIN_FACTOR
    fact = signal_fact(effect.signal, unit.metrics, unit.history, found.file.units) if raises else ""
    without = f"{percent(effect.risk_without)} without it" if raises else ""
    verdict = "; ".join(filter(None, [fact, without])) or ("ordinary" if effect.factor > 0.9 else "lowers the risk")
    return [(f"{effect.factor:5.2f}x", "strong" if raises else "faint"), (effect.signal, "plain"), (verdict, "prose")]


def _risk_breakdown(found: Explanation) -> str:
    """Return a sentence that divides the raised risk among history, complexity and the code itself.

    The signals' factors multiply, so the shares are computed from their logarithms.
    """
    logs = dict.fromkeys(("history", "complexity", "the code itself"), 0.0)
    for effect in found.effects:
        logs[_SIGNAL_GROUPS.get(effect.signal, effect.signal)] += max(math.log(effect.factor), 0)
    if found.unit.history is None:
        del logs["history"]
    if (total := sum(logs.values())) < math.log(MIN_FACTOR):
        return "No signal raises its risk above that of ordinary code."
    return f"What raises it: {', '.join(f'{part / total:.0%} {name}' for name, part in logs.items())}."


def _add_fixes(page: TerminalPage, found: Explanation) -> None:
    rows: list[list[Cell]] = [
        [(fix.commit[:10], "place"), (phrases.date(fix.time), "plain"), (fix.subject, "prose")] for fix in found.fixes
    ]
    more = f", the newest {_MAX_FIXES} of {len(rows)}" if len(rows) > _MAX_FIXES else ""
    page.section("Past fixes", f"(on these lines, in 3 years{more})", rows[:_MAX_FIXES])
    if not rows:
        page.paragraph("No fix touched these lines in 3 years." if found.unit.history else "Its history is not known.")


def _add_metrics(page: TerminalPage, found: Explanation) -> None:
    unit, peers = found.unit, found.percentiles
    rows: list[list[Cell]] = [
        [
            (name, "plain"),
            (f"{amount(unit.metrics[name]):>7}", "strong"),
            (f"above {min(math.floor(100 * share), 99)}%", "prose"),
        ]
        for name, share in peers.shares.items()
    ]
    among = counted(peers.among, "function" if unit.name else "file")
    page.section(
        "Metrics", f"(percentiles among {among} {'sampled from' if peers.is_sample else 'of'} this repository)", rows
    )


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
