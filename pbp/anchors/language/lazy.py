"""Patterns that are compiled when first used.

Compiling those of this package takes half a second, which most commands never need.
"""

import re
from typing import cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def lazily(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Give what has a pattern's methods. The functions of `re` do not take it."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
