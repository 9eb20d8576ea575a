"""The benchmark and the soak, which scripts/benchmark.py and scripts/soak.py start."""
