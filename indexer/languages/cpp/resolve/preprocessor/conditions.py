"""How likely an `#if` is to hold in a build for Linux on x86-64, with no option switched on.

The answer only ranks rival definitions. Every branch is indexed, whatever it says.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from indexer.incremental.memo import inferred, remembered
from indexer.languages.cpp.paths import is_header

from ..model import channels
from ..model.channels import ALWAYS, LIKELY, NEVER, UNLIKELY, MacroHeader
from ..model.world import World

_NEWEST = 1 << 31  # What an unknown version is taken to be.
_PLATFORM = dict.fromkeys(
    [
        "__linux__",
        "__linux",
        "linux",
        "__unix__",
        "__unix",
        "__ELF__",
        "__x86_64__",
        "__x86_64",
        "__amd64__",
        "__LP64__",
        "__GLIBC__",
        "__STDC__",
    ],
    1,
)
_OTHER_PLATFORMS = re.compile(
    r"_*(WIN(32|64|DOWS)|MSC_VER|M_\w+|APPLE|MACH|ANDROID|\w+BSD|DragonFly|CYGWIN|MINGW\d*|sun|AIX"
    r"|hpux|HAIKU|QNX\w*|Fuchsia|EMSCRIPTEN|wasm|arm|aarch64|i386|ppc\d*|powerpc\d*|mips|s390x?"
    r"|sparc|riscv|ia64|BORLANDC|WATCOMC|INTEL_COMPILER|CUDACC|NVCC|PGI|VMS|OS2)_*"
)
_COMPILER = re.compile(
    r"__(GNUC|GNUG|clang|clang_major|cplusplus|cpp_\w+|has_\w+|STDC_VERSION|GLIBCXX)_*|_POSIX_\w+"
)
_VERSION = re.compile(r"VER|MAJOR|MINOR|STD|LANG")
_TOKEN = re.compile(r"\w+|&&|\|\||[<>=!]=|<<|>>|\S")
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "|": (3, operator.or_),
    "&": (4, operator.and_),
    "==": (5, operator.eq),
    "!=": (5, operator.ne),
    "<": (6, operator.lt),
    "<=": (6, operator.le),
    ">": (6, operator.gt),
    ">=": (6, operator.ge),
    "+": (7, operator.add),
    "-": (7, operator.sub),
    "*": (8, lambda a, b: a * b % (1 << 64)),
}
_LOGICAL = {"||": (1, max), "&&": (2, min)}
_MAX_TOKENS = 400


class _Value(NamedTuple):
    number: int
    is_sure: bool

    @property
    def likelihood(self) -> int:
        if self.number:
            return ALWAYS if self.is_sure else LIKELY
        return NEVER if self.is_sure else UNLIKELY


_BY_LIKELIHOOD = [_Value(0, True), _Value(0, False), _Value(1, False), _Value(1, True)]


def likelihood(world: World, path: str, conditions: tuple[str, ...]) -> int:
    return _likelihood(world, "" if is_header(path) else path, conditions) if conditions else ALWAYS


@remembered
def _likelihood(world: World, origin: str, conditions: tuple[str, ...]) -> int:
    return min(_value(world, origin, text).likelihood for text in conditions)


@remembered
def macros_named(world: World, name: str) -> tuple[MacroHeader, ...]:
    return channels.MACROS.at("", name).read(world)


@inferred(on_exhaustion=_Value(0, False), on_recursion=_Value(0, False))
def _value(world: World, origin: str, text: str) -> _Value:
    """`origin` is the one file besides headers whose macros count."""
    tokens = _TOKEN.findall(text)[:_MAX_TOKENS][::-1]
    return _Expression(world, origin, tokens).read(0)


class _Expression(NamedTuple):
    world: World
    origin: str
    tokens: list[str]  # The next one is last.

    def read(self, least: int) -> _Value:
        left, tokens = self._operand(), self.tokens
        while tokens and (rule := _LOGICAL.get(tokens[-1]) or _BINARY.get(tokens[-1])):
            if rule[0] <= least:
                break
            symbol = tokens.pop()
            right = self.read(rule[0])
            if symbol in _LOGICAL:
                left = _BY_LIKELIHOOD[rule[1](left.likelihood, right.likelihood)]
            else:
                left = _Value(
                    int(rule[1](left.number, right.number)), left.is_sure and right.is_sure
                )
        return left

    def _operand(self) -> _Value:
        token = self.tokens.pop() if self.tokens else "0"
        if token == "!":
            return _BY_LIKELIHOOD[ALWAYS - self._operand().likelihood]
        if token == "(":
            value = self.read(0)
            self._skip(depth=1)
            return value
        if token[0].isdigit():
            digits = re.match(r"0[xX][0-9a-fA-F]{1,16}|[1-9]\d{0,18}|0", token)
            return _Value(int(digits[0], 0) if digits else 0, True)
        if token == "defined":
            return _BY_LIKELIHOOD[self._definition(self._skip())[0]]
        if self.tokens[-1:] == ["("]:  # A macro's arguments are ignored.
            self._skip()
            if token.startswith("__has_"):
                return _Value(int(token != "__has_feature"), False)
        chance, text = self._definition(token)
        if chance == NEVER or text is None:
            is_newest = chance >= LIKELY or (chance == UNLIKELY and _VERSION.search(token))
            return _Value(_NEWEST if is_newest else 0, chance == NEVER)
        value = _value(self.world, self.origin, text or "1")
        return value._replace(is_sure=value.is_sure and chance == ALWAYS)

    def _skip(self, depth: int = 0) -> str:
        """Pass one token, or all up to the closing parenthesis. Return the last word."""
        word = ""
        while self.tokens:
            token = self.tokens.pop()
            depth += (token == "(") - (token == ")")
            word = word if token in "()" else token
            if depth <= 0:
                break
        return word

    def _definition(self, name: str) -> tuple[int, str | None]:
        """How likely a macro is to be defined, and as what."""
        world = self.world
        if name in world.layout.defines:
            return ALWAYS, world.layout.defines[name]
        if name in _PLATFORM:
            return ALWAYS, "1"
        if _OTHER_PLATFORMS.fullmatch(name) and (name.startswith(("_", "WIN"))):
            return NEVER, None
        if name == "__cplusplus" and self.origin.endswith(".c"):
            return NEVER, None
        if _COMPILER.fullmatch(name):
            return LIKELY, None
        rivals = [
            (likelihood(world, one.path, one.conditions), one)
            for one in macros_named(world, name)
            if one.path == self.origin or is_header(one.path)
        ]
        if not rivals:
            return UNLIKELY, None
        chance, macro = max(rivals, key=lambda pair: pair[0])
        if chance < LIKELY:
            return chance, None
        # It is never sure, since a file need not include the header that has it.
        return LIKELY, body_of(world, name, macro).text


def body_of(world: World, name: str, macro: MacroHeader) -> channels.MacroBody:
    bodies = channels.MACRO_BODIES.at(macro.path, name).read(world)
    return next(body for body in bodies if body.number == macro.number)
