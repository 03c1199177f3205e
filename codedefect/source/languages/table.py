"""What a language's table holds. Metrics and graphs ask for roles and never for a grammar's node kinds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

Roles = Mapping[int, str]
"""Selectors for each role, parted by spaces: `kind`, `'token'`, `parent>kind`, `parent>*` or `parent.field`."""

Span = tuple[int, int]  # of bytes
LIZARD = "lizard"
TEST, VENDORED, GENERATED = "test", "vendored", "generated"
NOTHING = rb"(?!)"
_SPACES = b" " * 10 + b"\n" + b" " * 245


class Role:
    """Bit flags. They are plain integers because `enum.Flag` is too slow for loops over statements."""

    # Nodes of the graph.
    STATEMENT = 1 << 0
    FUNCTION = 1 << 1  # a mere statement if it has no BODY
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
    NODE = (1 << 20) - 1

    # Qualities of those nodes.
    INLINE = 1 << 20  # part of its parent, whatever its kind says
    NEEDS_BODY = 1 << 21  # part of its parent unless it has a BODY
    REPLACES = 1 << 22  # its parent only wraps it, and is no node
    BODY_FIRST = 1 << 23  # a LOOP that tests after its body
    BREAKABLE = 1 << 24  # a SWITCH that BREAK leaves
    FALLS_THROUGH = 1 << 25  # a CASE that runs on into the next
    DECORATOR = 1 << 26  # a STATEMENT that belongs to the declaration after it

    # Names.
    NAME = 1 << 27  # of a FUNCTION, CLASS or LABEL, or the label that a jump goes to
    QUALIFIER = 1 << 28  # names the type of a method that stands outside it; a name first within is its receiver
    BINDER = 1 << 29  # gives its name to a nameless FUNCTION or CLASS beside it
    WRAPPER = 1 << 30  # may stand between such a function and its BINDER, or the CALLEE that it is passed to

    # Parts of statements.
    BODY = 1 << 31  # a FUNCTION may be its own
    PARAMETERS = 1 << 32
    PARAMETER = 1 << 33  # counted when it, or its parent, is the PARAMETERS of a FUNCTION
    ONE_MORE = 1 << 34  # in a PARAMETER that declares several
    OPTIONAL = 1 << 35  # a PARAMETER that callers may leave out, or a child of one
    CALLEE = 1 << 36  # ends with the name being called
    DEFINES = 1 << 37  # ends with the variable being written
    UPDATES = 1 << 38  # ends with a variable being read and written
    NOT_VARIABLE = 1 << 39  # an IDENTIFIER that names something else
    LAMBDA = 1 << 40  # a nameless function that counts towards the one around it

    # Decisions within statements. Each adds one to McCabe's number, as IF, LOOP, CATCH and CASE do.
    TERNARY = 1 << 41
    LOGICAL = 1 << 42  # the operator itself
    GUARD = 1 << 43  # also a comprehension's clause
    SHORTHAND = 1 << 44  # for a test of null or of an error

    # Tokens.
    IDENTIFIER = 1 << 45
    STRING = 1 << 46  # one operand, whatever it holds
    NUMBER = 1 << 47
    DOCSTRING = 1 << 48  # a comment when it is a whole statement
    COMMENT = 1 << 49
    NOT_TOKEN = 1 << 50  # the pieces of a STRING, line continuations
    ACCESS = 1 << 51  # stands between an object and its member
    CLOSER = 1 << 52  # a pair of brackets is one operator
    PUNCTUATION = 1 << 53  # an operator that says nothing about the statement
    COMPOUND = 1 << 54  # an assignment operator that also reads the variable before it
    NAME_TOKEN = 1 << 56  # any kind of name: of a variable, a type, a field or a label
    OPENING_BRACE = 1 << 57

    FILE = 1 << 55  # no table gives it: the root of a file that was joined on to another

    SCOPE = FUNCTION | CLASS
    CLAUSE = ELSE | CASE | CATCH | FINALLY
    NESTS = IF | LOOP | SWITCH | TRY
    JUMP = RETURN | THROW | BREAK | CONTINUE | YIELD | GOTO
    DECISION = IF | LOOP | CATCH | CASE | TERNARY | LOGICAL | GUARD | SHORTHAND


BRACES: Roles = {
    Role.OPENING_BRACE: "'{'",
    Role.CLOSER: "')' ']' '}'",
    Role.PUNCTUATION: "'(' '{' ',' ':' ';' '.' 'else'",
    Role.COMPOUND: "'+=' '-=' '*=' '/=' '%=' '&=' '|=' '^=' '<<=' '>>='",
}
"""The tokens that all languages in the manner of C share."""
SLASH_COMMENT = rb"//|/\*|\*/|\*(?![\w.\[\]()>*+-]*[-+|&]?=|\w+\+\+)"
"""For `no_logic`. A line that starts with a star is within a comment, unless it writes through a pointer."""


def in_field(kinds: str, field: str) -> str:
    """Selectors for one field of each of these kinds."""
    return " ".join(f"{kind}.{field}" for kind in kinds.split())


def joined(*tables: Roles) -> Roles:
    return {role: " ".join(each.get(role, "") for each in tables) for table in tables for role in table}


@dataclass(frozen=True, eq=False)
class Language:
    """Patterns stand as text, and `re` compiles them on first use, since a run meets few languages."""

    name: str
    suffixes: tuple[str, ...]
    grammar: str = ""
    """The function, as `module:name`, that gives the tree-sitter grammar. Without one, lizard reads the language."""
    roles: Roles = field(default_factory=dict)
    claims: bytes = NOTHING
    """Is found in a file of this language whose suffix is also an earlier language's."""
    prepare: Callable[[bytes], bytes] = bytes
    """Hides what the grammar would trip over, and keeps every offset."""
    has_macros: bool = False
    """Whether correct code often does not parse, so that only a brace out of place counts as a syntax error."""
    receivers: frozenset[bytes] = frozenset()
    """What a method calls its own object."""
    bare_members: bool = False
    """Whether a method can name the members of its class without a receiver."""
    name_noise: bytes = NOTHING
    """Is dropped from a name."""
    no_parameters: bytes = b"()"
    """A list that declares no parameter, whatever the grammar sees in it."""
    default_case: bytes = rb"default\b"
    """Matches at the start of a CASE that takes everything left."""
    no_logic: bytes = SLASH_COMMENT
    """Matches a comment or import in a diff, where lines have lost their white space and nothing is parsed."""
    inline_tests: bytes = b""
    """Is found at the start of a DECORATOR that marks a test within product code."""
    test_files: str = ""
    """Is found in the name of a file that is always a test."""
    likely_test_files: str = "(?!)"
    """Is found in the name of a file that is a test if its text has all of `test_signs`."""
    test_signs: tuple[bytes, ...] = (NOTHING,)
    generated_files: str = ""
    """Is found in a name that only generators use. Most generated files are known by their header instead."""
    project_folders: Mapping[str, str] = field(default_factory=dict)
    """The kind of the files in a folder of this name, where it lies at the root of a project."""
    vendored_folders: frozenset[str] = frozenset()
    """Names that mean copied code wherever they lie, by this language's custom."""
    has_banners: bool = False
    """Whether libraries are copied into projects as single files, with a release banner."""

    @property
    def parser(self) -> str:
        return "tree-sitter" if self.grammar else LIZARD


@cache
def without_grammar(language: Language) -> Language:
    return replace(language, grammar="")


def blanked(source: bytes, spans: Iterable[Span]) -> bytes:
    """With spaces for all but the line feeds in each span."""
    text = bytearray(source)
    for start, end in spans:
        text[start:end] = text[start:end].translate(_SPACES)
    return bytes(text)
