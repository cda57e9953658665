import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from pbp.boards.client import Client
from tests.support.table import open_table

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """Real servers' bytes and observed trips, which are not part of the project."""
    folder = os.environ.get("PBP_REFERENCE")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PBP_REFERENCE does not name the reference material")
    return Path(folder)


@pytest.fixture
async def client():
    async with Client() as opened:
        yield opened


@pytest.fixture
async def table(tmp_path):
    """Starts a campaign on a local board: `await table(posting="paste")`."""
    async with open_table(tmp_path) as start:
        yield start
