"""Mean figures of an outside judge over one split of a corpus, beside its baselines.

    python benchmarks/ranking.py JUDGE.py CORPUS.tsv CLONES dev [scan options]

The judge rewinds a clone by a year, runs the scan, and prints its figures as JSON.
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


def main() -> None:
    judge, corpus, clones, split, *options = sys.argv[1:]
    scan = shlex.join(["codedefect", "scan", ".", "--format", "json", "--top", "0", "--no-cache", *options])

    def grade(repository: Repository) -> Any:
        clone = str(clone_of(repository, Path(clones)))
        command = [
            sys.executable,
            "-B",
            judge,
            clone,
            repository.language,
            "--head",
            repository.head,
            "--command",
            scan,
        ]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["results"]

    repositories = read_corpus(Path(corpus), [split])
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(grade, repositories))
    rows = {item.name: result["codedefect"] for item, result in zip(repositories, results, strict=True)}
    for ranking, figures in results[0].items():
        rows[f"mean: {ranking}"] = {name: fmean(result[ranking][name] for result in results) for name in figures}
    print("", *FIGURES, sep=" | ")
    for name, row in rows.items():
        print(name, *(f"{row[figure]:.3f}" if figure in row else "" for figure in FIGURES), sep=" | ")


if __name__ == "__main__":
    main()
