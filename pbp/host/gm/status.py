"""How each campaign is doing, and what the GM must do about it."""

from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from pbp.errors import Failure
from pbp.host.session import address_of
from pbp.host.settings.config import Config, Entry
from pbp.render.wording import stock_wording
from pbp.store.rows import CallRow, CampaignRow, OutboxRow, ThreadRow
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
    return Status(
        entry.name, "paused", f"not started; {entry.how_to_start}", str(entry.thread), None
    )


def status_of(store: Store, entry: Entry, *, alerts: bool = True) -> Status:
    row, thread = store.campaign(), store.thread()
    if row is None or (thread is None and entry.reading == "feed"):
        return _not_started(entry)
    calls, waiting = store.open_calls(), store.unsent(None)
    call = next((call for call in calls if call.hold), calls[-1] if calls else None)
    gm = f"pbp gm {entry.name}"
    unsent = [each for each in waiting if each.kind == "post"]
    ruling = _ruling(gm, call)
    state: State = "waiting-for-gm"
    if halted := _halted(entry, row, unsent):
        state, reason = halted
    elif row.restored and ruling:
        reason = f"catching up with the thread, so rule as you did before; {ruling}"
    elif not (
        reason := _move(entry, row, thread, waiting) or _draft(entry, row, waiting) or ruling
    ):
        state, reason = "running", row.trouble
    if state == "finished" and waiting:
        reason = f"{len(waiting)} posts of detail wait for the board to take them: `{gm} draft`"
    unseen = [alert.text for alert in store.alerts() if not alert.seen] if alerts else []
    if unseen and not reason:
        reason = f"{' '.join(unseen[-3:])} (`{gm} show`)"
    address = address_of(store, entry) or entry.thread
    return Status(entry.name, state, reason, str(address), call.post if call else None)


def _halted(
    entry: Entry, row: CampaignRow, unsent: list[OutboxRow]
) -> tuple[State, str | None] | None:
    gm = f"pbp gm {entry.name}"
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
    return None


def _move(
    entry: Entry, row: CampaignRow, thread: ThreadRow | None, waiting: list[OutboxRow]
) -> str | None:
    gm = f"pbp gm {entry.name}"
    if row.next_url:
        return f"give it the new thread: `{gm} feed FILE`" if entry.reading == "feed" else None
    if row.restored and thread and thread.handed_over:
        return f"{thread.handed_over}: `{gm} move URL` to that thread, or with none `{gm} resume`"
    if thread and thread.handed_over and any(each.kind == "opener" for each in waiting):
        return f"{thread.handed_over}: start the next from `{gm} draft`, then `{gm} move URL`"
    return None


def _draft(entry: Entry, row: CampaignRow, waiting: list[OutboxRow]) -> str | None:
    gm, drafts = f"pbp gm {entry.name}", [each for each in waiting if each.state == "draft"]
    if row.next_url:
        return None
    if waiting and entry.posting == "paste":
        return f"a draft waits to be pasted: `{gm} draft`"
    going_out = not row.trouble and any(w.kind != "detail" and w.state != "draft" for w in waiting)
    if drafts and entry.posting == "approve" and not going_out:
        return f"a draft waits: `{gm} draft`, then `{gm} release`"
    return None


def _ruling(gm: str, call: CallRow | None) -> str | None:
    if call is None:
        return None
    if call.hold == "ambiguous":
        return f"post {call.held_post} is ambiguous: `{gm} show`, then `{gm} rule`"
    if call.hold == "tied":
        return f"the call at post {call.post} is tied: `{gm} show`, then `{gm} rule`"
    if call.hold == "unclear":
        why = stock_wording("free", "en").word(call.problem or "none", "problem")
        return f"post {call.post} looks like a call, but {why}: write it again, or `{gm} dismiss`"
    if call.hold == "overdue":
        way = "dismiss" if call.written else "rule"
        ways = f"`{gm} {way}`, `count` what there is, `extend`, or wait"
        return f"the call at post {call.post} is overdue: {ways}"
    return f"a ruling is due: `{gm} show`, then `{gm} rule`" if call.for_gm else None
