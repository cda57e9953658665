"""Fate/Domination: seats with hidden hands, and cards that are data."""
