"""What a post points at: posts of its own thread or another, and addresses."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_MOST_POSTS = 30
_N = r"[0-9０-９]{1,6}(?![0-9０-９])"
_SPAN = rf"{_N}(?:[-－～~]{_N})?"
_ARROW = r"(?:>>|＞＞|≫)"
_EARLIER = r"(?P<back>前[々前]?スレ(?:ッド)?|(?:이전|전) ?(?:스레드?|어장))(?:の|의)?[ 　]?"
_ELSEWHERE = (
    r"(?:(?:その|[Pp]art ?)[0-9０-９]{1,3}|[0-9０-９]{1,3}スレ目)の[ 　]?"
    r"|(?:次|本|別|他|元|過去|雑談|初代)スレの?[ 　]?|避難所の?"
)
_REFERENCE = re.compile(
    r"(?P<url>(?:ht|(?<![a-z])t?)tps?://[!#-&(-;=?-~]{1,2000})"
    r"|(?<![\w>])(?:[a-z]+)?>(?P<key>[0-9]{1,12})>(?P<there>[0-9]{1,6}(?:-[0-9]{1,6})?)"
    rf"|No\. (?P<of_the_last>{_N}) of the last thread"
    rf"|(?:{_EARLIER}{_ARROW}?|(?P<elsewhere>{_ELSEWHERE})?{_ARROW})"
    rf"(?P<posts>{_SPAN}(?:[,，、]{_SPAN}(?![^\W\d]))*)"
)
_SIGNS = (">", "＞＞", "≫", "://", "スレ", "스레", "어장", "last thread")
"""Every reference has one of these, and most art has none."""
_COUNTED = re.compile(r"[\n 　]|\Z|[^\w]|[のでをにはがへと번]|さん|氏")
_JOINS = re.compile(r"[ 　,、と・]{0,3}")
_PROOFS_THREAD = re.compile(r"\[(?:roll|void) [^\[\]\n]* thread=([0-9]{1,12})[ \]]")

UNKNOWN = "?"


class Reference(NamedTuple):
    start: int
    end: int
    posts: tuple[int, ...] = ()
    thread: int | str = 0
    """This is how many threads back they are, or else their thread's key, or `UNKNOWN`."""
    url: str | None = None


def _numbers(spans: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for span in re.split("[,，、]", spans):
        first, *others = map(int, re.split("[-－～~]", span))
        last = max([first, *others])
        numbers += range(first, min(last, first + _MOST_POSTS - 1) + 1)
    return tuple(dict.fromkeys(numbers))[:_MOST_POSTS]


def _url(match: re.Match[str]) -> Reference:
    typed = match["url"].rstrip(".,!?]")
    typed = typed.rstrip(")") if "(" not in typed else typed
    url = "http" + typed.partition("tp")[2]
    return Reference(match.start(), match.start() + len(typed), url=url)


@lru_cache(maxsize=2048)  # a page asks several times of each of its posts
def references_in(text: str) -> tuple[Reference, ...]:
    """Give the references in order. In `前スレ>>81 >>82`, both are to the thread before."""
    return tuple(_references_in(text)) if any(map(text.__contains__, _SIGNS)) else ()


def _references_in(text: str) -> Iterator[Reference]:
    last = None
    for match in _REFERENCE.finditer(text):
        thread: int | str = 0
        if match["url"]:
            yield _url(match)
            continue
        if back := match["back"]:
            if not (re.search(_ARROW, match[0]) or _COUNTED.match(text, match.end())):
                continue  # 前スレ3回目 names no post
            thread = 2 if back[1] in "々前" else 1
        elif match["key"] or match["elsewhere"] or match["of_the_last"]:
            thread = match["key"] or (UNKNOWN if match["elsewhere"] else 1)
        elif proof := _PROOFS_THREAD.match(text, text.rfind("\n", 0, match.start()) + 1):
            thread = proof[1]
        elif last and _JOINS.fullmatch(text, last.end, match.start()):
            thread = last.thread
        spans = match["posts"] or match["there"] or match["of_the_last"]
        yield (last := Reference(match.start(), match.end(), _numbers(spans), thread))
