"""The history data that changes with every commit, and is therefore kept out of the cached scores."""

from collections.abc import Mapping
from typing import NamedTuple

from codedefect.base.durations import DAY
from codedefect.records.metrics import HISTORY_METRICS


class HeadContext(NamedTuple):
    """The time of the scanned commit, and the recent activity in one file's folder."""

    time: int  # of the scanned commit, in seconds since the epoch
    in_folder: Mapping[str, int]  # counts of changes and fixes to the folder's files, including this file
    lacks_fixes: bool = False  # True: the messages hide the fixes, so a share of the changes is taken for them

    def history(self, row: Mapping[str, float]) -> dict[str, int]:
        """Return the history counts of a unit's row, plus `days_since_change`, which is -1 if it has no changes."""
        days = max(self.time - row["last_change"], 0) // DAY if row["changes"] else -1
        return {name: int(row[name]) for name in HISTORY_METRICS} | {"days_since_change": int(days)}
