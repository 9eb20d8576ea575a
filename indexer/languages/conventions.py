"""What queries need to know of a language."""


class Conventions:
    """A language overrides what differs from these defaults."""
