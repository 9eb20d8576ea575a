"""Resolve each call by the language's own lookup.

Invariant: a file reads its own Facts and no other's. All else comes through `channels`.
"""
