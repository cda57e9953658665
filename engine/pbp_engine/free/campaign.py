"""A free campaign's file: its title, and the GM's own system."""

from pbp_engine.books.system import System
from pbp_engine.schema import Name


class FreeCampaign(System):
    title: Name
