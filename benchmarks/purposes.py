"""Evaluate the classifier of file purposes against labels that were assigned by reading the files' content.

python benchmarks/purposes.py CORPUS.tsv CLONES test --draw 400      # prints a random sample, to be labelled
python benchmarks/purposes.py CORPUS.tsv CLONES test [--weights DIR]   # grades it by purposes-test.tsv
"""

import csv
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from codedefect_train.corpus import Repository, clone_of, read_corpus
from harness import product_source

from codedefect.base.errors import Unscannable
from codedefect.base.git import git, tree_blobs
from codedefect.classify.model import load_model
from codedefect.reports.markdown import table
from codedefect.source.languages import language_in
from codedefect.source.syntax import parse
from codedefect.workspace.revisions import commit_kinds

NONE = "none"


def source_of(repository: Repository, path: str, clones: Path) -> bytes:
    raw = git(clone_of(repository, clones), "cat-file", "blob", f"{repository.head}:{path}")
    return product_source(path, raw)


def draw(repositories: Sequence[Repository], clones: Path) -> Iterator[tuple[Repository, str]]:
    """Yield product files in a seeded, uniformly random order: those with code in a language that has a grammar."""
    files = []
    for repository in repositories:
        tree = tree_blobs(clone := clone_of(repository, clones), repository.head)
        files += [(repository, path) for path in filter(commit_kinds(clone, tree).is_product, tree)]
    for repository, path in random.Random(0).sample(files, len(files)):
        try:
            source = source_of(repository, path, clones)
        except Unscannable:
            continue
        language = language_in(path, source)
        if language and language.grammar and parse(source, language).size[1:].max(initial=0) > 1:
            yield repository, path


def grades(pairs: Sequence[tuple[str, str]]) -> str:
    """Return a table of results by class, with coverage and precision, from pairs of (label, predicted class)."""
    given, shown = (Counter(column) for column in zip(*pairs, strict=True))
    right = Counter(label for label, guess in pairs if label == guess != NONE)
    rows = [(name, given[name], shown[name], right[name]) for name in sorted({*given, *shown} - {NONE})]
    _, *sums = zip(*rows, strict=True)
    labelled, named, correct = map(sum, sums)
    counts = table(
        ("Class", "Labelled", "Shown", "Right"),
        [list(map(str, row)) for row in (*rows, ("all", labelled, named, correct))],
    )
    shares = (
        f"{correct / labelled:.1%} of the files with a class get it, and {correct / named:.1%} of those shown are right"
    )
    return f"{counts}\n\n{shares}."


def main() -> None:
    corpus, clones, split, *options = sys.argv[1:]
    repositories = {repository.name: repository for repository in read_corpus(Path(corpus), [split])}
    option = dict(zip(options[::2], options[1::2], strict=True))
    if "--draw" in option:
        sample = draw(list(repositories.values()), Path(clones))
        for _, (repository, path) in zip(range(int(option["--draw"])), sample, strict=False):
            print(repository.name, path, sep="\t")
        return
    model = load_model(Path(option["--weights"]) if "--weights" in option else None)
    lines = Path(__file__).with_name(f"purposes-{split}.tsv").read_text("utf-8").splitlines()
    pairs = []
    for row in csv.DictReader(lines, delimiter="\t"):
        label = None
        with suppress(Unscannable):
            source = source_of(repositories[row["repo"]], row["path"], Path(clones))
            if (language := language_in(row["path"], source)) and language.grammar:
                label = model.classify(source, language, row["path"]).label
        pairs.append((row["model_label"], label or NONE))
    print(grades(pairs))


if __name__ == "__main__":
    main()
