import pytest

from indexer import Index
from tests.query.support import SHOP, indexed


@pytest.fixture(scope="session")
def shop(tmp_path_factory) -> Index:
    """An indexed workspace that no test may change."""
    return indexed(tmp_path_factory.mktemp("shop"), SHOP)
