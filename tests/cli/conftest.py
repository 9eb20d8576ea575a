import pytest
from click.testing import CliRunner

from indexer.cli import cli
from tests.query.conftest import shop

__all__ = ["shop"]


@pytest.fixture
def run(shop, monkeypatch):
    """Run a command in this process, from the shop unless a test moves on."""
    monkeypatch.chdir(shop.root)

    def run(*arguments, exit_code=0, **options):
        result = CliRunner().invoke(
            cli, list(map(str, arguments)), catch_exceptions=False, **options
        )
        assert result.exit_code == exit_code, result.output
        return result

    return run
