"""Fit the logistic regression that gives a change its risk."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from codedefect.base.arrays import Floats
from codedefect.review.verdict import LINE_SUMS, SIZES, Verdict, verdict_inputs

from .changes import Split, all_changes

_SIZE_PENALTY, _REPOSITORY_PENALTY, _INTERCEPT_PENALTY = 1000, 20, 0.01  # on the squares of the weights
_BUSY_CHANGES = 300


def fit_verdict(train: Split) -> Verdict:
    """Fit the verdict: first how to rank the changes within a repository, then how its rate of fixes shifts them all.

    No size gets a negative weight, so more code never lowers a risk, and a test never raises it.
    """
    changes, count = all_changes(train), len(LINE_SUMS) + len(SIZES)
    inputs = np.array([[*verdict_inputs(change.size, change.sums), 1] for change in changes])
    is_fixed = np.array([change.is_fixed for change in changes], float)
    weight = np.concatenate([_weights(np.array([change.weight for change in group])) for group in train.values()])

    sizes, context = inputs[:, :count], inputs[:, count:]
    repository = np.eye(len(train)).repeat(list(map(len, train.values())), 0)
    penalties = [_SIZE_PENALTY] * count + [_INTERCEPT_PENALTY] * len(train)
    slopes = _regress(np.hstack([sizes - sizes.mean(0), repository]), is_fixed, weight, penalties, count)[:count]
    penalties = [_INTERCEPT_PENALTY, *[_REPOSITORY_PENALTY] * (context.shape[1] - 1), _INTERCEPT_PENALTY]
    factor, *shifts = _regress(np.column_stack([sizes @ slopes, context]), is_fixed, weight, penalties, 1)
    weights = np.append(factor * slopes, shifts)

    known, log_odds, scale = inputs[:, len(LINE_SUMS) :], inputs @ weights, np.sqrt(weight)
    estimate = np.linalg.lstsq(known * scale[:, None], log_odds * scale)[0]
    spread = np.sqrt(np.average((known @ estimate - log_odds) ** 2, weights=weight))
    return Verdict(weights.round(5).tolist(), estimate.round(5).tolist(), max(round(float(spread), 5), 0.01))


def _regress(inputs: Floats, is_fixed: Floats, weight: Floats, penalties: list[float], non_negative: int) -> Floats:
    """Return the weights of a logistic regression, of which the first `non_negative` are at least 0."""
    penalty = np.array(penalties)

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds = inputs @ weights
        value = weight @ (np.logaddexp(0, log_odds) - is_fixed * log_odds) + penalty @ weights**2
        return value, inputs.T @ (weight * (expit(log_odds) - is_fixed)) + 2 * penalty * weights

    bounds = [(0 if column < non_negative else None, None) for column in range(len(penalty))]
    fitted: Floats = minimize(loss, np.zeros(len(penalty)), jac=True, bounds=bounds, options={"ftol": 1e-12}).x
    return fitted


def _weights(stands_for: Floats) -> Floats:
    """Return the loss weights of one repository's changes. They keep busy repositories from dominating."""
    weights: Floats = stands_for * (_BUSY_CHANGES / max(float(stands_for.sum()), _BUSY_CHANGES)) ** 0.75
    return weights
