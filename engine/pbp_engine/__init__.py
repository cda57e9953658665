"""The rules, with no I/O, no clock and no wording.

A ruleset is a state and its *scenes*: generator functions that yield *asks* (what somebody must
decide) and *events* (what happened). The kernel runs a scene from a checkpoint with the answers
recorded so far, and stops at the first ask that has none. Because every ask and every draw has a
*place*, such as ``day3/events/roll``, a rerun finds the same answers again even after the GM has
changed something before them.
"""
