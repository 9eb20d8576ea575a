"""Tell the applications from the libraries. Only a library has a public API."""

from indexer.languages.conventions import Chunk
from indexer.paths import folders_above
from indexer.query.answers.entry_points import Project
from indexer.query.snapshot import Snapshot
from indexer.vocabulary import ProjectKind

_SERVING = """
    SELECT DISTINCT f.path FROM triggers t JOIN files f ON f.id = t.file_id
    WHERE NOT f.is_test AND t.kind IN ('route', 'command', 'task')
"""


class ProjectKinds:
    def __init__(self, snapshot: Snapshot, modules: list[Chunk], setting: ProjectKind | None):
        self._snapshot, self._setting = snapshot, setting
        self._declared: dict[tuple[str, str], Project | None] = {}  # By language and folder.
        self._by_path: dict[str, Project] = {}
        modules = [one for one in modules if snapshot.conventions(one).is_importable(one)]
        unpackaged = []
        for module in modules:
            found = (self._packaged(module, folder) for folder in folders_above(module.path))
            if project := next(filter(None, found), None):
                self._by_path[module.path] = project
            else:
                unpackaged.append(module)
        self._rest = self._unpackaged(unpackaged)
        self.all = sorted(
            {self.of(one.path) for one in modules if not one.is_test}, key=lambda one: one.path
        )

    def of(self, path: str) -> Project:
        return self._by_path.get(path, self._rest)

    def _packaged(self, module: Chunk, folder: str) -> Project | None:
        key = module.language, folder
        if key not in self._declared:
            found = (
                None if self._setting else self._snapshot.conventions(module).packaged_as(folder)
            )
            self._declared[key] = Project(folder, *found) if found else None
        return self._declared[key]

    def _unpackaged(self, modules: list[Chunk]) -> Project:
        if self._setting:
            return Project("", self._setting, "the project-kind setting says so")
        snapshot = self._snapshot
        serving = set(snapshot.column(_SERVING)) if snapshot.has_newer_tables else set()
        for one in modules:
            if one.path in serving or (snapshot.conventions(one).is_launcher(one)):
                return Project("", "application", f"it is not packaged, and {one.path} is a way in")
        own = [one for one in modules if not one.is_test] or modules
        languages = (one.language for one in own)
        first = min(languages, key=snapshot.families.position, default=snapshot.languages[0])
        return Project("", "library", snapshot.conventions_of(first).why_library)
