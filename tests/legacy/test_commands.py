"""`indexer migrate` and `indexer compare`, on the three real samples and their workspace."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from indexer.cli import cli

DATA = Path(__file__).parents[1] / "data"
SAMPLES = {
    name: DATA / "legacy" / f"{name}_call_graph.json"
    for name in ("bare", "qualified", "multigraph")
}
CALL_EDGES = {"bare": 68, "qualified": 68, "multigraph": 122}
SYMBOL = "ExceptionExtractor.extract"
REAL_CALLERS = {
    "scan_exceptions",
    "count_exceptions",
    "UniqueExceptionExtractor.extract",
    "test_finds_raise",
    "test_ignores_other_lines",
    "test_two_sources",
}
THROUGH_THE_BASE = {"scan_with", "BaseExtractor.extract_many", "BaseExtractor.run_once"}
OLD_CALLERS = (
    f"""SELECT caller FROM call_edges WHERE callee = '{SYMBOL}' AND reason = 'bare_name'"""
)


@pytest.fixture
def empty(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture
def project(empty):
    return shutil.copytree(DATA / "legacy" / "workspace", empty, dirs_exist_ok=True)


def indexer(*arguments, exit_code=0):
    result = CliRunner().invoke(cli, [str(argument) for argument in arguments])
    assert result.exit_code == exit_code, result.output
    return result.output if exit_code else result.stdout


def answer(*arguments):
    return json.loads(indexer(*arguments, "--json"))


def column(query, database=".indexer/index.db"):
    with closing(sqlite3.connect(database)) as connection:
        return [row[0] for row in connection.execute(query)]


def callers(listed):
    return {one["caller"] for one in listed}


@pytest.mark.parametrize("sample", SAMPLES)
def test_with_its_source_a_sample_is_resolved_afresh(project, sample):
    before = SAMPLES[sample].read_bytes()
    report = answer("migrate", SAMPLES[sample])
    assert report["format"] == f"{sample} JSON"
    assert report["call_edges"] == report["resolved_afresh"] == CALL_EDGES[sample]
    assert column("SELECT count(*) FROM imported_edges") == [CALL_EDGES[sample]]
    assert column(OLD_CALLERS) == []
    assert SAMPLES[sample].read_bytes() == before


@pytest.mark.parametrize("sample", SAMPLES)
def test_without_its_source_a_sample_still_answers_even_after_a_rebuild(empty, sample):
    report = answer("migrate", SAMPLES[sample])
    assert report["call_edges"] == report["kept"] == CALL_EDGES[sample]
    (empty / "new.py").write_text("print()\n")
    for command in "update", "rebuild":
        indexer(command)
        assert "test_finds_raise" in indexer("callers", SYMBOL)
        assert SYMBOL in indexer("callees", "scan_exceptions")
        assert column("SELECT count(*) FROM imported_edges") == [CALL_EDGES[sample]]


def test_an_overview_of_an_old_index_says_that_it_knows_no_imports(empty):
    assert "An old index holds no imports" in indexer("overview", "--db", SAMPLES["bare"])


def test_old_calls_lead_into_present_source_until_their_own_returns(project, tmp_path):
    test_file = project / "tests" / "test_exceptions.py"
    away = test_file.rename(tmp_path / "away.py")
    report = answer("migrate", SAMPLES["qualified"])
    assert (report["kept"], report["resolved_afresh"], report["files_without_source"]) == (8, 60, 1)
    indexer("rebuild")
    assert set(column(OLD_CALLERS)) == {name for name in REAL_CALLERS if name.startswith("test")}
    assert column("PRAGMA foreign_key_check") == []
    away.rename(test_file)
    indexer("update")
    assert column(OLD_CALLERS) == []


@pytest.mark.parametrize("command", ["update", "rebuild"])
@pytest.mark.parametrize("text", ["", None], ids=["emptied", "deleted"])
def test_old_calls_lead_again_to_a_definition_that_comes_back(project, command, text):
    (project / "tests" / "test_exceptions.py").unlink()
    indexer("migrate", SAMPLES["qualified"])
    before = column(OLD_CALLERS)
    callee = project / "scanner" / "extractors" / "exceptions.py"
    source = callee.read_text()
    callee.unlink() if text is None else callee.write_text(text)
    indexer(command)
    assert column(OLD_CALLERS) == []
    callee.write_text(source)
    indexer(command)
    assert sorted(column(OLD_CALLERS)) == sorted(before) != []


def test_an_old_file_that_gets_its_source_keeps_no_old_search_words(empty, tmp_path):
    source = "first = lambda: print()\n"
    (empty / "a.py").write_text(source)
    indexer("rebuild")
    words = column("SELECT name FROM chunk_search")
    indexer("migrate", "--downgrade", tmp_path / "old.db")
    (empty / "a.py").unlink()
    indexer("migrate", tmp_path / "old.db")
    (empty / "a.py").write_text(source)
    indexer("update")
    assert column("SELECT name FROM chunk_search") == words


def test_the_report_accounts_for_what_it_could_not_convert(project, tmp_path):
    graph = json.loads(SAMPLES["bare"].read_text())
    graph["edges"] += [graph["edges"][0], {"source": "a.go:1-2:function:f", "target": "g"}]
    (tmp_path / "old.json").write_text(json.dumps(graph))
    (project / "scanner" / "util.py").write_bytes(b"\0" * 100)
    lines = [
        " ".join(line.split()) for line in indexer("migrate", tmp_path / "old.json").splitlines()
    ]
    assert lines[0].endswith("(bare JSON): 70 call edges.")
    assert lines[1:] == [
        "62 resolved afresh from the source of 9 files",
        "1 merged with an edge that they repeat",
        "1 not converted: the caller is not Python",
        "6 not converted: the caller's source is skipped: see `indexer status`",
        "Left out 24 other edges, such as imports.",
    ]


def test_an_import_replaces_the_last_and_can_be_forgotten(empty):
    assert "If they are elsewhere" in indexer("migrate", SAMPLES["multigraph"])
    assert "replaces an earlier import of 122 edges" in indexer("migrate", SAMPLES["bare"])
    assert len(column(OLD_CALLERS)) == 22
    assert answer("migrate", "--forget") == {"forgotten": 68}
    for table in "files", "chunks", "chunk_search", "call_sites", "resolutions", "imported_edges":
        assert column(f"SELECT count(*) FROM {table}") == [0]


def test_repairing_a_damaged_index_keeps_the_imported_data(project):
    (project / "tests" / "test_exceptions.py").unlink()
    indexer("migrate", SAMPLES["bare"])
    before = column("SELECT count(*) FROM imported_edges"), sorted(column(OLD_CALLERS))
    column("DROP TABLE reads")
    indexer("rebuild")
    assert (column("SELECT count(*) FROM imported_edges"), sorted(column(OLD_CALLERS))) == before
    assert column("SELECT path FROM files WHERE status = 'legacy'") == ["tests/test_exceptions.py"]


def test_a_bad_file_changes_nothing(project, tmp_path):
    (tmp_path / "cut.json").write_bytes(SAMPLES["bare"].read_bytes()[:5000])
    assert "cut short" in indexer("migrate", tmp_path / "cut.json", exit_code=1)
    assert "no index" in indexer("migrate", exit_code=1)
    assert "no index" in indexer("compare", exit_code=1)
    assert "only one" in indexer("migrate", SAMPLES["bare"], "--forget", exit_code=2)
    assert not (project / ".indexer").exists()


def test_the_workspaces_own_index_is_upgraded_after_a_backup(project):
    (project / ".indexer").mkdir()
    own = shutil.copyfile(DATA / "revisions" / "0001.db", project / ".indexer" / "index.db")
    [edges] = column("SELECT count(*) FROM edges")
    assert "is the index itself" in indexer("migrate", own, exit_code=1)
    report = answer("migrate")
    assert report["call_edges"] == report["resolved_afresh"] == edges
    assert column("SELECT count(*) FROM edges", report["backup"]) == [edges]
    assert column("SELECT DISTINCT status FROM files") == ["indexed"]
    assert "already has the current schema" in indexer("migrate")


def test_an_upgrade_from_0002_is_reported_as_one(project):
    (project / ".indexer").mkdir()
    shutil.copyfile(DATA / "revisions" / "0002.db", project / ".indexer" / "index.db")
    assert "from schema 0002 to" in indexer("migrate")
    assert answer("migrate")["upgraded_from"] is None


def test_any_index_has_a_bare_name_form_that_migrates_back(project, tmp_path):
    indexer("rebuild")
    bare = tmp_path / "bare.db"
    written = answer("migrate", "--downgrade", bare)
    assert [written["edges"]] == column("SELECT count(*) FROM call_sites WHERE syntax = 'call'")
    assert "exists already" in indexer("migrate", "--downgrade", bare, exit_code=1)
    assert "Cannot write" in indexer("migrate", "--downgrade", "no/bare.db", exit_code=1)
    by_name, by_copy = answer("compare"), answer("compare", "--with", bare)
    assert by_name | {"baseline": str(bare)} == by_copy
    before = bare.read_bytes()
    assert "unpack_sample" in indexer("callers", SYMBOL, "--db", bare)
    assert answer("migrate", bare)["resolved_afresh"] == written["edges"]
    assert bare.read_bytes() == before


def test_compare_shows_the_false_callers_and_the_missed_one(project):
    indexer("rebuild")
    result = answer("compare", SYMBOL, "--with", SAMPLES["bare"])
    assert callers(result["agreed"]) - THROUGH_THE_BASE == REAL_CALLERS - {"count_exceptions"}
    assert callers(result["missed"]) - THROUGH_THE_BASE == {"count_exceptions"}
    assert (len(result["false"]), result["unconfirmed"], result["stale"]) == (15, [], [])
    text = " ".join(indexer("compare", SYMBOL, "--with", SAMPLES["bare"]).split())
    assert "scanner/util.py:28 unpack_sample really calls zipfile.ZipFile.extract" in text
    assert "really calls scanner/extractors/imports.py:ImportExtractor.extract" in text


@pytest.mark.parametrize(("sample", "real", "false"), [("qualified", 4, 8), ("multigraph", 5, 8)])
def test_compare_uses_what_later_formats_knew_of_a_target(project, sample, real, false):
    indexer("migrate", SAMPLES[sample])
    result = answer("compare", SYMBOL)
    assert result["baseline"] == "the imported data"
    assert (len(callers(result["agreed"]) & REAL_CALLERS), len(result["false"])) == (real, false)
    assert "UniqueExceptionExtractor.extract" in callers(result["missed"])


def test_compare_calls_a_caller_false_only_on_evidence(project):
    (project / "tests" / "test_exceptions.py").unlink()
    (project / "scanner" / "dispatch.py").write_text(
        "from scanner.extractors import ExceptionExtractor\n"
        "def scan_imports(anything):\n"
        "    anything.extract('')\n"
        "def scan_exceptions():\n"
        "    def inner():\n"
        "        ExceptionExtractor().extract('')\n"
    )
    indexer("migrate", SAMPLES["bare"])
    result = answer("compare", SYMBOL)
    assert "scan_exceptions.inner" in callers(result["agreed"])
    assert {"scan_imports", "test_finds_raise"} <= callers(result["unconfirmed"])
    assert callers(result["stale"]) == {"scan_with", "Report.list_imports", "Report.summary"}


def test_nothing_is_refuted_about_a_definition_without_source(project):
    (project / "scanner" / "extractors" / "exceptions.py").unlink()
    indexer("migrate", SAMPLES["bare"])
    result = answer("compare", SYMBOL)
    assert (len(result["unconfirmed"]), result["false"]) == (22, [])


def test_the_summary_adds_up_the_comparisons(project):
    indexer("rebuild")
    summary = answer("compare")
    assert summary["baseline"] == "matching by name"
    symbols = column("SELECT chunk_id FROM chunks WHERE kind NOT IN ('module', 'lambda')")
    each = [answer("compare", symbol, "--no-update") for symbol in symbols]
    for verdict in "agreed", "false", "missed", "unconfirmed", "stale":
        assert summary[verdict] == sum(len(one[verdict]) for one in each)
    assert f"{summary['worst'][0]['false']} false" in indexer("compare")
    assert summary["worst"][0]["symbol"].endswith(".extract")


def test_the_documented_join_finds_old_edges_that_resolution_rejects(project):
    indexer("migrate", SAMPLES["bare"])
    manual = (DATA.parents[1] / "docs" / "migration.md").read_text()
    query = manual.split("```sql\n")[1].split("```")[0]
    assert len(column(query)) == 15
