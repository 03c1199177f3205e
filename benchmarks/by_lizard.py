"""Run `codedefect` with every language analysed by lizard, as if none had a tree-sitter grammar.

Pass this script to `ranking.py --through` to measure the ranking without syntax trees.
"""

from codedefect.cli import main
from codedefect.source.languages import BY_SUFFIX
from codedefect.source.languages.table import without_grammar

for languages in BY_SUFFIX.values():  # at import, so that workers do it too
    languages[:] = map(without_grammar, languages)

if __name__ == "__main__":
    main()
