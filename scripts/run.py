#!/usr/bin/env python3
"""Run `indexer` from this checkout, installing it first if need be."""

import os
import subprocess
import sys

from environment import PROGRAMS, prepare

if __name__ == "__main__":
    prepare(dev=False)
    command = [str(PROGRAMS / "indexer"), *sys.argv[1:]]
    if os.name == "nt":  # There, exec returns to the shell before the program ends.
        sys.exit(subprocess.run(command).returncode)
    os.execv(command[0], command)
