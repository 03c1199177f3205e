"""Load the weights that review changes: boosted trees that rate each added line, and the verdict's regression."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from codedefect.base.arrays import Floats
from codedefect.base.networks import REVIEW, open_weights
from codedefect.review.line_features import LINE_FEATURES, line_versions
from codedefect.review.line_inputs import LINE_INPUTS
from codedefect.review.verdict import VERDICT_INPUTS, Verdict

INPUT = "lines"  # the name of the ONNX model's input


@dataclass(frozen=True)
class ReviewModel:
    verdict: Verdict
    session: Any  # an onnxruntime inference session

    def rates(self, inputs: Floats) -> Floats:
        """Return each line's rate of fixes, relative to the other lines of its change. `inputs` are `line_inputs`."""
        rates: Floats = np.exp(self.session.run(None, {INPUT: inputs})[0][:, 0], dtype=float)
        return rates


def review_versions() -> dict[str, Any]:
    """Return the features and inputs that a set of weights must have been trained with to be usable."""
    added_inputs = LINE_INPUTS[len(LINE_FEATURES) :]
    return {**line_versions(), "line_inputs": list(added_inputs), "verdict_inputs": list(VERDICT_INPUTS)}


@cache
def load_review_model(weights: Path | None, /) -> ReviewModel:
    """Load the model from `weights`, or the bundled one for None. Each is loaded once per process."""
    with open_weights(REVIEW, weights, review_versions()) as stored:
        return ReviewModel(Verdict(**stored.manifest["verdict"]), stored.session())
