"""What the generator knows at one point of a program, and the forms that it chooses among."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from random import Random

FORMS = defaultdict(list)
OPTIONAL = set()


def form(*kinds, weight=1, always=False):
    """Register a way to write a statement, or an expression of some kinds.

    It returns source text, or something false where it does not fit. Unless it is `always`
    there, its name is a feature that only some programs have.
    """

    def register(write):
        for kind in kinds:
            FORMS[kind] += [write] * weight
        if not always:
            OPTIONAL.add(write.__name__)
        return write

    return register


@dataclass
class Scope:
    """A name only ever holds values of one kind, so any rebinding leaves the program able to run.

    The kinds are `function` (takes any arguments and calls nothing), `object`, `class`, `list`,
    `dict` and `record`. A routine is a function with a generated body. It calls only routines of
    a lower rank, so every program ends.
    """

    random: Random
    features: set
    numbers: Iterator
    members: list  # what every class has, besides the methods `m` and `n`
    root: str = ""  # the base of all classes, if they have one
    modules: dict = field(default_factory=dict)  # the final scopes of those that can be imported
    readable: dict = field(default_factory=dict)  # name: kind
    writable: dict = field(default_factory=dict)
    routines: dict = field(default_factory=dict)  # name: (rank, kind of argument, kind of result)
    around_class: "Scope | None" = None  # in a class body, what its methods see
    cells: tuple = ()  # the names that an inner function may declare `nonlocal`
    level: str = "module"
    result: str = ""
    rank: int = 4
    depth: int = 0
    in_loop: bool = False
    has_super: bool = False

    def inner(self, **changes):
        """A nested scope or block. What it binds is forgotten after it, since it may not run."""
        tables = {name: dict(getattr(self, name)) for name in ("readable", "writable", "routines")}
        return replace(self, **{**tables, "depth": self.depth + 1, **changes})

    def pick(self, *options):
        return self.random.choice(options) if options else None

    def chance(self, probability):
        return self.random.random() < probability

    def read(self, kind):
        names = [name for name, held in self.readable.items() if held == kind]
        return self.pick(*names, *names[-2:] * 2)

    def target(self, kind):
        return self.pick(*(name for name, held in self.writable.items() if held == kind))

    def fresh(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def bind(self, name, kind):
        self.readable[name] = self.writable[name] = kind
        if self.level == "function":
            self.cells += (name,)
        return name

    def write(self, kind):
        """Random source text of this kind. The deeper it lies, the likelier it is a bare name."""
        name = self.read(kind)
        if name and self.chance(0.5 + 0.1 * self.depth):
            return name
        for write in self.random.sample(FORMS[kind], len(FORMS[kind])):
            if write.__name__ in self.features or write.__name__ not in OPTIONAL:
                text = write(self) if kind == "statement" else write(self.inner(), kind)
                if text:
                    return text
        return name

    def statements(self, count):
        return "\n".join(self.write("statement") for _ in range(count))

    def block(self, header, last="", **changes):
        body = self.inner(**changes).statements(self.pick(1, 1, 2, 3))
        return suite(header, body, last)


def suite(header, *parts):
    lines = "\n".join(parts).splitlines()
    return "\n".join([f"{header}:", *(f"    {line}" for line in lines if line)]) + "\n"
