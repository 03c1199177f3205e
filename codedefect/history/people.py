"""Tell who wrote the commits of a history, and when each person was last active. Bots are left out."""

import re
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


def people_of(commits: Sequence[Commit], now: int) -> dict[str, Person]:
    """Return the people by their name in git. Activity under one address counts for all the names that it has."""
    by_name: dict[str, int] = {}
    by_address: dict[str, int] = {}
    for commit in commits:
        time = min(commit.author_time, commit.time)
        by_address[commit.author] = max(by_address.get(commit.author, 0), time)
        by_name[commit.name] = max(by_name.get(commit.name, 0), time)
    pairs = {(commit.name, commit.author) for commit in commits}
    bots = {name for name, address in pairs if _BOT_NAME.search(name) or _BOT_ADDRESS.search(address)}
    for name, address in pairs:
        if address:
            by_name[name] = max(by_name[name], by_address[address])
    since = now - YEAR * ACTIVE_MONTHS // 12
    return {
        name: Person(without_addresses(name), time, time >= since)
        for name, time in by_name.items()
        if name and name not in bots
    }
