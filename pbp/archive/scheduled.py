"""Writing a campaign's archive, now or on a schedule."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

from pbp.archive.campaigns import story_of
from pbp.archive.parts import Wishes
from pbp.archive.site import Built, build
from pbp.errors import Failure
from pbp.faults import explanation
from pbp.host.gm.desk import opened
from pbp.host.service.process import log
from pbp.host.service.runner import Runner
from pbp.host.service.scheduler import Running
from pbp.host.service.steady import Every
from pbp.host.settings.config import Config
from pbp.messages import Message


def archive_campaign(config: Config, name: str, out: Path) -> Built:
    """Write the archive from one moment of the database, while play goes on."""
    with opened(config, name, write=False) as campaign:
        return build(story_of(campaign), out, Wishes(campaign.file.language))


@asynccontextmanager
async def keeping_archives(campaigns: Running) -> AsyncIterator[None]:
    """Keep each archive current, and write it once more when play stops by itself."""
    built: dict[Path, str] = {}
    looked: dict[str, float] = {}
    one_at_a_time = asyncio.Lock()

    async def refresh(runner: Runner, out: Path) -> None:
        name = runner.entry.name
        try:
            async with one_at_a_time:
                changes = await runner.transact(
                    lambda c: c.store.changes() if c.store.thread() else None
                )
                if changes and changes != built.get(out):
                    await asyncio.to_thread(archive_campaign, campaigns.config, name, out)
                    built[out] = changes
        except (Failure, OSError) as error:
            log(
                Message(
                    "backup.terminal.archive_not_written", campaign=name, problem=explanation(error)
                )
            )

    async def refresh_those_due() -> None:
        """Settings can change while pbp runs, so they are looked at each time."""
        now = time.monotonic()
        for runner in [*campaigns.runners]:
            name, every = runner.entry.name, runner.entry.archive_every.total_seconds()
            if runner.entry.archive and now - looked.setdefault(name, now) >= every:
                looked[name] = now
                await refresh(runner, runner.entry.archive)

    campaigns.scheduler.add_job(refresh_those_due, Every(timedelta(seconds=1)))
    yield
    for runner in campaigns.runners:
        if runner.entry.archive:
            await refresh(runner, runner.entry.archive)
