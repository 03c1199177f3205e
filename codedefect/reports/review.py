"""Choose and word the short report of a change, in the same way for the terminal, Markdown and annotations."""

from collections.abc import Sequence

from codedefect.base.wording import counted, percent
from codedefect.records.review import Review, Spot
from codedefect.records.scan import Finding, Scan
from codedefect.reports import View

SPOTS_TITLE = "Read first"
_FEW_SPOTS, _MANY_SPOTS = 3, 5
_SPOTS_IN_LARGE_CHANGE = 40
_MAX_JOINED_LINES = 10


def verdict(review: Review) -> str:
    """Return the sentence that opens the report. For a harmless change without findings, it is the whole report."""
    if not review.spots:
        return f"No new code to review: the change {review.reasons[0]}."
    chance = f"{percent(review.risk)} chance that a bug fix touches its lines within 12 months"
    if review.is_harmless:
        return f"Low risk: {chance}."
    if review.percentile is None:
        return f"Risk: {chance}."
    if review.percentile < 50:
        return f"Safer than {99 - review.percentile}% of this repository's recent changes: {chance}."
    return f"Riskier than {review.percentile}% of this repository's recent changes: {chance}."


def why(review: Review) -> str:
    *first, last = review.reasons
    return f"It {', '.join(first)}, and {last}." if len(first) > 1 else f"It {' and '.join(review.reasons)}."


def whom_to_ask(review: Review) -> str:
    return f"Who knows this code: {', '.join(review.reviewers)}." if review.reviewers else ""


def is_one_line(scan: Scan, review: Review, view: View) -> bool:
    return view.is_short and review.is_harmless and all(map(is_folded, scan.findings)) and not view.group_by


def shown_spots(review: Review, view: View) -> list[Spot]:
    """Return the densest spots. The short report has three to five, and joins those that lie close together."""
    if not view.is_short:
        return review.spots[: view.top or None]
    if review.is_harmless:
        return []
    count = _MANY_SPOTS if len(review.spots) >= _SPOTS_IN_LARGE_CHANGE else _FEW_SPOTS
    shown: list[Spot] = []
    for spot in filter(_has_words, review.spots[: 3 * count]):
        if len(shown) == count:
            break
        for number, other in enumerate(shown):
            if joined := _joined(other, spot):
                shown[number] = joined
                break
        else:
            shown.append(spot)
    return shown


def unshown_spots(review: Review, shown: Sequence[Spot]) -> list[Spot]:
    def is_shown(spot: Spot) -> bool:
        return any(x.path == spot.path and x.start_line <= spot.start_line <= x.end_line for x in shown)

    return [spot for spot in review.spots if _has_words(spot) and not is_shown(spot)]


def _has_words(spot: Spot) -> bool:
    """Return whether a spot is more than a closing bracket."""
    return any(map(str.isalnum, spot.text))


def _joined(denser: Spot, other: Spot) -> Spot | None:
    first, last = min(denser.start_line, other.start_line), max(denser.end_line, other.end_line)
    is_near = denser.path == other.path and last - first < _MAX_JOINED_LINES
    return denser._replace(start_line=first, end_line=last) if is_near else None


def is_folded(finding: Finding) -> bool:
    return finding.rule.is_folded


def place(spot: Spot) -> str:
    return f"{spot.path}:{spot.start_line}" + f"-{spot.end_line}" * (spot.end_line > spot.start_line)


def the_rest(scan: Scan, review: Review, view: View) -> str:
    """Return a phrase that counts the spots and notes which the short report leaves out, or "" if there are none."""
    counts = {
        "more spot": len(unshown_spots(review, shown_spots(review, view))),
        "note": sum(map(is_folded, scan.findings)),
    }
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)
