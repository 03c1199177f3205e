"""Decide which places that still have an edit's old form are probably the same bug.

The limits were chosen by reading matches in the training repositories.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from codedefect.copies.codebase import UNREADABLE, Codebase, CodeIndex
from codedefect.copies.resemblance import Resemblance
from codedefect.copies.unfixed import Edit, Site, matches_of, sites_of
from codedefect.records.copies import Evidence, Suspect

RECENT_DAYS = 7
"""A copy that stands for long after a fix is seldom a bug, so after this many days it must resemble the fix more."""
_MAX_EDITS, _MAX_EDITS_IF_RECENT = 4, 5  # different hunks; those of a larger change seldom stand on their own
_MAX_UNFIXED = 5  # if more places keep the old form, it is the usual one
_ADJACENT, _SAME_PLACE, _SAME_AREA = 3, 20, 60  # in lines

_Effect = tuple[frozenset[int], frozenset[int]]  # the operands that a hunk removes, and those that it adds


class _Company(NamedTuple):
    """How a match stands to the other matches of the same edit."""

    copies: int  # of the same hunk, this one included
    matched_hunks: int  # the different hunks that match near this place
    lacks_a_part: bool  # the edit has another hunk beside this one, and that one has no match here


def unfixed_copies(code: Codebase, edits: Sequence[Edit]) -> list[Suspect]:
    """Return the places that probably need one of the edits too. If several apply, the last is given."""
    sites: dict[int, list[Site]] = defaultdict(list)
    for site in sites_of(code, edits):
        sites[site.edit].append(site)
    small = [site for number, own in sites.items() if _is_small(code.index, edits[number], own) for site in own]
    copies: dict[int, list[Resemblance]] = defaultdict(list)
    for match in matches_of(code.index, small):
        with suppress(*UNREADABLE):
            if (copy := Resemblance(code, match)).has_old_form and not copy.has_the_edit_nearby:
                copies[match.site.edit].append(copy)
    found: dict[tuple[str, int], Suspect] = {}
    for number, own in sorted(copies.items()):
        suspects = _suspects(code, edits[number], sites[number], own)
        found |= {(suspect.path, suspect.first_line): suspect for suspect in suspects}
    return list(found.values())


def _effect(index: CodeIndex, site: Site) -> _Effect:
    old, new = Counter(site.old_sums), Counter(index.sums_in(site.start, site.stop))
    return frozenset(old - new), frozenset(new - old)


def _is_small(index: CodeIndex, edit: Edit, sites: Sequence[Site]) -> bool:
    """Return whether an edit has few different hunks. One that is repeated in several places counts once."""
    limit = _MAX_EDITS_IF_RECENT if edit.days_old <= RECENT_DAYS else _MAX_EDITS
    if edit.hunk_count <= limit or edit.hunk_count - len(sites) >= limit:
        return edit.hunk_count <= limit
    return edit.hunk_count - len(sites) + len({_effect(index, site) for site in sites}) <= limit


def _suspects(code: Codebase, edit: Edit, sites: Sequence[Site], copies: Sequence[Resemblance]) -> Iterator[Suspect]:
    """Yield a suspect for each likely copy. Hunks that match close together in one function give one suspect."""
    effects = {site.start: _effect(code.index, site) for site in sites}
    is_likely = _is_likely_if_recent if edit.days_old <= RECENT_DAYS else _is_likely
    places: list[list[Resemblance]] = []
    for copy in sorted(copies, key=lambda copy: copy.position):
        if _is_plausible(copy, company := _company(copy, copies, sites, effects)) and is_likely(copy, company):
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


def _company(
    copy: Resemblance, copies: Sequence[Resemblance], sites: Sequence[Site], effects: Mapping[int, _Effect]
) -> _Company:
    nearby = (each for each in copies if each.path == copy.path and abs(each.position - copy.position) < _SAME_AREA)
    matched = {effects[each.site.start] for each in nearby}
    beside = (x for x in sites if x.file is copy.site.file and abs(x.start - copy.site.start) < _SAME_PLACE)
    return _Company(
        copies=sum(each.site is copy.site for each in copies),
        matched_hunks=len(matched),
        lacks_a_part=any(effects[site.start] not in matched for site in beside),
    )


def _continues(last: Resemblance, copy: Resemblance) -> bool:
    """Return whether a match is the last one again, or belongs to the next hunk at the same place."""
    distance = copy.position - last.position
    is_next_hunk = 0 < copy.site.start - last.site.start < _SAME_PLACE and distance < _SAME_PLACE
    return last.here == copy.here and (distance <= 1 or is_next_hunk)


def _is_plausible(copy: Resemblance, company: _Company) -> bool:
    """Rule out the kinds of match that are almost never bugs."""
    site = copy.site
    adds_a_function = site.stop > copy.there.stop or (site.start == copy.there.start and not copy.old)
    only_rewraps = _without_brackets(copy.old) == _without_brackets(copy.new)
    may_be_a_test = site.file.language.inline_tests and not copy.here.name  # inline tests belong to no function
    is_the_edit = (
        copy.here == copy.there
        and site.start - _ADJACENT <= copy.match.stop
        and copy.match.start <= site.stop + _ADJACENT
    )
    is_usual = company.copies > _MAX_UNFIXED
    return not (
        is_the_edit or adds_a_function or only_rewraps or may_be_a_test or is_usual or copy.is_original_of_a_paste
    )


def _without_brackets(tokens: Iterable[bytes]) -> list[bytes]:
    return [token for token in tokens if token not in b"()"]


def _is_likely_if_recent(copy: Resemblance, company: _Company) -> bool:
    if copy.old:
        is_alike = copy.similarity_once_renamed >= 0.58 and copy.shared_operands >= 9
    else:  # no old lines mark the place, so the surroundings must
        is_alike = copy.similarity_once_renamed >= 0.72 and copy.shared_operands >= 12 and copy.equal_neighbours > 0
    return is_alike and (company.matched_hunks > 1 or copy.is_in_twin_function or not copy.needs_a_missing_variable)


def _is_likely(copy: Resemblance, company: _Company) -> bool:
    is_signature = copy.old and copy.here.name and copy.code.line_at(copy.position) <= copy.here.name_line
    if company.lacks_a_part or is_signature or copy.here == copy.there:
        return False
    similarity = max(copy.similarity, 0.9 * (copy.similarity_once_renamed >= 0.97))
    is_in_same_file = copy.path == copy.site.file.path
    if is_in_same_file:  # then the author has probably seen the copy
        is_alike = similarity >= 0.9 and copy.shared_operands >= 14 and not copy.only_swaps_operands
    else:
        is_alike = similarity >= 0.8 and copy.shared_operands >= (10 if copy.is_in_twin_function else 14)
    if not copy.old:
        is_alike &= b"if" in copy.gained or (copy.is_in_twin_function and not is_in_same_file)
    is_placed = copy.equal_neighbours == 2 or bool(copy.old and company.copies == 1)
    return is_alike and is_placed and not copy.needs_a_missing_variable


def _suspect(code: Codebase, edit: Edit, main: Resemblance, place: Sequence[Resemblance]) -> Suspect:
    site, path = main.site, main.site.file.path
    first_line, last_line = code.line_at(place[0].position), code.line_at(place[-1].match.stop - 1)
    replaced = site.old["number"].tolist()
    removed = site.hunk.removed.split("\n")[replaced[0] - 1 : replaced[-1]] if replaced else []
    line = code.line_at(site.start)
    added = code.text(path, line, code.line_at(site.stop - 1) if replaced else site.hunk.last_line)
    added = tuple("\n".join(added).rstrip().split("\n"))
    evidence = Evidence(path, line, edit.fix, tuple(removed), added, code.text(main.path, first_line, last_line))
    return Suspect(main.path, first_line, last_line, evidence)
