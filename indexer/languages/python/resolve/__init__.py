"""From Facts to candidates.

Invariants: nothing here sees SQL or the disk. Another file is read only through `world`, which
records the read. An answer does not depend on the order of questions (`memo`).

The modules that evaluate expressions call each other as freely as Python's own semantics do.
"""
