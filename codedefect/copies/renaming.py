"""A renaming, as a replacement of some words by others within names and strings."""

from typing import NamedTuple

from codedefect.source.lexer import Words, words_of


class Renaming(NamedTuple):
    old: Words
    new: Words

    @classmethod
    def between(cls, before: bytes, after: bytes) -> Renaming:
        """Return the smallest replacement that turns one name into the other. An insertion replaces the whole name."""
        old, new = words_of(before), words_of(after)
        while old and new and old[0] == new[0]:
            old, new = old[1:], new[1:]
        while old and new and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        return cls(old, new) if old and new else cls(words_of(before), words_of(after))

    @property
    def singular(self) -> Renaming:
        """The renaming without plurals, since whoever replaces `tags` also replaces `tag`."""
        return Renaming(*(tuple(word.removesuffix(b"s") for word in words) for words in self))

    def apply(self, words: Words) -> Words | None:
        """Return the words with the first run of the old ones replaced, or None if there is nothing to replace."""
        at = _find(self.old, words)
        if at is None or (len(self.new) > len(self.old) and _find(self.new, words) is not None):
            return None
        return words[:at] + self.new + words[at + len(self.old) :]

    def affects(self, token: bytes) -> bool:
        return self.apply(words_of(token)) is not None

    def turns(self, before: bytes, after: bytes) -> bool:
        return self.apply(words_of(before)) == words_of(after)


def _find(part: Words, words: Words) -> int | None:
    if not part or part[0] not in words:
        return None
    return next((at for at in range(len(words)) if words[at : at + len(part)] == part), None)
