"""What Django adds to templates: tag libraries, context processors and generic views."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from indexer.graph.rows import Outcome
from indexer.incremental.channels import Contribution
from indexer.incremental.memo import remembered
from indexer.languages.python.facts.model import MODULE, Facts
from indexer.languages.python.facts.nodes import ABSENT

from ...infer import attributes, calls, containers, hierarchy
from ...model.arguments import Arguments
from ...model.ids import Id, id_of, name_of, path_of
from ...model.values import LIST, Function, Instance, Outside, Value, container, union
from ...model.world import World
from .. import objects
from ..calls import Call
from ..interface import Framework
from . import context, engines, libraries, names, rendering

# The methods of a `Library`, with what each registers. The last two are django-jinja's.
_KINDS = {
    **dict.fromkeys(("filter", "filter_function"), "filter"),
    **dict.fromkeys(("tag", "tag_function", "simple_tag", "simple_block_tag"), "tag"),
    "inclusion_tag": "tag",
    "global_function": "variable",
    "test": "test",
}
_FUNCTION_KEYWORDS = ("func", "filter_func", "compile_function")
_COMPILING = ("tag", "tag_function")  # Their functions take a parser and a token.
# The generic views, with what ends the name of their default template.
_SUFFIXES = {
    "DetailView": "_detail",
    "ListView": "_list",
    "CreateView": "_form",
    "UpdateView": "_form",
    "DeleteView": "_confirm_delete",
    "ArchiveIndexView": "_archive",
    **{
        f"{unit}ArchiveView": f"_archive_{unit.lower()}"
        for unit in ("Year", "Month", "Week", "Day")
    },
    "TodayArchiveView": "_archive_today",
    "DateDetailView": "_detail",
}


class DjangoTemplates(Framework):
    packages = engines.DJANGO_PACKAGES
    followed = frozenset(_KINDS)

    def follow(self, call: Call) -> Iterator[Contribution]:
        if not any(map(_is_library, call.receiver)):
            return
        world, arguments = call.world, call.arguments
        given = [arguments.at(0), arguments.at(1), *map(arguments.named, _FUNCTION_KEYWORDS)]
        functions = call.subject or tuple(objects.definitions(union(given)))
        name = objects.string(arguments.named("name"))
        if call.name == "inclusion_tag":
            templates = names.named_by(world, call.path, arguments.given(0, "filename"))
            for function in functions if templates else ():
                yield from context.give(world, templates, _returned(call, function))
        else:
            name = name or objects.string(arguments.at(0))
        own = (arguments.written(-1, "takes_context") != ABSENT) + (call.name == "simple_block_tag")
        own = 2 if call.name in _COMPILING else own
        yield from libraries.register(world, call.path, _KINDS[call.name], name, functions, own)

    def supply(self, world: World, path: str, facts: Facts) -> Iterable[Contribution]:
        return _supplied(world, path)

    def outcomes(self, world: World, path: str, facts: Facts) -> Iterator[tuple[str, Outcome]]:
        for key in _views(world, path):
            for name in _default_names(world, id_of(path, key)):
                for outcome in names.references(world, path, name):
                    yield key, outcome


FRAMEWORK = DjangoTemplates()


def _is_library(atom: object) -> bool:
    if type(atom) is Outside:
        return atom.name.endswith(("Library()", "django_jinja.library"))
    return type(atom) is Instance and name_of(atom.id).endswith("Library")


def _returned(call: Call, function: object) -> context.Context:
    return context.returned_by(call.world, (function,) if type(function) is Function else ())


@remembered
def _supplied(world: World, path: str) -> list[Contribution]:
    facts = world.facts(path)
    found: list[Contribution] = []
    if setting := facts.scopes and facts.scopes[MODULE].names.get("TEMPLATES"):
        listed = objects.written_strings(facts.nodes, setting)
        processors = union([objects.named(world, path, one) for one in listed if "." in one])
        found += context.give(world, [context.EVERYWHERE], context.returned_by(world, processors))
    for key in _views(world, path):
        view = id_of(path, key)
        defaults = [
            names.find(world, path, name, True, False) for name in _default_names(world, view)
        ]
        templates = [*rendering.templates_of(world, view), *(t for one in defaults for t in one)]
        if templates:
            given = rendering.context_of(world, view)
            given.variables.extend(_variables(world, view))
            found += context.give(world, templates, given)
    return found


@remembered
def _views(world: World, path: str) -> list[str]:
    """The keys of a file's class-based views. Only that file asks."""
    classes = [key for key, scope in world.facts(path).scopes.items() if scope.bases]
    return [key for key in classes if objects.inherits(world, id_of(path, key), "django.views.")]


def _suffix(world: World, view: Id) -> str:
    bases = (base.rpartition(".")[2] for base in objects.outside_bases(world, view))
    return next((_SUFFIXES[base] for base in bases if base in _SUFFIXES), "")


def _setting(world: World, view: Id, name: str) -> Value:
    """What a view's attribute holds, or its method gives, if the workspace defines that."""
    if not hierarchy.first_owner(world, hierarchy.mro_of(world, view), name):
        return ()
    value = attributes.attribute(world, (Instance(view),), name)
    return calls.result(world, value, Arguments()) if name.startswith("get_") else value


def _objects(world: World, view: Id) -> list[Instance]:
    """An instance of each model that a view shows."""
    rows = union([_setting(world, view, name) for name in ("queryset", "get_queryset")])
    found = union(
        [
            objects.instances(_setting(world, view, "model")),
            containers.elements(world, rows),
            _setting(world, view, "get_object"),
        ]
    )
    return [atom for atom in found if type(atom) is Instance]


def _default_names(world: World, view: Id) -> list[str]:
    suffix = _suffix(world, view)
    if not suffix or objects.strings(_setting(world, view, "template_name")):
        return []
    suffix = objects.string(_setting(world, view, "template_name_suffix"), suffix)
    models = dict.fromkeys(one.id for one in _objects(world, view))
    return [f"{_app_label(model)}/{name_of(model).lower()}{suffix}.html" for model in models]


def _app_label(model: Id) -> str:
    """The folder that holds `models.py` or `models/`."""
    path = f"/{path_of(model)}"
    app = path.rpartition("/models/")[0] or path.rpartition("/")[0]
    return app.rpartition("/")[2]


def _variables(world: World, view: Id) -> Iterator[tuple[str, Value]]:
    yield "form", objects.instances(_setting(world, view, "form_class"))
    suffix = _suffix(world, view)
    is_list = suffix.startswith(("_list", "_archive"))
    chosen = objects.strings(_setting(world, view, "context_object_name"))
    for one in _objects(world, view):
        model = name_of(one.id).lower()
        if is_list:
            rows = (container(LIST, ((one,),)),)
            for name in ("object_list", "page_obj", *(chosen or [f"{model}_list"])):
                yield name, rows
        else:
            for name in ("object", *(chosen or [model])):
                yield name, (one,)
