"""Turn a file on disk into Facts, whatever it holds."""

from pathlib import Path
from typing import NamedTuple

from indexer.extract import extract
from indexer.facts.codec import encode
from indexer.facts.model import Chunk, Facts
from indexer.forms import form_of
from indexer.sync.survey import read_source
from indexer.vocabulary import FileStatus


class Extracted(NamedTuple):
    path: str
    content_hash: str
    stamp: str | None
    status: FileStatus
    detail: str | None
    outline: list[Chunk]
    encoded: bytes  # The Facts, less their outline, which `chunks` holds.


def read_facts(root: Path, path: str, stamp: str) -> tuple[Extracted, Facts]:
    source = read_source(root, path, stamp)
    form = form_of(path)
    try:
        facts = Facts("skipped", source.error) if source.error else extract(source.data, form)
    except MemoryError:
        raise
    except Exception as error:
        facts = Facts("skipped", f"a fault in indexer ({error!r:.100}); please report it")
    outline, facts.outline = facts.outline, []
    about = source.content_hash, source.stamp, facts.status, facts.detail
    return Extracted(path, *about, outline, encode(facts)), facts
