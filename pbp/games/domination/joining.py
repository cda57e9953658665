"""From a post to a seat: which master it picks, and what it shows to be let in."""

import re
from collections.abc import Callable, Sequence
from typing import cast

from pbp.anchors.answers.choices import NOTHING, ambiguous
from pbp.anchors.language.words import bare, fold
from pbp.anchors.model.form import Kind, Reading
from pbp.dice import sealing
from pbp.games.domination.reading import masters_by_name
from pbp.games.domination.statements import Statements, statements_in
from pbp.post import Post
from pbp_engine.asks import Order
from pbp_engine.domination.codes import DIGITS, LETTERS
from pbp_engine.domination.field import OrderRefused
from pbp_engine.domination.table import Tabletop
from pbp_engine.domination.turn import DEFAULT

_JOIN_CODE = re.compile(f"(?:[{LETTERS}]{{2}}[{DIGITS}]{{2}}){{2}}", re.IGNORECASE)


def _plain(body: str) -> str:
    return bare(body).upper()


def _said(table: Tabletop, post: Post) -> Statements:
    words = _JOIN_CODE.sub(" ", sealing.KEY.sub(" ", fold(post.body)))
    names = masters_by_name(table, table.campaign.master_keys)
    return statements_in(words, names, {"name", "start", "default"})


def _shows_a_pass(post: Post) -> bool:
    return bool(sealing.KEY.search(fold(post.body)) or _JOIN_CODE.search(_plain(post.body)))


def _masters(post: Post, said: Statements) -> set[str]:
    """Beside a code or a key, a master is meant however it is named."""
    parts = said.firm
    if _shows_a_pass(post) and not any("name" in each.kinds for each in parts):
        parts = said.whole
    return {token.value for each in parts for token in each.tokens if token.kind == "name"}


def is_a_try(table: Tabletop, post: Post) -> bool:
    """Say whether a post that came after the start meant to join."""
    said = _said(table, post)
    joins = any("join" in each.kinds for each in said.in_order)
    return _shows_a_pass(post) or bool(_masters(post, said) and (joins or post.trip))


def _is_owner(post: Post, first: Post) -> bool:
    """A pass is its first poster's. Where that post had no trip, only its ID can show who."""
    if first.trip:
        return post.trip == first.trip
    return post.poster is not None and post.poster == first.poster


def _first_with(shown: str, posts: Sequence[Post]) -> Post | None:
    return next((post for post in posts if shown in _plain(post.body)), None)


def _own_pass(table: Tabletop, post: Post, posts: Sequence[Post]) -> tuple[int | None, str] | None:
    """Give the seat of the poster's code or else their key, also if an earlier post showed it."""
    for each in (each for each in reversed(posts) if each is post or _is_owner(post, each)):
        keys = [(None, key.upper()) for key in sealing.KEY.findall(fold(each.body))]
        codes = [(p.seat, p.join_code) for p in table.players if p.join_code in _plain(each.body)]
        for seat, shown in (*codes, *keys):
            first = _first_with(shown, posts) or post
            if first is post or _is_owner(post, first):
                return seat, shown
            if each is post:
                raise OrderRefused("seat" if first.trip else "shown")
    return None


def read(table: Tabletop, ask: Order, post: Post, above: Callable[[], Sequence[Post]]) -> Reading:
    """A post without a number is the GM's, who may start the game with the seats as they are."""
    said = _said(table, post)
    if not post.number:
        starts = any(each.kinds & {"start", "default"} for each in said.firm)
        return Reading(Kind.ANSWER, text=DEFAULT) if starts else ambiguous("start")
    masters = _masters(post, said)
    is_seated = any(p.trip == post.trip for p in table.players if p.trip)
    if not (masters or _shows_a_pass(post)):
        is_unsure = post.trip and not is_seated and said.may_be_meant
        return ambiguous("which_master") if is_unsure else NOTHING
    if not post.trip:
        return ambiguous("no_trip")
    if is_seated:
        return ambiguous("joined")
    try:
        seat, shown = _own_pass(table, post, [*above(), post]) or (None, "")
    except OrderRefused as refusal:
        return ambiguous(refusal.reason)
    if not shown and table.campaign.hands == "hidden":
        return ambiguous("wrong_code" if _shows_a_pass(post) else "no_code")
    if (key := "" if seat else shown) and not sealing.is_a_key(key):
        return ambiguous("bad_key")
    if len(masters) != 1:
        return ambiguous("which_master")
    # Sheets are handed out from the first seat on, so the page takes seats from the last.
    free = cast(tuple[str, ...], ask.about["seats"])
    order = f"{seat or free[-1 if key else 0]} {masters.pop()} {post.trip} {key}"
    return Reading(Kind.ANSWER, text=order.strip())
