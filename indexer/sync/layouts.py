"""Every language of a workspace, taken as one."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple, Protocol, cast

from indexer.graph.rows import ChunkRow, Resolved
from indexer.incremental.keys import Contributed
from indexer.languages import language_of, language_of_source, languages
from indexer.languages.interface import ChunkResolver, Dependency, Language, Resolver, Tree
from indexer.paths import Projects
from indexer.sync.builds import BuildOptions
from indexer.sync.dependencies import DependencyReader, Findings
from indexer.workspace import Scan


def round_count() -> int:
    """How many rounds come before sites are resolved. A language that needs fewer sits out."""
    return max(language.rounds for language in languages())


def _by_language(paths: Iterable[str]) -> dict[Language, list[str]]:
    found: dict[Language, list[str]] = {}
    for path in paths:
        found.setdefault(language_of_source(path), []).append(path)
    return found


class Layouts:
    """The layout of each language that has files."""

    def __init__(
        self, paths: Collection[str], scan: Scan, root_name: str, options: BuildOptions
    ) -> None:
        self.paths = frozenset(paths)
        self.projects = Projects(scan.projects)
        declared = scan.entry_points, scan.test_settings, *options
        self._empty = Tree(frozenset(), self.projects, scan.import_roots, root_name, *declared)
        self._by_name = {
            language.name: language.analysis().layout(self._empty._replace(paths=frozenset(own)))
            for language, own in _by_language(paths).items()
        }

    def of(self, language: Language) -> Any:
        return self._by_name.get(language.name) or language.analysis().layout(self._empty)

    def module_name(self, path: str) -> str:
        return str(self.of(language_of_source(path)).module_name(path))

    def is_test(self, language: Language, path: str) -> bool:
        return language.is_test(path) or bool(self.of(language).is_test(path))

    def changed_keys(self, old: "Layouts") -> set[str]:
        return {key for new, before in self._beside(old) for key in new.changed_keys(before)}

    def keeps_module_names(self, old: "Layouts") -> bool:
        return all(new.keeps_module_names(before) for new, before in self._beside(old))

    def _beside(self, old: "Layouts") -> Iterator[tuple[Any, Any]]:
        for language in languages() if self is not old else ():
            if language.name in self._by_name or language.name in old._by_name:
                yield self.of(language), old.of(language)


class Stored(Protocol):
    """The part of `Inputs` that the workspace's files give, in all languages."""

    def facts(self, path: str) -> Any: ...

    def contributed(self, key: str, before_round: int) -> Sequence[bytes]: ...


class OwnInputs(NamedTuple):
    """Keeps a resolver from Facts of a type that it does not know."""

    language: Language
    inputs: Stored
    installed: DependencyReader

    def facts(self, path: str) -> Any:
        return self.inputs.facts(path) if language_of(path) is self.language else None

    def contributed(self, key: str, before_round: int) -> Sequence[bytes]:
        return self.inputs.contributed(key, before_round)

    def dependency(self, name: str) -> Dependency | None:
        return self.installed.read(self.language, name)


class Resolvers:
    """Hands each file to its language's resolver."""

    def __init__(self, layouts: Layouts, inputs: Stored, installed: DependencyReader) -> None:
        self._layouts, self._inputs, self._installed = layouts, inputs, installed
        self._started: dict[Language, Resolver] = {}

    def forget_rows(self, paths: Collection[str]) -> None:
        """This and the next three matter only to resolvers that stay warm."""

    def invalidate(self, keys: Collection[str], first_round: int) -> None:
        pass

    def unchanged(self, number: int) -> AbstractSet[str]:
        return frozenset()

    def warmed(self) -> set[str]:
        return set()

    def finish_up(self) -> Findings:
        """Let go of the resolvers, and say what they looked up."""
        self._started = {}
        findings, self._installed.findings = self._installed.findings, Findings({}, {})
        return findings

    def _of(self, language: Language) -> Resolver:
        if language not in self._started:
            inputs = OwnInputs(language, self._inputs, self._installed)
            self._started[language] = self._start(language, inputs)
        return self._started[language]

    def _start(self, language: Language, inputs: OwnInputs) -> Resolver:
        return language.analysis().resolver(self._layouts.of(language), inputs)

    def run_round(self, number: int, paths: Iterable[str]) -> Iterator[tuple[str, Contributed]]:
        for language, own in _by_language(paths).items():
            if number < language.rounds:
                yield from self._of(language).run_round(number, own)

    def chunks(self, paths: Iterable[str]) -> Iterator[tuple[str, list[ChunkRow]]]:
        """Those that extraction left open."""
        for language, own in _by_language(paths).items():
            if language.resolves_chunks:
                yield from cast(ChunkResolver, self._of(language)).chunks(round_count(), own)

    def finish(self, paths: Iterable[str]) -> Iterator[Resolved]:
        for language, own in _by_language(paths).items():
            yield from self._of(language).finish(round_count(), own)
