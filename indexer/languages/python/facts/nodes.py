"""Expressions, reduced to what decides their value.

A file's nodes stand in one table and refer to each other by index. Local variables do not appear:
each use is replaced by the expressions that can reach it. No node holds a position.
"""

from typing import Literal, Protocol, final

from msgspec import Struct

from indexer.incremental.shapes import ABSENT as ABSENT
from indexer.incremental.shapes import Number
from indexer.incremental.shapes import Ref as Ref

OPAQUE: Ref = 0  # Every table starts with Opaque().


class _Node(Struct, frozen=True, array_like=True, gc=False, tag_field="node"):
    pass


@final
class Opaque(_Node, frozen=True, tag=0):
    """An expression of which nothing is known."""


@final
class Constant(_Node, frozen=True, tag=1):
    type: str  # A builtin class, "None", "True", "False" or "...".


@final
class Text(_Node, frozen=True, tag=2):
    """A short string or a number, which may select an entry or an attribute."""

    value: str | Number


@final
class Template(_Node, frozen=True, tag=3):
    """A string of which only the ends are known, such as `"visit_" + name`."""

    prefix: str
    suffix: str


@final
class Variable(_Node, frozen=True, tag=4):
    """A name that belongs to the module or to an enclosing function."""

    scope: str
    name: str


@final
class Import(_Node, frozen=True, tag=5):
    module: str
    level: Number
    name: str  # Empty for the module itself.


@final
class Definition(_Node, frozen=True, tag=6):
    scope: str


@final
class Argument(_Node, frozen=True, tag=7):
    """What a parameter is given."""

    scope: str
    name: str


@final
class Receiver(_Node, frozen=True, tag=8):
    """`self` or `cls`."""

    owner: str
    is_class: bool


@final
class Attribute(_Node, frozen=True, tag=9):
    target: Ref
    name: str


@final
class Call(_Node, frozen=True, tag=10):
    callee: Ref
    arguments: tuple[Ref, ...]
    keywords: tuple[tuple[str, Ref], ...] = ()  # `**mapping` has an empty name.
    origin: str = ""  # The name that a new object is stored as, which tells it from its likes.


@final
class Subscript(_Node, frozen=True, tag=11):
    target: Ref
    index: Ref


@final
class Choice(_Node, frozen=True, tag=12):
    options: tuple[Ref, ...]


@final
class Loop(_Node, frozen=True, tag=13):
    """A variable at the head of a loop. `later` may lead back to this node."""

    first: Ref
    later: Ref


@final
class Display(_Node, frozen=True, tag=14):
    """A literal or comprehension. A dict's keys run parallel to its items."""

    type: Literal["list", "set", "tuple", "dict", "generator"]
    items: tuple[Ref, ...]
    keys: tuple[Ref, ...] = ()


@final
class Collection(_Node, frozen=True, tag=15):
    """A new container under the name that it is stored as, with what its own scope adds to it.

    The additions may lead back to this node.
    """

    origin: str
    value: Ref
    added: tuple[tuple[Ref, Ref], ...] = ()  # Key (or ABSENT) and item.


Step = Literal["element", "async_element", "enter", "async_enter", "await", "caught", "star"]


@final
class Derived(_Node, frozen=True, tag=16):
    step: Step
    source: Ref


@final
class Unpacked(_Node, frozen=True, tag=17):
    source: Ref
    index: Number  # Negative after a starred target.


@final
class Binary(_Node, frozen=True, tag=18):
    method: str
    left: Ref
    right: Ref


@final
class Declared(_Node, frozen=True, tag=19):
    annotation: Ref
    value: Ref
    is_local: bool = False  # No other code can assign to it.


@final
class Narrowed(_Node, frozen=True, tag=20):
    """A value after `isinstance` or `issubclass` has passed or failed."""

    value: Ref
    classes: Ref
    passed: bool
    is_class: bool = False


@final
class TypeParameter(_Node, frozen=True, tag=21):
    name: str
    bound: Ref


@final
class Uncovered(_Node, frozen=True, tag=22):
    """What a name means if its module has not bound it: a star import's, or a builtin."""

    name: str


@final
class Inherited(_Node, frozen=True, tag=23):
    """What a class's name means if its body did not bind it after all."""

    owner: str
    name: str


@final
class Interrupted(_Node, frozen=True, tag=24):
    """What a variable holds after `with`, if the manager swallowed an error in the body."""

    manager: Ref
    value: Ref


@final
class Stored(_Node, frozen=True, tag=25):
    """An attribute after its scope assigned to it. Other code may have done so since."""

    attribute: Ref
    value: Ref


@final
class Formatted(_Node, frozen=True, tag=26):
    """A string that is put together, and that may be a URL or a route's name."""

    parts: tuple[Ref, ...]


@final
class Provided(_Node, frozen=True, tag=40):
    """A name in a template, for which the code that renders it provides the value."""

    kind: Literal["variable", "filter", "test", "tag", "include", "extends", "macro"]
    names: tuple[str, ...] = ()  # A macro's parameter has two: by position, and by keyword.
    libraries: tuple[str, ...] = ()  # What `{% load %}` has named so far.


@final
class Dotted(_Node, frozen=True, tag=41):
    """A template's `x.name`: an entry or an attribute, and in Django what calling that gives."""

    attribute: Ref


Node = (
    Opaque
    | Constant
    | Text
    | Template
    | Variable
    | Import
    | Definition
    | Argument
    | Receiver
    | Attribute
    | Call
    | Subscript
    | Choice
    | Loop
    | Display
    | Collection
    | Derived
    | Unpacked
    | Binary
    | Declared
    | Narrowed
    | TypeParameter
    | Uncovered
    | Inherited
    | Interrupted
    | Stored
    | Formatted
    | Provided
    | Dotted
)


class NodeTable(Protocol):
    """Another file's nodes. It cannot be walked: a key covers only what its references lead to."""

    def __getitem__(self, ref: Ref, /) -> Node: ...
