"""Which languages a question is about.

A family is one `Language` with its dialects. The first that the workspace has is its main one, and
files of a later family change no answer about an earlier one.
"""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from indexer.languages import languages
from indexer.query.causes import NAME_IS_UNRESOLVED
from indexer.query.errors import QueryError
from indexer.query.wording import count

if TYPE_CHECKING:
    from indexer.query.snapshot import Snapshot

Family = tuple[str, ...]  # Values of `files.language`.


def name_list(names: Iterable[str]) -> str:
    """Languages as an SQL list."""
    return "('" + "','".join(name.replace("'", "''") for name in names) + "')"


class Families:
    def __init__(self, snapshot: "Snapshot") -> None:
        self._snapshot = snapshot
        self.asked: Family = ()  # What `--language` names.

    @cached_property
    def all(self) -> list[Family]:
        """Two kinds of language join the main one: one that an imported index holds but that is
        not loaded, and a first one with only skipped rows, as it gets those of skipped folders.
        """
        present = self._snapshot.languages
        own = (tuple(n for n in (one.name, *one.dialects) if n in present) for one in languages())
        first, *rest = list(filter(None, own)) or [()]
        sql = f"SELECT 1 FROM files WHERE language IN {name_list(first)} AND status != 'skipped'"
        if rest and not self._snapshot.value(f"{sql} LIMIT 1"):
            first, *rest = rest
        return [(*first, *(n for n in present if not any(n in f for f in (first, *rest)))), *rest]

    @property
    def main(self) -> Family:
        return self.all[0]

    def ask_for(self, text: str) -> None:
        known = [name for one in languages() for name in (one.name, *one.dialects)]
        self.asked = tuple(name.strip() for name in text.split(","))
        if not set(self.asked) <= {*known, *self._snapshot.languages}:
            raise QueryError(
                f"The language must be one of {', '.join(known)}, or several with commas between."
            )
        if set(self.asked).isdisjoint(self._snapshot.languages):
            self._snapshot.remark(f"The index has no {' or '.join(self.asked)} files.")

    def allows(self, language: str) -> bool:
        return not self.asked or language in self.asked

    def position(self, language: str) -> int:
        return next((at for at, family in enumerate(self.all) if language in family), 0)

    def of(self, language: str) -> Family:
        return self.all[self.position(language)]

    def up_to(self, names: Iterable[str]) -> Family:
        """The languages whose code can call code in these. Calls lead only to later families."""
        last = max(map(self.position, names), default=0)
        return tuple(name for family in self.all[: last + 1] for name in family)

    def unresolved(self, name: str) -> tuple[Family, int]:
        """The first family that has unresolved calls of a name, and how many."""
        for family in self.all:
            own = tuple(filter(self.allows, family))
            sql = f"""
                SELECT count(*) FROM call_sites s CROSS JOIN files f ON f.id = s.file_id
                WHERE s.name = ? AND {NAME_IS_UNRESOLVED} AND f.language IN {name_list(own)}
            """
            if number := self._snapshot.value(sql, name):
                return own, number
        return (), 0

    def surveyed(self) -> Family:
        """Those of a report on the whole workspace. A remark names the rest."""
        if not self.asked and (rest := [name for family in self.all[1:] for name in family]):
            sql = f"SELECT count(*) FROM files WHERE language IN {name_list(rest)}"
            self._snapshot.remark(
                f"Left out: {count(self._snapshot.value(sql), 'file')} in other languages "
                f"(--language {','.join(rest)}). To index only those from now on, set "
                f"`languages = {json.dumps(rest)}` under [tool.indexer] in pyproject.toml."
            )
        return self.asked or self.main
