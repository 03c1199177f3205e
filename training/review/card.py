"""Grade the review model on the validation changes, and write its model card."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.reports.markdown import table
from codedefect.review.grading import MIN_LINES, Outcome, calibration_error, change_auc, fixes_met
from codedefect.review.line_features import LINE_FEATURES
from codedefect.review.line_inputs import line_lengths, reading_effort
from codedefect.review.verdict import VERDICT_INPUTS, Verdict
from codedefect.risk.grading import interval

from .changes import Change, Split, all_changes

Rater = Callable[[Change], Floats]
"""Returns the rate of fixes of each line that a change added."""
_TEMPLATE = """\
# The review model

Boosted trees rate each line that a change adds, and a logistic regression gives the chance that a bug fix touches any
of them within 12 months. `codedefect-train` wrote this card, the weights and `manifest.json`.

## Data

{data}

Labels come from git alone: the added lines that the next year's bug fixes touched, where a fix is known by its message.
The training changes are a weighted sample. Trained on: {names}.

## Which lines to read

The share of a change's later fixes that is met by reading a fifth of its added code, densest line first. These are
means over the {graded:,} validation changes that needed a fix and added {min_lines} lines or more.
The validation changes {validation}.

{lines}

The graph network has the trees' inputs, and also each statement's tokens and edges. Only the trees are exported.

## The verdict

Means over the validation repositories. AUC is the chance that a change which needed a fix ranks above one that did not.

{verdict}

Over all validation changes, the calibration error is {error:.3f}: the mean gap between the two middle columns below.

{calibration}

The inputs that got a weight, each on a log scale, apart from those that describe the repository: {weights}.

## Limits

- A risk is the chance of a commit that calls itself a fix. Other bugs are invisible to it.
- Some inputs come from the shipped HAG-SDP, so this model must be trained again whenever that one is.

## Training again

    {command}
"""


def model_card(train: Split, validation: Split, trees: Rater, network: Rater, verdict: Verdict, command: str) -> str:
    outcomes = {name: [_outcome(change, verdict) for change in changes] for name, changes in validation.items()}
    everything = [outcome for group in outcomes.values() for outcome in group]
    mixed = [group for group in outcomes.values() if len({outcome.is_fixed for outcome in group}) == 2]
    aucs = {
        "This model": [change_auc(group) for group in mixed],
        "Lines added": [change_auc([outcome.by_size() for outcome in group]) for group in mixed],
    }
    graded = [change for change in all_changes(validation) if change.is_fixed and len(change.fixes) >= MIN_LINES]
    densities: dict[str, Rater] = {
        "Boosted trees (LightGBM)": lambda change: trees(change) / reading_effort(change.table),
        "Graph network (HAG-SDP's encoder)": lambda change: network(change) / reading_effort(change.table),
        "HAG-SDP's yearly density": lambda change: change.table[:, LINE_FEATURES.index("yearly_density")],
        "Long lines first": lambda change: line_lengths(change.table),
    }
    weights = zip(VERDICT_INPUTS, verdict.weights, strict=False)
    return _TEMPLATE.format(
        data=table(
            ("Split", "Repositories", "Changes", "That needed a fix", "Added lines"),
            [("Training", *_sizes(train)), ("Validation", *_sizes(validation))],
        ),
        names=", ".join(train),
        graded=len(graded),
        min_lines=MIN_LINES,
        validation=f"are all of two years in other repositories ({', '.join(validation)})"
        if train.keys().isdisjoint(validation)
        else "are the newest of each repository",
        lines=table(("Order", "By lines", "By characters", "The trees' lead by lines (95%)"), _met(graded, densities)),
        verdict=table(("Ranking", "AUC"), [(name, f"{np.mean(each):.3f}") for name, each in aucs.items() if each]),
        error=calibration_error(everything),
        calibration=table(("Risk", "Mean risk", "Share that needed a fix", "Changes"), _reliability(everything)),
        weights=", ".join(f"`{name}` {x:.2f}" for name, x in weights if x >= 0.005 and "repository" not in name),
        command=command,
    )


def _outcome(change: Change, verdict: Verdict) -> Outcome:
    lengths = line_lengths(change.table)
    return Outcome(verdict.judge(change.size, change.sums, [])[0], lengths, lengths, change.fixes, change.weight)


def _sizes(part: Split) -> list[str]:
    changes = all_changes(part)
    counts = len(part), len(changes), sum(x.is_fixed for x in changes), sum(len(x.fixes) for x in changes)
    return [f"{count:,}" for count in counts]


def _met(changes: Sequence[Change], densities: Mapping[str, Rater]) -> Iterator[Sequence[str]]:
    first = None
    for name, density in densities.items() if changes else ():
        outcomes = [Outcome(0, density(x).astype(float), line_lengths(x.table), x.fixes, 1) for x in changes]
        by_lines = np.array([fixes_met([outcome]) for outcome in outcomes], float)
        lead = "" if first is None else "{:+.3f} to {:+.3f}".format(*interval(first - by_lines))
        first = by_lines if first is None else first
        yield name, f"{by_lines.mean():.3f}", f"{fixes_met(outcomes, by_characters=True):.3f}", lead


def _reliability(outcomes: Sequence[Outcome]) -> Iterator[Sequence[str]]:
    for tenth in range(10):
        if chosen := [each for each in outcomes if int(10 * each.risk) == tenth]:
            means = np.average([(x.risk, x.is_fixed) for x in chosen], 0, [x.weight for x in chosen])
            yield f"{10 * tenth}% to {10 * tenth + 10}%", *(f"{mean:.3f}" for mean in means), f"{len(chosen):,}"
