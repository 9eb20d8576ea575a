"""Conditions and macros, and a file's declarations once its macros have been expanded."""
