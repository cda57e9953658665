"""The one place that tells the kinds of open call apart."""

from pbp.host.calls.asked import GmQuestion, ThreadCall
from pbp.host.calls.open_call import OpenCall
from pbp.host.calls.seated import SeatsCall
from pbp.host.calls.written import WrittenCall
from pbp.host.session import Session
from pbp.store.rows import CallRow


def call_of(session: Session, row: CallRow) -> OpenCall:
    if row.written:
        return WrittenCall(session, row)
    if row.for_gm:
        return GmQuestion(session, row)
    return SeatsCall(session, row) if session.file.game.seats else ThreadCall(session, row)


def open_calls(session: Session) -> list[OpenCall]:
    """The bot's call comes first, since a post that answers its roll answers nothing else."""
    rows = sorted(session.store.open_calls(), key=lambda row: row.written)
    return [call_of(session, row) for row in rows]
