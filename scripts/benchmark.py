#!/usr/bin/env python3
"""Measure the indexer against its speed targets. `--help` says more."""

import sys

from benchmarks.speed import main

if __name__ == "__main__":
    sys.exit(main())
