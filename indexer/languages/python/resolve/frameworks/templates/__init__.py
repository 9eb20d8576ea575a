"""Django's and Jinja's templates.

`names` finds a template by its name, `context` carries what a view gives it, `libraries` holds the
filters and tags, and `rendering` ties those together. `django` and `jinja` add each engine's own.
"""
