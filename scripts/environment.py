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
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("indexer needs Python 3.11 or later. Run this script with a newer Python.")
    python = PROGRAMS / "python"
    stamp = FOLDER / ("installed-dev" if dev else "installed")
    wanted = hashlib.sha256((PROJECT / "pyproject.toml").read_bytes() + bytes(PROJECT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return python
    print(f"Installing into {FOLDER} ...", file=sys.stderr)
    target = f"{PROJECT}[dev]" if dev else str(PROJECT)
    for command in (
        [sys.executable, "-m", "venv", str(FOLDER)],
        [str(python), "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", target],
    ):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            sys.exit(f"Set-up failed at: {' '.join(command)}\nMend the error above and try again.")
    stamp.write_text(wanted)
    return python
