#!/usr/bin/env python3
"""Run the tests, installing what they need first. Arguments go to pytest."""

import subprocess
import sys

from environment import PROJECT, prepare

if __name__ == "__main__":
    command = [str(prepare(dev=True)), "-m", "pytest", "-q", "-n", "auto", *sys.argv[1:]]
    sys.exit(subprocess.run(command, cwd=PROJECT).returncode)
