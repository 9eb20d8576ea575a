"""Types as the standard-library table states them: a name and its arguments.

The name is a canonical class such as `builtins.list`, or one of these:

    ?         Any, object, or something that cannot be said
    None      None
    |         a union of the arguments, none of which is `?`
    Self      the receiver
    $N        type parameter N of the class that was asked about
    @N        positional argument N, not counting self
    @N*       an element from iterating over that argument
    @N()      the result of calling it
    @N.key    a key of that mapping, and likewise @N.value
    @N.await  the result of awaiting it
    @N.enter  what `with` binds for it

`builtins.tuple` lists its items, with a final `...` if it is variadic. `builtins.type` has one
argument, the instance. `typing.Callable` has one argument, its result.
"""

from collections.abc import Iterable, Mapping

Type = tuple[str, tuple["Type", ...]]

UNKNOWN: Type = ("?", ())
NONE: Type = ("None", ())
MORE: Type = ("...", ())


def union(types: Iterable[Type]) -> Type:
    """Flatten, merge the instances of one generic class, and drop `?` beside anything telling."""
    merged: dict[tuple[str, int, bool], Type] = {}
    for one in types:
        for name, arguments in one[1] if one[0] == "|" else (one,):
            shape = name, len(arguments), MORE in arguments
            if shape in merged:
                arguments = tuple(map(union, zip(merged[shape][1], arguments, strict=True)))
            merged[shape] = name, arguments
    known = tuple(one for one in merged.values() if one != UNKNOWN)
    if not known or (known == (NONE,) and len(merged) > 1):
        return UNKNOWN
    return known[0] if len(known) == 1 else ("|", known)


def substitute(template: Type, values: Mapping[str, Type]) -> Type:
    name, arguments = template
    if not arguments:
        return values.get(name, template)
    replaced = tuple(substitute(argument, values) for argument in arguments)
    return union(replaced) if name == "|" else (name, replaced)
