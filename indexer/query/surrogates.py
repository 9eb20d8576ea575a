"""Make text from outside safe to hand to SQLite."""


def without_surrogates(text: str) -> str:
    """A command line or JSON can hold a lone surrogate, which SQLite refuses. It becomes `?`."""
    return text.encode(errors="replace").decode()
