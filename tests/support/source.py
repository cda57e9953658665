"""The product's source as syntax trees, for tests of what must hold in all of it."""

import ast
from functools import cache

from tests.support.process import ROOT


@cache
def trees():
    """By each file's path from the top of the project."""
    paths = [*(ROOT / "pbp").rglob("*.py"), *(ROOT / "engine").rglob("*.py")]
    return {p.relative_to(ROOT).as_posix(): ast.parse(p.read_text("utf-8")) for p in sorted(paths)}


def last_name(node):
    """`say` for both `say` and `audience.say`."""
    return getattr(node, "id", None) or getattr(node, "attr", None)
