"""Compare the functions that codedefect finds with lizard's, radon's and javalang's, and its complexity with radon's.

    python benchmarks/functions.py CORPUS.tsv CLONES dev [--list]

With --list it prints each disagreement.
"""

import ast
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import javalang
import lizard
from codedefect_train.corpus import clone_of, read_corpus, resolve_head
from harness import product_source
from radon.visitors import ComplexityVisitor

from codedefect.base.errors import Unscannable
from codedefect.base.git import BlobReader, tree_blobs
from codedefect.source.analysis import analyse
from codedefect.source.languages import JAVA, PYTHON, Language, language_in
from codedefect.workspace.revisions import commit_kinds

Counts = dict[str, Counter[str]]


class Function(NamedTuple):
    """A function as one tool reports it, with its first and last line."""

    name: str
    first: int
    last: int
    cyclomatic: int = 0
    by_our_rules: int = 0  # radon's complexity, adjusted to codedefect's counting rules


def ours(source: bytes, language: Language) -> list[Function]:
    """Return the functions that codedefect finds in the source."""
    analysis = analyse(source, language, with_tests=True)
    return list(
        map(Function, analysis.outline.unit_names, *analysis.spans(), analysis.metrics["cyclomatic"], strict=True)
    )[1:]


def by_lizard(text: str, language: Language) -> Iterator[Function]:
    for found in lizard.analyze_file.analyze_source_code(f"file{language.suffixes[0]}", text).function_list:
        yield Function(found.name, found.start_line, found.end_line)


def by_radon(text: str, language: Language) -> Iterator[Function]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            cyclomatic = ComplexityVisitor.from_ast(node).functions[0].complexity
            yield Function(node.name, node.lineno, node.end_lineno or 0, cyclomatic, cyclomatic + rule_difference(node))


def rule_difference(function: ast.FunctionDef | ast.AsyncFunctionDef) -> int:
    """Return the amount to add to radon's cyclomatic complexity to follow the counting rules in docs/metrics.md."""

    def radon(node: ast.AST) -> int:
        return int(ComplexityVisitor.from_ast(node, off=False).complexity)

    difference = sum(map(radon, [function.args, *filter(None, [function.returns])]))
    waiting: list[ast.AST] = list(function.body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            difference += sum(map(radon, node.decorator_list))
            continue
        if isinstance(node, ast.Assert):
            difference += sum(map(radon, ast.iter_child_nodes(node))) - 1
        elif isinstance(node, ast.For | ast.AsyncFor | ast.While | ast.Try):
            difference -= bool(node.orelse)
        elif isinstance(node, ast.match_case):
            difference += bool(node.guard)
        waiting += ast.iter_child_nodes(node)
    return difference


def by_javalang(text: str, language: Language) -> Iterator[Function]:
    kinds = javalang.tree.MethodDeclaration, javalang.tree.ConstructorDeclaration
    for _, node in javalang.parse.parse(text):
        if isinstance(node, kinds) and node.body is not None:
            yield Function(node.name, node.position.line, node.position.line)


PEERS = {PYTHON: [by_lizard, by_radon], JAVA: [by_lizard, by_javalang]}


def twin_of(theirs: Function, candidates: list[Function]) -> Function | None:
    """Find our function that matches one found by another tool, remove it from `candidates`, and return it.

    A candidate must contain the other function's first line or start at most three lines after it. It must also share
    the first line, the last line or the name. The nearest such candidate is chosen.
    """

    def distance(function: Function) -> int:
        return abs(function.first - theirs.first) + abs(function.last - theirs.last)

    name = theirs.name.replace("::", ".").rpartition(".")[2]
    fitting = [
        each
        for each in candidates
        if each.first - 3 <= theirs.first <= each.last
        and (each.first == theirs.first or each.last == theirs.last or (name and each.name.endswith(name)))
    ]
    if twin := min(fitting, key=distance, default=None):
        candidates.remove(twin)
    return twin


def compare(path: str, source: bytes, counts: Counts) -> Iterator[str]:
    """Add one file's agreements with the other tools to `counts`, and yield a line for each disagreement."""
    language = language_in(path, source)
    if not (language and language.grammar):
        return
    found = ours(source, language)
    for peer in PEERS.get(language, [by_lizard]):
        name, candidates = f"{language.name}, {peer.__name__.removeprefix('by_')}", list(found)
        try:
            listed = list(peer(source.decode(), language))
        except Exception:  # each tool raises its own errors for a file that it cannot parse
            continue
        for theirs in listed:
            twin = twin_of(theirs, candidates)
            mine = twin.cyclomatic if twin else -1
            counts[name].update(listed=1, found=int(mine > 0), same=int(mine == theirs.cyclomatic))
            counts[name].update(same_by_our_rules=int(mine == theirs.by_our_rules))
            if not twin or theirs.by_our_rules not in (0, mine):
                line = source.split(b"\n")[theirs.first - 1].decode().strip()[:100]
                yield f"{name}: {path}:{theirs.first} {theirs.name} {theirs.by_our_rules} {mine} | {line}"


def main() -> None:
    corpus, clones, split, *options = sys.argv[1:]
    warnings.simplefilter("ignore")
    counts: Counts = defaultdict(Counter)
    for repository in read_corpus(Path(corpus), [split]):
        clone = clone_of(repository, Path(clones))
        tree = tree_blobs(clone, resolve_head(repository, clone))
        with closing(BlobReader(clone)) as blobs:
            for path in filter(commit_kinds(clone, tree).is_product, tree):
                with suppress(Unscannable):
                    for difference in compare(path, product_source(path, blobs.read(tree[path]) or b""), counts):
                        if "--list" in options:
                            print(repository.title, difference)
    for name, count in sorted(counts.items()):
        listed = count.pop("listed")
        shares = (f"{key.replace('_', ' ')} {number / listed:.2%}" for key, number in count.items() if number)
        print(f"{name}: {listed:,} functions, {listed - count['found']} missed", *shares, sep=", ")


if __name__ == "__main__":
    main()
