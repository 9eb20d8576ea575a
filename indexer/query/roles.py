"""Say why a definition that nothing calls exists.

Calling live code unused is the costly mistake, so whatever leaves room for doubt is `uncertain`.
"""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import translate
from typing import NamedTuple

from indexer.query.answers import Category
from indexer.query.hierarchy import Hierarchy
from indexer.query.hooks import active_decorators, is_special, opaque_base, outside_base_that_calls
from indexer.query.mentions import Mentions, packaged_entry_points
from indexer.query.pytest_ids import is_fixture, is_hook, is_named_as_test
from indexer.query.snapshot import Chunk, Snapshot

Role = tuple[Category, str]

# Functions that Sphinx looks for in its configuration file.
_TOOL_HOOKS = {("conf.py", "setup"), ("conf.py", "linkcode_resolve")}
_CALL_NAMED = "SELECT 1 FROM call_sites WHERE name = ? AND syntax = 'call' LIMIT 1"
_UNUSED: Role = "unused", "nothing calls it or refers to it"


class Usage(NamedTuple):
    called: set[int]
    called_by_script: set[int]  # From the top level of a script.
    referenced: dict[int, tuple[str, int]]  # The first path and line.


def is_script(chunk: Chunk) -> bool:
    return chunk.kind == "module" and (
        "main" in chunk.traits or f"/{chunk.path}".endswith("/__main__.py")
    )


class Roles:
    def __init__(self, snapshot: Snapshot, usage: Usage, patterns: Sequence[str]) -> None:
        self._snapshot = snapshot
        self._usage = usage
        self._hierarchy = Hierarchy(snapshot)
        self._configured = re.compile("|".join(map(translate, patterns)) or "(?!)")
        self._packaged = packaged_entry_points(snapshot)
        self._exported = {
            row_id for (row_id,) in snapshot.rows("SELECT definition_id FROM exports")
        }
        self._has_old_data = snapshot.value("SELECT 1 FROM files WHERE status = 'legacy'")
        sql = "SELECT DISTINCT name FROM call_sites WHERE unresolved IS NOT NULL"
        self._unresolved = {name for (name,) in snapshot.rows(sql)}

    def classify(self, chunks: list[Chunk]) -> dict[Chunk, Role]:
        """The role of each chunk that is an entry point."""
        roles = {chunk: role for chunk in chunks if (role := self._role(chunk))}
        unused = [chunk for chunk, role in roles.items() if role is _UNUSED]
        mentions = Mentions(self._snapshot, {chunk.name for chunk in unused})
        for chunk in unused:
            if why := mentions.of(chunk):
                roles[chunk] = "uncertain", why
        # A script's own `main` stands for it.
        with_main = {c.path for c in roles if c.id in self._usage.called_by_script}
        return {c: role for c, role in roles.items() if not is_script(c) or c.path not in with_main}

    def _role(self, chunk: Chunk) -> Role | None:
        parent = self._snapshot.parent(chunk)
        if parent is None:
            return ("script", "runs as a script") if is_script(chunk) else None
        if chunk.dotted_name in self._packaged:
            return "script", "declared in the project's packaging"
        if chunk.kind == "lambda" or chunk.id in self._usage.called:
            return None
        if chunk.id in self._usage.called_by_script:
            is_main = chunk.name == "main" or (chunk.kind == "function" and is_script(parent))
            return ("script", "called only from a script's top level") if is_main else None
        if chunk.kind == "class":
            return self._class_role(chunk, parent)
        if is_named_as_test(chunk) and chunk.is_test and parent.kind in ("module", "class"):
            return "test", "a test"
        if is_fixture(chunk) or (is_hook(chunk) and chunk.is_test):
            return "test", "a fixture or a test runner's hook"
        if self._is_configured(chunk):
            return "framework", "named by the entry-points setting"
        if (posixpath.basename(chunk.path), chunk.qualified_name) in _TOOL_HOOKS:
            return "framework", "called by the tool that reads this file"
        if is_special(chunk):
            return "framework", "called by Python"
        if parent.kind == "class":
            return self._method_role(chunk, parent)
        return self._handed_out(chunk) or self._public(chunk, parent) or self._doubt(chunk)

    def _class_role(self, cls: Chunk, parent: Chunk) -> Role | None:
        """A class is listed only as dead code, and not if a framework could find it by its base."""
        is_found_otherwise = (
            cls.id in self._usage.referenced
            or parent.kind == "class"
            or len(self._hierarchy.lineage(cls)) > 1
            or len(self._hierarchy.family(cls)) > 1
            or opaque_base(self._hierarchy, cls)
            or self._handed_out(cls)
            or self._public(cls, parent)
            or self._is_configured(cls)
            or any(
                member.id in self._usage.called
                or member.id in self._usage.called_by_script
                or member.id in self._usage.referenced
                or (cls.is_test and is_named_as_test(member))
                for member in self._snapshot.children(cls)
            )
        )
        return None if is_found_otherwise else self._doubt(cls)

    def _method_role(self, method: Chunk, cls: Chunk) -> Role | None:
        if "abstract" in method.traits or self._is_protocol(cls):
            return None  # A declaration, which never runs.
        # A mixin's method overrides whatever its subclasses also inherit.
        family = self._hierarchy.family(cls)
        for member in family:
            if base := outside_base_that_calls(self._hierarchy, member, method.name):
                return "framework", f"overrides or is looked up by {base}"
        if not method.name.startswith("_"):
            relatives = family + self._namesakes_above(method, cls)
            if owner := next((c for c in relatives if self._is_exported(c)), None):
                return "public", f"a method of the exported class {owner.qualified_name}"
        if role := self._handed_out(method):
            return role
        for member in family:
            if not method.name.startswith("__") and (base := opaque_base(self._hierarchy, member)):
                return "framework", f"may override a method of {base}"
        if above := self._namesakes_above(method, cls):
            return "uncertain", f"overrides {above[0].qualified_name}.{method.name}"
        for member in family[1:]:
            if any(child.name == method.name for child in self._snapshot.children(member)):
                return "uncertain", f"overridden by {member.qualified_name}.{method.name}"
        if cls.is_test and self._snapshot.value(_CALL_NAMED, method.name):
            return "uncertain", "calls bear its name, and a test's class may stand in for theirs"
        return self._doubt(method)

    def _handed_out(self, chunk: Chunk) -> Role | None:
        if decorators := active_decorators(chunk):
            return "framework", f"decorated with @{decorators[0]}"
        if place := self._usage.referenced.get(chunk.id):
            return "framework", f"used as a value at {place[0]}:{place[1]}"
        return None

    def _public(self, chunk: Chunk, parent: Chunk) -> Role | None:
        is_public = parent.kind == "module" and self._is_exported(chunk)
        return ("public", "exported by a package or by __all__") if is_public else None

    def _doubt(self, chunk: Chunk) -> Role:
        if chunk.name in self._unresolved:
            return "uncertain", "unresolved calls bear its name"
        if self._has_old_data:
            return "uncertain", "an old index misses too many calls to tell"
        return _UNUSED

    def _is_exported(self, chunk: Chunk) -> bool:
        in_package = chunk.path.endswith("/__init__.py") and not chunk.is_test
        is_top = chunk.qualified_name == chunk.name and not chunk.name.startswith("_")
        return chunk.id in self._exported or (in_package and is_top)

    def _is_configured(self, chunk: Chunk) -> bool:
        names = chunk.qualified_name, chunk.dotted_name, chunk.label, chunk.name
        return any(self._configured.match(name) for name in names)

    def _is_protocol(self, cls: Chunk) -> bool:
        sql = "SELECT 1 FROM bases WHERE class_id = ? AND outside_name LIKE 'typing%.Protocol'"
        return bool(self._snapshot.value(sql, cls.id))

    def _namesakes_above(self, method: Chunk, cls: Chunk) -> list[Chunk]:
        """The ancestors that define a method of the same name."""
        return [
            ancestor
            for ancestor in self._hierarchy.lineage(cls)[1:]
            if any(child.name == method.name for child in self._snapshot.children(ancestor))
        ]
