"""The extension modules that a file makes, as its own Facts tell."""

from __future__ import annotations

import re
from collections.abc import Iterator

from indexer.incremental.channels import Contribution
from indexer.languages import border
from indexer.languages.cpp.facts import entries as specs
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.entries import Entry, Facts

# The start of a block that fills a module: the module's name, and the variable that holds it.
MODULE_BLOCK = re.compile(r"(?:PYBIND11|NB)_MODULE\s*\(\s*(\w+)\s*,\s*(\w+)")
_INITIALIZER = "PyInit_"


def block_scope(path: str, written_name: str) -> str:
    return f"{path}|module {written_name}"


def file_scope(path: str) -> str:
    """All that a file adds to a module through the C API."""
    return f"{path}|module"


def claimed_scope(name: str) -> str:
    """The types whose own names say that they belong to a module of this name."""
    return f"|module {name}"


def contribute(path: str, facts: Facts, defines: dict[str, str]) -> Iterator[Contribution]:
    for name, scope in _declared(path, facts.entries):
        # A build may choose the name, as PyTorch's does with `TORCH_EXTENSION_NAME`.
        meant = [one.body for one in facts.macros if one.name == name and one.body.isidentifier()]
        for one in meant or [defines.get(name) or name]:
            yield border.HAS_EXTENSIONS.at("").put(True)
            yield border.EXTENSIONS.at("", one).put(scope)
            yield border.PARTS.at("", scope).put(claimed_scope(one))


def _declared(path: str, entries: list[Entry]) -> Iterator[tuple[str, str]]:
    for entry in entries:
        spec = entry.spec
        if isinstance(spec, specs.Function):
            if spec.name.startswith(_INITIALIZER) and "defined" in spec.traits:
                yield spec.name.removeprefix(_INITIALIZER), file_scope(path)
        elif isinstance(spec, specs.Namespace):
            yield from _declared(path, entry.entries)
        elif isinstance(spec, specs.MacroUse):
            if block := MODULE_BLOCK.match(entry.signature):
                yield block[1], block_scope(path, block[1])
        elif isinstance(spec, specs.Variable) and spec.type.name[-1].name == "PyModuleDef":
            # A macro often makes the initializer, so that only this gives the name.
            listed = nodes.decode_nodes(entry.code) if entry.code else []
            for text in [node.value for node in listed if type(node) is nodes.Text][:1]:
                yield text.rpartition(".")[2], file_scope(path)
