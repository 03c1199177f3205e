"""Describe Ruby: the roles of its syntax nodes, and how to recognise its tests."""

from codedefect.source.languages.table import BRACES, TEST, UNINTERPOLATED, Language, Role, in_field, merge_roles

_METHODS = "method singleton_method"
_MODIFIERS = "if_modifier unless_modifier until_modifier while_modifier"
_VARIABLES = "class_variable constant global_variable identifier instance_variable"

_ROLES = {
    Role.FUNCTION: _METHODS,
    Role.CLASS: "class module",
    Role.CLOSURE: "block_body do_block>body_statement",
    Role.STATEMENT: f"""begin>* block_body>* body_statement>* do>* else>* ensure>* program>* then>*
        {in_field(_MODIFIERS, "body")}""",
    Role.IMPORT: "program>require",
    Role.IF: "elsif if if_modifier unless unless_modifier",
    Role.ELSE: "begin>else elsif elsif>else if>else unless>else",
    Role.LOOP: "for until until_modifier while while_modifier",
    Role.SWITCH: "case case_match",
    Role.CASE: "case>else case_match>else in_clause when",
    Role.TRY: "begin",
    Role.CATCH: "rescue",
    Role.FINALLY: "ensure",
    Role.RETURN: "return",
    Role.THROW: "raise",
    Role.BREAK: "break",
    Role.CONTINUE: "next redo",
    Role.INLINE: "empty_statement heredoc_body",
    Role.NAME: in_field(f"{_METHODS} class module", "name"),
    Role.BODY: _METHODS,
    Role.PARAMETERS: in_field(_METHODS, "parameters"),
    Role.PARAMETER: "method_parameters>*",
    Role.OPTIONAL: """block_parameter forward_parameter hash_splat_parameter keyword_parameter.value optional_parameter
        splat_parameter""",
    Role.CALLEE: "call.method",
    Role.DEFINES: """as_pattern.name assignment.left block_parameter.name block_parameters>identifier
        destructured_parameter>identifier exception_variable for.pattern hash_splat_parameter.name
        keyword_parameter.name lambda_parameters>identifier left_assignment_list>* method_parameters>identifier
        optional_parameter.name splat_parameter.name""",
    Role.UPDATES: "operator_assignment.left",
    Role.OWN_MEMBER: "class_variable instance_variable",
    Role.LAMBDA: "block do_block",
    Role.TERNARY: "conditional",
    Role.LOGICAL: "binary>'&&' binary>'||' binary>'and' binary>'or'",
    Role.GUARD: "if_guard unless_guard",
    Role.NULL_OR_ERROR_CHECK: "rescue_modifier '&.' '&&=' '||='",
    Role.IDENTIFIER: _VARIABLES,
    Role.NAME_TOKEN: _VARIABLES,
    Role.STRING: "bare_string bare_symbol character delimited_symbol heredoc_body regex string subshell",
    Role.NUMBER: "float integer",
    Role.COMMENT: "comment uninterpreted",
    Role.NOT_TOKEN: "escape_sequence heredoc_content heredoc_end regex>'/' string_content '\"' '`'",
    Role.ACCESS: "call.operator scope_resolution>'::'",
    Role.CLOSING_BRACKET: "'end'",
    Role.PUNCTUATION: "'then'",
}

RUBY = Language(
    name="Ruby",
    suffixes=(".rb", ".rake", ".ru", ".builder", ".jbuilder"),
    interpreters="ruby",
    grammar="tree_sitter_ruby:language",
    roles=merge_roles(BRACES, _ROLES),
    kinds_by_first_word={
        "call": {"raise": "raise", "fail": "raise", "require": "require", "require_relative": "require"}
    },
    significant_layout=UNINTERPOLATED,
    receivers=frozenset({b"self"}),
    implicit_receiver=True,
    default_case=rb"else\b",
    comments=rb"#.*",
    comment_or_import=rb"""#(?!\{)|require(_relative)?[("]""",
    likely_test_files=r"_(test|spec)\.rb$|^test_",
    test_signs=(rb"""^[ \t]*+(RSpec\.|def test_|(describe|context|it|test)[ (]+['"A-Z])|\b(TestCase|Minitest)\b""",),
    generated_files=r"_pb\.rb$",
    project_folders={"spec": TEST},
)
