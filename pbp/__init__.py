"""A game master's assistant for anchor threads. The public surface is the `pbp` command."""
