"""What resolution works with: values, limits, and the only ways to read another file."""
