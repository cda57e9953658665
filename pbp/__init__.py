"""A game master's assistant for anchor threads. Its only public module is `pbp.api`."""

__version__ = "0.2.0"
