"""A computer's clock that is set back or forward while pbp runs."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import api, freeze_time

from pbp.boards.visitor import Visitor
from pbp.host.service.scheduler import running
from tests.support.console import until
from tests.support.table import page
from tests.support.wars import QUIET


@pytest.fixture
def clock(monkeypatch):
    """Only the time of day is moved, as when somebody sets a real computer's clock."""
    with freeze_time(datetime.now(UTC), tick=True, real_asyncio=True) as frozen:
        monkeypatch.setattr(time, "monotonic", api.real_monotonic)
        yield lambda by: frozen.move_to(datetime.now(UTC) + by)
        monkeypatch.undo()


@pytest.mark.parametrize("change", [timedelta(hours=-9), timedelta(days=400)])
async def test_polling_goes_on(table, clock, change):
    war = await table(poll="50ms")
    await war.stop()
    war.runner = None
    async with running(war.config, seed=1):
        reads = war.reads
        await until(lambda: war.reads > reads + 3)
        clock(change)
        reads = war.reads
        await until(lambda: war.reads > reads + 3)
        war.say(str(war.number_for(QUIET)))
        await until(lambda: "[roll" in war.last or "[roll" in war.posts[-2].body)


async def test_a_lost_post_is_sent_again_after_the_usual_wait(table, clock):
    war = await table(meddle=page("書きこみました。"), resend_after="1m")
    war.meddle = None
    clock(timedelta(hours=-9))
    await war.tick()
    assert len(war.posts) == 1
    clock(timedelta(seconds=61))
    await war.tick()
    assert war.status.call


async def test_a_rest_that_a_board_asked_for_is_not_cut_short(clock):
    visitor = Visitor()
    visitor.rest("board", datetime.now(UTC) + timedelta(minutes=5))
    clock(timedelta(hours=1))
    assert visitor.resting_until("board")
    await visitor.close()
