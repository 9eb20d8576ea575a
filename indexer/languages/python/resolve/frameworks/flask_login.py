"""Flask-Login: `current_user` is what the application's loaders give."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Contribution, FolderChannel
from indexer.languages.python.facts.model import Facts

from ..infer import calls
from ..model.arguments import Arguments
from ..model.ids import id_of
from ..model.values import Atom, Instance, Outside, Value
from ..model.world import World
from . import objects
from .calls import Call
from .interface import Framework

_MIXINS = ("flask_login.UserMixin", "flask_login.AnonymousUserMixin", "flask_login.mixins.")

_USERS = FolderChannel[Atom]("flask_login users", is_growing=True)  # At the root.


class FlaskLogin(Framework):
    packages = ("flask_login",)
    followed = frozenset(("user_loader", "request_loader"))

    def contribute(self, world: World, path: str, facts: Facts) -> Iterator[Contribution]:
        for key, scope in facts.scopes.items():
            if scope.bases and objects.inherits(world, id_of(path, key), _MIXINS):
                yield _USERS.at("").put(Instance(id_of(path, key)))

    def follow(self, call: Call) -> Iterator[Contribution]:
        loaded = calls.result(call.world, call.handed(), Arguments())
        return (_USERS.at("").put(atom) for atom in loaded if type(atom) is Instance)

    def outside_attribute(self, world: World, receiver: Outside, name: str) -> Value:
        is_user = name == "current_user" and receiver.name in ("flask_login", "flask_login.utils")
        users = _USERS.at("").read(world) if is_user else ()
        return objects.likely(users)


FRAMEWORK = FlaskLogin()
