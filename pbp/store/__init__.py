"""One SQLite file a campaign: its schema, and reading and writing it."""
