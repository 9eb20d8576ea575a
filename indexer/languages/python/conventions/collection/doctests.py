"""What the examples in a docstring or a text file may run. They are not indexed."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from indexer.languages.conventions import Chunk
from indexer.languages.python.conventions.collection.namespaces import Namespaces


class Doctests:
    def __init__(self, names: Namespaces) -> None:
        self._names = names

    def words_in(self, path: str) -> frozenset[str]:
        """Those of a file's examples. Any example has one, if only `>>>`."""
        data = self._names.index.read(path)
        text = data.decode(errors="replace") if b">>>" in data else ""
        examples = re.findall(r">>> .*(?:\n\s*\.\.\. .*)*", text)
        return frozenset(re.findall(r">>>|\w+", "\n".join(examples)))

    def named_by(self, words: frozenset[str]) -> tuple[Chunk, ...]:
        return tuple(chunk for word in sorted(words) for chunk in self._by_name.get(word, ()))

    @cached_property
    def _by_name(self) -> dict[str, list[Chunk]]:
        found, index = defaultdict(list), self._names.index
        for module in (source.module for source in self._names.sources.values()):
            found[module.module.rpartition(".")[2]].append(module)
            for chunk in index.chunks_in(module):
                if chunk.kind != "lambda" and chunk.parent_id is not None:
                    found[chunk.name].append(chunk)
        return found
