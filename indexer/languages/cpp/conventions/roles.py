"""Why a function that nothing calls exists."""

import re

from indexer.languages.conventions import RUN_AROUND_TESTS, Chunk, IndexView, Role
from indexer.languages.cpp.conventions import implicit
from indexer.languages.cpp.facts.entries import Facts
from indexer.languages.cpp.paths import is_header

_PROGRAM_START = re.compile(r"(w|_t)?main|(w|_t)?WinMain|LLVMFuzzer\w+")
_LOADED = re.compile(r"PyInit_\w+|DllMain|JNI_On\w+|Java_\w+|luaopen_\w+|R_init_\w+|Init_\w+")
_KEPT = re.compile(r"__attribute|__declspec|\[\[\s*(gnu::|maybe_unused)|\b[A-Z_]*UNUSED\b")
_SPECIAL = frozenset(("constructor", "destructor", "declaration", "expanded"))


def starts_program(chunk: Chunk) -> bool:
    return chunk.kind == "function" and bool(_PROGRAM_START.fullmatch(chunk.qualified_name))


def can_be_dead(index: IndexView, chunk: Chunk) -> bool:
    if chunk.kind == "method":
        owner = index.parent(chunk)
        if not (owner and owner.kind == "class"):
            return False
    is_plain = _SPECIAL.isdisjoint(chunk.traits) and not implicit.is_operator(chunk)
    return chunk.kind in ("function", "method") and is_plain


def role(chunk: Chunk) -> Role | None:
    if starts_program(chunk):
        return Role("test" if chunk.is_test else "script", "a program starts here")
    if "test" in chunk.traits:
        return Role("test", f"declared by {chunk.decorators[0]}")
    if chunk.decorators:
        return Role("framework", f"a block of the macro {chunk.decorators[0]}")
    if implicit.is_test_hook(chunk):
        return RUN_AROUND_TESTS
    if "internal" not in chunk.traits and _LOADED.fullmatch(chunk.qualified_name):
        return Role("framework", "called by what loads the library")
    return None


def public_role(index: IndexView, chunk: Chunk) -> Role | None:
    """Whether a member is private is not recorded, so each that a header has counts."""
    for path in chunk.path, *(path for path, _, _ in index.prototypes(chunk)):
        if is_header(path) and not chunk.is_test:
            return Role("public", f"declared in {path}")
    if chunk.kind == "function" and "internal" not in chunk.traits and not chunk.is_test:
        return Role("uncertain", "it is not static, so other programs can link to it")
    return None


def doubt(index: IndexView, chunk: Chunk) -> str | None:
    signature, owner = index.signature(chunk), index.parent(chunk)
    if _KEPT.search(signature):
        return "an attribute may keep it"
    if 'extern "C"' in signature:
        return "it has C linkage, for other programs to call"
    if implicit.is_looked_up(chunk.name) and chunk.language != "c":
        return "the language or an outside template may look up its name"
    if owner and owner.kind == "class" and "<" in owner.qualified_name:
        return "it is part of a specialisation, which an outside template may use"
    facts = index.facts(chunk.path)
    for branch in facts.branches if isinstance(facts, Facts) else ():
        if branch.conditions and branch.line <= chunk.start_line <= branch.end_line:
            return "it lies in an `#if`, so it may be for another platform or option"
    return None
