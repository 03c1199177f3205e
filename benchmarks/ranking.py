"""Measure the ranking and its baselines with an independent evaluation script, averaged over one split of a corpus.

    python benchmarks/ranking.py JUDGE.py CORPUS.tsv CLONES dev [--through SCRIPT] [scan options]

That script, the judge, rewinds a clone by a year, runs the scan, and prints its figures as JSON. SCRIPT replaces the
`codedefect` command: by_lizard.py or by_trees.py.
"""

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import Any

from codedefect_train.corpus import Repository, clone_of, read_corpus

FIGURES = ("caught@5%", "caught@20%", "caught@5% by statement", "file AUC", "function hits@10")


def judged(judge: str, repository: Repository, clones: Path, program: list[str], options: list[str]) -> Any:
    """Run the judge on one repository, and return its figures for each ranking."""
    scan = [*program, "scan", ".", "--format", "json", "--top", "0", "--no-cache", "--no-classify", *options]
    subject = str(clone_of(repository, clones)), repository.language, "--head", repository.head
    command = [sys.executable, "-B", judge, *subject, "--command", shlex.join(scan)]
    return json.loads(subprocess.check_output(command))["results"]


def main() -> None:
    judge, corpus, clones, split, *options = sys.argv[1:]
    program = ["codedefect"]
    if options[:1] == ["--through"]:
        _, script, *options = options
        program = [sys.executable, str(Path(script).resolve())]
    repositories = read_corpus(Path(corpus), [split])
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda each: judged(judge, each, Path(clones), program, options), repositories))
    rows = {item.name: result["codedefect"] for item, result in zip(repositories, results, strict=True)}
    groups: dict[str, list[Any]] = {"all": results}
    for item, result in zip(repositories, results, strict=True):
        groups.setdefault("Python and Java" if item.language in ("Python", "Java") else "others", []).append(result)
    for group, members in groups.items():
        for ranking, figures in results[0].items():
            rows[f"{group}: {ranking}"] = {name: fmean(each[ranking][name] for each in members) for name in figures}
    print("", *FIGURES, sep=" | ")
    for name, row in rows.items():
        print(name, *(f"{row[figure]:.3f}" if figure in row else "" for figure in FIGURES), sep=" | ")


if __name__ == "__main__":
    main()
