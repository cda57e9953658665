"""A thread with no rules of its own, whose GM writes the calls by hand."""
