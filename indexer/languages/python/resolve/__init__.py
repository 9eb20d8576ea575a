"""From Facts to candidates, in layers: model, infer, frameworks, flow, sites.

Invariants: nothing here sees SQL or the disk. Another file is read only through `World` or a
channel, which record the read. An answer does not depend on the order of questions.
"""
