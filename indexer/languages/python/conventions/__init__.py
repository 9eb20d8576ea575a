"""What queries need to know of Python."""

from indexer.languages.conventions import Conventions


class PythonConventions(Conventions):
    pass
