"""Describe Java: the roles of its syntax nodes, and how to recognise its tests."""

from codedefect.source.languages.table import BRACES, Language, Role, merge_roles

_ROLES = {
    Role.FUNCTION: "compact_constructor_declaration constructor_declaration method_declaration",
    Role.CLASS: """annotation_type_declaration class_declaration enum_declaration interface_declaration
            record_declaration enum_constant>class_body object_creation_expression>class_body""",
    Role.CLOSURE: "lambda_expression>block",
    Role.STATEMENT: """annotation_type_element_declaration assert_statement constant_declaration enum_constant
            explicit_constructor_invocation expression_statement field_declaration local_variable_declaration
            module_declaration static_initializer synchronized_statement""",
    Role.IMPORT: "import_declaration package_declaration",
    Role.IF: "if_statement",
    Role.ELSE: "if_statement.alternative",
    Role.LOOP: "do_statement enhanced_for_statement for_statement while_statement",
    Role.SWITCH: "switch_expression",
    Role.CASE: "switch_block_statement_group switch_rule",
    Role.TRY: "try_statement try_with_resources_statement",
    Role.CATCH: "catch_clause",
    Role.FINALLY: "finally_clause",
    Role.RETURN: "return_statement",
    Role.THROW: "throw_statement",
    Role.BREAK: "break_statement",
    Role.CONTINUE: "continue_statement",
    Role.YIELD: "yield_statement",
    Role.LABEL: "labeled_statement",
    Role.INLINE: "for_statement.init",
    Role.BODY_FIRST: "do_statement",
    Role.BREAKABLE: "switch_expression",
    Role.FALLS_THROUGH: "switch_block_statement_group",
    Role.NAME: """annotation_type_declaration.name class_declaration.name compact_constructor_declaration.name
            constructor_declaration.name enum_declaration.name interface_declaration.name method_declaration.name
            record_declaration.name break_statement>identifier continue_statement>identifier
            labeled_statement>identifier""",
    Role.BODY: "compact_constructor_declaration.body constructor_declaration.body method_declaration.body",
    Role.PARAMETERS: "constructor_declaration.parameters method_declaration.parameters",
    Role.PARAMETER: "formal_parameter spread_parameter",
    Role.OPTIONAL: "spread_parameter",
    Role.CALLEE: """explicit_constructor_invocation.constructor method_invocation.name
            object_creation_expression.type""",
    Role.DEFINES: """assignment_expression.left catch_formal_parameter.name enhanced_for_statement.name
            enum_constant.name formal_parameter.name inferred_parameters>identifier instanceof_expression.name
            lambda_expression.parameters record_pattern_component>identifier resource.name type_pattern>identifier
            variable_declarator.name""",
    Role.UPDATES: "update_expression>identifier update_expression>field_access",
    Role.NOT_VARIABLE: """annotation.name element_value_pair.key marker_annotation.name method_invocation.name
            scoped_identifier>identifier""",
    Role.LAMBDA: "lambda_expression",
    Role.TERNARY: "ternary_expression",
    Role.LOGICAL: "'&&' '||'",
    Role.GUARD: "guard",
    Role.IDENTIFIER: "identifier",
    Role.NAME_TOKEN: "identifier type_identifier",
    Role.STRING: "character_literal string_literal",
    Role.NUMBER: """binary_integer_literal decimal_floating_point_literal decimal_integer_literal
            hex_floating_point_literal hex_integer_literal octal_integer_literal""",
    Role.COMMENT: "block_comment line_comment",
    Role.NOT_TOKEN: "escape_sequence multiline_string_fragment string_fragment '\"' '\"\"\"'",
    Role.ACCESS: "field_access>'.' method_invocation>'.' '::'",
    Role.COMPOUND: "'>>>='",
}

JAVA = Language(
    name="Java",
    suffixes=(".java",),
    grammar="tree_sitter_java:language",
    roles=merge_roles(BRACES, _ROLES),
    receivers=frozenset({b"this"}),
    implicit_receiver=True,
    comment_or_import=rb"//|/\*|\*|(import|package)[\w.]+\.[\w*]+;",
    likely_test_files=r"[a-z0-9](Tests?|TestCase|IT)\.java$",
    test_signs=(rb"^[ \t]*+@\w*Test\b|\bjunit\.framework\.",),
)
