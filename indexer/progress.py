"""How a batch tells its caller of its progress. Queries name it without importing the engine."""

from collections.abc import Callable

# Called with a stage, and how many of its steps are done out of how many.
Progress = Callable[[str, int, int], None]
