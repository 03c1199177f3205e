"""Arrange the features of one file's added lines as the input of the line model, for both training and reviews."""

import numpy as np

from codedefect.base.arrays import Floats, Ints
from codedefect.review.line_features import LINE_FEATURES
from codedefect.review.written import ChangeSize

_OF_NEIGHBOURS = ("yearly_density", "code_length", "shapes_in_change", "copies_in_change", "shapes_elsewhere")
_AVERAGED = (*_OF_NEIGHBOURS, "members", "line_calls", "comparisons", "replaces", "usual_name", "indent", "decisions")
LINE_INPUTS = (
    *LINE_FEATURES,
    *(f"{side}_{name}" for side in ("previous", "next") for name in _OF_NEIGHBOURS),
    *(f"{level}_mean_{name}" for level in ("unit", "file") for name in _AVERAGED),
    *("change_lines", "change_files"),
)
_AVERAGED_COLUMNS = [LINE_FEATURES.index(name) for name in _AVERAGED]
_MAX_LENGTH = 120  # characters
_USUAL_LENGTH, _COST_OF_A_LINE = 40, 100  # characters


def line_inputs(table: Floats, units: Ints, size: ChangeSize) -> Floats:
    """Return [lines, LINE_INPUTS]: each line's features, those of the added lines around it, and the change's size."""
    table = table.astype(np.float16).astype(np.float32)  # as training stores it
    chosen = table[:, _AVERAGED_COLUMNS]
    padded = np.pad(chosen[:, : len(_OF_NEIGHBOURS)], ((1, 1), (0, 0)), mode="edge")
    unit_means = np.column_stack([np.bincount(units, column)[units] for column in chosen.T])
    unit_means /= np.bincount(units)[units, None]
    shared = np.tile([*chosen.mean(0), *np.log1p([size.lines, size.files])], (len(table), 1))
    return np.hstack([table, padded[:-2], padded[2:], unit_means, shared], dtype=np.float32)


def line_lengths(table: Floats) -> Floats:
    """Return each line's characters without its indent, up to a limit. `table` starts with `LINE_FEATURES`."""
    lengths: Floats = np.expm1(table[:, LINE_FEATURES.index("length")], dtype=float).round().clip(max=_MAX_LENGTH)
    return lengths


def reading_effort(table: Floats) -> Floats:
    """Return what it takes to read each line, where one of usual length takes 1. Long lines would otherwise win."""
    return (line_lengths(table) + _COST_OF_A_LINE) / (_USUAL_LENGTH + _COST_OF_A_LINE)
