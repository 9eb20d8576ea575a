"""Resolve code. Each module registers the effects and types of some kinds of node in `body`."""
