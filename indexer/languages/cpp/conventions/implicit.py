"""What the language, a library or a test framework may run with no call that the index holds."""

import re

from indexer.languages.conventions import Chunk, IndexView
from indexer.languages.cpp.conventions.names import parameters_of
from indexer.languages.cpp.conventions.pasting import Pasting

# Range-based `for`, structured bindings, coroutines and well-known templates call these by name.
_LOOKED_UP = re.compile(
    r"c?r?(begin|end)|get|swap|size|max_size|data|empty|(push|emplace|pop)_(back|front)|insert"
    r"|(try_)?(un)?lock(_shared)?(_for|_until)?|(de)?allocate|construct|destroy|min|max"
    r"|await_(ready|suspend|resume|transform)|get_return_object|(initial|final)_suspend"
    r"|return_(void|value)|yield_value|unhandled_exception|make_error_(code|condition)"
    r"|PrintTo|hash_value|AbslHashValue|AbslStringify|(to|from)_json|serialize|format_as"
    r"|intrusive_ptr_(add_ref|release)"
)
_TEST_HOOK = re.compile(r"(SetUp|TearDown)(TestSuite|TestCase)?|setUp|tearDown")


def is_operator(chunk: Chunk) -> bool:
    return bool(re.match(r"operator\b.", chunk.name))


def is_looked_up(name: str) -> bool:
    return bool(_LOOKED_UP.fullmatch(name))


def is_test_hook(chunk: Chunk) -> bool:
    return chunk.is_test and bool(_TEST_HOOK.fullmatch(chunk.name))


def may_construct_unseen(index: IndexView, chunk: Chunk) -> bool:
    """Whether it can serve a default construction, a copy, a move or a conversion."""
    if "constructor" not in chunk.traits:
        return False
    parameters, signature = parameters_of(index, chunk), index.signature(chunk)
    if parameters is None or not parameters.types or "=" in signature:
        return True
    is_copy = bool(re.search(rf"\b{re.escape(chunk.name)}\b", parameters.types[0]))
    return len(parameters.types) == 1 and (is_copy or "explicit" not in signature)


def unseen_caller(index: IndexView, chunk: Chunk) -> str | None:
    if chunk.kind == "class":
        return "is a type, and only its written constructions are recorded"
    if chunk.kind == "macro":
        if "(" not in index.signature(chunk):
            return "takes no arguments, and the uses of such a macro are not recorded"
        return "is a macro, whose uses in `#if` and in declarations are not recorded"
    if "constructor" in chunk.traits:
        return "may also run for a member, a base, a container's element or a conversion"
    if "destructor" in chunk.traits:
        return "may also run for a member, a base, a temporary or what a smart pointer holds"
    if is_operator(chunk):
        return "is an operator, which a conversion or an outside template may run"
    if is_looked_up(chunk.name) and chunk.language != "c":
        return "has a name that the language or an outside template may look up"
    # Every file is read for this, so it is only asked where the answer would be empty.
    is_uncalled = chunk.kind in ("function", "method") and not (
        chunk.decorators or index.uses(chunk)
    )
    if is_uncalled and (macro := index.once(Pasting).maker(chunk.name)):
        return f"has a name that the macro {macro} may paste together"
    return None


def tests_served(index: IndexView, chunk: Chunk) -> list[Chunk]:
    """The tests of a fixture's class, or all those of a file for code that runs as it loads."""
    if not chunk.is_test:
        return []
    if chunk.kind in ("module", "namespace"):
        return [one for one in index.chunks_in(chunk) if "test" in one.traits]
    cls = index.parent(chunk)
    is_around = is_test_hook(chunk) or not {"constructor", "destructor"}.isdisjoint(chunk.traits)
    if not (is_around and cls and cls.kind == "class"):
        return []
    return [
        test
        for fixture in index.hierarchy.family(cls)
        for test in index.chunks_starting(f"{fixture.name}.")
        if "test" in test.traits
    ]
