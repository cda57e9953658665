"""Putting the demo together."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

import tomlkit

from pbp.boards.address import Address
from pbp.console.server import console
from pbp.demo.storyteller import tell
from pbp.errors import BadInput
from pbp.games.registry import GAMES, read_campaign
from pbp.games.starter import starter
from pbp.host.service.scheduler import running
from pbp.host.settings.config import read_config
from pbp.localboard.board import NAME, ROOMY, Board, Submission
from pbp.localboard.server import make_app
from pbp.practice.standins import play, visitors
from pbp.serving import serving

PATIENCE_SECONDS = 12


async def demo(
    folder: Path,
    rules: str,
    language: str,
    *,
    seed: int | None,
    headless: bool,
    port: int,
    ready: Callable[[Address, str], None],
    ended: Callable[[Path], None],
) -> None:
    plan = GAMES[rules].demo
    if plan is None:
        shown = [name for name, game in GAMES.items() if game.demo]
        raise BadInput("demo.terminal.no_demo", rules=rules, others=shown)
    document = tomlkit.parse(starter(rules, language, plan.starter))
    document.update(plan.starter_changes)
    file = _write_campaign(folder, tomlkit.dumps(document))
    campaign = read_campaign(file)
    board = Board(folder / "threads", ROOMY)
    welcome = campaign.wording.say("standin.welcome", seconds=PATIENCE_SECONDS)
    key = board.start_thread(campaign.title, Submission("demo", "GM", "", welcome))
    async with AsyncExitStack() as stack:
        address = Address(
            await stack.enter_async_context(serving(make_app(board), port)), NAME, key
        )
        config = read_config(_write_config(folder, file, address, headless))
        players = await stack.enter_async_context(visitors())
        campaigns = await stack.enter_async_context(running(config, seed))
        ready(address, await stack.enter_async_context(console(campaigns)))
        patience, poll = (0, 0.005) if headless else (PATIENCE_SECONDS, 0.5)
        minds = plan.stand_ins(campaign.wording, seed)
        stand_ins = play(minds, address, players, patience, poll)
        tasks = [asyncio.create_task(stand_ins), asyncio.create_task(campaigns.done())]
        if plan.story:
            story, [runner] = starter(rules, language, plan.story), campaigns.runners
            tasks.append(asyncio.create_task(tell(story, runner, 0.02 if headless else 3)))
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
        ended(board.folder / f"{key}.dat")
        if not headless:
            await asyncio.Event().wait()  # so that the thread can still be read


def _write_campaign(folder: Path, text: str) -> Path:
    for taken in ("scheduler.toml", "demo.toml", "demo.db"):
        if (folder / taken).exists():
            raise BadInput("demo.terminal.in_the_way", path=folder / taken)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "demo.toml").write_text(text, encoding="utf-8")
    return folder / "demo.toml"


def _write_config(folder: Path, file: Path, address: Address, headless: bool) -> Path:
    entry = {
        "name": "demo",
        "file": file.name,
        "thread": str(address),
        "posting": "auto",
        "rulings": "auto",
        "accept_terms": True,
        "deadline": "30s",
        "on_deadline": "default",
        "poll": "10ms" if headless else "500ms",
        "post_interval": "0s" if headless else "1s",
    }
    path = folder / "scheduler.toml"
    path.write_text(
        tomlkit.dumps({"state": ".", "console": {"port": 0}, "campaign": [entry]}), encoding="utf-8"
    )
    return path
