"""Answers that know what they read, so that an edit repeats only the work that it affects.

Invariant: nothing here knows a language. A resolver reads other files only through what is here.
"""
