"""The reports of `codedefect backtest`, as a terminal table or as JSON."""

from collections.abc import Iterator

from codedefect.base.durations import YEAR
from codedefect.base.wording import counted, percent
from codedefect.pipelines.backtest import MIN_FIXES, Backtest, Grade, Share
from codedefect.pipelines.past_reviews import MIN_CHANGES, ReviewGrades
from codedefect.reports import View
from codedefect.reports.json import document
from codedefect.reports.phrases import date
from codedefect.reports.terminal import Cell, TerminalPage
from codedefect.review.grading import BUDGET
from codedefect.risk.grading import BUDGETS


def as_table(test: Backtest, view: View) -> str:
    page = TerminalPage(view)
    rows: list[list[Cell]] = [[("Ranking", "faint"), *((f"top {budget:.0%}", "faint") for budget in BUDGETS)]]
    rows += [
        [(grade.ranking, "strong"), *((_with_interval(share), "plain") for share in grade.caught)]
        for grade in test.grades
    ]
    if test.grades:
        page.section("Fixes met", "(by reading that share of the lines, with 95% intervals)", rows)
    scope = (
        f"Scored {counted(test.files, 'file')} and {counted(test.lines, 'line')} as they stood on "
        f"{date(test.base.time)} ({test.base.hash[:10]}). Up to {date(test.until)}, "
        f"{counted(test.fixes, 'fix')} touched that code."
    )
    page.text(scope, *verdict(test))
    page.lines.append("")
    page.section("Reviews", f"(of the changes in the year up to {date(test.base.time)})", _review_rows(test.reviews))
    return page.text(*_review_verdict(test.reviews))


def _review_rows(reviews: ReviewGrades) -> list[list[Cell]]:
    if not reviews.grades:
        return []
    heads = "Review by", "AUC (0.5 is chance)", f"fixes met in {BUDGET:.0%} of the added lines"
    return [
        [(head, "faint") for head in heads],
        *(
            [(name, "strong"), (f"{auc:.2f}", "plain"), ("-" if met is None else f"{met:.0%}", "plain")]
            for name, auc, met in reviews.grades
        ),
    ]


def _review_verdict(reviews: ReviewGrades) -> list[str]:
    counts = f"Of {counted(reviews.changes, 'change')} that added code, {reviews.fixed:,} needed a fix within a year"
    if not reviews.grades:
        return [f"{counts}. To judge reviews, it takes {MIN_CHANGES} that did and as many that did not."]
    (ours, by_size), share = reviews.grades, percent(reviews.fixed / reviews.changes)
    return [
        f"{counts} ({share}); the reviews expected {percent(reviews.mean_risk or 0)}.",
        *["Size alone told those changes from the others better than codedefect did."]
        * (round(by_size.auc, 2) > round(ours.auc, 2)),
        f"The figures come from reviewing {reviews.reviewed:,} of them, so small gaps may be chance.",
    ]


def as_json(test: Backtest) -> Iterator[bytes]:
    rankings = [
        {
            "name": grade.ranking,
            **{f"caught@{budget:.0%}": share._asdict() for budget, share in zip(BUDGETS, grade.caught, strict=True)},
            "lead_of_codedefect": grade.codedefect_lead._asdict(),
        }
        for grade in test.grades
    ]
    fields = {
        "base": {"commit": test.base.hash, "date": date(test.base.time)},
        "until": date(test.until),
        **{name: getattr(test, name) for name in ("files", "lines", "fixes")},
        "rankings": rankings,
        "winner": _best(test.grades).ranking if test.grades else None,
        "verdict": " ".join(verdict(test)),
        "reviews": {
            **{name: getattr(test.reviews, name) for name in ("changes", "fixed", "reviewed", "mean_risk")},
            "rankings": [
                {"name": name, "auc": auc, f"met@{BUDGET:.0%}": met} for name, auc, met in test.reviews.grades
            ],
        },
    }
    return document(fields, test.skipped)


def verdict(test: Backtest) -> list[str]:
    """Return sentences that compare codedefect's ranking with the best other one, or say that fixes were too few."""
    is_full_year = test.until - test.base.time == YEAR
    if not test.grades:
        more = "" if is_full_year else " More --months give a longer look."
        return [
            f"That is too few fixes to judge a ranking by; it takes {MIN_FIXES}.{more} If your team words its fixes "
            "in its own way, set `fix-pattern`."
        ]
    ours, rival = test.grades[0], _best(test.grades[1:])
    period = "the next year's fixes" if is_full_year else "the fixes since"
    headline = (
        f"Reading the top {BUDGETS[0]:.0%} of lines would have met {ours.caught[0].value:.0%} of "
        f"{period}; by {rival.ranking}, {rival.caught[0].value:.0%}."
    )
    lead = rival.codedefect_lead
    is_significant = lead.low > 0 or lead.high < 0
    if round(ours.caught[0].value, 2) == round(rival.caught[0].value, 2):
        return [headline, "That is a tie."]
    if lead.value < 0:
        doubt = "" if is_significant else ", though by no more than chance could explain"
        return [headline, f"Ranking files by {rival.ranking} did better than codedefect here{doubt}."]
    return [headline] if is_significant else [headline, "With so few fixes, that gap may be chance."]


def _best(grades: list[Grade]) -> Grade:
    return max(grades, key=lambda grade: grade.caught[0].value)


def _with_interval(share: Share) -> str:
    return f"{share.value:>4.0%} ({share.low:.0%} to {share.high:.0%})"
