"""Describe JavaScript and TypeScript: the roles of their syntax nodes, and how to recognise tests and generated files.

JavaScript's grammar includes JSX. TypeScript has a separate grammar for TSX.
"""

from dataclasses import replace

from codedefect.source.languages.table import (
    BRACES,
    GENERATED,
    SLASH_COMMENT,
    TEST,
    Language,
    Role,
    in_field,
    merge_roles,
)

_FUNCTIONS = """arrow_function function_declaration function_expression generator_function
    generator_function_declaration method_definition"""

_SHARED = {
    Role.FUNCTION: _FUNCTIONS,
    Role.CLASS: "class class_declaration",
    Role.STATEMENT: """class_body>decorator class_static_block debugger_statement export_statement expression_statement
        lexical_declaration variable_declaration with_statement""",
    Role.IMPORT: "import_statement",
    Role.IF: "if_statement",
    Role.ELSE: "else_clause else_clause>if_statement",
    Role.LOOP: "do_statement for_in_statement for_statement while_statement",
    Role.SWITCH: "switch_statement",
    Role.CASE: "switch_case switch_default",
    Role.TRY: "try_statement",
    Role.CATCH: "catch_clause",
    Role.FINALLY: "finally_clause",
    Role.RETURN: "return_statement",
    Role.THROW: "throw_statement",
    Role.BREAK: "break_statement",
    Role.CONTINUE: "continue_statement",
    Role.LABEL: "labeled_statement",
    Role.INLINE: "for_statement.condition for_statement.initializer",
    Role.REPLACES_PARENT: "else_clause>if_statement export_statement.declaration",
    Role.BODY_FIRST: "do_statement",
    Role.BREAKABLE: "switch_statement",
    Role.FALLS_THROUGH: "switch_case switch_default",
    Role.DECORATOR: "class_body>decorator",
    Role.NAME: in_field(_FUNCTIONS, "name") + " class.name class_declaration.name statement_identifier",
    Role.BINDER: """assignment_expression.left assignment_pattern.left augmented_assignment_expression.left
        export_statement>'default' object_assignment_pattern.left pair.key variable_declarator.name""",
    Role.WRAPPER: "arguments parenthesized_expression",
    Role.BODY: in_field(_FUNCTIONS, "body"),
    Role.PARAMETERS: in_field(_FUNCTIONS, "parameters") + " arrow_function.parameter",
    Role.PARAMETER: "array_pattern assignment_pattern identifier object_pattern rest_pattern",
    Role.OPTIONAL: "formal_parameters>assignment_pattern formal_parameters>rest_pattern",
    Role.CALLEE: "call_expression.function new_expression.constructor",
    Role.DEFINES: """array_pattern>identifier arrow_function.parameter assignment_expression.left
        assignment_pattern.left catch_clause.parameter for_in_statement.left formal_parameters>identifier
        import_clause>identifier import_specifier namespace_import pair_pattern.value rest_pattern
        shorthand_property_identifier_pattern variable_declarator>identifier""",
    Role.UPDATES: "augmented_assignment_expression.left update_expression.argument",
    Role.NOT_VARIABLE: "pair.key pair_pattern.key",
    Role.TERNARY: "ternary_expression",
    Role.LOGICAL: "'&&' '||'",
    Role.NULL_OR_ERROR_CHECK: "optional_chain '??' '??=' '&&=' '||='",
    Role.IDENTIFIER: """identifier private_property_identifier property_identifier shorthand_property_identifier
        shorthand_property_identifier_pattern""",
    Role.NAME_TOKEN: """identifier private_property_identifier property_identifier shorthand_property_identifier
        statement_identifier""",
    Role.STRING: "regex string template_string",
    Role.NUMBER: "number",
    Role.COMMENT: "comment hash_bang_line html_comment",
    Role.NOT_TOKEN: "escape_sequence regex>* regex>'/' string_fragment '\"' ''' '`'",
    Role.ACCESS: "member_expression>'.' optional_chain",
    Role.PUNCTUATION: "'export'",
}
_JSX = {Role.BINDER: "jsx_attribute>property_identifier", Role.WRAPPER: "jsx_expression", Role.STRING: "jsx_text"}
_JAVASCRIPT_ONLY = {
    Role.STATEMENT: "field_definition using_declaration",
    Role.BINDER: "field_definition.property",
    Role.DEFINES: "field_definition.property",
}
_TYPESCRIPT_ONLY = {
    Role.CLASS: "abstract_class_declaration enum_declaration interface_declaration",
    Role.STATEMENT: """abstract_method_signature class_body>method_signature enum_body>* function_signature
        interface_body>* public_field_definition type_alias_declaration""",
    Role.IMPORT: "import_alias",
    Role.REPLACES_PARENT: "expression_statement>internal_module",
    Role.NAME: "abstract_class_declaration.name",
    Role.BINDER: "public_field_definition.name required_parameter.pattern",
    Role.WRAPPER: "as_expression non_null_expression satisfies_expression",
    Role.PARAMETER: "optional_parameter required_parameter",
    Role.OPTIONAL: "optional_parameter required_parameter.value required_parameter>rest_pattern",
    Role.DEFINES: "optional_parameter.pattern public_field_definition.name required_parameter.pattern",
    Role.NAME_TOKEN: "type_identifier",
    Role.NULL_OR_ERROR_CHECK: "call_expression>'?.'",
    Role.ACCESS: "optional_chain>'?.'",
}

JAVASCRIPT = Language(
    name="JavaScript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    interpreters="javascript zx",
    grammar="tree_sitter_javascript:language",
    roles=merge_roles(BRACES, _SHARED, _JSX, _JAVASCRIPT_ONLY),
    receivers=frozenset({b"this"}),
    strip_from_names=rb"""^(this|module\.exports|exports|globalThis)\.|\.prototype\b|^['"]|['"]$""",
    comment_or_import=SLASH_COMMENT + rb"""|import.*['"];?$|\}from['"]|(const|let|var)[^=]+=require\([^()]*\);?$""",
    test_files=r"\.(test|spec)(-d)?\.\w+$",
    likely_test_files=r"((^|[._-])(tests?|spec|cy|e2e)|[a-z0-9](Spec|Tests?))\.\w+$",
    test_signs=(rb"""^[ \t]*+(describe|it|test|suite|context|QUnit)(\.\w+)*\(\s*['"`\[]""",),
    generated_files=r"\.(min|bundle)\.[cm]?js$|\.(generated|gen)(\.d)?\.\w+$|_pb\.(js|d\.ts)$|^\.pnp\.",
    project_folders={"dist": GENERATED, "cypress": TEST, "e2e": TEST},
    has_banners=True,
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="TypeScript",
    suffixes=(".ts", ".mts", ".cts"),
    interpreters="bun deno ts-node tsx",
    grammar="tree_sitter_typescript:language_typescript",
    roles=merge_roles(BRACES, _SHARED, _TYPESCRIPT_ONLY),
    has_banners=False,
)
TSX = replace(
    TYPESCRIPT,
    suffixes=(".tsx",),
    grammar="tree_sitter_typescript:language_tsx",
    roles=merge_roles(TYPESCRIPT.roles, _JSX),
)
