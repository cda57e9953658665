"""`pbp gm NAME …`: the GM's operations and views from a terminal. Each module adds its commands."""

from pbp.cli.gm import operations, texts, views
from pbp.cli.gm.group import gm

__all__ = ["gm", "operations", "texts", "views"]
