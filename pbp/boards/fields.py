"""A post from the HTML fragments that every Japanese board, and every page, is made of."""

import re
from datetime import datetime, timedelta, timezone

from pbp.boards.text import unescape
from pbp.post import Post

JST = timezone(timedelta(hours=9))
LONGEST_POST = 2**20
"""A longer post, in characters, counts as deleted. No board takes a twentieth of this."""

MAIL = re.compile(r"\[([^\[\]]{0,64})\]")
"""A heading in plain text has the mail field in brackets after the name."""
TIME = re.compile(
    r"(?<![0-9])([0-9]{4}|[0-9]{2})[-/.年] ?([0-9]{1,2})[-/.月] ?([0-9]{1,2})[^0-9]{1,24}"
    r"(([0-9]{2}):([0-9]{2})(?::([0-9]{2})(?:\.([0-9]{1,6}))?)?)"
)
# Posters cannot make a raw "</b>", so a trip is recognised before anything is unescaped.
_MARKED_TRIP = re.compile(r" ?</b> ?◆([^\s<]+) ?<b>")
_BARE_TRIP = re.compile(r" ?◆([^\s<]{3,20}) ?")
_ID = re.compile(r"ID:([^\s(<]+)")
_CLOSING = re.compile(r"Over [0-9]+ ?(?:Thread)?|停止$|移転$")
_REMOVED = re.compile("あぼーん|削除|壊れて|DELETE")
_TIME_OF_DAY = re.compile(r"(?<![0-9])[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6})?)?")
_BREAK = re.compile(r"<br ?/?>|<hr ?/?>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
# Not links, since a board makes one of whatever looks like a URL.
_MARKUP = re.compile(r"<(?:b|font|span|strong)(?: [^<>]*)?>([^<>]+)</", re.IGNORECASE)


def post_of(
    number: int, name: str, mail: str, header: str, body: str, *, bare_trip: bool = False
) -> Post | None:
    """Make a post from its fields, or return None for the board's own closing lines. A broken post
    keeps its number, as deleted.

    With `bare_trip`, any ◆ in the name is the board's, as it turns a typed one into ◇.
    """
    if len(body) > LONGEST_POST:
        return Post(number, deleted=True)
    when = TIME.search(header)
    if when is None and _CLOSING.match(header):
        return None
    if when is None and not _hides_its_date(name, header, body):
        return Post(number, plain(body).strip(" "), plain(name), deleted=True)
    # Only eddist has three digits of a second, and its dat has no markup round a trip.
    is_eddist = when is not None and len(when[8] or "") == 3
    name, trip = name_and_trip(name, bare_trip or is_eddist)
    clock = _TIME_OF_DAY.search(header)
    poster = _ID.search(header)
    return Post(
        number,
        body=_body(body),
        name=name,
        trip=trip,
        mail=plain(mail),
        time=_time(when) if when else None,
        stamp=when[4] if when else clock[0] if clock else None,
        id=poster[1] if poster else None,
        markup=tuple(map(unescape, _MARKUP.findall(body))) if "</" in body else (),
    )


def _hides_its_date(name: str, header: str, body: str) -> bool:
    """Say whether a post without a date is alive. A deleted one has one word in every field."""
    name, header, body = (plain(field).strip() for field in (name, header, body))
    is_one_word = body == header or (body == name and not header.startswith("NG"))
    return bool(header and body) and not (is_one_word or _REMOVED.search(header))


def name_and_trip(field: str, bare: bool = False) -> tuple[str, str | None]:
    trip = _MARKED_TRIP.search(field) or (_BARE_TRIP.search(field) if bare else None)
    return plain(trip.re.sub("", field) if trip else field).strip(" "), trip[1] if trip else None


def plain(field: str) -> str:
    return unescape(_TAG.sub("", field))


def _body(field: str) -> str:
    # 0ch+ and 5ch pad every line with a space at each end, eddist only the whole body, and
    # ex0ch nothing. Only the padding goes: art depends on every other space.
    lines = _BREAK.split(field)
    if all(len(line) > 1 and line[0] == line[-1] == " " for line in lines):
        lines = [line[1:-1] for line in lines]
    elif len(field) > 1 and field[0] == field[-1] == " ":
        lines = _BREAK.split(field[1:-1])
    return plain("\n".join(lines))


def _time(match: re.Match[str]) -> datetime | None:
    year, month, day, _, hour, minute, second, fraction = match.groups("0")
    century = 2000 if len(year) == 2 else 0
    date = int(year) + century, int(month), int(day)
    try:
        time = datetime(
            *date, int(hour), int(minute), int(second), int(fraction.ljust(6, "0")), tzinfo=JST
        )
    except ValueError:  # boards show impossible dates on April Fools' Day
        return None
    return time if 1990 < time.year < 3000 else None


def lines_of(text: str) -> list[str]:
    """Split a saved file into lines, however an editor has ended them."""
    text = text.rstrip("\r\n\t \x1a")
    return [line.removesuffix("\r") for line in text.split("\n" if "\n" in text else "\r") if text]
