"""The dat file: one post a line, as ``name<>mail<>date and ID<>body<>title``."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from pbp.boards.text import ENCODING, detect_encoding, unescape
from pbp.post import Post

JST = timezone(timedelta(hours=9))

# Posters cannot make a raw "</b>", so a trip is recognised before anything is unescaped.
_TRIP = re.compile(r" ?</b> ?◆([^\s<]+) ?<b>")
_TIME = re.compile(
    r"([0-9]{4}|[0-9]{2})/([0-9]{2})/([0-9]{2})[^0-9]{1,24}"
    r"(([0-9]{2}):([0-9]{2})(?::([0-9]{2})(?:\.([0-9]{1,6}))?)?)"
)
_ID = re.compile(r"ID:([^\s(<]+)")
_CLOSING = re.compile(r"Over [0-9]+ Thread|停止$|移転$")
_BREAK = re.compile(r"<br ?/?>|<hr>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
# Not links, since a board makes one of whatever looks like a URL.
_MARKUP = re.compile(r"<(?:b|font|span|strong)(?: [^<>]*)?>([^<>]+)</", re.IGNORECASE)


@dataclass(frozen=True)
class Thread:
    title: str
    posts: list[Post]
    key: str | None = None
    read_at: datetime | None = None
    """By the board's clock, if it came from the board just now."""


def parse_file(raw: bytes) -> Thread:
    """A saved dat, also one that an editor has saved again in its own way."""
    text = raw.decode(detect_encoding(raw), "replace").rstrip("\r\n\t \x1a")
    lines = text.split("\n" if "\n" in text else "\r") if text else []
    posts = (parse_line(number, line) for number, line in enumerate(lines, 1))
    title = _plain(_fields(lines[0])[4]).strip() if lines else ""
    return Thread(title, [post for post in posts if post])


def parse_bytes(number: int, line: bytes) -> Post | None:
    return parse_line(number, line.decode(ENCODING, "replace"))


def parse_line(number: int, line: str) -> Post | None:
    """None for the board's own closing lines. A broken line keeps its number, as deleted."""
    name, mail, header, body, _ = _fields(line)
    when = _TIME.search(header)
    if when is None:
        if _CLOSING.match(header):
            return None
        return Post(number, _plain(body).strip(" "), _plain(name), deleted=True)
    trip = _TRIP.search(name)
    poster = _ID.search(header)
    return Post(
        number,
        body=_body(body),
        name=_plain(_TRIP.sub("", name)).strip(" "),
        trip=trip[1] if trip else None,
        mail=_plain(mail),
        time=_time(when),
        stamp=when[4],
        id=poster[1] if poster else None,
        markup=tuple(map(unescape, _MARKUP.findall(body))) if "</" in body else (),
    )


def _fields(line: str) -> list[str]:
    return [*line.removesuffix("\r").split("<>"), "", "", "", ""][:5]


def _plain(field: str) -> str:
    return unescape(_TAG.sub("", field))


def _body(field: str) -> str:
    # 0ch+ and 5ch pad every line with a space at each end, eddist only the whole body, and
    # ex0ch nothing. Only the padding goes: art depends on every other space.
    lines = _BREAK.split(field)
    if all(len(line) > 1 and line[0] == line[-1] == " " for line in lines):
        lines = [line[1:-1] for line in lines]
    elif len(field) > 1 and field[0] == field[-1] == " ":
        lines = _BREAK.split(field[1:-1])
    return _plain("\n".join(lines))


def _time(match: re.Match[str]) -> datetime | None:
    year, month, day, _, hour, minute, second, fraction = match.groups("0")
    century = 2000 if len(year) == 2 else 0
    date = int(year) + century, int(month), int(day)
    try:
        return datetime(
            *date, int(hour), int(minute), int(second), int(fraction.ljust(6, "0")), tzinfo=JST
        )
    except ValueError:  # boards show impossible dates on April Fools' Day
        return None
