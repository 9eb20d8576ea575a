from contextlib import closing

import pytest

from tests.sync.support import Workspace


@pytest.fixture
def workspace(tmp_path):
    """An empty workspace with an engine of its own."""
    with closing(Workspace(tmp_path / "workspace")) as made:
        yield made
