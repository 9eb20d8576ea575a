"""Say why a definition exists, if not for the code that calls it.

Calling live code unused is the costly mistake, so whatever leaves room for doubt is `uncertain`.
"""

import re
from collections.abc import Container, Iterator, Sequence
from fnmatch import translate

from indexer.languages.conventions import Role
from indexer.query.coverage.seen import seen_to_run
from indexer.query.dead.calls import Calls
from indexer.query.dead.projects import ProjectKinds
from indexer.query.dead.uses import Constant, Uses
from indexer.query.families import name_list
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.sources import Sources

_CALL_NAMED = """
    SELECT 1 FROM call_sites s CROSS JOIN files f ON f.id = s.file_id
    WHERE name = ? AND syntax = 'call' AND f.language IN {} LIMIT 1
"""
_IMPORTERS = """
    SELECT DISTINCT f.path FROM variable_uses u JOIN files f ON f.id = u.file_id
    WHERE u.variable_id = ? AND u.access = 'import'
"""
_HOOKS = {
    "overrides": "overrides a method of",
    "named": "may be looked up by",
    "unread": "may override a method of",
}
_CONFIGURED = Role("framework", "named by the entry-points setting")
_KEPT = Role("framework", "marked `indexer: keep`")
# It is alive with its owner, and is no entry point.
PART_OF_OWNER = Role("framework", "part of its owner")


def is_script(snapshot: Snapshot, chunk: Chunk) -> bool:
    return chunk.kind == "module" and snapshot.conventions(chunk).is_script(chunk)


class Roles:
    def __init__(
        self,
        snapshot: Snapshot,
        uses: Uses,
        calls: Calls,
        projects: ProjectKinds,
        patterns: Sequence[str],
        triggered: Container[int],
    ) -> None:
        self._snapshot, self._uses, self._projects = snapshot, uses, projects
        self._calls, self._triggered = calls, triggered
        self._hierarchy = snapshot.hierarchy
        self._sources = Sources(snapshot)
        self._configured = re.compile("|".join(map(translate, patterns))) if patterns else None
        self._exported = set(snapshot.column("SELECT definition_id FROM exports"))
        self._has_old_data = snapshot.value("SELECT 1 FROM files WHERE status = 'legacy'")
        seen = seen_to_run(snapshot) if snapshot.has_newer_tables else ()
        self._seen = set(map(uses.symbol_of.get, seen))
        self._collected: set[int] = set()
        self._own: dict[int, Role | None] = {}
        self._by_place: dict[int, Role | None] = {}

    def listed(self, chunk: Chunk, doubt: Role | None) -> Role | None:
        """The role of a live chunk, if it is an entry point. `doubt` is what keeps it alive."""
        parent = self._snapshot.parent(chunk)
        if parent is None:
            return Role("script", "runs as a script") if is_script(self._snapshot, chunk) else None
        conventions = self._snapshot.conventions(chunk)
        if role := conventions.declared_role(chunk):
            return role
        if not conventions.can_be_dead(chunk):
            return conventions.role(chunk)
        # No branch below gives such a class a role, and to read each one's callers is slow.
        if chunk.kind == "class" and not (doubt or self._own_role(chunk) or chunk.name == "main"):
            return None
        callers = self._calls.callers(chunk.id)
        if callers == "others":
            return doubt
        if callers == "scripts":
            is_main = chunk.name == "main" or (
                chunk.kind == "function" and is_script(self._snapshot, parent)
            )
            return Role("script", "called only from a script's top level") if is_main else None
        if chunk.kind == "class":
            return conventions.role(chunk) or doubt
        own = self._own_role(chunk)
        role = own or self._role_by_place(chunk, parent)
        is_open = role is None or (own is None and role.category == "uncertain")
        if is_open and doubt is None and (place := self._calls.first_reference(chunk.id)):
            return Role("framework", f"used as a value at {place.path}:{place.line}")
        role = role or doubt or self._last_resort(chunk, parent)
        if role is PART_OF_OWNER or (role is None and self._holds_definitions(chunk)):
            return None
        return role or Role("uncertain", "only less sure calls reach it")

    def is_root(self, chunk: Chunk) -> bool:
        """Whether it is alive whatever becomes of its owner, which it then keeps alive."""
        conventions = self._snapshot.conventions(chunk)
        role = self._own_role(chunk)
        return bool(
            chunk.id in self._triggered
            or chunk.id in self._seen
            or (role and not conventions.is_special(chunk))
            or conventions.declared_role(chunk)
            or (chunk.kind == "method" and self._has_marker(chunk))
        )

    def if_owner_is_alive(self, node: int) -> Role | None:
        """Why a node is alive although no live code uses it."""
        if node < 0:
            return self._constant_role(self._uses.constants[node])
        chunk = self._uses.symbols[node]
        parent = self._snapshot.parent(chunk)
        assert parent is not None
        return (
            self._own_role(chunk)
            or self._role_by_place(chunk, parent)
            or self._last_resort(chunk, parent)
        )

    def may_be_public(self, scope: Chunk, name: str) -> bool:
        is_private = self._snapshot.conventions(scope).is_private(name)
        is_local = scope.kind not in ("module", "class")
        return self._is_library(scope) and not (is_private or is_local or scope.is_test)

    def namesakes(self, chunk: Chunk) -> Iterator[tuple[Chunk, str]]:
        """The methods that a method overrides or is overridden by. Outside code may call either."""
        cls = self._snapshot.parent(chunk)
        if cls is None or chunk.kind != "method" or self._own_role(chunk):
            return
        ancestors, heirs = self._hierarchy.lineage(cls)[1:], self._hierarchy.family(cls)[1:]
        for verb, classes in ("overrides", ancestors), ("overridden by", heirs):
            for other in classes:
                if namesake := self._namesake(chunk, other):
                    yield namesake, f"{verb} {namesake.qualified_name}"

    def collected(self, chunks: list[Chunk]) -> set[int]:
        """Those that a runner calls although they lie in no test file, as imported tests do."""
        chunks = [chunk for chunk in chunks if self._snapshot.maker(chunk) is None]
        for language in {chunk.language for chunk in chunks} if self._snapshot.tests else ():
            own = [chunk for chunk in chunks if chunk.language == language]
            for test in self._snapshot.conventions_of(language).tests_starting_in(own):
                # A test that is only suspected may start anywhere in its file.
                names = test.id.split("::")[1:-1]  # Those of its classes.
                starts = (
                    one
                    for one in test.starts
                    if test.is_sure or test.id.endswith(one.name) or one.name in names
                )
                self._collected.update(self._uses.symbol_of.get(one.id, 0) for one in starts)
        self._collected &= {chunk.id for chunk in chunks}
        return self._collected

    def _own_role(self, chunk: Chunk) -> Role | None:
        if chunk.id not in self._own:
            conventions = self._snapshot.conventions(chunk)
            role = conventions.role(chunk)
            if self._configured and not (role and role.category == "test"):
                names = chunk.qualified_name, conventions.full_name(chunk), chunk.label, chunk.name
                role = _CONFIGURED if any(map(self._configured.match, names)) else role
            self._own[chunk.id] = role
        return self._own[chunk.id]

    def _role_by_place(self, chunk: Chunk, parent: Chunk) -> Role | None:
        if chunk.id not in self._by_place:
            find = self._method_role if chunk.kind == "method" else self._definition_role
            conventions = self._snapshot.conventions(chunk)
            role = find(chunk, parent) if conventions.can_be_dead(chunk) else PART_OF_OWNER
            if role is None and self._is_library(chunk):
                role = conventions.public_role(chunk)
            self._by_place[chunk.id] = role
        return self._by_place[chunk.id]

    def _definition_role(self, chunk: Chunk, parent: Chunk) -> Role | None:
        conventions = self._snapshot.conventions(chunk)
        if parent.kind == "class" or conventions.only_declares(chunk.path):
            return PART_OF_OWNER
        if role := self._decorated(chunk):
            return role
        if parent.kind == "module" and self._is_exported(chunk):
            return Role("public", conventions.why_exported)
        if chunk.kind == "class" and (why := conventions.unseen_finder(chunk)):
            return Role("framework", why)
        return None

    def _method_role(self, method: Chunk, cls: Chunk) -> Role | None:
        conventions = self._snapshot.conventions(method)
        if conventions.is_declaration(method, cls) or conventions.only_declares(method.path):
            return PART_OF_OWNER
        # A mixin's method overrides whatever its subclasses also inherit.
        family = self._hierarchy.family(cls)
        if conventions.is_run_by_tests(method) and any(one.is_test for one in family):
            return Role("test", "inherited by a test's class")
        if base := conventions.outside_base_that_calls(cls, method.name):
            return Role("framework", f"overrides or is looked up by {base}")
        if not conventions.is_private(method.name):
            ancestors = self._hierarchy.lineage(cls)[1:]
            relatives = family + [one for one in ancestors if self._namesake(method, one)]
            if owner := next((c for c in relatives if self._is_exported(c)), None):
                return Role("public", f"a method of the exported class {owner.qualified_name}")
        if role := self._decorated(method):
            return role
        if conventions.can_override(method) and (hook := conventions.hook(method, cls)):
            return Role("framework", f"{_HOOKS[hook.grounds]} {hook.base}")
        return None

    def _last_resort(self, chunk: Chunk, parent: Chunk) -> Role | None:
        conventions = self._snapshot.conventions(chunk)
        if chunk.id in self._collected:
            return Role("test", "run by a test runner")
        if self._has_marker(chunk) or (parent.kind == "class" and self._has_marker(parent)):
            return _KEPT
        if chunk.id in self._seen:
            return Role("framework", "seen to run in the imported coverage data")
        if self._has_old_data:
            return Role("uncertain", "an old index misses too many calls to tell")
        if why := conventions.doubt(chunk):
            return Role("uncertain", why)
        if chunk.kind != "method":
            return None
        sql = _CALL_NAMED.format(name_list(self._snapshot.families.of(chunk.language)))
        if chunk.is_test and self._snapshot.value(sql, chunk.name):
            why = "calls bear its name, and a test's class may stand in for theirs"
            return Role("uncertain", why)
        if conventions.is_looked_up(chunk.name):
            return Role("uncertain", "outside code calls this name on objects that it is handed")
        is_on_object = {"staticmethod", "classmethod"}.isdisjoint(chunk.traits)
        is_offered = is_on_object and not conventions.is_private(chunk.name)
        holder = self._unseen_holder(parent) if is_offered else None
        return Role("uncertain", holder) if holder else None

    def _unseen_holder(self, cls: Chunk) -> str | None:
        """Why outside code may have a class's objects, and call whichever methods it knows."""
        conventions = self._snapshot.conventions(cls)
        family = self._hierarchy.family(cls)
        for one in self._hierarchy.lineage(cls) + family:
            if decorators := conventions.active_decorators(one):
                return f"{one.name} is handed to @{decorators[0]}"
        # A base's hooks are known, so this is only for a class that has none, as middleware does.
        bases = self._hierarchy.outside_bases_of_family(cls)
        is_made = any(self._calls.is_constructed(one.id) for one in family)
        if is_made or not conventions.sees_construction or any(map(conventions.has_members, bases)):
            return None
        return "no code constructs its class by name"

    def _constant_role(self, constant: Constant) -> Role | None:
        variable, module = constant.variable, constant.variable.scope
        conventions = self._snapshot.conventions(module)
        full_name = f"{module.module}{conventions.separators[0]}{variable.name}"
        names = variable.name, full_name, variable.label
        if self._configured and any(map(self._configured.match, names)):
            return _CONFIGURED
        if self._is_library(module):
            importers = self._snapshot.column(_IMPORTERS, variable.id)
            if any(conventions.exports(path, variable.name) for path in (module.path, *importers)):
                return Role("public", conventions.why_exported)
        if self._has_old_data or conventions.only_declares(module.path):
            return PART_OF_OWNER
        lines = self._sources.lines(module.path)
        for first, _ in constant.spans:
            line = "".join(lines[first - 1 : first])
            if self._is_marked(module, line):
                return _KEPT
            if not conventions.is_plain_assignment(line, variable.name):
                return PART_OF_OWNER
        return None

    def _has_marker(self, chunk: Chunk) -> bool:
        """Whether `indexer: keep` stands on its first line, or on any down to that of its name."""
        lines = self._sources.lines(chunk.path)
        conventions = self._snapshot.conventions(chunk)
        for part in self._uses.parts[self._uses.symbol_of[chunk.id]]:
            for line in lines[part.start_line - 1 : part.end_line]:
                if self._is_marked(part, line):
                    return True
                if not part.decorators or conventions.starts_definition(line):
                    break
        return False

    def _is_marked(self, chunk: Chunk, line: str) -> bool:
        found = re.search(r"\bindexer: ?keep\b", line)
        starts = self._snapshot.conventions(chunk).comment_starts
        return found is not None and any(start in line[: found.start()] for start in starts)

    def _holds_definitions(self, chunk: Chunk) -> bool:
        return bool(self._snapshot.children(chunk))

    def _decorated(self, chunk: Chunk) -> Role | None:
        for part in self._uses.parts[chunk.id]:
            if decorators := self._snapshot.conventions(part).active_decorators(part):
                return Role("framework", f"decorated with @{decorators[0]}")
        return None

    def _is_library(self, chunk: Chunk) -> bool:
        return self._projects.of(chunk.path).kind == "library"

    def _is_exported(self, chunk: Chunk) -> bool:
        is_top_level = chunk.qualified_name == chunk.name
        return self._is_library(chunk) and (
            chunk.id in self._exported
            or (is_top_level and self._snapshot.conventions(chunk).exports(chunk.path, chunk.name))
        )

    def _namesake(self, method: Chunk, cls: Chunk) -> Chunk | None:
        """The class's own member that has the method's name."""
        return next((one for one in self._snapshot.children(cls) if one.name == method.name), None)
