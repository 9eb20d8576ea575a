"""Read assignments, and the displays and comprehensions that fill containers."""

import re
from functools import lru_cache
from typing import Literal

from tree_sitter import Node as Syntax

from indexer.languages.python.extract.builder import Bindings, parts
from indexer.languages.python.extract.dispatch import HANDLERS
from indexer.languages.python.extract.expressions import NEVER_STARRED
from indexer.languages.python.extract.grammar import IDENTIFIER, PAIR, by_kind
from indexer.languages.python.extract.operators import BINARY
from indexer.languages.python.extract.type_comments import TypeCommentReader
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

SEQUENCE_TARGETS = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"}
)
WRAPPED_TARGETS = frozenset({"as_pattern_target", "parenthesized_expression", "type"})
STARRED_TARGETS = frozenset({"list_splat_pattern", "list_splat"})

_CONTAINER_CLASS = re.compile(
    r"list|set|deque|ib|attrib|[Ff]ield|\w*([Dd]ict|Dictionary|Set|Queue)"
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


class AssignmentReader(TypeCommentReader):
    def display(self, syntax: Syntax) -> Ref:
        items = []
        for child in syntax.named_children:
            kind = child.kind_id
            if kind in NEVER_STARRED:
                items.append(self.handlers[kind](self, child))
            elif not child.is_extra:
                items.append(self.item(child))
        return self.add(nodes.Display(_DISPLAYS[syntax.type], tuple(items)))

    def dictionary(self, syntax: Syntax) -> Ref:
        keys, items = [], []
        for child in syntax.named_children:
            if child.kind_id == PAIR:
                key, item = child.child(0), child.child(child.child_count - 1)
                keys.append(self.handlers[key.kind_id](self, key))
                items.append(self.handlers[item.kind_id](self, item))
            elif not child.is_extra:
                keys.append(ABSENT)
                items.append(self.inner(child))
        return self.add(nodes.Display("dict", tuple(items), tuple(keys)))

    def comprehension(self, syntax: Syntax) -> Ref:
        body, *clauses = parts(syntax)
        opened = self.current
        outer, opened.captured = opened.captured, dict(opened.captured)
        was_inside, shared = opened.in_comprehension, opened.shared
        holder = syntax.parent if syntax.type == "generator_expression" else None
        # A generator that is kept reads the variables around it later, as a closure does.
        late = {*shared, *opened.assigned} if holder and holder.type == "assignment" else shared
        for clause in clauses:
            target = clause.child_by_field_name("left")
            if target:
                element = self.iterate(clause)
                opened.captured |= self._own_variables(target, element)
                opened.in_comprehension, opened.shared = True, late
            elif clause.type == "if_clause":
                opened.captured |= self.condition(parts(clause)[0])[1]
        keys: tuple[Ref, ...] = ()
        if body.type == "pair":
            keys, item = (self.value(body.children[0]),), self.value(body.children[-1])
        elif self.source.startswith(b"**", body.start_byte):
            keys, item = (ABSENT,), self.value(body)
        else:
            item = self.item(body)
        opened.captured, opened.in_comprehension, opened.shared = outer, was_inside, shared
        return self.add(nodes.Display("dict" if keys else _DISPLAYS[syntax.type], (item,), keys))

    def _own_variables(self, target: Syntax, element: Ref) -> Bindings:
        """What a comprehension's target binds, which leaves the scope's variables alone."""
        opened = self.current
        kept = opened.assigned, opened.history, opened.foreign
        opened.assigned, opened.history, opened.foreign = {}, [], {}
        mark = self.begin_branch()
        self.assign(target, element)
        opened.assigned, opened.history, opened.foreign = kept
        return self.end_branch(mark)

    def iterate(self, loop: Syntax) -> Ref:
        """The element that a `for` statement or clause takes."""
        source = loop.child_by_field_name("right")
        ref = self.value(source)
        is_async = loop.children[0].type == "async"
        self.implicit("iteration", ref, "__aiter__" if is_async else "__iter__", source or loop)
        return self.add(nodes.Derived("async_element" if is_async else "element", ref))

    def assignment(self, syntax: Syntax) -> Ref:
        target, last = syntax.child(0), syntax.child(syntax.child_count - 1)
        if self.source[target.end_byte : last.start_byte] == b" = ":
            ref = self.handlers[last.kind_id](self, last)
            if target.kind_id == IDENTIFIER and not self.type_comments:
                return self._assign_variable(self.name(target), ref, ABSENT)
            return self.assign_commented(target, ref, syntax)
        children = syntax.children
        declared = syntax.child_by_field_name("type") if children[1].type == ":" else None
        annotation = self.annotation(declared)
        if declared and last == declared:
            self.assign(target, ABSENT, annotation)
            return OPAQUE
        before = children[-2]
        if last.start_byte - before.end_byte > 1 and self._crosses_lines(before, last):
            self.saw_dangling_line = True  # The grammar joins `x =` to the next line.
        if declared and self.text(declared).endswith("TypeAlias"):
            ref, annotation = self.annotation(last), ABSENT
        else:
            ref = self.value(last)
        if declared:
            return self.assign(target, ref, annotation)
        return self.assign_commented(target, ref, syntax)

    def assign_commented(self, target: Syntax, ref: Ref, before_comment: Syntax) -> Ref:
        """Assign, with the type that a `# type:` comment at the end of the line may declare."""
        annotation = self.commented_type(before_comment)
        if annotation == ABSENT or target.type in ("identifier", "attribute"):
            return self.assign(target, ref, annotation)
        listed = self.nodes[annotation]
        if type(listed) is nodes.Display:
            generic = self.add(nodes.Import("builtins", 0, "tuple"))
            annotation = self.add(nodes.Subscript(generic, annotation))
        return self.assign(target, self.add(nodes.Declared(annotation, ref)))

    def _crosses_lines(self, first: Syntax, second: Syntax) -> bool:
        between = self.source[first.end_byte : second.start_byte]
        return b"\n" in between and b"\\" not in between

    def augmented_assignment(self, syntax: Syntax) -> Ref:
        target, operator = syntax.children[0], syntax.children[1].type[:-1]
        left, right = self.value(target), self.field(syntax, "right")
        method = f"__i{BINARY.get(operator, 'or')}__"
        self.implicit("operator", left, method, syntax, right)
        node = self.nodes[left]
        if target.type == "identifier":
            if self.text(target) == "__all__":
                self.note_exports(right, extends=True)
            if operator == "+" and isinstance(node, nodes.Collection):
                self.note_addition(left, ABSENT, self.add(nodes.Derived("star", right)))
            else:
                self.assign_name(self.name(target), self.add(nodes.Binary(method, left, right)))
        elif isinstance(node, nodes.Attribute):
            span = target.children[-1].start_point + target.end_point
            self.site("write", left, node.name, span, "attribute", OPAQUE)
        elif isinstance(node, nodes.Subscript):
            self.implicit("operator", node.target, "__setitem__", target, node.index, OPAQUE)
        return OPAQUE

    def assign(self, target: Syntax, ref: Ref, annotation: Ref = ABSENT) -> Ref:
        kind = target.type
        self.descend()
        if kind == "identifier":
            ref = self._assign_variable(self.name(target), ref, annotation)
        elif kind == "attribute":
            ref = self._assign_attribute(target, ref, annotation)
        elif kind == "subscript":
            container, index = self.subscript_parts(target)
            if ref != ABSENT:
                is_slice = index == self.constant("slice")
                item = self.add(nodes.Derived("star", ref)) if is_slice else ref
                self.note_addition(container, index, item)
                self.implicit("operator", container, "__setitem__", target, index, ref)
        elif ref == ABSENT:
            pass
        elif kind in WRAPPED_TARGETS or (kind == "tuple_pattern" and target.child_count == 3):
            for child in parts(target):
                self.assign(child, ref)
        elif kind in SEQUENCE_TARGETS:
            self._unpack(parts(target), ref)
            self.implicit("iteration", ref, "__iter__", target)
        else:
            self.value(target)
        self.nesting -= 1
        return ref

    def _unpack(self, targets: list[Syntax], ref: Ref) -> None:
        source = self.nodes[ref]
        items = source.items if isinstance(source, nodes.Display) and source.type == "tuple" else ()
        if len(items) != len(targets) or any(self.is_star(item) for item in items):
            items = ()
        offset = 0
        for index, target in enumerate(targets):
            if target.type in STARRED_TARGETS:
                rest = nodes.Display("list", (self.add(nodes.Derived("star", ref)),))
                self.assign(parts(target)[0], self.add(rest))
                offset = len(targets)
            elif items:
                self.assign(target, items[index])
            else:
                self.assign(target, self.add(nodes.Unpacked(ref, index - offset)))

    def is_star(self, ref: Ref) -> bool:
        node = self.nodes[ref]
        return isinstance(node, nodes.Derived) and node.step == "star"

    def _assign_variable(self, name: str, ref: Ref, annotation: Ref) -> Ref:
        opened = self.current
        if name == "__all__" and opened is self.module and ref != ABSENT:
            self.note_exports(ref, extends=False)
        if annotation != ABSENT:
            opened.annotations[name] = annotation
            if opened.is_class:
                opened.scope.fields += (name,)
        elif opened.is_class and self.called_name(ref) in _UNTYPED_FIELDS:
            opened.scope.fields += (name,)
        ref = self._as_collection(ref, opened.key, name)
        declared = ref
        if name in opened.annotations:
            is_local = opened.scope.kind not in ("module", "class") and name not in opened.foreign
            declared = self.add(nodes.Declared(opened.annotations[name], ref, is_local))
        self.assign_name(name, declared)
        return ref

    def _assign_attribute(self, target: Syntax, ref: Ref, annotation: Ref) -> Ref:
        attribute, name, start, form = self.plain_attribute(target)
        node = self.nodes[attribute]
        assert isinstance(node, nodes.Attribute)
        receiver = self.nodes[node.target]
        is_own = isinstance(receiver, nodes.Receiver)
        owner = receiver.owner if isinstance(receiver, nodes.Receiver) else self.current.key
        ref = self._as_collection(ref, owner, name)
        declared = ref if annotation == ABSENT else self.add(nodes.Declared(annotation, ref))
        if is_own:
            self.scopes[owner].attributes.setdefault(name, []).append(declared)
        if ref != ABSENT:
            self.site("write", attribute, name, start + target.end_point, form, ref)
            # Only a new object is sure enough: None or an empty list waits to be filled elsewhere.
            is_sure = isinstance(self.nodes[ref], nodes.Call)
            if is_sure or attribute in self.tracked:
                key = self.attribute_key(attribute, self.text(target))
                stored = self.add(nodes.Stored(attribute, declared)) if is_sure else attribute
                self.bind(key, stored)
        return ref

    def _as_collection(self, ref: Ref, scope: str, name: str) -> Ref:
        node = self.nodes[OPAQUE if ref == ABSENT else ref]
        if type(node) is nodes.Call:
            if not _is_container_class(self.last_name(node.callee)):
                return ref
        elif type(node) is not nodes.Display or node.type in ("tuple", "generator"):
            return ref
        origin = name if scope == self.module.key else f"{scope}.{name}"
        return self.add_unshared(nodes.Collection(origin, ref))

    def note_exports(self, ref: Ref, *, extends: bool) -> None:
        facts = self.facts
        names = list(facts.exported or ()) if extends else []
        pending = [ref]
        while pending:
            node = self.nodes[pending.pop()]
            if isinstance(node, nodes.Text):
                names.append(str(node.value))
            elif isinstance(node, nodes.Display):
                pending += reversed(node.items)
            elif isinstance(node, nodes.Binary):
                pending += (node.right, node.left)
            else:
                facts.exports_more = True
        facts.exported = names

    def awaited(self, syntax: Syntax) -> Ref:
        ref = self.inner(syntax)
        self.implicit("operator", ref, "__await__", syntax)
        return self.add(nodes.Derived("await", ref))

    def yielded(self, syntax: Syntax) -> Ref:
        ref = self.inner(syntax) if parts(syntax) else self.constant("None")
        if any(child.type == "from" for child in syntax.children):
            self.implicit("iteration", ref, "__iter__", syntax)
            ref = self.add(nodes.Derived("element", ref))
        self.current.yields.append(ref)
        return OPAQUE


HANDLERS |= by_kind(
    {
        kind: AssignmentReader.display
        if kind in SEQUENCE_TARGETS or kind == "set"
        else AssignmentReader.comprehension
        for kind in _DISPLAYS
    }
)
HANDLERS |= by_kind(
    {
        "assignment": AssignmentReader.assignment,
        "augmented_assignment": AssignmentReader.augmented_assignment,
        "await": AssignmentReader.awaited,
        "dictionary": AssignmentReader.dictionary,
        "yield": AssignmentReader.yielded,
    }
)
