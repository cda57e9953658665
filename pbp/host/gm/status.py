"""How a campaign is doing, in one word and with what it needs of the GM."""

from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from pbp.errors import Failure
from pbp.host.campaign_file import file_in_force
from pbp.host.gm.needs import Need, NeedKind, needs_of
from pbp.host.session import Session, loaded
from pbp.host.settings.config import Config, Entry
from pbp.messages import Audience, Message
from pbp.store.store import Store


class State(StrEnum):
    RUNNING = "running"
    WAITING = "waiting-for-gm"
    PAUSED = "paused"
    FINISHED = "finished"

    @property
    def label(self) -> Message:
        return _LABELS[self]


_LABELS = {
    State.RUNNING: Message("need.state.running"),
    State.WAITING: Message("need.state.waiting"),
    State.PAUSED: Message("need.state.paused"),
    State.FINISHED: Message("need.state.finished"),
}


@dataclass(frozen=True)
class CampaignStatus:
    name: str
    thread: str
    needs: tuple[Need, ...]
    call: int | None = None
    """The post of the call that waits for the GM, or else of the latest that is open."""
    ended: bool = False
    paused_by_gm: bool = False
    unreachable: bool = False

    @property
    def state(self) -> State:
        if any(need.kind.halts for need in self.needs):
            return State.PAUSED
        if self.ended:
            return State.FINISHED
        return State.WAITING if any(need.kind.waits for need in self.needs) else State.RUNNING

    @property
    def condition(self) -> str:
        """Give the state, but with each cause of a standstill by a name of its own."""
        kinds = {need.kind for need in self.needs}
        if NeedKind.BROKEN in kinds or (NeedKind.PAUSED in kinds and not self.paused_by_gm):
            return "fault"
        if NeedKind.CLOSED in kinds:
            return "closed"
        if kinds & {NeedKind.TERMS, NeedKind.NOT_STARTED} and NeedKind.PAUSED not in kinds:
            return State.WAITING
        return "unreachable" if self.unreachable and not self.paused_by_gm else self.state

    @property
    def reason(self) -> Message | None:
        return self.needs[0].reason if self.needs else None

    def line(self, need: Need | None) -> Message:
        """One line for the terminal or the log, with the state and one of the needs."""
        reason = need and need.reason
        return Message("need.line", campaign=self.name, state=self.state.label, reason=reason)

    def as_json(self, audience: Audience) -> dict[str, object]:
        reason = self.reason and audience.say(self.reason)
        keys = {"name": self.name, "state": str(self.state), "reason": reason}
        return keys | {"thread": self.thread, "call": self.call}


def status_of(session: Session) -> CampaignStatus:
    calls = session.store.open_calls()
    call = next((call for call in calls if call.state.is_held), calls[-1] if calls else None)
    ended = session.row.finished and not session.store.unsent()
    needs, post = tuple(needs_of(session)), call.post if call else None
    paused, trouble = session.row.paused, session.row.trouble
    return CampaignStatus(
        session.entry.name,
        str(session.address),
        needs,
        post,
        ended,
        paused_by_gm=paused == Message("reason.by_gm"),
        unreachable=trouble is not None and trouble.key == "reason.trying_again",
    )


def read_status(config: Config, entry: Entry) -> CampaignStatus:
    """Look at a campaign without writing or making anything."""
    path = config.database(entry)
    try:
        if path.exists():
            with closing(Store(path, read_only=True)) as store:
                if store.campaign():
                    file = file_in_force(entry.file, store)
                    with loaded(store, entry, file, datetime.now(UTC), write=False) as session:
                        return status_of(session)
        need = Need(NeedKind.NOT_STARTED, Message("need.not_started", how=entry.how_to_start))
    except Failure as error:
        need = Need(NeedKind.BROKEN, error.message)
    return CampaignStatus(entry.name, str(entry.thread), (need,))
