"""Keeping a campaign's database level with its thread."""
