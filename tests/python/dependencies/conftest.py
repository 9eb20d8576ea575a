from textwrap import dedent

import pytest

SITE = "lib/python3.12/site-packages"


@pytest.fixture
def install(workspace):
    """Write modules into an environment, which is the workspace's `.venv` unless one is named."""

    def write(files, folder=None, site=SITE):
        folder = folder or workspace.root / ".venv"
        (folder / site).mkdir(parents=True, exist_ok=True)
        (folder / "pyvenv.cfg").write_text("home = /nowhere\n")
        for path, text in files.items():
            (folder / site / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / site / path).write_text(dedent(text))
        return folder / site

    return write
