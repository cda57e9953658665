"""Trying a campaign out on the local board, with stand-in readers."""
