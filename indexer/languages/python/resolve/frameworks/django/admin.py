"""Django's admin: the model that each admin class is registered for, and its pages."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.incremental.channels import Channel, Contribution

from ...infer import containers
from ...model.ids import Id, name_of, path_of
from ...model.values import Class, Instance, Value
from ...model.world import World
from .. import mounts, objects
from ..calls import Call
from ..interface import Framework
from ..mounts import Mount
from ..routes import ROUTES, Route
from . import urls

_ADMIN = "django.contrib.admin."
_SITE = "django.contrib.admin.site"
_PAGES = ("changelist", "add", "change", "delete", "history")

_MODELS = Channel[Instance]("django admin models", is_growing=True)  # At an admin class.


class Admin(Framework):
    packages = ("django",)
    followed = registering = frozenset(("register",))

    def follow(self, call: Call) -> Iterator[Contribution]:
        for admin, model in _registered(call):
            yield _MODELS.at(admin.id).put(Instance(model.id))

    def register(self, call: Call) -> Iterator[Contribution]:
        sites = call.arguments.named("site") if call.subject else call.receiver
        for admin, model in _registered(call):
            app, name = app_label(path_of(model.id)), name_of(model.id).lower()
            names = tuple(f"{app}_{name}_{page}" for page in _PAGES)
            for site in urls.routers_of(sites) or [_SITE]:
                route = Route(site, f"{app}/{name}/<path:page>", (), (admin,), names)
                yield ROUTES.at(call.path).put(route)
                yield from _own_pages(call, Instance(admin.id), Mount(site, f"{app}/{name}/"))
        for own in (atom for atom in sites if type(atom) is Instance and call.is_of(_ADMIN)):
            yield from _own_pages(call, own, Mount(own.id))


FRAMEWORK = Admin()


def _own_pages(call: Call, owner: Instance, place: Mount) -> Iterator[Contribution]:
    for method in objects.definitions(objects.methods(call.world, (owner,), "get_urls")):
        yield mounts.mount(call.path, method.id, place)


def models_of(world: World, admin: Id) -> Value:
    return _MODELS.at(admin).read(world)


def app_label(path: str) -> str:
    """The name of the folder that holds an app's `models` or `migrations`."""
    folders = path.split("/")[:-1]
    parts = [at for at, one in enumerate(folders) if one in ("models", "migrations")]
    return "".join(folders[: min(parts, default=None)][-1:])


def _registered(call: Call) -> Iterator[tuple[Class, Class]]:
    if not call.is_of(_ADMIN):
        return
    arguments = call.arguments
    given = [arguments.value(one) for one in arguments.positional[: None if call.subject else 1]]
    given += [containers.elements(call.world, value) for value in given]
    for admin in objects.definitions(call.handed(1, "admin_class")):
        for model in (atom for value in given for atom in value):
            if type(admin) is Class and type(model) is Class:
                yield admin, model
