"""Describe Swift: the roles of its syntax nodes, and how to recognise its tests and vendored files."""

import re

from codedefect.source.languages.preprocessor import hide_directives
from codedefect.source.languages.table import BRACKETS, SLASH_COMMENT, VENDORED, Language, Role, merge_roles

_ACCESSORS = "computed_getter computed_modify computed_setter didset_clause willset_clause"
_DECLARATIONS = "function_declaration init_declaration subscript_declaration"
_PARAMETERS = " ".join(f"{kind}>parameter" for kind in _DECLARATIONS.split())

_ROLES = {
    # The braces of a property are a function if they hold statements. If they hold accessors, they lend them its name.
    Role.FUNCTION: f"""{_ACCESSORS} {_DECLARATIONS} deinit_declaration property_declaration>computed_property
        willset_didset_block""",
    Role.CLASS: "class_declaration protocol_declaration",
    Role.CLOSURE: "lambda_literal>statements",
    Role.STATEMENT: "class_body>* enum_class_body>* protocol_body>* source_file>* statements>*",
    Role.IMPORT: "import_declaration",
    Role.IF: "guard_statement if_statement",
    Role.ELSE_KEYWORD: "if_statement>'else'",
    Role.LOOP: "for_statement repeat_while_statement while_statement",
    Role.SWITCH: "switch_statement",
    Role.CASE: "switch_entry",
    Role.TRY: "do_statement",
    Role.CATCH: "catch_block",
    Role.RETURN: "return_statement",
    Role.THROW: "throw_statement",
    Role.BREAK: "break_statement",
    Role.CONTINUE: "continue_statement",
    Role.INLINE: "statement_label",
    Role.BODY_FIRST: "repeat_while_statement",
    Role.BREAKABLE: "switch_statement",
    Role.NAME: """break_statement>simple_identifier class_declaration.name continue_statement>simple_identifier
        deinit_declaration>'deinit' didset_clause>'didSet' function_declaration.name getter_specifier>'get'
        init_declaration.name modify_specifier>'_modify' protocol_declaration.name setter_specifier>'set'
        subscript_declaration>'subscript' willset_clause>'willSet'""",
    Role.BINDER: "property_declaration>pattern",
    Role.BODY: " ".join(f"{kind}>'{{'" for kind in _ACCESSORS.split())
    + " computed_property>statements function_body subscript_declaration",
    Role.PARAMETERS: _PARAMETERS,
    Role.PARAMETER: _PARAMETERS,
    Role.OPTIONAL: "function_declaration>'=' init_declaration>'=' parameter>'...' subscript_declaration>'='",
    Role.CALLEE: """call_expression>navigation_expression call_expression>prefix_expression
        call_expression>simple_identifier constructor_expression>user_type""",
    Role.DEFINES: """assignment.target enum_entry.name guard_statement.bound_identifier if_statement.bound_identifier
        lambda_parameter>simple_identifier parameter>simple_identifier pattern.bound_identifier
        while_statement.bound_identifier""",
    Role.NOT_VARIABLE: "parameter.external_name value_argument_label>simple_identifier",
    Role.LAMBDA: "lambda_literal",
    Role.TERNARY: "ternary_expression",
    Role.LOGICAL: "conjunction_expression.op disjunction_expression.op",
    Role.GUARD: "catch_block>where_clause for_statement>where_clause switch_entry>'where'",
    Role.NULL_OR_ERROR_CHECK: "call_expression>'?' navigation_expression>'?' nil_coalescing_expression",
    Role.IDENTIFIER: "simple_identifier",
    Role.NAME_TOKEN: "simple_identifier type_identifier",
    Role.STRING: "line_string_literal multi_line_string_literal raw_string_literal regex_literal",
    Role.NUMBER: "bin_literal hex_literal integer_literal oct_literal real_literal",
    Role.COMMENT: "comment multiline_comment shebang_line",
    Role.NOT_TOKEN: "line_str_text multi_line_str_text raw_str_end_part raw_str_part str_escaped_char '\"' '\"\"\"'",
    Role.ACCESS: "navigation_suffix>'.'",
    Role.COMPOUND: "'+=' '-=' '*=' '/=' '%='",
}
_KEYWORDS = "catch", "default", "throw", "where"


def _prepare(source: bytes) -> bytes:
    """Hide directives, and the `/*` at the start of a string, which the grammar takes for the start of a comment."""
    return re.sub(rb'"/\*(?<![\w"]...)', b'"  ', hide_directives(source))


SWIFT = Language(
    name="Swift",
    suffixes=(".swift",),
    interpreters="swift",
    grammar="tree_sitter_swift:language",
    roles=merge_roles(BRACKETS, _ROLES),
    kinds_by_first_word={
        "control_transfer_statement": {word: f"{word}_statement" for word in ("return", "throw", "break", "continue")},
        "'self'": {"self": "simple_identifier"},
        "else": {"else": "'else'"},
        **{f"{word}_keyword": {word: f"'{word}'"} for word in _KEYWORDS},
    },
    prepare=_prepare,
    receivers=frozenset({b"self"}),
    implicit_receiver=True,
    strip_from_names=rb"^`|`$|(?<=\w)<.*",
    default_case=rb"(@unknown\s+)?default\b",
    comment_or_import=SLASH_COMMENT + rb"|(@\w+)?import[A-Z][\w.]*$",
    likely_test_files=r"[a-z0-9](Tests?|Spec)\.swift$",
    test_signs=(rb"\bimport (XCTest|Testing|Quick)\b",),
    generated_files=r"\.(pb|grpc|generated)\.swift$",
    project_folders={"Pods": VENDORED, "Carthage": VENDORED},
)
