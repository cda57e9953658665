"""What a post asks to use along with its answer, as `令呪1画使って63` does."""

import re
from difflib import get_close_matches

from pbp.anchors.answers import mentions
from pbp.anchors.answers.choices import names_of
from pbp.anchors.answers.mentions import Mention, Weight
from pbp.anchors.answers.overlap import overlap
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.model.form import Form, Request

_USING = words.pattern("using")
_WANTING = words.pattern("wanting")
_CONDITION = words.pattern("conditions")
_ITS_WORDS = lazily(" ?(?:で|[:「『]|으로|로)")
_MEASURE = words.pattern("measures")
FILLER = words.pattern("passes", "lead_ins", "links")


def asks_for(form: Form, text: str) -> bool:
    names = names_of(*form.requests)
    found = mentions.find(text, names, names)
    return any(m.name and m.weight is Weight.FIRM and not m.declined for m in found)


def loose_words(text: str, found: list[Mention]) -> list[str]:
    """Return what is left of a post without its mentions, their endings and mere filler."""
    edges = [0, *(edge for m in found for edge in (m.start, m.after)), len(text)]
    gaps = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [word for word in re.findall(r"[^\W\d]+", " ".join(gaps)) if not FILLER.fullmatch(word)]


def may_name_a_request(form: Form, loose: list[str]) -> bool:
    """Whether a word is a request's name mistyped, or a part of one: `釜茹で` for 釜茹で地獄."""
    long_names = [name for name in names_of(*form.requests) if len(name) > 3]
    offered = names_of(*(request for request in form.requests if request.offered))
    for word in (word[:40].lower() for word in loose[:20]):
        own = _MEASURE.sub(" ", word)
        parts = ({own[at] for at, worth in overlap(own, name).items() if worth} for name in offered)
        if get_close_matches(word, long_names, 1, 0.75) or any(len(part) > 1 for part in parts):
            return True
    return False


def _times(paid: int, request: Request) -> int:
    """Say how often so many seals buy the request. A count that is no multiple buys nothing."""
    return 0 if paid % request.price else paid // request.price


def read_requests(
    form: Form, text: str, found: list[Mention], firm: list[Mention]
) -> tuple[dict[str, int], str | None]:
    """Return the post's requests, and the reason to doubt them if there is one.

    No request is ever dropped silently.
    """
    by_name = {name: r for r in reversed(form.requests) for name in names_of(r)}
    offered = [name for r in form.requests if r.offered for name in names_of(r)]
    options, loose = names_of(*form.options), loose_words(text, found)
    worded = (m for m in found if m.name in by_name and by_name[m.name or ""].takes_words)
    if said := next((m for m in worded if m in firm or _ITS_WORDS.match(text, m.end)), None):
        # All that follows is what it is for, even if that names a skill.
        found, firm = ([m for m in each if m.start < said.start] for each in (found, firm))
        firm, loose = [*firm, said], []
    doubts = [
        any(_USING.search(word) for word in loose),
        may_name_a_request(form, loose),
        any(offered.count(mention.name or "") > 1 for mention in firm),
        # `令呪、もったいないな 63` and `負けたら宝具使う 63` ask for nothing now.
        loose
        and not all(m.used or m.count or _WANTING.fullmatch(text, m.end, m.after) for m in firm),
        firm and any(_CONDITION.search(word) for word in loose),
    ]
    for mention in (m for m in found if m.name and m.name not in options):
        if mention.name not in by_name:
            doubts.append(mention.used)
        elif mention.weight is not Weight.FIRM:
            doubts.append(not mention.declined or bool(loose))

    asked = [(by_name[mention.name or ""], mention) for mention in firm if mention.count != 0]
    wanted: dict[Request, int] = {}
    for request, mention in asked:
        count = mention.count or 1
        if request.price > 1 and mention.count and not request.paid_with:
            count = _times(mention.count, request)
        wanted[request] = max(wanted.get(request, 0), count)
    for request, mention in asked:
        for price, paying in ((r, m) for r, m in asked[:20] if r.key == request.paid_with):
            # In `令呪2画で回復` the seals are the price. In `令呪1 回復` they may be a request too.
            doubts.append(paying.count is not None and paying.after != mention.start)
            wanted.pop(price, None)
            times = _times(paying.count, request) if paying.count else 1
            wanted[request] = max(wanted[request], times) if times else 0
    doubts += [not count for count in wanted.values()]
    if not all(request.offered for request in wanted):
        return {}, "not_allowed"
    return {r.key: count for r, count in wanted.items()}, "request" if any(doubts) else None
