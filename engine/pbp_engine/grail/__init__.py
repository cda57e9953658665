"""The Holy Grail War. docs/grail-rules.md states the rules as they are played here."""
