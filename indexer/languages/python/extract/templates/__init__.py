"""Turn a Django or Jinja template into Facts.

Each engine's own parser refuses unknown tags and the other's syntax, so one tolerant reader serves
both: `tokens` finds the tags, `tags` reads each, and `expressions` reads what is in them.

Invariant: any bytes are a template with no problem to report, and are read in linear time.
"""

from indexer.graph import sites
from indexer.graph.rows import ChunkRow
from indexer.languages.interface import Extraction
from indexer.languages.python.extract.templates.tags import TagReader
from indexer.languages.python.extract.templates.tokens import decode, tags_in
from indexer.languages.python.facts.model import MODULE, Facts, Scope


def extract_template(data: bytes) -> Extraction[Facts]:
    text = decode(data).encode()  # Columns count bytes, as they do in Python's files.
    reader = TagReader(text)
    for tag in tags_in(text):
        reader.read(tag)
    scope = Scope("module", sites=sites.pack(reader.sites))
    facts = Facts(reader.table.finish(), list(reader.operations), {MODULE: scope})
    lines = text.count(b"\n") + (not text.endswith(b"\n"))
    return Extraction(facts, [ChunkRow(MODULE, MODULE, "module", 1, lines)])
