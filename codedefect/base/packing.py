"""Arrays and a little JSON as bytes for the cache. Unpacking runs no code, as unpickling could."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray


def pack(about: Any, arrays: Iterable[NDArray[Any]] = ()) -> bytes:
    stored = [array.astype(_narrowest(array), copy=False) for array in arrays]
    shapes = [(array.dtype.str, array.shape) for array in stored]
    return b"".join([orjson.dumps([about, shapes], default=tuple), b"\n", *(array.tobytes() for array in stored)])


def unpack(data: bytes) -> tuple[Any, list[NDArray[Any]]]:
    """Integers come back in 64 bits. Records come back opaque, for the caller to view."""
    start = data.index(b"\n") + 1
    about, shapes = orjson.loads(data[:start])
    arrays = []
    for kind, shape in shapes:
        array: NDArray[Any] = np.ndarray(shape, kind, data, start)
        start += array.nbytes
        arrays.append(array.astype(np.int64) if array.dtype.kind == "i" else array)
    return about, arrays


def _narrowest(array: NDArray[Any]) -> Any:
    """No integer here is far below 0."""
    return np.min_scalar_type(-1 - int(array.max(initial=0))) if array.dtype.kind == "i" else array.dtype
