import pytest

from tests.cpp.query.support import STORE
from tests.query.support import commit, indexed


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """A test that edits it must put it back, as the fixture `edit` does."""
    index = indexed(tmp_path_factory.mktemp("store"), STORE)
    commit(index.root)
    return index
