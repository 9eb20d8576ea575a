"""Read the statements that have no body."""

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.assignments import note_exports
from indexer.languages.python.extract.definitions import read_type_parameters
from indexer.languages.python.extract.expressions import (
    implicit_site,
    plain_attribute,
    read_annotation,
    read_callee,
    subscript_parts,
)
from indexer.languages.python.extract.grammar import STRING
from indexer.languages.python.extract.operators import read_condition, skippable
from indexer.languages.python.extract.syntax import parts, span_of
from indexer.languages.python.extract.walk import Walk
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE, ImportStatement
from indexer.languages.python.facts.nodes import OPAQUE
from indexer.vocabulary import ImportTime


def expression_statement(walk: Walk, syntax: Syntax) -> None:
    for child in (syntax.child(0),) if syntax.child_count == 1 else syntax.named_children:
        kind = child.kind_id
        if kind == STRING and walk.source.data[child.start_byte] in b"\"'":
            continue
        ref = walk.handlers[kind](walk, child)
        if walk.scopes.current is walk.scopes.module and walk.source.starts_with(
            child, b"__all__."
        ):
            call = walk.table.nodes[ref]
            for argument in call.arguments if isinstance(call, nodes.Call) else ():
                note_exports(walk, argument, extends=True)


def return_statement(walk: Walk, syntax: Syntax) -> bool:
    given = parts(syntax)
    walk.scopes.current.returns.append(
        walk.value(given[0]) if given else walk.table.constant("None")
    )
    return True


def raise_statement(walk: Walk, syntax: Syntax) -> bool:
    for index, child in enumerate(parts(syntax)):
        if index == 0 and child.type in ("identifier", "attribute"):
            raised = read_callee(walk, child)
            call = walk.table.add(nodes.Call(raised.ref, ()))
            walk.sites.add(
                "raise", call, raised.name, raised.start + child.end_point, raised.spelling
            )
        else:
            walk.value(child)
    return True


def assert_statement(walk: Walk, syntax: Syntax) -> None:
    test, *message = parts(syntax)
    passed = read_condition(walk, test).if_true
    for child in message:
        skippable(walk, child)
    walk.names.bind_all(passed)


def delete_statement(walk: Walk, syntax: Syntax) -> None:
    pending = parts(syntax)
    while pending:
        target = pending.pop(0)
        if target.type == "attribute":
            erased = plain_attribute(walk, target)
            span = erased.start + target.end_point
            walk.sites.add("erase", erased.ref, erased.name, span, erased.spelling)
        elif target.type == "subscript":
            container, index = subscript_parts(walk, target)
            implicit_site(walk, "delete", container, "__delitem__", target, index)
        elif target.type == "call":
            walk.saw_dangling_line = True  # The grammar joins a lone `del` to the next line.
        elif target.type == "identifier":
            implicit_site(
                walk, "delete", walk.names.look_up(walk.source.name(target)), "__del__", target
            )
            walk.variables.use("delete", walk.source.name(target), target)
            walk.names.delete(walk.source.name(target))
        else:
            pending += parts(target)


def global_statement(walk: Walk, syntax: Syntax) -> None:
    opened = walk.scopes.current
    for name in map(walk.source.name, parts(syntax)):
        is_global = syntax.type == "global_statement"
        opened.foreign[name] = (
            walk.scopes.module if is_global else walk.names.owner_of(name, opened)
        )


def import_statement(walk: Walk, syntax: Syntax) -> None:
    for child in parts(syntax):
        module, alias = _imported(walk, child)
        _note_import(walk, nodes.Import(module, 0, ""), child)
        module = module if alias else module.partition(".")[0]
        walk.names.assign_name(alias or module, walk.table.add(nodes.Import(module, 0, "")))


def import_from_statement(walk: Walk, syntax: Syntax) -> None:
    origin, *names = parts(syntax)
    written = "".join(walk.source.name(origin).replace("\\", "").split())
    module = written.lstrip(".")
    level = len(written) - len(module)
    for child in names:
        if child.type == "wildcard_import":
            _note_import(walk, nodes.Import(module, level, ""), syntax)
            walk.facts.star_imports.append(walk.table.add(nodes.Import(module, level, "")))
            if syntax.parent and syntax.parent.type != "module":
                walk.facts.has_conditional_star = True
            walk.names.note_star_import()
        else:
            name, alias = _imported(walk, child)
            _note_import(walk, nodes.Import(module, level, name), syntax)
            imported = walk.table.add(nodes.Import(module, level, name))
            walk.variables.import_(alias or name, imported, child)
            walk.names.assign_name(alias or name, imported)


def _note_import(walk: Walk, imported: nodes.Import, syntax: Syntax) -> None:
    opened = walk.scopes.current
    runs: ImportTime = "on_import" if opened.runs_in_place and not opened.functions else "later"
    runs = "typing" if walk.is_only_for_typing else runs
    walk.facts.imports.append(ImportStatement(opened.key, syntax.start_point[0], runs, imported))


def _imported(walk: Walk, syntax: Syntax) -> tuple[str, str]:
    """A dotted name, and its alias if it has one."""
    if (written := walk.source.name(syntax)).isidentifier():
        return written, ""
    if syntax.type != "aliased_import":
        return ".".join(map(walk.source.name, parts(syntax))), ""
    name, _ = _imported(walk, syntax.children[0])
    return name, walk.source.name(syntax.children[-1])


def type_alias_statement(walk: Walk, syntax: Syntax) -> None:
    left, right = parts(syntax)[0], parts(syntax)[-1]
    name = parts(left)[0]
    if name.type == "generic_type":
        read_type_parameters(walk, parts(name)[-1])  # Its bounds and defaults are uses.
    if walk.source.data[left.start_byte] not in b"([":
        alias = walk.source.name(parts(name)[0] if name.type == "generic_type" else name)
        walk.names.assign_name(alias, read_annotation(walk, right))
        walk.variables.assignment = syntax
        walk.variables.assign(alias, name)
    else:
        _assignment_through_type(walk, syntax)


def _assignment_through_type(walk: Walk, syntax: Syntax) -> None:
    """The grammar reads `type(x).y = 1` as an alias, and loses the call."""
    left, right = parts(syntax)[0], parts(syntax)[-1]
    name = parts(left)[0]
    value, target = walk.value(right), walk.value(left)
    while name.type not in ("parenthesized_expression", "tuple") and parts(name):
        name = parts(name)[0]
    if walk.source.data[left.start_byte] != ord("("):
        return
    written = walk.table.nodes[target]
    is_direct = type(written) is nodes.Attribute and name.parent == parts(left)[0]
    given = written.target if is_direct and type(written) is nodes.Attribute else OPAQUE
    call = walk.table.add(nodes.Call(walk.table.add(nodes.Variable(MODULE, "type")), (given,)))
    walk.sites.add("call", call, "type", syntax.start_point + name.end_point, "name")
    if is_direct and type(written) is nodes.Attribute:
        attribute = walk.table.add(nodes.Attribute(call, written.name))
        walk.sites.add("write", attribute, written.name, span_of(left), "attribute", value)
