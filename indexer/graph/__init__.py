"""The call graph as plain data: what a language hands to the store."""
