"""The settings for C and C++, and `compile_commands.json`."""

import json
import os

import pytest

from indexer import Index, IndexerError
from indexer.languages.cpp import compile_commands
from indexer.sync import builds, pending
from indexer.workspace import Scanner

SOURCES = {
    "src/main.c": """
        #include <config.h>
        #if LEVEL == 3
        void start(void) {}
        #else
        void start(void) {}
        #endif
        int main(void) { start(); }
    """,
    "src/config.h": "",
    "our headers/config.h": "",
    "other/config.h": "",
}


def chosen(workspace):
    """The header that is included, and the line of the function that is called."""
    [(header,)] = workspace.rows("SELECT f.path FROM imports JOIN files f ON f.id = imported_id")
    [(chunk,)] = workspace.rows(
        "SELECT callee_chunk_id FROM call_edges WHERE confidence != 'possible'"
    )
    return header.partition("/")[0], int(chunk.split(":")[1].partition("-")[0])


def commands(top, *flags):
    entry = {"directory": f"{top}/build", "file": "../src/main.c"}
    return json.dumps([{**entry, "command": f"cc {one} -c ../src/main.c"} for one in flags])


@pytest.fixture
def settled(monkeypatch):
    monkeypatch.setattr(builds, "is_racy", lambda _: False)


@pytest.mark.parametrize(
    ("top", "flags", "expected"),
    [
        (None, ["-I'../our headers' -DLEVEL=3"], ("our headers", 3)),
        (None, ["-I /usr/include -isystem ../other -D LEVEL=3", "-DLEVEL=4"], ("other", 5)),
        ("/ci/job", ['-iquote "/ci/job/our headers" -DLEVEL=3 -ULEVEL'], ("our headers", 5)),
        ("/ci/job", ["-I/ci/job2/other -I/ci/other -DLEVEL=3", '"-DLEVEL=3" -DX'], ("src", 3)),
        ("C:/ci", [r"/IC:\ci\other /DLEVEL=3"], ("other", 3)),
    ],
)
def test_what_compile_commands_say(workspace, top, flags, expected):
    workspace.index({**SOURCES, ".gitignore": "build/"})
    assert chosen(workspace) == ("src", 5)
    workspace.write("build/compile_commands.json", commands(top or workspace.root, *flags))
    assert pending(workspace.root, workspace.database)
    assert workspace.checked_update().notices == []
    assert chosen(workspace) == expected
    assert workspace.engine.scan.projects == set()
    workspace.remove("build")
    workspace.checked_update()
    assert chosen(workspace) == ("src", 5)


def test_a_link_and_a_list_of_arguments(workspace, tmp_path):
    entry = {"directory": "/a", "file": "src/main.c", "arguments": ["cc", "-I", "our headers"]}
    (tmp_path / "made.json").write_text(json.dumps([entry]))
    before = workspace.engine.environment_stamp()
    os.symlink(tmp_path / "made.json", workspace.root / "compile_commands.json")
    workspace.index(SOURCES)
    assert chosen(workspace) == ("our headers", 5)
    assert workspace.engine.environment_stamp() != before  # That is how a daemon notices.


def test_settings_outrank_the_build(workspace):
    build = commands(workspace.root, "-I../other -DLEVEL=3")
    workspace.index({**SOURCES, "cmake-build-debug/compile_commands.json": build})
    assert chosen(workspace) == ("other", 3)
    settings = '[tool.indexer]\ninclude-paths = ["./our headers/"]\ndefines = ["LEVEL"]'
    workspace.write("pyproject.toml", settings)
    workspace.checked_update()
    assert chosen(workspace) == ("our headers", 5)


def test_it_is_parsed_only_when_its_stamp_changes(workspace, monkeypatch, settled):
    read, reads = compile_commands.read, []
    monkeypatch.setattr(compile_commands, "read", lambda *given: reads.append(1) or read(*given))
    build = commands(workspace.root, "-I../other")
    workspace.index({**SOURCES, "compile_commands.json": build})
    workspace.restart()
    workspace.index({"more.c": ""})
    assert (pending(workspace.root, workspace.database), len(reads)) == ([], 1)
    workspace.write("compile_commands.json", build + "\n")
    assert pending(workspace.root, workspace.database) == ["compile_commands.json"]
    assert workspace.update().resolved == []
    assert pending(workspace.root, workspace.database) == []


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b'[{"directory": "/a", "fi', "no list of compile commands"),
        (b'{"directory": 1}', "no list of compile commands"),
        (b'[{"directory": "\xff", "file": ""}]', "no list of compile commands"),
        (b"[" + b" " * 200 + b"]", "larger than the limit"),
    ],
)
def test_an_unusable_one_gives_a_notice(workspace, monkeypatch, content, why):
    monkeypatch.setattr(builds, "MAX_BUILD_BYTES", 100)
    [notice] = workspace.index({**SOURCES, "out/compile_commands.json": content}).notices
    assert notice.startswith("out/compile_commands.json is not used") and why in notice
    assert notice in Index(workspace.root).status().notices
    workspace.remove("out")
    assert pending(workspace.root, workspace.database) == ["out/compile_commands.json"]
    assert workspace.update().notices == []


def test_python_alone_needs_none(workspace):
    assert workspace.index({"a.py": "", "compile_commands.json": "["}).notices == []


def test_languages(workspace):
    files = ["a.c", "a.cc", "a.h", "a.hpp", "a.py", "templates/a.html"]
    workspace.index(dict.fromkeys(files, ""))
    for names, expected in [
        (["python"], ["a.py", "templates/a.html"]),
        (["c"], ["a.c", "a.h"]),
        (["cpp"], ["a.cc", "a.h", "a.hpp"]),
        (["c", "cpp", "python"], files),
    ]:
        workspace.write("pyproject.toml", f"[tool.indexer]\nlanguages = {names}")
        workspace.checked_update()
        assert [path for (path,) in workspace.rows("SELECT path FROM files ORDER BY 1")] == expected


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("languages = ['c++']", "holds 'c\\+\\+', but must list some of python, c, cpp"),
        ("languages = []", "is empty"),
        ("include-paths = ['/usr/include']", "not a relative path inside the workspace"),
        ("defines = ['-DX']", 'not "NAME" or "NAME=VALUE"'),
        ("defines = 'X'", "must be a list of strings"),
    ],
)
def test_bad_settings(workspace, setting, message):
    with pytest.raises(IndexerError, match=message):
        workspace.index({"pyproject.toml": f"[tool.indexer]\n{setting}"})


def test_build_trees_and_environments(workspace):
    kept = {"build/config.h", "_deps/ours.c"}
    fetched = "build/_deps/zlib-src/zlib.h"
    others = ["build/CMakeFiles/3.28/CompilerIdC/id.c", "env/pyvenv.cfg", "env/include/Python.h"]
    workspace.index(dict.fromkeys([*kept, fetched, *others], ""))
    assert set(workspace.engine.scan.files) == {*kept, fetched}
    workspace.index({"build/CMakeCache.txt": ""})
    assert set(workspace.engine.scan.files) == kept
    workspace.write("pyproject.toml", "[tool.indexer]\ninclude = ['build/_deps/zlib-src/']")
    assert set(Scanner(workspace.root).scan().files) == {*kept, fetched}
