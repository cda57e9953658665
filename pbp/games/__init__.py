"""The rulesets as a thread meets them. Each is a folder here, whose `game.py` has its `GAME`."""

RULESETS = ("grail", "domination", "free")
"""The one place that names them. The first is the demo's."""
