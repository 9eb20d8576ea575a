"""The limits on inference. Each depends only on the question, never on what was asked before."""

# How many definitions (returns, variables, attributes) one answer may pass through.
MAX_DEPTH = 6

# How many expressions deep one definition is followed.
MAX_NESTING = 100

# How many arguments a function's result is specialised for. The rest take every caller's values.
MAX_CONTEXT = 4

# How many objects such an argument may have.
MAX_CONTEXT_WEIGHT = 4

# A union of more objects than this collapses, as a whole, to their common base classes. Keeping
# the first few instead would let the order of evaluation choose the edges.
MAX_UNION = 10

# With more unrelated base classes than this, the union is unknown.
MAX_FAMILIES = 64

# With more callees than this, a call's result is that of the method which they override.
MAX_FOLLOWED = 12

# With more callees than this, a call keeps its edges but its arguments flow to none of them.
MAX_PASSED_TO = 64

# With more overloads than this, a call tries only those that a literal or class among its
# arguments selects. If that leaves more, its result is unknown.
MAX_OVERLOADS = 32

# With more star imports behind a module than this, their names are listed once for all lookups.
MAX_SEARCHED_STARS = 128

# A file that looks through more star imports than this is resolved again after every edit.
MAX_RECORDED_STARS = 512

# How many parameters, each handed on to the next, one parameter's values are gathered from.
MAX_HANDED_ON = 16

# More functions than this, arriving in one parameter or attribute, are no longer told apart.
MAX_CALLBACKS = 1000

# Below a class with more descendants, `getattr` with a prefix finds only names that it has itself.
MAX_RELATIVES = 1000

# A class with more levels of descendants keeps no list of them, and is looked for in their MROs.
# The lists of a chain would cost the square of its length. In return, its users are resolved
# again when any class with several bases changes.
MAX_LISTED_LEVELS = 32

# A name that more classes define is not guessed at.
MAX_DEFINERS = 400

# A router that hangs in more places than this, or deeper, counts as hanging in an unknown one.
MAX_MOUNTS = 16

# How many of the attributes used on a receiver rank its guesses.
MAX_USES = 8

# How many merely possible guesses a site keeps, best first.
MAX_POSSIBLE = 8

# Containers inside containers, beyond which the contents are unknown.
MAX_CONTAINER_DEPTH = 3

# How many containers one container may hold with their contents.
MAX_CONTAINER_SIZE = 8

# A file that rests on a longer chain of imports or bases is resolved again after every edit.
# Recording each link for each file would cost the square of the chain's length.
MAX_RECORDED_CHAIN = 128

# How many names, each only another for the next, are followed in installed modules.
MAX_ALIASES = 8

# How deep the type aliases of installed modules are expanded within each other.
MAX_NESTED_ALIASES = 4

# How many levels of an installed class's ancestors are read.
MAX_INSTALLED_BASES = 24
