"""Describe Rust: the roles of its syntax nodes, and how to recognise its tests and generated files."""

import re

from codedefect.source.languages.table import BRACES, SLASH_COMMENT, Language, Role, blank_spans, merge_roles

_BRANCHES = "for_expression if_expression loop_expression match_expression while_expression"
_JUMPS = "break_expression continue_expression return_expression"
# A macro call whose braces hold items. The groups are its indentation, `name! {`, its body and the closing brace.
_ITEM_MACRO = rb"""(?x)\n([ ]*+)([\w:]++![ ]?\{)
    (?=\s*+(?:\#!?\[|//|(?:pub|fn|impl|use|mod|async|unsafe|const|static|struct|enum|trait|type)\b))
    ((?:\n(?:\1[ ].*+|(?=\n)))*+) \n\1(\})"""


def _items_unwrapped(source: bytes) -> bytes:
    """Blank the name and braces of each macro call that holds plain functions, so that those get parsed.

    The grammar leaves the body of a macro call unparsed.
    """
    while b"! {\n" in source or b"!{\n" in source:
        macros = [found for found in re.compile(_ITEM_MACRO).finditer(b"\n" + source) if _holds_functions(found[3])]
        if not macros:
            break
        source = blank_spans(
            source, [(found.start(part) - 1, found.end(part) - 1) for found in macros for part in (2, 4)]
        )
    return source


def _holds_functions(text: bytes) -> bool:
    """Return whether a macro's body has functions, and no placeholders such as `$name` or `#name`."""
    return b"fn " in text and not re.compile(rb"(?m)^(?![ ]*//).*(?<!r)[#$][a-z(]").search(text)


_ROLES = {
    Role.FUNCTION: "function_item",
    Role.CLASS: "enum_item impl_item struct_item trait_item union_item",
    Role.CLOSURE: "async_block closure_expression>block",
    Role.STATEMENT: """attribute_item block>* const_item declaration_list>macro_invocation enum_variant
        expression_statement field_declaration function_signature_item macro_definition macro_rule
        source_file>macro_invocation static_item type_item""",
    Role.IMPORT: "extern_crate_declaration use_declaration",
    Role.IF: "if_expression let_declaration.alternative",
    Role.ELSE: "else_clause else_clause>if_expression",
    Role.LOOP: "for_expression loop_expression while_expression",
    Role.SWITCH: "match_expression",
    Role.CASE: "match_arm",
    Role.RETURN: "return_expression",
    Role.BREAK: "break_expression",
    Role.CONTINUE: "continue_expression",
    Role.INLINE: "empty_statement label",
    Role.REPLACES_PARENT: " ".join(f"expression_statement>{kind}" for kind in f"{_BRANCHES} {_JUMPS}".split())
    + " else_clause>if_expression",
    Role.DECORATOR: "attribute_item",
    Role.NAME: "function_item.name impl_item.type label trait_item.name",
    Role.BODY: "function_item.body",
    Role.PARAMETERS: "function_item.parameters",
    Role.PARAMETER: "parameter self_parameter",
    Role.CALLEE: "call_expression.function macro_invocation.macro",
    Role.DEFINES: """assignment_expression.left closure_parameters>identifier const_item.name field_declaration.name
        for_expression.pattern let_declaration>identifier parameter.pattern shorthand_field_identifier static_item.name
        tuple_pattern>identifier tuple_struct_pattern>identifier""",
    Role.NOT_VARIABLE: "field_initializer.field scoped_identifier>identifier tuple_struct_pattern.type",
    Role.LAMBDA: "closure_expression",
    Role.LOGICAL: "binary_expression>'&&' binary_expression>'||' let_chain>'&&'",
    Role.GUARD: "match_pattern>'if'",
    Role.NULL_OR_ERROR_CHECK: "try_expression",
    Role.IDENTIFIER: "field_identifier identifier shorthand_field_identifier",
    Role.NAME_TOKEN: "field_identifier identifier shorthand_field_identifier type_identifier",
    Role.STRING: "char_literal raw_string_literal string_literal",
    Role.NUMBER: "float_literal integer_literal",
    Role.COMMENT: "block_comment line_comment",
    Role.NOT_TOKEN: "escape_sequence string_content '\"'",
    Role.ACCESS: "field_expression>'.' scoped_identifier>'::'",
}

RUST = Language(
    name="Rust",
    suffixes=(".rs",),
    grammar="tree_sitter_rust:language",
    roles=merge_roles(BRACES, _ROLES),
    prepare=_items_unwrapped,
    has_macros=True,
    receivers=frozenset({b"self", b"Self"}),
    # Removes references, `dyn`, module paths and generic arguments from the name of a type.
    strip_from_names=rb"^(&('\w+ )?(mut )?|dyn |\w+::)+|<.*",
    default_case=rb"(_|(?!true|false)[a-z_]\w*)\s*(=>|\sif\b)",
    comment_or_import=SLASH_COMMENT + rb"|(pub(\(\w+\))?)?use\w+::",
    inline_tests=rb"#\[(cfg\((all\()?test\b|(\w+::)*test\b|bench\])",
    likely_test_files=r"(^|_)tests?\.rs$",
    test_signs=(rb"^#\[(\w+::)*(rs)?test\b",),
    generated_files=r"\.generated\.rs$",
)
