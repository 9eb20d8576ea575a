"""Lead tests to the definitions that may run with no call in the index that says so."""

from indexer.languages.conventions import Chunk
from indexer.query.selection import nodes
from indexer.query.selection.flow import RUNNING
from indexer.query.selection.graph import CALLER, EDGES, Graph
from indexer.query.selection.origins import WRAPS

# The index knows the calls of these, unlike those of a signal, which outside code may send.
_SEEN_TRIGGERS = frozenset(("route", "task"))


def add_definitions(graph: Graph) -> None:
    flow = graph.flow
    add_inheritance(graph)
    for maker in set(filter(None, map(graph.snapshot.maker, graph.chunks.values()))):
        flow.add(nodes.runs(maker.id), nodes.made_by(maker.id))
    uncalled = _uncalled_by_decorator(graph)
    for chunk in graph.chunks.values():
        if chunk.parent_id is None or chunk.kind == "lambda":
            continue
        parent, own = graph.chunks[chunk.parent_id], graph.origins.used(chunk)
        if chunk.id in graph.views or "hook" in graph.triggers.get(chunk.id, ()):
            flow.add(nodes.ANY_ROUTE, own)
        if parent.kind == "class":
            _add_member(graph, chunk, parent)
        elif parent.kind == "module" and not chunk.is_test:
            flow.add(nodes.named(chunk.name), own, guard=graph.importers(chunk))
            if not graph.is_used(chunk) and chunk.kind == "function":
                flow.add(nodes.effect("lists"), own, RUNNING, graph.importers(chunk))
        is_stored = chunk.kind == "class" and chunk.id in graph.stored
        if is_stored or _is_registered(graph, chunk, uncalled):
            flow.add(graph.definers(chunk), own, RUNNING)
    _add_unconstructed(graph)
    _add_namesakes(graph)


def add_inheritance(graph: Graph) -> None:
    for cls in (one for one in graph.chunks.values() if one.kind == "class"):
        graph.flow.add(nodes.object_of(cls.id), nodes.class_itself(cls.id))
    for base_id, heirs in graph.heirs.items():
        for node in (nodes.object_of, nodes.class_itself) if base_id else ():
            for heir in heirs:
                graph.flow.add(node(heir), node(base_id or 0))
    pending = list(graph.stored)
    for class_id in pending:
        pending += [one for one in graph.heirs.get(class_id, ()) if one not in graph.stored]
        graph.stored.update(graph.heirs.get(class_id, ()))


def _add_member(graph: Graph, member: Chunk, cls: Chunk) -> None:
    conventions, own = graph.snapshot.conventions(member), graph.origins.used(member)
    flow, objects = graph.flow, nodes.object_of(cls.id)
    holders = graph.holders(member) or nodes.class_itself(cls.id)
    flow.add(nodes.named(member.name), own, guard=holders)
    if member.is_test and conventions.is_test_case(member):
        return
    flow.add(nodes.any_member(cls.id), own, guard=holders)
    if not graph.is_used(member):
        flow.add(nodes.effect("lists"), own, RUNNING, nodes.class_itself(cls.id))
    if "property" in member.traits:
        flow.add(nodes.effect("fetches"), own, guard=objects)
    if member.id not in graph.views and (
        member.kind == "class"
        or conventions.is_special(member)
        or conventions.is_duck_typed(member.name)
        or _is_hook(graph, member)
        or (not graph.is_used(member) and _is_handed_out(graph, cls))
    ):
        flow.add(objects, own, RUNNING)


def _is_hook(graph: Graph, member: Chunk) -> bool:
    conventions = graph.snapshot.conventions(member)
    # A decorator that is only a wrapper hides no call, and the calls of the name are seen.
    if graph.is_used(member) and member.decorators:
        member = member._replace(decorator_lines=None)
    return not conventions.is_fixture(member) and conventions.is_called_from_outside(member)


def _is_handed_out(graph: Graph, cls: Chunk) -> bool:
    """A decorator that is given a class may call methods of its own choosing."""
    decorators = graph.snapshot.conventions(cls).active_decorators
    return not cls.is_test and any(map(decorators, graph.snapshot.hierarchy.lineage(cls)))


def _is_registered(graph: Graph, chunk: Chunk, uncalled: set[Chunk]) -> bool:
    """Whether a framework or a decorator may keep it as it is defined, and run it unseen."""
    conventions, kinds = graph.snapshot.conventions(chunk), graph.triggers.get(chunk.id, set())
    if chunk.id in graph.views:
        return False
    if chunk.kind == "function" and not chunk.is_test and chunk in uncalled:
        return True
    if kinds & _SEEN_TRIGGERS:
        return False
    if "signal" in kinds or "migration" in kinds:
        return True
    if chunk.kind == "method" or conventions.is_run_by_tests(chunk):
        return False
    is_handed_out = bool(kinds or conventions.active_decorators(chunk))
    if graph.snapshot.maker(chunk):
        return is_handed_out or (chunk.is_test and not graph.is_used(chunk))
    return is_handed_out and not graph.is_used(chunk)


def _uncalled_by_decorator(graph: Graph) -> set[Chunk]:
    """What one of the workspace's decorators is given, and is not seen to wrap or call."""
    snapshot = graph.snapshot
    sql = "SELECT callee_id FROM resolutions WHERE reason NOT IN ('direct', 'function_reference')"
    called = set(snapshot.column(sql))
    places = snapshot.rows(
        f"SELECT DISTINCT s.caller_id, s.line FROM {EDGES} WHERE s.syntax = 'decorator'"
        f" AND NOT {WRAPS}"
    )
    decorated = (snapshot.header_at(graph.chunks[scope], line) for scope, line in places)
    return {one for one in decorated if one and one.id not in called}


def _add_unconstructed(graph: Graph) -> None:
    """A subclass that no code constructs by name is found in some other way."""
    flow = graph.flow
    # The places at which to define a class runs code, such as a metaclass's.
    announced = graph.snapshot.rows(
        f"SELECT DISTINCT s.caller_id, s.line FROM {EDGES} WHERE s.syntax = 'operator'"
    )
    registering = {graph.snapshot.header_at(graph.chunks[scope], line) for scope, line in announced}
    for class_id in {one for heirs in graph.heirs.values() for one in heirs}:
        cls, own = graph.chunks[class_id], nodes.object_of(class_id)
        has_trigger = any(one.id in graph.triggers for one in graph.snapshot.children(cls))
        if cls.is_test or has_trigger or class_id in graph.constructed or class_id in graph.views:
            continue
        has_outside_base = graph.snapshot.conventions(cls).opaque_base(cls)
        is_held = class_id in graph.held
        if has_outside_base or not is_held:
            flow.add(nodes.effect("loads"), own, RUNNING)
        flow.add(nodes.effect("lists"), own, RUNNING, graph.definers(cls))
        if (has_outside_base or cls in registering) and not (is_held or class_id in graph.heirs):
            flow.add(graph.definers(cls), own, RUNNING)


def _add_namesakes(graph: Graph) -> None:
    """An annotation may mislead: it hides a test's fake, and a method that nothing else calls."""
    hidden: dict[str, list[Chunk]] = {}
    for chunk in graph.chunks.values():
        if chunk.kind == "method" and (chunk.is_test or not graph.is_used(chunk)):
            hidden.setdefault(chunk.name, []).append(chunk)
    for name, methods in hidden.items():
        for method in methods:
            graph.flow.add(nodes.called(name), nodes.runs(method.id), guard=graph.holders(method))
    unsure = "r.evidence = 'annotation' OR r.confidence != 'certain'"
    has_unsure = f"EXISTS (SELECT 1 FROM resolutions r WHERE r.site_id = s.id AND ({unsure}))"
    source = f"call_sites s {CALLER} WHERE {has_unsure}"
    for places, (name,) in graph.places_by("+s.name", "s.line", source):
        if name in hidden:
            graph.add_all(places, nodes.called(name))
