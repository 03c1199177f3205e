"""The "Next step" advice that ends the report of `codedefect explain`."""

from codedefect.base.wording import counted
from codedefect.pipelines.explain.record import Explanation
from codedefect.records.reasons import MIN_FACTOR, signal_fact
from codedefect.records.unit import Unit
from codedefect.reports.heat import line_heat
from codedefect.reports.phrases import hottest, span

_MIN_BLOCK = 8  # lines
_LOW_RISK = 0.05


def next_step(found: Explanation) -> str:
    """Return a sentence or two of advice, chosen by the signal that raises the unit's risk the most."""
    unit, file = found.unit, found.file.units
    raising = (effect.signal for effect in found.effects if effect.factor >= MIN_FACTOR)
    strongest = next((signal for signal in raising if signal_fact(signal, unit.metrics, unit.history, file)), None)
    if unit.risk < _LOW_RISK or strongest is None:
        return "Nothing here calls for more than the usual review."
    if not unit.name and len(found.file.units) > 2:
        top = max(found.file.units[1:], key=lambda function: function.expected_fixes)
        return (
            f"Start with {top.name}, which holds {top.expected_fixes / unit.expected_fixes:.0%} of the fixes expected "
            f"in this file: run `codedefect explain` on its line, {top.name_line}."
        )
    if strongest == "fixes" and found.fixes:
        return _advice_on_past_fixes(found)
    if strongest == "complexity" and unit.name:
        return _advice_on_splitting(unit)
    if strongest in ("changes", "fixes") and unit.history and unit.history["changes_last_year"]:
        return f"It has not settled. Pin what it does with tests, starting at {hottest(unit)}, before it changes again."
    if strongest == "code":
        return f"Read {hottest(unit)} closely, and test the edge cases there: empty, missing and malformed input."
    partner = next((f" Check it whenever {path} changes." for path in found.partners), "")
    return f"The trouble has been in the code around it. Test {hottest(unit)} together with that code.{partner}"


def _advice_on_past_fixes(found: Explanation) -> str:
    fixes = found.fixes
    read = "Read the fix above" if len(fixes) == 1 else "Read the fixes above for a cause that they share"
    if untested := [fix for fix in fixes if not fix.has_tests]:
        return f"{read}. {counted(len(untested), 'fix')} came without a test: add one for {untested[0].commit[:10]}."
    return f"{read}, and test the cases next to those that broke, starting at {hottest(found.unit)}."


def _advice_on_splitting(unit: Unit) -> str:
    """Return advice on which lines to extract from a complex function.

    It picks the statement with the most expected fixes, among those long enough to be worth a function and short enough
    to leave a good part of the original behind.
    """
    heat, longest = line_heat([unit]), 0.7 * (unit.end_line - unit.start_line + 1)
    body = (block for block in unit.blocks if block[0] > unit.name_line)
    parts = [(first, last) for first, last, _ in body if _MIN_BLOCK <= last - first + 1 <= longest]
    if not parts:
        return f"It is long and flat. Split it into named steps, and test the one at {hottest(unit)} first."
    first, last = max(parts, key=lambda part: sum(heat.get(line, 0) for line in range(part[0], part[1] + 1)))
    return f"Move {span(first, last)} into a function of their own, and test that by itself."
