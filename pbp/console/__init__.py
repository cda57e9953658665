"""The GM's console: pages on loopback, over the functions that `pbp gm` calls."""
