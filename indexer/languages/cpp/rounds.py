"""What files contribute in each round. Each reads only what earlier rounds gave."""

DIRECTIVES_ROUND = 0  # Includes and macros.
DECLARATIONS_ROUND = 1  # What each scope declares, with what macros make.
MEMBERS_ROUND = 2  # What needs a lookup: subclasses, and the members defined outside their class.
BODIES_ROUND = 3  # Which functions are stored where.
