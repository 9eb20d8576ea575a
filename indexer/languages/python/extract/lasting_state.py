"""Find the functions that change a module's or a class's state in place."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node as Syntax
from tree_sitter import Query, QueryCursor

from indexer.languages.python.extract.grammar import LANGUAGE
from indexer.languages.python.extract.syntax import SourceText, parts

_CAPTURES = """
    (assignment left: (_) @target)
    (augmented_assignment left: (_) @target)
    (call function: (identifier) @name (#eq? @name "setattr")
        arguments: (argument_list . (_) @owner))
    (call function: (attribute object: (_) @owner attribute: (identifier) @method
        (#match? @method "^(add|append|appendleft|extend|insert|setdefault|update)$")))
    (class_definition name: (identifier) @target)
"""
_OWN_CLASS = re.compile(r"cls\b|type\(self\)|self\.__class__\b|globals\(\)")
# Other modules' variables are not known here, so their spelling has to tell.
_LOOKS_LASTING = re.compile(r"[A-Z]|_[^\W_]")


def changers(source: SourceText, root: Syntax) -> Iterator[Syntax]:
    captured = QueryCursor(_query()).captures(root)
    owners = list(captured.get("owner", ()))
    # By the first byte of each function. 0 stands for the module and its classes.
    bound: dict[int, set[str]] = {0: set()}
    of_objects = set()
    targets = [one for whole in captured.get("target", ()) for one in _unpacked(whole)]
    # What a `finally` puts back does not outlast the call.
    restored = {(function_around(one), one.text) for one in targets if _is_in_finally(one)}
    restored &= {(function_around(one), one.text) for one in targets if not _is_in_finally(one)}
    for target in targets:
        function = function_around(target)
        if target.type == "identifier":
            bound.setdefault(function.start_byte if function else 0, set()).add(source.text(target))
        elif target.type in ("attribute", "subscript"):
            owners += [] if (function, target.text) in restored else [target.children[0]]
            of_objects.add(source.text(target))
    for owner in owners:
        if (function := function_around(owner)) is None:
            continue
        place = source.text(owner)
        first, *rest = re.split(r"\[|\(", place)[0].split(".")
        if _OWN_CLASS.match(place):
            yield function
        elif first == "self":
            if rest and f"self.{rest[0]}" not in of_objects and _is_of_class(rest[0], bound[0]):
                yield function
        elif not _is_local(source, first, function, bound) and (
            first in bound[0] or any(map(_LOOKS_LASTING.match, (first, *rest)))
        ):
            yield function


def function_around(syntax: Syntax) -> Syntax | None:
    above = syntax.parent
    while above and above.type != "function_definition":
        above = above.parent
    return above


@cache
def _query() -> Query:
    return Query(LANGUAGE, _CAPTURES)


def _unpacked(target: Syntax) -> list[Syntax]:
    if target.type in ("pattern_list", "tuple_pattern", "list_pattern"):
        return [one for part in parts(target) for one in _unpacked(part)]
    return [target]


def _is_in_finally(syntax: Syntax) -> bool:
    above = syntax.parent
    while above and above.type not in ("finally_clause", "function_definition"):
        above = above.parent
    return above is not None and above.type == "finally_clause"


def _is_of_class(attribute: str, known: set[str]) -> bool:
    return attribute in known or attribute.isupper()


def _is_local(source: SourceText, name: str, function: Syntax, bound: dict[int, set[str]]) -> bool:
    parameters = function.child_by_field_name("parameters")
    is_parameter = parameters and re.search(
        rf"[(,*]\s*{re.escape(name)}\s*[,:=)]", source.text(parameters)
    )
    if is_parameter or name in bound.get(function.start_byte, ()):
        return True
    outer = function_around(function)
    return outer is not None and _is_local(source, name, outer, bound)
