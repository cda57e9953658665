"""したらば, OpenChamchiJS and あにまん as their clients' and their own source describe them."""

import html
import re
from urllib.parse import parse_qsl

from aiohttp import web


class Shitaraba:
    path = "/bbs/read.cgi/otaku/1/1700000000/"

    def __init__(self):
        self.posts, self.count, self.archived = {}, 0, False
        self.app = web.Application()
        self.app.router.add_get("/bbs/rawmode.cgi/otaku/1/1700000000/{span:.*}", self.rawmode)
        self.app.router.add_get("/bbs/read_archive.cgi/otaku/1/1700000000/", self.archive)
        self.app.router.add_post("/bbs/write.cgi/otaku/1/1700000000/", self.write)
        self.say("first", "starter")

    def say(self, body, poster="reader", name=b"nanashi"):
        self.count += 1
        body = body if isinstance(body, bytes) else body.encode("euc_jp")
        body = body.replace(b"<", b"&lt;").replace(b">", b"&gt;").replace(b"\n", b"<br>")
        date = f"2027/01/01(金) 21:00:{self.count:02}".encode("euc_jp")
        self.posts[self.count] = name.partition(b"#")[0], date, body, poster.encode()
        return self.count

    async def rawmode(self, request):
        if self.archived:
            return web.Response(headers={"ERROR": "STORAGE IN"})
        first = int(request.match_info["span"].rstrip("-") or 1)
        rows = (
            b"%d<>%s<><>%s<>%s<>title<>%s\n" % (n, *p) for n, p in self.posts.items() if n >= first
        )
        return web.Response(body=b"".join(rows))

    async def archive(self, request):
        rows = (
            b"<dt>%d \xa1\xa7<b>%s</b>\xa1\xa7%s ID:%s<dd> %s <br><br>\n"
            % (n, p[0], p[1], p[3], p[2])
            for n, p in self.posts.items()
        )
        return web.Response(body=b"<html><h1>title</h1><dl>" + b"".join(rows) + b"</dl>")

    async def write(self, request):
        form = dict(parse_qsl((await request.read()).decode(), encoding="latin-1"))
        assert (form["DIR"], form["BBS"], form["KEY"]) == ("otaku", "1", "1700000000")
        self.say(form["MESSAGE"].encode("latin-1"), "gm", form["NAME"].encode("latin-1"))
        return web.Response(body="<title>書きこみました。</title>".encode("euc_jp"))


class Chamchi:
    path = "/trace/anchor/77/recent"

    def __init__(self):
        self.posts, self.count = {}, -1
        self.app = web.Application()
        self.app.router.add_get("/api/boards/anchor/threads/77/responses", self.read)
        self.app.router.add_post("/api/boards/anchor/threads/77/responses", self.write)
        self.say("first", "starter")

    def say(self, body, poster="reader", name="참치"):
        self.count += 1
        self.posts[self.count] = {
            "id": f"c{self.count}", "seq": self.count, "username": name, "authorId": poster,
            "content": body, "attachment": None, "visible": True, "deleted": False,
            "createdAt": f"2027-01-01T12:00:{self.count:02}.123Z",
        }  # fmt: skip
        return self.count

    async def read(self, request):
        span = range(int(request.query["startSeq"]), int(request.query["endSeq"]) + 1)
        return web.json_response([post for n, post in self.posts.items() if n in span])

    async def write(self, request):
        form = await request.json()
        name = form["username"].partition("#")[0] + "◆0wnB0ardsT"
        return web.json_response(self.posts[self.say(form["content"], "gm", name)], status=201)


class Animanch:
    """It shows no IDs, and its name field holds 15 characters."""

    path = "/board/4242/"

    def __init__(self):
        self.posts, self.next_die = {}, 1
        self.app = web.Application()
        self.app.router.add_get(self.path, self.read)
        self.say("最初のレス")

    def say(self, body, name=""):
        assert len(name) <= 15 and len(body) <= 1000
        shown, _, key = name.partition("#")
        shown = html.escape(shown.replace("◆", "◇") or "匿名") + (
            f"◆{key[::-1][:10]}" if key else ""
        )
        body = re.sub(r"dice1d\d+=", rf"\g<0>{self.next_die} ({self.next_die})", html.escape(body))
        body = re.sub(r"&gt;&gt;(\d+)", r'<a class="reslink" href="#res\1">\g<0></a>', body)
        self.posts[number := len(self.posts) + 1] = shown, body.replace("\n", "<br>")
        return number

    def html(self):
        items = "".join(
            f"""
  <li id="res{n}"><div class="resheader"><span class="resnumber">{n}</span>
    <span class="resname">{name}</span><span class="resposted">27/01/01(金) 21:{n // 60:02}:{n % 60:02}</span></div>
    <div class="resbody">
      <p>{body}</p><a class="thumb" href="a.png">画像</a><div class="reply">&gt;&gt;9</div>
    </div></li>"""
            for n, (name, body) in self.posts.items()
        )
        head = "<title>【安価】冬の戦争｜あにまん掲示板</title>"
        return f'<!DOCTYPE html><html>{head}<h1>あにまん</h1><ul id="resList">{items}</ul></html>'

    async def read(self, request):
        return web.Response(text=self.html(), content_type="text/html")
