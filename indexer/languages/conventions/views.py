"""What queries show a language of the index."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Protocol, TypeVar

from indexer.languages.conventions.rows import Chunk, Hook

if TYPE_CHECKING:
    from indexer.languages.conventions import Conventions

T = TypeVar("T")


class ClassHierarchy(Protocol):
    def lineage(self, cls: Chunk) -> list[Chunk]:
        """The class and its ancestors in the workspace, in the order that members are sought."""

    def family(self, cls: Chunk) -> list[Chunk]:
        """The class and all that inherit from it."""

    def members(self, cls: Chunk) -> dict[str, list[Chunk]]:
        """Each member's definitions, from the nearest class that has any."""

    def outside_bases(self, cls: Chunk, *, direct: bool = False) -> list[str]:
        """The names of the outside ancestors. A base that is not known at all is ''."""

    def outside_bases_of_family(self, cls: Chunk) -> list[str]:
        """Those of the class and of all that inherit from it, each once."""


class IndexView(Protocol):
    """The index and the workspace's files, for the length of one question.

    Its lists of files and calls hold only those of one language and its dialects.
    """

    @property
    def hierarchy(self) -> ClassHierarchy: ...

    def parent(self, chunk: Chunk) -> Chunk | None:
        """What holds it. For a member that is defined out of line, that is its class."""

    def children(self, chunk: Chunk) -> list[Chunk]:
        """The definitions directly inside a chunk, in order. Lambdas are left out."""

    def calls_result_of(self, classes: list[Chunk], outside_name: str) -> Chunk | None:
        """A method of these classes that calls an outside function, and something unknown."""

    def has_call_named(self, name: str) -> bool: ...

    def uses(self, chunk: Chunk) -> list[tuple[Chunk, tuple[int, ...]]]:
        """The sites that lead to it or, unresolved, bear its name: each one's caller and span."""

    def signature(self, chunk: Chunk) -> str: ...

    def prototypes(self, chunk: Chunk) -> list[tuple[str, int, int]]:
        """The path, first line and last line of each declaration of it."""

    def chunks_starting(self, prefix: str) -> list[Chunk]:
        """Those whose own names start so."""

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
        """Those of the index's files."""

    def contributed(self, key: str) -> Collection[bytes]:
        """The encoded items that files put under a key while they were resolved."""

    def keys_between(self, start: str, end: str) -> list[str]:
        """The keys of contributions that start and end so. This reads every key."""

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
