"""What the console's routes share: their replies, and doing the work of a form only once."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from functools import wraps
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from aiohttp import web

from pbp.console.forms import SentForm
from pbp.console.guard import audience_of, language_of
from pbp.faults import explanation
from pbp.host.gm.operation import Stale
from pbp.host.service.scheduler import Running
from pbp.messages import Message
from pbp.practice.room import PracticeRoom
from pbp.render.web import environment

Body = dict[str, object]
Handler = Callable[[web.Request], Awaitable[web.Response]]
FormWork = Callable[[web.Request, SentForm], Awaitable[Body]]

_FORMS_REMEMBERED = 500


class Answer(NamedTuple):
    """The page's script gets an answer in reply to a form."""

    status: int
    body: Body

    def response(self) -> web.Response:
        return web.json_response(self.body, status=self.status)


async def answer(request: web.Request, work: Awaitable[Body]) -> Answer:
    try:
        return Answer(200, await work)
    except web.HTTPNotFound:
        return Answer(404, {"problem": audience_of(request).say("console.problem.no_such_page")})
    except Exception as error:
        problem = audience_of(request).say(explanation(error))
        return Answer(409 if isinstance(error, Stale) else 400, {"problem": problem})


class SentForms:
    """Forms are worked on one at a time, and their answers are remembered."""

    def __init__(self) -> None:
        self._answers: OrderedDict[str, asyncio.Task[Answer]] = OrderedDict()
        self._one_at_a_time = asyncio.Lock()

    async def once(
        self, request: web.Request, form: SentForm, work: FormWork, again: bool
    ) -> Answer:
        """A form that comes again gets the answer that it got before, if that did anything.

        With `again`, that holds only while the first is still at work.
        """
        key = request.path + form.digest

        async def in_turn() -> Answer:
            async with self._one_at_a_time:
                return await answer(request, work(request, form))

        if key not in self._answers:
            self._answers[key] = asyncio.create_task(in_turn())
            if len(self._answers) > _FORMS_REMEMBERED:
                self._answers.popitem(last=False)
        given = await asyncio.shield(self._answers[key])
        if again or given.status != 200 or "confirm" in given.body:
            self._answers.pop(key, None)
        return given


CAMPAIGNS = web.AppKey("campaigns", Running)
PRACTICE = web.AppKey("practice", PracticeRoom)
SENT = web.AppKey("sent", SentForms)


def takes_a_form(again: bool | Callable[[SentForm], bool]) -> Callable[[FormWork], Handler]:
    """Make a route of a form's work. With `again`, the same form twice is no double click."""

    def route_of(work: FormWork) -> Handler:
        @wraps(work)
        async def route(request: web.Request) -> web.Response:
            form = await SentForm.of(request)
            is_meant = again(form) if callable(again) else again
            return (await request.app[SENT].once(request, form, work, is_meant)).response()

        return route

    return route_of


def html(request: web.Request, template: str, **views: object) -> str:
    return environment("console", language_of(request)).get_template(template).render(views)


def page(request: web.Request, template: str, **views: object) -> web.Response:
    return web.Response(text=html(request, template, **views), content_type="text/html")


def said(request: web.Request, message: Message) -> Body:
    return {"said": audience_of(request).say(message)}


def are_you_sure(request: web.Request, form: SentForm, doubt: Message, **instead: str) -> Body:
    """Ask before doing what the form says. It then comes again, with `confirmed`."""
    fields = {**form.fields, **instead}
    facts = {"action": request.path, "fields": fields, "doubt": doubt, "to_confirm": "yes"}
    return {"confirm": html(request, "confirm.html", **facts, changes=None)}


def campaign_path(name: str, rest: str = "") -> str:
    return f"/c/{quote(name)}/{rest}"


def download(name: str, content: bytes) -> web.Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return web.Response(body=content, headers={"Content-Disposition": disposition})


def file_in(folder: Path, name: str) -> Path:
    path = (folder / name).resolve()
    if not (path.is_relative_to(folder.resolve()) and path.is_file()):
        raise web.HTTPNotFound
    return path
