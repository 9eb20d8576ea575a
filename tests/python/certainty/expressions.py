"""The forms of expressions. `input()` is the condition that no reader of the source can decide."""

from tests.python.certainty.scope import form

VALUES = ("function", "object", "class")


def condition(s):
    if "walrus" in s.features and s.chance(0.4) and (bound := walrus(s, "function")):
        return s.pick(f"input() and {bound}", f"input() or not {bound}", f"{bound} and input()")
    return "input()"


@form(*VALUES)
def choice(s, kind):
    a, b = s.write(kind), s.write(kind)
    return s.pick(f"({a} if {condition(s)} else {b})", f"(input() and {a} or {b})", f"({a} or {b})")


@form(*VALUES)
def walrus(s, kind):
    name = s.target(kind)
    return name and f"({name} := {s.write(kind)})"


@form(*VALUES, weight=2, always=True)
def result(s, kind):
    fitting = [n for n, (rank, _, gives) in s.routines.items() if rank < s.rank and gives == kind]
    return fitting and routine_call(s, s.pick(*fitting))


def routine_call(s, name):
    argument = s.write(s.routines[name][1])
    return f"{name}({s.pick('', argument)})"


@form("object", weight=3, always=True)
def instance(s, _):
    return s.rank > 0 and f"{s.write('class')}()"


@form("class")
def class_of(s, _):
    name = s.read("object")
    return name and s.pick(f"type({name})", f"{name}.__class__")


@form("class")
def made_class(s, _):
    return f"type('X', ({s.write('class')},), {{'{s.pick('m', 'n')}': {s.write('function')}}})"


@form("function", weight=3, always=True)
def method(s, _):
    return s.read("object") and f"{s.write('object')}.{s.pick('m', 'n')}"


@form("function", weight=2, always=True)
def special_member(s, _):
    uses = {"p": ".p", "__add__": " + 0", "__getitem__": "[0]", "__call__": ""}
    use = s.pick(*(uses[member] for member in s.members if member in uses))
    return use is not None and s.rank > 0 and s.read("object") and f"({s.write('object')}{use})"


@form("function", weight=2, always=True)
def entry(s, _):
    reads = (("list", "[0]"), ("list", "[-1]"), ("dict", "['a']"), ("record", ".step"))
    return s.pick(*(s.read(kind) + read for kind, read in reads if s.read(kind)))


@form("function")
def tuple_entry(s, kind):
    return f"({s.write(kind)}, {s.write(kind)})[{s.pick(0, 1, -1)}]"


@form("function")
def anonymous(s, _):
    return "(lambda *_: None)"


@form("list", always=True)
def list_display(s, _):
    return f"[{s.write('function')}, {s.write('function')}]"


@form("dict", always=True)
def dict_display(s, _):
    return f"{{'a': {s.write('function')}, 'b': {s.write('function')}}}"
