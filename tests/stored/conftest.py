import pytest

from pbp.post import Limits

ROOMY = Limits(lines=100, size=9999, interval=0)


@pytest.fixture
def reopen(table, request):
    """Opens a campaign from the test module's `STORED`, which must then post nothing by itself."""

    async def opened(rules, call, **settings):
        game = await table(limits=ROOMY, stored=request.module.STORED / rules, **settings)
        assert (game.status.state, game.status.call, game.submissions) == ("running", call, 0)
        return game

    return opened
