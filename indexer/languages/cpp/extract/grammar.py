"""Parse one piece of a file, mending it if that leaves fewer errors."""

from functools import cache

from msgspec import Struct
from tree_sitter import Language, Node, Parser

from indexer.languages.cpp.extract.mends import mended

Syntax = Node

# What a piece needs around it to be a whole file.
Wrapper = tuple[bytes, bytes]
TOP_LEVEL: Wrapper = b"", b""
IN_CLASS: Wrapper = b"struct _{", b"};"
IN_FUNCTION: Wrapper = b"void _(){", b";}"


class Parsed(Struct, frozen=True, gc=False):
    nodes: list[Syntax]
    start: int
    base: int  # Add it to a node's offset to get the file's.
    text: bytes  # The piece, as the parser had it.
    has_error: bool


@cache
def _parser(is_c: bool) -> Parser:
    import tree_sitter_c
    import tree_sitter_cpp

    return Parser(Language((tree_sitter_c if is_c else tree_sitter_cpp).language()))


def parse(text: bytes, start: int, wrapper: Wrapper, is_c: bool) -> Parsed:
    before, after = wrapper
    root = _parser(is_c).parse(before + text + after).root_node
    nodes = root.named_children
    if before and len(nodes) == 1 and (body := nodes[0].child_by_field_name("body")):
        nodes = body.named_children
    return Parsed(nodes, start, start - len(before), text, root.has_error)


def best_parse(
    text: bytes, start: int, head: int, wrapper: Wrapper, class_name: bytes, grammars: list[bool]
) -> Parsed:
    """`grammars` says, for each to be tried, whether it is C's."""
    best = parse(text, start, wrapper, grammars[0])
    if not best.has_error:
        return best
    fewest, tried = _damage(best.nodes), {text}
    attempts = [(text, is_c) for is_c in grammars[1:]]
    for version in mended(text, head, class_name):
        if version not in tried:
            tried.add(version)
            attempts.insert(0, (version, grammars[0]))
        while attempts:
            other = parse(attempts[0][0], start, wrapper, attempts.pop(0)[1])
            if not other.has_error:
                return other
            if (damage := _damage(other.nodes)) < fewest:
                best, fewest = other, damage
    return best


def first_error(parsed: Parsed) -> int:
    """Its offset in the file, or else that of the piece."""
    nodes, offset = parsed.nodes, None
    while damaged := next((node for node in nodes if node.has_error), None):
        offset, nodes = damaged.start_byte, [] if damaged.is_error else damaged.children
    return parsed.start if offset is None else max(parsed.start, parsed.base + offset)


def _damage(nodes: list[Syntax]) -> int:
    """The bytes that the parser skipped, and one for each token that it made up."""
    pending, total = [node for node in nodes if node.has_error], 0
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            total += 1 + node.end_byte - node.start_byte
        else:
            pending += [child for child in node.children if child.has_error]
    return total


def spelling(node: Syntax) -> str:
    return (node.text or b"").decode(errors="replace")
