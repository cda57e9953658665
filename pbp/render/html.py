"""A post's body on a page. It is escaped first, so the only markup is what is added here."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from markupsafe import Markup, escape

from pbp.art import is_art, without_art
from pbp.dice import marks
from pbp.post import Post

ANCHOR = re.compile(r"(?:>>|＞＞|≫)([0-9０-９]{1,6})(?![0-9０-９])")
_ESCAPED_ANCHOR = re.compile(ANCHOR.pattern.replace(">>", "&gt;&gt;", 1))


def searchable(post: Post) -> str:
    """Return a post's words without the bot's marks, whose letters would match any short word."""
    body = marks.without_marks(post.body)
    return " ".join(f"{without_art(body) if is_art(body) else body} {post.name}".split())


def folded(text: str) -> str:
    """Fold text as the archive's search page does."""
    return unicodedata.normalize("NFKC", text).lower()


def anchors_in(body: str) -> Iterator[int]:
    return map(int, ANCHOR.findall(body))


def body_html(body: str, link: Callable[[int], str | None]) -> Markup:
    """Turn a body into HTML. `link` gives the target of an anchor, if it has one."""

    def anchor(match: re.Match[str]) -> str:
        target = link(int(match[1]))
        return f'<a class="anchor" href="{escape(target)}">{match[0]}</a>' if target else match[0]

    html = _ESCAPED_ANCHOR.sub(anchor, str(escape(body)))
    if "[" in body:
        lines = zip(body.split("\n"), html.split("\n"), strict=True)
        html = "\n".join(
            f'<span class="mark">{h}</span>' if _is_mark(line) else h for line, h in lines
        )
    return Markup(html)


def _is_mark(line: str) -> bool:
    return line.startswith("[") and not marks.without_marks(line).strip()
