import pytest

from indexer.errors import IndexerError
from indexer.workspace import Settings, load_settings


def test_every_setting_is_read(tree):
    tree.settings(
        'include = ["gen"]\nexclude = ["./old"]\n'
        'import-roots = ["./lib/", "."]\nentry-points = ["*.main"]'
    )
    assert load_settings(tree.root) == Settings(("gen",), ("/old",), ("lib", ""), ("*.main",))


@pytest.mark.parametrize("text", [None, "", "tool = 1", "[broken", '[project]\nname = "indexer"'])
def test_a_project_without_our_table_has_the_defaults(tree, text):
    if text is not None:
        tree.write("pyproject.toml", text)
    assert tree.scan().settings == Settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('exclude = "old"', "exclude must be a list of strings"),
        ("include = [1]", "include must be a list of strings"),
        ('import_roots = ["a"]', "no setting 'import_roots', only .*import-roots"),
        ('import-roots = ["../a"]', "not a relative path inside"),
        ('import-roots = ["/a"]', "not a relative path inside"),
        ('exclude = ["[a"]', "no .gitignore pattern"),
        ('affects = ["a"]', "affects must be a table"),
        ('affects = {a = "tests"}', "'a' must be a quoted pattern with a list of paths"),
        ('affects = {a = ["../tests"]}', "not the relative path"),
        ('affects = {a = ["tests/*.py"]}', "not the relative path"),
        ('affects = {"!a" = []}', "cannot negate"),
        ('affects = {"[a" = []}', "no .gitignore pattern"),
        ("exclude = [", "not valid TOML"),
    ],
)
def test_bad_settings_name_the_file_and_the_fault(tree, text, message):
    tree.settings(text)
    with pytest.raises(IndexerError, match=f"pyproject.toml.*{message}"):
        load_settings(tree.root)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "a.py vendor/v.py vendor/ours/o.py"),
        ('exclude = ["vendor", "a.py"]', ""),
        ('exclude = ["*.py", "!a.py"]', "a.py"),
        ('exclude = ["vendor"]\ninclude = ["vendor/ours"]', "a.py vendor/ours/o.py"),
        ('exclude = ["vendor", "junk"]\ninclude = ["out"]', "a.py out/gen/g_pb2.py"),
        ('exclude = ["vendor"]\ninclude = ["out/gen/*.py"]', "a.py out/gen/g_pb2.py"),
        ('exclude = ["vendor"]\ninclude = ["*_pb2.py"]', "a.py a_pb2.py"),
        ('exclude = ["vendor"]\ninclude = ["out/**/*_pb2.py"]', "a.py out/gen/g_pb2.py"),
        ('exclude = ["vendor"]\ninclude = ["sub"]', "a.py sub/s.py sub/lib/l.py"),
        ('exclude = ["vendor"]\ninclude = ["sub/lib"]', "a.py sub/lib/l.py"),
        ('exclude = ["vendor"]\ninclude = ["vendor"]', "a.py"),
    ],
)
def test_include_and_exclude(tree, text, expected):
    tree.write(".gitignore", "out/\n*_pb2.py\n")
    tree.touch("a.py", "a_pb2.py", "vendor/v.py", "vendor/ours/o.py")
    tree.touch("out/gen/g_pb2.py", "out/junk/j.py", "out/env/pyvenv.cfg", "out/env/e.py")
    tree.touch("sub/.git", "sub/s.py", "sub/lib/l.py")
    tree.settings(text)
    assert tree.files() == set(expected.split())


@pytest.mark.parametrize(
    "text",
    [
        '[tool.setuptools]\npackage-dir = {"" = "lib"}',
        '[tool.setuptools.packages.find]\nwhere = ["lib", "../../outside", 3]',
        '[tool.poetry]\npackages = [{include = "a", from = "lib"}, {include = "b"}]',
        '[tool.hatch.build.targets.wheel]\npackages = ["lib/a"]',
        '[tool.maturin]\npython-source = "lib"',
        '[tool.pytest.ini_options]\npythonpath = "./lib"',
    ],
)
def test_projects_declare_import_roots(tree, text):
    tree.settings('import-roots = ["z"]')
    tree.write("service/pyproject.toml", text)
    assert tree.scan().import_roots == ("z", "service/lib")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_settings_in_another_encoding_are_refused(tree, encoding):
    text = '[tool.indexer]\nexclude = ["café"]'
    (tree.root / "pyproject.toml").write_bytes(text.encode(encoding))
    with pytest.raises(IndexerError, match=r"pyproject\.toml.*saved as UTF-8"):
        load_settings(tree.root)
