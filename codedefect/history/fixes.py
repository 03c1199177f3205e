"""Does a commit message describe a bug fix? New versions, and fixes to typos, docs, tests and builds, do not."""

import re
from collections.abc import Callable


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
_HINT = _any_of(r"missing|missed|prevent\w*|failures?|races?|(?:null|bounds?) check\w*|should(?: not|n't)")
_HOUSEKEEPING = (
    r"typos?|(?:mis)?spell\w*|grammar|wording|docs?|docstrings?|documentation|javadocs?|readme|change ?logs?"
    r"|copyright|release notes?|lint(?:s|ers?|ing)?|flake8|pep ?8|pyflakes|ruff|isort|mypy|pyright|clippy"
    r"|checkstyle|(?:spot|find)bugs|pmd|sonar\w*|code ?style|coding style|type[ -](?:hint|annotation)\w*|pre-commit"
    r"|flaky|ci|travis|merge conflicts?|compiler warnings?|review (?:comments?|feedback)|nits?"
)
_CHORE = (
    r"(?:unit ?)?tests?|test ?cases?|builds?|compil(?:e|ation|ing)|warnings?|comments?|style|formatting|format$"
    r"|white ?spaces?|spacing|indent\w*|imports?|typing|examples?|coverage|deprecations?|links?$|merge|rebase"
)
_FILLER = (
    r"(?:a|an|the|some|few|more|several|another|minor|small|up|of|for|in|to|broken|failing|failed|unit|integration"
    r"|unused|windows|maven|gradle|code|java\w*|python\w*|py\d+|\d\S*) "
)
_NEW_VERSION = (
    r"^\W*(?:\w+\(deps?\b|(?:rel|release\w*|version|tag)\W+(?:version )?v?\d|v?\d+\.\d+\S*$|(?:\w+(?:\(\S*\))?: )?"
    r"(?:update|upgrade|bump)[sd]? (?:dependenc|(?:\S+ ){0,3}to (?:version )?(?:v?\d+\.\d|latest)))"
)
_NOT_A_BUG = re.compile(
    # What is fixed is no product code, or the subject opens by saying that it is another kind of work.
    rf"{_NEW_VERSION}|\b(?:{_HOUSEKEEPING})\b|\b(?:{_CHORE}) {_REPAIR}\b|\bin (?:the |a )?(?:unit ?)?tests?\b"
    rf"|\b(?:{_REPAIR}|correct\w*|missing)[:(]? ?(?:{_FILLER}){{0,4}}(?:{_CHORE})\b"
    r"|^\W*(?:(?:perf|style|build|deps|release)[:(\]]|(?:feat|chore|tests?|tst|bld|sty|enh|maint|typ|refactor\w*"
    r"|clean ?up|merge (?:branch|pull|remote|tag)|revert|bump|prepare|add(?:s|ed)? (?:\S+ ){0,2}tests?)\b)"
)
_NEW_WORK = _any_of(r"add(?:s|ed|ing)?(?! missing)|implement\w*|introduc\w*|support\w*|feature|new|renam\w*|allow\w*")
_SQUASHED_COMMITS = re.compile(r"^\* ", re.MULTILINE)
_MAX_CHARACTERS = 2000


def is_fix(message: str) -> bool:
    subject, _, body = message[:_MAX_CHARACTERS].strip().lower().partition("\n")
    if _SAYS_FIX.search(subject) or _SYMPTOM.search(subject):
        return not _NOT_A_BUG.search(subject)
    if _NEW_WORK.search(subject):
        return False
    # A squash lists the branch's commits, whose fixes mend the branch itself.
    description = _SQUASHED_COMMITS.split(body, maxsplit=1)[0].splitlines()
    hinted = _HINT.search(subject) or any(
        _SAYS_FIX.search(line) and not _NOT_A_BUG.search(line) for line in description
    )
    return bool(hinted) and not _NOT_A_BUG.search(subject)


def fix_test(pattern: str | None) -> Callable[[str], bool]:
    """A team's own pattern is searched for in the whole message, and replaces `is_fix`."""
    if pattern is None:
        return is_fix
    search = re.compile(pattern, re.MULTILINE).search
    return lambda message: bool(search(message))
