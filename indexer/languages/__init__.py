"""The languages that are indexed.

Invariant: other packages use a language only through `interface`. Every query imports this, so a
language loads its parser and resolver only when they are asked for.
"""

import os
from functools import cache
from importlib import import_module

from indexer.errors import IndexerError
from indexer.languages.interface import Language

# Each of these modules has a `LANGUAGE`. The first one that claims a file gets it.
_BUILT_IN = ("indexer.languages.python", "indexer.languages.cpp")
_MORE = "INDEXER_LANGUAGES"  # Names more modules. Workers and the daemon inherit it.


@cache
def languages() -> tuple[Language, ...]:
    found = []
    for name in (*_BUILT_IN, *os.environ.get(_MORE, "").replace(",", " ").split()):
        try:
            found.append(import_module(name).LANGUAGE)
        except (ImportError, AttributeError, TypeError) as error:
            raise IndexerError(
                f"Cannot load the language {name} ({error}). Correct or unset {_MORE}."
            ) from error
    return tuple(found)


def language_of(path: str) -> Language | None:
    """The language that a file at this path is in, unless its first line says otherwise."""
    for language in languages():
        if language.claims(path):
            return language
    return None


def needs_folder(name: str) -> bool:
    """Whether a file that no language claims by its name may be claimed by its whole path."""
    return any(language.needs_folder(name) for language in languages())


def language_of_source(path: str) -> Language:
    """The same, for a file that a scan has found to be source."""
    language = language_of(path)
    assert language, path
    return language
