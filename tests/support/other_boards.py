"""したらば and OpenChamchiJS as their clients' and their own source describe them."""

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
