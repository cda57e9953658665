"""A whole ruleset in one folder, as small as one can be."""
