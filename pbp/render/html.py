"""A post's body on a page. All of it is escaped, so the only markup is what is added here."""

import re
from collections.abc import Callable, Iterator, Mapping
from html import escape

from markupsafe import Markup

from pbp.art import blocks_of
from pbp.dice import marks
from pbp.render.references import Reference, references_in

Link = Callable[[Reference], Mapping[str, str] | None]
"""This gives the attributes of a reference's link, if it has one."""

_MARK_LINE = re.compile(r"^\[.*$", re.MULTILINE)


def anchors_in(body: str) -> Iterator[int]:
    """Give the posts of its own thread that the body points at."""
    return (number for each in references_in(body) if not each.thread for number in each.posts)


def in_this_thread(reference: Reference) -> Mapping[str, str] | None:
    is_here = reference.posts and not reference.thread
    return {"class": "anchor", "href": f"#p{reference.posts[0]}"} if is_here else None


def text_html(text: str, link: Link) -> str:
    parts, done = [], 0
    for reference in references_in(text):
        if attributes := link(reference):
            named = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
            words = escape(text[reference.start : reference.end])
            parts += [escape(text[done : reference.start]), f"<a{named}>{words}</a>"]
            done = reference.end
    html = "".join([*parts, escape(text[done:])])
    return _MARK_LINE.sub(_set_apart, html) if "[" in text else html


def _set_apart(line: re.Match[str]) -> str:
    is_a_mark = not marks.without_marks(Markup(line[0]).striptags()).strip()
    return f'<span class="mark">{line[0]}</span>' if is_a_mark else line[0]


def blocks_html(blocks: list[tuple[bool, str]], link: Link) -> Markup:
    art = '<div class="art" tabindex="0"><div>{}</div></div>'
    texts = ((is_art, text_html(text, link)) for is_art, text in blocks)
    return Markup("".join(art.format(html) if is_art else html for is_art, html in texts))


def body_html(body: str, link: Link = in_this_thread) -> Markup:
    return blocks_html(blocks_of(body), link)
