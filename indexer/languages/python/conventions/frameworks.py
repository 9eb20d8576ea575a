"""Which frameworks a question consults. Importing this imports the resolver, which takes time."""

from indexer.incremental.channels import encode_item
from indexer.languages.conventions import IndexView
from indexer.languages.python.resolve.frameworks import known
from indexer.languages.python.resolve.frameworks.interface import Framework
from indexer.languages.python.resolve.model.channels import FRAMEWORKS


def used_in(index: IndexView) -> list[Framework]:
    contributed = index.contributed(FRAMEWORKS.at("").text)
    # An imported index has no contributions, but a path alone can show that a framework is used.
    paths, by_path = index.paths(), having(list(known().values()), "is_used_by")
    return [
        framework
        for name, framework in known().items()
        if encode_item(name) in contributed
        or (framework in by_path and any(framework.is_used_by(one, frozenset()) for one in paths))
    ]


def having(frameworks: list[Framework], *hooks: str) -> list[Framework]:
    """Those that override any of the hooks."""
    return [
        one
        for one in frameworks
        if any(getattr(type(one), hook) is not getattr(Framework, hook) for hook in hooks)
    ]


def name_in_test_id(path: str, test_id: str) -> str | None:
    """Every framework is asked: to write an id of its kind is to use it."""
    names = (framework.name_in_test_id(path, test_id) for framework in known().values())
    return next(filter(None, names), None)
