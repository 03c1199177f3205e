"""Scan many repositories and folders, and check that every source file is either scored or listed as skipped.

python benchmarks/everything.py CORPUS.tsv CLONES [FOLDER...]
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from codedefect_train.corpus import SPLITS, clone_of, read_corpus
from harness import checkout, scan

from codedefect.workspace.selection import is_source


def roots(corpus: Path, clones: Path, *folders: Path) -> Iterator[tuple[str, Path]]:
    """Yield the name and root of each folder, and then of a temporary checkout of each repository in the corpus."""
    yield from ((folder.name, folder) for folder in folders)
    for repository in read_corpus(corpus, SPLITS):
        with checkout(clone_of(repository, clones), repository.head) as root:
            yield repository.name, root


def main() -> None:
    outcomes: Counter[str] = Counter()
    for name, root in roots(*map(Path, sys.argv[1:])):
        start, report = time.perf_counter(), scan(root, "--no-cache")
        listed = {item["path"] for item in (*report["files"], *report["skipped"])}
        present = (path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())
        missing = [path for path in present if is_source(path) and path not in listed]
        counts = Counter(item["reason"] for item in report["skipped"])
        counts.update({"scored": len(report["files"]), "neither scored nor counted": len(missing)})
        unread = [f"{file['path']}:{file['unread_lines']}" for file in report["files"] if file["syntax_error"]]
        outcomes += counts + Counter({"of those scored have lines that could not be read": len(unread)})
        failed_or_over_limit = [item for item in report["skipped"] if item["reason"].startswith(("failed", "too "))]
        print(f"{name}: {time.perf_counter() - start:.1f} s", *failed_or_over_limit, *missing[:5], *unread, flush=True)
    print(*(f"{count:,} {outcome}" for outcome, count in outcomes.most_common()), sep="\n")


if __name__ == "__main__":
    main()
