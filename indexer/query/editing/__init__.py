"""The questions that an editor asks: they start at a cursor, and end in exact ranges.

Invariant: every position that comes in or goes out is one in the editor's buffer, saved or not.
"""
