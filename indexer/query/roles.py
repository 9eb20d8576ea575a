"""Say why a definition that nothing calls exists.

Calling live code unused is the costly mistake, so whatever leaves room for doubt is `uncertain`.
"""

import re
from collections.abc import Sequence
from fnmatch import translate
from typing import NamedTuple

from indexer.languages.conventions import Role
from indexer.query.snapshot import Chunk, Snapshot

_CALL_NAMED = "SELECT 1 FROM call_sites WHERE name = ? AND syntax = 'call' LIMIT 1"
_UNUSED = Role("unused", "nothing calls it or refers to it")
_HOOKS = {
    "overrides": "overrides a method of",
    "named": "may be looked up by",
    "unread": "may override a method of",
}


class Place(NamedTuple):
    path: str
    line: int


class Usage(NamedTuple):
    called: set[int]
    called_by_script: set[int]  # From the top level of a script.
    referenced: dict[int, Place]  # The first use as a value.


def is_script(snapshot: Snapshot, chunk: Chunk) -> bool:
    return chunk.kind == "module" and snapshot.conventions(chunk).is_script(chunk)


class Roles:
    def __init__(self, snapshot: Snapshot, usage: Usage, patterns: Sequence[str]) -> None:
        self._snapshot = snapshot
        self._usage = usage
        self._hierarchy = snapshot.hierarchy
        self._configured = re.compile("|".join(map(translate, patterns)) or "(?!)")
        self._exported = set(snapshot.column("SELECT definition_id FROM exports"))
        self._has_old_data = snapshot.value("SELECT 1 FROM files WHERE status = 'legacy'")
        sql = "SELECT DISTINCT name FROM call_sites WHERE unresolved != 'unknown_route'"
        self._unresolved = set(snapshot.column(sql))

    def classify(self, chunks: list[Chunk]) -> dict[Chunk, Role]:
        """The role of each chunk that is an entry point."""
        roles = {chunk: role for chunk in chunks if (role := self._role(chunk))}
        unused = [chunk for chunk, role in roles.items() if role is _UNUSED]
        for language in {chunk.language for chunk in unused}:
            own = [chunk for chunk in unused if chunk.language == language]
            mentions = self._snapshot.conventions_of(language).mentions(own, self._paths(language))
            roles |= {chunk: Role("uncertain", why) for chunk, why in mentions.items()}
        # A script's own `main` stands for it.
        with_main = {c.path for c in roles if c.id in self._usage.called_by_script}
        return {
            c: role
            for c, role in roles.items()
            if not is_script(self._snapshot, c) or c.path not in with_main
        }

    def _paths(self, language: str) -> list[str]:
        return self._snapshot.column(
            "SELECT path FROM files"
            " WHERE language = ? AND status != 'skipped' AND (? OR NOT is_test) ORDER BY path",
            language,
            self._snapshot.tests,
        )

    def _role(self, chunk: Chunk) -> Role | None:
        parent = self._snapshot.parent(chunk)
        if parent is None:
            return Role("script", "runs as a script") if is_script(self._snapshot, chunk) else None
        conventions = self._snapshot.conventions(chunk)
        if role := conventions.declared_role(chunk):
            return role
        if chunk.kind == "lambda" or chunk.id in self._usage.called:
            return None
        if chunk.id in self._usage.called_by_script:
            is_main = chunk.name == "main" or (
                chunk.kind == "function" and is_script(self._snapshot, parent)
            )
            return Role("script", "called only from a script's top level") if is_main else None
        if chunk.kind == "class":
            return self._class_role(chunk, parent)
        role = conventions.role(chunk)
        if self._is_configured(chunk) and not (role and role.category == "test"):
            return Role("framework", "named by the entry-points setting")
        if role:
            return role
        if parent.kind == "class":
            return self._method_role(chunk, parent)
        return self._handed_out(chunk) or self._public(chunk, parent) or self._doubt(chunk)

    def _class_role(self, cls: Chunk, parent: Chunk) -> Role | None:
        """A class with no role is listed only as dead code, and only if nothing can find it."""
        conventions = self._snapshot.conventions(cls)
        if role := conventions.role(cls):
            return role
        is_found_otherwise = (
            cls.id in self._usage.referenced
            or parent.kind == "class"
            or len(self._hierarchy.lineage(cls)) > 1
            or len(self._hierarchy.family(cls)) > 1
            or conventions.opaque_base(cls)
            or self._handed_out(cls)
            or self._public(cls, parent)
            or self._is_configured(cls)
            or any(
                member.id in self._usage.called
                or member.id in self._usage.called_by_script
                or member.id in self._usage.referenced
                or (cls.is_test and conventions.is_test_case(member))
                for member in self._snapshot.children(cls)
            )
        )
        return None if is_found_otherwise else self._doubt(cls)

    def _method_role(self, method: Chunk, cls: Chunk) -> Role | None:
        conventions = self._snapshot.conventions(method)
        if conventions.is_declaration(method, cls):
            return None
        # A mixin's method overrides whatever its subclasses also inherit.
        family = self._hierarchy.family(cls)
        for member in family:
            if base := conventions.outside_base_that_calls(member, method.name):
                return Role("framework", f"overrides or is looked up by {base}")
        ancestors = self._hierarchy.lineage(cls)[1:]
        if not conventions.is_private(method):
            relatives = family + [one for one in ancestors if self._namesake(method, one)]
            if owner := next((c for c in relatives if self._is_exported(c)), None):
                return Role("public", f"a method of the exported class {owner.qualified_name}")
        if role := self._handed_out(method):
            return role
        if conventions.can_override(method) and (hook := conventions.hook(method, cls)):
            return Role("framework", f"{_HOOKS[hook.grounds]} {hook.base}")
        for verb, classes in ("overrides", ancestors), ("overridden by", family[1:]):
            for other in classes:
                if namesake := self._namesake(method, other):
                    return Role("uncertain", f"{verb} {namesake.qualified_name}")
        if cls.is_test and self._snapshot.value(_CALL_NAMED, method.name):
            return Role(
                "uncertain", "calls bear its name, and a test's class may stand in for theirs"
            )
        return self._doubt(method)

    def _handed_out(self, chunk: Chunk) -> Role | None:
        if decorators := self._snapshot.conventions(chunk).active_decorators(chunk):
            return Role("framework", f"decorated with @{decorators[0]}")
        if place := self._usage.referenced.get(chunk.id):
            return Role("framework", f"used as a value at {place.path}:{place.line}")
        return None

    def _public(self, chunk: Chunk, parent: Chunk) -> Role | None:
        is_public = parent.kind == "module" and self._is_exported(chunk)
        return Role("public", self._snapshot.conventions(chunk).why_exported) if is_public else None

    def _doubt(self, chunk: Chunk) -> Role:
        if chunk.name in self._unresolved:
            return Role("uncertain", "unresolved calls bear its name")
        if self._has_old_data:
            return Role("uncertain", "an old index misses too many calls to tell")
        return _UNUSED

    def _is_exported(self, chunk: Chunk) -> bool:
        conventions = self._snapshot.conventions(chunk)
        return chunk.id in self._exported or conventions.is_exported_by_place(chunk)

    def _is_configured(self, chunk: Chunk) -> bool:
        full_name = self._snapshot.conventions(chunk).full_name(chunk)
        names = chunk.qualified_name, full_name, chunk.label, chunk.name
        return any(self._configured.match(name) for name in names)

    def _namesake(self, method: Chunk, cls: Chunk) -> Chunk | None:
        """The class's own member that has the method's name."""
        return next((one for one in self._snapshot.children(cls) if one.name == method.name), None)
