"""What queries need to know of a language, and what they show it of the index.

Every default works, so a language overrides only what it does differently.
"""

import re
from collections.abc import Callable, Collection, Container, Iterable, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeVar

from indexer.paths import folders_above
from indexer.vocabulary import ChunkKind, HookGrounds, ProjectKind, Runner

if TYPE_CHECKING:
    from indexer.languages.edits import Edits
    from indexer.languages.outline import Outline

T = TypeVar("T")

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


class ClassHierarchy(Protocol):
    def lineage(self, cls: Chunk) -> list[Chunk]:
        """The class and its ancestors in the workspace, in the order that members are sought."""

    def family(self, cls: Chunk) -> list[Chunk]:
        """The class and all that inherit from it."""

    def members(self, cls: Chunk) -> dict[str, list[Chunk]]:
        """Each member's definitions, from the nearest class that has any."""

    def outside_bases(self, cls: Chunk, *, direct: bool = False) -> list[str]:
        """The names of the outside ancestors. A base that is not known at all is ''."""


class IndexView(Protocol):
    """The index and the workspace's files, for the length of one question."""

    @property
    def hierarchy(self) -> ClassHierarchy: ...

    def parent(self, chunk: Chunk) -> Chunk | None: ...

    def children(self, chunk: Chunk) -> list[Chunk]:
        """The definitions directly inside a chunk, in order. Lambdas are left out."""

    def calls_result_of(self, classes: list[Chunk], outside_name: str) -> Chunk | None:
        """A method of these classes that calls an outside function, and something unknown."""

    def has_call_named(self, name: str) -> bool: ...

    def signature(self, chunk: Chunk) -> str: ...

    def importers(self, module: Chunk) -> list[str]:
        """The paths of the files that import it."""

    def knows_hooks(self, chunk: Chunk) -> bool:
        """Whether the hooks in its file were worked out, so that to have none means something."""

    def hook(self, method: Chunk) -> Hook | None: ...

    def modules(self, folder: str) -> list[Chunk]:
        """Those in a folder, at any depth."""

    def chunks_in(self, module: Chunk) -> list[Chunk]:
        """All those of its file."""

    def facts(self, path: str) -> object | None:
        """What the language's extractor made of a file. An old or imported index has none."""

    def is_partial(self, module: Chunk) -> bool:
        """Whether some of its file could not be read."""

    def paths(self) -> list[str]:
        """Those of the index's files, in any language."""

    def contributed(self, key: str) -> Collection[bytes]:
        """The encoded items that files put under a key while they were resolved."""

    def folders(self) -> list[str]:
        """Every folder that holds source, at any depth."""

    def files_below(self, folder: str, enters: Callable[[str], bool] = bool) -> Iterable[str]:
        """The paths of the files on disk, indexed or not, in the folders that `enters` accepts."""

    def is_file(self, path: str) -> bool: ...

    def files_ending_in(self, suffixes: tuple[str, ...]) -> Iterable[str]:
        """The small files on disk, apart from those of environments, builds and caches."""

    def read(self, path: str) -> bytes:
        """A file on disk. One that cannot be read is empty."""

    def conventions(self, chunk: Chunk) -> "Conventions": ...

    def once(self, make: Callable[["IndexView"], T]) -> T:
        """What `make` gave when this question first asked for it."""


class Conventions:
    """One is made for each question, so it may remember what it has worked out."""

    # What can join the parts of a name. The first one follows a module's name.
    separators: tuple[str, ...] = (".", "::", ":", "#")
    builtins_prefix = ""  # Starts the outside names that code writes without it.
    self_names: tuple[str, ...] = ("self", "this")
    comment_starts: tuple[str, ...] = ("//",)
    why_exported = "exported"
    sees_construction = False  # Whether making an object of a class is always a call site.

    def __init__(self, index: IndexView) -> None:
        self.index = index

    # Names

    def full_name(self, chunk: Chunk) -> str:
        """The name that includes its module's."""
        if chunk.kind == "module":
            return chunk.module
        return f"{chunk.module}{self.separators[0]}{chunk.qualified_name}"

    def respell(self, name: str) -> str:
        """A name that a user gave, as `full_name` would write it."""
        return name

    def is_importable(self, chunk: Chunk) -> bool:
        """Whether other files can name it. Of two with one full name, such a one is meant."""
        return True

    def name_in_test_id(self, path: str, test_id: str) -> str | None:
        """The qualified name, if a test runner would name a definition of the file like this."""
        return None

    def names_once_removed(self, path: str, qualified_name: str) -> Iterable[str]:
        """The outside names that a definition's calls can get when its file is deleted."""
        return ()

    def aliased_names(self, source: str, alias: str) -> Iterable[str]:
        """The names that a file brings in under this other name."""
        return ()

    def third_party_imports(self) -> Iterable[str]:
        """The names under which the environment should have what the workspace imports."""
        return ()

    # Source

    def source_text(self, path: str, data: bytes) -> str:
        """A file's code as it was typed, at the index's lines, with `\\n` for every line end."""
        return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def parsed_text(self, path: str, data: bytes) -> str:
        """The same, as the parser was given it."""
        return self.source_text(path, data)

    def listing(self, chunk: Chunk, lines: list[str]) -> list[Line]:
        """What to show of a chunk, given the lines of its file."""
        shown = lines[chunk.start_line - 1 : chunk.end_line]
        return [Line(number, text) for number, text in enumerate(shown, chunk.start_line)]

    def explain_lines(self, path: str, lines: Collection[int]) -> str | None:
        """A remark on where to find these lines, if the file's editor numbers them otherwise."""
        return None

    def parse_call(self, text: str) -> PastedCall:
        """Reduce a pasted line to its outermost call."""
        return PastedCall(text, re.split(r"=|\s(?=\w)", text.partition("(")[0].strip())[-1])

    @cached_property
    def edits(self) -> "Edits":
        from indexer.languages.edits import Edits

        return Edits(self.index)

    def outline(self, chunks: list[Chunk], data: bytes) -> "Outline | None":
        """How the lines of one file divide among its chunks, if their runs can be measured."""
        return None

    def escapes_measurement(self, outside_name: str) -> bool:
        """Whether calling it may run code that coverage credits to another test, or to none."""
        return False

    # Classes

    def is_setter(self, method: Chunk) -> bool:
        """Whether assigning to an attribute runs it."""
        return False

    def merge_ancestors(self, orders: Sequence[Sequence[T]]) -> list[T]:
        """The order of a class's ancestors, from that of each base and, last, the list of bases."""
        return list(dict.fromkeys(ancestor for order in orders for ancestor in order))

    def is_constructor(self, chunk: Chunk) -> bool:
        """Whether constructing its class runs it."""
        return False

    def is_called_as_class(self, method: Chunk) -> bool:
        """Whether the calls of it bear the name of its class."""
        return self.is_constructor(method)

    def construction(self, cls: Chunk, callee: Chunk) -> list[Chunk]:
        """All that constructing a class runs. `callee` is the candidate that the call has."""
        return [callee]

    def is_declaration(self, method: Chunk, cls: Chunk) -> bool:
        """Whether it only describes what other classes define, and so never runs."""
        return "abstract" in method.traits

    def can_override(self, method: Chunk) -> bool:
        return True

    def has_members(self, outside_base: str) -> bool:
        """Whether a class inherits anything of interest from it."""
        return True

    # What runs with no call in the workspace

    def runs_on_import(self, chunk: Chunk) -> bool:
        """Whether another file runs its code just by importing it."""
        return False

    def is_loaded_by_name(self, path: str) -> bool:
        """Whether a file runs when a string names it, so that its users may not be seen."""
        return False

    def is_special(self, chunk: Chunk) -> bool:
        """Whether the language itself calls it, as for an operator."""
        return False

    def active_decorators(self, chunk: Chunk) -> list[str]:
        """The decorators that may keep a definition, to call it later."""
        return chunk.decorators

    def outside_base_that_calls(self, cls: Chunk, name: str) -> str | None:
        """An outside ancestor that is known to call a method of this name."""
        return None

    def opaque_base(self, cls: Chunk) -> str | None:
        """An ancestor whose methods are not known, so that any method could override one."""
        bases = self.index.hierarchy.outside_bases(cls)
        return (bases[0] or "an unknown base") if bases else None

    def hook(self, member: Chunk, cls: Chunk) -> Hook | None:
        """Why an ancestor of the class, or of a subclass that mixes it in, may call a member."""
        bases = map(self.opaque_base, self.index.hierarchy.family(cls))
        return next((Hook(base, "unread") for base in bases if base), None)

    def unseen_caller(self, chunk: Chunk) -> str | None:
        """Why a definition may run with no call in the workspace, as words to follow its name."""
        parent = self.index.parent(chunk)
        if parent and chunk.kind == "method" and (base := self.opaque_base(parent)):
            return f"may be a hook of {base}"
        if decorators := self.active_decorators(chunk):
            return f"is handed to @{decorators[0]}, which may call it"
        return None

    # Entry points

    def is_script(self, module: Chunk) -> bool:
        return "main" in module.traits

    def declared_role(self, chunk: Chunk) -> Role | None:
        """Why it is an entry point, even if the workspace calls it too."""
        return None

    def role(self, chunk: Chunk) -> Role | None:
        """Why it is an entry point, given that nothing calls it."""
        is_main = chunk.kind == "function" and chunk.qualified_name == "main"
        return Role("script", "a program starts here") if is_main else None

    def is_private(self, name: str) -> bool:
        return False

    # Dead code

    def packaged_as(self, folder: str) -> tuple[ProjectKind, str] | None:
        """What a folder's packaging says that it is, and why. None if it has none."""
        return None

    def is_launcher(self, module: Chunk) -> bool:
        """Whether it starts an application, as a library's own scripts do not."""
        return False

    def exports(self, path: str, name: str) -> bool:
        """Whether a library's file offers a top-level name, with no row in `exports`."""
        return False

    def only_declares(self, path: str) -> bool:
        """Whether a file describes code that lies elsewhere."""
        return False

    def starts_definition(self, line: str) -> bool:
        """Whether this is the line of a definition's name, and not one of its decorators."""
        return True

    def is_constant(self, name: str) -> bool:
        """Whether a module's variable of this name is dead if nothing reads it."""
        return False

    def is_plain_assignment(self, line: str, name: str) -> bool:
        """Whether the statement that starts on this line is there only to bind the name."""
        return False

    def is_pure(self, outside_name: str) -> bool:
        """Whether a call of it does nothing but make a value."""
        return False

    def tests_starting_in(self, chunks: Sequence[Chunk]) -> Iterable[Test]:
        """At least the tests for which a runner calls one of these chunks."""
        return self.tests()

    def is_looked_up(self, method_name: str) -> bool:
        """Whether outside code may call a method of this name that overrides nothing."""
        return self.is_duck_typed(method_name)

    def unseen_finder(self, cls: Chunk) -> str | None:
        """Why a class may be used although no code names it."""
        base = self.opaque_base(cls)
        return f"{base} may find its subclasses" if base else None

    def mentions(self, subjects: Sequence[Subject], modules: list[Chunk]) -> Iterable[Mention]:
        """Where the text of these modules, or of other files, may use the subjects."""
        return ()

    # Tests

    def is_test_case(self, chunk: Chunk) -> bool:
        """Whether it is written as a test, wherever it lies."""
        return False

    def is_test_hook(self, chunk: Chunk) -> bool:
        """Whether a runner calls it around tests, because of its name."""
        return False

    def is_fixture(self, chunk: Chunk) -> bool:
        """Whether a runner calls it for the tests that ask for it."""
        return False

    def is_run_by_tests(self, chunk: Chunk) -> bool:
        """Whether it is any of those three."""
        return self.is_test_case(chunk) or self.is_test_hook(chunk) or self.is_fixture(chunk)

    def tests(self) -> Iterable[Test]:
        """All that the workspace's runners collect in this language."""
        return ()

    def runner_arguments(self, runner: Runner, ids: Set[str], whole: Set[str]) -> RunnerArguments:
        """What makes a runner run those of `tests` that have these ids.

        `whole` has the files and folders in which everything is to run, known or not.
        """
        own = [test for test in self.tests() if test.id in ids]
        files = {
            test.path
            for test in own
            if not test.is_sure or not whole.isdisjoint((test.path, *folders_above(test.path)))
        }
        return RunnerArguments(sorted({t.path if t.path in files else t.id for t in own}), [])

    # What a test may come to run

    def imported_first(self, path: str) -> Iterable[str]:
        """The files that importing this one runs first. They need not exist."""
        return ()

    def script_lines(self, module: Chunk) -> Container[int]:
        """The lines of a module that run only if it is started as a program."""
        return ()

    def outside_effect(self, outside_name: str) -> OutsideEffect | None:
        """How a call of outside code may come back into the workspace, with no edge."""
        return None

    def starts_other_program(self, call: str) -> bool:
        """Whether the source of a call shows that its child process is none of the workspace's."""
        return False

    def fetched_from(self, call: str, lines: Sequence[str]) -> Literal["self", "other"] | None:
        """Whose attribute a call that fetches one reads. None if its file's lines show the name."""
        return "other"

    def is_called_from_outside(self, member: Chunk) -> bool:
        """Whether the language, an outside base or a decorator may call it."""
        return bool(self.unseen_caller(member))

    def is_found_by_framework(self, module: Chunk) -> bool:
        """Whether a framework may import it by convention, for any test."""
        return False

    def is_duck_typed(self, method_name: str) -> bool:
        """Whether outside code calls methods of this name on whatever object it is handed."""
        return False
