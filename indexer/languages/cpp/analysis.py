"""The extractor and the resolver of C and C++, behind the interface."""

from collections.abc import Iterable, Sequence
from typing import cast

from indexer.graph.rows import ChunkRow
from indexer.languages.cpp.facts.entries import Facts
from indexer.languages.cpp.paths import Form
from indexer.languages.cpp.resolve.model.layout import CppLayout
from indexer.languages.interface import Analysis, Extraction, Inputs, Resolver, Tree


class CppAnalysis(Analysis[Facts, CppLayout]):
    facts_type = Facts

    def extract(self, data: bytes, form: str) -> Extraction[Facts]:
        from indexer.languages.cpp.extract import extract

        return extract(data, cast(Form, form))

    def written_chunks(self, data: bytes, form: str) -> Sequence[ChunkRow]:
        from indexer.languages.cpp.resolve.preprocessor.units import Unit

        facts = self.extract(data, form).facts
        return Unit("", facts, None).chunks if facts else ()

    def changed_keys(self, path: str, old: Facts | None, new: Facts | None) -> Iterable[str]:
        return ()  # No file reads another's Facts: all that they share goes through channels.

    def layout(self, tree: Tree) -> CppLayout:
        return CppLayout(tree)

    def resolver(self, layout: CppLayout, inputs: Inputs[Facts]) -> Resolver:
        from indexer.languages.cpp.resolve.resolver import CppResolver

        return CppResolver(layout, inputs)


ANALYSIS = CppAnalysis()
