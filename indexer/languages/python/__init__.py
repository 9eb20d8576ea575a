"""Python: modules, stubs, scripts and notebooks, and the templates that it renders."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any

from indexer.languages.interface import MAX_FILE_BYTES, Analysis, EntryPoint, Environment, Language
from indexer.languages.python import entry_points, forms, projects, pytest_settings
from indexer.languages.python.resolve.model.rounds import PUBLICATIONS_ROUND

if TYPE_CHECKING:
    from indexer.languages.conventions import Conventions, IndexView


class Python(Language):
    name = "python"
    dialects = ("template",)
    stays_warm = True
    rounds = PUBLICATIONS_ROUND + 1
    parsers = ("tree_sitter", "tree_sitter_python")
    project_markers = frozenset({"pyproject.toml", "setup.py", "setup.cfg"})
    test_settings_files = frozenset(pytest_settings.FILES)
    environment_markers = frozenset({"pyvenv.cfg", "conda-meta"})
    environment_folders = (".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default")
    environment_variables = ("VIRTUAL_ENV", "CONDA_PREFIX")
    tool_folders = frozenset({"__pycache__", ".ipynb_checkpoints"})

    def claims(self, path: str) -> bool:
        return forms.form_of(path) is not None

    def needs_folder(self, name: str) -> bool:
        return name.endswith(forms.TEMPLATE_SUFFIXES)

    def name_at(self, path: str) -> str:
        return "template" if forms.is_template(path) else self.name

    def needs_first_line(self, path: str) -> bool:
        return forms.form_of(path) == "script"

    def accepts_first_line(self, data: bytes) -> bool:
        return forms.has_python_shebang(data)

    def import_roots(self, read: Callable[[str], bytes]) -> Iterable[str]:
        content = read("pyproject.toml")
        return projects.declared_import_roots(content) if content else ()

    def entry_points(self, read: Callable[[str], bytes]) -> Iterable[EntryPoint]:
        return entry_points.declared(read)

    def test_settings(self, read: Callable[[str], bytes | None]) -> tuple[Any, ...] | None:
        return pytest_settings.read_names(read)

    def environment(self, folder: str) -> Environment | None:
        from indexer.languages.python.environments import environment_at

        return environment_at(folder)

    def form_of(self, path: str) -> str:
        form = forms.form_of(path)
        return "" if form == "module" else str(form)  # A module's hash is that of its bytes alone.

    def size_limit(self, path: str) -> int:
        return forms.MAX_NOTEBOOK_BYTES if forms.form_of(path) == "notebook" else MAX_FILE_BYTES

    def is_test(self, path: str) -> bool:
        return forms.is_test(path)

    def fingerprint(self, paths: Collection[str], root_name: str) -> str:
        return forms.root_package(paths, root_name)

    def analysis(self) -> Analysis[Any, Any]:
        from indexer.languages.python.analysis import ANALYSIS

        return ANALYSIS

    def conventions(self, index: "IndexView") -> "Conventions":
        from indexer.languages.python.conventions import PythonConventions

        return PythonConventions(index)

    def dialect_conventions(self, dialect: str, index: "IndexView") -> "Conventions":
        from indexer.languages.python.conventions.templates import TemplateConventions

        return TemplateConventions(index)


LANGUAGE = Python()
