"""Check where functions end in Ruby, PHP, Kotlin, Scala and Swift, against parsers that share nothing with ours.

    python benchmarks/last_lines.py LANGUAGES.tsv CLONES

It needs `ruby` 3.3 or later, `php` 8, `java` with kotlin-compiler.jar in CLASSPATH, and `node` with scalameta-parsers
in NODE_PATH. For Swift it matches the braces among Pygments' tokens. It prints each disagreement.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from codedefect_train.corpus import clone_of, read_corpus
from harness import checkout, scan
from pygments.lexers import SwiftLexer
from pygments.token import Comment, Keyword, Punctuation, String

_SCRIPTS = Path(__file__).with_name("parsers").resolve()
_COMMANDS = {
    "Ruby": ["ruby", f"{_SCRIPTS}/functions.rb"],
    "PHP": ["php", f"{_SCRIPTS}/functions.php"],
    "Kotlin": ["java", f"{_SCRIPTS}/Functions.java"],
    "Scala": ["node", f"{_SCRIPTS}/functions.cjs"],
}
Function = tuple[str, int, int]  # its path, the line of its name, and its last line


def by_parser(root: Path, paths: list[str], language: str) -> Iterator[Function]:
    listed = subprocess.check_output(_COMMANDS[language], cwd=root, input="\n".join(paths) + "\n", text=True)
    for path, name_line, last in (line.split("\t") for line in listed.splitlines()):
        yield path, int(name_line), int(last)


def by_braces(root: Path, path: str) -> Iterator[Function]:
    """Yield the functions of a Swift file, each from its `func` to the brace that closes its body."""
    line, waiting, depth = 1, 0, 0
    open_braces: list[int] = []  # for each, the line of the function that it starts, or 0
    for kind, text in SwiftLexer(stripnl=False).get_tokens((root / path).read_text("utf-8")):
        if kind in Keyword and text == "func":
            waiting, depth = line, 0
        elif kind in Punctuation and kind not in Comment and kind not in String:
            depth += (text == "(") - (text == ")")
            if text == "{":
                open_braces.append(waiting * (depth == 0))
            elif text == "}" and open_braces and (first := open_braces.pop()):
                yield path, first, line
            waiting *= depth > 0 or text not in "{}"
        line += text.count("\n")


def main() -> None:
    table, clones = sys.argv[1:]
    for repository in read_corpus(Path(table), ["train"]):
        with checkout(clone_of(repository, Path(clones)), repository.head) as root:
            report = scan(root, "--no-history", "--no-classify")
            paths = [file["path"] for file in report["files"] if file["language"] == repository.language]
            if repository.language in _COMMANDS:
                theirs = list(by_parser(root, paths, repository.language))
            else:
                theirs = [function for path in paths for function in by_braces(root, path)]
        first_lines: dict[tuple[str, int], list[int]] = {}
        for function in report["functions"]:
            first_lines.setdefault((function["path"], function["end_line"]), []).append(function["start_line"])
        # Annotations may stand between a function's first line and its name.
        wrong = [x for x in theirs if not any(0 <= x[1] - first <= 30 for first in first_lines.get((x[0], x[2]), ()))]
        for path, name_line, last in wrong:
            print(f"  {path}:{name_line}-{last}")
        share = 1 - len(wrong) / len(theirs)
        print(f"{repository.title}: {len(theirs):,} functions, {len(wrong)} missed or cut wrongly, {share:.2%} right")


if __name__ == "__main__":
    main()
