"""Describe Go: the roles of its syntax nodes, and how to recognise its tests and generated files."""

from codedefect.source.languages.table import BRACES, SLASH_COMMENT, Language, Role, merge_roles

_ROLES = {
    Role.FUNCTION: "func_literal function_declaration method_declaration",
    Role.STATEMENT: """assignment_statement const_spec dec_statement defer_statement expression_statement
        fallthrough_statement field_declaration go_statement inc_statement method_elem send_statement
        short_var_declaration type_alias type_spec var_spec""",
    Role.IMPORT: "import_declaration package_clause",
    Role.IF: "if_statement",
    Role.ELSE: "if_statement.alternative",
    Role.LOOP: "for_statement",
    Role.SWITCH: "expression_switch_statement select_statement type_switch_statement",
    Role.CASE: "communication_case default_case expression_case type_case",
    Role.RETURN: "return_statement",
    Role.BREAK: "break_statement",
    Role.CONTINUE: "continue_statement",
    Role.GOTO: "goto_statement",
    Role.LABEL: "labeled_statement",
    Role.INLINE: """communication_case.communication expression_switch_statement.initializer for_clause.initializer
        for_clause.update if_statement.initializer type_switch_statement.initializer""",
    Role.BREAKABLE: "expression_switch_statement select_statement type_switch_statement",
    Role.FALLS_THROUGH: "fallthrough_statement",
    Role.NAME: "function_declaration.name label_name method_declaration.name",
    Role.QUALIFIER: "method_declaration.receiver",
    Role.BINDER: "assignment_statement.left keyed_element.key short_var_declaration.left var_spec.name",
    Role.WRAPPER: "argument_list expression_list literal_element parenthesized_expression",
    Role.BODY: "func_literal.body function_declaration.body method_declaration.body",
    Role.PARAMETERS: "func_literal.parameters function_declaration.parameters method_declaration.parameters",
    Role.PARAMETER: "parameter_declaration variadic_parameter_declaration",
    Role.EXTRA_PARAMETER: "parameter_declaration>','",
    Role.OPTIONAL: "variadic_parameter_declaration",
    Role.CALLEE: "call_expression.function",
    Role.DEFINES: """assignment_statement.left const_spec.name field_declaration.name parameter_declaration.name
        range_clause.left receive_statement.left short_var_declaration.left type_switch_statement.alias var_spec.name
        variadic_parameter_declaration.name""",
    Role.UPDATES: "dec_statement>* inc_statement>*",
    Role.LOGICAL: "'&&' '||'",
    Role.IDENTIFIER: "field_identifier identifier",
    Role.NAME_TOKEN: "blank_identifier field_identifier identifier package_identifier type_identifier",
    Role.STRING: "interpreted_string_literal raw_string_literal rune_literal",
    Role.NUMBER: "float_literal imaginary_literal int_literal",
    Role.COMMENT: "comment",
    Role.NOT_TOKEN: "escape_sequence interpreted_string_literal_content raw_string_literal_content '\"' '`'",
    Role.ACCESS: "selector_expression>'.'",
    Role.PUNCTUATION: "'const' 'type' 'var'",
}

GO = Language(
    name="Go",
    suffixes=(".go",),
    grammar="tree_sitter_go:language",
    roles=merge_roles(BRACES, _ROLES),
    # Reduces a receiver such as `(s *Stack[T])` to the name of its type.
    strip_from_names=rb"^\( ?(\w+ ?(?=\*)|\w+ (?=\w))?\*?|\[.*|\)$",
    comment_or_import=SLASH_COMMENT + rb'|import[\w.]*["(]|\w*"[\w./-]+"$',
    test_files=r"_test\.go$",
    test_signs=(rb"^func Test\w*\(\w+ \*testing\.T\)",),
    generated_files=r"\.(pb(\.gw)?|gen|generated)\.go$|^zz_generated",
    vendored_folders=frozenset({"third_party"}),
)
