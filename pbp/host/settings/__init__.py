"""scheduler.toml: its model, the hours of play, the terms for calls, and editing it."""
