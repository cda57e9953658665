"""Forms that come from the schema of a file."""
