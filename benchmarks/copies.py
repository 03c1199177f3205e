"""Measure the rules on copied code.

python benchmarks/copies.py cases CLONES copies.tsv slips.tsv    # how many known bugs are found at their commit
python benchmarks/copies.py heads CLONES CORPUS.tsv dev test     # every finding, as JSON lines for readers to label
python benchmarks/copies.py replay CLONES CORPUS.tsv dev         # how many past findings later got the same edit
"""

import csv
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from codedefect_train.corpus import Repository, clone_of, read_corpus
from harness import checkout, scan

from codedefect.base.durations import YEAR
from codedefect.base.git import BlobReader, git, tree_blobs
from codedefect.history.diff import compare
from codedefect.history.fixes import is_fix
from codedefect.history.trace import FileVersions
from codedefect.pipelines.open_project import OpenProject
from codedefect.pipelines.scan import scan_project
from codedefect.records.scan import Finding
from codedefect.source.languages import language_of
from codedefect.source.lexer import tokens_of
from codedefect.workers.pool import usable_cores
from codedefect.workspace.config import Config, ConfigFlags
from codedefect.workspace.project import Project
from codedefect.workspace.revisions import commit_revision

RULES = frozenset({"unfixed-copy", "forgotten-rename"})
OPTIONS = "--no-classify", "--top", "1", "--select", ",".join(RULES)
YEARS_BACK = 1, 3


def cases(clones: Path, *tables: str) -> None:
    for table in tables:
        with Path(table).open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        found = 0
        for row in rows:
            path, line = row.get("copy") or row["path"], int(row["line"])
            clone = clone_of(Repository(row["repo"], "train", "HEAD", None), clones)
            with checkout(clone, row.get("fix") or row["commit"]) as root:
                findings = scan(root, *OPTIONS, *["--no-history"] * ("fix" not in row))["findings"]
            # The tables give the line before or after an insertion.
            is_found = any(x["path"] == path and x["start_line"] - 1 <= line <= x["end_line"] + 1 for x in findings)
            print("found " if is_found else "missed", row["repo"], f"{path}:{line}", flush=True)
            found += is_found
        print(f"{table}: {found} of {len(rows)}")


def heads(clones: Path, corpus: str, *splits: str) -> None:
    for repository in read_corpus(Path(corpus), splits):
        with checkout(clone_of(repository, clones), repository.head) as root:
            for finding in scan(root, *OPTIONS)["findings"]:
                print(json.dumps({"repo": repository.name, "head": repository.head, **finding}), flush=True)


def replay(clones: Path, corpus: str, *splits: str) -> None:
    """Scan past commits twice: as usual, and with the changes that are no fixes taken for the fixes."""
    counts: dict[str, Counter[bool]] = {}
    for repository in read_corpus(Path(corpus), splits):
        clone, outcomes = clone_of(repository, clones).resolve(), {}
        with TemporaryDirectory() as cache, closing(BlobReader(clone)) as blobs:
            final = tree_blobs(clone, repository.head)
            for commit in _past_commits(clone, repository.head):
                tree = tree_blobs(clone, commit)
                for group, finding in _findings_at(clone, commit, Path(cache) / "cache.sqlite"):
                    if (path := finding.unit.path) in final:
                        edited = _got_the_edit(finding, tree[path], final[path], FileVersions(blobs))
                        outcomes[group, path, finding.unit.name, finding.identity] = edited
        for (group, *_), edited in outcomes.items():
            counts.setdefault(group, Counter())[edited] += 1
        print(repository.name, {group: dict(count) for group, count in counts.items()}, file=sys.stderr)
    for group, count in sorted(counts.items()):
        print(f"{group}: {count[True]} of {count.total()} later got the same edit ({count[True] / count.total():.0%})")


def _past_commits(clone: Path, head: str) -> Iterator[str]:
    time = int(git(clone, "rev-list", "-1", "--timestamp", head).split()[0])
    for years in YEARS_BACK:
        yield from (
            git(clone, "rev-list", "-1", "--first-parent", f"--until={time - years * YEAR}", head).decode().split()
        )


def _findings_at(clone: Path, commit: str, cache: Path) -> Iterator[tuple[str, Finding]]:
    def findings(*rules: str, pattern: str | None = None) -> list[Finding]:
        config = Config(fix_pattern=pattern).with_flags(ConfigFlags(select=rules))
        opened = OpenProject(Project(clone), config, cache=cache, jobs=usable_cores())
        return scan_project(opened, revision=commit_revision(clone, commit)).findings

    yield from ((finding.rule.id, finding) for finding in findings(*RULES))
    # The pattern only keeps these answers apart from the usual ones in the cache.
    with patch("codedefect.history.reader.fix_matcher", lambda pattern: lambda message: not is_fix(message)):
        yield from (
            ("copies of a change that was no fix", finding) for finding in findings("unfixed-copy", pattern="no fix")
        )


def _got_the_edit(finding: Finding, then: str, now: str, versions: FileVersions) -> bool:
    """Return whether the code at the finding has since gained the operands that it should, and lost the others."""
    evidence, language = finding.evidence, language_of(finding.unit.path)
    assert evidence and language
    before, after = versions.text(then, language) or b"", versions.text(now, language) or b""
    older = compare(before, after, language).older[:-1].tolist()
    # Compare what lies between the nearest lines above and below that are still there.
    kept = [(old, new) for new, old in enumerate(older) if old >= 0]
    first = max((pair for pair in kept if pair[0] < finding.start_line - 1), default=(0, 0))
    last = min((pair for pair in kept if pair[0] > finding.end_line), default=(len(before), len(after)))

    def tokens(lines: Iterable[bytes]) -> Counter[bytes]:
        return Counter(tokens_of(b"\n".join(lines), language))

    old, new = (tokens(text.split(b"\n")[first[side] : last[side]]) for side, text in enumerate((before, after)))
    if evidence.found:
        return evidence.suggested.encode() in b" ".join(new - old)
    removed, added = (tokens(map(str.encode, lines)) for lines in (evidence.removed, evidence.lines))
    gained, lost = set(added - removed), set(removed - added)
    return bool(gained or lost) and gained <= set(new - old) and lost <= set(old - new) and bool(new)


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"cases": cases, "heads": heads, "replay": replay}
    commands[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
