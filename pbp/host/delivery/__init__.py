"""Which post goes to the board next, and when."""
