"""The grammar's numbers for kinds of syntax.

`Node.type` makes a string each time, so the paths that most syntax takes go by number. That
saves 2% of extraction.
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


KINDS = {
    number: LANGUAGE.node_kind_for_id(number) or ""
    for number in (*range(LANGUAGE.node_kind_count), _kind("ERROR"))
}


def by_kind(table: dict[str, T]) -> dict[int, T]:
    return {number: table[name] for number, name in KINDS.items() if name in table}


ARGUMENT_LIST = _kind("argument_list")
ASYNC = _kind("async", is_named=False)
ATTRIBUTE = _kind("attribute")
BLOCK = _kind("block")
CALL = _kind("call")
CLASS_DEFINITION = _kind("class_definition")
COLON = _kind(":", is_named=False)
DECORATED_DEFINITION = _kind("decorated_definition")
DICTIONARY_SPLAT = _kind("dictionary_splat")
EXPRESSION_STATEMENT = _kind("expression_statement")
GENERATOR_EXPRESSION = _kind("generator_expression")
IDENTIFIER = _kind("identifier")
KEYWORD_ARGUMENT = _kind("keyword_argument")
LAMBDA_PARAMETERS = _kind("lambda_parameters")
LIST_SPLAT = _kind("list_splat")
PAIR = _kind("pair")
PARAMETERS = _kind("parameters")
STRING = _kind("string")
TYPE = _kind("type")
TYPE_PARAMETER = _kind("type_parameter")
