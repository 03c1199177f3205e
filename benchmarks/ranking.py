"""Mean figures of an outside judge over one split of a corpus, beside its baselines.

    python benchmarks/ranking.py JUDGE.py CORPUS.tsv CLONES dev [--by-lizard] [scan options]

The judge rewinds a clone by a year, runs the scan, and prints its figures as JSON. --by-lizard reads every language
as if it had no grammar.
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
    program = ["codedefect"]
    if "--by-lizard" in options:
        options.remove("--by-lizard")
        program = [sys.executable, str(Path(__file__).resolve().with_name("by_lizard.py"))]
    scan = shlex.join([*program, "scan", ".", "--format", "json", "--top", "0", "--no-cache", *options])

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
