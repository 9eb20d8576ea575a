"""Keep resolvers from batch to batch, and have them visit every file while nothing else is due."""

from collections.abc import Callable, Collection
from collections.abc import Set as AbstractSet

from indexer.languages import language_of_source
from indexer.languages.interface import Language, Resolver, WarmResolver
from indexer.sync.dependencies import DependencyReader
from indexer.sync.layouts import Layouts, OwnInputs, Resolvers, Stored, round_count

# In units of `WarmResolver.size`, each of which takes about 125 bytes with all that goes with it.
_LARGEST_WARM_UP = 9_000_000
# Edits leave answers behind that nothing needs. Past this growth, starting afresh drops them.
_GROWTH, _LEAST_GROWTH = 0.2, 200_000


class WarmResolvers(Resolvers):
    """A language without a warm resolver gets a new one for each batch."""

    def __init__(self, layouts: Layouts, inputs: Stored, installed: DependencyReader) -> None:
        super().__init__(layouts, inputs, installed)
        self._warm: dict[Language, WarmResolver] = {}
        self._warm_size = 0  # The size at the end of the first warm-up, once that is known.
        self._cold: list[str] | None = None  # The files that are left to visit, the next one last.

    @property
    def overgrowth(self) -> float:
        """What edits have added, as a share of what they may."""
        warm_size = self._warm_size or _LARGEST_WARM_UP
        return (self._size - warm_size) / (_GROWTH * warm_size + _LEAST_GROWTH)

    def take_in(self, layouts: Layouts, inputs: Stored, installed: DependencyReader) -> None:
        self._layouts, self._inputs, self._installed = layouts, inputs, installed
        self._started, self._cold = {}, None
        for language, resolver in self._warm.items():
            resolver.take_in(layouts.of(language), OwnInputs(language, inputs, installed))

    def forget_rows(self, paths: Collection[str]) -> None:
        for resolver in self._warm.values():
            resolver.forget_rows(paths)

    def invalidate(self, keys: Collection[str], first_round: int) -> None:
        for resolver in self._warm.values():
            resolver.invalidate(keys, first_round)

    def unchanged(self, number: int) -> AbstractSet[str]:
        found: AbstractSet[str] = frozenset()
        for language, resolver in self._warm.items():
            if number < language.rounds or number == round_count():
                own = resolver.unchanged(number)
                found = found | own if found else own
        return found

    def warmed(self) -> set[str]:
        return {path for resolver in self._warm.values() for path in resolver.warmed()}

    def reads(self, path: str, is_interrupted: Callable[[], bool]) -> dict[str, bytes]:
        """What a file read, in all rounds."""
        resolver = self._resolver_at(path)
        resolver.warm_up(path, is_interrupted)
        return resolver.reads(path)

    def warm_up_next(self, is_interrupted: Callable[[], bool]) -> bool:
        """Visit a file, unless none is left or there is no room for more answers."""
        if self._cold is None:
            paths = self._layouts.paths - self.warmed()
            self._cold = sorted(
                (p for p in paths if language_of_source(p).stays_warm), reverse=True
            )
        if not self._cold or self._size > _LARGEST_WARM_UP:
            self._warm_size = self._warm_size or self._size
            return False
        self._resolver_at(self._cold[-1]).warm_up(self._cold[-1], is_interrupted)
        self._cold.pop()
        return True

    @property
    def _size(self) -> int:
        return sum(resolver.size for resolver in self._warm.values())

    def _resolver_at(self, path: str) -> WarmResolver:
        self._of(language := language_of_source(path))
        return self._warm[language]

    def _start(self, language: Language, inputs: OwnInputs) -> Resolver:
        if not language.stays_warm:
            return super()._start(language, inputs)
        if language not in self._warm:
            layout, analysis = self._layouts.of(language), language.analysis()
            self._warm[language] = analysis.warm_resolver(layout, inputs, round_count())
        return self._warm[language]
