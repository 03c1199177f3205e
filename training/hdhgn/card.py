"""Write HDHGN's model card: the training data, the accuracy beside the baselines, and the limitations."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from codedefect.base.arrays import Floats, Ints
from codedefect.classify.model import Naming
from codedefect.reports.markdown import table

from .examples import Example
from .repositories import CLASSES, HIDDEN_IN_TRAINING

_TEMPLATE = """\
# HDHGN

A hypergraph attention network with {parameters:,} learnt parameters. It gives a source file one of {classes} classes,
from its syntax tree alone. `codedefect-train` wrote this card, the weights and `manifest.json`, with the settings.

## Data

{data}

## Accuracy

The share of files whose likeliest class is their label. In brackets, the mean of that share over the classes.
Validation also chose the network's epoch and the linear model's penalty.

{accuracy}

## Limits

{limits}

## Training again

    {command}
"""
_FOLDER_SECTIONS = (
    "Each subfolder is a class. Files with the same graph count once, and each class is split 6:2:2.",
    "Every file gets one of the classes, however ill it fits.",
)
_PURPOSE_SECTIONS = (
    """\
{sizes}

The labels are weak: they come from paths and imports, by word lists and by model-labelled path patterns for the
`train` repositories. The network sees neither a path nor an import. The words that gave a label are also taken out of
{hidden:.0%} of the training files, and out of all the others. Validation and test files are from other
repositories.""",
    """\
- The figures above are against weak labels, which are often wrong. `docs/classes.md` has figures against labels that
  were given from the files' content.
- A class is shown only when its chance is {threshold} or more, and the file has {words} different words.
- The network knows English identifiers that several of its repositories use.""",
)


def model_card(
    naming: Naming,
    parts: Mapping[str, Sequence[Example]],
    scores: Mapping[str, Floats],
    parameters: int,
    command: str,
) -> str:
    """Return the model card as Markdown. Each model's `scores` cover the validation and then the test examples."""
    train, validation, test = (np.array([example.label for example in part], int) for part in parts.values())
    labels = np.append(validation, test)
    shares = np.bincount(train, minlength=len(naming.classes)) / len(train)
    scores = {**scores, "Always the commonest": np.tile(shares, (len(labels), 1))}
    rows = [
        (name, f"{len(chosen):,}", *(_accuracy(each[chosen, :classes], labels[chosen]) for each in scores.values()))
        for name, chosen, classes in _evaluation_subsets(naming, labels, len(validation))
        if len(chosen)
    ]
    data, limits = _PURPOSE_SECTIONS if naming.classes == CLASSES else _FOLDER_SECTIONS
    counts = (f"{count:,} {naming.classes[label] or 'other'}" for label, count in Counter(train).most_common())
    origins = len({example.origin for example in parts["train"]})
    sizes = f"Trained on {len(train):,} files of {origins} repositories: {', '.join(counts)}."
    return _TEMPLATE.format(
        parameters=parameters,
        classes=sum(map(bool, naming.classes)),
        data=data.format(sizes=sizes, hidden=HIDDEN_IN_TRAINING),
        accuracy=table(("Files", "Number", *scores), rows),
        limits=limits.format(threshold=naming.threshold, words=naming.least_words),
        command=command,
    )


def _evaluation_subsets(naming: Naming, labels: Ints, validation: int) -> Iterator[tuple[str, Ints, int]]:
    """Yield (title, example indices, number of classes allowed) for each row of the accuracy table.

    The class for code with no known purpose comes last, so allowing one class fewer excludes it.
    """
    named = sum(map(bool, naming.classes))
    for split, chosen in zip(("Validation", "Test"), np.split(np.arange(len(labels)), [validation]), strict=True):
        yield split, chosen[labels[chosen] < named], named
        if named < len(naming.classes):
            yield f"{split}, with the files that have no cue as a class", chosen, len(naming.classes)


def _accuracy(scores: Floats, labels: Ints) -> str:
    """Format the accuracy, followed by the balanced accuracy in brackets."""
    is_right = scores.argmax(1) == labels
    return f"{is_right.mean():.1%} ({np.mean([is_right[labels == label].mean() for label in np.unique(labels)]):.1%})"
