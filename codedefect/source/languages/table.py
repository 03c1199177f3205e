"""Define `Language`, the table that describes one programming language, and the roles that it assigns.

A *role* is a language-neutral flag on a syntax node, such as LOOP. Metrics and graphs use only roles and never a
grammar's node kinds, so they work for every language.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

Roles = Mapping[int, str]
"""Maps each role to space-separated selectors: `kind`, `'token'`, `parent>kind`, `parent>*` or `parent.field`."""

Span = tuple[int, int]  # start and end, as byte offsets
TREE_SITTER, LIZARD, LINES = "tree-sitter", "lizard", "lines"  # what reads a language; the last finds no functions
TEST, VENDORED, GENERATED = "test", "vendored", "generated"
NEVER_MATCHES = rb"(?!)"  # a pattern that never matches
_SPACES = b" " * 10 + b"\n" + b" " * 245  # for `translate`: turns every byte but the line feed into a space


class Role:
    """The roles that a syntax node can have, as bit flags.

    They are plain integers because `enum.Flag` is too slow for loops over statements.
    """

    # Nodes of the graph.
    STATEMENT = 1 << 0
    FUNCTION = 1 << 1  # counts as a plain statement if it has no BODY
    CLASS = 1 << 2
    CLOSURE = 1 << 3  # the statements of a LAMBDA
    IMPORT = 1 << 4
    IF = 1 << 5
    ELSE = 1 << 6  # with IF, an else-if
    LOOP = 1 << 7
    SWITCH = 1 << 8
    CASE = 1 << 9
    TRY = 1 << 10
    CATCH = 1 << 11
    FINALLY = 1 << 12
    RETURN = 1 << 13
    THROW = 1 << 14
    BREAK = 1 << 15
    CONTINUE = 1 << 16
    YIELD = 1 << 17  # leaves the nearest SWITCH with a value
    GOTO = 1 << 18
    LABEL = 1 << 19
    NODE = (1 << 20) - 1  # any of the above

    # Modifiers of those nodes.
    INLINE = 1 << 20  # part of its parent, whatever its kind says
    NEEDS_BODY = 1 << 21  # part of its parent unless it has a BODY
    REPLACES_PARENT = 1 << 22  # becomes the node in place of its parent, which only wraps it
    BODY_FIRST = 1 << 23  # a LOOP that tests after its body
    BREAKABLE = 1 << 24  # a SWITCH that BREAK leaves
    FALLS_THROUGH = 1 << 25  # a CASE that runs on into the next, or the last statement of one
    DECORATOR = 1 << 26  # a STATEMENT that belongs to the declaration after it

    # Names.
    NAME = 1 << 27  # of a FUNCTION, CLASS or LABEL, or the label that a jump goes to
    QUALIFIER = 1 << 28  # the type of a method declared outside it, as in Go; a leading name in it is the receiver
    BINDER = 1 << 29  # gives its name to a nameless FUNCTION or CLASS beside it
    WRAPPER = 1 << 30  # may stand between such a function and its BINDER, or the CALLEE that it is passed to

    # Parts of statements.
    BODY = 1 << 31  # a FUNCTION may be its own
    PARAMETERS = 1 << 32  # siblings with this role form one list
    PARAMETER = 1 << 33  # counted when it, or its parent, is the PARAMETERS of a FUNCTION
    EXTRA_PARAMETER = 1 << 34  # marks each further name in a PARAMETER that declares several
    OPTIONAL = 1 << 35  # a PARAMETER that callers may leave out, a child of one, or the token after one
    CALLEE = 1 << 36  # ends with the name being called
    DEFINES = 1 << 37  # ends with the variable being written
    UPDATES = 1 << 38  # ends with a variable being read and written
    NOT_VARIABLE = 1 << 39  # an IDENTIFIER that names something else
    LAMBDA = 1 << 40  # a nameless function that counts towards the one around it

    # Decisions within statements. Each adds one to McCabe's number, as IF, LOOP, CATCH and CASE do.
    TERNARY = 1 << 41
    LOGICAL = 1 << 42  # the operator itself
    GUARD = 1 << 43  # also a comprehension's clause
    NULL_OR_ERROR_CHECK = 1 << 44  # an operator that tests for null or an error, such as `?.` or Rust's `?`

    # Tokens.
    IDENTIFIER = 1 << 45
    STRING = 1 << 46  # one operand, whatever it holds
    NUMBER = 1 << 47
    DOCSTRING = 1 << 48  # a comment when it is a whole statement
    COMMENT = 1 << 49
    NOT_TOKEN = 1 << 50  # the pieces of a STRING, line continuations
    ACCESS = 1 << 51  # stands between an object and its member
    CLOSING_BRACKET = 1 << 52  # a closing bracket, which is not counted because a pair is one operator
    PUNCTUATION = 1 << 53  # an operator that says nothing about the statement
    COMPOUND = 1 << 54  # an assignment operator that also reads the variable before it
    NAME_TOKEN = 1 << 56  # any kind of name: of a variable, a type, a field or a label
    OPENING_BRACE = 1 << 57
    ELSE_KEYWORD = 1 << 58  # makes an ELSE of the syntax node after it, where the grammar has no field for that
    OWN_MEMBER = 1 << 59  # an IDENTIFIER that names a member of the method's own object, such as Ruby's `@total`

    FILE = 1 << 55  # the root of each file after the first in a joined batch; set by `join`, not by a table

    SCOPE = FUNCTION | CLASS
    CLAUSE = ELSE | CASE | CATCH | FINALLY
    NESTS = IF | LOOP | SWITCH | TRY
    JUMP = RETURN | THROW | BREAK | CONTINUE | YIELD | GOTO
    DECISION = IF | LOOP | CATCH | CASE | TERNARY | LOGICAL | GUARD | NULL_OR_ERROR_CHECK


BRACKETS: Roles = {
    Role.OPENING_BRACE: "'{'",
    Role.CLOSING_BRACKET: "')' ']' '}'",
    Role.PUNCTUATION: "'(' '{' ',' ':' ';' '.' 'else'",
}
"""The roles of the tokens that all languages with braces share."""
BRACES: Roles = {**BRACKETS, Role.COMPOUND: "'+=' '-=' '*=' '/=' '%=' '&=' '|=' '^=' '<<=' '>>='"}
"""The same, for languages that also have C's assignment operators."""
SLASH_COMMENTS = rb"//.*|/\*(?s:.*?)(?:\*/|\Z)"
SLASH_COMMENT = rb"//|/\*|\*/|\*(?![\w.\[\]()>*+-]*[-+|&]?=|\w+\+\+)"
"""Matches a C-style comment line. A leading `*` counts unless the line writes through a pointer."""
AFTER_COLON = rb":[ \t]*(?:#.*)?$"
UNINTERPOLATED = rb"""'(?<![\w"]')(?=[^'\n]*?(?:\$|#\{|\\[a-z]))[^'\n]*+'"""
"""Matches a string in single quotes that would mean something else in double quotes."""


def in_field(kinds: str, field: str) -> str:
    """Return the selector `kind.field` for each of the space-separated kinds."""
    return " ".join(f"{kind}.{field}" for kind in kinds.split())


def merge_roles(*tables: Roles) -> Roles:
    """Merge tables of roles, concatenating the selectors of each role."""
    return {role: " ".join(each.get(role, "") for each in tables) for table in tables for role in table}


class Extracted(NamedTuple):
    """The code that was taken out of a file in another format."""

    text: bytes
    line_numbers: list[int]  # for each line of `text`, its line in the file, from 1


@dataclass(frozen=True, eq=False)
class Language:
    """Everything that is specific to one programming language.

    Regular expressions are stored as text and compiled on first use, because a run usually meets few languages.
    """

    name: str
    suffixes: tuple[str, ...]
    interpreters: str = ""
    """The programs, or their tags in `identify`, that a script in this language names in its `#!` line."""
    path_pattern: str = ""
    """A pattern that a path with one of the suffixes must also match."""
    content_pattern: bytes = NEVER_MATCHES
    """A pattern that identifies this language's text when an earlier language has the same suffix, as with `.h`."""
    extract: Callable[[bytes], Extracted] | None = None
    """Takes the code out of a file in which it is not stored as plain lines. Raises `Unscannable` if that fails."""
    parser: str = TREE_SITTER
    grammar: str = ""
    """The function, as `module:name`, that gives the tree-sitter grammar."""
    roles: Roles = field(default_factory=dict)
    kinds_by_first_word: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Tells apart what the grammar does not: for a kind, the kind that a syntax node gets if it starts with a word."""
    comments: bytes = SLASH_COMMENTS
    """A pattern for a whole comment, for where the text is read without a parser."""
    prepare: Callable[[bytes], bytes] = bytes
    """Rewrites the source to hide what the parser cannot read, without changing any byte offset."""
    has_macros: bool = False
    """Whether correct code often does not parse, so that only a brace or a keyword out of place needs recovery."""
    may_skip_the_rest: bool = False
    """Whether the grammar can take the rest of a file for one hidden token, and report no error."""
    block_opener: bytes = b""
    """Where indentation is logic: a pattern that is found in a line that the indented lines after it belong to."""
    significant_layout: bytes = NEVER_MATCHES
    """A pattern for the parts of a line in which a quote or a space means something, such as Ruby's `'#{text}'`."""
    receivers: frozenset[bytes] = frozenset()
    """The names by which a method refers to its own object, such as `self`."""
    implicit_receiver: bool = False
    """Whether a method can name the members of its class without a receiver."""
    strip_from_names: bytes = NEVER_MATCHES
    """A pattern for the parts to remove from the name of a function or class, such as template arguments."""
    no_parameters: bytes = b"()"
    """The text of a parameter list that counts as empty however it is parsed, such as C's `(void)`."""
    default_case: bytes = rb"default\b"
    """A pattern that matches at the start of a default CASE."""
    comment_or_import: bytes = SLASH_COMMENT
    """A pattern for a comment or import line in a diff. The line is not parsed, and its white space is removed."""
    inline_tests: bytes = b""
    """A pattern for the start of a DECORATOR that marks a test within product code."""
    test_files: str = ""
    """A pattern for the names of files that are always tests."""
    likely_test_files: str = "(?!)"
    """A pattern for the names of files that are tests if their text matches all of `test_signs`."""
    test_signs: tuple[bytes, ...] = (NEVER_MATCHES,)
    generated_files: str = ""
    """A pattern for file names that only generators use. Most generated files are recognised by their header."""
    project_folders: Mapping[str, str] = field(default_factory=dict)
    """Maps a folder name to the kind of its files, for folders at the root of a project."""
    vendored_folders: frozenset[str] = frozenset()
    """Folder names that, by this language's convention, mean vendored code at any depth."""
    has_banners: bool = False
    """Whether libraries are copied into projects as single files, with a release banner."""


@cache
def without_grammar(language: Language) -> Language:
    """Return the language as it would be if lizard read it in place of tree-sitter."""
    return replace(language, parser=LIZARD, grammar="", prepare=bytes) if language.grammar else language


def blank_spans(source: bytes, spans: Iterable[Span]) -> bytes:
    """Return the source with each span overwritten by spaces. Line feeds stay, so offsets and line numbers do too."""
    text = bytearray(source)
    for start, end in spans:
        text[start:end] = text[start:end].translate(_SPACES)
    return bytes(text)
