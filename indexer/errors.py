"""The base of every error that a user is meant to see."""


class IndexerError(Exception):
    """A failure whose message names the cause and the next step."""

    exit_code = 1
