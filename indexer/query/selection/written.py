"""Lead tests along what the index holds: imports, references, calls and uses of variables."""

from functools import cache

from indexer.languages.conventions import Chunk
from indexer.query.selection import nodes
from indexer.query.selection.flow import EVERYTHING, IMPORTING, RUNNING
from indexer.query.selection.graph import CALLER, EDGES, Graph, Places
from indexer.query.selection.nodes import Node


def add_imports(graph: Graph) -> None:
    snapshot, flow, modules = graph.snapshot, graph.flow, graph.origins.modules
    by_product = set()  # The files that code other than tests imports, outside any function.
    for scope_id, line, file_id, time in snapshot.rows(
        "SELECT DISTINCT scope_id, line, imported_id, runs FROM imports"
        " WHERE imported_id IS NOT NULL AND runs != 'typing'"
    ):
        if module := modules.get(file_id):
            graph.add(scope_id, line, nodes.imported(module.id))
            if time == "on_import" and not graph.chunks[scope_id].is_test:
                by_product.add(file_id)
    by_path = {module.path: module for module in modules.values()}
    for module in modules.values():
        conventions, own = snapshot.conventions(module), nodes.imported(module.id)
        for above in filter(by_path.__contains__, conventions.imported_first(module.path)):
            flow.add(own, nodes.imported(by_path[above].id))
        # Nothing says which module is loaded by a computed name, or run in a child process.
        if conventions.is_script(module):
            flow.add(nodes.effect("spawns"), nodes.runs(module.id))
            flow.add(nodes.runs(module.id), own)
        if not module.is_test and conventions.is_importable(module):
            flow.add(nodes.effect("loads"), own)
        is_found = not (
            module.is_test or module.file_id in by_product or conventions.is_script(module)
        )
        if is_found and conventions.is_found_by_framework(module):
            flow.add(nodes.START, own)


def add_references(graph: Graph) -> None:
    """A test that comes by a function may run it, and may construct a class likewise."""

    @cache
    def is_plain(chunk: Chunk) -> bool:
        """Whether only a call runs or constructs it, and no outside code that has its name."""
        conventions = graph.snapshot.conventions(chunk)
        is_made = chunk.id in graph.constructed or chunk.id in graph.heirs
        return not conventions.active_decorators(chunk) and (
            chunk.kind != "class" or (is_made and not conventions.opaque_base(chunk))
        )

    for caller_id, line, col, target_id, position, is_certain, is_dispatched in graph.snapshot.rows(
        "SELECT s.caller_id, s.line, s.col, r.callee_id, r.access, r.confidence = 'certain',"
        f" r.via_id IS NOT NULL OR r.confidence = 'possible' FROM {EDGES}"
        " WHERE s.syntax = 'reference'"
    ):
        caller, target = graph.chunks[caller_id], graph.chunks[target_id]
        is_class = target.kind == "class"
        if is_class and any(a <= (line, col) < b for a, b in graph.checks.get(caller_id, ())):
            continue
        graph.referred_to.add(target_id)
        if is_class and position == "annotation":
            if is_plain(target) or not _may_be_read(graph, caller, line):
                continue
        elif position == "receiver" and is_plain(target):
            if is_class:
                graph.add(caller_id, line, nodes.class_itself(target_id))
            continue
        if target_id in graph.views and not caller.is_test:
            continue  # It is being given its route, and requests lead to it.
        if target.is_test or not caller.is_test:
            graph.held.add(target_id)
        guard = graph.holders(target) if is_dispatched else ()
        if not (guard or is_certain):
            guard = _guard_of(graph, target, "")
        mask = EVERYTHING if is_class else RUNNING
        graph.add(caller_id, line, graph.origins.used(target), mask, guard)


def _may_be_read(graph: Graph, scope: Chunk, line: int) -> bool:
    """Whether a framework may read an annotation, as those of fields and of dependencies are."""
    if scope.kind not in ("module", "class"):
        return bool(graph.snapshot.header_at(scope, line))
    header = graph.snapshot.header_at(scope, line)
    if not header or header.kind != "method":
        return True
    conventions = graph.snapshot.conventions(header)
    return conventions.is_special(header) or bool(conventions.active_decorators(header))


def add_calls(graph: Graph, edges: str = EDGES) -> None:
    for places, (callee_id, via_id, is_certain, reason, is_fetched) in graph.places_by(
        "r.callee_id, r.via_id, r.confidence = 'certain', r.reason, r.access IS 'getattr'",
        "s.line",
        f"{edges} {CALLER} WHERE s.syntax != 'reference'",
    ):
        callee = graph.chunks[callee_id]
        via = graph.chunks[via_id] if via_id else callee
        target = via if via.kind == "class" else callee
        graph.called.update((callee_id, via.id))
        guard: Node = ()
        handing = Places([], [])
        if not is_certain and reason not in ("framework", "bare_name"):
            guard = graph.holders(target) or _guard_of(graph, target, reason)
            if target.kind != "method" and reason != "direct" and not is_fetched:
                handing, places = _split_by_handing_over(graph, places, target, reason)
        for node in {graph.origins.used(callee), graph.origins.used(target)}:
            graph.add_all(places, node, EVERYTHING, guard)
            # The tests that hand it over are there already.
            graph.add_all(handing, node, IMPORTING, guard)


def _guard_of(graph: Graph, callee: Chunk, reason: str) -> Node:
    """A closure runs only once it is made, and one test file's callback not for another's tests."""
    if callee.kind == "class" and callee.is_test and reason == "interface_implementation":
        return nodes.class_itself(callee.id)
    if maker := graph.snapshot.maker(callee):
        return nodes.made_by(maker.id)
    return graph.importers(callee) if callee.is_test and reason == "argument_flow" else ()


def _split_by_handing_over(
    graph: Graph, places: Places, callee: Chunk, reason: str
) -> tuple[Places, Places]:
    """The calls of a value that reach a definition only after a reference has, and the others."""
    nowhere = Places([], [])
    if not graph.snapshot.conventions(callee).active_decorators(callee):
        return (places, nowhere) if callee.id in graph.held else (nowhere, places)
    if reason != "argument_flow":
        return nowhere, places
    # Unless the caller is its wrapper, a decorator has registered it.
    callers = (graph.chunks[one] for one in places.functions)
    wrappers = {one.id for one in callers if one.kind == "function" and graph.snapshot.maker(one)}
    others = [one for one in places.functions if one not in wrappers]
    return Places(list(wrappers), []), Places(others, places.lines)


def add_variables(graph: Graph) -> None:
    for places, (variable_id, name) in graph.places_by(
        "u.variable_id, u.name",
        "u.line",
        "variable_uses u JOIN chunks c ON c.id = u.user_id WHERE u.access IN ('read', 'call')",
    ):
        graph.add_all(places, nodes.read(variable_id) if variable_id else nodes.named(name))
    for variable_id, scope_id, name in graph.snapshot.rows(
        "SELECT id, scope_id, name FROM variables WHERE kind != 'module'"
    ):
        own, holders = nodes.read(variable_id), nodes.class_itself(scope_id)
        graph.flow.add(nodes.named(name), own, guard=holders)
        graph.flow.add(nodes.any_member(scope_id), own, guard=holders)
