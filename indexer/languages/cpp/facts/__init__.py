"""What a file says as it is written, before any lookup or macro expansion."""
