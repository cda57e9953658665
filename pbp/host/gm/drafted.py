"""How the calls and orders in what the GM is writing will be understood."""

from collections.abc import Sequence
from typing import NamedTuple

from pbp.anchors.written_calls import Written
from pbp.games.call_values import read_with_values
from pbp.games.chances import written_odds
from pbp.games.terms_text import problem_text, understood_with_times
from pbp.games.typed_orders import IN_A_POST
from pbp.host.calls.gm_posts import MOST_ORDERS_A_POST
from pbp.host.gm.book_panels import Foreseen, foresee
from pbp.host.outbox import tags
from pbp.host.session import Session
from pbp.post import Post


class DraftedCall(NamedTuple):
    text: str
    is_clear: bool
    chances: Sequence[tuple[str, float]] = ()


def _own_drafts(session: Session) -> list[str]:
    """The GM's own words that wait to be posted, where calls and orders are looked for in them."""
    if session.file.game.directing is None or session.row.finished:
        return []
    drafts = map(tags.story_in, session.store.unsent()[:3])
    return ["\n".join(session.store.scraps().values()), *drafts]


def drafted_orders(session: Session) -> list[Foreseen]:
    typed = IN_A_POST.findall("\n".join(_own_drafts(session)))[:MOST_ORDERS_A_POST]
    return [*foresee(session, typed)] if typed else []


def drafted_calls(session: Session) -> list[DraftedCall]:
    """Say how the calls in the GM's own words will be understood, before they are posted."""
    wording, number = session.file.wording, session.thread.last + 1
    found: list[DraftedCall] = []
    for words in filter(str.strip, _own_drafts(session)):
        said = read_with_values(session.books, words, number, session.entry.thread.key)
        for each in said.questions:
            # A GM who has named a post by its number wants to see that number.
            terms = understood_with_times(wording, each, number if ">>" in words else None)
            text = wording.say("part.label", label=each.label) + terms
            found.append(DraftedCall(text, True, written_odds(wording, each)))
        if said.problem:
            unclear = Written(Post(number), (), said.problem, said.leftover)
            found.append(DraftedCall(problem_text(wording, unclear), False))
    return found
