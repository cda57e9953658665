"""A small 2ch-compatible board on loopback, for the demo and for rehearsals."""
