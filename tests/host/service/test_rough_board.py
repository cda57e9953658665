"""Whole wars by a real `pbp run`, on a board that fills, refuses, fails and deletes.

`PBP_KILLS=200 pytest tests/test_rough_board.py -n0 -s` is the long form.
"""

import asyncio
import itertools
import os
import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import timedelta

import pytest

from pbp.dice import marks
from pbp.games.registry import read_campaign
from pbp.games.starter import starter
from pbp.host.delivery.throttle import Throttle
from pbp.host.gm import desk, draft_operations, operations, play_operations
from pbp.host.gm.operation import perform
from pbp.host.gm.status import read_status
from pbp.host.service.runner import Runner
from pbp.host.session import enrol
from pbp.host.settings.config import read_config
from pbp.messages import ENGLISH
from pbp.store.store import Store
from tests.support.process import background, json_lines, pbp_async
from tests.support.rough_board import FIRST_KEY, RoughBoard

KILLS = int(os.environ.get("PBP_KILLS", "10"))
SETTINGS = """
posting = "auto"
rulings = "auto"
accept_terms = true
poll = "20ms"
post_interval = "0s"
resend_after = "600ms"
"""


async def set_up(folder, aiohttp_server, board, days, language="ja"):
    folder.mkdir(exist_ok=True)
    thread = (await aiohttp_server(board.app)).make_url(f"/test/read.cgi/anka/{FIRST_KEY}/")
    roster = starter("grail", language).replace("days = 14", f"days = {days}")
    (folder / "war.toml").write_text(roster, encoding="utf-8")
    entry = f'[[campaign]]\nname = "war"\nfile = "war.toml"\nthread = "{thread}"{SETTINGS}'
    (folder / "scheduler.toml").write_text(entry, encoding="utf-8")
    config = read_config(folder / "scheduler.toml")
    config.state.mkdir()
    with closing(Store(config.database(config.entry("war")))) as store:
        enrol(store, read_campaign(folder / "war.toml"), board.chance.randrange(10**9))
    return config


async def audit(config, board):
    """Nothing lost, nothing doubled that was not late, and no roll failed. Returns the rolls."""
    with desk.opened(config, "war", write=False) as war:
        threads = [thread.url for thread in war.store.threads()]
        waiting = "\n".join(draft.body for draft in draft_operations.drafts(war))
        events = [data for kind, data in war.store.journal_tail(10**6) if kind == "event"]
        assert war.row.finished
        assert not war.store.unsent()
    everything = "".join((waiting + "".join(post.text for post in board.stored)).split())
    told = (line for event in events if event["public"] for line in event["text"].split("\n"))
    assert [line for line in told if "".join(line.split()) not in everything] == []

    copies, proofs = defaultdict(list), defaultdict(set)
    for post in board.stored:
        copies[post.serial] += [] if post.deleted else [post.delay]
        for mark in marks.reveals(post.text):
            proofs[mark.key].add(getattr(mark, "roll", None))
    late = board.resend_after / 2
    assert [s for s, delays in copies.items() if sum(d < late for d in delays) > 1] == []
    assert {len(rolls) for rolls in proofs.values()} == {1}
    board.happened["doubled"] = sum(len(delays) > 1 for delays in copies.values())

    board.faults = 0
    for key, lines in board.threads.items():  # to look at, should this fail
        (config.state / f"{key}.dat").write_bytes(b"".join(lines))
    result = await pbp_async("verify", *threads, "--json")
    failed = [roll for roll in json_lines(result) if roll["ok"] is False]
    # A second answer in the place of one that vanished looks just like a GM's invention.
    reveals = (mark for post in board.stored for mark in marks.reveals(post.text))
    lost = {mark.key for mark in reveals if getattr(mark, "stamp", None) in board.vanished}
    replaced = [r for r in failed if r["key"] in lost and "without a trace" in r["problem"]]
    assert (failed, result.returncode) == (replaced, int(bool(replaced))), result.stderr
    return threads, json_lines(result)


@pytest.mark.parametrize("language", ["ja", "en"])
async def test_a_war_crosses_threads_on_a_quiet_board_and_is_never_refused(
    tmp_path, aiohttp_server, language
):
    board = RoughBoard(language, posts=20)
    config = await set_up(tmp_path, aiohttp_server, board, 6, language)
    async with background("run", "--until-done", cwd=tmp_path) as process:
        await process.communicate()
    assert (process.returncode, +board.happened) == (0, {})
    threads, rolls = await audit(config, board)
    assert len(threads) >= 3
    assert {roll["ok"] for roll in rolls} == {True}
    assert len(rolls) == sum(post.text.count("[roll ") for post in board.stored)
    skipping = await pbp_async("verify", threads[0], *threads[2:], "--json")
    assert {roll["ok"] for roll in json_lines(skipping)} == {True, None}
    assert threads[-1] in (config.state / "pbp.log").read_text(encoding="utf-8")


@pytest.mark.parametrize("seed", range(KILLS // 3))
async def test_no_deletion_makes_a_fair_roll_fail(tmp_path, aiohttp_server, client, seed):
    board = RoughBoard(seed, posts=40, faults=0.25, only=["deleted"])
    config = await set_up(tmp_path, aiohttp_server, board, 3)
    entry = config.entry("war")
    entry = entry.model_copy(
        update={"resend_after": timedelta(milliseconds=1), "poll": timedelta(microseconds=1)}
    )
    with ThreadPoolExecutor(1) as worker:
        runner = Runner(
            entry, read_campaign(entry.file), config.database(entry), client, Throttle(), worker
        )
        for _ in range(1000):
            before = len(board.stored)
            await runner.tick()
            if runner.status.state == "finished":
                break
            if runner.status.state == "paused":
                assert "keeps deleting" in ENGLISH.say(
                    runner.status.reason
                ) or "never showed" in ENGLISH.say(runner.status.reason)
                with desk.opened(config, "war") as war:
                    play_operations.resume(war)
            elif board.call and len(board.stored) == before:
                board.answer()
        worker.submit(runner.close)
    assert board.happened["deleted"]
    await audit(config, board)


async def run_until_killed(config, board, chance):
    """True if it was killed: as a post arrives, as one is stored, or at any moment."""
    stage, posts = chance.choice(["received", "stored", None]), chance.randint(1, 4)
    async with background("run", "--until-done", cwd=config.state.parent) as process:
        seen = itertools.count(1)

        def kill():
            with suppress(ProcessLookupError):
                process.kill()

        board.on_post = lambda now: now == stage and next(seen) == posts and kill()
        board.asked.clear()
        ended = asyncio.create_task(process.communicate())
        asked = asyncio.create_task(board.asked.wait())
        await asyncio.wait([ended, asked], return_when=asyncio.FIRST_COMPLETED)
        asked.cancel()
        await asyncio.wait([ended], timeout=2 if stage else chance.uniform(0, 0.4))
        kill()
        await ended
    board.on_post = lambda now: None
    return process.returncode not in (0, 1)


async def start_the_next_thread_by_hand(config, board):
    """This is left to the GM once the board has swallowed the bot's first post three times."""
    with desk.opened(config, "war") as war:
        opener, address = draft_operations.drafts(war)[0], war.address
    fields = {"subject": opener.title, "FROM": opener.name, "MESSAGE": opener.body}
    board.store({name: text.encode("cp932") for name, text in fields.items()}, 0)
    faults, board.faults = board.faults, 0
    await asyncio.sleep(0.2)  # for any rest that the board has asked for
    values = {"url": str(replace(address, key=str(max(board.threads)))), "sure": True}
    await perform(desk.TerminalDesk(config, "war"), operations.MOVE, values, confirmed=True)
    board.faults = faults


async def nudge(board):
    """A reader answers again when nothing happens, as after a deleted answer."""
    while True:
        before = len(board.stored)
        await asyncio.sleep(1.5)
        if board.call and len(board.stored) == before:
            board.answer()


async def test_wars_end_whole_however_often_it_is_killed(tmp_path, aiohttp_server):
    total = Counter()
    for seed in itertools.count():
        board, chance = RoughBoard(seed, posts=60, faults=0.07), random.Random(seed)
        config = await set_up(tmp_path / str(seed), aiohttp_server, board, 2 if KILLS < 50 else 5)
        reader = asyncio.create_task(nudge(board))
        async with asyncio.timeout(600):
            while (status := read_status(config, config.entry("war"))).state != "finished":
                if status.state == "paused":  # after three tries, as it should
                    assert "never showed" in ENGLISH.say(
                        status.reason
                    ) or "keeps deleting" in ENGLISH.say(status.reason)
                    with desk.opened(config, "war") as war:
                        play_operations.resume(war)
                    total["resumed"] += 1
                elif any(need.kind == "move" for need in status.needs):
                    await start_the_next_thread_by_hand(config, board)
                    total["moved by hand"] += 1
                total["kills"] += await run_until_killed(config, board, chance)
                if board.stored and "[close" in board.stored[-1].text:
                    board.faults = 0
        reader.cancel()
        await asyncio.gather(*board.tasks)
        threads, rolls = await audit(config, board)
        total += board.happened + Counter(f"rolls ok={roll['ok']}" for roll in rolls)
        total += Counter(wars=1, threads=len(threads), posts=len(board.stored))
        if total["kills"] >= KILLS:
            break
    print(dict(total))
    assert total["rolls ok=True"] > total["rolls ok=None"]
