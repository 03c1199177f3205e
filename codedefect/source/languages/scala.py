"""Describe Scala 2 and 3: the roles of its syntax nodes, and how to recognise its tests."""

from codedefect.source.languages.table import BRACKETS, SLASH_COMMENT, Language, Role, in_field, merge_roles

_TYPES = "class_definition enum_definition given_definition object_definition package_object trait_definition"
# The grammar gives all operators one kind. Those not listed here count as the names of methods, which they are.
_OPERATORS = "&& || ! == != < <= > >= + - * / % += -= *= /="

_ROLES = {
    Role.FUNCTION: "function_definition",
    Role.CLASS: f"{_TYPES} instance_expression>template_body",
    Role.CLOSURE: "lambda_expression>block lambda_expression>indented_block",
    Role.STATEMENT: """block>* case_clause.body enum_body>* enumerator indented_block>* template_body>* type_definition
        val_definition var_definition with_template_body>*""",
    Role.IMPORT: "export_declaration import_declaration",
    Role.IF: "if_expression",
    Role.ELSE: "if_expression.alternative",
    Role.LOOP: "do_while_expression for_expression while_expression",
    # A handler and a partial function are both a `match` without its subject.
    Role.SWITCH: """call_expression>case_block catch_clause colon_argument>indented_cases infix_expression>case_block
        match_expression""",
    Role.CASE: "case_clause",
    Role.TRY: "try_expression",
    Role.FINALLY: "finally_clause",
    Role.RETURN: "return_expression",
    Role.THROW: "throw_expression",
    Role.INLINE: "case_clause>';' end_marker",
    Role.BODY_FIRST: "do_while_expression",
    Role.NAME: in_field(f"{_TYPES} function_definition", "name"),
    Role.BODY: "function_definition.body",
    Role.PARAMETERS: "function_definition>parameters",
    Role.PARAMETER: "parameter",
    Role.OPTIONAL: "parameter.default_value parameter>repeated_parameter_type",
    Role.CALLEE: "call_expression.function instance_expression>type_identifier",
    Role.DEFINES: """assignment_expression.left binding.name case_class_pattern>identifier class_parameter.name
        enumerator>identifier lambda_expression.parameters parameter.name tuple_pattern>identifier
        typed_pattern.pattern val_definition.pattern var_definition.pattern""",
    Role.LAMBDA: "lambda_expression",
    Role.LOGICAL: "infix_expression>'&&' infix_expression>'||'",
    Role.GUARD: "guard",
    Role.NULL_OR_ERROR_CHECK: "catch_clause>'case'",  # a handler on one line
    Role.IDENTIFIER: "identifier",
    Role.NAME_TOKEN: "identifier type_identifier",
    Role.STRING: "character_literal interpolated_string string",
    Role.NUMBER: "floating_point_literal integer_literal",
    Role.COMMENT: "block_comment comment",
    Role.NOT_TOKEN: "escape_sequence '\"'",
    Role.ACCESS: "field_expression>'.'",
    Role.COMPOUND: "'+=' '-=' '*=' '/='",
    Role.PUNCTUATION: "'then'",
}

SCALA = Language(
    name="Scala",
    suffixes=(".scala",),
    grammar="tree_sitter_scala:language",
    roles=merge_roles(BRACKETS, _ROLES),
    kinds_by_first_word={"operator_identifier": {operator: f"'{operator}'" for operator in _OPERATORS.split()}},
    block_opener=rb"(?:[=:]|=>|\b(?:then|else|do|yield|match|try|catch|finally))[ \t]*(?://.*)?$",
    receivers=frozenset({b"this"}),
    implicit_receiver=True,
    strip_from_names=rb"^`|`$",
    default_case=rb"case\s+(_|(?!true\b|false\b|null\b)[a-z]\w*)\s*(=>|\sif\b)",
    comment_or_import=SLASH_COMMENT + rb"|(import|package)\w+\.[\w.,{}*=>]+$",
    likely_test_files=r"[a-z0-9](Tests?|Spec|Suite|IT)\.scala$",
    test_signs=(rb"\b(scalatest|munit|specs2|utest|junit|zio\.test)\b|\bextends \w*(Spec|Suite)",),
)
