"""Names for numpy's array types, and the array idioms that several stages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Records = NDArray[Any]  # with named fields


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`range(start, start + count)` for each pair, joined end to end."""
    offsets: Ints = np.repeat(starts - counts.cumsum() + counts, counts)
    return offsets + np.arange(len(offsets))


def distinct(values: Ints) -> Ints:
    """Like `np.unique`, whose hash table is several times slower than a sort on a file's worth of values."""
    ordered = np.sort(values)
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def count_distinct(groups: Ints, values: Ints, size: int) -> Ints:
    """How many different values each of `size` groups holds."""
    return np.bincount(distinct(groups.astype(np.int64) << 32 | values) >> 32, minlength=size)
