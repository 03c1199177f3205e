"""Load two public datasets of programming contest solutions, labelled by the problem that they solve.

They resemble the HDHGN paper's Python800 and Java250, but are different datasets.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from codedefect.base.git import BlobReader, tree_blobs
from codedefect.base.text import to_utf8
from codedefect.classify.hypergraph import Tree

from ..corpus import Repository, clone_of, resolve_head
from .paper_parsers import java_tree, python_tree

MIN_PROGRAMS = 20


@dataclass(frozen=True)
class Contest:
    """A dataset of solutions: the repository that holds it, where its programs are, and their parser."""

    repository: Repository
    paths: str  # a regular expression for the programs' paths, whose group captures the problem's name
    front_end: Callable[[bytes], Tree | None]


CONTESTS = {
    "Python300": Contest(
        Repository("kkr010128/codebert", "", "e940337a1bf4bfa368a1e13bdb5a381fc999e0cd", None),
        r"(problem\d+)/[^/]+\.py",
        python_tree,
    ),
    "AtCoderJava": Contest(
        Repository("Kawser-nerd/CLCDSA", "", "aee32551795763b54acb26856ab239370cac4e75", None),
        r"Source Codes/AtCoder/((?!arc001/)[^/]+/[^/]+)/[^/]+\.java",
        java_tree,
    ),
}


class Program(NamedTuple):
    problem: str
    tree: Tree


def read_programs(contest: Contest, clones: Path) -> list[Program]:
    """Return the programs of all problems that have at least MIN_PROGRAMS of them.

    Programs with identical trees count once, and are dropped if they appear under more than one problem.
    """
    clone = clone_of(contest.repository, clones)
    programs_by_tree: dict[bytes, list[Program]] = defaultdict(list)
    with closing(BlobReader(clone)) as blobs:
        for path, blob in tree_blobs(clone, resolve_head(contest.repository, clone)).items():
            match = re.fullmatch(contest.paths, path)
            if match and (tree := contest.front_end(to_utf8(blobs.read(blob) or b""))):
                programs_by_tree[b"".join(column.tobytes() for column in tree)].append(Program(match[1], tree))
    programs = [
        duplicates[0]
        for duplicates in programs_by_tree.values()
        if len({program.problem for program in duplicates}) == 1
    ]
    sizes = Counter(program.problem for program in programs)
    return [program for program in programs if sizes[program.problem] >= MIN_PROGRAMS]
