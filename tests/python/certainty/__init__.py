"""Hunt for wrong `certain` edges: generate programs, run them, and compare with the index."""
