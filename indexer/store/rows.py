"""A class for the rows of each table that the writer fills.

Written by scripts/generate_statements.py from schema.py. Do not edit.
"""

from msgspec import Struct


class File(Struct, gc=False):
    """A row of `files`."""

    id: int
    path: str
    language: str
    module: str
    content_hash: str | None
    is_test: bool
    status: str
    detail: str | None
    stamp: str | None


class Chunk(Struct, gc=False):
    """A row of `chunks`."""

    id: int
    file_id: int
    parent_id: int | None
    kind: str
    name: str
    qualified_name: str
    ordinal: int
    start_line: int
    end_line: int
    signature: str | None
    docstring: str | None
    decorators: str | None
    traits: str | None
    chunk_id: str


class ChunkWords(Struct, gc=False):
    """A row of `chunk_search`."""

    rowid: int
    name: str
    signature: str | None
    docstring: str | None


class Resolution(Struct, gc=False):
    """A row of `resolutions`."""

    site_id: int
    rank: int
    callee_id: int
    confidence: str
    reason: str
    evidence: str
    score: float
    via_id: int | None
    collection: str | None
    access: str | None


class Base(Struct, gc=False):
    """A row of `bases`."""

    file_id: int
    class_id: int
    position: int
    base_id: int | None
    outside_name: str | None


class Export(Struct, gc=False):
    """A row of `exports`."""

    file_id: int
    name: str
    definition_id: int


class Trigger(Struct, gc=False):
    """A row of `triggers`."""

    file_id: int
    definition_id: int
    kind: str
    name: str


class Hook(Struct, gc=False):
    """A row of `hooks`."""

    file_id: int
    method_id: int
    base: str
    grounds: str


class Import(Struct, gc=False):
    """A row of `imports`."""

    file_id: int
    scope_id: int
    line: int
    imported_id: int | None
    outside_name: str | None
    runs: str


class Declaration(Struct, gc=False):
    """A row of `declarations`."""

    file_id: int
    scope_id: int
    line: int
    end_line: int
    definition_id: int


class Variable(Struct, gc=False):
    """A row of `variables`."""

    id: int
    file_id: int
    scope_id: int
    kind: str
    name: str
    qualified_name: str
    line: int


class VariableUse(Struct, gc=False):
    """A row of `variable_uses`."""

    file_id: int
    user_id: int
    variable_id: int | None
    name: str
    line: int
    col: int
    end_line: int
    access: str
    confidence: str


class Facts(Struct, gc=False):
    """A row of `facts`."""

    content_hash: str
    encoded: bytes


class Contribution(Struct, gc=False):
    """A row of `contributions`."""

    file_id: int
    key_hash: int
    key: str
    entries: bytes


class Reads(Struct, gc=False):
    """A row of `reads`."""

    file_id: int
    project: str
    hashes: bytes


class ObservedRecord(Struct, gc=False):
    """A row of `observed_record`."""

    source: str
    recorded_at: str


class ObservedTest(Struct, gc=False):
    """A row of `observed_tests`."""

    position: int
    name: str
    path: str
    is_collected: bool
    is_whole: bool


class ObservedFile(Struct, gc=False):
    """A row of `observed_files`."""

    path: str
    content_hash: str | None
    is_measured: bool
    bindings: str


class ObservedDefinition(Struct, gc=False):
    """A row of `observed_definitions`."""

    path: str
    qualified_name: str
    ordinal: int
    header: str
    body: str
    sharing: str | None
    is_measured: bool
    ran: bool
    ran_outside: bool
    ran_in_setup: bool
    tests: bytes
    served: bytes
