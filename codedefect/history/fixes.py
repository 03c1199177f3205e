"""Decide from a commit message whether a change is a bug fix.

Releases, dependency updates, and fixes to typos, docs, tests and builds do not count.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from hashlib import blake2b

import orjson

from codedefect.base.cache import Cache
from codedefect.history.fix_words import says_fix_in_other_language, says_other_work


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?![a-z])")


_REPAIR = r"(?:bug|hot)?fix(?:e[sd]|ing)?"
_SAYS_FIX = _any_of(_REPAIR, r"bugs?|correct(?:s|ed|ing)?|repair(?:s|ed)?|work(?:s|ed|ing)?[ -]?arounds?")
_SYMPTOM = _any_of(
    r"crash\w*|segfault\w*|hangs?|hanging|deadlocks?|race conditions?|leak(?:s|ed|ing|age)?",
    r"npes?|null ?pointer\w*|(?:null|nil) deref\w*|use[ -]after[ -]free|double[ -]free|uninitiali[sz]ed",
    r"(?:over|under)flows?|off[ -]by[ -]one|out[ -]of[ -]bounds|infinite (?:loop|recursion)|divi\w+ by zero",
    r"regressions?(?! test)|corrupt\w*|broken?|incorrect(?:ly)?|wrong(?:ly)?|erroneous(?:ly)?|improper(?:ly)?",
    r"properly|correctly|mistake\w*|accidental(?:ly)?|spurious|bogus|faulty|false (?:posi|nega)tives?|cve-\d+",
    r"fails|(?:not|\w+n't|no longer) (?:work|fail|crash|throw|raise)\w*|throws \w+(?:exception|error)",
    r"(?:avoid|prevent|resolve|solve|handle|catch|cause)\w* (?:\S+ ){0,3}"
    r"\w*(?:error|exception|problem|issue|failure)s?",
)
# Weaker evidence, which counts only if the subject announces no new work.
_HINT = _any_of(r"missing|missed|prevent\w*|failures?|races?|(?:null|bounds?) check\w*|should(?: not|n't)")
# Topics that rule out a bug fix wherever they appear.
_HOUSEKEEPING = (
    r"typos?|(?:mis)?spell\w*|grammar|wording|docs?|docstrings?|documentation|javadocs?|readme|change ?logs?"
    r"|copyright|release notes?|lint(?:s|ers?|ing)?|flake8|pep ?8|pyflakes|ruff|isort|mypy|pyright|clippy"
    r"|checkstyle|(?:spot|find)bugs|pmd|sonar\w*|code ?style|coding style|type[ -](?:hint|annotation)\w*|pre-commit"
    r"|flaky|ci|travis|merge conflicts?|compiler warnings?|review (?:comments?|feedback)|nits?"
)
# Topics that rule out a bug fix when they are the thing fixed, as in "fix tests" or "build fix".
_CHORE = (
    r"(?:unit ?)?tests?|test ?cases?|builds?|compil(?:e|ation|ing)|warnings?|comments?|style|formatting|format$"
    r"|white ?spaces?|spacing|indent\w*|imports?|typing|examples?|coverage|deprecations?|links?$|merge|rebase"
)
# Words that may stand between "fix" and a chore, as in "fix some failing tests".
_FILLER = (
    r"(?:a|an|the|some|few|more|several|another|minor|small|up|of|for|in|to|broken|failing|failed|unit|integration"
    r"|unused|windows|maven|gradle|code|java\w*|python\w*|py\d+|\d\S*) "
)
_NEW_VERSION = (
    r"^\W*(?:\w+\(deps?\b|(?:rel|release\w*|version|tag)\W+(?:version )?v?\d|v?\d+\.\d+\S*$|(?:\w+(?:\(\S*\))?: )?"
    r"(?:update|upgrade|bump)[sd]? (?:dependenc|(?:\S+ ){0,3}to (?:version )?(?:v?\d+\.\d|latest)))"
)
_NOT_A_BUG = re.compile(
    # Either the thing fixed is not product code, or the subject starts by naming another kind of work.
    rf"{_NEW_VERSION}|\b(?:{_HOUSEKEEPING})\b|\b(?:{_CHORE}) {_REPAIR}\b|\bin (?:the |a )?(?:unit ?)?tests?\b"
    rf"|\b(?:{_REPAIR}|correct\w*|missing)[:(]? ?(?:{_FILLER}){{0,4}}(?:{_CHORE})\b"
    r"|^\W*(?:(?:perf|style|build|deps|release)[:(\]]|(?:feat|chore|tests?|tst|bld|sty|enh|maint|typ|refactor\w*"
    r"|clean ?up|merge (?:branch|pull|remote|tag)|revert|bump|prepare|add(?:s|ed)? (?:\S+ ){0,2}tests?)\b)"
)
_NEW_WORK = _any_of(r"add(?:s|ed|ing)?(?! missing)|implement\w*|introduc\w*|support\w*|feature|new|renam\w*|allow\w*")
_SQUASHED_COMMITS = re.compile(r"^\* ", re.MULTILINE)
_MAX_CHARACTERS = 2000


@lru_cache(1 << 15)
def is_fix(message: str) -> bool:
    """Return whether the message describes a bug fix. The body counts only if the subject is inconclusive."""
    subject, _, body = message[:_MAX_CHARACTERS].strip().lower().partition("\n")
    if _SAYS_FIX.search(subject) or _SYMPTOM.search(subject) or says_fix_in_other_language(subject):
        return not (_NOT_A_BUG.search(subject) or says_other_work(subject))
    if _NEW_WORK.search(subject):
        return False
    # A squashed merge lists the branch's commits as bullets. Skip them: their fixes repair the branch's own work.
    description = _SQUASHED_COMMITS.split(body, maxsplit=1)[0].splitlines()
    hinted = _HINT.search(subject) or any(
        _SAYS_FIX.search(line) and not _NOT_A_BUG.search(line) for line in description
    )
    return bool(hinted) and not _NOT_A_BUG.search(subject)


def states_fix(subject: str) -> bool:
    """Return whether the subject of a fix says so itself. A hint, or a word in the body, is less sure."""
    text = subject.lower()
    says_so = _SAYS_FIX.search(text) or _SYMPTOM.search(text) or says_fix_in_other_language(text)
    return bool(says_so) and not re.search(r"lint\b", text)


def fix_matcher(pattern: str | None) -> Callable[[str], bool]:
    """Return the function that recognises a fix's message: `is_fix`, or a search of the whole message for `pattern`."""
    if pattern is None:
        return is_fix
    search = re.compile(pattern, re.MULTILINE).search
    return lambda message: bool(search(message))


@contextmanager
def remembering(matcher: Callable[[str], bool], cache: Cache, key: str) -> Iterator[Callable[[str], bool]]:
    """Provide `matcher` with its answers kept in the cache. A hook would otherwise read years of messages each time."""
    stored: dict[str, bool] = orjson.loads(cache.get(key) or b"{}")
    used: dict[str, bool] = {}

    def matches(message: str) -> bool:
        digest = blake2b(message.encode(), digest_size=8).hexdigest()
        used[digest] = stored[digest] if digest in stored else matcher(message)
        return used[digest]

    yield matches if cache.is_on else matcher
    if not used.keys() <= stored.keys():
        cache.put(key, orjson.dumps(used))
