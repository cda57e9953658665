"""The local board inside `pbp run`, and the stand-ins of the campaigns that practise there."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import timedelta
from functools import partial
from urllib.parse import urlsplit

from pbp.boards.address import Address
from pbp.boards.text import size
from pbp.errors import BadInput, Failure
from pbp.games.registry import CampaignFile
from pbp.host.service.process import log
from pbp.host.service.runner import Runner
from pbp.host.service.scheduler import Running
from pbp.host.service.steady import Every
from pbp.localboard.board import NAME, ROOMY, Board, Refusal, Submission
from pbp.localboard.server import make_app
from pbp.practice import standins
from pbp.serving import serving

PRACTICE_SETTINGS: dict[str, object] = {
    "practice": True,
    "rehearsal": True,
    "posting": "approve",
    "accept_terms": True,
    "poll": "1s",
    "post_interval": "0s",
}

_USUAL_PORT = 8789
_PATIENCE_SECONDS, _POLL_SECONDS = 3, 0.5


def _awaits_an_answer(runner: Runner) -> bool:
    status = runner.status
    return bool(status and status.call and not any(n.call or n.kind.halts for n in status.needs))


class PracticeRoom:
    """The board is served only once a campaign practises on it."""

    def __init__(self, campaigns: Running, stack: AsyncExitStack) -> None:
        self._campaigns, self._stack = campaigns, stack
        self._served: tuple[Board, str] | None = None
        self._stand_ins: dict[tuple[Runner, str], asyncio.Task[None]] = {}

    async def _open(self) -> tuple[Board, str]:
        """A thread's URL has the port in it, so the board keeps the one that it has had."""
        if self._served is None:
            config = self._campaigns.config
            board = Board(config.state / "practice", ROOMY)
            had = [urlsplit(each.thread.root).port for each in config.campaigns if each.practice]
            try:
                root = await self._serve(board, next(filter(None, had), _USUAL_PORT))
            except Failure:
                if had:
                    raise
                root = await self._serve(board, 0)
            self._served = board, root
        return self._served

    async def _serve(self, board: Board, port: int) -> str:
        return await self._stack.enter_async_context(serving(make_app(board), port))

    async def new_thread(self, file: CampaignFile) -> Address:
        board, root = await self._open()
        first = Submission("practice", "GM", "", file.wording.say("practice.welcome"))
        title = file.title
        while size(title) > ROOMY.title_size:
            title = title[:-1]
        return Address(root, NAME, board.start_thread(title, first))

    def post(self, runner: Runner, name: str, body: str) -> None:
        """Post as a new reader each time, so that one GM can also try a vote."""
        if not (runner.entry.practice and runner.status and self._served):
            raise BadInput("settings.practice_elsewhere")
        key = Address.parse(runner.status.thread).key
        name = name or runner.file.wording.say("practice.reader")
        try:
            self._served[0].post(key, Submission(secrets.token_hex(8), name, "", body))
        except Refusal as refusal:
            raise BadInput(refusal.message) from None

    async def keep_up(self) -> None:
        """Bring the board and the stand-ins into line with the settings, which can change."""
        practising = [runner for runner in self._campaigns.runners if runner.entry.practice]
        if practising:
            await self._open()
        wanted = {(r, r.status.thread) for r in practising if r.entry.stand_ins and r.status}
        for key, task in [*self._stand_ins.items()]:
            if key not in wanted or task.done():
                self._stand_ins.pop(key).cancel()
        for key in wanted - self._stand_ins.keys():
            self._stand_ins[key] = asyncio.create_task(self._stand_in(*key))

    async def _stand_in(self, runner: Runner, thread: str) -> None:
        if plan := runner.file.game.demo:
            minds, is_open = (
                plan.stand_ins(runner.file.wording, None),
                partial(_awaits_an_answer, runner),
            )
            async with standins.visitors() as players:
                with suppress(Failure):  # the campaign tells of a board that cannot be read
                    address = Address.parse(thread)
                    await standins.play(
                        minds, address, players, _PATIENCE_SECONDS, _POLL_SECONDS, is_open
                    )

    async def close(self) -> None:
        for task in self._stand_ins.values():
            task.cancel()
        await asyncio.gather(*self._stand_ins.values(), return_exceptions=True)


@asynccontextmanager
async def practice_room(campaigns: Running) -> AsyncIterator[PracticeRoom]:
    async with AsyncExitStack() as stack:
        room = PracticeRoom(campaigns, stack)

        async def keep_up() -> None:
            with suppress(Failure):  # the port may be free by the next time
                await room.keep_up()

        try:
            await room.keep_up()
        except Failure as error:
            log(error.message)
        job = campaigns.scheduler.add_job(keep_up, Every(timedelta(seconds=1)))
        try:
            yield room
        finally:
            job.remove()
            await room.close()
