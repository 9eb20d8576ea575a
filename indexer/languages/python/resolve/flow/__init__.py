"""Find what a file passes to others or stores in them, which only it can tell."""
