"""Guess a file's purpose from its path and imports, and name the words that would give it away.

`path_labels.tsv` has model-labelled path patterns for the repositories that the shipped weights learn from, written
from their listings alone. The cues in `purposes.toml` serve every other file and repository.
"""

import csv
import fnmatch
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from codedefect.source.graph.tokens import SUBWORD
from codedefect.source.languages.table import TEST

OTHER = ""
"""The class of code that has none of the purposes."""
_NAME, _FOLDER, _IMPORT = 3, 2, 2  # votes
_FOLDERS_READ = 2


class Cues(NamedTuple):
    words: frozenset[bytes]
    imports: re.Pattern[bytes]


class WeakLabel(NamedTuple):
    purpose: str
    giveaways: set[bytes]  # the words of the path and the imports that speak for it


@cache
def purposes() -> dict[str, Cues]:
    found = {}
    for name, table in tomllib.loads(files(__package__).joinpath("purposes.toml").read_text("utf-8")).items():
        imports = "|".join(map(re.escape, table["imports"].split())) or "(?!)"
        pattern = re.compile(rf"(?<![\w.])({imports})(?![\w-])".encode())
        found[name] = Cues(frozenset(table["words"].encode().split()), pattern)
    return found


@cache
def _path_rules(repository: str) -> list[tuple[str, re.Pattern[str]]]:
    """The last in the file comes first, because it wins."""
    rows = csv.DictReader(
        files(__package__).joinpath("path_labels.tsv").read_text("utf-8").splitlines(), delimiter="\t"
    )
    own = [row for row in rows if row["repo"] == repository]
    return [(row["label"], re.compile("|".join(map(fnmatch.translate, row["patterns"].split())))) for row in own[::-1]]


def weak_label(repository: str, path: str, imports: Sequence[bytes], is_test: bool = False) -> WeakLabel | None:
    """`imports` are the lines of its import statements. None if the file is of no use, or its cues disagree."""
    *folders, name = path.rpartition(".")[0].encode(errors="replace").split(b"/")
    in_name, in_folders = _words(name), _words(b"/".join(folders[-_FOLDERS_READ:]))
    votes: Counter[str] = Counter()
    giveaways: dict[str, set[bytes]] = {OTHER: set()}
    for purpose, cues in purposes().items():
        named, placed, imported = (
            cues.words & in_name,
            cues.words & in_folders,
            list(filter(cues.imports.search, imports)),
        )
        votes[purpose] = _NAME * bool(named) + _FOLDER * bool(placed) + _IMPORT * bool(imported)
        giveaways[purpose] = _words(b" ".join([*named, *placed, *imported]))
    if is_test:
        return WeakLabel(TEST, giveaways[TEST] | {b"test"})
    (likeliest, most), (_, next_most) = votes.most_common(2)
    by_cues = "none" if not most else "skip" if most == next_most else likeliest
    label = next((label for label, patterns in _path_rules(repository) if patterns.match(f"/{path}")), by_cues)
    purpose = OTHER if label == "none" else label
    return None if label == "skip" else WeakLabel(purpose, giveaways[purpose])


def _words(text: bytes) -> set[bytes]:
    """Each also without its plural's `s`, and joined to the next, as in `http2` or `inputstream`."""
    parts = [part.lower() for part in SUBWORD.findall(text)]
    words = {*parts, *map(bytes.__add__, parts, parts[1:])}
    return words | {word.removesuffix(b"s") for word in words}
