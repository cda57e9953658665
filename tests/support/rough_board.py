"""A board at its worst, written from the servers' observed behaviour and none of pbp's code.

It has threads that fill, the rule of 5 in 7, and readers who answer each call once. With `faults`
it also drops, delays, throttles and deletes.
"""

import asyncio
import base64
import hashlib
import html
import random
import re
import time
from collections import Counter
from dataclasses import dataclass
from urllib.parse import parse_qsl

from aiohttp import web

from tests.support.strict_board import SETTING, page

FIRST_KEY = 1700000000
DELETED = "<>".join(["あぼーん"] * 5).encode("cp932") + b"\n"


@dataclass
class Stored:
    serial: str
    text: str
    delay: float
    deleted: bool = False


class RoughBoard:
    def __init__(self, seed, *, posts=1000, faults=0.0, resend_after=0.6, only=()):
        self.chance, self.most, self.faults = random.Random(seed), posts, faults
        self.resend_after, self.only = resend_after, only
        self.threads, self.titles, self.hosts = {}, {}, []
        self.stored, self.happened, self.tasks = [], Counter(), set()
        self.clock, self.call, self.asked = 0, None, asyncio.Event()
        self.on_post = lambda stage: None
        self.vanished = set()
        """The stamps of the posts that were deleted without a trace."""
        self.app = web.Application(middlewares=[self.throttle])
        self.app.router.add_get("/anka/SETTING.TXT", self.setting)
        self.app.router.add_get("/anka/subject.txt", self.subjects)
        self.app.router.add_get("/anka/dat/{key}.dat", self.dat)
        self.app.router.add_post("/test/bbs.cgi", self.bbs_cgi)
        self.add(self.start(b"war"), b"", b"first", "starter")

    def fault(self, name, weight=1.0):
        happens = name in (self.only or [name]) and self.chance.random() < self.faults * weight
        self.happened[name] += happens
        return happens

    @web.middleware
    async def throttle(self, request, handler):
        self.asked.set()
        if self.fault("429", 0.1):
            return web.Response(status=429, headers={"Retry-After": "0.1"})
        if request.method == "GET" and self.fault("503", 0.2):
            return web.Response(status=503)
        return await handler(request)

    async def setting(self, request):
        return web.Response(
            body=SETTING + b"timecount=7\ntimeclose=5\nBBS_RES_MAX=%d\n" % self.most
        )

    async def subjects(self, request):
        rows = (b"%d.dat<>%s (%d)\n" % (k, self.titles[k], len(t)) for k, t in self.threads.items())
        return web.Response(body=b"".join(rows))

    async def dat(self, request):
        raw, start = (
            b"".join(self.threads[int(request.match_info["key"])]),
            request.http_range.start,
        )
        if start is not None and start >= len(raw):
            return web.Response(status=416)
        return web.Response(body=raw[start:], status=200 if start is None else 206)

    async def bbs_cgi(self, request):
        if "NAME" not in request.cookies:
            confirm = page("■ 書き込み確認 ■")
            confirm.set_cookie("NAME", "x")
            return confirm
        pairs = parse_qsl((await request.read()).decode(), encoding="latin-1")
        form = {key: value.encode("latin-1") for key, value in pairs}
        self.on_post("received")
        if refusal := self.refusal(form):
            self.happened[refusal] += 1
            return page("ＥＲＲＯＲ！", f"ＥＲＲＯＲ：{refusal}")
        if self.fault("dropped"):
            request.transport and request.transport.abort()
            return web.Response(status=502)
        if self.fault("swallowed"):
            return page("書きこみました。")
        if (late := self.fault("late", 0.5)) or self.fault("delayed"):
            wait = self.resend_after * (self.chance.uniform(1.3, 3) if late else 0.2)
            self.tasks.add(asyncio.create_task(self.store_later(form, wait)))
            return page("書きこみました。")
        self.store(form, 0)
        self.on_post("stored")
        return web.Response(status=504) if self.fault("504") else page("書きこみました。")

    def refusal(self, form):
        if len(form["MESSAGE"].replace(b">", b"&gt;").replace(b"\n", b"<br>")) > 2048:
            return "本文が長すぎます！"
        if form["MESSAGE"].count(b"\n") >= 24:
            return "改行が多すぎます！"
        if "key" in form and len(self.threads[int(form["key"])]) >= self.most:
            return f"{self.most}を超えてます。"
        return "連続投稿ですか？？" if "key" in form and self.hosts[-7:].count("gm") >= 5 else None

    async def store_later(self, form, wait):
        began = time.monotonic()
        await asyncio.sleep(wait)
        if "key" not in form or len(self.threads[int(form["key"])]) < self.most:
            self.store(form, time.monotonic() - began)

    def start(self, title):
        key = FIRST_KEY + len(self.threads)
        self.threads[key], self.titles[key] = [], title
        return key

    def store(self, form, delay):
        key = int(form["key"]) if "key" in form else self.start(form["subject"])
        shown, _, secret = form["FROM"].partition(b"#")
        trip = base64.b64encode(hashlib.sha1(secret).digest())[:12].replace(b"+", b".")
        body = form["MESSAGE"].replace(b"<", b"&lt;").replace(b">", b"&gt;").replace(b"\n", b"<br>")
        self.add(key, shown + b" </b>" + "◆".encode("cp932") + trip + b" <b>", body, "gm")
        text = html.unescape(form["MESSAGE"].decode("cp932"))
        serial = re.findall(r"\[#(\w{6})", text)[-1]
        first_copy = all(each.serial != serial for each in self.stored)
        self.stored.append(Stored(serial, text, delay))
        if first_copy and (headings := list(re.finditer(r"↓1$", text, re.MULTILINE))):
            self.call = key, text[headings[-1].start() :]
            self.answer()
        if len(self.threads[key]) > 3 and self.fault("deleted"):
            self.delete(self.threads[key])

    def add(self, key, name, body, poster):
        lines = self.threads[key]
        if len(lines) >= self.most:
            return
        self.clock += 1
        stamp = f"{self.clock // 3600:02}:{self.clock // 60 % 60:02}:{self.clock % 60:02}"
        header = f"2027/01/01(金) {stamp} ID:{poster}".encode("cp932")
        self.hosts += [poster] * bool(lines)
        lines.append(
            b"<>".join([name, b"", header, body, b"" if lines else self.titles[key]]) + b"\n"
        )
        if len(lines) == self.most:
            lines.append(b"x<><>Over %d Thread<>full<>\n" % self.most)

    def answer(self):
        key, call = self.call
        options = re.findall(r"^(\d)[．.]", call, re.MULTILINE)
        option = self.chance.choice(options[:-1] or options or [""])
        number = self.chance.randint(10, 100) if "[call" in call or not option else ""
        self.add(key, b"", f"{option} {number}".strip().encode(), f"reader{self.clock % 5}")

    def delete(self, lines):
        """One of the latest posts, in each of the three ways that the servers have."""
        index = self.chance.randrange(max(1, len(lines) - 8), min(len(lines), self.most))
        for post in self.stored:
            post.deleted |= f"[#{post.serial}".encode() in lines[index]
        way = self.chance.choice(["in place", "shifting", "shifting and editing"])
        if way != "in place" and (stamp := re.search(rb"\d\d:\d\d:\d\d", lines[index])):
            self.vanished.add(stamp[0].decode())
        lines[index : index + 1] = [DELETED] if way == "in place" else []

        def edited(match):
            number = int(match[1])
            if number == index + 1:
                return b"&gt;&gt;DeletedRes"
            return b"&gt;&gt;%d" % (number - (number > index + 1))

        if way == "shifting and editing":
            lines[index:] = [re.sub(rb"&gt;&gt;(\d+)", edited, line) for line in lines[index:]]
