"""Check whether `codedefect backtest` and an independent evaluation script (the judge) pick the same best ranking.

python benchmarks/backtests.py JUDGE.py CORPUS.tsv CLONES dev
"""

import json
import subprocess
import sys
from pathlib import Path

from codedefect_train.corpus import clone_of, read_corpus
from harness import checkout
from ranking import judged

from codedefect.reports.markdown import table

FIGURE = "caught@5%"
THEIR_NAMES = {"codedefect": "codedefect", "size": "size", "churn": "commits", "past fixes": "past fixes"}


def winner(shares: dict[str, float]) -> str:
    """Return the name of the best ranking, followed by the shares of all rankings in brackets."""
    best = max(shares, key=shares.__getitem__)
    return f"{best} ({', '.join(f'{share:.2f}' for share in shares.values())})"


def main() -> None:
    judge, corpus, clones, split = sys.argv[1:]
    rows = []
    for repository in read_corpus(Path(corpus), [split]):
        with checkout(clone_of(repository, Path(clones)), repository.head) as root:
            done = subprocess.run(["codedefect", "backtest", "--format", "json"], cwd=root, capture_output=True)
        ours = {row["name"]: row[FIGURE]["value"] for row in json.loads(done.stdout)["rankings"]}
        results = judged(judge, repository, Path(clones), ["codedefect"], [])
        theirs = {name: results[theirs][FIGURE] for name, theirs in THEIR_NAMES.items()}
        rows.append((repository.name, winner(ours) if ours else "too few fixes", winner(theirs)))
    print(table((", ".join(THEIR_NAMES), "backtest", "judge"), rows))
    agreed = sum(ours.partition(" (")[0] == theirs.partition(" (")[0] for _, ours, theirs in rows)
    print(f"They agree on {agreed} of {len(rows)}.")


if __name__ == "__main__":
    main()
