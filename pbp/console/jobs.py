"""Work that takes a while, and whose progress the page shows."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

from pbp.console.guard import audience_of
from pbp.console.replies import Answer, Body, answer, html
from pbp.errors import Failure
from pbp.messages import Message

routes = web.RouteTableDef()


@dataclass
class Job:
    total: int | None = None
    done: int = 0
    is_unwanted: bool = False

    def advance(self, steps: int) -> None:
        """The work calls this from its own thread, and so learns when to stop."""
        if self.is_unwanted:
            raise Failure("console.problem.stopped")
        self.done += steps


JOBS = web.AppKey("jobs", dict[str, tuple[Job, asyncio.Task[Answer]]])


def begin(request: web.Request, title: Message, work: Callable[[Job], Body]) -> Body:
    """Start the work on a thread. What it returns is the answer once it is done."""
    key, job = secrets.token_hex(8), Job()
    task = asyncio.create_task(answer(request, asyncio.to_thread(work, job)))
    request.app[JOBS][key] = job, task
    heading = audience_of(request).say(title)
    return {"job": f"/jobs/{key}", "dialog": html(request, "progress.html", heading=heading)}


@routes.route("*", "/jobs/{key}")
async def _look(request: web.Request) -> web.Response:
    jobs, key = request.app[JOBS], request.match_info["key"]
    if key not in jobs:
        raise web.HTTPNotFound
    job, task = jobs[key]
    job.is_unwanted |= request.method == "POST"
    if not task.done():
        return web.json_response({"done": job.done, "total": job.total})
    del jobs[key]
    return task.result().response()


async def stop_all(app: web.Application) -> None:
    for job, _ in app[JOBS].values():
        job.is_unwanted = True
    await asyncio.gather(*(task for _, task in app[JOBS].values()))
