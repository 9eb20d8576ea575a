"""Make a small random program from a seed."""

import ast
from itertools import count
from random import Random

from tests.python.certainty.definitions import MEMBERS, class_text, leaf
from tests.python.certainty.scope import OPTIONAL, Scope

# Each program has only some features. One with all of them would leave little certain.
FEATURES = sorted(
    OPTIONAL
    | {"global", "nonlocal", "generator", "wrapping_decorator", "replacing_decorator"}
    | {"borrowed", "class_body", "conditional_method", "conditional_class", "mixin", "foreign_new"}
)
# A module starts with those of these that it mentions. The tracer knows `wrapper` by its name.
PRELUDE = {
    "Callable": "from collections.abc import Callable",
    "suppress": "from contextlib import suppress",
    "dataclass": "from dataclasses import dataclass",
    "NamedTuple": "from typing import NamedTuple",
    "fail()": "def fail(): int(input())",
    "Quiet": "class Quiet:\n def __enter__(self): ...\n"
    " def __exit__(self, kind, *_): return kind is ValueError",
    "@wrapping": "def wrapping(inner):\n def wrapper(*a): return inner(*a)\n return wrapper",
    "@replacing": "def replacing(_):\n def substitute(*_): ...\n return substitute",
}


def generate(seed, without=()):
    """The source of one to three modules, by path. Running the last one runs the program."""
    random = Random(seed)
    share = random.choice((0.15, 0.3, 0.5))
    features = {feature for feature in FEATURES if random.random() < share} - set(without)
    members = [member for member in MEMBERS if random.random() < 0.25]
    numbers, root, modules, files = count(2), random.choice(("", "Base")), {}, {}
    for letter in "abc"[: random.choice((1, 1, 2, 2, 3))]:
        scope = Scope(random, features, numbers, members, root, dict(modules))
        files[f"p{seed}{letter}.py"] = module(scope)
        modules[f"p{seed}{letter}"] = scope
    return files


def module(s):
    # All modules define the same few names, so that a star import replaces some.
    names = ["f0", "f1", *["monotonic"] * ("star_import" in s.features)]
    lines = [leaf(s, s.bind(name, "function")) for name in names]
    for name, other in s.modules.items():
        lines.append(f"import {name}")
        s.readable |= {f"{name}.{n}": kind for n, kind in other.writable.items()}
        s.routines |= {f"{name}.{n}": r for n, r in other.routines.items() if "." not in n}
    base = s.root or s.fresh("C")
    if s.root and s.modules:
        lines.append(f"from {next(iter(s.modules))} import {base}")
    else:
        lines.append(class_text(s, base, [], is_whole=True))
    s.readable[base] = "class"
    lines.append(f"{s.bind(s.fresh('o'), 'object')} = {base}()")
    lines.append(s.statements(s.random.randint(5, 12)))
    lines += [f"{name}()" for name in s.routines]
    text = "\n".join(lines)
    prelude = [source for word, source in PRELUDE.items() if word in text]
    return ast.unparse(ast.parse("\n".join([*prelude, text]))) + "\n"
