"""Describe each written line as an edit: where it lies in the change, and how it differs from the lines removed."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from codedefect.base.arrays import Floats, Ints
from codedefect.review.file_diffs import FileDiff
from codedefect.risk.features import FileFeatures

EDIT_FEATURES = (
    *("replaces", "hunk_lines", "into_hunk", "left_in_hunk", "hunk_removed"),
    *("into_statement", "left_in_statement", "into_unit", "left_in_unit", "in_function", "unit_written"),
    *("unit_written_share", "unit_replaced_share", "file_written", "file_written_share", "file_hunks", "file_removed"),
    *("is_new_file", "is_side_code", "is_header", "folder_depth", "place_in_file"),
    *("like_replaced", "like_removed"),
)
_SIDE_CODE = re.compile(
    r"(?i)(^|/)(docs?|examples?|samples?|demos?|bench\w*|scripts?|tools?|testing|fuzz\w*)/|setup\.py$"
)
_HEADER = re.compile(r"(\.h|\.hpp|\.hh|\.d\.ts|\.pyi|__init__\.py)$")
_MAX_COMPARED_LINES, _MAX_LENGTH = 300, 400


def edit_features(file: FileDiff, features: FileFeatures, lines: Ints, places: Ints) -> Floats:
    """Return [lines, EDIT_FEATURES]. `places` are the same lines, numbered as in the diff."""
    graph, rows, diff, path = features.code.graph, features.code.rows, file.diff, file.entry.path
    nodes = graph.line_owner[lines]
    units, older = graph.unit[nodes], diff.older[places]
    first_line, last_line_of_header, _ = features.code.spans[:, nodes]
    written_in_unit = np.bincount(units)[units]

    hunks = np.cumsum(~diff.rewritten)[places]
    into_hunk = np.arange(len(lines)) - hunks.searchsorted(hunks)
    hunk_lines = np.bincount(hunks)[hunks]
    # The old lines between a hunk's two unchanged neighbours are those that it removed.
    unchanged = np.append(-1, np.flatnonzero(~diff.rewritten))
    below = np.minimum(unchanged.searchsorted(places, "right"), len(unchanged) - 1)
    old_lines = diff.older[unchanged]
    hunk_removed = np.clip(old_lines[below] - old_lines[below - 1] - 1, 0, len(diff.old_touched))

    counts: list[Any] = [
        older >= 0,
        *(hunk_lines, into_hunk, hunk_lines - into_hunk - 1, hunk_removed),
        *(lines + 1 - first_line, last_line_of_header - lines - 1),
        *(lines + 1 - rows["start_line"][units], rows["end_line"][units] - lines - 1, units > 0),
        *(written_in_unit, written_in_unit / np.maximum(rows["lines"][units], 1)),
        np.bincount(units, older >= 0)[units] / written_in_unit,
        *(len(lines), len(lines) / rows["lines"][0], diff.hunk_count, len(diff.old_touched)),
        *(not file.old, bool(_SIDE_CODE.search(path)), bool(_HEADER.search(path)), path.count("/")),
        lines / len(graph.line_owner),
        *_similarities(file, places.tolist()),
    ]
    return np.log1p(np.maximum(np.array(np.broadcast_arrays(*counts), np.float32).T, 0))


def _similarities(file: FileDiff, places: Sequence[int]) -> tuple[Floats, Floats]:
    """Return how like each line is to the one that it replaces, and to the likest removed one, from 0 to 1."""
    old, new, older = file.old.split(b"\n"), file.new.split(b"\n"), file.diff.older
    added = [new[place].strip()[:_MAX_LENGTH] for place in places]
    replaced = [old[older[place]].strip()[:_MAX_LENGTH] if older[place] >= 0 else b"" for place in places]
    removed = [b"", *(old[line].strip()[:_MAX_LENGTH] for line in file.diff.old_touched[:_MAX_COMPARED_LINES])]
    like_replaced = [Indel.normalized_similarity(line, other) for line, other in zip(added, replaced, strict=True)]
    return np.array(like_replaced), cdist(added, removed, scorer=Indel.normalized_similarity).max(1)
