"""Fate/Domination as a thread meets it."""
