"""Guess a file's purpose from its path and imports, as a weak label, and list the words that would leak that label.

`path_labels.tsv` holds path patterns for the repositories that the shipped weights are trained on. A model labelled
them from the file listings alone. All other files are labelled by the keywords and imports in `purposes.toml`.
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
_NAME_VOTES, _FOLDER_VOTES, _IMPORT_VOTES = (
    3,
    2,
    2,
)  # the votes that a match in the file name, a folder or an import gives
_FOLDERS_READ = 2  # only this many of the innermost folders count


class Cues(NamedTuple):
    """The words in a path, and the imports, that suggest one purpose."""

    words: frozenset[bytes]
    imports: re.Pattern[bytes]


class WeakLabel(NamedTuple):
    purpose: str
    leaking_words: set[bytes]  # the words in the path and the imports that suggest this purpose


@cache
def purposes() -> dict[str, Cues]:
    """Return the cues of each purpose in `purposes.toml`, by its name."""
    found = {}
    for name, table in tomllib.loads(files(__package__).joinpath("purposes.toml").read_text("utf-8")).items():
        imports = "|".join(map(re.escape, table["imports"].split())) or "(?!)"
        pattern = re.compile(rf"(?<![\w.])({imports})(?![\w-])".encode())
        found[name] = Cues(frozenset(table["words"].encode().split()), pattern)
    return found


@cache
def _path_rules(repository: str) -> list[tuple[str, re.Pattern[str]]]:
    """Return the repository's (label, path pattern) rules in reverse order, because the last match in the file wins."""
    rows = csv.DictReader(
        files(__package__).joinpath("path_labels.tsv").read_text("utf-8").splitlines(), delimiter="\t"
    )
    own = [row for row in rows if row["repo"] == repository]
    return [(row["label"], re.compile("|".join(map(fnmatch.translate, row["patterns"].split())))) for row in own[::-1]]


def weak_label(repository: str, path: str, imports: Sequence[bytes], is_test: bool = False) -> WeakLabel | None:
    """Return a file's weak label, or None if a path rule skips the file or its cues are tied between purposes.

    `imports` holds the lines of the file's import statements.
    """
    *folders, name = path.rpartition(".")[0].encode(errors="replace").split(b"/")
    in_name, in_folders = _words(name), _words(b"/".join(folders[-_FOLDERS_READ:]))
    votes: Counter[str] = Counter()
    leaking_words: dict[str, set[bytes]] = {OTHER: set()}
    for purpose, cues in purposes().items():
        name_hits, folder_hits, import_hits = (
            cues.words & in_name,
            cues.words & in_folders,
            list(filter(cues.imports.search, imports)),
        )
        votes[purpose] = (
            _NAME_VOTES * bool(name_hits) + _FOLDER_VOTES * bool(folder_hits) + _IMPORT_VOTES * bool(import_hits)
        )
        leaking_words[purpose] = _words(b" ".join([*name_hits, *folder_hits, *import_hits]))
    if is_test:
        return WeakLabel(TEST, leaking_words[TEST] | {b"test"})
    (likeliest, top_votes), (_, second_votes) = votes.most_common(2)
    by_cues = "none" if not top_votes else "skip" if top_votes == second_votes else likeliest
    label = next((label for label, patterns in _path_rules(repository) if patterns.match(f"/{path}")), by_cues)
    purpose = OTHER if label == "none" else label
    return None if label == "skip" else WeakLabel(purpose, leaking_words[purpose])


def _words(text: bytes) -> set[bytes]:
    """Return the lower-case sub-words of `text` and their adjacent pairs, such as `http2` or `inputstream`.

    Each is also included without a plural `s`.
    """
    parts = [part.lower() for part in SUBWORD.findall(text)]
    words = {*parts, *map(bytes.__add__, parts, parts[1:], strict=False)}
    return words | {word.removesuffix(b"s") for word in words}
