#!/usr/bin/env python3
"""Run the tests, installing what they need first. Arguments go to pytest."""

import subprocess
import sys

from environment import PROJECT, prepare

if __name__ == "__main__":
    python = str(prepare(dev=True))
    # Hundreds of tests start a process. Where Python may write no bytecode, each would compile it.
    subprocess.run([python, "-m", "compileall", "-q", "indexer", "migrations"], cwd=PROJECT)
    command = [python, "-m", "pytest", "-q", "-n", "auto", "--dist=worksteal", *sys.argv[1:]]
    sys.exit(subprocess.run(command, cwd=PROJECT).returncode)
