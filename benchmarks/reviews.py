"""Grade the reviews of past changes with an independent evaluation script, averaged over one split of a corpus.

    python benchmarks/reviews.py CHANGES_JUDGE.py CORPUS.tsv CLONES dev

That script checks out a sample of a clone's changes, scans each, and prints its figures as JSON.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from math import isnan
from pathlib import Path
from statistics import fmean
from typing import Any

from codedefect_train.corpus import Repository, clone_of, read_corpus

FIGURES = ("change AUC", "met@20% of lines", "met@20% of characters")
SCAN = "codedefect scan --diff HEAD^ --format json --top 0 --no-classify --jobs 1"


def judged(judge: str, repository: Repository, clones: Path) -> Any:
    """Run the judge on one repository, and print and return its figures. Returns None if it has too few changes."""
    subject = str(clone_of(repository, clones)), repository.language, "--head", repository.head
    done = subprocess.run([sys.executable, "-B", judge, *subject, "--command", SCAN], capture_output=True, text=True)
    if done.returncode and "nothing to grade" not in done.stderr:
        raise SystemExit(f"{repository.name}: {done.stderr}")
    results = None if done.returncode else json.loads(done.stdout)["results"]
    for ranking, figures in (results or {}).items():
        print(f"{repository.name}: {ranking}", *(f"{figures[name]:.3f}" for name in FIGURES), sep=" | ", flush=True)
    return results


def main() -> None:
    judge, corpus, clones, split = sys.argv[1:]
    print("", *FIGURES, sep=" | ")
    with ThreadPoolExecutor(2) as pool:
        judging = pool.map(lambda each: judged(judge, each, Path(clones)), read_corpus(Path(corpus), [split]))
        results = list(filter(None, judging))
    for ranking in results[0]:
        means = (fmean(x for each in results if not isnan(x := each[ranking][name])) for name in FIGURES)
        print(f"mean of {len(results)}: {ranking}", *(f"{mean:.3f}" for mean in means), sep=" | ")


if __name__ == "__main__":
    main()
