"""Word the next step that `codedefect explain` suggests. There is one only where a fact about the code calls for it."""

from codedefect.base.wording import listed, percent
from codedefect.pipelines.explain.record import Explanation
from codedefect.reports.phrases import span

_LOW_RISK = 0.05
_MAX_HASHES, _MAX_FUNCTIONS = 4, 3
_CONCENTRATION = 1.25  # how many times their share of the lines the functions to start with must hold of the fixes
_MIN_SHARE = 0.15


def next_step(found: Explanation) -> str:
    """Return a sentence or two of advice, or "" if nothing fits."""
    refixed, untested, tangle = found.leads
    if refixed:
        hashes = listed([fix.commit[:10] for fix in refixed.fixes[:_MAX_HASHES]])
        which = f"the latest being {hashes}" if len(refixed.fixes) > _MAX_HASHES else hashes
        return (
            f"{len(refixed.fixes)} fixes edited {span(refixed.first_line, refixed.last_line)} ({which}). "
            "Check whether they share a cause."
        )
    if untested:
        return f"The fix {untested.commit[:10]} changed no test file. Check that a test fails without it."
    if tangle:
        return (
            f"The {tangle.kind} at {span(tangle.first_line, tangle.last_line)} has {tangle.branches} of this "
            f"function's {found.unit.metrics['cyclomatic'] - 1} branches. As a function, it could be tested by itself."
        )
    return "" if found.unit.name or found.unit.risk < _LOW_RISK else _functions_to_start_with(found)


def _functions_to_start_with(found: Explanation) -> str:
    file, *functions = found.file.units
    top = sorted(functions, key=lambda function: -function.risk)[:_MAX_FUNCTIONS]
    share = sum(function.expected_fixes for function in top) / file.expected_fixes
    size = sum(function.metrics["lines"] for function in top) / file.metrics["lines"]
    if len(top) == len(functions) or share < max(_MIN_SHARE, _CONCENTRATION * size):
        return ""
    return (
        f"Start with {listed([function.name for function in top])}: they hold {percent(share)} of this file's "
        f"expected fixes in {percent(size)} of its code."
    )
