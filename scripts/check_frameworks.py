#!/usr/bin/env python3
"""Run the suites in tests/python/cases/frameworks with the real libraries, and check their marks.

The libraries are installed into .venv-frameworks on first use. PyTorch takes about 1 GB, and on
Linux several more unless pip is given its CPU build: set PIP_EXTRA_INDEX_URL to
https://download.pytorch.org/whl/cpu, or pass --without-torch.
"""

import argparse
import os
import subprocess
import sys

from environment import PROGRAMS, PROJECT, install

SUITES = PROJECT / "tests" / "python" / "cases" / "frameworks"
FOLDER = PROJECT / ".venv-frameworks"

_BASES = "bases.tsv"
# Those with members in bases.tsv are held to the release series that the table was made from.
_LIBRARIES = [
    "aiosqlite", "alembic", "blinker", "celery", "click", "django==5.2.*",
    "djangorestframework==3.18.*", "fastapi", "flask==3.1.*", "flask-login==0.6.*",
    "flask-restful==0.3.*", "flask-sqlalchemy==3.1.*", "flask-wtf==1.3.*", "httpx",
    "pydantic==2.14.*", "pydantic-settings==2.16.*", "sqlalchemy[asyncio]==2.1.*",
    "sqlmodel==0.0.53", "typer", "wtforms==3.3.*",
]  # fmt: skip
_TORCH = "torch==2.13.0"


def main() -> int:
    known = [*sorted(path.stem for path in SUITES.glob("*.txt")), _BASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SUITE", help=f"default: {', '.join(known)}")
    parser.add_argument("--python", help="an interpreter that has the libraries already")
    parser.add_argument("--without-torch", action="store_true", help="skip what needs PyTorch")
    options = parser.parse_args()
    names = options.names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no suite {unknown[0]!r}. Choose from: {', '.join(known)}")
    if options.without_torch and "torch" in names:
        print("SKIPPED torch: --without-torch was given", flush=True)
    suites = [n for n in names if n != _BASES and not (options.without_torch and n == "torch")]
    needs_torch = not options.without_torch and not {"torch", _BASES}.isdisjoint(names)
    python = os.path.abspath(options.python) if options.python else _prepare(needs_torch)
    if not os.path.isfile(python):
        parser.error(f"{python} does not exist. Give --python the path of an interpreter.")
    commands = [[sys.executable, "-m", "tests.python.resolve.runs", python, *suites]]
    if _BASES in names:
        without = ["--without-torch"] * options.without_torch
        commands.append([python, "scripts/generate_bases.py", "--check", *without])
    codes = [subprocess.run(command, cwd=PROJECT).returncode for command in commands]
    return int(any(codes))


def _prepare(needs_torch: bool) -> str:
    install(FOLDER, _LIBRARIES, "installed", " ".join(_LIBRARIES))
    if needs_torch:
        install(FOLDER, [_TORCH], "installed-torch", _TORCH)
    return str(FOLDER / PROGRAMS.name / "python")


if __name__ == "__main__":
    sys.exit(main())
