"""What the standard library's templates hold, and what their members give back.

Other libraries copy these names and meanings, so a template is known by its last name.
"""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from .types import (
    BOOL,
    BUILT_IN,
    C_STRING,
    CHAR,
    INT,
    OUTSIDE,
    SIZE,
    UNKNOWN,
    Type,
    applied,
    guessed,
    involves_workspace,
    plain,
    pointer_to,
    qualified,
)

_SEQUENCES = frozenset({
    "vector", "deque", "list", "forward_list", "array", "set", "multiset", "unordered_set",
    "unordered_multiset", "queue", "stack", "priority_queue", "span", "initializer_list",
    "valarray", "flat_hash_set", "node_hash_set", "btree_set", "Span", "InlinedVector",
})  # fmt: skip
_MAPS = frozenset({
    "map", "multimap", "unordered_map", "unordered_multimap", "flat_hash_map", "node_hash_map",
    "btree_map",
})  # fmt: skip
_POINTERS = frozenset(
    ["unique_ptr", "shared_ptr", "weak_ptr", "auto_ptr", "scoped_ptr", "intrusive_ptr"]
)
_OPTIONALS = frozenset(["optional", "expected", "StatusOr"])
_STRINGS = frozenset(["string", "basic_string", "string_view", "basic_string_view", "wstring"])
STREAMS = frozenset({
    "ostream", "istream", "iostream", "ofstream", "ifstream", "fstream", "ostringstream",
    "istringstream", "stringstream", "basic_ostream", "basic_istream",
})  # fmt: skip
_ITERATOR = "iterator"
_OTHERS = frozenset(["pair", "tuple", "function", "atomic", "reference_wrapper", "thread"])
_KNOWN = _SEQUENCES | _MAPS | _POINTERS | _OPTIONALS | _STRINGS | STREAMS | _OTHERS

# Traits that give their own argument back, less its reference and `const`.
_DECAYING = frozenset(["decay", "remove_reference", "remove_cv", "remove_const", "remove_cvref"])
_ELEMENT_METHODS = frozenset(
    ["operator[]", "at", "front", "back", "top", "emplace_back", "emplace_front"]
)
_ITERATOR_METHODS = frozenset({
    "begin", "end", "cbegin", "cend", "rbegin", "rend", "crbegin", "crend", "find", "lower_bound",
    "upper_bound", "erase",
})  # fmt: skip
_SIZE_METHODS = frozenset(["size", "length", "count", "capacity", "max_size", "use_count"])
_INSERTIONS = frozenset(["insert", "emplace", "try_emplace", "insert_or_assign"])
EMPLACEMENTS = frozenset(["emplace", "emplace_back", "emplace_front"])
MAKERS = {"make_unique": "unique_ptr", "make_shared": "shared_ptr", "WrapUnique": "unique_ptr"}
_SEARCHES = frozenset({
    "find", "find_if", "find_if_not", "lower_bound", "upper_bound", "min_element", "max_element",
    "remove", "remove_if", "unique", "next", "prev", "min", "max", "abs",
})  # fmt: skip
_POINTER_CASTS = frozenset(["static_pointer_cast", "dynamic_pointer_cast", "const_pointer_cast"])

STRING = Type("outside", "std::string")
_VARIABLES = {
    **dict.fromkeys(("cout", "cerr", "clog"), Type("outside", "std::ostream", category="object")),
    "cin": Type("outside", "std::istream", category="object"),
    "npos": SIZE,
    "errno": INT,
}


def last(type_: Type) -> str:
    return type_.name.rpartition("::")[2]


def is_string(type_: Type) -> bool:
    return type_.sort == "outside" and not type_.pointers and last(type_) in _STRINGS


def is_known(type_: Type) -> bool:
    """Whether its name surely means a class, and not an alias for who knows what."""
    return last(type_) in _KNOWN or type_.name == _ITERATOR


def may_be_alias(type_: Type) -> bool:
    """Whether it is an outside name that could stand for any type."""
    return type_.sort == "outside" and not is_known(type_)


def is_type_name(name: str) -> bool:
    return name in _KNOWN


def named_type(scope: str, name: str, arguments: tuple[Type, ...]) -> Type:
    """A type that the workspace does not declare."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name.endswith("_t") and (scope == "std" or name == "enable_if_t") and arguments:
        return member_type(_outside(name[:-2], *arguments), "type")
    scope = scope or ("std" if name in _KNOWN else "")  # As after `using namespace std`.
    return applied(Type("outside", f"{scope}::{name}" if scope else name), arguments)


def variable(name: str) -> Type:
    return _VARIABLES.get(name, UNKNOWN)


def member_type(holder: Type, name: str) -> Type:
    """`holder::name`."""
    kind, arguments = last(holder), holder.arguments
    if name == "type" and kind == "enable_if":
        return arguments[1] if len(arguments) > 1 else BUILT_IN["void"]
    if name == "type" and kind in _DECAYING and arguments:
        return plain(arguments[0])
    if name.endswith("iterator"):
        return _iterator(replace(holder, is_const=name.startswith("const")))
    if name in ("size_type", "difference_type"):
        return SIZE
    if name in ("value_type", "element_type", "reference", "const_reference"):
        return plain(element(holder))
    if name in ("key_type", "mapped_type") and kind in _MAPS and len(arguments) > 1:
        return arguments[name == "mapped_type"]
    if holder.arguments:
        return UNKNOWN
    return Type("outside", f"{holder.name}::{name}") if holder.name else OUTSIDE


def element(holder: Type) -> Type:
    """What a container holds, or what a smart pointer or an iterator leads to."""
    kind, arguments = last(holder), holder.arguments
    if kind in _STRINGS:
        return CHAR
    if kind in _MAPS and len(arguments) > 1:
        key = qualified(arguments[0], 0, True, "")
        return _part_of(holder, _outside("pair", key, arguments[1]))
    if (kind in _POINTERS or kind == _ITERATOR) and arguments:
        return guessed(qualified(arguments[0], 0, False, "&"), holder.is_guess)
    if (kind in _SEQUENCES or kind in _OPTIONALS) and arguments:
        return _part_of(holder, arguments[0])
    # Any other template with `->` or `begin()` most likely holds its first argument too.
    return guessed(qualified(arguments[0], 0, False, "&")) if arguments else opaque(holder)


def field(holder: Type, name: str) -> Type:
    if name in ("first", "second") and last(holder) == "pair" and len(holder.arguments) == 2:
        return _part_of(holder, holder.arguments[name == "second"])
    return opaque(holder)


def binding(holder: Type, position: int) -> Type:
    is_tuple = last(holder) in ("pair", "tuple") and position < len(holder.arguments)
    return _part_of(holder, holder.arguments[position]) if is_tuple else opaque(holder)


def method_result(holder: Type, name: str) -> Type:
    kind, arguments = last(holder), holder.arguments
    if name in _SIZE_METHODS or (kind in _STRINGS and "find" in name):
        return SIZE
    if name in ("empty", "has_value", "contains", "ok"):
        return BOOL
    if kind in _STRINGS and name in ("c_str", "data"):
        return C_STRING
    if kind in _STRINGS and name in ("substr", "append", "assign", "replace"):
        return plain(holder)
    if kind in STREAMS:
        return STRING if name == "str" else OUTSIDE
    if kind in _MAPS and name in ("operator[]", "at") and len(arguments) > 1:
        return _part_of(holder, arguments[1])
    if kind in _SEQUENCES or kind in _MAPS or kind in _STRINGS or kind == _ITERATOR:
        if name in _ELEMENT_METHODS:
            return element(holder)
        if name in _ITERATOR_METHODS:
            return _iterator(replace(holder, is_const=holder.is_const or name[0] == "c"))
        if name in _INSERTIONS and (kind in _MAPS or "set" in kind):
            return _outside("pair", _iterator(holder), BOOL)
        if name == "data":
            return pointer_to(element(holder))
    if kind in _POINTERS and name in ("get", "release", "lock", "operator[]"):
        if name == "lock":
            return _outside("shared_ptr", *arguments)
        return element(holder) if name == "operator[]" else pointer_to(element(holder))
    if kind in _OPTIONALS and name in ("value", "value_or", "emplace"):
        return element(holder)
    if (
        kind in ("atomic", "reference_wrapper")
        and name in ("load", "get", "exchange")
        and arguments
    ):
        return qualified(arguments[0], 0, False, "" if kind == "atomic" else "&")
    return opaque(holder)


def function_result(name: str, explicit: Sequence[Type], given: Sequence[Type]) -> Type:
    """Of a function outside the workspace, by its last name."""
    first = given[0] if given else UNKNOWN
    if name == "move" and len(given) == 1:
        return replace(first, category="&&")
    if name in ("forward", "any_cast", "bit_cast") and explicit:
        return explicit[0] if name != "forward" or first.is_open else replace(first, category="&&")
    if name in MAKERS and (explicit or first.pointers):
        return _outside(
            MAKERS[name], explicit[0] if explicit else replace(plain(first), pointers=0)
        )
    if name in _POINTER_CASTS and explicit:
        return _outside("shared_ptr", explicit[0])
    if name in ("make_pair", "make_tuple", "make_optional"):
        return _outside(name.removeprefix("make_"), *map(plain, given))
    if name == "get" and explicit and explicit[0].name.isdigit():
        return binding(first, int(explicit[0].name[:3]))
    if name in ("get", "get_if") and explicit and not explicit[0].is_open:
        return qualified(explicit[0], name == "get_if", False, "&")
    if name in ("ref", "cref") or (name in _SEARCHES and given):
        return first
    if name in ("begin", "end") and first.sort == "outside":
        return _iterator(first)
    if name == "addressof":
        return pointer_to(first)
    if name in ("to_string", "strlen"):
        return STRING if name == "to_string" else SIZE
    return opaque(*explicit, *given)


def opaque(*sources: Type) -> Type:
    """What outside code makes of these, if nothing says."""
    return UNKNOWN if any(map(involves_workspace, sources)) else OUTSIDE


def _outside(name: str, *arguments: Type) -> Type:
    return applied(Type("outside", f"std::{name}"), arguments)


def _iterator(holder: Type) -> Type:
    return applied(Type("outside", _ITERATOR), (replace(element(holder), category=""),))


def _part_of(holder: Type, part: Type) -> Type:
    return guessed(qualified(part, 0, holder.is_const, "&"), holder.is_guess)
