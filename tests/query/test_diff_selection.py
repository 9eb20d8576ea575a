"""Which tests each kind of edit selects. One repository serves all cases, and is put back."""

import hashlib

import pytest

from indexer import Index, IndexerError
from tests.query.support import commit, git, write

FILES = {
    "pyproject.toml": """
        [tool.ruff]
        line-length = 100
        [tool.indexer]
        exclude = ["vendor/"]
        [tool.indexer.affects]
        "schemas/" = ["tests/test_other.py"]
        "*.psd" = []
        "*.typo" = ["tests/nowhere"]
    """,
    ".gitignore": "*.log\n",
    "README.md": "Shop\n",
    "docs/guide.md": "Guide\n",
    "docs/usage.md": "Usage\n",
    "docs/conf.py": "project = 'shop'\n",
    "requirements.txt": "flask==3.0\n",
    "vendor/lib.py": "def f(): ...\n",
    "shop/__init__.py": "",
    "shop/rates.py": """
        import os
        from shop.money import cents
        TAX = 20
        PATTERN = "a+"
        UNREAD = 1
        def gross(net): return cents(net + TAX)
        def label(): return os.sep
        def spare(): ...
        class Plain:
            size = 1
            def grow(self): ...
    """,
    "shop/money.py": "def cents(amount): ...\ndef euros(amount): ...\n",
    "shop/prices.py": """
        import re
        from shop.rates import PATTERN, TAX, gross
        DOUBLE = TAX * 2
        MATCHER = re.compile(PATTERN)
        def doubled(): return DOUBLE
        def title(): ...
    """,
    "shop/config.py": "DEBUG = False\ndef is_debug(): return DEBUG\n",
    "shop/app.py": """
        import flask, pathlib
        from shop import config
        def create(): flask.Flask("shop").config.from_object(config)
        def page(): return flask.render_template("page.html")
        def table(): return pathlib.Path("shop/table.json").read_text()
        def sample(name): return (pathlib.Path("samples") / name).read_text()
        def field(row): return row["assets"]
        def paid(): return flask.render_template("mail/paid.txt")
        def mail(kind): return send(f"mail/{kind}.txt")
    """,
    "shop/models.py": """
        import flask, orm
        pages = [flask.render_template("about.html")]
        pages += []
        class Item(orm.Model):
            class Meta:
                ordering = ["name"]
    """,
    "shop/site.py": "INSTALLED_APPS = []\nUSE_TZ = True\n",
    "shop/plugin.py": "def load(): ...\n",
    "shop/table.json": "{}\n",
    "shop/samples/one.csv": "1\n",
    "shop/assets/logo.png": "logo\n",
    "shop/templates/base.html": "<p>\n",
    "shop/templates/page.html": "{% extends 'base.html' %}\n",
    "shop/templates/404.html": "<p>\n",
    "shop/templates/about.html": "<p>\n",
    "shop/templates/mail/paid.txt": "Paid\n",
    "setup.cfg": "[flake8]\nmax-line-length = 100\n",
    "tests/test_rates.py": """
        from unittest import mock
        from shop import rates
        def test_gross(): rates.gross(1)
        def test_value(): list(map(str, [rates.label]))
        def test_patch():
            with mock.patch("shop.rates.spare"): ...
        def test_plain(): rates.Plain()
    """,
    "tests/test_prices.py": """
        from shop import prices
        def test_doubled(): prices.doubled()
        def test_title(): prices.title()
    """,
    "tests/test_app.py": """
        from shop import app
        def test_create(): app.create()
        def test_page(): app.page()
        def test_table(): app.table()
        def test_sample(): app.sample("")
        def test_field(): app.field({})
        def test_mail(): app.mail(input())
    """,
    "tests/test_other.py": "def test_usage(): open('docs/usage.md')\n",
    "tests/db/conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef clean(): ...\n",
    "tests/db/test_models.py": "import shop.models\ndef test_models(): ...\n",
    "tests/db/dump.sql": "SELECT 1;\n",
}
PRICES = "doubled title"
RATES = f"gross value patch plain {PRICES}"
ALL = f"{RATES} create page table sample field mail usage models"
NEW, GONE = "", None


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("diffs"), FILES)
    commit(root)
    return Index(root)


@pytest.fixture
def diff(repository):
    originals = {}

    def edited(path, old, new):
        file = repository.root / path
        text = originals[file] = file.read_text() if file.exists() else None
        if new is GONE:
            file.unlink()
        else:
            assert text is None or old in text
            write(repository.root, {path: text.replace(old, new, 1) if text else new})
        return repository.diff_impact(limit=None)

    yield edited
    for file, text in originals.items():
        file.unlink() if text is None else file.write_text(text)


def selected(answer):
    return {test.rpartition("::test_")[2] for test in answer.affected_tests}


@pytest.mark.parametrize(
    ("path", "old", "new", "tests"),
    [
        ("rates", "TAX = 20", "TAX = 21", "gross doubled"),
        ("rates", "TAX = 20", "TAX = None", RATES),  # `TAX * 2` fails.
        ("rates", '"a+"', '"a("', PRICES),  # `re.compile` fails.
        ("rates", "UNREAD = 1", "UNREAD = 2", RATES),
        ("rates", "import cents", "import cents, euros", ""),
        ("rates", "import cents", "import cents, pounds", RATES),
        ("rates", "import cents", "import euros as cents", "gross"),
        ("rates", "import os\n", "", "value"),
        ("rates", "def label()", "def caption()", "value"),
        ("rates", "def spare(): ...\n", "", "patch"),
        ("rates", "def gross", "def total", f"gross {PRICES}"),
        ("rates", "size = 1", "size = 2", "plain"),
        ("money", "def euros", "from shop.rates import TAX\ndef euros", RATES),
        ("money", "", GONE, RATES),
        ("config", "False", "True", "create"),
        ("config", "def is_debug", "def _is_debug", "create"),
        ("models", '"name"', '"nmae"', "models"),
        ("site", "True", "False", ALL),
        ("plugin", "", GONE, ALL),
        ("__init__", "", GONE, ALL.replace("usage", "")),
    ],
)
def test_an_edit_to_source(diff, path, old, new, tests):
    assert selected(diff(f"shop/{path}.py", old, new)) == set(tests.split())


@pytest.mark.parametrize(
    ("path", "old", "new", "tests", "why"),
    [
        ("tests/db/conftest.py", "autouse=True", "", "models", "on import"),
        ("tests/db/conftest.py", "", GONE, "models", "on import"),
        ("shop/table.json", "{}", "[]", "table", "may be read at shop/app.py:5"),
        ("shop/samples/two.csv", NEW, "2", "sample", "may be read at shop/app.py:6"),
        ("shop/assets/logo.png", "", GONE, ALL, "no code names it"),
        ("tests/db/dump.sql", "1", "2", "models", "so the tests in tests/db run"),
        ("shop/templates/base.html", "<p>", "<p>\n\n", "page", ""),
        ("shop/templates/404.html", "<p>", "<b>", ALL, "nothing is seen to render it"),
        ("shop/templates/base.html", "", GONE, ALL, "deleted template"),
        ("shop/templates/about.html", "<p>", "<b>", "models", "on import"),
        ("shop/templates/mail/paid.txt", "Paid", "Due", "mail", "computed name"),
        ("setup.cfg", "100", "88", "", ""),
        ("setup.cfg", "flake8", "tool:pytest", ALL, "how tests run"),
        ("shop/locale/de.po", NEW, "#", ALL, "translated"),
        ("requirements.txt", "3.0", "3.1", ALL, "what is installed"),
        (".env", NEW, "A=1", ALL, "how tests run"),
        ("pyproject.toml", "100", "88", "", ""),
        ("vendor/lib.py", "...", "1", ALL, "not indexed"),
        ("docs/guide.md", "Guide", "Tour", "", ""),
        ("docs/conf.py", "shop", "store", "", ""),
        ("docs/usage.md", "Usage", "Use", "usage", "named at tests/test_other.py:1"),
        ("selected.txt", NEW, "tests", "", ""),
        ("shop/run.log", NEW, "ran", "", ""),
        ("schemas/v1/item.json", NEW, "{}", "usage", "'schemas/'"),
        ("shop/logo.psd", NEW, "logo", "", ""),
    ],
)
def test_an_edit_to_another_file(diff, path, old, new, tests, why):
    answer = diff(path, old, new)
    assert selected(answer) == set(tests.split())
    reasons = " ".join(one.why for one in answer.widened)
    assert why in reasons if why else not reasons


def test_a_listed_path_must_exist(diff):
    with pytest.raises(IndexerError, match=r"'tests/nowhere' for '\*\.typo'"):
        diff("a.typo", NEW, "a")


def test_what_git_stores_in_another_form_is_no_change(tmp_path):
    digest = hashlib.sha256(b"big").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 3\n"
    commit(write(tmp_path, {"data/big.bin": pointer, "data/rows.csv": "1\n2\n"}))
    (tmp_path / "data/big.bin").write_bytes(b"big")
    (tmp_path / "data/rows.csv").write_bytes(b"1\r\n2\r\n")
    index = Index(tmp_path, database=tmp_path / "data/index.db")
    assert index.diff_impact().widened == ()
    git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    write(tmp_path, {"test_a.py": "def test_a(): ..."})
    assert "lib: a submodule" in index.diff_impact().widened[0].why


def test_a_doctest_file_runs_when_it_or_a_name_in_it_changes(tmp_path):
    files = {"lib.py": "def old(): ...", "test_lib.txt": ">>> import lib\n>>> lib.old()\n"}
    commit(write(tmp_path, files))
    for edit in {"lib.py": "def new(): ..."}, files | {"test_lib.txt": ">>> 1\n"}:
        assert Index(write(tmp_path, edit)).diff_impact().selection == ("test_lib.txt",)


def test_django_may_import_a_module_that_one_function_imports_too(tmp_path):
    files = {
        "app/__init__.py": "",
        "app/urls.py": "import django.urls\nurlpatterns = []\n",
        "app/sitemap.py": "def build(): import app.urls\n",
        "test_pages.py": "def test_home(client): ...\n",
    }
    commit(write(tmp_path, files))
    write(tmp_path, {"app/urls.py": files["app/urls.py"] + "urlpatterns += broken()\n"})
    assert Index(tmp_path).diff_impact().affected_tests == ("test_pages.py::test_home",)
