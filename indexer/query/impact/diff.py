"""Find the definitions and variables in which the working tree differs from a revision."""

import re
from collections.abc import Sequence
from pathlib import Path

from indexer.errors import IndexerError
from indexer.graph.rows import ChunkRow
from indexer.languages import language_of
from indexer.languages.edits import Edit
from indexer.paths import join
from indexer.query.answers.impact import Impact
from indexer.query.change import Change
from indexer.query.disk import read_inside
from indexer.query.ids import id_list
from indexer.query.impact import impact_of_change, removed_from, with_contents
from indexer.query.impact.native_diff import compare_native
from indexer.query.impact.other_files import OtherFiles
from indexer.query.impact.revision import Difference, Revision
from indexer.query.impact.versions import TOP_LEVEL, extracted, own_lines
from indexer.query.impact.widening import Widener
from indexer.query.paging import Page
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.variables import variables_where

# Whether the imports on some lines of a file lead back to that file.
_IS_CYCLE = """
    WITH RECURSIVE reached(id) AS (
        SELECT imported_id FROM imports WHERE file_id = ?1 AND line IN {}
        UNION SELECT i.imported_id FROM imports i JOIN reached ON i.file_id = reached.id
        WHERE i.runs = 'on_import'
    )
    SELECT 1 FROM reached WHERE id = ?1
"""


def impact_of_diff(snapshot: Snapshot, revision: str, depth: int | None, page: Page) -> Impact:
    if (root := snapshot.root) is None:
        raise IndexerError("The index's workspace is not known. Name it with --workspace.")
    indexed = set(snapshot.column("SELECT path FROM files WHERE status != 'skipped'"))
    compared = Revision(root, revision, indexed)
    widener = Widener(snapshot, Change())
    differences = list(compared.differences())
    others = OtherFiles(widener, root)
    for difference in differences:
        path = difference.path
        is_docs = others.is_docs(path) and not widener.is_used(path)
        if snapshot.conventions_at(path).edits.is_native:
            if compare_native(widener, difference):
                others.add_native(path)
            continue
        if _Comparison(widener, difference, is_docs).run() or path not in indexed:
            others.add_source(path, is_docs)
        if path not in indexed and not is_docs:
            _deleted(widener, path, differences)
    for other in compared.other_files(one.path for one in differences):
        if not _is_index(snapshot, root / other.path):
            others.add(other)
    widener.finish()
    for notice in compared.notices:
        snapshot.remark(notice)
    for gap in compared.gaps:
        snapshot.notice(f"Lower bound: {gap}")
    return impact_of_change(snapshot, widener.change, depth, page)


def _is_index(snapshot: Snapshot, path: Path) -> bool:
    """Whether it is the database that `--db` names, or one of the files that go with that."""
    database = snapshot.rows("PRAGMA database_list")[0][2]
    return bool(database) and bool(re.fullmatch(rf"{re.escape(database)}([-.].+)?", str(path)))


class _Comparison:
    """Of the two versions of one source file."""

    def __init__(self, widener: Widener, difference: Difference, is_docs: bool) -> None:
        self._is_docs = is_docs  # Such as the settings or the theme of the docs' builder.
        self._widener, self._snapshot, self._change = widener, widener.snapshot, widener.change
        self._difference, self._path = difference, difference.path
        self._conventions = self._snapshot.conventions_at(self._path)
        self._edits = self._conventions.edits
        self._chunks = widener.chunks(self._path)

    def run(self) -> bool:
        """Return whether they differ."""
        path, old, new, is_new = self._difference
        old_text, new_text = (self._conventions.parsed_text(path, one) for one in (old, new))
        if old_text == new_text and not is_new:  # Only the line ends differ.
            return False
        if variables := variables_where(self._snapshot, "f.path = ?", path):
            names = self._edits.changed_variables(old_text, new_text)
            self._change.variables += (
                one for one in variables if names is None or one.qualified_name in names
            )
        old_rows = extracted(path, old)
        before = own_lines(self._conventions, old_text, old_rows)
        after = own_lines(self._conventions, new_text, extracted(path, new))
        self._removed([row for row in old_rows if row.qualified_name in before], after, old_rows)
        edit = self._edits.compare(path, old_text, new_text)
        for chunk in self._chunks[1:]:
            name = chunk.qualified_name
            if before.get(name) != after.get(name) or (edit and name in edit.classes):
                self._change.changed.append(chunk)
                self._change.redeclared += [] if self._is_declared_as(chunk, old_rows) else [chunk]
                self._change.also_affected += with_contents(self._snapshot, [chunk])
        if not self._chunks or self._is_docs:
            return True
        module = self._chunks[0]
        if self._conventions.is_loaded_by_name(path):
            self._whole(module)
            self._widener.check_loaders(module)
        elif edit is not None:
            self._top_level(module, edit)
        elif before.get(TOP_LEVEL) != after.get(TOP_LEVEL):
            self._whole(module)
        if edit is None or is_new or self._is_partial():
            self._widener.affect_importers(path)
        return True

    def _removed(
        self, named: list[ChunkRow], after: dict[str, list[str]], old_rows: Sequence[ChunkRow]
    ) -> None:
        gone = {row.qualified_name: row for row in named if row.qualified_name not in after}
        self._change.removed += (
            removed_from(self._snapshot, self._path, name, row.name) for name, row in gone.items()
        )
        # Callers of a removed override now run the base's method, with no change in their own file.
        owners = {old_rows[o.parent].qualified_name for o in gone.values() if o.parent is not None}
        self._change.also_affected += (c for c in self._chunks[1:] if c.qualified_name in owners)

    def _is_declared_as(self, chunk: Chunk, old_rows: Sequence[ChunkRow]) -> bool:
        """A decorator's arguments are not stored, so one that is decorated may always differ."""
        sql = "SELECT signature, docstring, traits FROM chunks WHERE id = ?"
        olds = [row for row in old_rows if row.qualified_name == chunk.qualified_name]
        return not (chunk.decorators or any(row.decorators for row in olds)) and all(
            [(row.signature, row.docstring, row.traits)] == self._snapshot.rows(sql, chunk.id)
            for row in olds
        )

    def _whole(self, module: Chunk) -> None:
        self._change.changed.insert(self._first_position(), module)
        self._change.also_affected += self._chunks

    def _first_position(self) -> int:
        return sum(one.path != self._path for one in self._change.changed)

    def _is_partial(self) -> bool:
        return bool(
            self._snapshot.value("SELECT status = 'partial' FROM files WHERE path = ?", self._path)
        )

    def _top_level(self, module: Chunk, edit: Edit) -> None:
        # Listing a test module as changed would name all its tests for one new import.
        if edit.changes_top_level and not module.is_test:
            self._change.changed.insert(self._first_position(), module)
        if edit.is_settings and edit.changes_top_level and not self._difference.is_new:
            self._widener.widen_for_settings(self._path)
        classes = (one for one in self._chunks if one.qualified_name in edit.classes)
        if (
            edit.affects_import
            or not all(map(self._is_plain, classes))
            or self._may_be_early(module, edit)
        ):
            self._widener.affect_importers(self._path)
        lacks_name = any("." not in name for name in edit.lost)
        if (edit.assigned or lacks_name) and not self._difference.is_new:
            self._widener.widen_to_unseen_reads(module, edit)
        if lacks_name and not module.is_test:
            # A child process may start at the name, and what loads a module may look for it.
            self._change.also_affected.append(module)
            if self._path not in self._widener.imported:
                self._widener.affect_importers(self._path)
        for name in sorted(edit.lost):
            owner = name.rpartition(".")[0]
            owners = [one for one in self._chunks if one.qualified_name == owner]
            if owner and not owners:
                continue  # Its class is gone too.
            heirs = [one.name for cls in owners for one in self._snapshot.hierarchy.family(cls)]
            uses = self._edits.uses_of_name(self._path, name, heirs)
            self._widener.widen_to(self._path, f"{name} is gone or replaced, and is named", uses)
            self._widener.widen_to_doctests(self._path, name.rpartition(".")[2])

    def _is_plain(self, cls: Chunk) -> bool:
        """Whether nothing checks it, or a class around it or below it, as that is defined."""
        outer = self._snapshot.parent(cls)
        if outer and outer.kind == "class" and not self._is_plain(outer):
            return False
        return all(map(self._edits.is_plain_class, self._snapshot.hierarchy.family(cls)))

    def _may_be_early(self, module: Chunk, edit: Edit) -> bool:
        """Whether a new import is part of a cycle, in which its name may not be there yet."""
        if not (edit.import_lines and self._snapshot.has_newer_tables):
            return False
        sql = _IS_CYCLE.format(id_list(edit.import_lines))
        return bool(self._snapshot.value(sql, module.file_id))


def _deleted(widener: Widener, path: str, differences: list[Difference]) -> None:
    snapshot = widener.snapshot
    conventions = snapshot.conventions_at(path)
    if conventions.is_loaded_by_name(path):
        snapshot.notice(f"Lower bound: {path} is deleted, and what loaded it is not known.")
        widener.widen_around(path, "what rendered a deleted template is not known")
        return
    edits = conventions.edits
    places = list(edits.uses_of_module(path))
    widener.widen_to(path, "it is deleted, and is named", places)
    widener.widen_to_doctests(path, stem := Path(path).stem)
    if (folder := edits.governed_folder(path)) is not None:
        inside = snapshot.modules("substr(f.path, 1, length(?1)) = ?1", join(folder, ""))
        for module in inside:
            widener.affect_importers(module.path)
        return
    if (language := language_of(path)) and language.is_test(path):
        return
    versions = [(one.path, one.old) for one in differences if one.path != path]
    versions += ((one, read_inside(snapshot.root, one) or b"") for one in {p.path for p in places})
    texts = ((one, conventions.parsed_text(one, data)) for one, data in versions)
    importers = (one for one, text in texts if stem in text and edits.imports(one, text, path))

    def tells_nothing(importer: str) -> bool:
        """A test may import a module that a framework finds for other tests too."""
        modules = widener.chunks(importer)[:1]
        return any(one.is_test and conventions.is_found_by_framework(one) for one in modules)

    if all(map(tells_nothing, importers)):
        widener.widen(path, "it is deleted, and may have been loaded by name")
