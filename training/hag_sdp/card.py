"""Write HAG-SDP's model card: the training data, the results beside the baselines, and the limitations."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from codedefect.reports.markdown import table
from codedefect.risk.model import Scales

from .calibrate import risks
from .dataset import Snapshot
from .evaluate import BASELINES, FIGURES, by_network, grade, reliability
from .predictions import Predictions

_TEMPLATE = """\
# HAG-SDP

A graph attention network with {parameters:,} parameters. It gives each statement its expected bug fixes per line within
12 months. `codedefect-train` wrote this card, the weights and `manifest.json`, which holds every setting.

## Data

{data}

Labels come from git alone: the lines at a past commit that the next year's bug fixes touched, where a fix is known by
its message. Trained on: {names}.

## Ranking

On the validation snapshots, which {validation} and also chose the epoch. Means over repositories. caught@5% is
the share of the next year's fixes met by reading 5% of the lines of code, whole functions at a time, densest first.

{ranking}

## Calibration

Fitted on the training snapshots, and shown here on the validation snapshots, with history.

{calibration}

A function with several recent fixes is expected to get at least {recurrence} more for each beyond the first. That is
how many such functions got, for each recent fix, in the training snapshots.

## Limits

- A risk is the chance of a commit that calls itself a fix. Bugs that nobody finds, or fixes under another name, are
  invisible to it.
- Without history the repository's overall rate of fixes is a guess, so the percentages are rougher.
- The network learnt from the repositories above. Other languages and other ways of working may differ.

## Training again

    {command}
"""


@dataclass(frozen=True)
class Evidence:
    """The snapshots and validation predictions that the card reports on, by repository."""

    train: Mapping[str, Sequence[Snapshot]]
    validation: Mapping[str, Sequence[Snapshot]]
    with_history: Mapping[str, Sequence[Predictions]]  # of the validation snapshots
    without_history: Mapping[str, Sequence[Predictions]]


def model_card(evidence: Evidence, scales: Scales, recurrence: float, parameters: int, command: str) -> str:
    """Return the model card as Markdown."""
    grades = {
        "This network": grade(evidence.with_history, by_network),
        "This network, without history": grade(evidence.without_history, by_network),
        **{name.capitalize(): grade(evidence.with_history, ranking) for name, ranking in BASELINES.items()},
    }
    is_disjoint = evidence.train.keys().isdisjoint(evidence.validation)
    return _TEMPLATE.format(
        parameters=parameters,
        data=table(
            ("Split", "Repositories", "Snapshots", "Files", "Fixes, summed over snapshots"),
            [("Training", *_sizes(evidence.train)), ("Validation", *_sizes(evidence.validation))],
        ),
        names=", ".join(evidence.train),
        validation=f"come from other repositories ({', '.join(evidence.validation)})"
        if is_disjoint
        else "are the newest of each repository",
        ranking=table(
            ("Ranking", *FIGURES), [(name, *(f"{x:.3f}" for x in row.values())) for name, row in grades.items()]
        ),
        calibration=table(("Level", "Mean risk", "Share that got a fix", "Cases"), _reliability(evidence, scales)),
        recurrence=recurrence,
        command=command,
    )


def _sizes(repositories: Mapping[str, Sequence[Snapshot]]) -> list[str]:
    snapshots = [snapshot for group in repositories.values() for snapshot in group]
    files, fixes = sum(len(snapshot.examples) for snapshot in snapshots), sum(snapshot.fixes for snapshot in snapshots)
    return [f"{count:,}" for count in (len(repositories), len(snapshots), files, fixes)]


def _reliability(evidence: Evidence, scales: Scales) -> Iterable[Sequence[str]]:
    snapshots = [units for group in evidence.with_history.values() for units in group]
    columns = [(risks(units, scales), units.fixes > 0, units.weight, units.is_file) for units in snapshots]
    risk, is_fixed, weight, is_file = map(np.concatenate, zip(*columns, strict=True))
    for level, chosen in ("Files", is_file), ("Functions", ~is_file):
        for mean_risk, fixed_share, count in reliability(risk[chosen], is_fixed[chosen], weight[chosen]):
            yield level, f"{mean_risk:.3f}", f"{fixed_share:.3f}", f"{count:,}"
