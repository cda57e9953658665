"""A campaign on a local board, driven a tick at a time over real HTTP."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

import tomlkit
from aiohttp import web

from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.dat import parse_file
from pbp.dice import keys
from pbp.games.registry import read_campaign
from pbp.host.delivery.throttle import Throttle
from pbp.host.gm import committing, desk, draft_operations, needs, views
from pbp.host.gm.operation import perform
from pbp.host.gm.status import read_status
from pbp.host.service.runner import Runner
from pbp.host.settings.config import read_config
from pbp.localboard.board import NAME, Board, Submission
from pbp.localboard.server import make_app
from pbp.messages import ENGLISH, Audience
from pbp.post import Limits
from pbp.serving import serving
from pbp.verify.report import verify
from tests.support.threads import without_post
from tests.support.wars import campaign


def page(title, text=""):
    """For `meddle`: a reply in place of the board's."""

    async def reply(request, handler):
        return web.Response(body=f"<title>{title}</title>{text}".encode("cp932"))

    return reply


def error(text):
    return page("ＥＲＲＯＲ！", f"<b>ＥＲＲＯＲ：{text}</b>")


class Table:
    first_post = Submission("starter", "", "", "first post")
    seed = 1

    def __init__(self, folder, board, root, client, worker):
        self.folder, self.board, self.root = folder, board, root
        self._client, self._worker = client, worker
        self.runner = None
        self.meddle = None
        """Stands between the bot and bbs.cgi: `async (request, handler) -> response`."""
        self.obstruct = None
        """The same for every other request."""
        self.submissions = self.reads = 0
        self.key = self.new_thread()
        self.key = self.dat.rename(self.dat.with_stem("1700000000")).stem  # older than any other

    def new_thread(self):
        return self.board.start_thread("test", self.first_post)

    def write_campaign(self, data):
        text = tomlkit.dumps({"rules": "grail", **data})
        (self.folder / "war.toml").write_text(text, encoding="utf-8")

    async def restart(self, **settings):
        """As `pbp run` does, with these settings changed."""
        self.settings = getattr(self, "settings", {}) | settings
        thread = str(Address(self.root, NAME, self.key))
        entry = {"name": "war", "file": "war.toml", "thread": thread} | self.settings
        path = self.folder / "scheduler.toml"
        path.write_text(tomlkit.dumps({"campaign": [entry]}), encoding="utf-8")
        await self.stop()
        self.config = read_config(path)
        self.config.state.mkdir(exist_ok=True)
        entry = self.config.entry("war")
        file, database = read_campaign(entry.file), self.config.database(entry)
        self.runner = Runner(
            entry, file, database, self._client, Throttle(), self._worker, seed=self.seed
        )
        await self.runner.start()
        await self.tick()

    async def stop(self):
        if self.runner:
            await asyncio.get_running_loop().run_in_executor(self._worker, self.runner.close)

    async def tick(self):
        await self.runner.tick()

    def follow(self):
        """To the thread that play is in."""
        self.key = Address.parse(self.status.thread).key

    def delete(self, number, *, shifting=False, rewriting=False):
        way = "ex0ch" if rewriting else "0ch+" if shifting else "in place"
        self.dat.write_bytes(without_post(self.dat.read_bytes(), number, way))

    @property
    def alerts(self):
        with self.gm() as war:
            return "\n".join(map(Audience("ja").say, needs.read_alerts(war)))

    def say(self, body, who="player", name=""):
        return self.board.post(self.key, Submission(who, name, "", body))

    async def answer(self, body, **more):
        number = self.say(body, **more)
        await self.tick()
        return number

    def number_for(self, value):
        """What to post so that the open roll comes out as `value`."""
        with self.gm() as war:
            return (value - keys.hidden(war.key)) % 100

    async def roll(self, value, form="{}"):
        return await self.answer(form.format(self.number_for(value)))

    async def paste(self, before="", after="", name=None):
        with self.gm() as war:
            draft = draft_operations.drafts(war)[0]
        name = draft.name if name is None else name(draft.name)
        return await self.answer(before + draft.body + after, who="gm", name=name)

    def gm(self):
        return desk.opened(self.config, "war")

    async def do(self, operation, *arguments, **more):
        with self.gm() as war:
            operation(war, *arguments, **more)
        await self.tick()

    async def perform(self, operation, **values):
        """As `pbp gm` does, with --yes."""
        return await perform(
            desk.TerminalDesk(self.config, "war"), operation, values, confirmed=True
        )

    async def revise(self, propose, *arguments):
        await self.do(lambda war: committing.commit(war, propose(war, *arguments)))

    @property
    def drafts(self):
        with self.gm() as war:
            return draft_operations.drafts(war)

    @property
    def war(self):
        with self.gm() as war:
            return war.progress().state

    @property
    def topic(self):
        with self.gm() as war:
            return war.progress().question.asks[0].topic

    @property
    def verdicts(self):
        with self.gm() as war:
            return {verdict.post: verdict.kind for verdict, _ in views.overview(war).verdicts}

    @property
    def status(self):
        """As `pbp status --json` gives it, in English."""
        return SimpleNamespace(
            **read_status(self.config, self.config.entry("war")).as_json(ENGLISH)
        )

    @property
    def needs(self):
        return [need.kind for need in read_status(self.config, self.config.entry("war")).needs]

    @property
    def dat(self):
        return self.board.folder / f"{self.key}.dat"

    @property
    def posts(self):
        return parse_file(self.dat.read_bytes()).posts

    @property
    def last(self):
        return self.posts[-1].body

    def report(self):
        return verify([parse_file(p.read_bytes()) for p in sorted(self.board.folder.glob("*.dat"))])

    def rolls(self):
        return self.report().rolls


@asynccontextmanager
async def open_table(folder):
    async with AsyncExitStack() as stack:
        worker = stack.enter_context(ThreadPoolExecutor(1))

        async def start(data=None, limits=None, meddle=None, stored=None, **settings):
            @web.middleware
            async def in_between(request, handler):
                if request.method != "POST":
                    table.reads += 1
                    return await (
                        table.obstruct(request, handler) if table.obstruct else handler(request)
                    )
                if not request.cookies:
                    return await handler(request)
                table.submissions += 1
                return await (table.meddle(request, handler) if table.meddle else handler(request))

            board = Board(folder / "threads", limits or Limits(interval=0))
            app = make_app(board)
            app.middlewares.append(in_between)
            root = await stack.enter_async_context(serving(app, 0))
            table = Table(folder, board, root, await stack.enter_async_context(Client()), worker)
            stack.push_async_callback(table.stop)
            table.meddle = meddle
            table.write_campaign(data or campaign())
            if stored:
                (folder / "state").mkdir()
                shutil.copy(stored / "war.db", folder / "state")
                shutil.copy(stored / "war.toml", folder)
                shutil.copy(stored / table.dat.name, table.dat)
            usual = {"posting": "auto", "rulings": "auto", "accept_terms": True}
            await table.restart(**{**usual, "post_interval": "0s", **settings})
            return table

        yield start
