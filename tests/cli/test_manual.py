"""The command reference agrees with `--help`, and its examples run."""

import re
import shlex
from pathlib import Path

import click
import pytest

from indexer.cli import cli

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = "".join((DOCS / name).read_text("utf-8") for name in ("commands.md", "structure.md"))
COMMANDS = cli.list_commands(click.Context(cli))
SYNOPSES = dict(re.findall(r"^indexer ([a-z-]+)(.*(?:\n +.*)*)", MANUAL.split("```")[1], re.M))
OPTION = r"--[a-z][a-z-]*"


def test_the_manual_lists_every_command():
    assert list(SYNOPSES) == COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_a_synopsis_has_the_options_and_arguments_of_the_help(run, name):
    synopsis = SYNOPSES[name]
    for group, option in re.findall(rf"^\| ([A-Z]+) \| `(?:-C, )?({OPTION})", MANUAL, re.M):
        synopsis += f" {option}" * (f"[{group}]" in synopsis)
    text = run(name, "--help").stdout
    in_help = re.findall(rf"^  (?:-\w, )?({OPTION})", text.partition("Options:")[2], re.M)
    assert set(re.findall(OPTION, synopsis)) == set(in_help) - {"--help"}
    assert text.splitlines()[0].partition("[OPTIONS]")[2] in synopsis
    assert f"indexer {name}" in text.partition("\n")[2], "The help has no example."


@pytest.mark.parametrize(
    ("command", "output"), re.findall(r"```console\n\$ indexer (.*?)\n(.*?)```", MANUAL, re.S)
)
def test_an_example_prints_what_the_manual_shows(run, command, output):
    assert run(*shlex.split(command)).stdout.strip() == output.strip()


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}

    for page in DOCS.parent / "README.md", *DOCS.glob("*.md"):
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)
