"""Edits such as a programmer makes. Each takes a source and a fresh name, and keeps it valid."""

import ast
import random
import warnings
from collections.abc import Callable

Edit = Callable[[bytes, str, random.Random], bytes]


def add_function(source: bytes, name: str, _: random.Random) -> bytes:
    return source + f"\n\ndef {name}(value):\n    return str(value).strip()\n".encode()


def add_method(source: bytes, name: str, _: random.Random) -> bytes:
    """Add to the longest class, which tends to be the one that most code depends on."""
    classes = [node for node in _nodes(source) if isinstance(node, ast.ClassDef)]
    if not classes:
        return source
    longest = max(classes, key=lambda node: (node.end_lineno or 0) - node.lineno)
    return _append(source, longest, f"def {name}(self):", "    return repr(self)")


def add_subclass(source: bytes, name: str, chance: random.Random) -> bytes:
    """Override a method, which gives its callers another candidate."""
    methods = [
        (node.name, member.name)
        for node in _nodes(source)
        if isinstance(node, ast.ClassDef) and node.col_offset == 0
        for member in node.body
        if isinstance(member, ast.FunctionDef)
    ]
    if not methods:
        return source
    base, method = chance.choice(methods)
    lines = f"class {name.title()}({base}):", f"    def {method}(self, *args):", "        pass"
    return source + "\n".join(("", *lines, "")).encode()


def add_log_line(source: bytes, name: str, chance: random.Random) -> bytes:
    function = _function(source, chance)
    return _append(source, function, f"print({name!r})") if function else source


def change_return(source: bytes, name: str, chance: random.Random) -> bytes:
    function = _function(source, chance)
    return _append(source, function, f"return [{name!r}]") if function else source


def rename_function(source: bytes, name: str, chance: random.Random) -> bytes:
    function = _function(source, chance)
    if function is None:
        return source
    return source.replace(f"def {function.name}(".encode(), f"def {name}(".encode(), 1)


def add_import(source: bytes, name: str, _: random.Random) -> bytes:
    return source + f"\nfrom django.utils.text import slugify as {name}\n{name}('')\n".encode()


def shift_lines(source: bytes, name: str, _: random.Random) -> bytes:
    return f"# {name}\n".encode() + source


# Most saves change a body, so that kind counts three times.
EDITS: tuple[Edit, ...] = (
    *[add_log_line] * 3,
    add_function,
    add_import,
    add_method,
    add_subclass,
    change_return,
    rename_function,
    shift_lines,
)


_MODEL = b"""

class Review(models.Model):
    name = models.CharField(max_length=100)
    article = models.ForeignKey(Article, models.CASCADE)

    def __str__(self):
        return self.name
"""
_FIELD = b"""

class PostcodeField(CharField):
    def to_python(self, value):
        return super().to_python(value).upper()
"""
# Edits of Django that reach far, each with its file. None deletes it.
WIDE_EDITS: dict[str, tuple[str, Callable[[bytes], bytes | None]]] = {
    "a new model": ("tests/basic/models.py", lambda source: source + _MODEL),
    "a new field class": ("django/db/models/fields/__init__.py", lambda source: source + _FIELD),
    "renaming `reverse`": (
        "django/urls/base.py",
        lambda source: source.replace(b"def reverse(", b"def url_of("),
    ),
    "deleting the largest test app's models": ("tests/admin_views/models.py", lambda _: None),
}


def random_edit(source: bytes, name: str, chance: random.Random) -> tuple[str, bytes]:
    """Return the kind of an edit that changes this source, and its result."""
    while True:
        edit = chance.choice(EDITS)
        if (edited := edit(source, name, chance)) != source:
            return edit.__name__, edited


def _nodes(source: bytes) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []


def _function(source: bytes, chance: random.Random) -> ast.FunctionDef | None:
    functions = [node for node in _nodes(source) if isinstance(node, ast.FunctionDef)]
    return chance.choice(functions) if functions else None


def _append(source: bytes, block: ast.FunctionDef | ast.ClassDef, *added: str) -> bytes:
    lines, first = source.splitlines(), block.body[0]
    indent = lines[first.lineno - 1][: first.col_offset]
    if indent.strip():  # The body shares its header's line.
        return source
    end = block.end_lineno or block.lineno
    lines[end:end] = [indent + line.encode() for line in added]
    return b"\n".join((*lines, b""))
