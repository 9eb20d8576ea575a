"""The grammar's numbers for kinds and fields of syntax.

`Node.type` makes a string each time, and a field's name is searched for. So the paths that most
syntax takes go by number.
"""

from typing import TypeVar

import tree_sitter_python
from tree_sitter import Language

T = TypeVar("T")

LANGUAGE = Language(tree_sitter_python.language())


def _kind(name: str, *, is_named: bool = True) -> int:
    number = LANGUAGE.id_for_node_kind(name, is_named)
    assert number is not None, name
    return number


def _field(name: str) -> int:
    number = LANGUAGE.field_id_for_name(name)
    assert number is not None, name
    return number


KINDS = {
    number: LANGUAGE.node_kind_for_id(number) or ""
    for number in (*range(LANGUAGE.node_kind_count), _kind("ERROR"))
}


def by_kind(table: dict[str, T]) -> dict[int, T]:
    return {number: table[name] for number, name in KINDS.items() if name in table}


ATTRIBUTE = _kind("attribute")
CALL = _kind("call")
CLASS_DEFINITION = _kind("class_definition")
COLON = _kind(":", is_named=False)
DECORATED_DEFINITION = _kind("decorated_definition")
DICTIONARY_SPLAT = _kind("dictionary_splat")
EXPRESSION_STATEMENT = _kind("expression_statement")
GENERATOR_EXPRESSION = _kind("generator_expression")
IDENTIFIER = _kind("identifier")
KEYWORD_ARGUMENT = _kind("keyword_argument")
LIST_SPLAT = _kind("list_splat")
PAIR = _kind("pair")
STRING = _kind("string")

BODY_FIELD = _field("body")
NAME_FIELD = _field("name")
PARAMETERS_FIELD = _field("parameters")
RETURN_TYPE_FIELD = _field("return_type")
TYPE_PARAMETERS_FIELD = _field("type_parameters")
