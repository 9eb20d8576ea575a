"""Read assignments, and the displays and comprehensions that fill containers."""

import re
from functools import lru_cache
from typing import Literal

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.expressions import (
    NEVER_STARRED,
    first_part,
    implicit_site,
    plain_attribute,
    read_annotation,
    read_call,
    read_item,
    subscript_parts,
)
from indexer.languages.python.extract.grammar import ATTRIBUTE, CALL, IDENTIFIER, PAIR
from indexer.languages.python.extract.operators import BINARY, read_condition
from indexer.languages.python.extract.scopes import Bindings
from indexer.languages.python.extract.syntax import parts
from indexer.languages.python.extract.type_comments import commented_type
from indexer.languages.python.extract.walk import Walk
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

_SEQUENCE_TARGETS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"}
)
_WRAPPED_TARGETS = frozenset({"as_pattern_target", "parenthesized_expression", "type"})
_STARRED_TARGETS = frozenset({"list_splat_pattern", "list_splat"})

_CONTAINER_CLASS = re.compile(
    r"list|set|deque|ib|attrib|[Ff]ield|\w*([Dd]ict|Dictionary|List|Set|Queue)"
)
_is_container_class = lru_cache(1 << 12)(_CONTAINER_CLASS.fullmatch)
_UNTYPED_FIELDS = ("ib", "attrib", "field")
_DISPLAYS: dict[str, Literal["list", "set", "tuple", "dict", "generator"]] = {
    "list": "list",
    "set": "set",
    "tuple": "tuple",
    "expression_list": "tuple",
    "pattern_list": "tuple",
    "list_comprehension": "list",
    "set_comprehension": "set",
    "dictionary_comprehension": "dict",
    "generator_expression": "generator",
}


def display(walk: Walk, syntax: Syntax) -> Ref:
    items = []
    for child in syntax.named_children:
        kind = child.kind_id
        if kind in NEVER_STARRED:
            items.append(walk.handlers[kind](walk, child))
        elif not child.is_extra:
            items.append(read_item(walk, child))
    return walk.table.add(nodes.Display(_DISPLAYS[syntax.type], tuple(items)))


def dictionary(walk: Walk, syntax: Syntax) -> Ref:
    keys, items = [], []
    for child in syntax.named_children:
        if child.kind_id == PAIR:
            key, item = child.child(0), child.child(child.child_count - 1)
            keys.append(walk.handlers[key.kind_id](walk, key))
            items.append(walk.handlers[item.kind_id](walk, item))
        elif not child.is_extra:
            keys.append(ABSENT)
            items.append(first_part(walk, child))
    return walk.table.add(nodes.Display("dict", tuple(items), tuple(keys)))


def comprehension(walk: Walk, syntax: Syntax) -> Ref:
    body, *clauses = parts(syntax)
    opened = walk.scopes.current
    outer, opened.overlay = opened.overlay, dict(opened.overlay)
    was_inside, volatile = opened.in_comprehension, opened.volatile
    holder = syntax.parent if syntax.type == "generator_expression" else None
    # A generator that is kept reads the variables around it later, as a closure does.
    late = {*volatile, *opened.assigned} if holder and holder.type == "assignment" else volatile
    for clause in clauses:
        target = clause.child_by_field_name("left")
        if target:
            element = iterate(walk, clause)
            opened.overlay |= _own_variables(walk, target, element)
            opened.in_comprehension, opened.volatile = True, late
        elif clause.type == "if_clause":
            opened.overlay |= read_condition(walk, parts(clause)[0]).if_true
    keys: tuple[Ref, ...] = ()
    if body.type == "pair":
        keys, item = (walk.value(body.children[0]),), walk.value(body.children[-1])
    elif walk.source.starts_with(body, b"**"):
        keys, item = (ABSENT,), walk.value(body)
    else:
        item = read_item(walk, body)
    opened.overlay, opened.in_comprehension, opened.volatile = outer, was_inside, volatile
    return walk.table.add(nodes.Display("dict" if keys else _DISPLAYS[syntax.type], (item,), keys))


def _own_variables(walk: Walk, target: Syntax, element: Ref) -> Bindings:
    """What a comprehension's target binds, which leaves the scope's variables alone."""
    opened = walk.scopes.current
    kept = opened.assigned, opened.history, opened.foreign
    opened.assigned, opened.history, opened.foreign = {}, [], {}
    mark = walk.names.begin_branch()
    walk.variables.in_own_scope = True
    assign(walk, target, element)
    walk.variables.in_own_scope = False
    opened.assigned, opened.history, opened.foreign = kept
    return walk.names.end_branch(mark)


def iterate(walk: Walk, loop: Syntax) -> Ref:
    """The element that a `for` statement or clause takes."""
    iterable = loop.child_by_field_name("right")
    ref = walk.value(iterable)
    is_async = loop.children[0].type == "async"
    implicit_site(walk, "iteration", ref, "__aiter__" if is_async else "__iter__", iterable or loop)
    return walk.table.add(nodes.Derived("async_element" if is_async else "element", ref))


def assignment(walk: Walk, syntax: Syntax) -> Ref:
    target, last = syntax.child(0), syntax.child(syntax.child_count - 1)
    walk.variables.assignment = syntax
    if walk.source.data[target.end_byte : last.start_byte] == b" = ":  # A shortcut that saves 1.4%.
        ref = _assigned(walk, target, last)
        if target.kind_id == IDENTIFIER and not walk.type_comments:
            return _assign_variable(walk, target, ref, ABSENT)
        return assign_commented(walk, target, ref, syntax)
    children = syntax.children
    declared = syntax.child_by_field_name("type") if children[1].type == ":" else None
    annotation = read_annotation(walk, declared)
    if declared and last == declared:
        assign(walk, target, ABSENT, annotation)
        return OPAQUE
    before = children[-2]
    if last.start_byte - before.end_byte > 1 and _crosses_lines(walk, before, last):
        walk.saw_dangling_line = True  # The grammar joins `x =` to the next line.
    if declared and walk.source.text(declared).endswith("TypeAlias"):
        ref, annotation = read_annotation(walk, last), ABSENT
    else:
        ref = _assigned(walk, target, last)
    if declared:
        return assign(walk, target, ref, annotation)
    return assign_commented(walk, target, ref, syntax)


def _assigned(walk: Walk, target: Syntax, value: Syntax) -> Ref:
    kind = value.kind_id
    if kind == CALL and target.kind_id in (IDENTIFIER, ATTRIBUTE):
        return read_call(walk, value, walk.source.name(target))
    if target.type == "pattern_list" and value.type == "expression_list":
        names, calls = parts(target), parts(value)
        if len(names) == len(calls) and all(one.kind_id == CALL for one in calls):
            # Each new object is told from the others by its own name.
            items = tuple(_assigned(walk, *pair) for pair in zip(names, calls, strict=True))
            return walk.table.add(nodes.Display("tuple", items))
    return walk.handlers[kind](walk, value)


def assign_commented(walk: Walk, target: Syntax, ref: Ref, before_comment: Syntax) -> Ref:
    """Assign, with the type that a `# type:` comment at the end of the line may declare."""
    annotation = commented_type(walk, before_comment)
    if annotation == ABSENT or target.type in ("identifier", "attribute"):
        return assign(walk, target, ref, annotation)
    listed = walk.table.nodes[annotation]
    if type(listed) is nodes.Display:
        generic = walk.table.add(nodes.Import("builtins", 0, "tuple"))
        annotation = walk.table.add(nodes.Subscript(generic, annotation))
    return assign(walk, target, walk.table.add(nodes.Declared(annotation, ref)))


def _crosses_lines(walk: Walk, first: Syntax, second: Syntax) -> bool:
    between = walk.source.data[first.end_byte : second.start_byte]
    return b"\n" in between and b"\\" not in between


def augmented_assignment(walk: Walk, syntax: Syntax) -> Ref:
    target, operator = syntax.children[0], syntax.children[1].type[:-1]
    left, right = walk.value(target), walk.value(syntax.child_by_field_name("right"))
    method = f"__i{BINARY.get(operator, 'or')}__"
    implicit_site(walk, "operator", left, method, syntax, right)
    node = walk.table.nodes[left]
    if target.type == "identifier":
        walk.variables.assignment = syntax
        walk.variables.assign(walk.source.name(target), target)
        if walk.source.text(target) == "__all__":
            note_exports(walk, right, extends=True)
        if operator == "+" and isinstance(node, nodes.Collection):
            walk.table.note_addition(left, ABSENT, walk.table.add(nodes.Derived("star", right)))
        else:
            walk.names.assign_name(
                walk.source.name(target), walk.table.add(nodes.Binary(method, left, right))
            )
    elif isinstance(node, nodes.Attribute):
        span = target.children[-1].start_point + target.end_point
        walk.sites.add("write", left, node.name, span, "attribute", OPAQUE)
    elif isinstance(node, nodes.Subscript):
        implicit_site(walk, "operator", node.target, "__setitem__", target, node.index, OPAQUE)
    return OPAQUE


def assign(walk: Walk, target: Syntax, ref: Ref, annotation: Ref = ABSENT) -> Ref:
    kind = target.type
    walk.descend()
    if kind == "identifier":
        ref = _assign_variable(walk, target, ref, annotation)
    elif kind == "attribute":
        ref = _assign_attribute(walk, target, ref, annotation)
    elif kind == "subscript":
        container, index = subscript_parts(walk, target)
        if ref != ABSENT:
            is_slice = index == walk.table.constant("slice")
            item = walk.table.add(nodes.Derived("star", ref)) if is_slice else ref
            walk.table.note_addition(container, index, item)
            implicit_site(walk, "operator", container, "__setitem__", target, index, ref)
            if name := _name_in_own_namespace(walk, container, index):
                walk.names.assign_name(name, ref)
    elif ref == ABSENT:
        pass
    elif kind in _WRAPPED_TARGETS or (kind == "tuple_pattern" and target.child_count == 3):
        for child in parts(target):
            assign(walk, child, ref)
    elif kind in _SEQUENCE_TARGETS:
        _unpack(walk, parts(target), ref)
        implicit_site(walk, "iteration", ref, "__iter__", target)
    else:
        walk.value(target)
    walk.nesting -= 1
    return ref


def _name_in_own_namespace(walk: Walk, container: Ref, index: Ref) -> str | None:
    """The `m` of `locals()["m"]` or `vars()["m"]`. In a function, writing there binds nothing."""
    opened, call, key = walk.scopes.current, walk.table.nodes[container], walk.table.nodes[index]
    if not opened.runs_in_place or type(call) is not nodes.Call or call.arguments:
        return None
    callee = walk.table.nodes[call.callee]
    if type(callee) is not nodes.Variable or callee.name not in ("locals", "vars"):
        return None
    is_builtin = callee.scope == MODULE and callee.name not in walk.scopes.module.assigned
    name = str(key.value) if type(key) is nodes.Text else ""
    return name if is_builtin and name.isidentifier() else None


def _unpack(walk: Walk, targets: list[Syntax], ref: Ref) -> None:
    whole = walk.table.nodes[ref]
    items = whole.items if isinstance(whole, nodes.Display) and whole.type == "tuple" else ()
    if len(items) != len(targets) or any(walk.table.is_star(item) for item in items):
        items = ()
    offset = 0
    for index, target in enumerate(targets):
        if target.type in _STARRED_TARGETS:
            rest = nodes.Display("list", (walk.table.add(nodes.Derived("star", ref)),))
            assign(walk, parts(target)[0], walk.table.add(rest))
            offset = len(targets)
        elif items:
            assign(walk, target, items[index])
        else:
            assign(walk, target, walk.table.add(nodes.Unpacked(ref, index - offset)))


def _assign_variable(walk: Walk, target: Syntax, ref: Ref, annotation: Ref) -> Ref:
    opened, name = walk.scopes.current, walk.source.name(target)
    if opened.runs_in_place or opened.foreign:
        walk.variables.assign(name, target)
    if name == "__all__" and opened is walk.scopes.module and ref != ABSENT:
        note_exports(walk, ref, extends=False)
    if annotation != ABSENT:
        opened.annotations[name] = annotation
        if opened.is_class:
            opened.scope.fields += (name,)
    elif opened.is_class and walk.table.called_name(ref) in _UNTYPED_FIELDS:
        opened.scope.fields += (name,)
    ref = _as_collection(walk, ref, opened.key, name)
    declared = ref
    if name in opened.annotations:
        is_local = opened.scope.kind not in ("module", "class") and name not in opened.foreign
        declared = walk.table.add(nodes.Declared(opened.annotations[name], ref, is_local))
    walk.names.assign_name(name, declared)
    return ref


def _assign_attribute(walk: Walk, target: Syntax, ref: Ref, annotation: Ref) -> Ref:
    named = plain_attribute(walk, target)
    attribute, name = named.ref, named.name
    node = walk.table.nodes[attribute]
    assert isinstance(node, nodes.Attribute)
    receiver = walk.table.nodes[node.target]
    owner = receiver.owner if isinstance(receiver, nodes.Receiver) else walk.scopes.current.key
    ref = _as_collection(walk, ref, owner, name)
    declared = ref if annotation == ABSENT else walk.table.add(nodes.Declared(annotation, ref))
    if isinstance(receiver, nodes.Receiver):
        cls = walk.scopes.by_key[owner]
        cls.attributes.setdefault(name, []).append(declared)
        walk.variables.assign_field(cls, name, named.start[0], on_class=receiver.is_class)
    if ref != ABSENT:
        walk.sites.add(
            "write", attribute, name, named.start + target.end_point, named.spelling, ref
        )
        # Only a new object is sure enough: None or an empty list waits to be filled elsewhere.
        is_sure = isinstance(walk.table.nodes[ref], nodes.Call)
        if is_sure or attribute in walk.names.tracked:
            key = walk.names.attribute_key(attribute, walk.source.text(target))
            stored = walk.table.add(nodes.Stored(attribute, declared)) if is_sure else attribute
            walk.names.bind(key, stored)
    return ref


def _as_collection(walk: Walk, ref: Ref, scope: str, name: str) -> Ref:
    node = walk.table.nodes[OPAQUE if ref == ABSENT else ref]
    if type(node) is nodes.Call:
        if not _is_container_class(walk.table.last_name(node.callee)):
            return ref
    elif type(node) is not nodes.Display or node.type in ("tuple", "generator"):
        return ref
    origin = name if scope == walk.scopes.module.key else f"{scope}.{name}"
    return walk.table.add_distinct(nodes.Collection(origin, ref))


def note_exports(walk: Walk, ref: Ref, *, extends: bool) -> None:
    facts = walk.facts
    names = list(facts.exported or ()) if extends else []
    pending = [ref]
    while pending:
        node = walk.table.nodes[pending.pop()]
        if isinstance(node, nodes.Text):
            names.append(str(node.value))
        elif isinstance(node, nodes.Display):
            pending += reversed(node.items)
        elif isinstance(node, nodes.Binary):
            pending += (node.right, node.left)
        else:
            facts.exports_more = True
    facts.exported = names


def awaited(walk: Walk, syntax: Syntax) -> Ref:
    ref = first_part(walk, syntax)
    implicit_site(walk, "operator", ref, "__await__", syntax)
    return walk.table.add(nodes.Derived("await", ref))


def yielded(walk: Walk, syntax: Syntax) -> Ref:
    ref = first_part(walk, syntax) if parts(syntax) else walk.table.constant("None")
    if any(child.type == "from" for child in syntax.children):
        implicit_site(walk, "iteration", ref, "__iter__", syntax)
        ref = walk.table.add(nodes.Derived("element", ref))
    walk.scopes.current.yields.append(ref)
    return OPAQUE
