"""What both training loops share: where they run, and how the learning rate goes."""

import math

import torch

from codedefect.base.errors import RunError

_WARM_UP = 0.05  # of all steps


def choose_device(name: str | None) -> torch.device:
    try:
        return torch.zeros(1, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError) as error:
        raise RunError(f"cannot train on {name}: {str(error).splitlines()[0]}") from error


def rate_factor(progress: float) -> float:
    """Up in a straight line, and down along a cosine."""
    if progress < _WARM_UP:
        return progress / _WARM_UP
    return (1 + math.cos(math.pi * (progress - _WARM_UP) / (1 - _WARM_UP))) / 2
