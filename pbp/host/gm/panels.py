"""What each part of a campaign's screen shows. The console's templates get these, and no rows."""

from dataclasses import dataclass
from typing import NamedTuple

from pbp.games.game import Party
from pbp.games.seating import LobbySeat
from pbp.host.gm import history, views
from pbp.host.gm.decisions import Decision, latest_decisions
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.render.chart import Chart, chart

_CHARTED_PERIODS, _LOGGED_ENTRIES, _LOST_POSTS = 30, 80, 20


@dataclass(frozen=True)
class StatePanel:
    standing: str
    parties: list[Party]
    chart: Chart | None
    secret_chart: Chart | None
    chart_title: Message
    sheets: int
    free_edits: bool
    has_seats: bool
    lobby: list[LobbySeat]


def state_panel(session: Session) -> StatePanel:
    game, wording, state = session.file.game, session.file.wording, session.progress().state
    states = [*history.beginnings(session, _CHARTED_PERIODS)]
    states += [(states[-1][0] + 1, state)] if states and session.row.finished else []
    public, whole = (
        chart([(number, history.scores(session, then, secrets=secrets)) for number, then in states])
        for secrets in (False, True)
    )
    return StatePanel(
        "" if game.by_hand and not session.row.finished else game.public_view(state, wording),
        game.parties(state, wording),
        public,
        whole if whole != public else None,
        game.chart_title,
        game.seats.sheet_count(state) if game.seats else 0,
        game.free_edits,
        game.seats is not None,
        game.seats.lobby(state, wording) if game.seats else [],
    )


class Labelled(NamedTuple):
    key: str
    label: Message


@dataclass(frozen=True)
class PastPanel:
    decisions: list[Decision]
    """These are the thread's and the GM's own, and like the rivals' they come newest first."""
    rivals: list[Decision]
    scenes: list[Labelled]
    steps: list[Labelled]
    log: list[views.LogLine]
    lost: list[Post]
    finished: bool
    can_end: bool
    cast: list[tuple[str, str]]


def past_panel(session: Session) -> PastPanel:
    game, decisions = session.file.game, latest_decisions(session)[::-1]
    return PastPanel(
        [each for each in decisions if not each.presumed],
        [each for each in decisions if each.presumed],
        [Labelled(key, game.scene_label(key)) for key in game.scenes],
        [Labelled(key, game.step_label(key)) for key in game.steps],
        views.log(session, _LOGGED_ENTRIES),
        [each.post for each in views.lost_posts(session)[-_LOST_POSTS:]],
        session.row.finished,
        game.by_hand,
        game.cast(session.progress().state) if game.scenes else [],
    )
