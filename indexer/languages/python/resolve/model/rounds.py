"""The rounds. Each reads only what earlier ones contributed. `channels` says what that is."""

IMPORTS_ROUND = 0
DEFINITIONS_ROUND = 1
DESCENDANTS_ROUND = 2
FIRST_FLOW_ROUND = 3  # From here on, each round passes values through one more call.
LAST_FLOW_ROUND = 5  # After it, the sites are resolved.
