"""The rulesets as a thread meets them. Each is a folder here, whose `game.py` has its `GAME`."""

RULESETS = ("grail", "domination", "free")
"""Nothing else outside a ruleset's folder names it. The first is the demo's."""
