"""Which function reads each kind of syntax."""

from indexer.languages.python.extract import (
    assignments,
    control_flow,
    definitions,
    expressions,
    operators,
    statements,
)
from indexer.languages.python.extract.grammar import KINDS, by_kind
from indexer.languages.python.extract.walk import ExpressionHandlers, StatementHandlers, Walk

EXPRESSIONS: ExpressionHandlers = dict.fromkeys(KINDS, expressions.opaque)
EXPRESSIONS |= dict.fromkeys(expressions.CONSTANTS, expressions.simple_constant)
EXPRESSIONS |= by_kind(
    {
        "attribute": expressions.read_attribute,
        "call": expressions.read_call,
        "concatenated_string": expressions.concatenated_string,
        "format_expression": expressions.interpolation,
        "generic_type": expressions.subscript,
        "identifier": expressions.identifier,
        "integer": expressions.integer,
        "member_type": expressions.member_type,
        "parenthesized_expression": expressions.first_part,
        "slice": expressions.slice_,
        "string": expressions.string,
        "subscript": expressions.subscript,
        "type": expressions.first_part,
        "binary_operator": operators.binary,
        "boolean_operator": operators.logical,
        "comparison_operator": operators.comparison,
        "conditional_expression": operators.conditional,
        "named_expression": operators.named_expression,
        "not_operator": operators.logical,
        "unary_operator": operators.unary,
        "union_type": operators.binary,
        "assignment": assignments.assignment,
        "augmented_assignment": assignments.augmented_assignment,
        "await": assignments.awaited,
        "dictionary": assignments.dictionary,
        "dictionary_comprehension": assignments.comprehension,
        "expression_list": assignments.display,
        "generator_expression": assignments.comprehension,
        "list": assignments.display,
        "list_comprehension": assignments.comprehension,
        "pattern_list": assignments.display,
        "set": assignments.display,
        "set_comprehension": assignments.comprehension,
        "tuple": assignments.display,
        "yield": assignments.yielded,
        "lambda": definitions.lambda_,
    }
)

STATEMENTS: StatementHandlers = by_kind(
    {
        "ERROR": Walk.block,
        "block": Walk.block,
        "future_import_statement": lambda _walk, _syntax: None,
        "assert_statement": statements.assert_statement,
        "delete_statement": statements.delete_statement,
        "expression_statement": statements.expression_statement,
        "global_statement": statements.global_statement,
        "import_from_statement": statements.import_from_statement,
        "import_statement": statements.import_statement,
        "nonlocal_statement": statements.global_statement,
        "raise_statement": statements.raise_statement,
        "return_statement": statements.return_statement,
        "type_alias_statement": statements.type_alias_statement,
        "break_statement": control_flow.leave_iteration,
        "continue_statement": control_flow.leave_iteration,
        "for_statement": control_flow.loop_statement,
        "if_statement": control_flow.if_statement,
        "match_statement": control_flow.match_statement,
        "try_statement": control_flow.try_statement,
        "while_statement": control_flow.loop_statement,
        "with_statement": control_flow.with_statement,
        "class_definition": definitions.definition,
        "decorated_definition": definitions.definition,
        "function_definition": definitions.definition,
    }
)
