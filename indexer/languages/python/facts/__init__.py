"""Facts: what extraction hands to resolution.

Invariant: Facts hold no path and no module name, so equal bytes give equal Facts.
"""
