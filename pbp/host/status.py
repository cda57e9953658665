"""How each campaign is doing, and what the GM must do about it."""

from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from pbp.errors import Failure
from pbp.host.config import Config, Entry
from pbp.host.outbox import THREAD_CLOSED
from pbp.render.wording import stock_wording
from pbp.store.rows import CallRow, CampaignRow, OutboxRow
from pbp.store.store import Store

State = Literal["running", "waiting-for-gm", "paused", "finished"]


@dataclass(frozen=True)
class Status:
    name: str
    state: State
    reason: str | None
    thread: str
    call: int | None


def read_status(config: Config, entry: Entry) -> Status:
    """Without writing or making anything."""
    path = config.database(entry)
    if not path.exists():
        return _not_started(entry)
    try:
        with closing(Store(path, read_only=True)) as store, store.transaction(write=False):
            return status_of(store, entry)
    except Failure as error:
        return Status(entry.name, "paused", str(error), str(entry.thread), None)


def _not_started(entry: Entry) -> Status:
    return Status(entry.name, "paused", "not started; start `pbp run`", str(entry.thread), None)


def status_of(store: Store, entry: Entry) -> Status:
    row = store.campaign()
    if row is None:
        return _not_started(entry)
    calls = store.open_calls()
    call = next((call for call in calls if call.hold), calls[-1] if calls else None)
    state, reason = _state(entry, row, call, store.unsent())
    return Status(entry.name, state, reason, str(entry.thread), call.post if call else None)


def _state(
    entry: Entry, row: CampaignRow, call: CallRow | None, unsent: list[OutboxRow]
) -> tuple[State, str | None]:
    gm = f"pbp gm {entry.name}"
    if row.paused and row.paused.startswith(THREAD_CLOSED):
        return "paused", row.paused
    if row.paused:
        return "paused", f"{row.paused}; to go on, `{gm} resume`"
    if not unsent and row.finished:
        return "finished", None
    if not unsent and row.closed:
        return "paused", f"closed for the night; to go on, `{gm} resume`"
    if unsent and entry.posting != "paste" and not entry.accept_terms:
        return "paused", (
            "nothing is posted until you have read the board's terms, its owner allows a bot, "
            "and accept_terms = true"
        )
    if row.trouble:
        return "running", row.trouble
    if unsent and entry.posting == "paste":
        return "waiting-for-gm", f"a draft waits to be pasted: `{gm} draft`"
    if unsent and entry.posting == "approve" and unsent[0].state == "draft":
        return "waiting-for-gm", f"a draft waits: `{gm} draft`, then `{gm} release`"
    if call and call.hold == "ambiguous":
        return (
            "waiting-for-gm",
            f"post {call.held_post} is ambiguous: `{gm} show`, then `{gm} rule`",
        )
    if call and call.hold == "tied":
        return (
            "waiting-for-gm",
            f"the call at post {call.post} is tied: `{gm} show`, then `{gm} rule`",
        )
    if call and call.hold == "unclear":
        why = stock_wording("free", "en").word(call.problem or "none", "problem")
        return "waiting-for-gm", (
            f"post {call.post} looks like a call, but {why}: write it again, or `{gm} dismiss`"
        )
    if call and call.hold == "overdue":
        way = "dismiss" if call.written else "rule"
        ways = f"`{gm} {way}`, `count` what there is, `extend`, or wait"
        return "waiting-for-gm", f"the call at post {call.post} is overdue: {ways}"
    if call and call.for_gm:
        return "waiting-for-gm", f"a ruling is due: `{gm} show`, then `{gm} rule`"
    return "running", None
