from __future__ import annotations
def for_call(frame, written, arguments, reach, outcome, flow):
    return outcome
def for_attribute(frame, node, which):
    return ()
