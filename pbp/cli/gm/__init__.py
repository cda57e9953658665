"""`pbp gm NAME …`: the GM's operations from a terminal. Each module adds its commands."""

from pbp.cli.gm import calls, past, posts, thread
from pbp.cli.gm.group import gm

__all__ = ["calls", "gm", "past", "posts", "thread"]
