"""Count the findings that the default rules report for every 2,000 lines of code, as a measure of noise.

python benchmarks/quiet.py CORPUS.tsv CLONES
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import median

from codedefect_train.corpus import clone_of, read_corpus
from harness import checkout, scan


def main() -> None:
    corpus, clones = map(Path, sys.argv[1:])
    rates = []
    for repository in read_corpus(corpus, ["dev"]):
        with checkout(clone_of(repository, clones), repository.head) as root:
            report = scan(root)
        lines = sum(file["metrics"]["lines"] for file in report["files"])
        rates.append(2000 * len(report["findings"]) / lines)
        rules = Counter(finding["rule"] for finding in report["findings"])
        print(f"{repository.name}: {rates[-1]:.2f} in {lines:,} lines, {dict(rules.most_common())}", flush=True)
    print(f"median {median(rates):.2f}")


if __name__ == "__main__":
    main()
