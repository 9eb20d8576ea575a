"""Read operators and conditions, with what `isinstance` proves in each branch."""

from msgspec import Struct
from tree_sitter import Node as Syntax

from indexer.languages.python.extract import formatting, literals
from indexer.languages.python.extract.expressions import implicit_site, read_operand
from indexer.languages.python.extract.scopes import Bindings
from indexer.languages.python.extract.syntax import parts
from indexer.languages.python.extract.walk import Walk
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, Ref

BINARY = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "@": "matmul", "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}


class Condition(Struct):
    """A test's value, and what it proves about names."""

    ref: Ref
    if_true: Bindings = {}
    if_false: Bindings = {}


def binary(walk: Walk, syntax: Syntax) -> Ref:
    children = [child for child in syntax.children if not child.is_extra]
    left, right = read_operand(walk, children[0]), walk.value(children[-1])
    return _combine(walk, children[1].type, left, right, syntax)


def _combine(walk: Walk, operator: str, left: Ref, right: Ref, syntax: Syntax) -> Ref:
    first, second = walk.table.nodes[left], walk.table.nodes[right]
    if operator == "%" and _is_string(first):
        items = second.items if isinstance(second, nodes.Display) else (right,)
        for item in items:
            implicit_site(walk, "operator", item, "__str__", syntax)
        text = str(first.value) if isinstance(first, nodes.Text) else ""
        if url := formatting.filled(walk.table, text, formatting.PERCENTS, items):
            return url
        if "%s" in text:
            return walk.table.add(literals.template(text, "%", "%s"))
        return walk.table.constant("str")
    if operator == "+" and (_is_string(first) or _is_string(second)):
        implicit_site(walk, "operator", left, "__add__", syntax, right)
        if formatting.is_like_url(first) or formatting.is_like_url(second):
            return walk.table.add(nodes.Formatted((left, right)))
        return walk.table.add(literals.with_ends(_ends(first).prefix, _ends(second).suffix))
    word = BINARY.get(operator, "or")
    implicit_site(walk, "operator", left, f"__{word}__", syntax, right)
    implicit_site(walk, "operator", right, f"__r{word}__", syntax, left)
    return walk.table.add(nodes.Binary(f"__{word}__", left, right))


def _is_string(node: nodes.Node) -> bool:
    if type(node) is nodes.Text:
        return isinstance(node.value, str)
    if type(node) is nodes.Constant:
        return node.type == "str"
    return type(node) is nodes.Template or type(node) is nodes.Formatted


def unary(walk: Walk, syntax: Syntax) -> Ref:
    ref = walk.value(syntax.children[-1])
    if walk.source.starts_with(syntax, b"*"):
        return ref  # A respelled star, which `read_item` or `comprehension` unpacks.
    node = walk.table.nodes[ref]
    method = _UNARY.get(syntax.children[0].type, "__pos__")
    if isinstance(node, nodes.Text) and isinstance(node.value, int) and method == "__neg__":
        return walk.table.add(nodes.Text(-node.value))
    implicit_site(walk, "operator", ref, method, syntax)
    return walk.table.add(nodes.Binary(method, ref, ref))


def comparison(walk: Walk, syntax: Syntax) -> Ref:
    _operands(walk, syntax)
    return walk.table.constant("bool")


def _operands(walk: Walk, syntax: Syntax) -> list[Ref]:
    """Read a chain of comparisons."""
    left, operator = ABSENT, ""
    operands: list[Ref] = []
    for child in syntax.children:
        if not child.is_named:
            operator = child.type
        elif not child.is_extra:
            right = walk.value(child) if len(operands) < 2 else skippable(walk, child)
            if operator in ("in", "not in"):
                implicit_site(walk, "operator", right, "__contains__", syntax, left)
            elif word := _COMPARISONS.get(operator):
                implicit_site(walk, "operator", left, f"__{word}__", syntax, right)
                implicit_site(walk, "operator", right, f"__{_MIRRORED[word]}__", syntax, left)
            left = right
            operands.append(right)
    return operands


def logical(walk: Walk, syntax: Syntax) -> Ref:
    return read_condition(walk, syntax, is_tested=False).ref


def conditional(walk: Walk, syntax: Syntax) -> Ref:
    first, test, second = parts(syntax)[:3]
    # The grammar reads `x := a if b else c` as `(x := a) if b else c`.
    walrus = first if first.type == "named_expression" else None
    condition = read_condition(walk, test)
    options = []
    first = parts(walrus)[-1] if walrus else first
    for branch, known in ((first, condition.if_true), (second, condition.if_false)):
        mark = walk.names.begin_branch(known)
        # In `with a if b else c as d` it likewise binds `as` to `c`.
        options.append(walk.value(parts(branch)[0] if branch.type == "as_pattern" else branch))
        _keep_assignments(walk, walk.names.end_branch(mark), known)
    ref = walk.table.choice(options)
    if walrus:
        walk.names.assign_name(walk.source.name(walrus.children[0]), ref)
    return ref


def skippable(walk: Walk, syntax: Syntax) -> Ref:
    """Read an expression that may not be evaluated."""
    mark = walk.names.begin_branch()
    ref = walk.value(syntax)
    _keep_assignments(walk, walk.names.end_branch(mark), {})
    return ref


def _keep_assignments(walk: Walk, changes: Bindings, known: Bindings) -> None:
    assigned = {key: ref for key, ref in changes.items() if known.get(key) != ref}
    if assigned:
        walk.names.merge([assigned, {}])


def named_expression(walk: Walk, syntax: Syntax) -> Ref:
    ref = walk.value(syntax.child_by_field_name("value"))
    target = syntax.children[0]
    walk.variables.assign(walk.source.name(target), target)
    walk.names.assign_name(walk.source.name(target), ref)
    return ref


def read_condition(walk: Walk, syntax: Syntax, *, is_tested: bool = True) -> Condition:
    kind = syntax.type
    walk.descend()
    if kind == "parenthesized_expression" and parts(syntax):
        condition = read_condition(walk, parts(syntax)[0], is_tested=is_tested)
    elif kind == "not_operator":
        negated = read_condition(walk, syntax.children[-1])
        condition = Condition(walk.table.constant("bool"), negated.if_false, negated.if_true)
    elif kind == "comparison_operator" and walk.source.starts_with(syntax, b"type("):
        condition = _type_test(walk, syntax)
    elif kind == "boolean_operator":
        condition = _and_or(walk, syntax, is_tested)
    else:
        ref = walk.value(syntax)
        if is_tested and kind != "call":
            implicit_site(walk, "operator", ref, "__bool__", syntax)
        condition = _class_test(walk, ref, syntax) if kind == "call" else Condition(ref)
    walk.nesting -= 1
    return condition


def _and_or(walk: Walk, syntax: Syntax, is_tested: bool) -> Condition:
    children = [child for child in syntax.children if not child.is_extra]
    is_and = children[1].type == "and"
    left = read_condition(walk, children[0])
    known = left.if_true if is_and else left.if_false
    mark = walk.names.begin_branch(known)
    right = read_condition(walk, children[-1], is_tested=is_tested)
    changes = walk.names.end_branch(mark)
    _keep_assignments(walk, changes, known)
    # What the left operand proved of a name ends where the right one assigns to it.
    known = {key: changes[key] for key in known}
    if is_and:
        return Condition(right.ref, known | right.if_true)
    either = {
        key: walk.table.choice([ref, right.if_true[key]])
        for key, ref in left.if_true.items()
        if key in right.if_true
    }
    return Condition(walk.table.choice([left.ref, right.ref]), either, known | right.if_false)


def _type_test(walk: Walk, syntax: Syntax) -> Condition:
    """`type(x) is C` proves what `isinstance` does, but its failure proves nothing."""
    operands, ref = _operands(walk, syntax), walk.table.constant("bool")
    first, call = syntax.children[0], walk.table.nodes[operands[0]]
    if (
        len(operands) == 2
        and type(call) is nodes.Call
        and walk.table.called_name(operands[0]) == "type"
    ):
        given = parts(first.children[-1])
        key = narrowing_key(walk, given[0], call.arguments[0]) if call.arguments else None
        known = (
            {key: walk.table.add(nodes.Narrowed(call.arguments[0], operands[1], True))}
            if key
            else {}
        )
        operator = syntax.children[1].type
        if operator in ("is", "==", "in"):
            return Condition(ref, if_true=known)
        if operator in ("is not", "!=", "not in"):
            return Condition(ref, if_false=known)
    return Condition(ref)


def _class_test(walk: Walk, ref: Ref, syntax: Syntax) -> Condition:
    call = walk.table.nodes[ref]
    if not isinstance(call, nodes.Call) or len(call.arguments) != 2:
        return Condition(ref)
    name = walk.source.text(syntax.children[0])
    if name not in ("isinstance", "issubclass"):
        return Condition(ref)
    subject, classes = call.arguments
    key = narrowing_key(walk, parts(syntax.children[-1])[0], subject)
    if key is None:
        return Condition(ref)
    passed = walk.table.add(nodes.Narrowed(subject, classes, True, name == "issubclass"))
    failed = walk.table.add(nodes.Narrowed(subject, classes, False, name == "issubclass"))
    return Condition(ref, {key: passed}, {key: failed})


def narrowing_key(walk: Walk, syntax: Syntax, ref: Ref) -> str | None:
    if syntax.type in ("identifier", "named_expression"):
        return walk.source.name(syntax if syntax.type == "identifier" else syntax.children[0])
    node = walk.table.nodes[ref]
    while isinstance(node, nodes.Narrowed):
        ref = node.value
        node = walk.table.nodes[ref]
    if syntax.type == "attribute" and isinstance(node, nodes.Attribute):
        return walk.names.attribute_key(ref, walk.source.text(syntax))
    return None


def _ends(node: nodes.Node) -> nodes.Template:
    if isinstance(node, nodes.Template):
        return node
    known = str(node.value) if isinstance(node, nodes.Text) else ""
    return nodes.Template(known, known)
