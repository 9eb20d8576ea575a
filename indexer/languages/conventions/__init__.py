"""What queries need to know of a language, and what they show it of the index.

Every default works, so a language overrides only what it does differently.
"""

from indexer.languages.conventions.rows import (
    RUN_AROUND_TESTS,
    Category,
    Chunk,
    Hook,
    Line,
    Mention,
    OutsideEffect,
    PastedCall,
    Redirect,
    Role,
    RunnerArguments,
    Subject,
    Test,
    Unlisted,
)
from indexer.languages.conventions.testing import TestingConventions
from indexer.languages.conventions.views import ClassHierarchy, IndexView

__all__ = [
    "RUN_AROUND_TESTS",
    "Category",
    "Chunk",
    "ClassHierarchy",
    "Conventions",
    "Hook",
    "IndexView",
    "Line",
    "Mention",
    "OutsideEffect",
    "PastedCall",
    "Redirect",
    "Role",
    "RunnerArguments",
    "Subject",
    "Test",
    "Unlisted",
]


class Conventions(TestingConventions):
    """One is made for each question, so it may remember what it has worked out.

    Its methods stand in `source.py`, `liveness.py` and `testing.py`. Each builds on the one before.
    """
