"""Type aliases for numpy arrays, and array helpers that several packages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Records = NDArray[Any]  # a structured array, with named fields


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Return the concatenation of `range(start, start + count)` for each pair of `starts` and `counts`."""
    offsets: Ints = np.repeat(starts - counts.cumsum() + counts, counts)
    return offsets + np.arange(len(offsets))


def distinct(values: Ints) -> Ints:
    """Return the sorted unique values.

    `np.unique` uses a hash table, which is several times slower than a sort on arrays the size of one file's.
    """
    ordered = np.sort(values)
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def count_distinct(groups: Ints, values: Ints, size: int) -> Ints:
    """Return the number of different values in each of `size` groups. `values[i]` belongs to `groups[i]`."""
    return np.bincount(distinct(groups.astype(np.int64) << 32 | values) >> 32, minlength=size)
