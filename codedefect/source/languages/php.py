"""Describe PHP: the roles of its syntax nodes, and how to recognise its tests."""

from codedefect.source.languages.table import (
    BRACES,
    SLASH_COMMENT,
    SLASH_COMMENTS,
    UNINTERPOLATED,
    Language,
    Role,
    in_field,
    merge_roles,
)

_FUNCTIONS = "function_definition method_declaration"
_TYPES = "class_declaration enum_declaration interface_declaration trait_declaration"
_PARAMETERS = "property_promotion_parameter simple_parameter variadic_parameter"
_CALLS = "member_call_expression nullsafe_member_call_expression scoped_call_expression"

_ROLES = {
    # A property is a function without a body, which lends its name to its hooks.
    Role.FUNCTION: f"{_FUNCTIONS} property_declaration property_hook",
    Role.CLASS: f"{_TYPES} anonymous_class",
    Role.CLOSURE: "anonymous_function.body",
    Role.STATEMENT: """const_declaration echo_statement enum_case exit_statement expression_statement
        function_static_declaration global_declaration property_declaration text unset_statement use_declaration""",
    Role.IMPORT: "namespace_use_declaration",
    Role.IF: "else_if_clause if_statement",
    Role.ELSE: "else_clause else_clause>if_statement else_if_clause",
    Role.LOOP: "do_statement for_statement foreach_statement while_statement",
    Role.SWITCH: "match_expression switch_statement",
    Role.CASE: "case_statement default_statement match_conditional_expression match_default_expression",
    Role.TRY: "try_statement",
    Role.CATCH: "catch_clause",
    Role.FINALLY: "finally_clause",
    Role.RETURN: "return_statement",
    Role.THROW: "expression_statement>throw_expression",
    Role.BREAK: "break_statement",
    Role.CONTINUE: "continue_statement",
    Role.GOTO: "goto_statement",
    Role.LABEL: "named_label_statement",
    Role.REPLACES_PARENT: "else_clause>if_statement expression_statement>throw_expression",
    Role.BODY_FIRST: "do_statement",
    Role.BREAKABLE: "switch_statement",
    Role.FALLS_THROUGH: "case_statement default_statement",
    Role.NAME: in_field(f"{_FUNCTIONS} {_TYPES}", "name")
    + " goto_statement>name named_label_statement>name property_element.name property_hook>name",
    Role.BODY: in_field(f"{_FUNCTIONS} property_hook", "body"),
    Role.PARAMETERS: in_field(_FUNCTIONS, "parameters"),
    Role.PARAMETER: _PARAMETERS,
    Role.OPTIONAL: "property_promotion_parameter.default_value simple_parameter.default_value variadic_parameter",
    Role.CALLEE: f"""{in_field(_CALLS, "name")} function_call_expression.function object_creation_expression>name
        object_creation_expression>qualified_name""",
    Role.DEFINES: f"""{in_field(_PARAMETERS, "name")} assignment_expression.left catch_clause.name const_element>name
        list_literal>variable_name pair>variable_name property_element.name reference_assignment_expression.left
        static_variable_declaration.name""",
    Role.UPDATES: "augmented_assignment_expression.left foreach_statement>variable_name update_expression.argument",
    Role.NOT_VARIABLE: f"""{in_field(_CALLS, "name")} argument.name attribute>name function_call_expression>name
        named_type>name namespace_name>name""",
    Role.LAMBDA: "anonymous_function arrow_function",
    Role.TERNARY: "conditional_expression",
    Role.LOGICAL: "'&&' '||' 'and' 'or'",
    Role.NULL_OR_ERROR_CHECK: "'?->' '??' '??='",
    Role.IDENTIFIER: "name",
    Role.NAME_TOKEN: "name",
    Role.STRING: "encapsed_string heredoc nowdoc shell_command_expression string text",
    Role.NUMBER: "float integer",
    Role.COMMENT: "comment",
    Role.NOT_TOKEN: """escape_sequence heredoc_end heredoc_start nowdoc_string php_end_tag php_tag string_content
        '"' ''' '`' '<<<' '$'""",
    Role.ACCESS: "'->' '?->' '::'",
}

PHP = Language(
    name="PHP",
    suffixes=(".php", ".phtml"),
    interpreters="php",
    grammar="tree_sitter_php:language_php",
    roles=merge_roles(BRACES, _ROLES),
    kinds_by_first_word={"'self'": {"self": "name"}},
    significant_layout=UNINTERPOLATED,
    receivers=frozenset({b"this", b"self"}),
    strip_from_names=rb"^\$",
    comments=SLASH_COMMENTS + rb"|#(?!\[).*",
    comment_or_import=SLASH_COMMENT + rb"|#(?!\[)|(use|namespace)\w+\\[\w\\]+;",
    likely_test_files=r"[a-z0-9](Test|TestCase|Spec|Cest)\.php$",
    test_signs=(rb"""\bfunction test|TestCase\b|\bPHPUnit\b|@test\b|#\[Test\]|^(it|test)\(['"]""",),
    generated_files=r"^_ide_helper",
)
