"""The released projects on which speed and accuracy are measured."""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

CORPUS = Path.home() / ".cache" / "indexer-corpus"
DJANGO, EARLIER_DJANGO = "django-5.2.7", "django-5.2"


def source_tree(project: str) -> Path:
    """Return the unpacked source distribution of `name-version`, downloading it on first use."""
    tree = CORPUS / project
    if not tree.exists():
        name, version = project.rsplit("-", 1)
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        _unpack([*pip, "--no-binary", name, f"{name}=={version}"], tree)
    return tree


def package_tree(registry: str, name: str, version: str) -> Path:
    """The same for a package of "pypi" or "npm" that holds native code. None of it is run.

    pip would run its `setup.py`, which may look for a compiler or start one.
    """
    tree = CORPUS / f"{registry}-{name}-{version}"
    if not tree.exists():
        unearth = [sys.executable, "-m", "unearth", "--no-binary", "--download", "."]
        npm = ["npm", "pack", "--silent", "--ignore-scripts", f"{name}@{version}"]
        _unpack(npm if registry == "npm" else [*unearth, f"{name}=={version}"], tree)
    return tree


def _unpack(download: list[str], tree: Path) -> None:
    """Run a command that saves an archive in its folder, and make `tree` of that."""
    CORPUS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CORPUS) as folder:
        if subprocess.run(download, cwd=folder, stdout=sys.stderr).returncode:
            raise RuntimeError(f"Could not download {tree.name}")
        with tarfile.open(next(Path(folder).glob("*gz"))) as archive:
            archive.extractall(folder, filter="data")
        next(path for path in Path(folder).iterdir() if path.is_dir()).rename(tree)


def set_environment(tree: Path, requirements: list[str]) -> None:
    """Have these installed in the tree's `.venv`. With none, move that out of the tree."""
    environment, parked = tree / ".venv", tree.with_name(f"{tree.name}.venv")
    if environment.exists():
        environment.rename(parked)
    if not requirements:
        return
    if parked.exists():
        parked.rename(environment)
    pins, stamp = "\n".join(requirements), environment / "requirements.txt"
    if not stamp.exists() or stamp.read_text() != pins:
        make = [sys.executable, "-m", "venv", "--clear", "--without-pip", str(environment)]
        pip = [sys.executable, "-m", "pip", "--python", str(environment), "install", "--quiet"]
        flags = ["--no-deps", "--no-compile", "--only-binary", ":all:"]
        for command in make, [*pip, *flags, *requirements]:
            subprocess.run(command, check=True, stdout=sys.stderr)
        stamp.write_text(pins)
