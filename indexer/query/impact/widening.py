"""Add to a change what it may affect with no edge that says so."""

import re
from collections.abc import Iterable
from functools import cached_property

from indexer.languages.edits import Edit, Place
from indexer.paths import folders_above
from indexer.query.answers.impact import Widening
from indexer.query.change import Change
from indexer.query.disk import read_inside
from indexer.query.families import name_list
from indexer.query.selection.static import EVERYTHING, all_tests
from indexer.query.snapshot import Chunk, Snapshot
from indexer.query.variables import assigned_from, uses_of, variables_where
from indexer.query.wording import some

_TEST_FOLDERS = frozenset(("tests", "test", "testing"))
_LOADERS = """
    c.id IN (
        SELECT s.caller_id FROM resolutions r JOIN call_sites s ON s.id = r.site_id
        WHERE r.callee_id = ?
    )
"""


class Widener:
    def __init__(self, snapshot: Snapshot, change: Change) -> None:
        self.snapshot, self.change = snapshot, change
        self._chunks: dict[str, list[Chunk]] = {}
        # By the paths to run and the reason: the changed files that it is the reason for.
        self._reasons: dict[tuple[tuple[str, ...], str], list[str]] = {}

    @cached_property
    def test_files(self) -> set[str]:
        return {test.path for test in all_tests(self.snapshot)}

    @cached_property
    def test_folders(self) -> set[str]:
        return {folder for path in self.test_files for folder in folders_above(path)}

    @cached_property
    def imported(self) -> set[str]:
        """The files of the main language that another imports."""
        if not self.snapshot.has_newer_tables:
            return set()
        sql = "SELECT DISTINCT f.path FROM imports i JOIN files f ON f.id = i.imported_id"
        main = name_list(self.snapshot.families.main)
        return set(self.snapshot.column(f"{sql} WHERE f.language IN {main}"))

    def is_used(self, path: str) -> bool:
        """Whether a file is imported, rendered or collected."""
        sql = "SELECT 1 FROM resolutions WHERE callee_id = ?"
        is_loaded = (self.snapshot.value(sql, module.id) for module in self.chunks(path)[:1])
        return path in self.imported or path in self.test_files or any(is_loaded)

    def chunks(self, path: str) -> list[Chunk]:
        """A file's module, and then its definitions."""
        if path not in self._chunks:
            found = self.snapshot.chunks("f.path = ? AND c.kind != 'lambda'", path)
            self._chunks[path] = sorted(found, key=lambda chunk: chunk.kind != "module")
        return self._chunks[path]

    def widen(self, path: str, why: str, paths: Iterable[str] = (EVERYTHING,)) -> None:
        """Select all tests below `paths`, for a change to `path`."""
        self._reasons.setdefault((tuple(paths), why), []).append(path)

    def widen_around(self, path: str, why: str) -> None:
        """What lies among tests is for the nearest ones. Anything else may be for any test."""
        nearest = (folder for folder in folders_above(path) if folder in self.test_folders)
        folder = next(nearest, EVERYTHING) if is_among_tests(path) else EVERYTHING
        self.widen(path, why, [folder if is_among_tests(f"{folder}/") else EVERYTHING])

    def widen_to(self, path: str, why: str, places: Iterable[Place]) -> bool:
        """Select the tests that come to some places, if there are any."""
        if places := sorted(set(places)):
            for place in places:
                self._affect(place)
            self.widen(path, f"{why} at {some([f'{p}:{line}' for p, line in places], 3)}", ())
        return bool(places)

    def affect_importers(self, path: str) -> None:
        for module in self.chunks(path)[:1]:
            conventions = self.snapshot.conventions(module)
            if not conventions.runs_on_import(module):
                continue
            self.change.on_import.append(module)
            is_apart = module.is_test or conventions.is_script(module)
            if not is_apart and conventions.is_found_by_framework(module):
                self.widen(path, "its import is affected, and the framework may import it")

    def widen_for_settings(self, path: str) -> None:
        self.widen(path, "the framework reads these settings")

    def widen_to_unseen_reads(self, module: Chunk, edit: Edit) -> None:
        """Follow the reads of a module's variables that the graph does not hold."""
        snapshot, path = self.snapshot, module.path
        conventions = snapshot.conventions(module)
        holders = conventions.edits.uses_of_namespace(path)
        is_held = self.widen_to(path, "its names may be read unseen", holders)
        found = variables_where(snapshot, "v.scope_id = ?", module.id)
        for name in sorted(edit.assigned):
            uses = uses_of(snapshot, (one for one in found if one.name == name))
            readers = [
                snapshot.chunk(one.user_id) for one in uses if one.access in ("read", "call")
            ]
            if name in edit.retyped and any(one.kind == "module" for one in readers):
                self.affect_importers(path)
            if any(one != module for one in readers) or edit.is_settings:
                continue
            if not any(assigned_from(snapshot, use) for use in uses if use.access == "read"):
                self.affect_importers(path)
            is_used = is_held or path in self.imported or module.is_test
            if not (is_used or conventions.is_script(module)):
                self.widen(path, "nothing is seen to import it, or to read what changed")

    def widen_to_doctests(self, path: str, word: str) -> None:
        """Select the tests in files that are not indexed, if they spell a name that is gone."""
        spelt = re.compile(rf"\b{re.escape(word)}\b")
        if files := [one for one, text in self._test_texts.items() if spelt.search(text)]:
            self.widen(path, f"{word} is gone or replaced", files)

    @cached_property
    def _test_texts(self) -> dict[str, str]:
        snapshot = self.snapshot
        paths = sorted(self.test_files - set(snapshot.column("SELECT path FROM files")))
        return {p: (read_inside(snapshot.root, p) or b"").decode(errors="replace") for p in paths}

    def check_loaders(self, module: Chunk) -> None:
        """Widen if a template, or one that includes it, is rendered by something unseen."""
        found = [module]
        for one in found:
            loaders = list(map(self.snapshot.host, self.snapshot.chunks(_LOADERS, one.id)))
            outer = [self.chunks(c.path)[0] for c in loaders if c.path != one.path]
            if not outer:
                what = "it" if one == module else f"{one.path}, which uses it"
                self.widen_around(module.path, f"nothing is seen to render {what}")
                return
            # What top-level code hands a template to, such as a table of routes, renders it later.
            for loader in loaders:
                if self.snapshot.conventions(loader).runs_on_import(loader):
                    self.affect_importers(loader.path)
            is_loaded = (c for c in outer if self.snapshot.conventions(c).is_loaded_by_name(c.path))
            found += [chunk for chunk in dict.fromkeys(is_loaded) if chunk not in found]

    def finish(self) -> None:
        change = self.change
        # Once all tests run, the narrower reasons are only noise.
        for_all = {key: files for key, files in self._reasons.items() if EVERYTHING in key[0]}
        for (paths, why), files in (for_all or self._reasons).items():
            where = "all tests" if EVERYTHING in paths else f"the tests in {some(paths, 3)}"
            outcome = f", so {where} run" if paths else ""
            changed = some(list(dict.fromkeys(files)), 3)
            change.widened.append(Widening(paths, f"{changed}: {why}{outcome}."))
        change.also_affected = list(dict.fromkeys(change.also_affected))
        change.on_import = list(dict.fromkeys(change.on_import))

    def _affect(self, place: Place) -> None:
        chunks = self.chunks(place.path)
        if not chunks:
            return
        conventions = self.snapshot.conventions(chunks[0])
        if conventions.is_loaded_by_name(place.path):
            self.change.also_affected += chunks
            self.check_loaders(chunks[0])
            return
        holding = [one for one in chunks if one.start_line <= place.line <= one.end_line]
        chunk = (holding or chunks[:1])[-1]
        self.change.also_affected.append(chunk)
        if chunk.kind in ("module", "class") or conventions.edits.is_in_header(chunk, place.line):
            if maker := self.snapshot.maker(chunk):
                self.change.also_affected.append(maker)
            else:
                self.affect_importers(place.path)


def is_among_tests(path: str) -> bool:
    return not _TEST_FOLDERS.isdisjoint(path.split("/")[:-1])
