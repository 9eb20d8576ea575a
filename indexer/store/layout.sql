-- Written by scripts/generate_layout.py from the migrations. Do not edit.
PRAGMA application_id = 1128753528;
CREATE TABLE alembic_version (
    version_num VARCHAR(32) NOT NULL,
    CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
CREATE TABLE bases (
    file_id INTEGER NOT NULL,
    class_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    base_id INTEGER,
    outside_name TEXT,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(class_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(base_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE call_sites (
    id INTEGER NOT NULL,
    file_id INTEGER NOT NULL,
    caller_id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    col INTEGER,
    end_line INTEGER,
    end_col INTEGER,
    name TEXT NOT NULL,
    syntax TEXT NOT NULL,
    kind TEXT NOT NULL,
    outside_name TEXT,
    unresolved TEXT,
    PRIMARY KEY (id),
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(caller_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE VIRTUAL TABLE chunk_search USING fts5(name, signature, docstring);
CREATE TABLE chunks (
    id INTEGER NOT NULL,
    file_id INTEGER NOT NULL,
    parent_id INTEGER,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    qualified_name TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    signature TEXT,
    docstring TEXT,
    decorators TEXT,
    traits TEXT,
    chunk_id TEXT NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(parent_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE contributions (
    file_id INTEGER NOT NULL,
    key_hash INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    entries BLOB NOT NULL,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE declarations (
    file_id INTEGER NOT NULL,
    scope_id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    definition_id INTEGER NOT NULL,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(scope_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(definition_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE dependencies (
    name TEXT NOT NULL,
    path TEXT,
    stamp TEXT,
    content_hash TEXT,
    PRIMARY KEY (name)
);
CREATE TABLE exports (
    file_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    definition_id INTEGER NOT NULL,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(definition_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE facts (
    content_hash TEXT NOT NULL,
    encoded BLOB NOT NULL,
    PRIMARY KEY (content_hash)
);
CREATE TABLE files (
    id INTEGER NOT NULL,
    path TEXT NOT NULL,
    language TEXT NOT NULL,
    module TEXT NOT NULL,
    content_hash TEXT,
    is_test BOOLEAN NOT NULL,
    status TEXT NOT NULL,
    detail TEXT,
    stamp TEXT,
    PRIMARY KEY (id),
    UNIQUE (path)
);
CREATE TABLE hooks (
    file_id INTEGER NOT NULL,
    method_id INTEGER NOT NULL,
    base TEXT NOT NULL,
    grounds TEXT NOT NULL,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(method_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE imported_edges (
    id INTEGER NOT NULL,
    path TEXT NOT NULL,
    caller TEXT NOT NULL,
    line INTEGER NOT NULL,
    name TEXT NOT NULL,
    target TEXT NOT NULL,
    target_path TEXT,
    PRIMARY KEY (id)
);
CREATE TABLE imports (
    file_id INTEGER NOT NULL,
    scope_id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    imported_id INTEGER,
    outside_name TEXT,
    runs TEXT NOT NULL,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(scope_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(imported_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE observed_definitions (
    path TEXT NOT NULL,
    qualified_name TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    header TEXT NOT NULL,
    body TEXT NOT NULL,
    sharing TEXT,
    is_measured BOOLEAN NOT NULL,
    ran BOOLEAN NOT NULL,
    ran_outside BOOLEAN NOT NULL,
    ran_in_setup BOOLEAN NOT NULL,
    tests BLOB NOT NULL,
    served BLOB NOT NULL,
    PRIMARY KEY (path, qualified_name, ordinal)
);
CREATE TABLE observed_files (
    path TEXT NOT NULL,
    content_hash TEXT,
    is_measured BOOLEAN NOT NULL,
    bindings TEXT NOT NULL,
    PRIMARY KEY (path)
);
CREATE TABLE observed_record (
    source TEXT NOT NULL,
    recorded_at TEXT NOT NULL
);
CREATE TABLE observed_tests (
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    path TEXT NOT NULL,
    is_collected BOOLEAN NOT NULL,
    is_whole BOOLEAN NOT NULL,
    PRIMARY KEY (position)
);
CREATE TABLE properties (
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (name)
);
CREATE TABLE reads (
    file_id INTEGER NOT NULL,
    project TEXT NOT NULL,
    hashes BLOB NOT NULL,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE resolutions (
    site_id INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    callee_id INTEGER NOT NULL,
    confidence TEXT NOT NULL,
    reason TEXT NOT NULL,
    evidence TEXT NOT NULL,
    score FLOAT NOT NULL,
    via_id INTEGER,
    collection TEXT,
    access TEXT,
    PRIMARY KEY (site_id, rank),
    FOREIGN KEY(site_id) REFERENCES call_sites (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(callee_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(via_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
)
 WITHOUT ROWID

;
CREATE TABLE triggers (
    file_id INTEGER NOT NULL,
    definition_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(definition_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE variable_uses (
    file_id INTEGER NOT NULL,
    user_id INTEGER NOT NULL,
    variable_id INTEGER,
    name TEXT NOT NULL,
    line INTEGER NOT NULL,
    col INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    access TEXT NOT NULL,
    confidence TEXT NOT NULL,
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(user_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(variable_id) REFERENCES variables (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE TABLE variables (
    id INTEGER NOT NULL,
    file_id INTEGER NOT NULL,
    scope_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    qualified_name TEXT NOT NULL,
    line INTEGER NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(file_id) REFERENCES files (id) DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY(scope_id) REFERENCES chunks (id) DEFERRABLE INITIALLY DEFERRED
);
CREATE VIEW call_edges AS
SELECT site.id AS site_id, file.path AS path, site.line AS line, site.col AS col,
    site.end_line AS end_line, site.end_col AS end_col, site.name AS name,
    site.syntax AS syntax, site.kind AS kind,
    caller.qualified_name AS caller, caller.chunk_id AS caller_chunk_id,
    callee_file.path AS callee_path, callee.qualified_name AS callee,
    callee.chunk_id AS callee_chunk_id, resolution.confidence AS confidence,
    resolution.reason AS reason, resolution.evidence AS evidence, resolution.score AS score
FROM resolutions AS resolution
JOIN call_sites AS site ON site.id = resolution.site_id
JOIN files AS file ON file.id = site.file_id
JOIN chunks AS caller ON caller.id = site.caller_id
JOIN chunks AS callee ON callee.id = resolution.callee_id
JOIN files AS callee_file ON callee_file.id = callee.file_id;
CREATE INDEX ix_bases_base_id ON bases (base_id);
CREATE INDEX ix_bases_class_id ON bases (class_id);
CREATE INDEX ix_bases_file_id ON bases (file_id);
CREATE INDEX ix_call_sites_caller_id ON call_sites (caller_id);
CREATE INDEX ix_call_sites_file_id ON call_sites (file_id);
CREATE INDEX ix_call_sites_name ON call_sites (name);
CREATE INDEX ix_chunks_file_id ON chunks (file_id);
CREATE INDEX ix_chunks_name ON chunks (name);
CREATE INDEX ix_chunks_parent_id ON chunks (parent_id);
CREATE INDEX ix_contributions_file_id ON contributions (file_id);
CREATE INDEX ix_contributions_key_hash ON contributions (key_hash);
CREATE INDEX ix_declarations_definition_id ON declarations (definition_id);
CREATE INDEX ix_declarations_file_id ON declarations (file_id);
CREATE INDEX ix_declarations_scope_id ON declarations (scope_id);
CREATE INDEX ix_exports_definition_id ON exports (definition_id);
CREATE INDEX ix_exports_file_id ON exports (file_id);
CREATE INDEX ix_exports_name ON exports (name);
CREATE INDEX ix_files_module ON files (module);
CREATE INDEX ix_hooks_file_id ON hooks (file_id);
CREATE INDEX ix_hooks_method_id ON hooks (method_id);
CREATE INDEX ix_imported_edges_caller ON imported_edges (path, caller);
CREATE INDEX ix_imported_edges_name ON imported_edges (name);
CREATE INDEX ix_imports_file_id ON imports (file_id);
CREATE INDEX ix_imports_imported_id ON imports (imported_id);
CREATE INDEX ix_reads_file_id ON reads (file_id);
CREATE INDEX ix_reads_project ON reads (project);
CREATE INDEX ix_resolutions_callee_id ON resolutions (callee_id);
CREATE INDEX ix_resolutions_via_id ON resolutions (via_id);
CREATE INDEX ix_triggers_definition_id ON triggers (definition_id);
CREATE INDEX ix_triggers_file_id ON triggers (file_id);
CREATE INDEX ix_variable_uses_file_id ON variable_uses (file_id);
CREATE INDEX ix_variable_uses_variable_id ON variable_uses (variable_id);
CREATE INDEX ix_variables_file_id ON variables (file_id);
CREATE INDEX ix_variables_name ON variables (name);
CREATE INDEX ix_variables_scope_id ON variables (scope_id);
INSERT INTO alembic_version VALUES ('0003');
