"""SETTING.TXT: the limits that a board publishes."""

from pbp.boards.text import decode_page
from pbp.post import Limits

KEYS = {
    "lines": "BBS_LINE_NUMBER",
    "size": "BBS_MESSAGE_COUNT",
    "line_size": "BBS_COLUMN_NUMBER",
    "name_size": "BBS_NAME_COUNT",
    "mail_size": "BBS_MAIL_COUNT",
    "title_size": "BBS_SUBJECT_COUNT",
    "posts": "BBS_RES_MAX",
    "interval": "BBS_SAMBATIME",
}


def parse_limits(raw: bytes) -> Limits:
    """A key that is missing or empty has the server's hidden default."""
    pairs = (line.partition("=") for line in decode_page(raw).split("\n"))
    published = {key.strip(): value.strip() for key, _, value in pairs}
    found = {
        name: int(text)
        for name, key in KEYS.items()
        if (text := published.get(key, "")).isdecimal() and len(text) < 10
        if int(text) > 0 or name == "interval"
    }
    if "lines" in found:
        found["lines"] *= 2  # the servers allow twice what they publish
    return Limits(**found)
