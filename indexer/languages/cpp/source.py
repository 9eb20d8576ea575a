"""A file's bytes as text."""


def text_of(data: bytes) -> str:
    """With `\\n` for every line end. A byte of another encoding matters only in comments."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
