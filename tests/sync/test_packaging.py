"""Packaging's entry points are triggers, which follow edits of files that are not indexed."""

import pytest

TRIGGERS = """
    SELECT t.kind, t.name, c.qualified_name FROM triggers t JOIN chunks c ON c.id = t.definition_id
    ORDER BY 1, 2
"""
PYPROJECT = """
[project]
version = "1"
scripts = { kite = "kite:main", gone = "kite.cli:gone" }
[project.entry-points."sky.objects"]
box = "kite.cli:Box [extra]"
"""
DECLARATIONS = {
    "pyproject.toml": PYPROJECT,
    "poetry/pyproject.toml": """
[tool.poetry.scripts]
kite = { callable = "kite:main" }
[tool.poetry.plugins."sky.objects"]
box = "kite.cli:Box"
[tool.pdm.scripts]
run = "kite"
""",
    "setup.cfg": """
[options.entry_points]
console_scripts =
    kite = kite:main
sky.objects = box = kite.cli:Box
""",
    "setup.py": """
setup(entry_points={
    "console_scripts": ["kite=kite:main"],
    # "old = kite:main",
    "sky.objects": ["box = kite.cli:Box"],
})
""",
    "ini/setup.py": """
setup(entry_points='''
    [console_scripts]
    kite = kite:main
    [sky.objects]
    box = kite.cli:Box
''')
""",
}
BOTH = [("command", "kite", "main"), ("plugin", "sky.objects: box", "Box")]


@pytest.fixture
def kite(workspace):
    workspace.write("src/kite/__init__.py", "from kite.cli import main\n")
    workspace.write("src/kite/cli.py", "def main(): ...\nclass Box: ...\napp = Box()\n")
    return workspace


@pytest.mark.parametrize("name", DECLARATIONS)
def test_each_way_of_declaring(kite, name):
    kite.write(name.rpartition("/")[2], DECLARATIONS[name])
    kite.update()
    assert kite.rows(TRIGGERS) == BOTH


def test_edits_are_followed_and_a_new_version_resolves_nothing(kite):
    kite.write("pyproject.toml", PYPROJECT)
    kite.update()
    kite.write("pyproject.toml", PYPROJECT.replace('"1"', '"2"'))
    assert kite.update().resolved == []

    kite.write("pyproject.toml", PYPROJECT.replace("cli:Box [extra]", "cli"))
    kite.checked_update()
    assert kite.rows(TRIGGERS) == [BOTH[0], ("plugin", "sky.objects: box", "<module>")]

    kite.write("src/kite/cli.py", "def gone(): ...\ndef main(): ...\n")
    kite.checked_update()
    assert kite.rows(TRIGGERS)[0] == ("command", "gone", "gone")

    kite.write("pyproject.toml", "[project.scripts")
    kite.checked_update()
    assert kite.rows(TRIGGERS) == []
