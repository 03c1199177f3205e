"""Compare a place that has an edit's old form with the place that got the edit, token by token."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

import numpy as np
from rapidfuzz.distance import Indel

from codedefect.copies.codebase import Codebase, Function
from codedefect.copies.unfixed import Match
from codedefect.source.lexer import NAME, kind_of, operands_of, owner_words, receiver_at, tokens_of, words_of

_ASSIGNMENT = re.compile(rb"(\w+) (?:: )?= (?![=>])")  # in tokens that are joined by spaces
_TYPE_HINT = re.compile(rb"^((?:[\w.]+ ){1,3}): (?!:)[^=]+ (?==)")
_CONTEXT_LINES = 6
_SEARCHED_LINES, _SCOPE_LINES = 12, 150  # how far to look for the edit's new lines, and for a name in scope


class Resemblance:
    """The facts that tell whether a match is the same bug. *Here* is the match, and *there* the edited place."""

    def __init__(self, code: Codebase, match: Match) -> None:
        self.code, self.match, self.site = code, match, match.site
        site, removed = match.site, match.site.hunk.removed.encode().split(b"\n")
        self.old = tokens_of(b"\n".join(removed[line - 1] for line in site.old["number"].tolist()), site.file.language)
        self.new, self.found = code.tokens(site.start, site.stop), code.tokens(match.start, match.stop)
        self.dropped, self.gained = Counter(self.old) - Counter(self.new), Counter(self.new) - Counter(self.old)
        self.position = match.start - (not self.old)  # for an insertion, that of the line above
        self.path = code.path_at(self.position)
        self.there, self.here = code.function_at(site.start), code.function_at(self.position)

    @cached_property
    def around_there(self) -> list[bytes]:
        """The operands of the old lines and their surroundings, within their function."""
        return self._around(self.site.start, self.site.stop, self.there, self.old)

    @cached_property
    def around_here(self) -> list[bytes]:
        return self._around(self.match.start, self.match.stop, self.here, self.found)

    def _around(self, start: int, stop: int, function: Function, middle: list[bytes]) -> list[bytes]:
        above = self.code.tokens(max(start - _CONTEXT_LINES, function.start), start)
        return operands_of(above + middle + self.code.tokens(stop, min(stop + _CONTEXT_LINES, function.stop)))

    def _neighbours(self, step: int) -> Iterator[tuple[int, int]]:
        """Yield pairs of positions there and here, going up or down from the lines, within both functions."""
        site, match = self.site, self.match
        there, here = (site.stop, match.stop) if step > 0 else (site.start - 1, match.start - 1)
        for distance in range(0, step * _CONTEXT_LINES, step):
            if self.there.holds(there + distance) and self.here.holds(here + distance):
                yield there + distance, here + distance

    @cached_property
    def names(self) -> dict[bytes, bytes]:
        """What each name there is called here, going by the surrounding lines that have the same shape."""
        shape, line = self.code.index.shape, self.code.operands
        pairs: Counter[tuple[bytes, bytes]] = Counter()
        for step in -1, 1:
            for there, here in takewhile(lambda pair: shape[pair[0]] == shape[pair[1]], self._neighbours(step)):
                pairs.update(zip(line(there), line(here), strict=False))
        names = {there: here for (there, here), _ in reversed(pairs.most_common()) if kind_of(there) == NAME}
        own = zip(self.old, self.found, strict=False)
        return names | {
            there: here for there, here in own if there == here or (there in names and (there, here) in pairs)
        }

    def _translated(self, tokens: Iterable[bytes]) -> list[bytes]:
        return [self.names.get(token, token) for token in tokens]

    @cached_property
    def has_old_form(self) -> bool:
        """Whether the lines are the old ones, apart from names that differ in the surroundings too."""
        is_edit_renamed = any(self.names.get(token, token) != token for token in self.dropped)
        # What an edit only removes can be removed under any name, but the other name for what it adds is unknown.
        return self.found == self._translated(self.old) and not (is_edit_renamed and self.gained)

    @cached_property
    def similarity(self) -> float:
        return Indel.normalized_similarity(self.around_there, self.around_here)

    @cached_property
    def similarity_once_renamed(self) -> float:
        return Indel.normalized_similarity(self._translated(self.around_there), self.around_here)

    @property
    def shared_operands(self) -> int:
        """How many different operands the two places share. Short or repetitive code matches by chance."""
        return len(set(self._translated(self.around_there)).intersection(self.around_here))

    @property
    def equal_neighbours(self) -> int:
        """How many of the two adjacent lines are the same as there."""
        adjacent = (pair for step in (-1, 1) if (pair := next(self._neighbours(step), None)))
        return sum(self._translated(self.code.tokens(x, x + 1)) == self.code.tokens(y, y + 1) for x, y in adjacent)

    @property
    def is_in_twin_function(self) -> bool:
        """Whether the function here has the same name as the one there, in another class or file."""
        return bool(self.here.name) and self.here != self.there and self.here.own_name == self.there.own_name

    @property
    def only_swaps_operands(self) -> bool:
        return np.array_equal(self.site.old["shape"], self.code.index.shape[self.site.start : self.site.stop])

    @property
    def has_the_edit_nearby(self) -> bool:
        """Whether the edit's new names, or one of its new lines, already stand close by."""
        fresh = {token for token in self.gained if kind_of(token) == NAME}.difference(self.around_there)
        if fresh and set(self._translated(fresh)).issubset(self.around_here):
            return True
        index, site, match = self.code.index, self.site, self.match
        if not self.old and index.exact[site.start] in index.exact[max(match.start - 2, 0) : match.start + 2]:
            return True
        written = {int(index.exact[at]) for at in range(site.start, site.stop) if index.size[at] > 1}
        above, below = self.there.within(site.start, _SEARCHED_LINES), self.there.within(site.stop, _SEARCHED_LINES)
        for lines in site.old["exact"], index.exact[above.start : site.start], index.exact[site.stop : below.stop]:
            written.difference_update(lines.tolist())
        return not written.isdisjoint(index.exact[self.here.within(match.start, _SEARCHED_LINES)].tolist())

    @property
    def is_original_of_a_paste(self) -> bool:
        """Whether the edit only made its place agree with its own name, which leaves this one right."""
        names = owner_words(self.site.file.path, self.there.name), owner_words(self.path, self.here.name)
        return self._follows_a_difference(*map(set, names))

    @property
    def follows_its_surroundings(self) -> bool:
        """Whether the edit is about something that only one of the two places has around it."""
        there, here = Counter(self.around_there) - Counter(self.old), Counter(self.around_here) - Counter(self.found)
        return self._follows_a_difference(_words(there), _words(here))

    def _follows_a_difference(self, there: set[bytes], here: set[bytes]) -> bool:
        """Return whether the edit drops a word that only belongs here, or adds one that only belongs there."""
        dropped, gained = _words(self.dropped), _words(self.gained)
        return bool((dropped - gained) & (here - there) or (gained - dropped) & (there - here))

    @property
    def only_renames_variables(self) -> bool:
        """Whether all that the edit replaces is variables, which are gone from its function but in use here."""
        if not (self.only_swaps_operands and self.dropped and set(self.dropped) <= _variables(self.old)):
            return False
        there, here = (self._scope(*place) for place in ((self.there, self.site.start), (self.here, self.position)))
        return all(name[:1].islower() and name not in there and here.count(name) > 1 for name in self.dropped)

    @property
    def only_edits_a_type_hint(self) -> bool:
        """Whether the edit is to one assignment, and only to the `: type` after its variable."""
        old, new = (_TYPE_HINT.sub(rb"\1", b" ".join(tokens)) for tokens in (self.old, self.new))
        return len(self.site.old) == self.site.stop - self.site.start == 1 and old == new

    def _scope(self, function: Function, position: int) -> list[bytes]:
        lines = function.within(position, _SCOPE_LINES)
        return self.code.tokens(lines.start, lines.stop)

    @property
    def needs_a_missing_variable(self) -> bool:
        """Whether the new lines use a variable of their own function that the function here does not have."""
        if not (variables := _variables(self.new).intersection(self.gained)):
            return False
        code, start = self.code, self.site.start
        above = code.tokens(self.there.within(start, _SCOPE_LINES).start, start)
        missing = set(self._translated(variables.intersection(above))) - set(self._scope(self.here, self.position))
        if not missing.isdisjoint(_assigned(above)):
            return True
        # A keyword may be absent from the function, but then the rest of the file has it.
        return any(len(words) > 1 or not code.count_in_file(words, self.position) for words in map(words_of, missing))

    @property
    def serves_other_lines(self) -> bool:
        """Whether the new lines set a new variable for later lines, and so are only a part of the edit."""
        lines, site = self.there.within(self.site.start, _SCOPE_LINES), self.site
        fresh = _assigned(self.new).difference(self.old, self.code.tokens(lines.start, site.start))
        return not fresh.isdisjoint(self.code.tokens(site.stop, lines.stop))


def _words(tokens: Iterable[bytes]) -> set[bytes]:
    return {word for token in tokens for word in words_of(token)}


def _variables(tokens: list[bytes]) -> set[bytes]:
    """Return the names that are neither members nor called."""
    names = (at for at, token in enumerate(tokens) if kind_of(token) == NAME)
    return {tokens[at] for at in names if not receiver_at(tokens, at) and tokens[at + 1 : at + 2] != [b"("]}


def _assigned(tokens: list[bytes]) -> set[bytes]:
    """Return the variables that stand before `=` or `:=`."""
    text = b" ".join(tokens)
    return _variables(tokens).intersection(_ASSIGNMENT.findall(text))
