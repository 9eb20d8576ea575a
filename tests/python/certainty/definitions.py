"""The forms of statements that define functions and classes."""

from tests.python.certainty.expressions import VALUES
from tests.python.certainty.scope import form, suite
from tests.python.certainty.statements import DEEPEST

MEMBERS = ("prepare", "run", "p", "__add__", "__getitem__", "__call__", "__init__", "configure")


def leaf(s, name, parameters="*_"):
    """A function that calls nothing."""
    decorators = [d for d in ("wrapping", "replacing") if f"{d}_decorator" in s.features]
    decorator = f"@{s.pick(*decorators)}\n" if decorators and s.chance(0.3) else ""
    return f"{decorator}def {name}({parameters}): ..."


@form("statement", weight=2)
def redefinition(s):
    name = s.target("function")
    return name and leaf(s, name)


def function(s, header, parameters, rank, result="", has_super=False):
    """A definition whose body declares or shadows some outer names, and goes on at random."""
    outer = s.around_class or s
    body = outer.inner(level="function", writable={}, around_class=None, in_loop=False, rank=rank)
    body.result, body.depth, body.has_super = result, s.depth + 1, has_super
    body.readable |= parameters
    if not body.read("class"):  # a method of the very first class
        body.readable["type(self)"] = "class"
    names = [n for n, kind in outer.writable.items() if kind in VALUES and n not in parameters]
    lines = []
    for name in s.random.sample(names, min(len(names), s.pick(0, 1, 2))):
        keyword = "nonlocal" if name in outer.cells else "global"
        if keyword in s.features:
            lines.append(f"{keyword} {name}")
            body.writable[name] = outer.writable[name]
    for name in parameters.keys() - {"self", "cls"}:
        body.bind(name, parameters[name])
    if rank > 0:
        value = body.write("function")
        lines.append(f"{body.bind(s.fresh('f'), 'function')} = {value}")
    lines.append(body.statements(s.pick(1, 2, 3, 4) if rank else 1))
    if result:
        is_lazy = result == "generator"
        lines.append(
            f"yield {body.write('function')}" if is_lazy else f"return {body.write(result)}"
        )
    return suite(header, *lines)


@form("statement", weight=5, always=True)
def routine(s):
    if s.depth >= DEEPEST or s.rank < 2 or s.level == "class":
        return None
    name, rank, kind = s.fresh("do"), s.pick(*range(1, s.rank)), s.pick("function", *VALUES)
    result = s.pick("", "", "function", "object", "class", *{"generator"} & s.features)
    parameter = s.pick(s.fresh(kind[0]), s.target(kind) or s.fresh(kind[0]))
    annotation = f": {s.root}" if kind == "object" and s.root and s.chance(0.5) else ""
    header = f"def {name}({parameter}{annotation}={s.write(kind)})"
    if "wrapping_decorator" in s.features and s.chance(0.2):
        header = f"@wrapping\n{header}"
    text = function(s, header, {parameter: kind}, rank, result)
    s.routines[name] = rank, kind, result
    return text


def member(s, name, has_super):
    if name in ("m", "n", "__call__"):
        return leaf(s, name, "self, *_")
    if name == "configure":
        return f"@classmethod\ndef configure(cls): cls.m = {s.around_class.read('function')}"
    rank = {"prepare": 1, "run": 2}.get(name, 0)
    header = "@property\ndef p(self)" if name == "p" else f"def {name}(self, *_)"
    result = "function" if name in ("p", "__add__", "__getitem__") else ""
    return function(s, header, {"self": "object"}, rank, result, has_super=has_super)


def class_text(s, name, bases, is_whole):
    """A class with every member if it is to stand alone, else with a few overrides."""
    body = s.inner(level="class", around_class=s, in_loop=False, has_super=False, routines={})
    body.writable = {"f0": "function", "f1": "function"}
    lines = [body.statements(1)] if "class_body" in s.features and s.read("class") else []
    for each in ("m", "n", *s.members):
        if not (is_whole or s.chance(0.4)):
            continue
        text, donor = member(body, each, has_super=not is_whole), s.read("class")
        if "borrowed" in s.features and donor and each != "configure" and s.chance(0.3):
            text = f"{each} = {donor}.{each}"
        elif "class_body" in s.features and each in ("m", "n") and s.chance(0.4):
            text = f"{each} = {body.read('function')}"
        if "conditional_method" in s.features and not is_whole and s.chance(0.5):
            text = s.pick(suite("if input()", text), f"{text}\nif input(): del {each}")
        lines.append(text)
    if "foreign_new" in s.features and s.read("class") and s.chance(0.4):
        other = s.pick(s.read("class"), f"{s.read('class')} if input() else cls")
        lines.append(f"def __new__(cls): return object.__new__({other})")
    return suite(f"class {name}({', '.join(bases)})", *lines or ["pass"])


@form("statement", weight=3, always=True)
def class_definition(s):
    if s.depth >= DEEPEST - 1 or s.level == "class" or s.rank < 2:
        return None
    name, text = s.fresh("C"), ""
    bases = [s.read("class")] if s.root or s.chance(0.7) else []
    if bases and "mixin" in s.features and s.chance(0.5):
        mixin = s.fresh("Mixin")
        text = class_text(s, mixin, [s.root] if s.root else [], is_whole=False)
        bases.insert(0, mixin)
    versions = [class_text(s, name, bases, is_whole=not bases) for _ in range(2)]
    if "conditional_class" in s.features and s.chance(0.5):
        text += suite("if input()", versions[0]) + suite("else", versions[1])
    else:
        text += versions[0]
    s.bind(name, "class")
    text += f"{name}.configure()\n" if "configure" in s.members and s.chance(0.5) else ""
    return text + f"{s.bind(s.fresh('o'), 'object')} = {name}()"


@form("statement")
def record(s):
    name, default, other = s.fresh("Record"), s.write("function"), s.read("function")
    header = s.pick(f"@dataclass\nclass {name}", f"class {name}(NamedTuple)")
    if default.isidentifier() and s.level != "class":
        text = suite(header, f"step: Callable = {default}", "def go(self): self.step()")
        made = s.bind(s.fresh("r"), "record")
        return f"{text}{made} = {name}({s.pick('', other, f'step={other}')})\n{made}.go()"
    return None
