"""A board with 0ch+'s default limits, written from its observed behaviour and none of pbp's code.

It plays too: whenever a call is posted, an anonymous reader answers it at once.
"""

import base64
import hashlib
import html
import random
import re
from urllib.parse import parse_qsl

from aiohttp import web

SETTING = b"BBS_LINE_NUMBER=12\nBBS_MESSAGE_COUNT=2048\nBBS_COLUMN_NUMBER=256\nBBS_SAMBATIME=\n"


def page(title, text=""):
    return web.Response(
        body=f"<title>{title}</title>{text}".encode("cp932"), content_type="text/html"
    )


class StrictBoard:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.lines, self.refusals, self.posts_by_http = [], [], 0
        self.previous, self.call, self.quiet_polls = None, "", 0
        self.app = web.Application()
        self.app.router.add_get("/anka/SETTING.TXT", self.setting)
        self.app.router.add_get("/anka/dat/1700000000.dat", self.dat)
        self.app.router.add_post("/test/bbs.cgi", self.bbs_cgi)
        self.add(b"", b"first", "starter")

    async def setting(self, request):
        return web.Response(body=SETTING)

    async def dat(self, request):
        self.quiet_polls += 1
        if self.quiet_polls > 50:
            self.answer()  # the last answer was not one that the call takes
        raw, start = b"".join(self.lines), request.http_range.start
        return web.Response(body=raw[start:], status=200 if start is None else 206)

    async def bbs_cgi(self, request):
        if "NAME" not in request.cookies:
            confirm = page("■ 書き込み確認 ■")
            confirm.set_cookie("NAME", "x")
            return confirm
        self.posts_by_http += 1
        form = dict(parse_qsl((await request.read()).decode(), encoding="latin-1"))
        if refusal := self.submit(*(form[key].encode("latin-1") for key in ("FROM", "MESSAGE"))):
            return page("ＥＲＲＯＲ！", f"ＥＲＲＯＲ：{refusal}")
        return page("書きこみました。")

    def submit(self, name, message):
        body = message.replace(b"<", b"&lt;").replace(b">", b"&gt;").replace(b"\n", b"<br>")
        rows = body.split(b"<br>")
        checks = {
            "本文が長すぎます！": len(body) > 2048,
            "改行が多すぎます！": len(rows) > 24,
            "長すぎる行があります！": max(map(len, rows)) > 256,
            "レスアンカーリンクが多すぎます！": len(re.findall(rb"&gt;&gt;[1-9]", body)) > 10,
            "二重かきこですか？？": len(body) == self.previous,
        }
        if refusal := next((text for text, broken in checks.items() if broken), None):
            self.refusals.append(refusal)
            return refusal
        self.previous = len(body) + 2 * (len(rows) - 1)
        shown, _, key = name.partition(b"#")
        trip = base64.b64encode(hashlib.sha1(key).digest())[:12].replace(b"+", b".")
        self.add(shown + b" </b>" + "◆".encode("cp932") + trip + b" <b>", body, "gm")
        self.read(html.unescape(message.decode("cp932")))
        return None

    def add(self, name, body, poster):
        number, self.quiet_polls = len(self.lines), 0
        header = f"2027/01/01(金) 21:{number // 60:02}:{number % 60:02} ID:{poster}".encode("cp932")
        padded = b" " + body.replace(b"<br>", b" <br> ") + b" "
        self.lines.append(b"<>".join([name, b"", header, padded, b""]) + b"\n")

    def read(self, text):
        """A long call is split over posts, so each post that could be its last is answered."""
        heading = list(re.finditer(r"↓1$", text, re.MULTILINE))
        self.call = text[heading[-1].end() :] if heading else self.call + text
        if heading or "[call" in text or re.search(r"^\d[．.]", text, re.MULTILINE):
            self.answer()

    def answer(self):
        options = re.findall(r"^(\d)[．.]", self.call, re.MULTILINE)
        option = self.chance.choice(options[:-1] or options or [""])
        number = self.chance.randint(10, 100) if "[call" in self.call or not option else ""
        self.add(b"", f"{option} {number}".strip().encode(), f"reader{len(self.lines) % 5}")
