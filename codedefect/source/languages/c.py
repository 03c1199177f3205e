"""Describe C and C++: the roles of their syntax nodes, and how to recognise tests, generated and vendored files."""

from dataclasses import replace

from codedefect.source.languages.macros import hide_macros
from codedefect.source.languages.table import BRACES, SLASH_COMMENT, VENDORED, Language, Role, merge_roles

_C = {
    Role.FUNCTION: "function_definition",
    Role.CLASS: "enum_specifier struct_specifier union_specifier",
    Role.STATEMENT: """declaration enumerator expression_statement field_declaration preproc_def preproc_function_def
        type_definition""",
    Role.IMPORT: "preproc_include",
    Role.IF: "if_statement",
    Role.ELSE: "else_clause else_clause>if_statement",
    Role.LOOP: "do_statement for_statement while_statement",
    Role.SWITCH: "switch_statement",
    Role.CASE: "case_statement",
    Role.TRY: "seh_try_statement",
    Role.CATCH: "seh_except_clause",
    Role.FINALLY: "seh_finally_clause",
    Role.RETURN: "return_statement",
    Role.BREAK: "break_statement",
    Role.CONTINUE: "continue_statement",
    Role.GOTO: "goto_statement",
    Role.LABEL: "labeled_statement",
    Role.INLINE: "for_statement.initializer",
    Role.NEEDS_BODY: "enum_specifier struct_specifier union_specifier",
    Role.REPLACES_PARENT: "else_clause>if_statement",
    Role.BODY_FIRST: "do_statement",
    Role.BREAKABLE: "switch_statement",
    Role.FALLS_THROUGH: "case_statement",
    Role.NAME: """function_declarator.declarator function_definition.declarator goto_statement.label
        labeled_statement.label struct_specifier.name union_specifier.name""",
    Role.BODY: "enum_specifier.body function_definition.body struct_specifier.body union_specifier.body",
    Role.PARAMETERS: "function_declarator.parameters",
    Role.PARAMETER: "identifier parameter_declaration",
    Role.CALLEE: "call_expression.function",
    Role.DEFINES: """array_declarator.declarator assignment_expression.left declaration>identifier enumerator.name
        field_declaration>field_identifier init_declarator.declarator parameter_declaration.declarator
        pointer_declarator.declarator preproc_def.name""",
    Role.UPDATES: "update_expression.argument",
    Role.TERNARY: "conditional_expression",
    Role.LOGICAL: "binary_expression>'&&' binary_expression>'||'",
    Role.IDENTIFIER: "field_identifier identifier",
    Role.NAME_TOKEN: "field_identifier identifier statement_identifier type_identifier",
    Role.STRING: "char_literal preproc_arg string_literal",
    Role.NUMBER: "number_literal",
    Role.COMMENT: "comment",
    Role.NOT_TOKEN: "character escape_sequence string_content '\"' '''",
    Role.ACCESS: "field_expression.operator",
}
_CPP = {
    Role.CLASS: "class_specifier",
    Role.CLOSURE: "lambda_expression.body",
    Role.STATEMENT: "alias_declaration co_yield_statement concept_definition static_assert_declaration",
    Role.IMPORT: "namespace_alias_definition using_declaration",
    Role.LOOP: "for_range_loop",
    Role.TRY: "try_statement",
    Role.CATCH: "catch_clause",
    Role.RETURN: "co_return_statement",
    Role.THROW: "throw_statement",
    Role.INLINE: "condition_clause>declaration init_statement>declaration init_statement>expression_statement",
    Role.NEEDS_BODY: "class_specifier",
    Role.NAME: "class_specifier.name",
    Role.BODY: "class_specifier.body function_definition>try_statement",
    Role.PARAMETER: "optional_parameter_declaration variadic_parameter_declaration '...'",
    Role.OPTIONAL: "optional_parameter_declaration variadic_parameter_declaration '...'",
    Role.CALLEE: "new_expression.type",
    Role.DEFINES: """for_range_loop.declarator optional_parameter_declaration.declarator reference_declarator>identifier
        structured_binding_declarator>identifier""",
    Role.LAMBDA: "lambda_expression",
    Role.LOGICAL: "binary_expression>'and' binary_expression>'or'",
    Role.NAME_TOKEN: "namespace_identifier",
    Role.STRING: "raw_string_literal",
    Role.NOT_TOKEN: "raw_string_literal>* raw_string_literal>'(' raw_string_literal>')'",
}

C = Language(
    name="C",
    suffixes=(".c", ".h"),
    grammar="tree_sitter_c:language",
    roles=merge_roles(BRACES, _C, {Role.PARAMETER: "variadic_parameter", Role.OPTIONAL: "variadic_parameter"}),
    prepare=hide_macros,
    has_macros=True,
    # Removes parentheses around a name, template arguments and parameter lists, but keeps `operator<` and `operator()`.
    strip_from_names=(
        rb"^\((?=\w+\)$)|(?<=\w)\)$|(?<!operator)(?<!operator<)<.*?>(?=::|$)|(?<!operator)(?<!operator )\(.*"
    ),
    no_parameters=b"(void)",
    comment_or_import=SLASH_COMMENT + rb"|#include",
    likely_test_files=r"^test[-_]|([-_](unit)?tests?|[a-z0-9]Tests?)\.\w+$",
    # A test macro, a `main` together with an `assert`, or the header of a test framework.
    test_signs=(
        rb"^[ \t]*(\w+_)?(TEST(_[FP]|_CASE\w*)?|SCENARIO)\(|\bassert ?\((?s:.*)\bmain ?\(|\bmain ?\((?s:.*)\bassert ?\("
        rb"|^#include *[<\"](\w+/)*(gtest|catch2?|doctest|unity|cmocka|CUnit|QtTest|boost/test)\b",
    ),
    generated_files=r"\.(pb|pb-c|yy|generated)\.\w+$",
    project_folders=dict.fromkeys(("deps", "extern", "external", "externals"), VENDORED),
    vendored_folders=frozenset({"third_party", "third-party", "thirdparty", "3rdparty"}),
)
CPP = replace(
    C,
    name="C++",
    suffixes=(
        *(".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx", ".h++", ".h", ".inl", ".ipp", ".tpp"),
        *(".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".cu", ".cuh", ".ino"),  # modules, CUDA and Arduino
    ),
    grammar="tree_sitter_cpp:language",
    roles=merge_roles(BRACES, _C, _CPP),
    # Syntax that only C++ has, which tells a C++ `.h` file from a C one.
    content_pattern=rb"""(?x)\n[ \t]*+(?:(?:class|namespace|using)[ ]\w[\w :<>,=]*+\s*[{;]|namespace\s*\{|template\s*<
        |(?:public|private|protected):|constexpr[ ]|enum[ ]class[ ]|\#include[ ]*<\w+>
        |[\w&<( ]{1,80}+(?<=\w)::\w|\w[^\n/]{0,80}?(?:\*this\b|this->))""",
    receivers=frozenset({b"this"}),
    implicit_receiver=True,
)
