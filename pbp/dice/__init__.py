"""Trips, dice keys, and the marks in posts by which anybody can check a roll."""
