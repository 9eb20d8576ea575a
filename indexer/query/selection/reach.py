"""Which tests can come to each definition, from source alone.

A test flows from where it starts along calls, references and uses. It passes to an override, or to
a method that is only known by its name, if it has also come to an object of that class. Where the
graph has no edge, a rule here says what may happen all the same.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from indexer.languages.conventions import Chunk, OutsideEffect, Test
from indexer.query.selection import nodes
from indexer.query.selection.flow import EVERYTHING, Flow, Node
from indexer.query.selection.origins import Origins
from indexer.query.snapshot import Snapshot
from indexer.query.sources import Sources

_EDGES = "call_sites s JOIN resolutions r ON r.site_id = s.id"
# In a function the line makes no difference, so its sites collapse into few rows.
_PLACE = "c.id, CASE WHEN c.kind IN ('module', 'class') THEN {} ELSE 0 END".format
_CALLER = "JOIN chunks c ON c.id = s.caller_id"
_BY_VALUE = ("argument_flow", "collection_member", "function_reference")
# The index knows the calls of these, unlike those of a signal, which outside code may send.
_SEEN_TRIGGERS = frozenset(("route", "task"))

Span = tuple[tuple[int, int], tuple[int, int]]


class Reached(NamedTuple):
    """Sets of tests. Bit N stands for the test at position N."""

    running: int
    importing: int  # They get there as they import a module.


class Reach:
    def __init__(self, snapshot: Snapshot, tests: Sequence[Test]) -> None:
        self._snapshot, self._count = snapshot, len(tests)
        self._flow = Flow(self._completed)
        self.origins = origins = Origins(snapshot, len(tests))
        self._chunks = origins.chunks
        self._triggers: dict[int, set[str]] = defaultdict(set)
        for definition_id, kind in snapshot.rows("SELECT definition_id, kind FROM triggers"):
            self._triggers[definition_id].add(kind)
        self._views = {one for one, kinds in self._triggers.items() if "route" in kinds}
        parents = (self._chunks[self._chunks[one].parent_id or one] for one in self._views)
        self._views |= {parent.id for parent in parents if parent.kind == "class"}
        self._checks: dict[int, list[Span]] = defaultdict(list)  # By caller.
        self._stored: set[int] = set()  # The classes whose objects come from a database.
        # Referred to by code that is no test, or that is as much of one.
        self._held: set[int] = set()
        self._constructed: set[int] = set()  # Likewise, by name.
        self._used: set[int] = set()  # Called or referred to by anything.
        self._add_tests(tests)
        self._add_imports()
        self._add_outside_calls()
        self._add_references()
        self._add_calls()
        self._add_variables()
        self._add_definitions()

    def of(self, wanted: Iterable[Node]) -> dict[Node, Reached]:
        wanted = list(wanted)
        found, running = self._flow.solve(wanted), self.origins.running
        return {one: Reached(found[one] & running, found[one] >> self._count) for one in wanted}

    def _completed(self, node: Node, bits: int) -> int:
        """A test that imports a module, at whatever time, has both its bits there."""
        if node[0] != "imported":
            return bits
        tests = (bits | bits >> self._count) & self.origins.running
        return tests | tests << self._count

    def _add(
        self, scope_id: int, line: int, target: Node, mask: int = EVERYTHING, guard: Node = ()
    ) -> None:
        for origin in self.origins.of(scope_id, line):
            if both := origin.mask & mask:
                self._flow.add(origin.node, target, both, guard)

    def _add_tests(self, tests: Sequence[Test]) -> None:
        for position, test in enumerate(tests):
            for chunk in test.starts:
                is_module = chunk.kind == "module"
                start = nodes.imported(chunk.id) if is_module else self.origins.used(chunk)
                self._flow.give(start, 1 << position)
            if test.reads:
                sql = "SELECT id FROM variables WHERE name IN (SELECT value FROM json_each(?))"
                for variable_id in self._snapshot.column(sql, json.dumps(list(test.reads))):
                    self._flow.give(nodes.read(variable_id), 1 << position)

    def _add_imports(self) -> None:
        snapshot, flow, modules = self._snapshot, self._flow, self.origins.modules
        by_product = set()  # The files that some code other than tests imports.
        for scope_id, line, file_id in snapshot.rows(
            "SELECT DISTINCT scope_id, line, imported_id FROM imports"
            " WHERE imported_id IS NOT NULL AND runs != 'typing'"
        ):
            if module := modules.get(file_id):
                self._add(scope_id, line, nodes.imported(module.id))
                by_product.update([] if self._chunks[scope_id].is_test else [file_id])
        by_path = {module.path: module for module in modules.values()}
        for module in modules.values():
            conventions, own = snapshot.conventions(module), nodes.imported(module.id)
            for above in filter(by_path.__contains__, conventions.imported_first(module.path)):
                flow.add(own, nodes.imported(by_path[above].id))
            # Nothing says which module is loaded by a computed name, or run in a child process.
            if conventions.is_script(module):
                flow.add(nodes.effect("spawns"), nodes.runs(module.id))
                flow.add(nodes.runs(module.id), own)
            if module.file_id not in by_product and not module.is_test:
                if conventions.is_importable(module):
                    flow.add(nodes.effect("loads"), own)
                if conventions.is_found_by_framework(module) and not conventions.is_script(module):
                    flow.give(own, self.origins.running)

    def _add_outside_calls(self) -> None:
        snapshot, sources = self._snapshot, Sources(self._snapshot)

        @cache
        def effect_of(language: str, name: str) -> OutsideEffect | None:
            return snapshot.conventions_of(language).outside_effect(name)

        for caller_id, name, line, col, end_line, end_col in snapshot.rows(
            "SELECT caller_id, outside_name, line, col, end_line, end_col FROM call_sites"
            " WHERE outside_name IS NOT NULL"
        ):
            caller = self._chunks[caller_id]
            effect = effect_of(caller.language, name)
            if effect == "checks":
                self._checks[caller_id].append(((line, col), (end_line, end_col)))
            elif effect == "stores":
                self._stored.add(caller_id)
            elif effect == "loads":
                self._add(caller_id, line, nodes.effect(effect))
            # What the product itself starts or requests is, as a rule, something else.
            elif effect == "requests" and caller.is_test:
                self._add(caller_id, line, nodes.ANY_ROUTE)
            elif effect == "spawns" and caller.is_test:
                call = "\n".join(sources.lines(caller.path)[line - 1 : end_line]).encode()[col:]
                if not snapshot.conventions(caller).starts_other_program(call.decode()):
                    self._add(caller_id, line, nodes.effect(effect))
        for caller_id, line, name, cause in snapshot.rows(
            f"SELECT DISTINCT {_PLACE('s.line')}, s.name, s.unresolved FROM call_sites s {_CALLER}"
            " WHERE s.unresolved IN ('unknown_receiver', 'missing_attribute', 'unknown_route')"
        ):
            self._add(
                caller_id, line, nodes.ANY_ROUTE if cause == "unknown_route" else nodes.named(name)
            )

    def _add_references(self) -> None:
        for caller_id, line, col, target_id, is_dispatched in self._snapshot.rows(
            "SELECT s.caller_id, s.line, s.col, r.callee_id,"
            " r.via_id IS NOT NULL OR r.confidence = 'possible'"
            f" FROM {_EDGES} WHERE s.syntax = 'reference'"
        ):
            caller, target = self._chunks[caller_id], self._chunks[target_id]
            spans = self._checks.get(caller_id, ()) if target.kind == "class" else ()
            if any(start <= (line, col) < end for start, end in spans):
                continue
            self._used.add(target_id)
            if target_id in self._views and not caller.is_test:
                continue  # It is being given its route, and requests lead to it.
            if target.is_test or not caller.is_test:
                self._held.add(target_id)
            guard = self._holder(target) if is_dispatched else ()
            mask = EVERYTHING if target.kind == "class" else self.origins.running
            self._add(caller_id, line, self.origins.used(target), mask, guard)

    def _add_calls(self) -> None:
        origins = self.origins
        rows = self._snapshot.rows(
            f"""
            SELECT DISTINCT {_PLACE("s.line")}, r.callee_id, r.via_id,
                r.confidence = 'certain', r.reason, r.access = 'getattr'
            FROM {_EDGES} {_CALLER} WHERE s.syntax != 'reference'
            """
        )
        for caller_id, line, callee_id, via_id, is_certain, reason, access in rows:
            caller, callee = self._chunks[caller_id], self._chunks[callee_id]
            via = self._chunks[via_id] if via_id else callee
            target = via if via.kind == "class" else callee
            self._used.update((callee_id, via.id))
            mask = EVERYTHING
            guard: Node = ()
            if is_certain and target.kind == "class" and (target.is_test or not caller.is_test):
                self._constructed.add(target.id)
            elif is_certain or reason == "framework" or reason == "bare_name":
                pass
            elif target.kind == "method":
                guard = self._holder(target)
            elif reason != "direct" and not access and self._is_handed_over(caller, target, reason):
                mask = origins.importing  # The tests that hand it over are there already.
            for one in {callee, target}:
                self._add(caller_id, line, origins.used(one), mask, guard)

    def _is_handed_over(self, caller: Chunk, callee: Chunk, reason: str) -> bool:
        """Whether a call of a value can reach a definition only after a reference to that has."""
        is_wrapper = reason == "argument_flow" and self._snapshot.maker(caller) is not None
        if self._snapshot.conventions(callee).active_decorators(callee):
            return is_wrapper and caller.kind == "function"  # Else a decorator has registered it.
        return callee.id in self._held

    def _holder(self, member: Chunk) -> Node:
        return nodes.object_of(member.parent_id or 0) if member.kind == "method" else ()

    def _add_variables(self) -> None:
        snapshot = self._snapshot
        for user_id, line, variable_id, name in snapshot.rows(
            f"SELECT DISTINCT {_PLACE('u.line')}, u.variable_id, u.name FROM variable_uses u"
            " JOIN chunks c ON c.id = u.user_id WHERE u.access IN ('read', 'call')"
        ):
            self._add(user_id, line, nodes.read(variable_id) if variable_id else nodes.named(name))
        sql = "SELECT id, scope_id, name FROM variables WHERE kind != 'module'"
        for variable_id, scope_id, name in snapshot.rows(sql):
            self._flow.add(
                nodes.named(name), nodes.read(variable_id), guard=nodes.object_of(scope_id)
            )

    def _add_definitions(self) -> None:
        flow, heirs = self._flow, defaultdict(list)
        for class_id, base_id in self._snapshot.rows("SELECT class_id, base_id FROM bases"):
            heirs[base_id].append(class_id)
            if base_id:
                flow.add(nodes.object_of(class_id), nodes.object_of(base_id))
        stored = [one for one in self._stored if self._chunks[one].kind == "class"]
        for class_id in stored:
            stored += [one for one in heirs[class_id] if one not in self._stored]
            self._stored.update(heirs[class_id])
        derived = {one for listed in heirs.values() for one in listed}
        for chunk in self._chunks.values():
            if chunk.parent_id is None or chunk.kind == "lambda":
                continue
            parent, own = self._chunks[chunk.parent_id], self.origins.used(chunk)
            module = nodes.imported(self.origins.modules[chunk.file_id].id)
            kinds = self._triggers.get(chunk.id, set())
            if chunk.id in self._views or "hook" in kinds:
                flow.add(nodes.ANY_ROUTE, own)
            if parent.kind == "class":
                self._add_member(chunk, parent)
            elif parent.kind == "module" and not chunk.is_test:
                flow.add(nodes.named(chunk.name), own, guard=module)
            maker = self._snapshot.maker(chunk)
            maker_or_importer = nodes.runs(maker.id) if maker else module
            if self._is_registered(chunk, kinds, is_local=maker is not None) or (
                chunk.id in self._stored and chunk.kind == "class"
            ):
                flow.add(maker_or_importer, own, self.origins.running)
            elif chunk.id in derived and not (chunk.is_test or chunk.id in self._constructed):
                self._add_unconstructed(
                    chunk, maker_or_importer, has_heirs=bool(heirs.get(chunk.id))
                )

    def _add_member(self, member: Chunk, cls: Chunk) -> None:
        conventions, own = self._snapshot.conventions(member), self.origins.used(member)
        holder = nodes.object_of(cls.id)
        self._flow.add(nodes.named(member.name), own, guard=holder)
        if member.id in self._views or (member.is_test and conventions.is_test_case(member)):
            return
        if (
            member.kind == "class"
            or conventions.is_special(member)
            or conventions.is_duck_typed(member.name)
            or self._is_hook(member)
        ):
            self._flow.add(holder, own, self.origins.running)

    def _is_hook(self, member: Chunk) -> bool:
        conventions = self._snapshot.conventions(member)
        # A decorator that is only a wrapper hides no call, and the calls of the name are seen.
        if member.id in self._used and member.decorators:
            member = member._replace(decorator_lines=None)
        return not conventions.is_fixture(member) and bool(conventions.unseen_caller(member))

    def _is_registered(self, chunk: Chunk, kinds: set[str], *, is_local: bool) -> bool:
        """Whether something that is not seen may run it, once it has been defined."""
        conventions = self._snapshot.conventions(chunk)
        if kinds & _SEEN_TRIGGERS or chunk.id in self._views:
            return False
        if "signal" in kinds or "migration" in kinds:
            return True
        if chunk.kind == "method" or conventions.is_run_by_tests(chunk):
            return False
        is_handed_out = bool(kinds or conventions.active_decorators(chunk))
        return is_handed_out and (is_local or chunk.id not in self._used)

    def _add_unconstructed(self, cls: Chunk, defining: Node, *, has_heirs: bool) -> None:
        """A subclass that no code constructs by name is found in some other way."""
        if cls.id in self._views or any(
            one.id in self._triggers for one in self.origins.children[cls.id]
        ):
            return
        own, running = nodes.object_of(cls.id), self.origins.running
        if self._snapshot.conventions(cls).opaque_base(cls) or cls.id not in self._held:
            self._flow.add(nodes.effect("loads"), own, running)
        if cls.id not in self._held and not has_heirs:
            self._flow.add(defining, own, running)
