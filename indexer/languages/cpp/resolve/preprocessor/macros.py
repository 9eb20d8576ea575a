"""Which macro a name means in a file, and what a use of it expands to."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from indexer.incremental.memo import pure
from indexer.languages.cpp.facts.entries import Facts, Macro
from indexer.languages.cpp.paths import is_header

from ..model.channels import LIKELY, UNLIKELY, MacroBody, MacroHeader
from ..model.layout import nearest
from ..model.world import MISSING, World
from .conditions import body_of, likelihood, macros_named

_ALIAS = re.compile(r"(?:::)?[A-Za-z_]\w*(?:::\w+)*")
_TOKEN = re.compile(r'\w+|##|""|\.\.\.|\s+|.')
# The tokens that a file's expansions may go through: so many, and more for each use.
_FILE_TOKENS, _USE_TOKENS = 400_000, 5_000
_MAX_RIVALS = 16  # Definitions of one name that a use is linked to.
_MAX_NESTING = 40
_MAX_UNSEEN = 4  # Of the definitions in headers that a file is not known to include.


def headers_of(path: str, facts: Facts) -> Iterator[tuple[Macro, MacroHeader]]:
    numbers: Counter[str] = Counter()
    ordinals: Counter[str] = Counter()
    branches = iter(facts.branches)
    upcoming, around = next(branches, None), []
    for macro in facts.macros:
        while upcoming and upcoming.line < macro.line:
            around.append(upcoming)
            upcoming = next(branches, None)
        around = [branch for branch in around if branch.end_line > macro.line]
        # `#ifndef NAME` around it held when it was defined, though it does not afterwards.
        guards = f"!defined({macro.name})", f"!defined {macro.name}"
        conditions = tuple(t for t in around[-1].conditions if t not in guards) if around else ()
        # One that only stands for a constant is no chunk.
        is_function = macro.parameters is not None
        has_chunk = is_function or bool(macro.code)
        yield (
            macro,
            MacroHeader(
                path,
                numbers[macro.name],
                is_function,
                conditions,
                ordinals[macro.name] if has_chunk else -1,
                macro.body if not is_function and _ALIAS.fullmatch(macro.body) else "",
                bool(macro.removed_at),
            ),
        )
        numbers[macro.name] += 1
        ordinals[macro.name] += has_chunk


class Macros:
    """Those that one file can use."""

    def __init__(self, world: World, path: str, facts: Facts) -> None:
        self._world, self._path = world, path
        self._budget = _FILE_TOKENS
        self._removals = dict(facts.removals)
        self._own: dict[str, list[tuple[Macro, MacroHeader]]] = {}
        for pair in headers_of(path, facts):
            self._own.setdefault(pair[0].name, []).append(pair)
        self._included: dict[str, list[tuple[int, MacroHeader]]] = {}

    def has(self, name: str) -> bool:
        """Whether any may be in force, somewhere in the file."""
        if name not in self._included:
            self._included[name] = self._from_headers(name)
        return bool(self._included[name]) or name in self._own

    def at(self, name: str, line: int) -> list[tuple[int, MacroHeader]]:
        """The definitions that may be in force, each after its likelihood, the likeliest first.

        Line 0 stands for a macro's body, which may be used anywhere.
        """
        is_removed = self._removals.get(name, line) < line
        included = self._included[name] if self.has(name) and not is_removed else []
        if name not in self._own:
            return included
        pairs = self._own[name]
        end = bisect_right(pairs, line, key=lambda pair: pair[0].line) if line else len(pairs)
        own = [
            header
            for macro, header in pairs[max(0, end - _MAX_RIVALS) : end]
            if not line or line < (macro.removed_at or line + 1)
        ]
        last = max((at for at, one in enumerate(own) if not one.conditions), default=None)
        found = [*self._ranked(own[last:]), *(included if last is None else ())]
        return sorted(found, key=_likeliest_first)

    def _ranked(self, macros: list[MacroHeader]) -> list[tuple[int, MacroHeader]]:
        ranked = [(likelihood(self._world, one.path, one.conditions), one) for one in macros]
        return sorted(ranked, key=_likeliest_first)

    def _from_headers(self, name: str) -> list[tuple[int, MacroHeader]]:
        world, path = self._world, self._path
        others = [one for one in macros_named(world, name) if one.path != path]
        if not others:
            return []
        seen = [one for one in others if world.sees(path, one.path)]
        if not seen and name.isupper() and (is_header(path) or world.sees(path, MISSING)):
            # What includes this file, or what is missing, may bring one in.
            seen = [one for one in others if is_header(one.path) and not one.is_removed]
            near = nearest({one.path for one in seen}, path)
            seen = [one for one in seen if one.path in near][:_MAX_UNSEEN]
        kept = [one for one in seen if not one.is_removed]
        return self._ranked(kept or (seen if name.isupper() else []))[:_MAX_RIVALS]

    def expansion(self, text: str, line: int) -> str | None:
        """None if it would be too long."""
        expander = _Expander(self, self._world, line, self._budget + _USE_TOKENS)
        try:
            return "".join(expander.expanded(_TOKEN.findall(text), frozenset()))
        except _TooLongError:
            return None
        finally:
            self._budget = max(0, expander.budget)


def _likeliest_first(pair: tuple[int, MacroHeader]) -> int:
    return -pair[0]


@pure
def _tokens_of(body: str) -> list[str]:
    """With no spaces around `##`, and an empty string for what `#` makes."""
    return _TOKEN.findall(re.sub(r"\s*##\s*", "##", re.sub(r"(?<!#)#\s*\w+", '""', body)))


class _TooLongError(Exception):
    pass


class _Expander:
    def __init__(self, macros: Macros, world: World, line: int, budget: int) -> None:
        self._macros, self._world, self._line = macros, world, line
        self.budget = budget
        self._bodies: dict[str, MacroBody | None] = {}

    def expanded(self, tokens: list[str], active: frozenset[str]) -> list[str]:
        """A macro that is `active` is being expanded, and so stays as it is."""
        self.budget -= len(tokens) + 1
        if self.budget < 0 or len(active) > _MAX_NESTING:
            raise _TooLongError
        out: list[str] = []
        pending = tokens[::-1]
        while pending:
            name = pending.pop()
            body = self._body(name) if name.isidentifier() and name not in active else None
            arguments = _arguments(pending) if body and body.parameters is not None else []
            if body is None or arguments is None:
                out.append(name)
                continue
            result = self.expanded(self._filled(body, arguments, active), active | {name})
            # What it ends in may be a macro whose arguments follow the use.
            if result and result[-1] != name and pending[-1:] == ["("]:
                pending.append(result.pop())
            out += result
        return out

    def _body(self, name: str) -> MacroBody | None:
        if name not in self._bodies:
            found = self._macros.at(name, self._line)
            least = UNLIKELY if name.isupper() else LIKELY
            is_used = found and found[0][0] >= least
            self._bodies[name] = body_of(self._world, name, found[0][1]) if is_used else None
        return self._bodies[name]

    def _filled(
        self, body: MacroBody, arguments: list[list[str]], active: frozenset[str]
    ) -> list[str]:
        given: dict[str, list[str]] = {}
        for position, parameter in enumerate(body.parameters or ()):
            if parameter.endswith("..."):
                rest = [token for one in arguments[position:] for token in (",", *one)][1:]
                given[parameter.rstrip(". ") or "__VA_ARGS__"] = rest
            else:
                given[parameter] = arguments[position] if position < len(arguments) else []
        tokens = _tokens_of(body.text)
        if not given and "##" not in tokens:
            return tokens
        out: list[str] = []
        for at, token in enumerate(tokens):
            is_joined = at > 0 and tokens[at - 1] == "##"
            if token not in given:
                part = [] if token == "##" else [token]
            elif is_joined or tokens[at + 1 : at + 2] == ["##"]:
                part = given[token] or [""]
            else:
                part = self.expanded(given[token], active)
            if is_joined and out and part:
                part = _TOKEN.findall(out.pop() + part[0]) + part[1:]
            out += part
        return out


def _arguments(pending: list[str]) -> list[list[str]] | None:
    """Take a use's arguments off the end of `pending`. None if no parenthesis follows."""
    following = next((token for token in reversed(pending) if not token.isspace()), "")
    if following != "(":
        return None
    while pending.pop() != "(":
        pass
    arguments: list[list[str]] = [[]]
    depth = 0
    while pending and ((token := pending.pop()) != ")" or depth):
        depth += (token == "(") - (token == ")")
        if token == "," and not depth:
            arguments.append([])
        elif arguments[-1] or not token.isspace():
            arguments[-1].append(token)
    return [one[:-1] if one and one[-1].isspace() else one for one in arguments]
