"""The demo's GM, where the GM writes the calls. It does only what the console lets anybody do."""

import asyncio
import tomllib
from functools import partial

from pbp.host.gm import operations
from pbp.host.gm.operation import perform
from pbp.host.service.runner import Runner
from pbp.host.session import Session
from pbp_engine.books.scope import Scope
from pbp_engine.expressions.binding import bind

_MOST_TURNS = 12


def _is_quiet(session: Session) -> bool:
    store = session.store
    return bool(store.thread()) and not (store.unsent() or store.open_calls())


def _holds(condition: str, session: Session) -> bool:
    return bool(bind(condition, Scope(session.books)).value)


async def tell(story: str, runner: Runner, pause: float) -> None:
    """Post each page whose `if` holds, and again for as long as its `while` does. Then end play."""

    async def until_quiet() -> None:
        await asyncio.sleep(pause)
        while not await runner.transact(_is_quiet):  # noqa: ASYNC110, as another task ends it
            await asyncio.sleep(pause / 4)

    await until_quiet()
    for page in tomllib.loads(story)["page"]:
        condition = page.get("while", page.get("if", "true"))
        for turn in range(_MOST_TURNS if "while" in page else 1):
            if await runner.transact(partial(_holds, condition)):
                texts = page["text"] if isinstance(page["text"], list) else [page["text"]]
                await perform(runner, operations.POST, {"words": texts[turn % len(texts)]})
                runner.note_gm_write()
                await until_quiet()
    await perform(runner, operations.END, {})
    runner.note_gm_write()
    await asyncio.Event().wait()
