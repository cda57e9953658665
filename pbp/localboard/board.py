"""The board's threads, kept on disk as the dat files that it serves."""

import base64
import hmac
import os
import re
import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pbp.boards import text
from pbp.boards.dat import parse_bytes
from pbp.boards.fields import JST
from pbp.boards.settings import KEYS
from pbp.dice.trips import trip
from pbp.messages import Message
from pbp.post import Limits

NAME = "anka"
TITLE = "pbp 練習板"
NAMELESS = "名無しさん"
# Hangul costs eight bytes a syllable on a Shift_JIS board, so one for practice has to be roomy.
ROOMY = Limits(
    posts=5000, lines=60, size=8192, line_size=1024, title_size=256, interval=0, thread_size=0
)

# Clients tell refusals apart by these words, so they are the ones that 0ch+ uses.
_REFUSALS = {
    "size": "本文が長すぎます！",
    "lines": "改行が多すぎます！",
    "line_size": "長すぎる行があります！",
    "anchors": "レスアンカーリンクが多すぎます！",
    "no_title": "サブジェクトが存在しません！",
    "title_size": "サブジェクトが長すぎます！",
    "no_thread": "このスレッドは移転されたようです。",
    "full": "{most}を超えてます。このスレッドにはもう書けない。。。",
    "thread_size": "datファイルのサイズが限界を超えました。",
    "in_a_row": "連続投稿ですか？？",
    "no_body": "本文がありません！",
    "name_size": "名前が長すぎます！",
    "mail_size": "メールアドレスが長すぎます！",
    "too_soon": "593 {interval} sec たたないと書けません。({passed} sec)",
    "twice": "二重かきこですか？？",
    "bad_form": "フォーム情報が正しく読めないです。",
}
_DICE = re.compile(r"!([1-9][0-9]?)[dD]([1-9][0-9]{0,3})(?![0-9])")
_NO_FAKES = str.maketrans("◆★", "◇☆")
_WIDE_DIGITS = str.maketrans("0123456789", "０１２３４５６７８９")


def _roll(command: re.Match[str]) -> str:
    """Roll the dice, and show them in markup, which nobody can type."""
    count, sides = map(int, command.groups())
    total = sum(secrets.randbelow(sides) + 1 for _ in range(count))
    return f"<b>【{count}D{sides}:{total}】</b>"


class Refusal(Exception):
    """The board refuses a post. The exception's text is the error line of the reply."""

    def __init__(self, cause: str, **facts: int) -> None:
        super().__init__(_REFUSALS[cause].format(**facts))
        self.message = Message(f"localboard.refused.{cause}", **facts)


@dataclass(frozen=True)
class Submission:
    visitor: str
    """Everybody on loopback has one address, so a cookie stands for it."""
    name: str
    mail: str
    body: str


@dataclass(frozen=True)
class Listing:
    key: str
    title: str
    """The title is as it is stored, and so escaped."""
    count: int


class Board:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        folder.mkdir(parents=True, exist_ok=True)
        self._salt = secrets.token_bytes(16)
        self._last_post: dict[str, datetime] = {}
        self._latest: list[str] = []
        self._last_body: dict[tuple[str, str], str] = {}

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.dat"

    def dat(self, key: str) -> bytes | None:
        exists = re.fullmatch(r"[0-9]{1,12}", key) and self._path(key).exists()
        return self._path(key).read_bytes() if exists else None

    def listings(self) -> list[Listing]:
        """The thread that was last posted to comes first."""
        found = []
        for path in sorted(self.folder.glob("*.dat"), key=lambda p: -p.stat().st_mtime_ns):
            if raw := self.dat(path.stem):
                title = text.decode(raw.partition(b"\n")[0].rpartition(b"<>")[2])
                found.append(Listing(path.stem, title, raw.count(b"\n")))
        return found

    def setting_txt(self) -> str:
        values = vars(self.limits) | {"lines": self.limits.lines // 2}
        settings = {"BBS_TITLE": TITLE, "BBS_NONAME_NAME": NAMELESS, "BBS_UNICODE": "pass"}
        settings |= {key: str(values[name]) for name, key in KEYS.items()}
        return "".join(f"{key}={value}\n" for key, value in settings.items())

    def start_thread(self, title: str, first: Submission) -> str:
        title = " ".join(title.split("\n")).strip()
        if not title:
            raise Refusal("no_title")
        if text.size(title) > self.limits.title_size:
            raise Refusal("title_size")
        number = int(datetime.now(JST).timestamp())
        while self._path(str(number)).exists():
            number += 1
        self._append(str(number), self._line(str(number), first, title))
        return str(number)

    def post(self, key: str, submission: Submission) -> int:
        """Add the post, and return its number."""
        raw = self.dat(key)
        if raw is None:
            raise Refusal("no_thread")
        count, most = raw.count(b"\n"), self.limits.posts
        last = raw.rstrip(b"\n").rpartition(b"\n")[2]
        if count >= most or parse_bytes(count, last) is None:
            raise Refusal("full", most=most)
        if 0 < self.limits.thread_size * 1024 <= len(raw):
            raise Refusal("thread_size")
        if 0 < self.limits.in_a_row <= self._latest.count(submission.visitor):
            raise Refusal("in_a_row")
        lines = self._line(key, submission)
        self._latest = [*self._latest, submission.visitor][-self.limits.among :]
        if count + 1 == most:
            number = str(most + 1).translate(_WIDE_DIGITS)
            lines += f"{number}<><>Over {most} Thread<>レスが上限に達しました。<>\n"
        self._append(key, lines)
        return count + 1

    def _append(self, key: str, lines: str) -> None:
        with self._path(key).open("ab") as dat:
            dat.write(text.encode(lines))
            dat.flush()
            os.fsync(dat.fileno())

    def _line(self, key: str, submission: Submission, title: str = "") -> str:
        now = datetime.now(JST)
        body = re.sub(r"\r\n?", "\n", submission.body)
        name, mail = (re.sub(r"[\r\n]", "", field) for field in (submission.name, submission.mail))
        shown, *secret = re.split(r"(?<!&)[#＃]", name, maxsplit=1)
        shown = text.escape(shown).translate(_NO_FAKES)
        if secret:
            shown += f" </b>◆{trip(secret[0])} <b>"
        mail = text.escape(re.split(r"(?<!&)#", mail)[0])
        self._check(key, submission.visitor, shown, mail, body, now)

        day = f"{now:%Y/%m/%d}({'月火水木金土日'[now.weekday()]})"
        mac = hmac.digest(self._salt, f"{day} {submission.visitor}".encode(), "sha256")
        header = f"{day} {now:%H:%M:%S}.{now.microsecond // 10000:02}"
        header += f" ID:{base64.b64encode(mac)[:8].decode()}"
        stored = "<br>".join(f" {text.escape(line)} " for line in body.split("\n"))
        stored = _DICE.sub(_roll, stored)
        return "<>".join([shown or NAMELESS, mail, header, stored, text.escape(title)]) + "\n"

    def _check(
        self, key: str, visitor: str, name: str, mail: str, body: str, now: datetime
    ) -> None:
        limits = self.limits
        if not body.strip():
            raise Refusal("no_body")
        if broken := text.broken_limit(body, limits):
            raise Refusal(broken)
        if len(text.encode(name)) > limits.name_size:
            raise Refusal("name_size")
        if len(text.encode(mail)) > limits.mail_size:
            raise Refusal("mail_size")
        previous, self._last_post[visitor] = self._last_post.get(visitor), now
        if previous and 0 <= (passed := (now - previous).total_seconds()) < limits.interval:
            raise Refusal("too_soon", interval=limits.interval, passed=round(passed))
        # Players repeat "1" all evening, so only a long post is taken for a slip of the finger.
        if len(body) > 40 and self._last_body.get((key, visitor)) == body:
            raise Refusal("twice")
        self._last_body[key, visitor] = body
