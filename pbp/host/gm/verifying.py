"""Checking a campaign's rolls as a reader would, from its threads as the board last showed them."""

from pbp.host.gm.operation import Desk, read_thread
from pbp.host.session import Session, address_in
from pbp.messages import Message
from pbp.post import Thread


def _threads(session: Session) -> list[Thread]:
    session.require_thread()
    store = session.store
    return [
        Thread(row.title, store.posts(row), address_in(row, session.entry).key)
        for row in store.threads()
    ]


async def threads_to_verify(desk: Desk) -> tuple[list[Thread], Message | None]:
    """Read the thread first, which also drafts any proof that has been deleted since.

    Gives a warning too, if the board could not be read.
    """
    warning = await read_thread(desk)
    return await desk.transact(_threads), warning
