"""The GM's console: pages on loopback, over the same operations as `pbp gm`."""
