"""The Holy Grail War in a thread."""
