"""Serialize numpy arrays and JSON metadata to bytes for the cache. Unlike unpickling, unpacking cannot run code."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray


def pack(about: Any, arrays: Iterable[NDArray[Any]] = ()) -> bytes:
    """Return one line of JSON, holding `about` and the arrays' types and shapes, followed by the arrays' bytes."""
    stored = [array.astype(_storage_dtype(array), copy=False) for array in arrays]
    shapes = [(array.dtype.str, array.shape) for array in stored]
    return b"".join([orjson.dumps([about, shapes], default=tuple), b"\n", *(array.tobytes() for array in stored)])


def unpack(data: bytes) -> tuple[Any, list[NDArray[Any]]]:
    """Return the metadata and the arrays that `pack` stored.

    Signed integer arrays come back as int64. Structured arrays come back without their fields, so the caller must
    `view` them with the right dtype.
    """
    start = data.index(b"\n") + 1
    about, shapes = orjson.loads(data[:start])
    arrays = []
    for kind, shape in shapes:
        array: NDArray[Any] = np.ndarray(shape, kind, data, start)
        start += array.nbytes
        arrays.append(array.astype(np.int64) if array.dtype.kind == "i" else array)
    return about, arrays


def _storage_dtype(array: NDArray[Any]) -> Any:
    """Return the dtype to store an array in: for signed integers, the smallest type that fits the maximum.

    The minimum is not checked, because no cached integer is far below 0.
    """
    return np.min_scalar_type(-1 - int(array.max(initial=0))) if array.dtype.kind == "i" else array.dtype
