"""What a scan returns. Every report renders these records and nothing else. Lines count from 1."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Band = Literal["high", "medium", "low"]
Level = Literal["note", "warning", "error"]
LEVELS: tuple[Level, ...] = ("note", "warning", "error")


@dataclass(frozen=True)
class HistoryState:
    state: Literal["full", "shallow", "none"]
    head: str = ""
    note: str = ""  # what is missing, and what to do about it
