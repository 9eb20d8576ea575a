"""What installed modules declare of an outside thing. An empty value leaves it as if unread.

Invariant: an outside thing keeps the name that it has with nothing installed, so that rows and
frameworks' rules do not depend on the environment. What is the workspace's own is never `certain`,
since its class may override, and a proxy may pose as, anything that a dependency declares.
"""

from __future__ import annotations

from collections.abc import Callable

from msgspec.structs import replace

from indexer.languages.python import stdlib
from indexer.languages.python.facts import declarations
from indexer.languages.python.facts.declarations import Signature
from indexer.languages.python.facts.nodes import Step

from ..model.arguments import Arguments
from ..model.ids import is_workspace
from ..model.limits import MAX_ALIASES
from ..model.values import (
    BY_INFERENCE,
    CALLABLE,
    INT,
    NONE,
    UNKNOWN,
    WORKSPACE_ATOMS,
    Atom,
    Builtin,
    Class,
    Declared,
    Instance,
    Method,
    Outside,
    Value,
    container,
    known,
    union,
)
from ..model.world import World
from . import (
    containers,
    hierarchy,
    installed,
    installed_calls,
    installed_types,
    library,
    outside,
    overriding,
    typings,
    widening,
)

_Receiver = Outside | Instance | Class

_NO_ARGUMENTS = Arguments()
_PROTOCOL: dict[Step, tuple[str, ...]] = {
    "element": ("__iter__", "__next__"),
    "async_element": ("__aiter__", "__anext__"),
    "enter": ("__enter__",),
    "async_enter": ("__aenter__",),
    "await": ("__await__",),
}


def _is_own(atom: Atom) -> bool:
    """Whether it is, or is declared to hold, something of the workspace."""
    inner = getattr(atom, "arguments", ()) + getattr(atom, "items", ())
    return type(atom) in WORKSPACE_ATOMS or any(map(_is_own, union(inner)))


def _as_seen(world: World, value: Value, unread: Outside) -> Value:
    """A declared value, in which whatever is not the workspace's is `unread` with its class."""
    found: list[Atom] = []
    for atom in widening.generalise(known(value)) if len(value) > 1 else value:
        # A callable stays outside, so that calling it or decorating with it has a name.
        if (
            _is_own(atom)
            and not isinstance(atom, Outside)
            and getattr(atom, "name", "") != CALLABLE
        ):
            found += atom, *BY_INFERENCE
            continue
        class_id = installed_types.class_of(world, atom) if type(atom) is Outside else ""
        class_id = atom.name if type(atom) is Builtin and atom != NONE[0] else class_id
        if class_id:
            declared = Declared(class_id, overriding.is_foreign(world, class_id))
            given = () if getattr(atom, "items", ()) else getattr(atom, "arguments", ())
            found.append(replace(unread, arguments=given, declared=declared))
        else:
            found.append(unread)
    if UNKNOWN[0] in value:
        found.append(unread)
    seen = widening.limit(world, union([tuple(found)]))
    return () if seen == (unread,) else seen


def _objects(world: World, atom: Outside) -> Value:
    """An outside thing as objects of declared classes."""
    if class_id := installed_types.class_of(world, atom):
        return (installed_types.object_of(class_id, atom.arguments),)
    if atom.declared or atom.is_handed_back or "(" in atom.name:
        return ()
    found = installed.named(world, atom.name)
    is_global = found and installed.scope_of(found).endswith(":")
    return installed_types.substitute(_variable(world, found), {}) if is_global else ()


def _variable(world: World, declaration: str) -> Value:
    member, scope = installed.entry(world, declaration), installed.scope_of(declaration)
    if type(member) is not declarations.Variable:
        return ()
    if member.annotation:
        return installed_types.evaluated(
            world, scope, member.annotation, installed_calls.type_parameters(world, scope)
        )
    if member.callee and scope.endswith(":"):  # A metaclass may replace what a class's body makes.
        made = installed.followed(
            world, installed.written(world, scope, member.callee, MAX_ALIASES)
        )
        if type(installed.entry(world, made)) is declarations.Class:
            return (installed_types.object_of(made),)
    return ()


def attribute(world: World, owner: Outside, name: str) -> Value:
    unread = outside.attribute(owner, name)
    objects = [atom for atom in _objects(world, owner) if atom != NONE[0]]
    found = [
        _member(world, atom, name, unread) if type(atom) is Outside else () for atom in objects
    ]
    return union([one or (unread,) for one in found]) if any(found) else ()


def inherited(world: World, receiver: Instance | Class, name: str, base: str) -> Value:
    """A member of an installed ancestor. `base` is the first third-party one that may have it."""
    return _member(world, receiver, name, Outside(f"{base}.{name}"), base)


def _owner(world: World, receiver: _Receiver, name: str, first: str = "") -> str:
    if type(receiver) is Outside:
        return installed.owner_of(world, installed_types.class_of(world, receiver), name)
    assert not isinstance(receiver, Outside)
    mro = hierarchy.mro_of(world, receiver.id)
    for base in mro[mro.index(first) :] if first in mro else mro:
        if not is_workspace(base) and not stdlib.lookup(base):
            found = installed.class_named(world, base) or installed.UNREAD
            if owner := installed.owner_of(world, found, name):
                return owner
    return ""


def _member(
    world: World, receiver: _Receiver, name: str, unread: Outside, first: str = ""
) -> Value:
    owner = _owner(world, receiver, name, first)
    if not installed.is_installed(owner):
        base = _standard_base(world, receiver, owner)
        return library.member(world, base, owner, name) if base and _is_own(base) else ()
    declaration = installed.followed(world, f"{owner}.{name}")
    member = installed.entry(world, declaration)
    if type(member) is declarations.Function:
        if not any(signature.returns for signature in member.signatures):
            return ()
        if member.kind != "property":
            if not any(_is_generic(world, declaration, one) for one in member.signatures):
                # All receivers then share one atom, and a union of many stays narrow.
                receiver = installed_types.object_of(owner)
            return (replace(unread, declared=Declared(declaration, receiver=(receiver,))),)
        if type(receiver) is Class:
            return ()
        return _as_seen(
            world, installed_calls.result(world, declaration, (receiver,), _NO_ARGUMENTS), unread
        )
    value = _variable(world, declaration)
    if typings.has_variables(value):
        value = installed_types.substitute(
            value, installed_calls.of_receiver(world, receiver, owner)
        )
    value = union([_got(world, atom, receiver) or (atom,) for atom in value])
    return _as_seen(world, value, unread)


def _is_generic(world: World, method: str, signature: Signature) -> bool:
    scope = installed.scope_of(method)
    listed = signature.type_parameters + installed_calls.type_parameters(world, scope)
    return typings.has_variables(installed_types.evaluated(world, scope, signature.returns, listed))


def _standard_base(world: World, receiver: _Receiver, owner: str) -> Builtin | None:
    given = installed_types.seen_as(world, receiver, owner) if stdlib.ancestors(owner) else None
    return container(owner, given) if given else None


def described(world: World, atom: Outside, receiver: Instance, *, is_declared: bool) -> Value:
    """What an instance gets from an outside object in its class's body."""
    unread = outside.handed_back(atom)
    if not installed.is_installed(class_id := installed_types.class_of(world, atom)):
        return ()
    if installed.owner_of(world, class_id, "__get__"):
        return _as_seen(world, _got(world, atom, receiver), unread)
    # With no annotation, a metaclass may put anything in its place, as an ORM's does.
    return _as_seen(world, (atom,), unread) if is_declared else ()


def _got(world: World, descriptor: Atom, receiver: _Receiver) -> Value:
    if type(descriptor) is not Outside:
        return ()
    instance = NONE if type(receiver) is Class else (receiver,)
    return _special(
        world, descriptor, "__get__", Arguments((instance, (Builtin(installed_types.TYPE),)))
    )


def _special(world: World, receiver: _Receiver, name: str, arguments: Arguments) -> Value:
    """What a method gives, unnamed. Empty if the class is not known to have it."""
    owner = _owner(world, receiver, name)
    if installed.is_installed(owner):
        method = installed.followed(world, f"{owner}.{name}")
        return installed_calls.result(world, method, (receiver,), arguments) or UNKNOWN
    base = _standard_base(world, receiver, owner)
    if base and name == "__getitem__":
        return library.item(world, base)
    return library.method_result(world, Method(base, owner, name), arguments) if base else ()


def result(world: World, callee: Outside, arguments: Arguments, unread: Outside) -> Value:
    """What calling an outside function, method, class or object gives."""
    if callee.declared and callee.declared.receiver:
        value = installed_calls.result(
            world, callee.declared.id, callee.declared.receiver, arguments
        )
    elif callee.declared and callee.declared.id == CALLABLE:
        value = union(callee.arguments)
    elif objects := _objects(world, callee):
        value = union(
            _special(world, one, "__call__", arguments) or UNKNOWN
            if type(one) is Outside
            else UNKNOWN
            for one in objects
        )
    elif "(" in callee.name or (callee.is_handed_back and not callee.arguments):
        return ()
    elif class_id := installed.class_named(world, callee.name):
        given = callee.arguments or _constructed(world, class_id, arguments)
        return (replace(unread, arguments=given, declared=Declared(class_id)),) if given else ()
    else:
        function = installed.named(world, callee.name)
        member = installed.entry(world, function)
        is_bound = type(member) is declarations.Function and member.kind == "classmethod"
        class_id = installed.class_named(world, callee.name.rpartition(".")[0]) if is_bound else ""
        receiver = (installed_types.object_of(class_id, callee.arguments),) if class_id else ()
        value = installed_calls.result(world, function, receiver, arguments)
    return _as_seen(world, value, unread)


def _constructed(world: World, class_id: str, arguments: Arguments) -> tuple[Value, ...]:
    """A generic class's type arguments, from what its constructor is given."""
    names = installed_types.parameters_of(world, class_id)
    if not names or not installed.has_own(world, class_id, "__init__"):
        return ()
    init = f"{class_id}.__init__"
    solved: dict[str, Value] = {}
    for call in installed_calls.signatures(
        world, init, (installed_types.object_of(class_id),), arguments
    ):
        call.solve(solved)
    given = tuple([solved.get(name, UNKNOWN) for name in names if name[0] != "*"])
    return given if any(map(widening.reaches_workspace, given)) else ()


def derived(world: World, step: Step, atom: _Receiver) -> Value:
    """What iteration, `with` or `await` gets out of an object."""
    return _out_of(world, atom, lambda one: _step(world, step, one))


def item(world: World, atom: _Receiver, arguments: Arguments, *, is_slice: bool) -> Value:
    def subscript(one: Atom) -> Value:
        if type(one) is Builtin:
            return (one,) if is_slice else library.item(world, one)
        if is_slice and not (
            isinstance(one, _Receiver) and installed.is_installed(_owner(world, one, "__getitem__"))
        ):
            return ()
        return _special(world, one, "__getitem__", arguments) if isinstance(one, _Receiver) else ()

    return _out_of(world, atom, subscript)


def _out_of(world: World, atom: _Receiver, take: Callable[[Atom], Value]) -> Value:
    if not isinstance(atom, Outside):
        base = hierarchy.opaque_base(hierarchy.mro_of(world, atom.id))
        value = take(atom) if base else ()
        return union((value, BY_INFERENCE)) if widening.reaches_workspace(value) else ()
    found = []
    for one in _objects(world, atom):
        if type(one) is Outside and one.declared and not installed.is_installed(one.declared.id):
            one = container(one.declared.id, one.arguments)
        if one != NONE[0]:
            found.append(take(one) or UNKNOWN)
    return _as_seen(world, union(found), outside.handed_back(atom))


def _step(world: World, step: Step, atom: Atom) -> Value:
    if not isinstance(atom, _Receiver):
        # The caller awaits what `__aenter__` gives.
        if step == "async_enter" and type(atom) is Builtin:
            return library.method_result(
                world, Method(atom, atom.name, "__aenter__"), _NO_ARGUMENTS
            )
        return containers.derived(world, step, (atom,))
    first, *then = _PROTOCOL[step]
    given = _special(world, atom, first, _NO_ARGUMENTS)
    if step == "await":
        return containers.derived(world, step, tuple([a for a in given if type(a) is Builtin]))
    if not then:
        return given
    if not given and step == "element":
        return _special(world, atom, "__getitem__", Arguments((INT,)))
    found = []
    for iterator in given:
        if isinstance(iterator, _Receiver):
            value = _special(world, iterator, then[0], _NO_ARGUMENTS) or UNKNOWN
            found.append(value if step == "element" else containers.derived(world, "await", value))
        else:
            found.append(containers.elements(world, (iterator,)))
    return union(found)
