"""Find what a name with no path means in one language."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from indexer.query.snapshot import Chunk, Snapshot

_EXPORTS = "SELECT definition_id FROM exports e JOIN files m ON m.id = e.file_id WHERE e.name = ?1"
_MAX_PARTS = 50


class Cut(NamedTuple):
    """One way to read a text: as a name, and what that name lies in."""

    owner: str
    name: str


def cuts(text: str, separators: Iterable[str]) -> list[Cut]:
    """Every reading, shortest name first. A name may itself hold a separator."""
    pattern = "|".join(map(re.escape, sorted(separators, key=len, reverse=True)))
    found = list(re.finditer(pattern, text))[-_MAX_PARTS:]
    return [*(Cut(text[: at.start()], text[at.end() :]) for at in reversed(found)), Cut("", text)]


class Names:
    def __init__(self, snapshot: Snapshot, language: str) -> None:
        self._snapshot = snapshot
        self._language = language
        self._conventions = snapshot.conventions_of(language)
        # Dialects with the same conventions share their names.
        self.languages = [
            one
            for one in snapshot.families.of(language)
            if snapshot.conventions_of(one) is self._conventions and snapshot.families.allows(one)
        ]

    def definitions(self, text: str) -> list[Chunk]:
        """The definitions that the most exact reading of a name finds."""
        own = self._conventions.find(text, self._with_names, False)
        if own is not None:
            return own
        return next(filter(None, self._readings(self._conventions.respell(text))), [])

    def ending_in(self, text: str) -> list[Chunk]:
        """What a name means as code writes it after an import, such as `models.CharField`."""
        named = self._named(text) + self._snapshot.modules("f.language = ?", self._language)
        full_name = self._conventions.full_name
        return [chunk for chunk in named if self.has_tail(full_name(chunk), text)] or [
            chunk
            for owner, name in self._cuts(text)
            for chunk in self._chunks(
                f"c.id IN ({_EXPORTS} AND substr(m.module, -length(?2)) = ?2)",
                name,
                self._conventions.separators[0] + owner,
            )
        ]

    def among(self, chunks: list[Chunk], text: str) -> list[Chunk]:
        """What a name means among the chunks of a file."""
        own = self._conventions.find(text, lambda n: [c for c in chunks if c.name in n], True)
        if own is not None:
            return own
        return (
            [chunk for chunk in chunks if chunk.qualified_name == text]
            or [chunk for chunk in chunks if self.has_tail(chunk.qualified_name, text)]
            or [
                member
                for owner, name in self._cuts(text)
                for member in self._members([c for c in chunks if c.qualified_name == owner], name)
            ]
        )

    def has_tail(self, whole: str, tail: str) -> bool:
        return any(whole.endswith(one + tail) for one in self._conventions.separators)

    def _readings(self, text: str) -> Iterator[list[Chunk]]:
        """From the most exact to the loosest."""
        named, readings = self._named(text), self._cuts(text)
        exact = [chunk for chunk in named if self._conventions.full_name(chunk) == text]
        yield [chunk for chunk in exact if self._conventions.is_importable(chunk)]
        for owner, name in readings:
            yield self._chunks(f"c.id IN ({_EXPORTS} AND m.module = ?2)", name, owner)
        yield exact
        tails = [
            chunk
            for chunk in named
            if chunk.qualified_name == text or self.has_tail(chunk.qualified_name, text)
        ]
        yield [chunk for chunk in tails if not self._snapshot.maker(chunk)]
        yield self._chunks("f.module = ? AND c.kind = 'module'", text)
        yield tails
        for owner, name in readings if len(readings) <= _MAX_PARTS else ():
            if owner and any(chunk.name == name for chunk in named):
                yield self._members(self.definitions(owner) or self.ending_in(owner), name)

    def _named(self, text: str) -> list[Chunk]:
        """The definitions whose own name ends the text."""
        return self._with_names([cut.name for cut in self._cuts(text)])

    def _with_names(self, names: Collection[str]) -> list[Chunk]:
        return self._chunks(
            f"c.name IN ({','.join('?' * len(names))}) AND c.kind != 'module'", *names
        )

    def _members(self, owners: list[Chunk], name: str) -> list[Chunk]:
        """The members of that name, inherited or not, of the owners that are classes."""
        members_of = self._snapshot.hierarchy.members
        classes = [owner for owner in owners if owner.kind == "class"]
        return list(dict.fromkeys(one for cls in classes for one in members_of(cls).get(name, ())))

    def _chunks(self, condition: str, *parameters: object) -> list[Chunk]:
        chunks = self._snapshot.chunks(condition, *parameters)
        return [chunk for chunk in chunks if chunk.language in self.languages]

    def _cuts(self, text: str) -> list[Cut]:
        return cuts(text, self._conventions.separators)
