"""The books of a game: sheets of named values, and the checks and triggers that change them.

A GM's `system` is data. The `keeper` carries out the GM's `orders` as scenes, so a change is told,
journalled and undone like anything else that happens.
"""
