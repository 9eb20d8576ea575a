"""The quick ways of reading and storing give the same Facts as the general ones."""

import argparse
import inspect

import pytest

from indexer.languages.python.extract import extract, walk
from indexer.store.codec import decode, encode

SOURCES = {
    "dotted names": "import a\nx = 'é', a.b.c.d(a.é.f, None.g, 1.5.real, a . b)\ndel a.b.c",
    "a narrowed attribute": "def f(a):\n    if isinstance(a.b, C):\n        a.b.c.d()",
    "parameters": "class C:\n    def f(self, a): a()\n    def g(self, a): self.f(a)",
    "a large module": inspect.getsource(argparse),
}
each_source = pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)


@each_source
def test_counting_levels_changes_no_facts(source, monkeypatch):
    quick = extract(source.encode())
    monkeypatch.setattr(walk, "_SAFE_DEPTH", 0)  # Every tree now counts as deep.

    assert quick.facts and not quick.problem
    assert extract(source.encode()) == quick


@each_source
def test_facts_of_any_size_are_decoded_as_they_were(source):
    facts = extract(source.encode()).facts
    assert decode("a.py", encode(facts)) == facts
