import asyncio
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from freezegun import freeze_time

from pbp.host.service.scheduler import running
from pbp.host.settings.hours import Hours
from tests.support.wars import QUIET, campaign


@pytest.fixture
def clock():
    with freeze_time("2027-01-01 12:00:00", real_asyncio=True) as frozen:  # 21:00 in Tokyo
        yield frozen


async def watch(war, clock, minutes):
    for _ in range(minutes):
        clock.tick(timedelta(minutes=1))
        await war.tick()


def reminders(war):
    return sum("引き続き募集中" in post.body for post in war.posts)


async def test_one_reminder_and_then_it_waits(clock, table):
    war = await table()
    await watch(war, clock, 9)
    assert reminders(war) == 0
    await watch(war, clock, 1)
    assert reminders(war) == 1
    await watch(war, clock, 25)
    assert (reminders(war), war.status.state) == (1, "running")
    await war.roll(QUIET)
    assert war.rolls()[0].ok


async def test_a_second_deadline_takes_the_default(clock, table):
    war = await table(campaign(step="action"), deadline="2m", on_deadline="default")
    await watch(war, clock, 3)
    assert war.topic == "action"
    await watch(war, clock, 1)
    assert (war.topic, "時間切れ" in war.last) == ("talk", True)


@pytest.mark.parametrize(("step", "setting"), [("action", "gm"), ("events", "default")])
async def test_or_goes_to_the_gm_as_a_roll_always_does(clock, table, step, setting):
    war = await table(campaign(step=step), deadline="1m", on_deadline=setting)
    await watch(war, clock, 2)
    assert war.status.state == "waiting-for-gm"
    await war.answer("ksk")
    assert war.status.state == "waiting-for-gm"
    await war.answer("3")
    assert war.status.state == "running"


@pytest.mark.parametrize("restarted", [True, False])
async def test_time_when_the_bot_was_down_or_asleep_expires_nothing(clock, table, restarted):
    war = await table(deadline="3m")
    clock.tick(timedelta(hours=5))
    await (war.restart() if restarted else war.tick())
    await watch(war, clock, 2)
    assert reminders(war) == 0
    await watch(war, clock, 1)
    assert reminders(war) == 1


async def test_outside_the_hours_no_clock_runs_and_no_call_is_posted(clock, table):
    war = await table(hours="20:00-21:02", deadline="3m")
    await watch(war, clock, 10)
    answer = await war.roll(QUIET)
    assert (reminders(war), len(war.posts)) == (0, answer)
    clock.move_to("2027-01-02 11:00:00")
    await war.tick()
    assert war.status.call == answer + 1


async def test_a_reminder_that_was_not_pasted_in_time_is_dropped(clock, table):
    war = await table(posting="paste", calls_apart=True, deadline="1m")
    await war.paste()
    await war.paste()
    await watch(war, clock, 1)
    assert len(war.drafts) == 1
    await war.roll(QUIET)
    assert not any("募集中" in draft.body for draft in war.drafts)


async def test_the_scheduler_polls_when_the_time_has_come(clock, table):
    war = await table(poll="1m", deadline="1m")

    async def until(condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.01)

    async with running(war.config) as campaigns:
        [runner] = campaigns.runners
        await until(lambda: campaigns.scheduler.get_job("war").next_run_time > datetime.now(UTC))
        await until(lambda: not runner.busy)
        assert reminders(war) == 0
        clock.tick(timedelta(seconds=90))  # late, which by default APScheduler would skip
        campaigns.scheduler.wakeup()
        await until(lambda: reminders(war))


@pytest.mark.parametrize(
    ("hours", "zone", "start", "span", "inside"),
    [
        ("21:00-01:00", "Asia/Tokyo", "2027-01-01T15:30", 24, 4),
        ("２１：００～２５：００", "Asia/Tokyo", "2027-01-01T15:30", 1, 0.5),
        ("00:00-00:00", "Asia/Seoul", "2027-01-01T00:00", 50, 50),
        ("23:00-04:00", "Europe/Berlin", "2027-03-27T12:00", 24, 4),  # the night loses an hour
    ],
)
def test_time_inside_the_hours(hours, zone, start, span, inside):
    first = datetime.fromisoformat(start).replace(tzinfo=UTC)
    found = Hours.parse(hours).between(first, first + timedelta(hours=span), ZoneInfo(zone))
    assert found == timedelta(hours=inside)
