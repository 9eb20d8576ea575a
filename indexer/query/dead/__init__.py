"""Find the code that no way in leads to."""
