"""Write HDHGN's model card: the training data, the accuracy beside the baselines, and the limitations."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from codedefect.base.arrays import Floats, Ints
from codedefect.classify.model import Naming
from codedefect.reports.markdown import table

from .embeddings import PRETRAINED
from .examples import Example
from .repositories import TESTS_PER_REPOSITORY
from .thresholds import PRECISION, shown_shares, threshold_for

_TEMPLATE = """\
# HDHGN

A hypergraph attention network with {parameters:,} learnt parameters. It gives a source file one of {classes} classes,
from {inputs}.
`codedefect-train` wrote this card, the weights and `manifest.json`, with the settings.

## Data

{data}

## Accuracy

{measure}

{accuracy}

## Limits

{limits}

## Training again

    {command}
"""
_FOLDER_SECTIONS = {
    "inputs": "its syntax tree alone",
    "data": "Each subfolder is a class. Files with the same graph count once, and each class is split 6:2:2.",
    "measure": """\
The share of files whose likeliest class is their label. In brackets, its mean over the classes. Validation also chose
the network's epoch and the linear model's penalty.""",
    "limits": "Every file gets one of the classes, however ill it fits.",
}
_PURPOSE_SECTIONS = {
    "inputs": "the words of its code, path and imports. Its chances are averaged with a linear model's",
    "data": """\
Trained on {files:,} files of {origins} repositories: {counts}.

They are the labelled files of each repository, and up to {tests} of its tests. Validation and test files are from other
repositories. The word embeddings are partly derived from `{pretrained}` (MIT licence, by Minish Lab),
unless the command below names others.""",
    "measure": """\
The share of the files with a class that get it, and in brackets the share of the classes shown that are right. Each
model has the lowest threshold at which {precision:.0%} are right on the validation files, which also chose
the settings and the epoch.""",
    "limits": """\
- A class is shown only when its chance is {threshold} or more, and the file has {words} different words.
- The network knows English words that several of its repositories use.""",
}


def model_card(
    naming: Naming,
    parts: Mapping[str, Sequence[Example]],
    scores: Mapping[str, Floats],
    parameters: int,
    command: str,
) -> str:
    """Return the model card as Markdown. Each model's `scores` cover the validation and then the test examples."""
    train, validation, test = (np.array([example.label for example in part], int) for part in parts.values())
    counts = (f"{count:,} {naming.classes[label] or 'other'}" for label, count in Counter(train).most_common())
    facts = {
        "files": len(train),
        "origins": len({example.origin for example in parts["train"]}),
        "counts": ", ".join(counts),
        "pretrained": PRETRAINED,
        "tests": TESTS_PER_REPOSITORY,
        "precision": PRECISION,
        "threshold": naming.threshold,
        "words": naming.least_words,
    }
    sections = _PURPOSE_SECTIONS if naming.is_by_purpose else _FOLDER_SECTIONS
    columns = [_grades(naming, each, validation, test) for each in scores.values()]
    sizes = [(name, f"{len(labels):,}") for name, labels in (("Validation", validation), ("Test", test)) if len(labels)]
    return _TEMPLATE.format(
        parameters=parameters,
        classes=sum(map(bool, naming.classes)),
        accuracy=table(
            ("Files", "Number", *scores), [(*size, *row) for size, *row in zip(sizes, *columns, strict=True)]
        ),
        command=command,
        **{name: text.format(**facts) for name, text in sections.items()},
    )


def _grades(naming: Naming, scores: Floats, validation: Ints, test: Ints) -> Iterator[str]:
    """Yield one model's cell for the validation files, and for the test files if there are any."""
    parts = np.split(scores, [len(validation)])
    for part, labels in zip(parts, (validation, test), strict=True):
        if len(labels) and naming.is_by_purpose:
            yield "{:.1%} ({:.1%})".format(*shown_shares(part, labels, threshold_for(parts[0], validation)))
        elif len(labels):
            yield _accuracy(part, labels)


def _accuracy(scores: Floats, labels: Ints) -> str:
    """Format the accuracy, followed by the balanced accuracy in brackets."""
    is_right = scores.argmax(1) == labels
    return f"{is_right.mean():.1%} ({np.mean([is_right[labels == label].mean() for label in np.unique(labels)]):.1%})"
