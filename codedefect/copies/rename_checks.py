"""Decide which of the operands that a renaming left unchanged were probably forgotten.

Nearly all are meant: `getLong(int index)` rightly keeps an `int` of `getInt(int index)`. The conditions here were
chosen by reading leftovers in the training repositories.
"""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from itertools import chain

from codedefect.base.arrays import Mask
from codedefect.copies.alike import Leftover, Place, leftovers
from codedefect.copies.codebase import UNREADABLE, Codebase, Function
from codedefect.copies.renaming import Renaming
from codedefect.copies.stretches import Change, Stretches
from codedefect.records.copies import Evidence, Suspect
from codedefect.source.lexer import NAME, STRING, Words, kind_of, owner_words, receiver_at, words_of

_MAX_USES_IN_FILE = 15  # a name that the file uses more often is a general one, and not the original's own
_MAX_USES_IF_UNKNOWN = 3  # the same, where the file never uses the suggested name
_MAX_EQUAL_LINES = 4
# A type before the variable that it declares. Only types that fit can be compiled, so they are seldom left by mistake.
_DECLARATION = rb"\b%s(?:<.*>|\[\]|\?|[*&]+)?\s+[*&]*(?!(?:in|is|if|and|or|for|else|as|instanceof|not)\b)[A-Za-z_]"


def forgotten_renames(code: Codebase, is_new: Mask | None = None) -> list[Suspect]:
    """Return the lines that probably kept a name of their original by mistake, among those that `is_new` marks."""
    candidates: dict[tuple[Place, Renaming], _Candidate] = {}
    for leftover in leftovers(code.index, is_new):
        with suppress(*UNREADABLE):
            if (candidate := _Candidate(code, leftover)).is_worth_a_look:
                candidates.setdefault((leftover.kept, candidate.renaming), candidate)
    # If several copies with different renamings all keep an operand, it is no part of what they rename.
    kept_by: dict[tuple[int, int], set[Words]] = defaultdict(set)
    for each in candidates.values():
        kept_by[each.original, each.operand].add(each.renaming.new)
    found: dict[tuple[int, bytes], Suspect] = {}  # one for each name in a function, with the nearest original
    for each in sorted(candidates.values(), key=lambda each: (each.copy, abs(each.copy - each.original))):
        with suppress(*UNREADABLE):
            if len(kept_by[each.original, each.operand]) == 1 and each.is_likely() and (suspect := each.suspect()):
                found.setdefault((each.here.start if each.here.name else each.copy, each.kept), suspect)
    return list(found.values())


class _Candidate:
    """A leftover, seen in the text of both places. *Here* is the copy, and *there* the original."""

    def __init__(self, code: Codebase, leftover: Leftover) -> None:
        self.code, (self.original, self.copy, self.operand) = code, leftover.kept
        self.kept, (before, after, operand) = code.operands(self.copy)[self.operand], leftover.renamed
        self.renaming = Renaming.between(code.operands(before)[operand], code.operands(after)[operand])
        self.wanted = self.renaming.apply(words_of(self.kept)) or ()
        self.is_string = kind_of(self.kept) == STRING

    @cached_property
    def is_worth_a_look(self) -> bool:
        """Whether it is the kind of operand that gets forgotten, and is renamed in the way that the copy is named."""
        is_distinctive = len(words_of(self.kept)) > 1 or (self.receiver and not self.is_string)
        if not (self.wanted and is_distinctive and min(len(b"".join(words)) for words in self.renaming) > 1):
            return False
        is_same = self.kept == self.code.operands(self.original)[self.operand]
        return is_same and (self.names_the_copy or bool(self.receiver))

    @cached_property
    def there(self) -> Function:
        return self.code.function_at(self.original)

    @cached_property
    def here(self) -> Function:
        return self.code.function_at(self.copy)

    @cached_property
    def pair(self) -> Stretches:
        return Stretches(self.code, self.renaming, (self.original, self.there), (self.copy, self.here))

    @cached_property
    def receiver(self) -> list[bytes]:
        """The tokens before the operand if it is a member, such as `result` and `.`, or else none."""
        tokens = self.code.tokens(self.copy, self.copy + 1)
        return receiver_at(tokens, [at for at, token in enumerate(tokens) if kind_of(token) >= NAME][self.operand])

    @cached_property
    def names_the_copy(self) -> bool:
        """Whether the renaming is what tells the copy's function, class or file from the original's."""
        there = set(owner_words(self.code.path_at(self.original), self.there.name))
        here = set(owner_words(self.code.path_at(self.copy), self.here.name))
        old, new = map(set, self.renaming)
        lost, gained = old - new, new - old
        return gained <= here and not gained <= there and lost <= there and not (lost and lost <= here)

    @property
    def is_name_of_the_original(self) -> bool:
        names = [words_of(name.encode()) for name in self.there.name.split(".")]
        return words_of(self.kept) in [*names, owner_words(self.code.path_at(self.original), "")]

    def is_likely(self) -> bool:
        if not self.is_string and not self._is_particular():
            return False
        if not self.here.name and (self.is_string or not self.is_name_of_the_original):
            return False
        if self.code.is_in_signature(self.copy) or (self._is_declaration() and not self.is_name_of_the_original):
            return False
        pair = self.pair
        if not pair.keeps_only(self.kept) or pair.has_other_changes_at(self.copy) or pair.original_has(self.wanted):
            return False
        return self._is_likely_in_named_copy() if self.names_the_copy else self._is_likely_in_block()

    def _is_particular(self) -> bool:
        """Return whether the name and its line are rare enough to belong to the original."""
        uses, wanted_uses = (self.code.count_in_file(x, self.copy) for x in (words_of(self.kept), self.wanted))
        is_rare = uses <= (_MAX_USES_IN_FILE if wanted_uses else _MAX_USES_IF_UNKNOWN)
        # A line such as `return self.tags` may stand in many classes, and yet be wrong in a function that renames it.
        is_common_line = self.code.index.count(self.copy) > _MAX_EQUAL_LINES
        return is_rare and (not is_common_line or (self.names_the_copy and self._has_twin()))

    def _is_declaration(self) -> bool:
        return not self.is_string and bool(re.search(_DECLARATION % re.escape(self.kept), self.code.text_at(self.copy)))

    def _is_likely_in_named_copy(self) -> bool:
        """Judge a function, class or file that was pasted and then named for something else."""
        kept, pair = self.kept, self.pair
        changes, uses, has_twin = pair.changes, pair.uses_in_copy(kept), self._has_twin()
        is_renamed_elsewhere = any(change.before == kept for change in changes)
        if pair.other_renamings > 3 or (len(changes) < 2 and not has_twin):
            return False
        if self.is_string:  # only a message that quotes a name which the copy has changed
            return uses == 1 and bool(self._quoted_change())
        if len(words_of(kept)) == 1:
            return has_twin and uses == 1
        # Calling the original is usual, unless the original calls itself.
        if words_of(self.here.own_name.encode()) == self.wanted:
            return is_renamed_elsewhere and not pair.other_renamings
        if self.is_name_of_the_original and not self.here.name:
            return not any(change.position == self.copy for change in changes)  # else the copy derives from it
        is_variable = not self.receiver and not kept[:1].isupper() and not self._is_called()
        if is_variable:
            return uses == 1 and is_renamed_elsewhere and not self._has_wanted_name_on_its_line()
        return uses == 1 or has_twin

    def _is_likely_in_block(self) -> bool:
        """Judge a few lines that were pasted. The name must be changed above and below, and nothing else may differ."""
        pair = self.pair
        lines = [change.position for change in pair.changes if change.before == self.kept]
        is_between = min(lines, default=self.copy) < self.copy < max(lines, default=self.copy)
        is_alone = pair.uses_in_copy(self.kept) == 1 and not pair.other_renamings
        return bool(self.here.name) and is_between and is_alone and self._has_twin()

    def _has_twin(self) -> bool:
        """Return whether the same member of the same object was renamed at another place."""
        return any(x.before == self.kept and x.receiver == self.receiver != [] for x in self.pair.changes)

    def _quoted_change(self) -> Change | None:
        """Return the change of a name that the kept string quotes."""
        quoted = re.findall(rb"\w+", self.kept)
        return next((change for change in self.pair.changes if change.before in quoted), None)

    def _is_called(self) -> bool:
        return bool(re.search(rb"\b%s\s*\(" % re.escape(self.kept), self.code.text_at(self.copy)))

    def _has_wanted_name_on_its_line(self) -> bool:
        return self.wanted in map(words_of, self.code.operands(self.copy))

    def suspect(self) -> Suspect | None:
        """Return the suspect, or None if the code has no name with the words that were probably meant."""
        code, found, line = self.code, self.kept, self.code.line_at(self.copy)
        if self.is_string and (change := self._quoted_change()):
            found, suggested = change.before, change.after
        else:
            names = code.spellings(self.wanted, near=self.copy)
            suggested = next((name for name in names if _style(name) == _style(found)), b"")
        path, place = code.path_at(self.copy), (code.path_at(self.original), code.line_at(self.original))
        original = tuple(chain.from_iterable(code.quote(*place, place[1])))
        evidence = Evidence(
            *place, None, (), original, code.quote(path, line, line), found.decode(), suggested.decode()
        )
        return Suspect(path, line, line, evidence) if suggested else None


def _style(name: bytes) -> tuple[bool, bool, bool]:
    return name.isupper(), name[:1].isupper(), name.startswith(b"_")
