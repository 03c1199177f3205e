"""Describe Python: the roles of its syntax nodes, and how to recognise its tests and generated files."""

from codedefect.source.languages.table import AFTER_COLON, Language, Role

PYTHON = Language(
    name="Python",
    suffixes=(".py", ".pyw"),
    interpreters="python pypy uv",
    grammar="tree_sitter_python:language",
    roles={
        Role.FUNCTION: "function_definition",
        Role.CLASS: "class_definition",
        Role.STATEMENT: """assert_statement decorator delete_statement exec_statement expression_statement
            global_statement nonlocal_statement pass_statement print_statement type_alias_statement with_statement""",
        Role.IMPORT: "future_import_statement import_from_statement import_statement",
        Role.IF: "if_statement elif_clause",
        Role.ELSE: "elif_clause else_clause",
        Role.LOOP: "for_statement while_statement",
        Role.SWITCH: "match_statement",
        Role.CASE: "case_clause",
        Role.TRY: "try_statement",
        Role.CATCH: "except_clause",
        Role.FINALLY: "finally_clause",
        Role.RETURN: "return_statement",
        Role.THROW: "raise_statement",
        Role.BREAK: "break_statement",
        Role.CONTINUE: "continue_statement",
        Role.DECORATOR: "decorator",
        Role.NAME: "function_definition.name class_definition.name",
        Role.BODY: "function_definition.body",
        Role.PARAMETERS: "function_definition.parameters",
        Role.PARAMETER: """identifier default_parameter dictionary_splat_pattern list_splat_pattern
            typed_default_parameter typed_parameter""",
        Role.OPTIONAL: "default_parameter dictionary_splat_pattern list_splat_pattern typed_default_parameter",
        Role.CALLEE: "call.function",
        Role.DEFINES: """aliased_import.alias as_pattern_target>identifier assignment.left case_pattern>dotted_name
            default_parameter.name dictionary_splat_pattern>identifier for_in_clause.left for_statement.left
            import_from_statement.name import_statement.name lambda_parameters>identifier list_pattern>identifier
            list_splat_pattern>identifier named_expression.name parameters>identifier pattern_list>attribute
            pattern_list>identifier tuple_pattern>identifier typed_default_parameter.name typed_parameter>identifier""",
        Role.UPDATES: "augmented_assignment.left",
        Role.NOT_VARIABLE: "keyword_argument.name",
        Role.LAMBDA: "lambda",
        Role.TERNARY: "conditional_expression",
        Role.LOGICAL: "boolean_operator.operator",
        Role.GUARD: "for_in_clause if_clause",
        Role.IDENTIFIER: "identifier",
        Role.NAME_TOKEN: "identifier",
        Role.STRING: "string",
        Role.NUMBER: "float integer",
        Role.DOCSTRING: "expression_statement>string",
        Role.COMMENT: "comment",
        Role.NOT_TOKEN: """escape_interpolation escape_sequence line_continuation string_content string_end
            string_start""",
        Role.ACCESS: "attribute>'.'",
        Role.CLOSING_BRACKET: "')' ']' '}'",
        Role.PUNCTUATION: "'(' '{' ',' ':' ';' '.'",
    },
    block_opener=AFTER_COLON,
    receivers=frozenset({b"self", b"cls"}),
    default_case=rb"case\s+(?!\d|(None|True|False)\b)\w+\s*(:|\sif\b)",
    comments=rb"#.*",
    comment_or_import=rb"#|import[\w.,]+(#|$)|from[\w.]+import",
    test_files=r"^conftest\.py$",
    likely_test_files=r"^test_|_tests?\.py$|^tests\.py$",
    test_signs=(rb"^[ \t]*(async )?def test", rb"assert|pytest|unittest|TestCase"),
    generated_files=r"_pb2(_grpc)?\.py$",
)
