"""The store's SQL.

Written by scripts/generate_statements.py from schema.py. Do not edit.
"""

INSERT_CHUNK_SEARCH = """
    INSERT INTO chunk_search (rowid, name, signature, docstring) VALUES (?, ?, ?, ?)
"""
INSERT_RESOLUTIONS = """
    INSERT INTO resolutions (site_id, rank, callee_id, confidence, reason, evidence, score, via_id,
    collection, access) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
INSERT_CALL_SITES = """
    INSERT INTO call_sites (id, file_id, caller_id, line, col, end_line, end_col, name, syntax,
    kind, outside_name, unresolved) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
INSERT_BASES = """
    INSERT INTO bases (file_id, class_id, position, base_id, outside_name) VALUES (?, ?, ?, ?, ?)
"""
INSERT_EXPORTS = """
    INSERT INTO exports (file_id, name, definition_id) VALUES (?, ?, ?)
"""
INSERT_TRIGGERS = """
    INSERT INTO triggers (file_id, definition_id, kind, name) VALUES (?, ?, ?, ?)
"""
INSERT_HOOKS = """
    INSERT INTO hooks (file_id, method_id, base, grounds) VALUES (?, ?, ?, ?)
"""
INSERT_IMPORTS = """
    INSERT INTO imports (file_id, scope_id, line, imported_id, outside_name, runs) VALUES (?, ?, ?,
    ?, ?, ?)
"""
INSERT_DECLARATIONS = """
    INSERT INTO declarations (file_id, scope_id, line, end_line, definition_id) VALUES (?, ?, ?, ?,
    ?)
"""
INSERT_VARIABLE_USES = """
    INSERT INTO variable_uses (file_id, user_id, variable_id, name, line, col, end_line, access,
    confidence) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
INSERT_CONTRIBUTIONS = """
    INSERT INTO contributions (file_id, key_hash, "key", entries) VALUES (?, ?, ?, ?)
"""
INSERT_READS = """
    INSERT INTO reads (file_id, project, hashes) VALUES (?, ?, ?)
"""
INSERT_OBSERVED_RECORD = """
    INSERT INTO observed_record (source, recorded_at) VALUES (?, ?)
"""
INSERT_OBSERVED_TESTS = """
    INSERT INTO observed_tests (position, name, path, is_collected, is_whole) VALUES (?, ?, ?, ?, ?)
"""
INSERT_OBSERVED_FILES = """
    INSERT INTO observed_files (path, content_hash, is_measured, bindings) VALUES (?, ?, ?, ?)
"""
INSERT_OBSERVED_DEFINITIONS = """
    INSERT INTO observed_definitions (path, qualified_name, ordinal, header, body, sharing,
    is_measured, ran, ran_outside, ran_in_setup, tests, served) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?,
    ?, ?, ?)
"""
REPLACE_FILES = """
    INSERT OR REPLACE INTO files (id, path, language, module, content_hash, is_test, status, detail,
    stamp) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
REPLACE_CHUNKS = """
    INSERT OR REPLACE INTO chunks (id, file_id, parent_id, kind, name, qualified_name, ordinal,
    start_line, end_line, signature, docstring, decorators, traits, chunk_id) VALUES (?, ?, ?, ?, ?,
    ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
REPLACE_VARIABLES = """
    INSERT OR REPLACE INTO variables (id, file_id, scope_id, kind, name, qualified_name, line)
    VALUES (?, ?, ?, ?, ?, ?, ?)
"""
REPLACE_PROPERTIES = """
    INSERT OR REPLACE INTO properties (name, value) VALUES (?, ?)
"""
REPLACE_FACTS = """
    INSERT OR REPLACE INTO facts (content_hash, encoded) VALUES (?, ?)
"""
REPLACE_DEPENDENCIES = """
    INSERT OR REPLACE INTO dependencies (name, path, stamp, content_hash) VALUES (?, ?, ?, ?)
"""
INSERT_MISSING_RESOLUTIONS = """
    INSERT OR IGNORE INTO resolutions (site_id, rank, callee_id, confidence, reason, evidence,
    score, via_id, collection, access) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
MOVE_CALL_SITE = """
    UPDATE call_sites SET line=?, col=?, end_line=?, end_col=? WHERE call_sites.id = ?
"""
LAST_ID_IN_FILES = """
    SELECT max(files.id) AS max_1 FROM files
"""
LAST_ID_IN_CHUNKS = """
    SELECT max(chunks.id) AS max_1 FROM chunks
"""
LAST_ID_IN_CALL_SITES = """
    SELECT max(call_sites.id) AS max_1 FROM call_sites
"""
LAST_ID_IN_VARIABLES = """
    SELECT max(variables.id) AS max_1 FROM variables
"""
DELETE_CALL_SITES_OF_FILE = """
    DELETE FROM call_sites WHERE call_sites.file_id = :file_id
"""
DELETE_BASES_OF_FILE = """
    DELETE FROM bases WHERE bases.file_id = :file_id
"""
DELETE_EXPORTS_OF_FILE = """
    DELETE FROM exports WHERE exports.file_id = :file_id
"""
DELETE_TRIGGERS_OF_FILE = """
    DELETE FROM triggers WHERE triggers.file_id = :file_id
"""
DELETE_HOOKS_OF_FILE = """
    DELETE FROM hooks WHERE hooks.file_id = :file_id
"""
DELETE_IMPORTS_OF_FILE = """
    DELETE FROM imports WHERE imports.file_id = :file_id
"""
DELETE_DECLARATIONS_OF_FILE = """
    DELETE FROM declarations WHERE declarations.file_id = :file_id
"""
DELETE_VARIABLE_USES_OF_FILE = """
    DELETE FROM variable_uses WHERE variable_uses.file_id = :file_id
"""
DELETE_READS_OF_FILE = """
    DELETE FROM reads WHERE reads.file_id = :file_id
"""
DELETE_ALL_CALL_SITES = """
    DELETE FROM call_sites
"""
DELETE_ALL_BASES = """
    DELETE FROM bases
"""
DELETE_ALL_EXPORTS = """
    DELETE FROM exports
"""
DELETE_ALL_TRIGGERS = """
    DELETE FROM triggers
"""
DELETE_ALL_HOOKS = """
    DELETE FROM hooks
"""
DELETE_ALL_IMPORTS = """
    DELETE FROM imports
"""
DELETE_ALL_DECLARATIONS = """
    DELETE FROM declarations
"""
DELETE_ALL_VARIABLE_USES = """
    DELETE FROM variable_uses
"""
DELETE_ALL_CONTRIBUTIONS = """
    DELETE FROM contributions
"""
DELETE_ALL_READS = """
    DELETE FROM reads
"""
DELETE_ALL_RESOLUTIONS = """
    DELETE FROM resolutions
"""
DELETE_ALL_FACTS = """
    DELETE FROM facts
"""
DELETE_ALL_DEPENDENCIES = """
    DELETE FROM dependencies
"""
DELETE_ALL_IMPORTED_EDGES = """
    DELETE FROM imported_edges
"""
DELETE_ALL_OBSERVED_RECORD = """
    DELETE FROM observed_record
"""
DELETE_ALL_OBSERVED_TESTS = """
    DELETE FROM observed_tests
"""
DELETE_ALL_OBSERVED_FILES = """
    DELETE FROM observed_files
"""
DELETE_ALL_OBSERVED_DEFINITIONS = """
    DELETE FROM observed_definitions
"""
BASES_OF_FILE = """
    SELECT rowid, bases.file_id, bases.class_id, bases.position, bases.base_id, bases.outside_name
    FROM bases WHERE bases.file_id = :file_id
"""
EXPORTS_OF_FILE = """
    SELECT rowid, exports.file_id, exports.name, exports.definition_id FROM exports WHERE
    exports.file_id = :file_id
"""
TRIGGERS_OF_FILE = """
    SELECT rowid, triggers.file_id, triggers.definition_id, triggers.kind, triggers.name FROM
    triggers WHERE triggers.file_id = :file_id
"""
HOOKS_OF_FILE = """
    SELECT rowid, hooks.file_id, hooks.method_id, hooks.base, hooks.grounds FROM hooks WHERE
    hooks.file_id = :file_id
"""
IMPORTS_OF_FILE = """
    SELECT rowid, imports.file_id, imports.scope_id, imports.line, imports.imported_id,
    imports.outside_name, imports.runs FROM imports WHERE imports.file_id = :file_id
"""
DECLARATIONS_OF_FILE = """
    SELECT rowid, declarations.file_id, declarations.scope_id, declarations.line,
    declarations.end_line, declarations.definition_id FROM declarations WHERE declarations.file_id =
    :file_id
"""
VARIABLE_USES_OF_FILE = """
    SELECT rowid, variable_uses.file_id, variable_uses.user_id, variable_uses.variable_id,
    variable_uses.name, variable_uses.line, variable_uses.col, variable_uses.end_line,
    variable_uses.access, variable_uses.confidence FROM variable_uses WHERE variable_uses.file_id =
    :file_id
"""
DELETE_ROW_OF_BASES = """
    DELETE FROM bases WHERE :rowid = rowid
"""
DELETE_ROW_OF_EXPORTS = """
    DELETE FROM exports WHERE :rowid = rowid
"""
DELETE_ROW_OF_TRIGGERS = """
    DELETE FROM triggers WHERE :rowid = rowid
"""
DELETE_ROW_OF_HOOKS = """
    DELETE FROM hooks WHERE :rowid = rowid
"""
DELETE_ROW_OF_IMPORTS = """
    DELETE FROM imports WHERE :rowid = rowid
"""
DELETE_ROW_OF_DECLARATIONS = """
    DELETE FROM declarations WHERE :rowid = rowid
"""
DELETE_ROW_OF_VARIABLE_USES = """
    DELETE FROM variable_uses WHERE :rowid = rowid
"""
FILE_RECORDS = """
    SELECT files.path, files.id, files.module, files.content_hash, files.stamp, files.status,
    files.detail, files.language FROM files
"""
FILE_ID = """
    SELECT files.id FROM files WHERE files.path = :path
"""
LEGACY_FILES = """
    SELECT files.id FROM files WHERE files.status = 'legacy'
"""
PATHS_WITH_SOURCE = """
    SELECT files.path FROM files WHERE files.content_hash > ''
"""
RENAME_MODULE = """
    UPDATE files SET module=:module WHERE files.id = :id
"""
MARK_TEST = """
    UPDATE files SET is_test=:is_test WHERE files.id = :id
"""
DELETE_FILE = """
    DELETE FROM files WHERE files.id = :id
"""
PROPERTIES = """
    SELECT properties.name, properties.value FROM properties
"""
PROPERTY = """
    SELECT properties.value FROM properties WHERE properties.name = :name
"""
DELETE_PROPERTY = """
    DELETE FROM properties WHERE properties.name = :name
"""
CHUNKS_OF_FILE = """
    SELECT chunks.id, chunks.file_id, chunks.parent_id, chunks.kind, chunks.name,
    chunks.qualified_name, chunks.ordinal, chunks.start_line, chunks.end_line, chunks.signature,
    chunks.docstring, chunks.decorators, chunks.traits, chunks.chunk_id FROM chunks WHERE
    chunks.file_id = :file_id
"""
CHUNK_IDS_AT_PATH = """
    SELECT chunks.id, chunks.qualified_name, chunks.ordinal FROM files JOIN chunks ON files.id =
    chunks.file_id WHERE files.path = :path
"""
CHUNK_ID = """
    SELECT chunks.id FROM files JOIN chunks ON files.id = chunks.file_id WHERE files.path = :path
    AND chunks.qualified_name = :qualified_name AND chunks.ordinal = :ordinal
"""
CHUNK_TEXTS_OF_FILE = """
    SELECT chunks.id, CASE WHEN (chunks.kind = 'module') THEN files.module ELSE
    chunks.qualified_name END AS name, chunks.signature, chunks.docstring FROM files JOIN chunks ON
    files.id = chunks.file_id WHERE chunks.file_id = :file_id ORDER BY chunks.id
"""
DELETE_CHUNK = """
    DELETE FROM chunks WHERE chunks.id = :id
"""
BLANK_SIGNATURES_OF_FILE = """
    UPDATE chunks SET signature='' WHERE chunks.file_id = :file_id
"""
BLANK_SIGNATURES_WITH_SOURCE = """
    UPDATE chunks SET signature='' WHERE (chunks.file_id NOT IN (SELECT files.id FROM files WHERE
    files.status = 'legacy'))
"""
RENAME_MODULE_WORDS = """
    UPDATE chunk_search SET name=:name WHERE chunk_search.rowid = (SELECT chunks.id FROM chunks
    WHERE chunks.file_id = :file_id AND chunks.kind = 'module')
"""
DELETE_WORDS_OF_CHUNK = """
    DELETE FROM chunk_search WHERE chunk_search.rowid = :id
"""
DELETE_WORDS_OF_FILE = """
    DELETE FROM chunk_search WHERE chunk_search.rowid IN (SELECT chunks.id FROM chunks WHERE
    chunks.file_id = :file_id)
"""
DELETE_WORDS_WITH_SOURCE = """
    DELETE FROM chunk_search WHERE chunk_search.rowid IN (SELECT chunks.id FROM chunks WHERE
    (chunks.file_id NOT IN (SELECT files.id FROM files WHERE files.status = 'legacy')))
"""
VARIABLES_OF_FILE = """
    SELECT variables.id, variables.file_id, variables.scope_id, variables.kind, variables.name,
    variables.qualified_name, variables.line FROM variables WHERE variables.file_id = :file_id
"""
VARIABLE_IDS_IN_SCOPE = """
    SELECT variables.name, variables.id FROM variables WHERE variables.scope_id = :scope_id
"""
DELETE_VARIABLE = """
    DELETE FROM variables WHERE variables.id = :id
"""
CALL_SITES_OF_FILE = """
    SELECT call_sites.id, call_sites.file_id, call_sites.caller_id, call_sites.line, call_sites.col,
    call_sites.end_line, call_sites.end_col, call_sites.name, call_sites.syntax, call_sites.kind,
    call_sites.outside_name, call_sites.unresolved FROM call_sites WHERE call_sites.file_id =
    :file_id ORDER BY call_sites.id
"""
CALL_SITES_OF_CALLER = """
    SELECT call_sites.id, call_sites.file_id, call_sites.caller_id, call_sites.line, call_sites.col,
    call_sites.end_line, call_sites.end_col, call_sites.name, call_sites.syntax, call_sites.kind,
    call_sites.outside_name, call_sites.unresolved FROM call_sites WHERE call_sites.caller_id =
    :caller_id ORDER BY call_sites.id
"""
RESOLUTIONS_OF_FILE = """
    SELECT resolutions.site_id, resolutions.rank, resolutions.callee_id, resolutions.confidence,
    resolutions.reason, resolutions.evidence, resolutions.score, resolutions.via_id,
    resolutions.collection, resolutions.access FROM resolutions WHERE resolutions.site_id IN (SELECT
    call_sites.id FROM call_sites WHERE call_sites.file_id = :file_id) ORDER BY resolutions.site_id,
    resolutions.rank
"""
RESOLUTIONS_OF_CALLER = """
    SELECT resolutions.site_id, resolutions.rank, resolutions.callee_id, resolutions.confidence,
    resolutions.reason, resolutions.evidence, resolutions.score, resolutions.via_id,
    resolutions.collection, resolutions.access FROM resolutions WHERE resolutions.site_id IN (SELECT
    call_sites.id FROM call_sites WHERE call_sites.caller_id = :caller_id) ORDER BY
    resolutions.site_id, resolutions.rank
"""
VARIABLE_USES_OF_USERS = """
    SELECT rowid, variable_uses.file_id, variable_uses.user_id, variable_uses.variable_id,
    variable_uses.name, variable_uses.line, variable_uses.col, variable_uses.end_line,
    variable_uses.access, variable_uses.confidence FROM variable_uses WHERE variable_uses.file_id =
    :file_id AND variable_uses.user_id IN (SELECT anon_1.value FROM json_each(:ids) AS anon_1)
"""
DELETE_CALL_SITE = """
    DELETE FROM call_sites WHERE call_sites.id = :id
"""
DELETE_RESOLUTIONS_OF_SITE = """
    DELETE FROM resolutions WHERE resolutions.site_id = :id
"""
DELETE_CALL_SITES_WITH_SOURCE = """
    DELETE FROM call_sites WHERE (call_sites.file_id NOT IN (SELECT files.id FROM files WHERE
    files.status = 'legacy'))
"""
DELETE_RESOLUTIONS_OF_FILE = """
    DELETE FROM resolutions WHERE resolutions.site_id IN (SELECT call_sites.id FROM call_sites WHERE
    call_sites.file_id = :file_id)
"""
DELETE_RESOLUTIONS_TO_CHUNK = """
    DELETE FROM resolutions WHERE resolutions.callee_id = :id
"""
DELETE_RESOLUTIONS_WITHOUT_SITE = """
    DELETE FROM resolutions WHERE (resolutions.site_id NOT IN (SELECT call_sites.id FROM
    call_sites))
"""
OLD_LINKS_INTO_PATH = """
    SELECT files.path, chunks.qualified_name, chunks.ordinal, resolutions.site_id, resolutions.rank,
    resolutions.confidence, resolutions.reason, resolutions.evidence, resolutions.score FROM files
    JOIN chunks ON files.id = chunks.file_id JOIN resolutions ON resolutions.callee_id = chunks.id
    WHERE files.path = :path AND resolutions.reason = 'bare_name'
"""
OLD_SITE = """
    SELECT call_sites.id FROM call_sites WHERE call_sites.id = :id AND call_sites.unresolved =
    'bare_name'
"""
DELETE_LEGACY_RESOLUTIONS = """
    DELETE FROM resolutions WHERE resolutions.site_id IN (SELECT call_sites.id FROM call_sites WHERE
    call_sites.file_id IN (SELECT files.id FROM files WHERE files.status = 'legacy'))
"""
DELETE_LEGACY_CALL_SITES = """
    DELETE FROM call_sites WHERE call_sites.file_id IN (SELECT files.id FROM files WHERE
    files.status = 'legacy')
"""
DELETE_LEGACY_WORDS = """
    DELETE FROM chunk_search WHERE chunk_search.rowid IN (SELECT chunks.id FROM chunks WHERE
    chunks.file_id IN (SELECT files.id FROM files WHERE files.status = 'legacy'))
"""
DELETE_LEGACY_CHUNKS = """
    DELETE FROM chunks WHERE chunks.file_id IN (SELECT files.id FROM files WHERE files.status =
    'legacy')
"""
DELETE_LEGACY_FILES = """
    DELETE FROM files WHERE files.status = 'legacy'
"""
OBSERVED_RECORD = """
    SELECT observed_record.source, observed_record.recorded_at FROM observed_record
"""
OBSERVED_TESTS = """
    SELECT observed_tests.position, observed_tests.name, observed_tests.path,
    observed_tests.is_collected, observed_tests.is_whole FROM observed_tests
"""
OBSERVED_FILES = """
    SELECT observed_files.path, observed_files.content_hash, observed_files.is_measured,
    observed_files.bindings FROM observed_files
"""
OBSERVED_DEFINITIONS = """
    SELECT observed_definitions.path, observed_definitions.qualified_name,
    observed_definitions.ordinal, observed_definitions.header, observed_definitions.body,
    observed_definitions.sharing, observed_definitions.is_measured, observed_definitions.ran,
    observed_definitions.ran_outside, observed_definitions.ran_in_setup, observed_definitions.tests,
    observed_definitions.served FROM observed_definitions
"""
DEPENDENCIES = """
    SELECT dependencies.name, dependencies.path, dependencies.stamp, dependencies.content_hash FROM
    dependencies
"""
FACTS = """
    SELECT facts.encoded FROM facts WHERE facts.content_hash = :content_hash
"""
DELETE_FACTS = """
    DELETE FROM facts WHERE facts.content_hash = :content_hash
"""
CONTRIBUTIONS_TO_KEY = """
    SELECT contributions.file_id, contributions.entries FROM contributions WHERE
    contributions.key_hash = :key_hash AND contributions."key" = :key
"""
ENTRIES_UNDER_KEY = """
    SELECT DISTINCT contributions.entries FROM contributions WHERE contributions.key_hash =
    :key_hash AND contributions."key" = :key
"""
CONTRIBUTIONS_OF_FILE = """
    SELECT contributions."key", contributions.entries FROM contributions WHERE contributions.file_id
    = :file_id
"""
DELETE_CONTRIBUTION = """
    DELETE FROM contributions WHERE contributions.key_hash = :key_hash AND contributions."key" =
    :key AND contributions.file_id + 0 = :file_id
"""
READS_IN_PROJECT = """
    SELECT reads.file_id, reads.hashes FROM reads WHERE reads.project = :project
"""
READS_OF_FILE = """
    SELECT reads.project, reads.hashes FROM reads WHERE reads.file_id = :file_id
"""
