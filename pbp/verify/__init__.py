"""Checking a campaign's public rolls from its threads alone."""
