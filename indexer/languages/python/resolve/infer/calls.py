"""What calling a value gives back."""

from __future__ import annotations

from indexer.incremental.memo import remembered
from indexer.languages.python.facts import nodes

from ..model.arguments import Arguments
from ..model.ids import Id, is_workspace, key_of
from ..model.limits import MAX_FOLLOWED
from ..model.values import (
    BY_INFERENCE,
    CALLABLE,
    NONE,
    UNKNOWN,
    Atom,
    Builtin,
    Class,
    Function,
    Instance,
    Mark,
    Method,
    Outside,
    Partial,
    Template,
    Text,
    TypeForm,
    TypeVariable,
    Url,
    Value,
    known,
    union,
)
from ..model.world import World
from . import (
    containers,
    dependencies,
    frames,
    generics,
    hierarchy,
    library,
    members,
    records,
    returns,
    typings,
    urls,
    widening,
)


def result(world: World, callee: Value, arguments: Arguments) -> Value:
    if len(callee) == 1:
        return _result(world, callee[0], arguments)
    if len(callee) > MAX_FOLLOWED:
        callee = _representatives(callee)
    return widening.limit(world, union([_result(world, atom, arguments) for atom in callee]))


def _representatives(callee: Value) -> Value:
    """What stands for too many callees: the classes, and the method that the others override."""
    classes = tuple([atom for atom in callee if type(atom) is Class])
    functions = [atom for atom in callee if type(atom) is Function]
    declared = {atom.via: atom for atom in functions if atom.via}
    own = {atom.id: atom for atom in functions if atom.id in declared}
    methods = [own.get(via) or Function(via, _owner(via, one)) for via, one in declared.items()]
    return (*classes, *(methods if len(methods) <= MAX_FOLLOWED else ()), *UNKNOWN)


def _owner(method: Id, override: Function) -> Class | Instance | None:
    if not override.receiver or "." not in key_of(method):
        return override.receiver
    return type(override.receiver)(Id(method.rpartition(".")[0]), True)


def _result(world: World, atom: Atom, arguments: Arguments) -> Value:
    if type(atom) is Function:
        found = _is_framework_code(world, atom.id) and world.frameworks.result(
            world, atom, arguments
        )
        return found or returns.result(world, atom, arguments)
    match atom:
        case Mark():
            return BY_INFERENCE
        case Outside():
            found = world.frameworks.result(world, atom, arguments)
            return found or library.function_result(world, atom, arguments)
        case Method():
            found = world.frameworks.result(world, atom, arguments)
            return found or library.method_result(world, atom, arguments)
        case Class():
            return _plain_instance(world, atom) or _constructed(world, atom, arguments)
        case Instance():
            run = members.special(world, atom, "__call__")
            run = run or world.frameworks.inherited(world, atom, "__call__")
            if not run and (base := hierarchy.opaque_base(hierarchy.mro_of(world, atom.id))):
                run = dependencies.inherited(world, atom, "__call__", base)
            return result(world, run, arguments) or UNKNOWN
        case Partial():
            return result(world, atom.callee, arguments.shifted(atom.count))
        case TypeForm():
            return atom.instances
        case Builtin() if atom.name == CALLABLE and atom.arguments:
            return atom.arguments[0]
        case Builtin() if atom.name == records.RECORD_CLASS:
            return records.record(atom, arguments)
        case Builtin():
            if atom == NONE[0]:
                return ()
            return library.method_result(world, Method(atom, atom.name, "__call__"), arguments)
    return UNKNOWN


@remembered
def _is_framework_code(world: World, function: Id) -> bool:
    return any(folder in function for folder in world.frameworks.folders)


@remembered
def _plain_instance(world: World, made: Class) -> Value:
    """What constructing a class gives, if its arguments cannot matter, as for most."""
    if (
        hierarchy.inherits(world, made.id, "builtins.type")
        or (not made.arguments and generics.type_parameters(world, made.id))
        or members.special(world, Instance(made.id), "__new__")
        or members.special(world, Class(made.id), "__call__")
    ):
        return ()
    return (Instance(made.id, made.is_open, made.arguments),)


def _constructed(world: World, made: Class, arguments: Arguments) -> Value:
    is_meta = len(arguments.positional) == 3 and hierarchy.inherits(world, made.id, "builtins.type")
    if is_meta and (derived := library.derived_class(world, arguments)):
        return derived
    instance = Instance(made.id, made.is_open, made.arguments)
    if not made.arguments and (names := generics.type_parameters(world, made.id)):
        for init in members.special(world, Instance(made.id), "__init__")[:1]:
            assert type(init) is Function
            solved = returns.type_arguments(world, init, arguments, names)
            instance = Instance(made.id, made.is_open, solved)
    # `__new__` may hand out an object of another class.
    found = members.special(world, Instance(made.id), "__new__")
    makers = tuple(Function(one.id, made) for one in found if type(one) is Function)
    made_by_new = result(world, makers, arguments) if makers else ()
    others: Value = tuple(a for a in made_by_new if type(a) is Instance and a.id != made.id)
    if others and len(others) == len(made_by_new):
        return others
    if by_metaclass := members.special(world, Class(made.id), "__call__"):
        # So may a metaclass. What is unknown of its result is, as a rule, `super().__call__()`.
        given = result(world, by_metaclass, arguments)
        others += tuple(a for a in given if type(a) is Instance and a.id != made.id)
    return (instance, *others)


def method_result(world: World, receiver: Instance | Class, name: str, *given: Value) -> Value:
    """What a special method gives, whether the workspace or a standard base defines it."""
    arguments = Arguments(given)
    found = result(world, members.special(world, receiver, name), arguments)
    if type(receiver) is Instance:
        mro = hierarchy.mro_of(world, receiver.id)
        owner = hierarchy.first_owner(world, mro, name)
        if owner and not is_workspace(owner):
            inherited = library.method_result(world, Method(receiver, owner, name), arguments)
            return union((found, inherited))
    return found


def without_in_place(method: str) -> str:
    """`__add__` for `__iadd__`, and any other name as it is."""
    is_in_place = method.startswith("__i") and method not in ("__iter__", "__int__", "__invert__")
    return f"__{method[3:]}" if is_in_place else method


def binary(frame: frames.Frame, node: nodes.Binary) -> Value:
    world = frame.world
    left = frame.value(node.left)
    plain = without_in_place(node.method)
    found: list[Value] = []
    for atom in widening.limit(world, left):
        if node.method == "__or__" and _is_type(atom):
            found.append((TypeForm(typings.instances(left + frame.value(node.right))),))
        elif plain == "__add__" and type(atom) is Text and str(atom.value).isidentifier():
            found.append((Template(str(atom.value), ""),))
        elif plain == "__add__" and (
            type(atom) is Url or (type(atom) is Text and "/" in str(atom.value))
        ):
            found.append(urls.joined([(atom,), frame.value(node.right)]))
        elif type(atom) is Instance:
            methods = members.special(world, atom, node.method) or members.special(
                world, atom, plain
            )
            found.append(result(world, methods, Arguments((node.right,), (), frame)) or UNKNOWN)
        elif type(atom) is Builtin and atom.depth:
            found.append(containers.combined(world, atom, frame.value(node.right)))
        elif type(atom) is Builtin and not atom.name.startswith(("builtins.", "types.")):
            method = Method(atom, atom.name, plain)
            found.append(library.method_result(world, method, Arguments((node.right,), (), frame)))
        elif type(atom) is Outside:
            found.append(library.outside_value(world, atom))
        else:
            found.append(widening.generalise((atom,)))
    value = union(found)
    if not any(type(atom) is Instance or type(atom) is TypeForm for atom in value):
        reflected = f"__r{plain[2:]}"
        for atom in known(frame.value(node.right)):
            if type(atom) is Instance:
                value = method_result(world, atom, reflected, left) or value
            elif type(atom) is Builtin and atom.depth and not known(value):
                value = containers.combined(world, atom, UNKNOWN)
    return value


def _is_type(atom: Atom) -> bool:
    if type(atom) is Outside:
        return library.may_be_class(atom)
    return isinstance(atom, (Class, TypeForm, TypeVariable)) or atom == NONE[0]
