"""A file's bytes as text."""

import re

COMMENT_OR_LITERAL = (
    rb"//(?:[^\n\\]+|\\.?)*"
    rb"|/\*.*?(?:\*/|\Z)"
    rb'|"(?<=R")(?P<tag>[^\s()\\"]{0,16})\(.*?(?:\)(?P=tag)"|\Z)'
    rb'|"(?:[^"\\\n]++|\\.)*+"'
    rb"|'(?:(?<![0-9a-fA-F]')|(?<=u8'))(?:[^'\\\n]|\\.){1,12}'"  # Not as in 1'000.
)


def text_of(data: bytes) -> str:
    """With `\\n` for every line end. A byte of another encoding matters only in comments."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def without_comments(text: str) -> str:
    """Every line keeps its number."""

    def kept(found: re.Match[bytes]) -> bytes:
        return b" " + b"\n" * found[0].count(b"\n") if found[0].startswith(b"/") else found[0]

    code = re.sub(COMMENT_OR_LITERAL, kept, text.encode(), flags=re.DOTALL).decode()
    return "\n".join(line.rstrip() for line in code.split("\n"))
