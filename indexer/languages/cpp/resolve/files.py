"""One file's way through the rounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from posixpath import basename
from typing import cast

from msgspec.structs import replace

from indexer.graph.rows import BaseRow, ChunkRow, DeclarationRow, ImportRow, Resolved
from indexer.incremental.channels import Contribution
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts.entries import Facts
from indexer.languages.cpp.facts.written import joined
from indexer.languages.cpp.paths import is_header
from indexer.languages.faults import Faults

from . import code
from .bindings import extensions
from .bodies import flows
from .bodies.body import File
from .bodies.sites import FileSites
from .model import channels
from .model.channels import Class, Function, member_name, qualified_name, symbol_of
from .model.layout import file_name_key
from .model.world import MISSING, World, declared
from .names import classes
from .names.functions import definitions, has_chunk, is_virtual, placed
from .names.lookup import class_of
from .preprocessor.conditions import likelihood
from .preprocessor.macros import Macros, headers_of
from .preprocessor.units import MODULE, Preprocessor, Unit


class FileResolution:
    """It may join at any round, so each step works out for itself what earlier ones would have."""

    def __init__(self, world: World, path: str, facts: Facts) -> None:
        self.world, self.path, self.facts = world, path, facts
        self.faults = Faults()

    @cached_property
    def _included(self) -> list[tuple[specs.Include, list[str]]]:
        for include in self.facts.includes:
            self.world.record(file_name_key(basename(include.name)))
        find = partial(self.world.layout.included, self.path)
        return [(one, find(one.name, one.is_angled)) for one in self.facts.includes]

    @cached_property
    def unit(self) -> Unit:
        """After a fault of ours, it is the file as it is written."""
        expansion = Macros(self.world, self.path, self.facts).expansion
        preprocessor = Preprocessor(expansion, partial(likelihood, self.world, self.path))
        unit = self.faults.guarded(MODULE, Unit, self.path, self.facts, preprocessor)
        return unit or Unit(self.path, self.facts, None)

    @cached_property
    def _placed(self) -> Unit:
        """From the members' round on: each `A::f` is in the scope that a lookup of `A` finds."""
        for item in self.unit.items:
            function = cast(Function, item.declaration)
            if function and isinstance(function.spec, specs.Function) and function.spec.qualifier:
                found = placed(self.world, function, item.scope.name)
                # A member's specialisation keeps its class's arguments in its name.
                if found.label and has_chunk(found) and found.spec.template != ():
                    self.unit.move(item, found)
                else:
                    item.declaration = found
        return self.unit

    @cached_property
    def _sites(self) -> FileSites:
        sites = FileSites(self._placed)
        code.resolve(
            File(self.world, self.unit, Macros(self.world, self.path, self.facts), sites),
            self.faults,
        )
        sites.close()
        return sites

    def directives(self) -> Iterator[Contribution]:
        yield from extensions.contribute(self.path, self.facts, self.world.layout.defines)
        for include, paths in self._included:
            for path in paths or ([] if include.is_angled else [MISSING]):
                yield channels.INCLUDED.at(self.path).put(path)
        for macro, header in headers_of(self.path, self.facts):
            yield channels.MACROS.at("", macro.name).put(header)
            body = channels.MacroBody(header.number, macro.parameters, macro.body)
            yield channels.MACRO_BODIES.at(self.path, macro.name).put(body)

    def declarations(self) -> Iterator[Contribution]:
        unit = self.unit
        used = {
            p
            for one, paths in self._included
            if unit.likelihood(one.line) >= channels.LIKELY
            for p in paths
        }
        for path in {path for _, paths in self._included for path in paths} - used:
            yield channels.UNUSED_INCLUDES.at(self.path).put(path)
        nominated: list[str] = []
        for item in unit.items:
            if (one := item.declaration) is None:
                continue
            spec = one.spec
            if isinstance(spec, specs.Using) and spec.is_directive:
                nominated.append("::".join(part.name for part in spec.target if part.name))
                is_shared = is_header(self.path)
                key = (
                    channels.DIRECTIVES.at("", one.scope)
                    if is_shared
                    else channels.OWN_DIRECTIVES.at(self.path, one.scope)
                )
                yield key.put(channels.Directive(self.path, spec.target))
            elif isinstance(spec, specs.Class) or not getattr(spec, "qualifier", None):
                name = member_name(spec)
                yield channels.DECLARED.at("", joined(one.scope, name)).put(one)
                if isinstance(spec, specs.Class) and spec.qualifier:
                    # `class A::B {}` may mean the `A` of a namespace that is only used.
                    for namespace in nominated:
                        yield channels.DECLARED.at("", f"{namespace}::{one.scope}::{name}").put(one)
                is_guessable = getattr(spec, "is_defined", False) or isinstance(
                    spec, specs.Function
                )
                if is_guessable and name.isidentifier():
                    yield channels.DECLARERS.at("", name).put(one.scope)

    def members(self) -> Iterator[Contribution]:
        for item in self._placed.items:
            spec = item.declaration and item.declaration.spec
            if isinstance(spec, specs.Function) and spec.qualifier and "defined" in spec.traits:
                function = cast(Function, item.declaration)
                yield channels.DEFINED.at("", joined(function.scope, member_name(spec))).put(
                    function
                )
            elif isinstance(spec, specs.Class) and spec.bases:
                cls = cast(Class, item.declaration)
                yield from self._inheritance(cls)

    def _inheritance(self, cls: Class) -> Iterator[Contribution]:
        world = self.world
        # What a base derives from may depend on its arguments, so it does not know that itself.
        for base, distance in classes.ancestors(world, classes.own_type(cls)).items():
            parent = classes.instance(world, base)[0] if base.sort == "class" else None
            if distance == 1 or (
                distance and any(one.name[-1].arguments for one in cls.spec.bases)
            ):
                if parent:
                    yield channels.DERIVED.at(parent.path, qualified_name(parent)).put(cls)
                elif base.sort == "outside":
                    yield channels.DERIVED.at("", base.name).put(cls)
        if any(base.sort == "parameter" for base in classes.bases(world, classes.own_type(cls))):
            for item in self.unit.items:
                method = cast(Function, item.declaration)
                overrides = "virtual" in getattr(item.entry.spec, "traits", ())
                if (
                    overrides
                    and method.scope == qualified_name(cls)
                    and method.spec.name.isidentifier()
                ):
                    yield channels.MIXED_IN.at("", method.spec.name).put(method)

    def bodies(self) -> Iterator[Contribution]:
        yield from self._sites.stored

    def chunks(self) -> list[ChunkRow]:
        """Those that are written, and the functions that are declared here and defined nowhere."""
        world, unit = self.world, self._placed
        for item in unit.items:
            spec = item.declaration and item.declaration.spec
            if isinstance(spec, specs.Function) and has_chunk(cast(Function, item.declaration)):
                self._describe(
                    unit.chunks[item.chunk],
                    cast(Function, item.declaration),
                )
        undefined = [
            one
            for one in unit.prototypes
            if not definitions(world, cast(Function, one.declaration))
        ]
        return [*unit.chunks, *map(unit.prototype_chunk, undefined)]

    def _describe(self, row: ChunkRow, function: Function) -> None:
        """Add what only its class says of a member: whether it is one, and is static or virtual."""
        world = self.world
        owner = class_of(world, function)
        if owner is None:
            is_namespace = any(
                isinstance(one.spec, specs.Namespace)
                for one in declared(world, *function.scope.rpartition("::")[::2])
            )
            row.kind = "function" if is_namespace else row.kind
            return
        traits = set((row.traits or "").split())
        for one in classes.members(world, owner, member_name(function.spec)):
            member = cast(Function, one.declaration)
            if isinstance(member.spec, specs.Function) and function in definitions(world, member):
                traits |= {"virtual"} if is_virtual(world, owner, member) else set()
                traits |= {"staticmethod"} if "static" in member.spec.traits else set()
        row.traits = " ".join(sorted(traits)) or None

    def resolved(self) -> Resolved:
        """Without its reads."""
        sites = self._sites
        for operation, name, sources, count in sites.pointer_calls:
            sites.outcomes[operation] = (flows.pointer_outcome(self.world, name, sources, count),)
        module = self.unit.symbol(0)
        imports = [
            ImportRow(module, include.line, "on_import", path, None if path else include.name)
            for include, paths in self._included
            for path in cast(list[str | None], paths) or [None]
        ]
        found = Resolved(self.path, sites.packed(), sites.outcomes, {}, list(self._bases()))
        if lines := self.unit.unexpanded:
            found.limit = f"the macro at line {lines[0]} expands to too much, and defines nothing"
        return replace(found, imports=imports, declarations=list(self._declarations()))

    def _bases(self) -> Iterator[BaseRow]:
        for item in self.unit.items:
            if isinstance(item.entry.spec, specs.Class) and item.entry.spec.is_defined:
                cls = cast(Class, item.declaration)
                for position, base in enumerate(classes.bases(self.world, classes.own_type(cls))):
                    parent = classes.instance(self.world, base)[0] if base.sort == "class" else None
                    if parent and parent.spec.is_defined:
                        yield BaseRow(symbol_of(cls), position, symbol_of(parent))
                    else:
                        yield BaseRow(
                            symbol_of(cls), position, None, None if base.is_open else base.name
                        )

    def _declarations(self) -> Iterator[DeclarationRow]:
        pure = [one for one in self.unit.items if "pure" in getattr(one.entry.spec, "traits", ())]
        for item in (*self.unit.prototypes, *pure):
            place, scope = item.scope.use or item.entry, self.unit.symbol(item.scope.chunk)
            for one in definitions(self.world, cast(Function, item.declaration)):
                yield DeclarationRow(scope, place.line, place.end_line, symbol_of(one))
