"""The latest decisions, as the GM sees them listed for undoing or overruling."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from pbp.games.calls import OpenQuestion
from pbp.games.orders import kind_for
from pbp.host.gm.history import period_of
from pbp.host.session import Session
from pbp.messages import Message
from pbp_engine.asks import Ask, Question, Roll
from pbp_engine.books.orders import GmOrder, stored_order
from pbp_engine.play import Progress
from pbp_engine.remembering import remembered_advance

_SCENES_LISTED = 5


@dataclass(frozen=True)
class Decision:
    place: str
    label: Message
    answer: str
    others: tuple[str, ...]
    presumed: bool
    """True if play made the choice by itself, as it does a rival's."""


def recent_play(session: Session) -> Progress[Any]:
    *_, oldest = islice(session.store.checkpoints(), _SCENES_LISTED)
    return remembered_advance(session.file.game.rules, oldest, session.record)


def asking_of(session: Session, progress: Progress[Any], ask: Ask[Any]) -> OpenQuestion:
    game, question = session.file.game, Question((ask,))
    return kind_for(question)(game, session.file.wording, progress.state, question)


def label_of(session: Session, ask: Ask[Any]) -> Message:
    game, number = session.file.game, period_of(ask.place)
    return Message(
        "gm.decision",
        period=None if number is None else game.period(number),
        whose=game.whose(ask, session.file.wording),
        topic=game.topic_label(ask.topic),
    )


def latest_decisions(session: Session) -> list[Decision]:
    """What was chosen in the last day or so, by anybody, and what else could have been."""
    session.require_thread()
    progress, found = recent_play(session), []
    for taken in progress.taken:
        for ask in (a for a in taken.question.asks if a.place in taken.given):
            if isinstance(ask, Roll) or ask.only_answer() is not None:
                continue
            answer, asking = taken.given[ask.place], asking_of(session, progress, ask)
            if isinstance(ask, GmOrder) and GmOrder.allows(ask, answer):
                answer = stored_order(str(answer)).typed
            chosen, others = asking.describe(answer), asking.alternatives(answer)
            label = label_of(session, ask)
            found.append(Decision(ask.place, label, chosen, others, bool(ask.presumed)))
    return found
