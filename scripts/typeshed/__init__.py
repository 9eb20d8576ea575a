"""Read typeshed's standard-library stubs, for generate_stdlib.py."""
