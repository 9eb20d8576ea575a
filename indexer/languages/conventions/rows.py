"""The plain values that pass between queries and a language's conventions."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from indexer.vocabulary import ChunkKind, HookGrounds

Category = Literal["script", "test", "framework", "public", "uncertain", "unused"]
OutsideEffect = Literal[
    "loads",  # It imports a module by a computed name.
    "spawns",  # It starts a child process.
    "requests",  # It may send a request to a live server.
    "stores",  # In a class's body, it makes a column, so the class's objects come from a database.
    "lists",  # It lists the members of a module or an object, or the subclasses of a class.
    "fetches",  # It reads an attribute by a name that it is given.
    "checks",  # It only compares an object with the classes that it is given.
]


class Chunk(NamedTuple):
    """A row of `chunks`, with what its file's row says."""

    id: int
    file_id: int
    parent_id: int | None
    kind: ChunkKind
    name: str
    qualified_name: str
    start_line: int
    end_line: int
    decorator_lines: str | None
    trait_words: str | None
    chunk_id: str
    path: str
    module: str
    is_test: bool  # It lies in a test file.
    language: str

    @property
    def decorators(self) -> list[str]:
        return (self.decorator_lines or "").splitlines()

    @property
    def traits(self) -> list[str]:
        return (self.trait_words or "").split()

    @property
    def label(self) -> str:
        """For showing. Either part may hold a colon, so it cannot be split again."""
        return f"{self.path}:{self.qualified_name}"

    @property
    def order(self) -> tuple[bool, str, int, str]:
        """A sort key that puts tests last and does not depend on the edit history."""
        return self.is_test, self.path, self.start_line, self.qualified_name


class Role(NamedTuple):
    """Why a definition that nothing calls exists."""

    category: Category
    why: str


RUN_AROUND_TESTS = Role("test", "a fixture or a test runner's hook")


class Subject(NamedTuple):
    """A definition or a constant that no live code is known to use."""

    node: int
    name: str
    kind: ChunkKind | Literal["constant"]
    scope: Chunk  # What it is written in.
    may_be_public: bool  # It lies in a library, and its name is not private.


class Mention(NamedTuple):
    """Text that may use a subject, although no site stands for it."""

    subject: Subject
    why: str
    place: tuple[str, int] | None = (
        None  # The path and line, if it counts only while that is alive.
    )


class Unlisted(NamedTuple):
    """Something that the source declares, but that is no chunk."""

    what: str  # As words to follow "NAME is".
    classes: tuple[Chunk, ...] = ()  # Those that it is another name for.


class Hook(NamedTuple):
    """Which third-party ancestor can call a method, and why."""

    base: str
    grounds: HookGrounds


class Test(NamedTuple):
    """A test as its runner collects it."""

    id: str  # It starts with the path.
    path: str
    # What runs it, or runs for it with no call that says so: its function, the class that it is
    # collected in, the hooks around it, and the modules that the runner imports for it.
    starts: tuple[Chunk, ...]
    is_sure: bool = True  # The runner surely accepts the id. If not, its file is to be named.
    reads: frozenset[str] = frozenset()  # The names of variables, where its code is not indexed.


class Redirect(NamedTuple):
    """A place that names where a client is sent on to."""

    scope: Chunk
    line: int
    runs: tuple[Chunk, ...] | None  # What a request for that runs. None if it may be any route.
    may_be_chained: bool = True  # A request that a redirect has caused may come to it.


class RunnerArguments(NamedTuple):
    arguments: list[str]
    left_out: list[str]  # The ids of the tests that this runner does not collect.
    stand_ins: Sequence[str] = ()  # The folders that are named because a file in them cannot be.


class Line(NamedTuple):
    number: int
    text: str


class PastedCall(NamedTuple):
    text: str  # Without what stood before the expression, such as `return`.
    callee: str  # The outermost call, without its arguments.
    name: str | None = None  # The name that its site bears, if that is not the callee's last word.
