"""The forms of statements that call, bind and branch."""

from tests.python.certainty.expressions import VALUES, condition, routine_call
from tests.python.certainty.scope import form, suite

DEEPEST = 3


@form("statement", weight=10, always=True)
def call(s):
    name = s.chance(0.4) and s.target("function")
    return f"{name or s.write('function')}()"


@form("statement", weight=5, always=True)
def method_call(s):
    names = [
        "m",
        "n",
        *(m for m, rank in (("prepare", 1), ("run", 2)) if m in s.members and rank < s.rank),
    ]
    name, receiver = s.pick(*names), s.write("object")
    if "borrowed" in s.features and s.chance(0.3):
        return f"{s.write('class')}.{name}({receiver})"
    return f"{'super()' if s.has_super and s.chance(0.3) else receiver}.{name}()"


@form("statement", weight=5, always=True)
def routine_use(s):
    name = s.pick(*(name for name, (rank, *_) in s.routines.items() if rank < s.rank))
    if name and s.routines[name][2] == "generator":
        started = s.fresh("g")
        steps = (f"next({started}, dir)()\n{s.statements(1)}" for _ in range(s.depth < DEEPEST))
        first = f"{started} = {routine_call(s, name)}"
        return "\n".join([first, *steps, f"for each in {started}: each()"])
    return name and routine_call(s, name)


@form("statement", weight=2, always=True)
def new_variable(s):
    kind = s.pick(*VALUES, "object", *(["list", "dict"] if "mutation" in s.features else []))
    value = s.write(kind)
    annotation = {"function": "Callable", "object": s.root}.get(kind) or "object"
    name = s.bind(s.fresh(kind[0]), kind)
    return f"{name}: {annotation} = {value}" if s.chance(0.3) else f"{name} = {value}"


@form("statement", weight=6, always=True)
def assignment(s):
    kind = s.pick("function", *VALUES)
    a, b, x, y = s.target(kind), s.target(kind), s.write(kind), s.write(kind)
    rare = (
        f"{a} = {b} = {x}",
        f"{a}, {b} = {x}, {y}",
        f"{a}, {b} = {b}, {a}",
        f"*_, {a} = {x}, {y}",
    )
    return a and (s.pick(*rare) if s.chance(0.3) else f"{a} = {x}")


def store(s, owner, name, value):
    return s.pick(*[f"{owner}.{name} = {value}"] * 3, f"setattr({owner}, '{name}', {value})")


@form("statement", weight=2)
def instance_store(s):
    owner, name = s.read("object"), s.pick("m", "n")
    text = store(s, owner, name, s.write("function"))
    if s.depth < DEEPEST and s.chance(0.5):
        undo = f"\nwith suppress(AttributeError): del {owner}.{name}" * s.chance(0.3)
        text += f"\n{s.inner().statements(1)}{undo}\n{owner}.{name}()"
    return text


@form("statement")
def class_store(s):
    return store(s, s.write("class"), s.pick("m", "n"), s.write("function"))


@form("statement")
def class_change(s):
    return f"{s.read('object')}.__class__ = {s.write('class')}"


@form("statement", weight=2)
def module_store(s):
    module = s.pick(*s.modules)
    return module and store(s, module, s.pick("f0", "f1"), s.write("function"))


@form("statement")
def globals_store(s):
    name, value = s.pick("f0", "f1"), s.write("function")
    return s.pick(f"globals()['{name}'] = {value}", f"globals().update({name}={value})")


@form("statement", weight=2)
def mutation(s):
    items, table, value = s.read("list"), s.read("dict"), s.write("function")
    changes = [f"[0] = {value}", f".insert(0, {value})", f".append({value})", ".reverse()"]
    options = [items + change for change in changes if items]
    options += [f"{table}['a'] = {value}", f"{table}.update(a={value})"] if table else []
    options += [f"{name} += [{value}]" for name in [s.target("list")] if name]
    options += [f"{name} |= {{'a': {value}}}" for name in [s.target("dict")] if name]
    return s.pick(*options)


@form("statement")
def deletion(s):
    """Uncover a builtin or, from a class body, a global."""
    name = {"module": "dir", "class": s.pick("f0", "f1")}.get(s.level)
    return (
        name and f"{name} = {s.write('function')}\n{s.pick('', 'if input(): ')}del {name}\n{name}()"
    )


@form("statement", weight=3)
def importing(s):
    module, name = s.pick(*s.modules), s.target("function")
    if not (module and name):
        return None
    other = s.modules[module].target("function")
    return s.pick(
        f"from {module} import {other} as {name}",
        f"import {module} as alias\n{name} = alias.{other}",
        f"with suppress(ImportError): from {module} import absent, {other} as {name}",
        f"from {module} import {name if name in s.modules[module].writable else 'f0 as ' + name}",
    )


@form("statement", weight=2)
def star_import(s):
    return s.level == "module" and f"from {s.pick('time', *s.modules, *s.modules)} import *"


@form("statement")
def comprehension(s):
    if s.level == "class":
        return f"[{s.around_class.read('function')}() for _ in input()]"
    name, a, b = s.target("function"), s.read("function"), s.read("function")
    return name and s.pick(
        f"[{name}() for {name} in ({a}, {b})]",
        f"[({name} := {a}) for _ in input()]",
        f"[({name}(), ({name} := {a})) for _ in range(2)]",
        f"later = (({name} := {a}) for _ in 'x')\n{name} = {b}\nlist(later)\n{name}()",
        f"later = ({name}() for _ in 'x')\n{name} = {b}\nlist(later)",
        f"later = lambda: {name}()\nlater()\n{name} = {b}\nlater()",
    )


@form("statement", weight=2, always=True)
def jump(s):
    options = ["break", "continue"] * s.in_loop
    if s.level == "function" and s.rank > 0:
        value = s.write(s.result if s.result in VALUES else "function")
        options.append(f"yield {value}" if s.result == "generator" else f"return {value}")
    return options and f"if {condition(s)}: {s.pick(*options)}"


@form("statement", weight=3)
def branch(s):
    if s.depth >= DEEPEST:
        return None
    text = s.block(f"if {condition(s)}")
    text += s.block(f"elif {condition(s)}") if s.chance(0.2) else ""
    return text + (s.block("else") if s.chance(0.5) else "")


@form("statement", weight=3)
def loop(s):
    if s.depth >= DEEPEST:
        return None
    name = s.target("function") or "_"
    header = s.pick(
        "for _ in range(2)",
        "for _ in input()",
        f"for {name} in {s.write('list')}[:2]",
        f"for {name} in ({s.write('function')},)",
        f"while input() and ({condition(s)})",
    )
    return s.block(header, in_loop=True) + (s.block("else") if s.chance(0.3) else "")


def interrupted(s, header):
    """A block that may raise ValueError midway."""
    inner = s.inner()
    failure = s.pick("int(input())", "fail()", "if input(): raise ValueError")
    return suite(header, inner.statements(s.pick(0, 1, 2)), failure, inner.statements(s.pick(1, 2)))


@form("statement", weight=3)
def handler(s):
    if s.depth >= DEEPEST:
        return None
    cleanup = s.block("finally", in_loop=False, rank=0, result="")
    if s.chance(0.2):
        return suite("with suppress(ValueError)", interrupted(s, "try") + cleanup)
    text = interrupted(s, "try") + s.block("except ValueError")
    return text + (s.block("else") if s.chance(0.3) else "") + cleanup * s.chance(0.4)


@form("statement", weight=2)
def swallowing(s):
    return s.depth < DEEPEST and interrupted(s, s.pick("with suppress(ValueError)", "with Quiet()"))


@form("statement", weight=2)
def matching(s):
    name = s.target("function")
    if s.depth >= DEEPEST or not name:
        return None
    patterns = (f"['1', {name}]", f"[_, {name}] if input()", f"['', _ as {name}]", "['', _]")
    cases = [s.inner().block(f"case {s.pick(*patterns)}") for _ in range(s.pick(1, 2))]
    cases += [s.inner().block("case _")] * s.chance(0.4)
    return suite(f"match input(), {s.write('function')}", *cases)
