"""Pydantic: the methods that give an object of their own class, and the validators of a model."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.graph.rows import Outcome
from indexer.languages.python.facts.model import Facts

from ..infer import typings
from ..model.arguments import Arguments
from ..model.ids import id_of
from ..model.values import Atom, Class, Function, Instance, Outside, Value, union
from ..model.world import World
from . import objects
from .calls import indirect_sites
from .interface import Framework, imported_name

_PACKAGES = ("pydantic", "sqlmodel")
_GIVE_SELF = frozenset((
    "construct", "copy", "from_orm", "model_construct", "model_copy", "model_validate",
    "model_validate_json", "model_validate_strings", "parse_file", "parse_obj", "parse_raw",
    "sqlmodel_update", "validate",
))  # fmt: skip
_ADAPTER = "pydantic.TypeAdapter()"
# SQLAlchemy's decorators of a model's methods work in the same way.
_DECORATING = ("pydantic.", "sqlalchemy.orm.validates", "sqlalchemy.orm.reconstructor")


class Pydantic(Framework):
    packages = ("pydantic", "pydantic_settings", "sqlmodel", "sqlalchemy")

    def inherited(self, world: World, receiver: Instance | Class, name: str) -> Value:
        bases = objects.outside_bases(world, receiver.id) if name in _GIVE_SELF else ()
        own = (Instance(receiver.id, receiver.is_open, receiver.arguments),)
        return union(objects.giving(f"{b}.{name}", own) for b in bases if b.startswith(_PACKAGES))

    def result(self, world: World, callee: Atom, arguments: Arguments) -> Value:
        if type(callee) is not Outside or not callee.name.startswith("pydantic."):
            return ()
        if callee.name.startswith(f"{_ADAPTER}.validate_"):
            return objects.likely(union(callee.arguments))
        if callee.name.endswith(".TypeAdapter"):
            adapted = typings.shallow(typings.instances(arguments.given(0, "type")))
            return (Outside(_ADAPTER, arguments=(adapted,)),)
        is_parser = callee.name.endswith(".parse_obj_as")
        return objects.likely(typings.instances(arguments.at(0))) if is_parser else ()

    def outcomes(self, world: World, path: str, facts: Facts) -> Iterator[tuple[str, Outcome]]:
        """A class runs its validators and serializers, so its users depend on them."""
        for key, scope in facts.scopes.items():
            decorators = scope.decorators if scope.kind == "method" else ()
            names = (imported_name(world, path, ref) for ref in decorators)
            if key.endswith(".model_post_init") or any(n.startswith(_DECORATING) for n in names):
                for site in indirect_sites(world, (Function(id_of(path, key)),)):
                    yield scope.parent, site


FRAMEWORK = Pydantic()
