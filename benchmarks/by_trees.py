"""Run `codedefect` with LightGBM in place of the risk network. Only the order of the scores is meaningful.

The environment variable TREES names the file that `codedefect-train evidence ablations --save-trees` wrote.
"""

import os

import lightgbm
import numpy as np
from codedefect_train.evidence.trees import columns

from codedefect.cli import main
from codedefect.records.unit import SIGNALS
from codedefect.risk.inputs import Inputs
from codedefect.risk.model import Model, Prediction

_MEAN_RATE = 1e-3
_booster = lightgbm.Booster(model_file=os.environ["TREES"])


def predict(self: Model, inputs: Inputs) -> Prediction:
    density = _MEAN_RATE * np.exp(_booster.predict(columns(inputs), num_threads=1))
    expected = (
        np.bincount(inputs["unit"], density * inputs["exposure"]).astype(float)[:, None].repeat(1 + len(SIGNALS), 1)
    )
    return Prediction(density, expected, np.ones(expected.shape), np.ones(0), np.ones(0))


Model.predict = predict  # type: ignore[method-assign]  # at import, so that workers do it too

if __name__ == "__main__":
    main()
