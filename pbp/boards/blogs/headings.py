"""The headings of posts among a page's lines: a number, a name and a date, on one line or a few."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pbp.boards.blogs.lines import SEAM, Line
from pbp.boards.fields import MAIL, TIME, post_of
from pbp.boards.text import escape
from pbp.post import Post

_MOST_LINES_ABOVE, _MOST_LINES_BELOW, _LONGEST_LINE = 4, 3, 400
_NUMBER = re.compile(
    rf"[\s{SEAM}]*(?:[\[【#＃]|No\.?|レス)?[ {SEAM}]*(\d{{1,5}})(?![\d/年月-])[\s{SEAM}]*[\]】.．]?"
)
_BEFORE_THE_NAME = re.compile(r"\A\s*[：:]?\s*(?:名前\s*[：:]|投稿者\s*[：:]|이름\s*:)?\s*")
_AFTER_THE_NAME = re.compile(r"[\s：:|｜]*(?:(?:投稿日時?|日時|날짜)\s*[：:]?)?[\s(（\[]*\Z")
_ID = re.compile(rf"ID ?[：:]{SEAM}* ?{SEAM}*([0-9A-Za-z+/.?!_-]{{2,20}}?)(?:\.net)?(?![!-'*-~])")
_TRIP = re.compile(rf"◆{SEAM}*([./0-9A-Za-z]{{8,12}})")
_TRAILER = re.compile(
    rf"(?:[ \xa0{SEAM})）\]]|　(?=ID|BE)|\.net\b|BE ?:\S+|\[\d+/\d+\]|\[\d+回発言\]"
    r"|[(（](?:\d+回?|\d+/\d+|[主副])[)）]|(?:HOST|発信元):\S+)*"
)


class Heading(NamedTuple):
    post: Post
    """The post has no body yet."""
    first: int
    last: int
    """The heading stands on these lines and those between."""
    rest: str
    """This follows the heading on its last line."""


def _without_seams(marked: str) -> tuple[str, list[int]]:
    """Give the text, and where each of its characters, and its end, is in the marked one."""
    places = [place for place, character in enumerate(marked) if character != SEAM]
    return marked.replace(SEAM, ""), [*places, len(marked)]


def _heading(lines: Sequence[Line], first: int, dated: int) -> Heading | None:
    marked = " ".join(line.marked for line in lines[first : dated + 1])
    number = _NUMBER.match(marked)
    text, places = _without_seams(marked[number.end() :]) if number else ("", [])
    if not (number and (when := TIME.search(text[:_LONGEST_LINE]))):
        return None
    name = marked[number.end() :][: places[when.start()]]
    rest, last = marked[number.end() :][places[when.end() - 1] + 1 :], dated
    poster = _ID.search(name)
    name = _ID.sub("", name)
    while True:
        rest = _TRAILER.sub("", rest, count=1)
        if not poster and (poster := _ID.match(rest)):
            rest = rest[poster.end() :]
            continue
        below = (
            lines[last + 1].marked.strip() if lines[last + 1 : dated + _MOST_LINES_BELOW] else ""
        )
        if rest or poster or not _ID.match(below.lstrip(f" {SEAM}")):
            break
        rest, last = below, last + 1
    trip = _TRIP.search(name)
    name = _TRIP.sub("", name).replace(SEAM, "")
    mail = MAIL.search(name)
    name = _AFTER_THE_NAME.sub("", _BEFORE_THE_NAME.sub("", MAIL.sub("", name)), count=1)
    header = when[0] + (f" ID:{poster[1]}" if poster else "")
    signed = escape(name) + (f" </b>◆{trip[1]} <b>" if trip else "")
    post = post_of(int(number[1]), signed, escape(mail[1]) if mail else "", header, "")
    return Heading(post, first, last, rest) if post and len(name) <= 100 else None


def headings_in(lines: Sequence[Line]) -> list[Heading]:
    """A page sets all its headings alike, which shows whether a number above a date is one's."""
    dated = [at for at, line in enumerate(lines) if TIME.search(line.text[:_LONGEST_LINE])]
    choices = []
    for above, at in zip([-1, *dated], dated, strict=False):
        firsts = range(at, max(above, at - _MOST_LINES_ABOVE - 1), -1)
        found = (_heading(lines, first, at) for first in firsts if not lines[first].is_blank)
        choices.append({at - each.first: each for each in found if each})

    def numbers_told_apart(height: int) -> tuple[int, int]:
        return len({each[height].post.number for each in choices if height in each}), -height

    usual = max(range(_MOST_LINES_ABOVE + 1), key=numbers_told_apart)

    def kind(heading: Heading) -> object:
        return tuple(block.kind for block in lines[heading.first].blocks[-1:])

    kinds = Counter(kind(each[usual]) for each in choices if usual in each)

    def best(found: dict[int, Heading]) -> Heading | None:
        """A body's last line may begin with a number, and must not be taken into a heading."""
        if usual in found and 0 in found and kinds[kind(found[usual])] < max(kinds.values()):
            return found[0]
        return found.get(usual) or found.get(0)

    return [*filter(None, map(best, choices))]
