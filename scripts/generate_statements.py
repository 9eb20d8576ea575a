"""Write indexer/store/rows.py and statements.py from schema.py and the statements below.

Run it after changing either. Importing SQLAlchemy takes longer than a query or a small update
does, so their statements are compiled here, and run through `sqlite3`.
"""

import textwrap
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ClauseElement,
    Column,
    ColumnElement,
    Table,
    bindparam,
    case,
    delete,
    func,
    insert,
    literal_column,
    select,
    update,
)
from sqlalchemy.dialects import sqlite

from indexer.store.files import FileRecord
from indexer.store.imported import Link
from indexer.store.schema import (
    bases,
    call_sites,
    chunk_search,
    chunks,
    contributions,
    declarations,
    dependencies,
    exports,
    facts,
    files,
    hooks,
    imported_edges,
    imports,
    observed_definitions,
    observed_files,
    observed_record,
    observed_tests,
    properties,
    reads,
    resolutions,
    triggers,
    variable_uses,
    variables,
)

STORE = Path(__file__).resolve().parent.parent / "indexer" / "store"
_HEADING = "Written by scripts/generate_statements.py from schema.py. Do not edit."

_ROW_CLASSES = {
    "File": files,
    "Chunk": chunks,
    "ChunkWords": chunk_search,
    "Resolution": resolutions,
    "Base": bases,
    "Export": exports,
    "Trigger": triggers,
    "Hook": hooks,
    "Import": imports,
    "Declaration": declarations,
    "Variable": variables,
    "VariableUse": variable_uses,
    "Facts": facts,
    "Contribution": contributions,
    "Reads": reads,
    "ObservedRecord": observed_record,
    "ObservedTest": observed_tests,
    "ObservedFile": observed_files,
    "ObservedDefinition": observed_definitions,
}
_OBSERVED = observed_record, observed_tests, observed_files, observed_definitions
# What resolving a file writes under its id.
_UNREFERENCED = bases, exports, triggers, hooks, imports, declarations, variable_uses
_BY_FILE = call_sites, *_UNREFERENCED, contributions, reads
_ROWID: ColumnElement[int] = literal_column("rowid")


def _word(text: str) -> ColumnElement[str]:
    return literal_column(f"'{text}'")


def _given(column: ColumnElement[Any]) -> ColumnElement[bool]:
    """The column equals the parameter of its own name."""
    return column == bindparam(column.key)


def _statements() -> dict[str, ClauseElement]:
    legacy_files = select(files.c.id).where(files.c.status == _word("legacy"))
    has_source = chunks.c.file_id.not_in(legacy_files)
    is_old_chunk, is_old_site = (t.c.file_id.in_(legacy_files) for t in (chunks, call_sites))
    chunks_of_file = select(chunks.c.id).where(_given(chunks.c.file_id))
    sites_of_file = select(call_sites.c.id).where(_given(call_sites.c.file_id))
    site_owners = {"FILE": _given(call_sites.c.file_id), "CALLER": _given(call_sites.c.caller_id)}
    listed = func.json_each(bindparam("ids")).table_valued("value")
    is_module = chunks.c.kind == _word("module")
    files_chunks = files.join(chunks)
    link_columns = {column.name: column for column in (*files.c, *chunks.c, *resolutions.c)}
    with_ids = files, chunks, call_sites, variables
    emptied = *_BY_FILE, resolutions, facts, dependencies, imported_edges, *_OBSERVED
    return {
        **{f"LAST_ID_IN_{t.name.upper()}": select(func.max(t.c.id)) for t in with_ids},
        **{
            f"DELETE_{t.name.upper()}_OF_FILE": delete(t).where(_given(t.c.file_id))
            for t in (call_sites, *_UNREFERENCED, reads)
        },
        **{f"DELETE_ALL_{t.name.upper()}": delete(t) for t in emptied},
        **{
            f"{t.name.upper()}_OF_FILE": select(_ROWID, t).where(_given(t.c.file_id))
            for t in _UNREFERENCED
        },
        **{
            f"DELETE_ROW_OF_{t.name.upper()}": delete(t).where(bindparam("rowid") == _ROWID)
            for t in _UNREFERENCED
        },
        # Files and properties.
        "FILE_RECORDS": select(files.c.path, *(files.c[name] for name in FileRecord._fields)),
        "FILE_ID": select(files.c.id).where(_given(files.c.path)),
        "LEGACY_FILES": legacy_files,
        "PATHS_WITH_SOURCE": select(files.c.path).where(files.c.content_hash > _word("")),
        "RENAME_MODULE": update(files).where(_given(files.c.id)).values(module=bindparam("module")),
        "MARK_TEST": update(files).where(_given(files.c.id)).values(is_test=bindparam("is_test")),
        "DELETE_FILE": delete(files).where(_given(files.c.id)),
        "PROPERTIES": select(properties.c.name, properties.c.value),
        "PROPERTY": select(properties.c.value).where(_given(properties.c.name)),
        "DELETE_PROPERTY": delete(properties).where(_given(properties.c.name)),
        # Chunks and their words.
        "CHUNKS_OF_FILE": select(chunks).where(_given(chunks.c.file_id)),
        "CHUNK_IDS_AT_PATH": select(chunks.c.id, chunks.c.qualified_name, chunks.c.ordinal)
        .select_from(files_chunks)
        .where(_given(files.c.path)),
        "CHUNK_ID": select(chunks.c.id)
        .select_from(files_chunks)
        .where(_given(files.c.path), _given(chunks.c.qualified_name), _given(chunks.c.ordinal)),
        "CHUNK_TEXTS_OF_FILE": select(
            chunks.c.id,
            case((is_module, files.c.module), else_=chunks.c.qualified_name).label("name"),
            chunks.c.signature,
            chunks.c.docstring,
        )
        .select_from(files_chunks)
        .where(_given(chunks.c.file_id))
        .order_by(chunks.c.id),
        "DELETE_CHUNK": delete(chunks).where(_given(chunks.c.id)),
        "BLANK_SIGNATURES_OF_FILE": update(chunks)
        .where(_given(chunks.c.file_id))
        .values(signature=_word("")),
        "BLANK_SIGNATURES_WITH_SOURCE": update(chunks)
        .where(has_source)
        .values(signature=_word("")),
        "RENAME_MODULE_WORDS": update(chunk_search)
        .where(chunk_search.c.rowid == chunks_of_file.where(is_module).scalar_subquery())
        .values(name=bindparam("name")),
        "DELETE_WORDS_OF_CHUNK": delete(chunk_search).where(
            chunk_search.c.rowid == bindparam("id")
        ),
        "DELETE_WORDS_OF_FILE": delete(chunk_search).where(
            chunk_search.c.rowid.in_(chunks_of_file)
        ),
        "DELETE_WORDS_WITH_SOURCE": delete(chunk_search).where(
            chunk_search.c.rowid.in_(select(chunks.c.id).where(has_source))
        ),
        # Variables.
        "VARIABLES_OF_FILE": select(variables).where(_given(variables.c.file_id)),
        "VARIABLE_IDS_IN_SCOPE": select(variables.c.name, variables.c.id).where(
            _given(variables.c.scope_id)
        ),
        "DELETE_VARIABLE": delete(variables).where(_given(variables.c.id)),
        # Sites and their resolutions.
        **{
            f"CALL_SITES_OF_{owner}": select(call_sites).where(is_own).order_by(call_sites.c.id)
            for owner, is_own in site_owners.items()
        },
        **{
            f"RESOLUTIONS_OF_{owner}": select(resolutions)
            .where(resolutions.c.site_id.in_(select(call_sites.c.id).where(is_own)))
            .order_by(resolutions.c.site_id, resolutions.c.rank)
            for owner, is_own in site_owners.items()
        },
        "VARIABLE_USES_OF_USERS": select(_ROWID, variable_uses).where(
            _given(variable_uses.c.file_id), variable_uses.c.user_id.in_(select(listed.c.value))
        ),
        "DELETE_CALL_SITE": delete(call_sites).where(_given(call_sites.c.id)),
        "DELETE_RESOLUTIONS_OF_SITE": delete(resolutions).where(
            resolutions.c.site_id == bindparam("id")
        ),
        "DELETE_CALL_SITES_WITH_SOURCE": delete(call_sites).where(
            call_sites.c.file_id.not_in(legacy_files)
        ),
        "DELETE_RESOLUTIONS_OF_FILE": delete(resolutions).where(
            resolutions.c.site_id.in_(sites_of_file)
        ),
        "DELETE_RESOLUTIONS_TO_CHUNK": delete(resolutions).where(
            resolutions.c.callee_id == bindparam("id")
        ),
        "DELETE_RESOLUTIONS_WITHOUT_SITE": delete(resolutions).where(
            resolutions.c.site_id.not_in(select(call_sites.c.id))
        ),
        "OLD_LINKS_INTO_PATH": select(*(link_columns[name] for name in Link._fields))
        .select_from(files_chunks.join(resolutions, resolutions.c.callee_id == chunks.c.id))
        .where(_given(files.c.path), resolutions.c.reason == _word("bare_name")),
        "OLD_SITE": select(call_sites.c.id).where(
            _given(call_sites.c.id), call_sites.c.unresolved == _word("bare_name")
        ),
        # Imported data.
        "DELETE_LEGACY_RESOLUTIONS": delete(resolutions).where(
            resolutions.c.site_id.in_(select(call_sites.c.id).where(is_old_site))
        ),
        "DELETE_LEGACY_CALL_SITES": delete(call_sites).where(is_old_site),
        "DELETE_LEGACY_WORDS": delete(chunk_search).where(
            chunk_search.c.rowid.in_(select(chunks.c.id).where(is_old_chunk))
        ),
        "DELETE_LEGACY_CHUNKS": delete(chunks).where(is_old_chunk),
        "DELETE_LEGACY_FILES": delete(files).where(files.c.status == _word("legacy")),
        # The record of what tests ran.
        **{t.name.upper(): select(t) for t in _OBSERVED},
        # What makes an update incremental.
        "DEPENDENCIES": select(dependencies),
        "FACTS": select(facts.c.encoded).where(_given(facts.c.content_hash)),
        "DELETE_FACTS": delete(facts).where(_given(facts.c.content_hash)),
        "CONTRIBUTIONS_TO_KEY": select(contributions.c.file_id, contributions.c.entries).where(
            _given(contributions.c.key_hash), _given(contributions.c.key)
        ),
        "ENTRIES_UNDER_KEY": select(contributions.c.entries)
        .where(_given(contributions.c.key_hash), _given(contributions.c.key))
        .distinct(),
        "CONTRIBUTIONS_OF_FILE": select(contributions.c.key, contributions.c.entries).where(
            _given(contributions.c.file_id)
        ),
        "DELETE_CONTRIBUTION": delete(contributions).where(
            _given(contributions.c.key_hash),
            _given(contributions.c.key),
            # Adding zero keeps SQLite from searching by file, which has far more rows.
            contributions.c.file_id + literal_column("0") == bindparam("file_id"),
        ),
        "READS_IN_PROJECT": select(reads.c.file_id, reads.c.hashes).where(_given(reads.c.project)),
        "READS_OF_FILE": select(reads.c.project, reads.c.hashes).where(_given(reads.c.file_id)),
    }


def _inserts() -> dict[str, ClauseElement]:
    """Each takes its values by position: an insert, in the order of its table's row class."""
    added = chunk_search, resolutions, *_BY_FILE, *_OBSERVED
    replaced = files, chunks, variables, properties, facts, dependencies
    return {
        **{f"INSERT_{t.name.upper()}": insert(t) for t in added},
        **{f"REPLACE_{t.name.upper()}": insert(t).prefix_with("OR REPLACE") for t in replaced},
        "INSERT_MISSING_RESOLUTIONS": insert(resolutions).prefix_with("OR IGNORE"),
        "MOVE_CALL_SITE": update(call_sites)
        .values({name: bindparam(name) for name in ("line", "col", "end_line", "end_col")})
        .where(_given(call_sites.c.id)),
    }


def _constant(name: str, statement: ClauseElement, paramstyle: str) -> str:
    sql = " ".join(str(statement.compile(dialect=sqlite.dialect(paramstyle=paramstyle))).split())
    lines = textwrap.fill(sql, 100, initial_indent="    ", subsequent_indent="    ")
    return f'{name} = """\n{lines}\n"""\n'


def _field(column: Column[Any]) -> str:
    or_none = " | None" if column.nullable else ""
    return f"    {column.name}: {column.type.python_type.__name__}{or_none}\n"


def _row_class(name: str, table: Table) -> str:
    heading = f'\n\nclass {name}(Struct, gc=False):\n    """A row of `{table.name}`."""\n\n'
    return heading + "".join(map(_field, table.columns))


def modules() -> dict[Path, str]:
    rows = [
        f'"""A class for the rows of each table that the writer fills.\n\n{_HEADING}\n"""\n',
        "\nfrom msgspec import Struct\n",
        *(_row_class(name, table) for name, table in _ROW_CLASSES.items()),
    ]
    statements = [
        f'"""The store\'s SQL.\n\n{_HEADING}\n"""\n\n',
        *(_constant(name, one, "qmark") for name, one in _inserts().items()),
        *(_constant(name, one, "named") for name, one in _statements().items()),
    ]
    return {STORE / "rows.py": "".join(rows), STORE / "statements.py": "".join(statements)}


if __name__ == "__main__":
    for path, text in modules().items():
        path.write_text(text, encoding="utf-8")
