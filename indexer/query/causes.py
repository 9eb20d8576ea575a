"""Conditions on why the site `s` is unresolved."""

# A request that may reach any route. Its name, such as `get`, is not that of its callee.
IS_OPEN_REQUEST = "s.unresolved IN ('unknown_route', 'unknown_redirect')"
NAME_IS_UNRESOLVED = f"NOT {IS_OPEN_REQUEST}"
