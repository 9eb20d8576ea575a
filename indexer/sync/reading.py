"""Turn a file on disk into Facts, whatever it holds."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from indexer.graph.rows import ChunkRow, VariableRow
from indexer.languages import language_of_source
from indexer.languages.interface import Extraction
from indexer.store.codec import encode
from indexer.sync.changes import Source, read_source
from indexer.vocabulary import FileStatus


class Extracted(NamedTuple):
    path: str
    content_hash: str
    stamp: str | None
    status: FileStatus
    detail: str | None
    chunks: Sequence[ChunkRow] | None
    encoded: bytes  # The Facts.
    variables: Sequence[VariableRow]
    dialect: str | None


def read_facts(root: Path, path: str, stamp: str) -> tuple[Extracted, Any]:
    source = read_source(root, path, stamp)
    facts, chunks, problem, variables, dialect = _extract(path, source)
    earlier: Counter[str] = Counter()
    for chunk in chunks or ():
        chunk.ordinal = earlier[chunk.qualified_name]
        earlier[chunk.qualified_name] += 1
    status: FileStatus = "skipped" if facts is None else "partial" if problem else "indexed"
    about = source.content_hash, source.stamp, status, problem
    return Extracted(path, *about, chunks, encode(facts), variables, dialect), facts


def _extract(path: str, source: Source) -> Extraction[Any]:
    language = language_of_source(path)
    if source.error:
        return Extraction(None, problem=source.error)
    try:
        return language.analysis().extract(source.data, language.form_of(path))
    except MemoryError:
        raise
    except Exception as error:
        return Extraction(None, problem=f"a fault in indexer ({error!r:.100}); please report it")
