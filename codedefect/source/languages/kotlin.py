"""Describe Kotlin: the roles of its syntax nodes, and how to recognise its tests."""

import re

from codedefect.source.languages.table import BRACKETS, SLASH_COMMENT, Language, Role, blank_spans, merge_roles

_JUMPS = {"break": "break_expression", "continue": "continue_expression"}
_ARGUMENTS = rb"(?:\((?:[^()]++|\([^()]*+\))*+\))?+"
# The annotations of a function. Group 1 is all but the name of the first.
_ANNOTATIONS = rb"@[\w.:]++(%s(?:\s++@[\w.:]++%s){0,20}+)(?=\s++(?:\w++[ ]){0,6}fun\b)" % (_ARGUMENTS, _ARGUMENTS)
# A line with the whole body of a class.
_ONE_LINE_BODY = rb"(?m)^(?=[^\n{]*\b(?:class|interface|object)\b).*+(?<=[^\s{;>,] \})$"


def _prepare(source: bytes) -> bytes:
    """Avoid two faults of the grammar.

    It may read a function with more than one bare annotation as an annotated expression. And it needs a line break or a
    semicolon after the last member of a class.
    """
    source = blank_spans(source, [found.span(1) for found in re.compile(_ANNOTATIONS).finditer(source)])
    return re.sub(_ONE_LINE_BODY, lambda line: line[0][:-2] + b";}", source)


_ROLES = {
    # A property is a function without a body, which lends its name to its getter and setter.
    Role.FUNCTION: """anonymous_initializer class_body>property_declaration function_declaration getter
        secondary_constructor setter source_file>property_declaration""",
    Role.CLASS: "class_declaration object_declaration object_literal",
    Role.CLOSURE: "anonymous_function>function_body lambda_literal",
    Role.STATEMENT: "block>* enum_entry lambda_literal>* property_declaration source_file>* type_alias",
    Role.IMPORT: "import package_header",
    Role.IF: "if_expression",
    Role.ELSE_KEYWORD: "if_expression>'else'",
    Role.LOOP: "do_while_statement for_statement while_statement",
    Role.SWITCH: "when_expression",
    Role.CASE: "when_entry",
    Role.TRY: "try_expression",
    Role.CATCH: "catch_block",
    Role.FINALLY: "finally_block",
    Role.RETURN: "block>return_expression if_expression>return_expression lambda_literal>return_expression",
    Role.THROW: "block>throw_expression if_expression>throw_expression lambda_literal>throw_expression",
    Role.BREAK: "break_expression",
    Role.CONTINUE: "continue_expression",
    Role.INLINE: "lambda_parameters",
    Role.BODY_FIRST: "do_while_statement",
    Role.NAME: """anonymous_initializer>'init' break_expression>identifier class_declaration.name
        continue_expression>identifier do_while_statement>label for_statement>label function_declaration.name
        getter>'get' object_declaration.name property_declaration>variable_declaration
        secondary_constructor>'constructor' setter>'set' while_statement>label""",
    Role.BODY: "anonymous_initializer>block function_body secondary_constructor>block",
    Role.PARAMETERS: "function_declaration>function_value_parameters secondary_constructor>function_value_parameters",
    Role.PARAMETER: "parameter",
    Role.OPTIONAL: "function_value_parameters>'='",
    Role.CALLEE: "call_expression>identifier call_expression>navigation_expression constructor_invocation>user_type",
    Role.DEFINES: """assignment.left catch_block>identifier class_parameter>identifier enum_entry>identifier
        parameter>identifier setter>identifier variable_declaration>identifier""",
    Role.NOT_VARIABLE: "qualified_identifier>identifier user_type>identifier",
    Role.LAMBDA: "anonymous_function lambda_literal",
    Role.LOGICAL: "'&&' '||'",
    Role.NULL_OR_ERROR_CHECK: "'?.' '?:'",
    Role.IDENTIFIER: "identifier",
    Role.NAME_TOKEN: "identifier",
    Role.STRING: "character_literal multiline_string_literal string_literal",
    Role.NUMBER: "float_literal number_literal",
    Role.COMMENT: "block_comment line_comment shebang",
    Role.NOT_TOKEN: "escape_sequence string_content '\"' '\"\"\"' '''",
    Role.ACCESS: "navigation_expression>'.' '?.' '::'",
    Role.COMPOUND: "'+=' '-=' '*=' '/=' '%=' '++' '--'",
}

KOTLIN = Language(
    name="Kotlin",
    suffixes=(".kt", ".kts"),
    grammar="tree_sitter_kotlin:language",
    roles=merge_roles(BRACKETS, _ROLES),
    kinds_by_first_word={"identifier": _JUMPS, "labeled_expression": _JUMPS, "'this'": {"this": "identifier"}},
    prepare=_prepare,
    may_skip_the_rest=True,
    receivers=frozenset({b"this"}),
    implicit_receiver=True,
    strip_from_names=rb"^`|`$| ?:.*|@$",
    default_case=rb"else\b",
    comment_or_import=SLASH_COMMENT + rb"|(import|package)\w+\.[\w.*`]+;?$",
    likely_test_files=r"[a-z0-9](Tests?|TestCase|Spec|IT)\.kts?$",
    test_signs=(rb"^[ \t]*+@\w*Test\b|\b(kotest|spekframework|junit)\.",),
)
