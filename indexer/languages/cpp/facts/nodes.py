"""Code as a flat list. A node's operands come before it, and a local's uses refer to its node.

`start` is the offset of the name or operator that a site is known by, and `end` that of its end.
"""

from typing import Literal

from msgspec import Struct, msgpack

from indexer.languages.cpp.facts.written import Name, Part, Written

# A node's index. A negative one stands for a value that needs no node.
Ref = int
UNKNOWN, THIS, NULL, ZERO, INT, UNSIGNED, LONG, SIZE, FLOAT, DOUBLE, CHAR, BOOL, STRING = range(
    -1, -14, -1
)

COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">="})

Arguments = list[Ref] | None  # None where they could not be read.
Initialization = Literal["none", "copy", "parentheses", "braces", "parameter", "element"]


class _Node(Struct, array_like=True, omit_defaults=True, gc=False, tag_field="tag"):
    pass


class Named(_Node, tag=0):
    """A name that is no local's."""

    name: Name
    start: int
    end: int


class Local(_Node, tag=1):
    """A variable. Its place is that of its type's last name, or of the range that it runs over."""

    name: str
    type: Written
    initialization: Initialization
    arguments: list[Ref] = []
    start: int = 0
    end: int = 0


class Member(_Node, tag=2):
    receiver: Ref
    is_arrow: bool
    name: str


class Call(_Node, tag=3):
    """`a::f(x)`. The name may turn out to be a macro's, a type's or a variable's."""

    name: Name
    arguments: Arguments
    start: int
    end: int
    takes_macros: bool = True  # Not so in `(f)(x)`.


class MethodCall(_Node, tag=4):
    receiver: Ref
    is_arrow: bool
    name: Name
    arguments: Arguments
    start: int
    end: int


class ValueCall(_Node, tag=5):
    """A call of a local, or of any expression that is no name."""

    callee: Ref
    name: str
    arguments: Arguments
    start: int
    end: int


class Construct(_Node, tag=6):
    """`T{a}`, or with `is_new`, `new T(a)`."""

    type: Written
    arguments: list[Ref]
    is_braced: bool
    is_new: bool
    start: int
    end: int


class Initializer(_Node, tag=7):
    """`: name(a)` after a constructor's parameters, for a base or a field."""

    name: Name
    arguments: list[Ref]
    start: int
    end: int


class Delete(_Node, tag=8):
    operand: Ref
    start: int
    end: int


class Operator(_Node, tag=9):
    symbol: str
    operands: list[Ref]  # Postfix `++` and `--` have a second, as their overloads do.
    start: int
    end: int


class Cast(_Node, tag=10):
    type: Written
    operand: Ref


class Either(_Node, tag=11):
    """`c ? first : second`."""

    first: Ref
    second: Ref
    are_rivals: bool = False  # They are one local, as two `#if` branches declare it.


class Braces(_Node, tag=12):
    items: list[Ref]
    fields: list[str] = []  # For each item the field that it names, if any does.


class Binding(_Node, tag=13):
    """One name of `auto [a, b] = whole`."""

    whole: Ref
    position: int


class LambdaStart(_Node, tag=14):
    """The nodes from here to its `LambdaEnd` are the lambda's own."""

    number: int  # Among the `Lambda` entries of this code.


class LambdaEnd(_Node, tag=15):
    parameters: list[Ref]
    result: Ref
    start: int
    end: int


class Return(_Node, tag=16):
    value: Ref


class LocalAlias(_Node, tag=17):
    """A `using` or `typedef` in a body. `using namespace` has no name."""

    name: str
    target: Written
    is_type: bool = True  # `using a::b` may name functions instead.


class Text(_Node, tag=18):
    """A string that could be a name, as those that bind functions to another language are."""

    value: str


class EndOfAliases(_Node, tag=19):
    """A block ends, and with it the latest `LocalAlias` nodes."""

    count: int


Node = (
    Named
    | Local
    | Member
    | Call
    | MethodCall
    | ValueCall
    | Construct
    | Initializer
    | Delete
    | Operator
    | Cast
    | Either
    | Braces
    | Binding
    | LambdaStart
    | LambdaEnd
    | Return
    | LocalAlias
    | Text
    | EndOfAliases
)

# Code stays encoded until it is resolved: as objects it takes ten times the memory.
encode_nodes = msgpack.Encoder().encode
decode_nodes = msgpack.Decoder(list[Node]).decode


def plain_name(text: str) -> Name:
    return (Part(text),)
