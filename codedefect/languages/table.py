"""What a language's table holds. Metrics and graphs ask for roles and never for a grammar's node kinds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass


class Role:
    """Bit flags. They are plain integers because `enum.Flag` is too slow for loops over statements."""

    # Nodes of the graph.
    FUNCTION = 1 << 0  # a mere statement if it has no BODY
    CLASS = 1 << 1
    CLOSURE = 1 << 2  # the statements of an anonymous function, which count towards the named one around it
    STATEMENT = 1 << 3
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
    LABEL = 1 << 18
    NODE = (1 << 19) - 1

    # Qualities of those nodes.
    INLINE = 1 << 19  # part of its parent, whatever its kind says
    BODY_FIRST = 1 << 20  # a LOOP that tests after its body
    BREAKABLE = 1 << 21  # a SWITCH that BREAK leaves
    FALLS_THROUGH = 1 << 22  # a CASE that runs on into the next
    DECORATOR = 1 << 23  # a STATEMENT that belongs to the declaration after it

    # Parts of statements.
    NAME = 1 << 24  # of a FUNCTION, CLASS or LABEL, or the label that a jump goes to
    BODY = 1 << 25
    PARAMETERS = 1 << 26
    PARAMETER = 1 << 27  # counted when its parent is PARAMETERS
    OPTIONAL = 1 << 28  # a PARAMETER that callers may leave out
    DECISION = 1 << 29  # adds one to McCabe's number, as IF, LOOP, CATCH and CASE do by themselves
    CALLEE = 1 << 30  # ends with the name being called
    DEFINES = 1 << 31  # ends with the variable being written
    UPDATES = 1 << 32  # ends with a variable being read and written
    NOT_VARIABLE = 1 << 33  # an IDENTIFIER that names something else

    # Tokens.
    IDENTIFIER = 1 << 34
    STRING = 1 << 35  # one operand, whatever it holds
    NUMBER = 1 << 36
    DOCSTRING = 1 << 37  # a comment when it is a whole statement
    COMMENT = 1 << 38
    NOT_TOKEN = 1 << 39  # the pieces of a STRING, line continuations
    ACCESS = 1 << 40  # stands between an object and its member
    CLOSER = 1 << 41  # a pair of brackets is one operator
    PUNCTUATION = 1 << 42  # an operator that says nothing about the statement
    COMPOUND = 1 << 43  # an assignment operator that also reads the variable before it

    SCOPE = FUNCTION | CLASS
    CLAUSE = ELSE | CASE | CATCH | FINALLY
    NESTS = IF | LOOP | SWITCH | TRY


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    suffixes: tuple[str, ...]
    grammar: str
    """The module whose `language()` gives the tree-sitter grammar."""
    roles: Mapping[int, str]
    """Selectors for each role, parted by spaces: `kind`, `'token'`, `parent>kind` or `parent.field`."""
    receivers: frozenset[bytes]
    """What a method calls its own object."""
    bare_members: bool
    """Whether a method can name the members of its class without a receiver."""
    default_case: re.Pattern[bytes]
    """Matches at the start of a CASE that takes everything left."""
    no_logic: re.Pattern[bytes]
    """Matches a comment or import in a diff, where lines have lost their white space and nothing is parsed."""
    test_files: re.Pattern[str]
    """Matches the whole name of a test file."""
    generated_files: re.Pattern[str]
    """Matches the whole name of a generated file."""
