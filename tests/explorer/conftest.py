import pytest

from tests.explorer.serving import FILES, Server
from tests.query.support import commit, write


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """It starts with no index. A test that edits its workspace does so through `edit`."""
    root = write(tmp_path_factory.mktemp("explored"), FILES)
    commit(root)
    started = Server(root, "--no-browser")
    try:
        started.wait_until(lambda pulse: pulse["is_watched"])
        yield started
    finally:
        code, complaints = started.stop()
    assert (code, complaints) == (0, f"Exploring {root}. Press Ctrl-C to stop.\n")


@pytest.fixture
def edit(server):
    """Replace text in a file, until the test ends."""
    originals = {}

    def edit(path, old, new):
        text = (server.root / path).read_text(encoding="utf-8")
        assert old in text
        originals.setdefault(path, text)
        server.save(path, text.replace(old, new, 1))

    yield edit
    for path, text in originals.items():
        server.save(path, text)
