"""Read parameter types from a signature, or from what a user wrote, so that the two compare."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\w+|&&|<<|\.\.\.|\S')
_NOISE = re.compile(r"\[\[.*?\]\]|(?:\w+\s*)?::|\b(?:struct|class|union|enum|typename|register)\b")
_QUALIFIERS = frozenset(("const", "volatile"))
_TYPE_WORDS = _QUALIFIERS | {"int", "char", "short", "long", "double", "signed", "unsigned"}
_AFTER_PARAMETERS = re.compile(r"\)(\s*(?:const|noexcept|override|&))*$")


class Parameters(NamedTuple):
    types: tuple[str, ...]  # Without names, defaults and namespaces.
    is_const: bool

    def __str__(self) -> str:
        return f"({', '.join(self.types) or 'void'}){' const' * self.is_const}"

    @property
    def loosely(self) -> tuple[str, ...]:
        return tuple(re.sub(r"\bconst\b|[& ]", "", one) for one in self.types)


def of_signature(name: str, signature: str) -> Parameters | None:
    """None if the signature does not spell the name, as where a macro starts the function."""
    spelled = r"\s*(?:\w+::)*".join(map(re.escape, _TOKEN.findall(name)))
    found = re.search(rf"(?<!\w){spelled}\s*(?:<[^()]*>\s*)?\)?\s*\(", signature)
    return _read(signature[found.end() :]) if found else None


def split(text: str) -> tuple[str, Parameters | None]:
    """`Get(int) const` as its name and its parameters."""
    end, depth = _AFTER_PARAMETERS.search(text), 0
    for at in range(end.start(), 0, -1) if end else ():
        depth += (text[at] == ")") - (text[at] == "(")
        if not depth:
            return text[:at].strip(), _read(text[at + 1 :])
    return text, None


def _read(text: str) -> Parameters:
    """`text` follows the opening parenthesis."""
    tokens = iter(_TOKEN.findall(_NOISE.sub(" ", text)))
    types = [_type(one) for one in _each_parameter(tokens) if one]
    return Parameters(() if types == ["void"] else tuple(types), next(tokens, "") == "const")


def _each_parameter(tokens: Iterator[str]) -> Iterator[list[str]]:
    """Without its default. It takes the tokens up to the closing parenthesis."""
    own: list[str] = []
    depth, angles, is_default = 0, 0, False
    for token in tokens:
        if not depth and (token == ")" or (token == "," and not angles)):
            yield own
            if token == ")":
                return
            own, is_default = [], False
            continue
        depth += (token in "([{") - (token in ")]}")
        angles = max(0, angles + (token == "<") - (token == ">"))
        is_default = is_default or (token == "=" and not depth and not angles)
        if not is_default:
            own.append(token)


def _type(tokens: list[str]) -> str:
    kept: list[str] = []
    for token, following in zip(tokens, [*tokens[1:], ")"], strict=True):
        has_type = any(one not in _QUALIFIERS for one in kept) and kept[-1] not in "<,("
        is_name = has_type and token.isidentifier() and following in "),["
        if token in _TYPE_WORDS or not (is_name and kept.count("<") == kept.count(">")):
            kept.append(token)
    text = re.sub(r"(?<=\w) (?!\w)|(?<!\w) ", "", " ".join(kept))
    text = re.sub(r"\[\w*\]$", "*", text)
    text = re.sub(r"^([\w ]+?(?:<.*>)?) ?\bconst\b", r"const \1", text)
    # A parameter's own constness is no part of the function's type.
    return text.removesuffix("const") if re.search(r"[*&]", text) else text.removeprefix("const ")
