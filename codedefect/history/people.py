"""Tell who wrote the commits of a history, and when each person was last active. Bots are left out."""

import re
from collections import Counter
from collections.abc import Sequence

from codedefect.base.durations import YEAR
from codedefect.base.wording import without_addresses
from codedefect.history.log import Commit
from codedefect.records.authors import ACTIVE_MONTHS, Person

_BOT_NAME = re.compile(
    r"\[bot\]|\b(?:ro)?bot\b|_bot$|(?-i:[a-z]Bot$)|^(?:bors|jenkins|(?:travis |gitlab |circle ?)?ci|copilot)$"
    r"|^(?:dependabot|renovate|greenkeeper|github[ -]actions?|pre-commit[ -]ci|semantic-release|copybara|transifex"
    r"|crowdin|(?:hosted )?weblate)\b",
    re.IGNORECASE,
)
_BOT_ADDRESS = re.compile(r"\[bot\]@|(?:^|[-_.+])(?:ro)?bot@|^no-?reply@")
_PLACEHOLDER = re.compile(r"^(?:root|admin|none|nobody|unknown|devnull|you|user|git|dev|team)@|@(?:localhost|\(?none)")
_MAX_NAMES = 3  # an address with more names is shared


def people_of(commits: Sequence[Commit], now: int) -> dict[str, Person]:
    """Return the people by each of their names in git. Names with one address are one person, under the latest."""
    last_active: dict[tuple[str, str], int] = {}
    for commit in commits:
        pair = commit.name, commit.author
        last_active[pair] = max(last_active.get(pair, 0), min(commit.author_time, commit.time))
    bots = {name for name, address in last_active if _BOT_NAME.search(name) or _BOT_ADDRESS.search(address)}
    pairs = sorted(((time, *pair) for pair, time in last_active.items() if pair[0] and pair[0] not in bots))[::-1]
    names_at = Counter(address for _, _, address in pairs)
    since = now - YEAR * ACTIVE_MONTHS // 12
    by_name: dict[str, Person] = {}
    by_address: dict[str, Person] = {}
    for time, name, address in pairs:
        person = by_name.get(name) or by_address.get(address) or Person(without_addresses(name), time, time >= since)
        by_name[name] = person
        if "@" in address and names_at[address] <= _MAX_NAMES and not _PLACEHOLDER.search(address):
            by_address.setdefault(address, person)
    return by_name
