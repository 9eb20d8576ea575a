"""Work out what an expression may hold, and what calling that runs."""
