"""Make a record of which tests ran which definitions from coverage.py's data, and age it.

`data` reads the file, `paths` and `contexts` match its names with the workspace's, and `recording`
credits its lines to definitions. `drift` compares a record with the source as it is now.
"""
