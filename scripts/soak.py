#!/usr/bin/env python3
"""Edit a project at random under the daemon, and check the index. `--help` says more."""

import sys

from benchmarks.soak import main

if __name__ == "__main__":
    sys.exit(main())
