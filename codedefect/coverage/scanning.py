"""Find words and numbers at many places of a large text at once. A loop in Python would take seconds for a report."""

import numpy as np

from codedefect.base.arrays import Ints, Mask

_MAX_DIGITS = 18
_PADDING = b"\0" * (_MAX_DIGITS + 8)


class Text:
    def __init__(self, data: bytes) -> None:
        padded = data + _PADDING
        self.characters = np.frombuffer(padded, np.uint8)
        self._fours = np.ndarray(len(data), "<u4", padded, strides=(1,))  # the four bytes from each position on

    def after(self, word: bytes) -> Ints:
        """Return the position just after each occurrence of a word of four bytes or more."""
        found = np.flatnonzero(self._fours == int.from_bytes(word[:4], "little"))
        for offset, character in enumerate(word[4:], 4):
            found = found[self.characters[found + offset] == character]
        return found + len(word)

    def integers(self, starts: Ints) -> tuple[Ints, Ints]:
        """Return the whole number at each position, or 0 where there is no digit, and the position after it."""
        values, ends = np.zeros(len(starts), np.int64), starts.copy()
        for _ in range(_MAX_DIGITS):
            digits = self.characters.take(ends, mode="clip") - np.uint8(ord("0"))
            if not (is_digit := digits < 10).any():
                break
            np.multiply(values, 10, out=values, where=is_digit)
            np.add(values, digits, out=values, where=is_digit)
            ends += is_digit
        return values, ends

    def is_positive(self, starts: Ints) -> Mask:
        """Return whether the number at each position is 1 or more. A count can be too large for `integers`."""
        is_nonzero: Mask = self.characters[starts] - np.uint8(ord("1")) < 9
        return is_nonzero
