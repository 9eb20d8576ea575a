import gc
from contextlib import closing

import pytest

from tests.sync.support import Workspace

# Most objects are modules and tests, which stay. Searching them for cycles is wasted time.
gc.set_threshold(50_000)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """xdist steals from the end of a worker's queue, so the tests at its head share one browser."""
    items.sort(key=lambda item: item.path.parent.name != "explorer")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture
def workspace(tmp_path):
    """An empty workspace with an engine of its own."""
    with closing(Workspace(tmp_path / "workspace")) as made:
        yield made


@pytest.fixture(autouse=True)
def no_debugging(monkeypatch):
    """The tests check what users see, whatever the developer's shell sets."""
    for name in "INDEXER_DEBUG", "VIRTUAL_ENV", "CONDA_PREFIX":
        monkeypatch.delenv(name, raising=False)
