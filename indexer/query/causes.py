"""Conditions on why the site `s` is unresolved."""

# It may reach any route. It bears the name `get` or `post`, but calls no definition by it.
IS_OPEN_REQUEST = "s.unresolved IN ('unknown_route', 'unknown_redirect')"
NAME_IS_UNRESOLVED = f"NOT {IS_OPEN_REQUEST}"
