"""The counts that reports quote, and those among them that move with every commit and so stay out of the cache."""

from collections.abc import Mapping
from typing import NamedTuple

from codedefect.base.durations import DAY
from codedefect.records.metrics import HISTORY_METRICS


class HeadContext(NamedTuple):
    time: int  # the head's
    in_folder: Mapping[str, int]  # the counts of changes and fixes to the files beside one, itself included

    def history(self, row: Mapping[str, float]) -> dict[str, int]:
        """`days_since_change` is -1 if there was none."""
        days = max(self.time - row["last_change"], 0) // DAY if row["changes"] else -1
        return {name: int(row[name]) for name in HISTORY_METRICS} | {"days_since_change": int(days)}
