"""Device selection and the learning rate schedule, which all training loops share."""

import math

import torch

from codedefect.base.errors import RunError

_WARM_UP = 0.05  # as a fraction of all steps


def choose_device(name: str | None) -> torch.device:
    """Return the named device, after checking that it works. The default is CUDA if available, else the CPU."""
    try:
        return torch.zeros(1, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError) as error:
        raise RunError(f"cannot train on {name}: {str(error).splitlines()[0]}") from error


def learning_rate_factor(progress: float) -> float:
    """Return the learning rate multiplier at `progress` (0 to 1): linear warm-up, then cosine decay."""
    if progress < _WARM_UP:
        return progress / _WARM_UP
    return (1 + math.cos(math.pi * (progress - _WARM_UP) / (1 - _WARM_UP))) / 2
