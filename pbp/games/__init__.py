"""The rulesets as a thread meets them: their words, their calls and the GM's commands."""
