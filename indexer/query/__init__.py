"""Answer questions from an open index.

Invariants: nothing here writes to the index or brings it up to date, rows are read with plain
`sqlite3` so that a query starts quickly, and no file outside the workspace is opened.
"""
