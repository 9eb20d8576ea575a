"""Python's extractor and resolver, behind the interface."""

from collections.abc import Iterable
from typing import cast

from indexer.languages.interface import Analysis, Extraction, Inputs, Resolver, Tree, WarmResolver
from indexer.languages.python.extract import extract
from indexer.languages.python.facts.declarations import Declarations
from indexer.languages.python.facts.model import Facts
from indexer.languages.python.forms import SourceForm
from indexer.languages.python.resolve.model.layout import PythonLayout
from indexer.languages.python.resolve.model.views import changed_keys


class PythonAnalysis(Analysis[Facts, PythonLayout]):
    facts_type = Facts
    declarations_type = Declarations

    def declarations(self, data: bytes) -> Declarations | None:
        from indexer.languages.python.extract.declarations import declarations

        return declarations(data)

    def extract(self, data: bytes, form: str) -> Extraction[Facts]:
        return extract(data, cast(SourceForm, form or "module"))

    def trim(self, facts: Facts) -> None:
        del facts.operations, facts.mentions, facts.imports  # Not emptied, so that a use fails.
        for scope in facts.scopes.values():
            del scope.sites, scope.mentions

    def changed_keys(self, path: str, old: Facts | None, new: Facts | None) -> Iterable[str]:
        return changed_keys(path, old or Facts(), new or Facts())

    def layout(self, tree: Tree) -> PythonLayout:
        return PythonLayout(tree)

    def resolver(self, layout: PythonLayout, inputs: Inputs[Facts]) -> Resolver:
        # The process that only hands work to the workers never needs this.
        from indexer.languages.python.resolve.resolver import PythonResolver

        return PythonResolver(layout, inputs)

    def warm_resolver(
        self, layout: PythonLayout, inputs: Inputs[Facts], last_round: int
    ) -> WarmResolver:
        from indexer.languages.python.resolve.warm import WarmPythonResolver

        return WarmPythonResolver(layout, inputs, last_round)


ANALYSIS = PythonAnalysis()
