"""Threads as web pages: read.cgi, archives, and what a browser saves of them."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from pbp.boards.fields import JST, TIME, plain, post_of
from pbp.post import Post, Thread

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_HOLD_POSTS = {"dd", "div", "section"}
_NUMBER = re.compile(r"\s*#?([0-9]{1,6})(?![0-9])")
_TERM = re.compile(r"\s*(?:<a[^<>]*>)?\s*([0-9]{1,6})\s*(?:</a>)?\s*(?:名前)?\s*[：:]?(.*)", re.S)
_TRAILING_BREAKS = re.compile(r"(?:<br/>){1,2}\s{0,40}\Z")
_LAYOUT = re.compile(r"[\r\n]+[\t ]*")
_DATE_LABEL = re.compile(r"\s?(?:[：:]|(?:\[[^\[\]]{0,64}\] ?)?投稿日[：:]?)\s?\Z")
_PARAGRAPHS = re.compile(r"(?:<br/>)?</(?:p|div|blockquote)>")
_INLINE_TAG = re.compile(r"<(?!br)[^<>]*>")
_LABELLED_ID = re.compile(r"ID ?[:：] ?([!-'*-;=?-~]{3,20})")
_ANIMANCH_DICE = re.compile(r"dice[0-9]{1,9}d[0-9]{1,9}=\s?(?:[0-9]{1,9}\s){1,100}\([0-9]{1,9}\)")
_TITLES = (
    "#threadtitle", "[class*=TopBar__TitleText]", "html:has(#resList) title", "h1 > b",
    ".thread_title", "h1", "title",
)  # fmt: skip


def soup_of(html: str) -> BeautifulSoup:
    """Parse a page. References are left as typed, for `plain` to read as it does in a dat."""
    from bs4 import BeautifulSoup, ParserRejectedMarkup  # slow to import, and a dat needs none

    # Older pages close neither dt nor dd.
    html = re.sub(r"(?i)(?=<d[td][ >])", "</dt></dd>", html.replace("&", "&amp;"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # bs4 remarks on pages that look like a URL or XML
        try:
            # Otherwise the padding of an empty line would shrink to one space.
            return BeautifulSoup(html, "html.parser", preserve_whitespace_tags=_HOLD_POSTS)
        except ParserRejectedMarkup:
            return BeautifulSoup("", "html.parser")


def text_of(tag: Tag | None) -> str:
    return plain(tag.get_text()).strip(" \t\n") if tag else ""


def _html(tag: Tag | None) -> str:
    from bs4.formatter import HTMLFormatter

    return tag.decode_contents(formatter=HTMLFormatter()) if tag else ""


def _mail(tag: Tag | None) -> str:
    link = tag.select_one("a[href^='mailto:'], a[href*='email-protection#']") if tag else None
    target = str(link["href"]) if link else ""
    if hidden := re.search("email-protection#((?:[0-9a-f]{2}){2,200})", target):
        key, *rest = bytes.fromhex(hidden[1])  # Cloudflare's way to hide an address
        return bytes(byte ^ key for byte in rest).decode("utf-8", "replace")
    return target.removeprefix("mailto:")


def _number(text: object) -> int | None:
    return int(match[1]) if (match := _NUMBER.match(str(text))) else None


def _classed(page: BeautifulSoup) -> Iterator[Post | None]:
    """Read the layout of 5ch, ex0ch and pbp's own board.

    Their tags change over the years, and the classes not.
    """
    for post in page.select(".post"):
        number = _number(post.get("data-id") or text_of(post.select_one(".postid, .number")))
        name, body = (
            post.select_one(s) for s in (".postusername, .name", ".post-content, .message")
        )
        if number is not None and body is not None:
            header = " ".join(map(text_of, post.select(".date, .uid, .dateid")))
            yield post_of(number, _html(name), _mail(name), header, _LAYOUT.sub("", _html(body)))


def _listed(page: BeautifulSoup) -> Iterator[Post | None]:
    """Read the layout of 0ch+, したらば and most archives: a dt and a dd."""
    for term in page.find_all("dt"):
        body, match = term.find_next_sibling(["dd", "dt"]), _TERM.match(_html(term))
        if not (match and body and body.name == "dd"):
            continue
        dates = list(TIME.finditer(match[2]))  # a name can look like one
        start = dates[-1].start() if dates else match[2].rfind("：") + 1
        name = match[2][:start]
        name = name[:-80] + _DATE_LABEL.sub("", name[-80:])
        field = _LAYOUT.sub("", _html(body))
        field = field[:-60] + _TRAILING_BREAKS.sub("", field[-60:])
        header, on_shitaraba = plain(match[2][start:]), "<a" in match[0][: match.start(1)]
        yield post_of(
            int(match[1]), name.strip(), _mail(term), header, field, bare_trip=on_shitaraba
        )


def _lightuna(page: BeautifulSoup) -> Iterator[Post | None]:
    for post in page.select(".response[data-response-sequence]"):
        if (number := _number(post["data-response-sequence"])) is not None:
            poster = text_of(post.select_one(".response_owner_id")).strip("() \t\n")
            header = f"{text_of(post.select_one('.response_create_date'))} ID:{poster}"
            name, body = (_html(post.select_one(s)) for s in (".response_owner", ".content"))
            yield post_of(number, name, "", header, _LAYOUT.sub("", body), bare_trip=True)


def _chamchi_live(page: BeautifulSoup) -> Iterator[Post | None]:
    """Read OpenChamchiJS's /trace page. It shows a die as a bare number, without its range."""
    for card in page.select("[class*='ResponseCard-styles__Card-']"):
        seq, name, poster, date, body = (
            card.select_one(f"[class*='ResponseCard-styles__{part}']")
            for part in ("Seq", "Username", "AuthorId", "Date", "Content")
        )
        if (number := _number(text_of(seq))) is not None:
            header = f"{text_of(date)} ID:{text_of(poster).strip('()')}"
            field = _html(body).replace("\n", "<br>")
            post = post_of(number, _html(name), "", header, field, bare_trip=True)
            yield post and replace(post, markup=(), marks_its_dice=True)


def _animanch(page: BeautifulSoup) -> Iterator[Post | None]:
    """Read あにまん's page, without relying on any markup of its dates, IDs or dice."""
    for item in page.select("#resList > li[id^=res]"):
        if (number := _number(str(item["id"]).removeprefix("res"))) is None:
            continue
        for extra in item.select(".reply, a.thumb"):
            extra.extract()
        name, body = (_taken_out(item, part) for part in (".resname", ".resbody"))
        field = _PARAGRAPHS.sub("<br>", _LAYOUT.sub("", _html(body)))
        if body is None or plain(field).strip() == "このレスは削除されています":
            yield Post(number, deleted=True)
            continue
        # An ID in the name may have been typed, unless it has a tag of its own.
        beside = [*item.find_all(True), *(name.find_all("span") if name else ())]
        poster = next(filter(None, (_LABELLED_ID.search(text_of(t)) for t in beside[::-1])), None)
        for tag in name.find_all("span", string=_LABELLED_ID) if name else ():
            tag.extract()
        date = text_of(item.select_one(".resposted")).partition("ID")[0] or "-"
        header = f"{date} ID:{poster[1]}" if poster else date
        post = post_of(number, _html(name), "", header, field or "<br>", bare_trip=True)
        # The board rolls wherever "dice1d100=" is typed, so what follows that is always its own.
        dice = _ANIMANCH_DICE.findall(_INLINE_TAG.sub("", field).replace("&nbsp;", " "))
        yield post and replace(
            post, body=post.body.strip("\n"), markup=tuple(dice), marks_its_dice=True, deleted=False
        )


def _taken_out(post: Tag, selector: str) -> Tag | None:
    return part.extract() if (part := post.select_one(selector)) else None


def _chamchi_archive(page: BeautifulSoup) -> Iterator[Post | None]:
    """Read an archive of OpenChamchiJS as a browser saves it, by the order of a card's parts."""
    for card in page.select("[id^='response-']"):
        number = _number(str(card["id"]).removeprefix("response-"))
        labels = (tag for tag in card.find_all(True) if text_of(tag) == f"#{number}")
        label = next(labels, None)
        header = label.parent if label else None
        if (
            number is None
            or header is None
            or len(parts := header.find_all(True, recursive=False)) < 4
        ):
            continue
        _, name, poster, date, *_ = parts
        *_, body = [None, *header.find_next_siblings(True)]
        when = _shown_time(str(date.get("datetime", ""))) or text_of(date)
        header_text = f"{when} ID:{text_of(poster).strip('()')}"
        field = _html(body).replace("\n", "<br>")
        yield post_of(number, _html(name), "", header_text, field, bare_trip=True)


def _shown_time(iso: str) -> str:
    try:
        return f"{datetime.fromisoformat(iso).astimezone(JST):%Y/%m/%d %H:%M:%S}"
    except (ValueError, OverflowError):
        return ""


_LAYOUTS: tuple[Callable[[BeautifulSoup], Iterator[Post | None]], ...] = (
    _animanch,
    _chamchi_live,
    _classed,
    _listed,
    _lightuna,
    _chamchi_archive,
)


def parse_text(html: str) -> Thread:
    page = soup_of(html)
    for noise in page.select("script, style, form, rt"):
        noise.extract()
    for layout in _LAYOUTS:
        posts = {post.number: post for post in layout(page) if post}
        if any(not post.deleted for post in posts.values()):
            # A browser saves the spaces that it kept as no-break ones.
            ordered = [
                replace(p, body=p.body.replace("\xa0", " ")) for _, p in sorted(posts.items())
            ]
            return Thread(_title(page), ordered)
    return Thread("", [])


def _title(page: BeautifulSoup) -> str:
    title = next(filter(None, (text_of(page.select_one(each)) for each in _TITLES)), "")
    return re.sub(r"\s?[｜|]\s?あにまん掲示板$", "", title)
