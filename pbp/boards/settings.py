"""SETTING.TXT: the limits that a board publishes."""

from pbp.boards.text import decode
from pbp.post import Limits

KEYS = {
    "lines": "BBS_LINE_NUMBER",
    "size": "BBS_MESSAGE_COUNT",
    "line_size": "BBS_COLUMN_NUMBER",
    "name_size": "BBS_NAME_COUNT",
    "mail_size": "BBS_MAIL_COUNT",
    "title_size": "BBS_SUBJECT_COUNT",
    "posts": "BBS_RES_MAX",
    "thread_size": "BBS_DATMAX",
    "interval": "BBS_SAMBATIME",
    "in_a_row": "timeclose",
    "among": "timecount",
}


def published_in(raw: bytes) -> dict[str, int]:
    pairs = (line.partition("=") for line in decode(raw).split("\n"))
    texts = {key.strip(): value.strip() for key, _, value in pairs}
    return {key: int(text) for key, text in texts.items() if text.isdecimal() and len(text) < 10}


def parse_limits(raw: bytes, usual: Limits = Limits()) -> Limits:  # noqa: B008
    """A key that is missing or empty has the server's hidden default."""
    published = published_in(raw)
    found = {
        name: published[key]
        for name, key in KEYS.items()
        if key in published and (published[key] > 0 or name in ("interval", "thread_size"))
    }
    if "lines" in found:
        found["lines"] *= 2  # every server allows twice what it publishes
    return usual.changed(found)
