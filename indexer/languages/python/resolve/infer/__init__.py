"""Work out what an expression may hold, and what calling that runs.

The modules that evaluate expressions call each other as freely as Python's own semantics do.
`pyproject.toml` lists that one cycle, and the modules that lie below and above it.
"""
