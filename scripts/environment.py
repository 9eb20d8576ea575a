"""Make the project's virtual environment on first use. Needs only the standard library."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
FOLDER = PROJECT / ".venv"
PROGRAMS = FOLDER / ("Scripts" if os.name == "nt" else "bin")


def prepare(*, dev: bool) -> Path:
    """Install the project, again if its dependencies changed, and return its Python."""
    wanted = hashlib.sha256((PROJECT / "pyproject.toml").read_bytes() + bytes(PROJECT)).hexdigest()
    target = f"{PROJECT}[dev]" if dev else str(PROJECT)
    install(FOLDER, ["-e", target], "installed-dev" if dev else "installed", wanted)
    return PROGRAMS / "python"


def install(folder: Path, requirements: list[str], stamp_name: str, wanted: str) -> None:
    """Install into a virtual environment, unless its stamp holds what is wanted."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("indexer needs Python 3.11 or later. Run this script with a newer Python.")
    python, stamp = str(folder / PROGRAMS.name / "python"), folder / stamp_name
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {folder} ...", file=sys.stderr)
    for command in (
        [sys.executable, "-m", "venv", str(folder)],
        [python, "-m", "pip", "install", "-q", "--disable-pip-version-check", *requirements],
    ):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            sys.exit(f"Set-up failed at: {' '.join(command)}\nMend the error above and try again.")
    stamp.write_text(wanted)
