"""What bbs.cgi's reply means.

The servers answer 200 to everything, and their error pages repeat the text that was sent. So a
reply is judged by its title and its own error line, never by searching the page.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from pbp.boards.pages import soup_of, text_of
from pbp.boards.text import decode, unescape
from pbp.messages import Message

if TYPE_CHECKING:
    from bs4 import BeautifulSoup


class Outcome(StrEnum):
    POSTED = "posted"
    UNCLEAR = "unclear"
    """The post may or may not have been stored: only reading the thread can tell."""
    CONFIRM = "confirm"
    TOO_SOON = "too-soon"
    CONSECUTIVE = "consecutive"
    DUPLICATE = "duplicate"
    OVER_LIMIT = "over-limit"
    FULL = "full"
    """The thread is full or has been dropped. Either is the usual end of a thread."""
    STOPPED = "stopped"
    BUSY = "busy"
    """The server asked for a rest, and has not seen the post."""
    MOVED = "moved"
    """The board has another address now, and has not seen the post."""
    CAPTCHA = "captcha"
    BANNED = "banned"
    REFUSED = "refused"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    message: str | Message = ""
    """The message is the board's own words, or pbp's where the board said nothing."""
    wait: int | None = None
    """The board asked for a wait of this many seconds."""
    counts_down: bool = False
    """The wait is what is left of the board's interval, and not all of it."""
    form: dict[str, str] = field(default_factory=dict)
    """These are the hidden fields of a confirmation page."""


_ERRORS = {
    Outcome.BANNED: r"^59[49] ",
    Outcome.REFUSED: r"立てすぎ",
    Outcome.TOO_SOON: r"^593 |落ち着いて|もちつけ",
    Outcome.CONSECUTIVE: r"連続投稿",
    Outcome.DUPLICATE: r"二重かきこ",
    Outcome.OVER_LIMIT: r"(改行|アンカー).{0,4}多すぎ|長すぎ|本文が(ありません|無い)",
    Outcome.STOPPED: r"停止",
    Outcome.FULL: r"を超えてます|限界|サイズオーバー|移転",
}
_ERROR_LINE = re.compile(r"ＥＲＲＯＲ(?:：| - )")
_SECONDS = re.compile(r"([0-9]{1,5}) ?(?:sec|秒)")


def classify(status: int, raw: bytes) -> Reply:
    page = soup_of(decode(raw))
    title = text_of(page.title)
    if "Captcha" in title:
        return Reply(Outcome.CAPTCHA, title)
    if status >= 500:
        return Reply(Outcome.UNCLEAR, f"HTTP {status}")
    if title.startswith("ＥＲＲＯＲ"):
        return _error(page)
    if status == 200 and "書きこみました" in title:
        return Reply(Outcome.POSTED, title)
    if status == 200 and "書き込み確認" in title:
        return Reply(Outcome.CONFIRM, title, form=hidden_fields(page))
    return Reply(Outcome.UNKNOWN, f"HTTP {status} {title[:80]}".strip())


def hidden_fields(page: BeautifulSoup) -> dict[str, str]:
    hidden = page.select("form input[type=hidden][name]")
    return {str(tag["name"]): unescape(str(tag.get("value", ""))) for tag in hidden}


def _error(page: BeautifulSoup) -> Reply:
    line = page.find(string=_ERROR_LINE)
    if line is None:
        return Reply(Outcome.REFUSED, "ＥＲＲＯＲ")
    message = _ERROR_LINE.split(str(line), maxsplit=1)[1].strip()
    if detail := page.select_one("blockquote > div"):  # ex0ch explains its heading here
        message += " " + detail.get_text(strip=True)
    return refusal(message)


def refusal(words: str) -> Reply:
    """Read a board's own words for why it has refused a post."""
    message = " ".join(words.split())[:200]
    outcome = next((o for o, words in _ERRORS.items() if re.search(words, message)), None)
    seconds = _SECONDS.search(message) if outcome is Outcome.TOO_SOON else None
    return Reply(outcome or Outcome.REFUSED, message, int(seconds[1]) if seconds else None)
