"""The tests that pytest and unittest collect, worked out without importing anything."""
