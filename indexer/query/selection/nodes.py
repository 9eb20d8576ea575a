"""The things that a test can come to."""

from indexer.languages.conventions import OutsideEffect

Node = int | tuple[int | str, ...]

START: Node = ("start",)  # Every test has its running bit here.
ANY_ROUTE: Node = "request", ""  # A request whose URL is not known.
FOLLOWING: Node = "request", "following"  # One that follows redirects.


def runs(chunk_id: int) -> Node:
    """A function's code, a template, or a module as a program.

    It is the id itself, so that a list of callers from the index is a list of nodes.
    """
    return chunk_id


def asked(chunk_id: int) -> Node:
    """A function's code, other than as the target of a redirect."""
    return "asked", chunk_id


def object_of(class_id: int) -> Node:
    """An object of a class or of a subclass, or the class itself as a value."""
    return "object", class_id


def class_itself(class_id: int) -> Node:
    """A class or a subclass, which is enough for its class methods to run."""
    return "class", class_id


def imported(module_id: int) -> Node:
    return "imported", module_id


def made_by(function_id: int) -> Node:
    """What a function defines, which outlives the call, be that on import or later."""
    return "made", function_id


def read(variable_id: int) -> Node:
    return "read", variable_id


def named(name: str) -> Node:
    """An attribute of something that is not known."""
    return "named", name


def called(name: str) -> Node:
    """An attribute of something that is known, though perhaps wrongly."""
    return "called", name


def any_member(class_id: int) -> Node:
    """An attribute of a class, by a computed name."""
    return "member", class_id


def effect(kind: OutsideEffect) -> Node:
    return "effect", kind


def junction(number: int) -> Node:
    """Where edges with the same target and condition meet."""
    return "junction", number


def is_import(node: Node) -> bool:
    return not isinstance(node, int) and node[0] == "imported"


def is_lasting(node: Node) -> bool:
    """A test that imports a module or makes a closure, at any time, has both its bits there."""
    return not isinstance(node, int) and node[0] in ("imported", "made")
