"""Names with a fixed meaning, on which the resolver and the conventions must agree."""

from collections.abc import Iterable

CALLED_AS_CLASS = ("__new__", "__init__")  # They make an object, whatever becomes of it later.
MODULE_STRINGS = ("__name__", "__file__", "__doc__", "__package__")  # Every module has these.

_DJANGO_SETTINGS = frozenset(("INSTALLED_APPS", "ROOT_URLCONF", "MIDDLEWARE", "DATABASES"))


def is_django_settings(path: str, names: Iterable[str], has_star_import: bool) -> bool:
    """A module that changes only a few settings takes the others from a star import."""
    return not _DJANGO_SETTINGS.isdisjoint(names) or ("settings" in path and has_star_import)
