"""Decide which places that still have an edit's old form are probably the same bug.

The limits were chosen on model-labelled matches in the training repositories.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from codedefect.copies.codebase import UNREADABLE, Codebase, CodeIndex
from codedefect.copies.resemblance import Resemblance
from codedefect.copies.unfixed import Edit, Match, Site, matches_of, sites_of
from codedefect.records.copies import Evidence, Suspect

RECENT_DAYS = 7
"""A copy that stands for long after a fix is seldom a bug, so after this many days it must resemble the fix more."""
_SAME_BUG_DAYS = 30
_MAX_HUNKS = 5  # different ones; those of a larger change seldom stand on their own
_MAX_UNFIXED, _MAX_UNFIXED_FOR_LONG = 5, 3  # if more places keep the old form, it is the usual one
_ADJACENT, _SAME_PLACE, _SAME_AREA = 3, 20, 60  # in lines

_Effect = tuple[frozenset[int], frozenset[int]]  # the operands that a hunk removes, and those that it adds


class _Company(NamedTuple):
    """How a match stands to the other matches of the same edit."""

    copies: int  # of the same hunk, this one included
    matched_hunks: int  # the edit's different hunks that match near this place
    hunks: int  # all its different hunks


def unfixed_copies(code: Codebase, edits: Sequence[Edit]) -> list[Suspect]:
    """Return the places that probably need one of the edits too. Of several that apply, the last is given."""
    sites: dict[int, list[Site]] = defaultdict(list)
    edited_by: dict[int, int] = {}  # the edit that wrote the line at each position
    for site in sites_of(code, edits):
        sites[site.edit].append(site)
        edited_by |= dict.fromkeys(range(site.start, site.stop), site.edit)
    hunks = {number: _different_hunks(code.index, edits[number], own) for number, own in sites.items()}
    copies: dict[int, list[Resemblance]] = defaultdict(list)
    for match in matches_of(code.index, [x for number in sites if hunks[number] <= _MAX_HUNKS for x in sites[number]]):
        with suppress(*UNREADABLE):
            copy = Resemblance(code, match)
            if copy.has_old_form and not copy.has_the_edit_nearby and not _has_its_own_fix(match, edits, edited_by):
                copies[match.site.edit].append(copy)
    found: dict[tuple[str, int], Suspect] = {}
    for number, own in sorted(copies.items()):
        suspects = _suspects(code, edits[number], hunks[number], sites[number], own)
        found |= {(suspect.path, suspect.first_line): suspect for suspect in suspects}
    return list(found.values())


def _effect(index: CodeIndex, site: Site) -> _Effect:
    old, new = Counter(site.old_sums), Counter(index.sums_in(site.start, site.stop))
    return frozenset(old - new), frozenset(new - old)


def _different_hunks(index: CodeIndex, edit: Edit, sites: Sequence[Site]) -> int:
    """Count an edit's hunks. One that is repeated in several places counts once."""
    unlisted = max(edit.hunk_count - len(sites), 0)
    return unlisted + (len({_effect(index, site) for site in sites}) if unlisted < _MAX_HUNKS else len(sites))


def _has_its_own_fix(match: Match, edits: Sequence[Edit], edited_by: Mapping[int, int]) -> bool:
    """Return whether another fix changed the copy right here: a later one, or one just before of this place alone."""
    own, path = match.site.edit, match.site.file.path

    def is_for_the_same_bug(other: Edit) -> bool:
        is_just_before = other.days_old - edits[own].days_old <= _SAME_BUG_DAYS
        return is_just_before and all(file.path != path for file in other.files)

    others = {edited_by.get(position, own) for position in range(match.start - 1, match.stop + 1)} - {own}
    return any(other > own or is_for_the_same_bug(edits[other]) for other in others)


def _suspects(
    code: Codebase, edit: Edit, hunks: int, sites: Sequence[Site], copies: Sequence[Resemblance]
) -> Iterator[Suspect]:
    """Yield a suspect for each likely copy. Hunks that match close together in one function give one suspect."""
    effects = {site.start: _effect(code.index, site) for site in sites}
    is_likely = _is_likely_if_recent if edit.days_old <= RECENT_DAYS else _is_likely
    places: list[list[Resemblance]] = []
    for copy in sorted(copies, key=lambda copy: copy.position):
        nearby = (each for each in copies if each.path == copy.path and abs(each.position - copy.position) < _SAME_AREA)
        matched = {effects[each.site.start] for each in nearby}
        company = _Company(sum(each.site is copy.site for each in copies), len(matched), hunks)
        if _is_plausible(copy, company) and is_likely(copy, company):
            if places and _continues(places[-1][-1], copy):
                places[-1].append(copy)
            else:
                places.append([copy])
    for place in places:
        main = max(place, key=lambda copy: (bool(copy.old), len(copy.gained) + len(copy.dropped)))
        effect = effects[main.site.start]
        unedited = sum(any(effects[copy.site.start] == effect for copy in other) for other in places)
        starts = sorted(site.start for site in sites if effects[site.start] == effect)
        edited = 1 + sum(not _is_one_place(code, *pair) for pair in pairwise(starts))
        yield _suspect(code, edit, main, place)._replace(edited=edited, unedited=unedited)


def _is_one_place(code: Codebase, earlier: int, later: int) -> bool:
    return later - earlier < _SAME_PLACE and code.function_at(earlier) == code.function_at(later)


def _continues(last: Resemblance, copy: Resemblance) -> bool:
    """Return whether a match is the last one again, or belongs to the next hunk at the same place."""
    distance = copy.position - last.position
    is_next_hunk = 0 < copy.site.start - last.site.start < _SAME_PLACE and distance < _SAME_PLACE
    return last.here == copy.here and (distance <= 1 or is_next_hunk)


def _is_plausible(copy: Resemblance, company: _Company) -> bool:
    """Rule out the kinds of match that are almost never bugs."""
    site, match = copy.site, copy.match
    # Outside functions, an insertion is an entry in a list or an import, and inline tests belong to no function.
    if not copy.here.name and (not copy.old or site.file.language.inline_tests):
        return False
    is_the_edit = copy.here == copy.there and site.start - _ADJACENT <= match.stop <= site.stop + _ADJACENT + len(
        site.old
    )
    adds_a_function = site.stop > copy.there.stop or (site.start == copy.there.start and not copy.old)
    only_rewraps = _without_brackets(copy.old) == _without_brackets(copy.new)
    is_no_fix = adds_a_function or only_rewraps or copy.only_renames_variables or copy.only_edits_a_type_hint
    if company.matched_hunks == 1 and all(map(copy.code.is_in_signature, (site.start, site.stop - 1))):
        return False  # by themselves, types, annotations and parameters change for the sake of one function
    return not (is_the_edit or is_no_fix or company.copies > _MAX_UNFIXED or copy.is_original_of_a_paste)


def _without_brackets(tokens: Iterable[bytes]) -> list[bytes]:
    return [token for token in tokens if token not in b"()"]


def _is_likely_if_recent(copy: Resemblance, company: _Company) -> bool:
    if copy.old:
        is_alike = copy.similarity_once_renamed >= 0.58 and copy.shared_operands >= 9
    else:  # no old lines mark the place, so the surroundings must
        is_alike = copy.similarity_once_renamed >= 0.72 and copy.shared_operands >= 12 and copy.equal_neighbours > 0
    if not is_alike or company.matched_hunks > 1:
        return is_alike
    return not copy.serves_other_lines and (copy.is_in_twin_function or not copy.needs_a_missing_variable)


def _is_likely(copy: Resemblance, company: _Company) -> bool:
    is_signature = copy.old and copy.code.is_in_signature(copy.position)
    if is_signature or copy.here == copy.there or 2 * company.matched_hunks < company.hunks:
        return False
    if company.copies > _MAX_UNFIXED_FOR_LONG:
        return False
    is_identical = copy.similarity_once_renamed >= 0.97 and copy.shared_operands >= 14
    if copy.is_in_twin_function:
        is_alike = is_identical or (copy.similarity >= 0.65 and copy.shared_operands >= 11)
    else:
        is_alike = is_identical or (copy.similarity >= 0.8 and copy.shared_operands >= 18)
    has_landmark = copy.old or (copy.is_in_twin_function and copy.path != copy.site.file.path)
    is_placed = copy.equal_neighbours >= (1 if has_landmark else 2)
    return is_alike and is_placed and not (copy.follows_its_surroundings or copy.needs_a_missing_variable)


def _suspect(code: Codebase, edit: Edit, main: Resemblance, place: Sequence[Resemblance]) -> Suspect:
    site, path = main.site, main.site.file.path
    close = [copy for copy in place if abs(copy.position - main.position) <= _ADJACENT]
    first_line, last_line = code.line_at(close[0].position), code.line_at(close[-1].match.stop - 1)
    replaced = site.old["number"].tolist()
    removed = site.hunk.removed.split("\n")[replaced[0] - 1 : replaced[-1]] if replaced else []
    line = code.line_at(site.start)
    added = code.text(path, line, code.line_at(site.stop - 1) if replaced else site.hunk.last_line)
    quote = code.quote(main.path, first_line, last_line)
    evidence = Evidence(path, line, edit.fix, tuple(removed), tuple("\n".join(added).rstrip().split("\n")), quote)
    return Suspect(main.path, first_line, last_line, evidence)
