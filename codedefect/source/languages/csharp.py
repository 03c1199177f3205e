"""Describe C#: the roles of its syntax nodes, and how to recognise its tests and generated files."""

from codedefect.source.languages.preprocessor import hide_directives
from codedefect.source.languages.table import BRACES, GENERATED, SLASH_COMMENT, Language, Role, in_field, merge_roles

_METHODS = """constructor_declaration conversion_operator_declaration destructor_declaration local_function_statement
    method_declaration operator_declaration"""
_TYPES = "class_declaration enum_declaration interface_declaration record_declaration struct_declaration"

_ROLES = {
    Role.FUNCTION: f"{_METHODS} accessor_declaration event_declaration indexer_declaration property_declaration",
    Role.CLASS: _TYPES,
    Role.CLOSURE: "anonymous_method_expression>block lambda_expression>block",
    Role.STATEMENT: """checked_statement delegate_declaration enum_member_declaration event_field_declaration
        expression_statement field_declaration fixed_statement global_attribute local_declaration_statement
        lock_statement unsafe_statement using_statement yield_statement""",
    Role.IMPORT: "extern_alias_directive using_directive",
    Role.IF: "if_statement",
    Role.ELSE: "if_statement.alternative",
    Role.LOOP: "do_statement for_statement foreach_statement while_statement",
    Role.SWITCH: "switch_expression switch_statement",
    Role.CASE: "switch_expression_arm switch_section",
    Role.TRY: "try_statement",
    Role.CATCH: "catch_clause",
    Role.FINALLY: "finally_clause",
    Role.RETURN: "return_statement",
    Role.THROW: "throw_statement",
    Role.BREAK: "break_statement",
    Role.CONTINUE: "continue_statement",
    Role.GOTO: "goto_statement",
    Role.LABEL: "labeled_statement",
    Role.NEEDS_BODY: "accessor_declaration",
    Role.BODY_FIRST: "do_statement",
    Role.BREAKABLE: "switch_statement",
    Role.FALLS_THROUGH: "switch_section",
    Role.NAME: f"""{in_field(f"{_METHODS} {_TYPES}", "name")} accessor_declaration.name
        conversion_operator_declaration.type
        destructor_declaration>'~' event_declaration.name goto_statement>identifier indexer_declaration>'this'
        labeled_statement>identifier operator_declaration.operator property_declaration.name 'operator'""",
    Role.BODY: f"""{in_field(_METHODS, "body")} accessor_declaration.body indexer_declaration>arrow_expression_clause
        property_declaration>arrow_expression_clause""",
    Role.PARAMETERS: f"{in_field(_METHODS, 'parameters')} indexer_declaration.parameters",
    Role.PARAMETER: "parameter 'params'",
    Role.OPTIONAL: "parameter>'=' 'params'",
    Role.CALLEE: "invocation_expression.function object_creation_expression.type",
    Role.DEFINES: """assignment_expression.left catch_declaration.name declaration_expression.name
        declaration_pattern.name enum_member_declaration.name foreach_statement.left implicit_parameter parameter.name
        parameter_list.name variable_declarator.name""",
    Role.UPDATES: "increment>identifier increment>member_access_expression",
    Role.COMPOUND: "postfix_unary_expression>'++' postfix_unary_expression>'--' '??='",
    Role.NOT_VARIABLE: "argument.name attribute.name qualified_name>identifier",
    Role.LAMBDA: "anonymous_method_expression lambda_expression",
    Role.TERNARY: "conditional_expression",
    Role.LOGICAL: "'&&' '||'",
    Role.GUARD: "catch_filter_clause when_clause",
    Role.NULL_OR_ERROR_CHECK: "conditional_access_expression '??' '??='",
    Role.IDENTIFIER: "identifier implicit_parameter",
    Role.NAME_TOKEN: "identifier",
    Role.STRING: """character_literal interpolated_string_expression raw_string_literal string_literal
        verbatim_string_literal""",
    Role.NUMBER: "integer_literal real_literal",
    Role.COMMENT: "comment documentation_comment preproc_endregion preproc_region",
    Role.NOT_TOKEN: """character_literal_content escape_sequence interpolation_brace interpolation_quote
        interpolation_start raw_string_literal>* string_content string_literal>* '"' '''""",
    Role.ACCESS: "member_access_expression>'.' member_binding_expression>'.'",
}

CSHARP = Language(
    name="C#",
    suffixes=(".cs",),
    grammar="tree_sitter_c_sharp:language",
    roles=merge_roles(BRACES, _ROLES),
    kinds_by_first_word={"prefix_unary_expression": {"++": "increment", "--": "increment"}},
    prepare=hide_directives,
    receivers=frozenset({b"this"}),
    implicit_receiver=True,
    default_case=rb"default\b|(_|var \w+)\s*(=>|\swhen\b)",
    comment_or_import=SLASH_COMMENT + rb"|using[\w.]+;|#(end)?region",
    likely_test_files=r"[a-z0-9_](Tests?|_Specs)\.cs$",
    test_signs=(rb"\[\w*(Fact|Theory|Test|TestCase|TestMethod|TestFixture)[\](,]|^using (Xunit|NUnit)\b",),
    generated_files=r"\.(?i:designer|generated|g|g\.i)\.cs$",
    project_folders={"obj": GENERATED},
)
