"""The state of an index: what it holds, what it lacks, and who keeps it current."""

from dataclasses import dataclass, field

from indexer.api.access import Access
from indexer.daemon import DaemonStatus, daemon_status
from indexer.errors import IndexerError
from indexer.languages import languages
from indexer.languages.interface import Environment
from indexer.query.answers import Answer
from indexer.query.answers.counts import Coverage
from indexer.query.completeness import conclude
from indexer.query.coverage.summary import summary_of
from indexer.query.snapshot import Snapshot
from indexer.store.files import load_properties
from indexer.vocabulary import FileStatus
from indexer.workspace import Scanner
from indexer.workspace.omissions import idle_settings


@dataclass(frozen=True)
class Problem:
    """A file that was skipped or only partly parsed."""

    path: str
    status: FileStatus
    why: str


@dataclass(frozen=True)
class Status(Answer):
    root: str | None
    database: str
    is_current: bool
    updated_at: str | None  # None until the first build has finished.
    files: dict[FileStatus, int]
    definitions: int
    call_sites: int
    daemon: DaemonStatus | None
    pending: tuple[str, ...]  # The files that differ from the index.
    problems: tuple[Problem, ...]
    environment: str | None = None  # The folder from which dependencies are read.
    not_installed: tuple[str, ...] = ()  # The third-party packages that it lacks.
    coverage: Coverage | None = None
    languages: dict[str, int] = field(default_factory=dict)  # How many files each has.
    build_file: str | None = None  # The `compile_commands.json` that is in use.


def status_of(access: Access) -> Status:
    from indexer.sync import environment_of, pending
    from indexer.sync.builds import remembered_build_file

    with access.read(as_is=True) as snapshot:
        properties = load_properties(snapshot.connection)
        behind, git_failure = None, properties.get("git_failure")
        environment, lacking = None, []
        if snapshot.root is not None and not access.is_old():
            try:
                scan = Scanner(snapshot.root, access.database).scan()
                behind, git_failure = (
                    pending(snapshot.root, access.database, scan),
                    scan.git_failure,
                )
                environment = environment_of(snapshot.root, scan, properties)
                lacking = _not_installed(snapshot, environment)
                for notice in idle_settings(snapshot.root, scan.settings):
                    snapshot.remark(notice)
            except IndexerError as error:
                snapshot.notice(str(error))
        if git_failure:
            snapshot.notice(git_failure)
        updated_at = properties.get("updated_at")
        is_current = updated_at is not None and behind == []
        problems = snapshot.rows(
            "SELECT path, status, coalesce(detail, '') FROM files"
            " WHERE status IN ('partial', 'skipped') ORDER BY status, path"
        )
        # Those of the main language come first, and alone make the status incomplete.
        others = {
            path
            for path, _, _ in problems
            if snapshot.language_at(path) not in snapshot.families.main
        }
        problems.sort(key=lambda row: row[0] in others)
        build = remembered_build_file(properties)
        status = Status(
            root=None if snapshot.root is None else str(snapshot.root),
            database=str(access.database),
            is_current=is_current,
            updated_at=updated_at,
            files=dict(snapshot.rows("SELECT status, count(*) FROM files GROUP BY 1")),
            definitions=snapshot.value("SELECT count(*) FROM chunks WHERE kind != 'module'"),
            call_sites=snapshot.value("SELECT count(*) FROM call_sites"),
            daemon=daemon_status(access.database),
            pending=tuple(behind or ()),
            problems=tuple(Problem(*row) for row in problems),
            environment=environment.folder if environment else None,
            not_installed=tuple(lacking),
            languages=dict(snapshot.rows("SELECT language, count(*) FROM files GROUP BY 1")),
            build_file=build.path if build.path and not build.notice else None,
            coverage=summary_of(snapshot),
            complete=is_current and len(problems) == len(others),
        )
        return conclude(snapshot, status)


def _not_installed(snapshot: Snapshot, environment: Environment | None) -> list[str]:
    conventions = (snapshot.conventions_of(language.name) for language in languages())
    imported = {name for one in conventions for name in one.third_party_imports()}
    return sorted(name for name in imported if not (environment and environment.locate(name)))
