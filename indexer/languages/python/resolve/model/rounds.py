"""The rounds. Each reads only what earlier ones contributed. `channels` says what that is."""

IMPORTS_ROUND = 0
DEFINITIONS_ROUND = 1
DESCENDANTS_ROUND = 2
FIRST_FLOW_ROUND = 3  # From here on, each round passes values through one more call.
LAST_FLOW_ROUND = 5
REGISTRATIONS_ROUND = 6  # What calls register with a framework: a route, and where a router hangs.
PUBLICATIONS_ROUND = 7  # What follows from all of those, as a route's whole path. It is the last.
