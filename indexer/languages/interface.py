"""What a language gives. `docs/architecture.md` shows how to add one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from indexer.paths import Projects

if TYPE_CHECKING:
    from indexer.graph.rows import ChunkRow, Resolved, VariableRow
    from indexer.incremental.keys import Contributed
    from indexer.languages.conventions import Conventions, IndexView
    from indexer.vocabulary import TriggerKind

MAX_FILE_BYTES = 10 * 1024 * 1024
FIRST_LINE_BYTES = 256  # As much as Linux reads of a shebang.

F = TypeVar("F")  # A language's Facts: all that its resolver needs of one file.
F_co = TypeVar("F_co", covariant=True)
L = TypeVar("L", bound="Layout")


class EntryPoint(NamedTuple):
    """A way in that a project's packaging declares."""

    kind: TriggerKind
    name: str
    target: str  # As the language writes it.
    project: str = ""  # Its folder. The scan fills this in.


class TestSettings(NamedTuple):
    folder: str
    language: str
    value: Any  # As `Language.test_settings` gives it.


class Build(NamedTuple):
    """What a build tool recorded. Its paths are absolute, and may be another checkout's."""

    include_paths: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # Some of the files that it compiles.


class Language(ABC):
    """Which files are a language's own. Scans ask this, so it must be quick to import."""

    name: str  # As `files.language` has it.
    dialects: tuple[str, ...] = ()  # The other names that `name_at` gives.
    rounds: int  # How many rounds of contributions come before its sites are resolved.
    resolves_chunks = False  # Whether its chunks depend on other files: see `ChunkResolver`.
    stays_warm = False  # Whether it has a `WarmResolver`.
    parsers: tuple[str, ...] = ()  # Installed packages. An upgrade of one rebuilds the index.
    project_markers: frozenset[str] = frozenset()  # A folder with one of these is a project.
    test_settings_files: frozenset[str] = frozenset()  # Those that `test_settings` may read.
    environment_markers: frozenset[str] = frozenset()  # One with these holds installed code.
    environment_folders: tuple[str, ...] = ()  # The usual names of a project's own, best first.
    environment_variables: tuple[str, ...] = ()  # Those that name the active one, best first.
    tool_folders: frozenset[str] = frozenset()  # Names that tools own. No scan enters them.
    # The folders in which its own files are a build's and not the workspace's. Each has a name,
    # after that of the file which must lie beside it, or "".
    build_folders: tuple[tuple[str, str], ...] = ()
    build_files: tuple[str, ...] = ()  # Globs from the root for what `build` reads, best first.

    @abstractmethod
    def claims(self, path: str) -> bool:
        """Whether a file may be its source. The name alone decides, unless `needs_folder`."""

    def needs_folder(self, name: str) -> bool:
        """Whether it claims a file of this name in some folders, though not by the name alone."""
        return False

    def name_at(self, path: str) -> str:
        """The `files.language` of one of its files."""
        return self.name

    def choices(self) -> tuple[str, ...]:
        """The words for it in the `languages` setting."""
        return (self.name,)

    def is_chosen(self, path: str, chosen: Collection[str]) -> bool:
        """Whether that setting keeps one of its files."""
        return self.name in chosen

    def needs_first_line(self, path: str) -> bool:
        """Whether a file that it claims is source only if `accepts_first_line` says so."""
        return False

    def accepts_first_line(self, data: bytes) -> bool:
        """`data` starts a file, and may end after `FIRST_LINE_BYTES`."""
        return True

    def import_roots(self, read: Callable[[str], bytes]) -> Iterable[str]:
        """The source folders that a project declares, relative to it.

        `read` gives the content of one of `project_markers`, or nothing if it is missing.
        """
        return ()

    def entry_points(self, read: Callable[[str], bytes]) -> Iterable[EntryPoint]:
        """Those that a project declares. When they change, every file is resolved again."""
        return ()

    def test_settings(self, read: Callable[[str], bytes | None]) -> tuple[Any, ...] | None:
        """What a folder's settings say is a test. When that changes, every file is resolved again.

        `read` gives the content of one of `test_settings_files`, or None if it is missing.
        """
        return None

    def build(self, data: bytes, folder: str) -> Build:
        """Read one of `build_files`, which lies in `folder`, or say why not in a ValueError."""
        return Build()

    def environment(self, folder: str) -> Environment | None:
        """None unless the folder is one of its environments."""
        return None

    def form_of(self, path: str) -> str:
        """At most 16 bytes, which no other language uses. Facts are stored by form and content."""
        return self.name

    def size_limit(self, path: str) -> int:
        """No more than one byte past this is read of a file."""
        return MAX_FILE_BYTES

    def is_test(self, path: str) -> bool:
        return False

    def fingerprint(self, paths: Collection[str], root_name: str) -> str:
        """What its resolver uses with no key, projects and import roots aside.

        When that changes, every file is resolved again.
        """
        return ""

    @abstractmethod
    def analysis(self) -> Analysis[Any, Any]:
        """Import what is heavy here."""

    def conventions(self, index: IndexView) -> Conventions:
        """What queries need to know of it. Import them here, as indexing does without."""
        from indexer.languages.conventions import Conventions

        return Conventions(index)

    def dialect_conventions(self, dialect: str, index: IndexView) -> Conventions:
        return self.conventions(index)


class Environment(ABC):
    """Installed code, at one moment: it may remember what it saw. It is pickled for the workers."""

    folder: str
    watched: tuple[str, ...]  # The folders whose stamps an install changes.

    @abstractmethod
    def locate(self, name: str) -> tuple[str, str] | None:
        """A module's place on disk, and its `Dependency.path`."""

    @abstractmethod
    def is_source(self, path: str) -> bool:
        """Whether such a module can be read."""


class Dependency(NamedTuple):
    """An installed module."""

    path: str  # From the folder of the package that holds it.
    facts: Any  # As `Analysis.declarations` gives them. None if it cannot be read.


class Tree(NamedTuple):
    """A workspace, as one language sees it."""

    paths: frozenset[str]  # Its own files.
    projects: Projects
    import_roots: tuple[str, ...]
    root_name: str
    entry_points: tuple[EntryPoint, ...] = ()
    test_settings: tuple[TestSettings, ...] = ()
    include_paths: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # Each is `NAME=VALUE`. Of two for one name, the later counts.


class Extraction(NamedTuple, Generic[F]):
    facts: F | None  # None for a file that is skipped.
    chunks: Sequence[ChunkRow] | None = ()  # None leaves them to a `ChunkResolver`.
    problem: str | None = None  # Why it is skipped, or read only in part.
    variables: Sequence[VariableRow] = ()
    dialect: str | None = None  # Its `files.language`, if the content overrules `name_at`.


class Analysis(ABC, Generic[F, L]):
    """From bytes to rows. Nothing here may touch the disk or the database."""

    facts_type: type[F]  # Anything that msgspec can encode.
    declarations_type: Any = None  # The same, of an installed module.

    def declarations(self, data: bytes) -> Any:
        """The Facts of an installed module. None if it cannot be read."""
        return None

    @abstractmethod
    def extract(self, data: bytes, form: str) -> Extraction[F]: ...

    def written_chunks(self, data: bytes, form: str) -> Sequence[ChunkRow]:
        """The chunks that a version of a file has by its own bytes."""
        return self.extract(data, form).chunks or ()

    def trim(self, facts: F) -> None:
        """Free what is needed only to resolve the file itself."""

    @abstractmethod
    def changed_keys(self, path: str, old: F | None, new: F | None) -> Iterable[str]:
        """Every key under which another file would now read something else."""

    @abstractmethod
    def layout(self, tree: Tree) -> L: ...

    @abstractmethod
    def resolver(self, layout: L, inputs: Inputs[F]) -> Resolver: ...

    def warm_resolver(self, layout: L, inputs: Inputs[F], last_round: int) -> WarmResolver:
        """For a language that `stays_warm`. `last_round` is the number that `finish` will get."""
        raise NotImplementedError


class Layout(ABC):
    """Where a language's modules lie: a function of a `Tree`. It is pickled for the workers."""

    @abstractmethod
    def module_name(self, path: str) -> str: ...

    @abstractmethod
    def changed_keys(self, old: Any) -> Iterable[str]:
        """The keys that differ from an earlier layout of the same class."""

    def is_test(self, path: str) -> bool:
        """Whether it is a test file, even if `Language.is_test` cannot tell by the path alone."""
        return False

    def keeps_module_names(self, old: Any) -> bool:
        """Whether files surely have the module names that they had. Saying so saves time."""
        return False


class Inputs(Protocol[F_co]):
    """All that a resolver can read."""

    def facts(self, path: str) -> F_co | None:
        """None unless the path is a file of its language that was read."""

    def contributed(self, key: str, before_round: int) -> Sequence[bytes]:
        """The encoded items that any file put under a key, sorted and each once."""

    def dependency(self, name: str) -> Dependency | None:
        """An installed module. Record the read under `dependency_key(name)`."""


class Resolver(Protocol):
    """It is given the rounds in order. A file may join at any round, and stays from then on.

    Invariant: a file's answers depend on nothing but its Facts and the keys that it reads.
    """

    def run_round(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, Contributed]]:
        """What each file contributes in a round."""

    def finish(self, number: int, paths: Iterable[str]) -> Iterator[Resolved]:
        """Each file's rows, with the keys that it read. `number` follows the last round's."""


class ChunkResolver(Resolver, Protocol):
    """For a language in which another file's macro can define things, or open a namespace."""

    def chunks(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, list[ChunkRow]]]:
        """Each file's chunks, with their ordinals. It is asked just before `finish`."""


class WarmResolver(Resolver, Protocol):
    """One that outlives a batch. It is given only the files that a round may find changed."""

    @property
    def size(self) -> int:
        """How much it holds, as `Reads.size` counts."""

    def take_in(self, layout: Any, inputs: Inputs[Any]) -> None:
        """Start a batch. `invalidate` is then told of every key that differs."""

    def forget_rows(self, paths: Iterable[str]) -> None:
        """Have `finish` give all rows of these files, and not only those that may differ."""

    def invalidate(self, keys: Iterable[str], first_round: int) -> None: ...

    def unchanged(self, number: int) -> AbstractSet[str]:
        """The files that would come out of this round as they did the last time."""

    def warmed(self) -> Collection[str]:
        """The files whose work in every round it holds."""

    def warm_up(self, path: str, is_interrupted: Callable[[], bool]) -> None:
        """Make a file one of those, between batches, or raise `Interrupted`."""

    def reads(self, path: str) -> dict[str, bytes]:
        """Those of a file that has just been warmed up."""
