"""A Python workspace's call graph in SQLite."""
