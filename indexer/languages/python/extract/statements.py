"""Read statements in order, following what each name can hold through branches and loops."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tree_sitter import Node as Syntax

from indexer.languages.python.extract import rebinding
from indexer.languages.python.extract.assignments import AssignmentReader
from indexer.languages.python.extract.builder import Bindings, parts, span_of
from indexer.languages.python.extract.grammar import STRING, by_kind
from indexer.languages.python.extract.names import MAYBE_STARRED, MAYBE_UNBOUND
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import MODULE
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref

# By kind of syntax.
STATEMENTS: dict[int, Callable[[Any, Syntax], bool | None]] = {}


class StatementReader(AssignmentReader):
    """Each handler returns True if control cannot reach the next statement."""

    # For each open loop, where its trail starts and the bindings at each `break` and `continue`.
    loops: list[tuple[int, list[Bindings]]]

    def block(self, syntax: Syntax | None) -> bool:
        exits = False
        self.descend()
        for child in syntax.named_children if syntax else ():
            kind = child.kind_id
            if kind in STATEMENTS:
                exits = STATEMENTS[kind](self, child) or exits
            elif child.is_error or not child.is_extra:
                self.value(child)
        self.nesting -= 1
        return exits

    def expression_statement(self, syntax: Syntax) -> None:
        for child in (syntax.child(0),) if syntax.child_count == 1 else syntax.named_children:
            kind = child.kind_id
            if kind == STRING and self.source[child.start_byte] in b"\"'":
                continue
            ref = self.handlers[kind](self, child)
            if self.current is self.module and self.source.startswith(
                b"__all__.", child.start_byte
            ):
                call = self.nodes[ref]
                for argument in call.arguments if isinstance(call, nodes.Call) else ():
                    self.note_exports(argument, extends=True)

    def return_statement(self, syntax: Syntax) -> bool:
        given = parts(syntax)
        self.current.returns.append(self.value(given[0]) if given else self.constant("None"))
        return True

    def raise_statement(self, syntax: Syntax) -> bool:
        for index, child in enumerate(parts(syntax)):
            if index == 0 and child.type in ("identifier", "attribute"):
                ref, name, start, form = self.callee(child)
                call = self.add(nodes.Call(ref, ()))
                self.site("raise", call, name, start + child.end_point, form)
            else:
                self.value(child)
        return True

    def assert_statement(self, syntax: Syntax) -> None:
        test, *message = parts(syntax)
        passed = self.condition(test)[1]
        for child in message:
            self.skippable(child)
        self.begin_branch(passed)

    def delete_statement(self, syntax: Syntax) -> None:
        pending = parts(syntax)
        while pending:
            target = pending.pop(0)
            if target.type == "attribute":
                ref, name, start, form = self.plain_attribute(target)
                self.site("erase", ref, name, start + target.end_point, form)
            elif target.type == "subscript":
                container, index = self.subscript_parts(target)
                self.implicit("delete", container, "__delitem__", target, index)
            elif target.type == "call":
                self.saw_dangling_line = True  # The grammar joins a lone `del` to the next line.
            elif target.type == "identifier":
                self.implicit("delete", self.look_up(self.name(target)), "__del__", target)
                self.doubt(MAYBE_UNBOUND, self.name(target))
            else:
                pending += parts(target)

    def global_statement(self, syntax: Syntax) -> None:
        opened = self.current
        for name in map(self.name, parts(syntax)):
            is_global = syntax.type == "global_statement"
            opened.foreign[name] = self.module if is_global else self.owner_of(name, opened)

    def import_statement(self, syntax: Syntax) -> None:
        for child in parts(syntax):
            module, alias = self._imported(child)
            module = module if alias else module.partition(".")[0]
            self.assign_name(alias or module, self.add(nodes.Import(module, 0, "")))

    def import_from_statement(self, syntax: Syntax) -> None:
        source, *names = parts(syntax)
        written = "".join(self.name(source).replace("\\", "").split())
        module = written.lstrip(".")
        level = len(written) - len(module)
        for child in names:
            if child.type == "wildcard_import":
                self.facts.star_imports.append(self.add(nodes.Import(module, level, "")))
                if syntax.parent and syntax.parent.type != "module":
                    self.facts.has_conditional_star = True
                for bound in self.module.assigned:
                    self.doubt(MAYBE_STARRED, bound)
            else:
                name, alias = self._imported(child)
                self.assign_name(alias or name, self.add(nodes.Import(module, level, name)))

    def _imported(self, syntax: Syntax) -> tuple[str, str]:
        if (written := self.name(syntax)).isidentifier():
            return written, ""
        if syntax.type != "aliased_import":
            return ".".join(map(self.name, parts(syntax))), ""
        return self._imported(syntax.children[0])[0], self.name(syntax.children[-1])

    def branch(self, body: Syntax | None, known: Bindings, branches: list[Bindings]) -> None:
        mark = self.begin_branch(known)
        exits = self.block(body)
        changes = self.end_branch(mark)
        if not exits:
            branches.append(changes)

    def if_statement(self, syntax: Syntax) -> bool:
        branches: list[Bindings] = []
        known: Bindings = {}
        for clause in (syntax, *syntax.children_by_field_name("alternative")):
            test = clause.child_by_field_name("condition")
            if test is None:
                self.branch(clause.child_by_field_name("body"), known, branches)
                break
            if self.current is self.module and "__main__" in self.text(test):
                self.module.scope.traits = ("main",)
            mark = self.begin_branch(known)
            _, passed, failed = self.condition(test)
            known = self.end_branch(mark)
            self.branch(clause.child_by_field_name("consequence"), known | passed, branches)
            known |= failed
        else:
            branches.append(known)
        self.merge(branches)
        return not branches

    def loop(self, syntax: Syntax) -> None:
        body = syntax.child_by_field_name("body")
        target = syntax.child_by_field_name("left")
        element = self.iterate(syntax) if target else ABSENT
        heads = self._loop_heads(syntax)
        mark = self.begin_branch()
        branches: list[Bindings] = []
        if target:
            self.assign_commented(target, element, syntax.child_by_field_name("right") or target)
        elif test := syntax.child_by_field_name("condition"):
            passed = self.condition(test)[1]
            branches.append(self.changes_since(mark))  # The test also runs when it fails.
            self.begin_branch(passed)
        self.loops.append((mark, branches))
        exits = self.block(body)
        self.loops.pop()
        changes = self.end_branch(mark)
        if not exits:
            branches.append(changes)
        for name, (head, first) in heads.items():
            later = self.choice([branch.get(name, ABSENT) for branch in branches])
            self.nodes[head] = nodes.Loop(first, later)
            self.bind(name, first)
        self.merge([*branches, {}])
        if otherwise := syntax.child_by_field_name("alternative"):
            branches = [{}]
            self.branch(otherwise.child_by_field_name("body"), {}, branches)
            self.merge(branches)

    def leave_iteration(self, _syntax: Syntax) -> bool:
        if self.loops:
            mark, branches = self.loops[-1]
            branches.append(self.changes_since(mark))
        return True

    def _loop_heads(self, loop: Syntax) -> dict[str, tuple[Ref, Ref]]:
        """Bind each name that a loop changes to a Loop node. Return it, with the first value."""
        opened, heads = self.current, {}
        bound = {self.name(one): one for one in rebinding.bound_in(loop, self.source)}
        for star in rebinding.star_imports(loop, self.source):
            self.import_from_statement(star)
        for name, target in bound.items():
            if name in opened.foreign or name in opened.shared:
                continue
            first = opened.bindings.get(name, ABSENT)
            if first == ABSENT or self._is_deleted(target):
                self.doubt(MAYBE_UNBOUND, name)
            if first == ABSENT or not isinstance(self.nodes[first], nodes.Collection):
                heads[name] = self.add_unshared(nodes.Loop(first, ABSENT)), first
                self.bind(name, heads[name][0])
        return heads

    def _is_deleted(self, target: Syntax) -> bool:
        return self.source.endswith(b"del ", 0, target.start_byte)

    def try_statement(self, syntax: Syntax) -> bool:
        start = len(self.current.history)
        jumps = self.loops[-1][1] if self.loops else []
        earlier_jumps = len(jumps)
        mark = self.begin_branch()
        exits = self.block(syntax.child_by_field_name("body"))
        stops = [self.changes_since(mark), *self.stops_since(start)]
        clauses = parts(syntax)[1:]
        for clause in clauses:
            if clause.type == "else_clause":
                exits = self.block(clause.child_by_field_name("body")) or exits
        changes = self.end_branch(mark)
        branches = [] if exits else [changes]
        for clause in clauses:
            if clause.type.startswith("except"):
                mark = self.begin_branch()
                # Of several `except*` clauses, more than one may run.
                is_group = clause.child_count > 1 and clause.children[1].type == "*"
                self.merge(self.stops_since(start) if is_group else stops)
                exits = self._except_clause(clause)
                changes = self.end_branch(mark)
                if not exits:
                    branches.append(changes)
        if not clauses or clauses[-1].type != "finally_clause":
            self.merge(branches or stops)
            return not branches
        # The clause also runs if the code stopped short, which the code after it never sees.
        mark = self.begin_branch()
        self.merge(branches + self.stops_since(start))
        inner, passing = self.begin_branch(), jumps[earlier_jumps:]
        exits = self.block(clauses[-1].children[-1])
        changes = self.changes_since(inner)
        self.end_branch(mark)
        self.merge(branches or stops)
        self.begin_branch(changes)
        for jump in passing:
            jump |= changes
        return exits or not branches

    def _except_clause(self, clause: Syntax) -> bool:
        *caught, body = parts(clause)
        for child in caught:
            if child.type == "as_pattern":
                self.assign(
                    child.children[-1], self.add(nodes.Derived("caught", self.inner(child)))
                )
            else:
                self.value(child)
        return self.block(body)

    def with_statement(self, syntax: Syntax) -> None:
        is_async = syntax.children[0].type == "async"
        managers = []
        for item in parts(parts(syntax)[0]):
            manager = parts(item)[0]
            while manager.type == "parenthesized_expression" and parts(manager):
                manager = parts(manager)[0]
            ref = self.inner(manager) if manager.type == "as_pattern" else self.value(manager)
            managers.append(ref)
            for method in ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__"):
                self.implicit("with", ref, method, item)
            while manager.type == "conditional_expression":
                manager = manager.children[-1]
            if manager.type == "as_pattern":
                entered = nodes.Derived("async_enter" if is_async else "enter", ref)
                self.assign_commented(manager.children[-1], self.add(entered), item)
        start, mark = len(self.current.history), self.begin_branch()
        exits = self.block(syntax.child_by_field_name("body"))
        changes = self.end_branch(mark)
        self._after_with(self.choice(managers), {} if exits else changes, start)

    def _after_with(self, manager: Ref, changes: Bindings, start: int) -> None:
        """Go on after the body's end, or after an error at any point that the manager swallows."""
        bindings = self.current.bindings
        stopped: dict[str, list[Ref]] = {}
        for name, ref in self.current.history[start:]:
            stopped.setdefault(name, [bindings.get(name, ABSENT)]).append(ref)
        self.begin_branch(changes)
        for name, values in stopped.items():
            last = bindings.get(name, ABSENT)
            node = self.nodes[max(last, OPAQUE)]
            ends = {last, ABSENT, *(node.options if type(node) is nodes.Choice else ())}
            if others := [ref for ref in values if ref not in ends]:
                interrupted = self.add(nodes.Interrupted(manager, self.choice(others)))
                self.bind(name, self.choice([interrupted, last]))
        for name, values in stopped.items():
            if values[0] == ABSENT and name.isidentifier():
                self.doubt(MAYBE_UNBOUND, name)

    def match_statement(self, syntax: Syntax) -> None:
        subjects = syntax.children_by_field_name("subject")
        refs = [self.value(subject) for subject in subjects]
        ref = refs[0] if len(refs) == 1 else self.add(nodes.Display("tuple", tuple(refs)))
        key = self.narrowing_key(subjects[0], ref) if len(refs) == 1 else None
        branches: list[Bindings] = []
        left_bound: Bindings = {}  # What a case captured stays bound if its guard fails.
        for case in parts(syntax.children[-1]):
            start, mark = len(self.current.history), self.begin_branch(left_bound)
            patterns = [child for child in parts(case) if child.type == "case_pattern"]
            if len(patterns) == 1:
                matched = self._pattern(patterns[0], ref)
                if key and matched != ref and self.current.bindings.get(key, ref) == ref:
                    self.bind(key, matched)
            else:
                for index, pattern in enumerate(patterns):
                    self._pattern(pattern, self.add(nodes.Unpacked(ref, index)))
            if guard := case.child_by_field_name("guard"):
                self.begin_branch(self.condition(parts(guard)[0])[1])
            known = self.end_branch(mark)
            if guard:
                mark = self.begin_branch(left_bound)
                self.merge(self.stops_since(start))
                left_bound = self.end_branch(mark)
            self.branch(case.child_by_field_name("consequence"), known, branches)
        self.merge([left_bound, *branches])

    def _pattern(self, syntax: Syntax, ref: Ref) -> Ref:
        """Bind what a pattern captures, and return the subject as the pattern narrows it."""
        kind, children = syntax.type, parts(syntax)
        self.descend()
        if kind == "case_pattern" and children:
            ref = self._pattern(children[0], ref)
        elif kind == "identifier" or (kind == "dotted_name" and len(children) == 1):
            self.assign_name(self.name(syntax), ref)
        elif kind == "as_pattern":
            ref = self._pattern(children[-1], self._pattern(children[0], ref))
        elif kind == "union_pattern" and children:
            ref = self.choice([self._pattern(child, ref) for child in children])
        elif kind == "class_pattern":
            first, *rest = parts(children[0])
            named = self.value(first)
            for part in rest:
                named = self.add(nodes.Attribute(named, self.name(part)))
            ref = self.add(nodes.Narrowed(ref, named, True))
            for child in children[1:]:
                inner = parts(child)
                pair = parts(inner[0]) if inner and inner[0].type == "keyword_pattern" else []
                if len(pair) == 2:
                    self._pattern(pair[1], self.add(nodes.Attribute(ref, self.name(pair[0]))))
                elif not pair:
                    self._pattern(child, OPAQUE)
        elif kind in ("list_pattern", "tuple_pattern"):
            for index, child in enumerate(children):
                self._pattern(child, self.add(nodes.Unpacked(ref, index)))
        elif kind in ("dict_pattern", "splat_pattern"):
            for child in children:
                self._pattern(child, OPAQUE)
        self.nesting -= 1
        return ref

    def type_alias_statement(self, syntax: Syntax) -> None:
        left, right = parts(syntax)[0], parts(syntax)[-1]
        name = parts(left)[0]
        if self.source[left.start_byte] not in b"([":
            alias = self.name(parts(name)[0] if name.type == "generic_type" else name)
            self.assign_name(alias, self.annotation(right))
            return
        # The grammar reads `type(x).y = 1` as an alias, and loses the call.
        value, target = self.value(right), self.value(left)
        while name.type not in ("parenthesized_expression", "tuple") and parts(name):
            name = parts(name)[0]
        if self.source[left.start_byte] != ord("("):
            return
        written = self.nodes[target]
        is_direct = type(written) is nodes.Attribute and name.parent == parts(left)[0]
        given = written.target if is_direct and type(written) is nodes.Attribute else OPAQUE
        call = self.add(nodes.Call(self.add(nodes.Variable(MODULE, "type")), (given,)))
        self.site("call", call, "type", syntax.start_point + name.end_point, "name")
        if is_direct and type(written) is nodes.Attribute:
            attribute = self.add(nodes.Attribute(call, written.name))
            self.site("write", attribute, written.name, span_of(left), "attribute", value)


STATEMENTS |= by_kind(
    {
        "ERROR": StatementReader.block,
        "assert_statement": StatementReader.assert_statement,
        "block": StatementReader.block,
        "break_statement": StatementReader.leave_iteration,
        "continue_statement": StatementReader.leave_iteration,
        "delete_statement": StatementReader.delete_statement,
        "expression_statement": StatementReader.expression_statement,
        "for_statement": StatementReader.loop,
        "future_import_statement": lambda _reader, _syntax: None,
        "global_statement": StatementReader.global_statement,
        "if_statement": StatementReader.if_statement,
        "import_from_statement": StatementReader.import_from_statement,
        "import_statement": StatementReader.import_statement,
        "match_statement": StatementReader.match_statement,
        "nonlocal_statement": StatementReader.global_statement,
        "raise_statement": StatementReader.raise_statement,
        "return_statement": StatementReader.return_statement,
        "try_statement": StatementReader.try_statement,
        "type_alias_statement": StatementReader.type_alias_statement,
        "while_statement": StatementReader.loop,
        "with_statement": StatementReader.with_statement,
    }
)
