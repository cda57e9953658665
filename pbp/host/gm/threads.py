"""The GM brings a thread by hand, or names the next one."""

from dataclasses import replace

from pbp.boards.address import Address
from pbp.boards.lines import Fetched
from pbp.boards.saved import parse_saved
from pbp.errors import BadInput, Failure
from pbp.host.gm.operation import Upload
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.host.sync import next_thread, pasted_thread, thread_entry
from pbp.host.sync.step import step
from pbp.messages import Message
from pbp.post import same_series


def feed(session: Session, file: Upload) -> Message:
    thread = parse_saved(file.content, file.name)
    # Its reply badges and its foot would be read as the last words of posts.
    if session.address.dialect == "animanch" and not any(p.marks_its_dice for p in thread.posts):
        raise BadInput("gm.fed_copied_text")
    posts = pasted_thread.feed(session, thread)
    return Message("gm.fed", posts=posts)


def to_fetch(session: Session, url: str, sure: bool = False) -> Address | None:
    """The thread that `move` has to see, unless the GM brings the threads by hand."""
    address = _next_address(session, url)
    return None if session.entry.reading == "feed" else address


def move(session: Session, url: str, sure: bool, fetched: Fetched | None) -> Message | None:
    """Take play to the thread that the GM names. Gives a link for the old one, to paste."""
    address, old = _next_address(session, url), session.thread
    if fetched and fetched.ending:
        raise BadInput("gm.next_thread_is_closed", url=address)
    if fetched and not (sure or _follows(session, fetched)):
        raise BadInput("gm.next_thread_unrelated", url=address, title=fetched.title)
    link = Message("gm.link_forward", link=next_thread.link_forward(session, address).text)
    by_hand = session.entry.posting == "paste" and not old.ending
    session.update(paused=None)
    next_thread.found(session, address)
    at_once = fetched and next_thread.destination(session) == address
    if fetched and at_once and thread_entry.enter(session, address, old.limits, fetched):
        step(session, fetched, fetched.at)
    return link if by_hand else None


def stay(session: Session) -> None:
    if session.thread.ending or session.row.next_url:
        raise Failure("gm.cannot_stay")
    next_thread.put_off(session)


def save_first_post(session: Session, words: str | None) -> None:
    if not next_thread.has_room_for(session, words := story.checked(words or "")):
        raise BadInput("story.first_post_too_long")
    session.update(first_post=words)
    next_thread.prepare(session)


def _follows(session: Session, fetched: Fetched) -> bool:
    """Whether the thread links back to the one that play is in, or has a title like it."""
    linked = fetched.thread("").links_back_to(session.address.key)
    return linked or same_series(session.thread.title, fetched.title)


def _next_address(session: Session, url: str) -> Address:
    entry, address = session.entry, Address.parse(url, session.entry.dialect)
    if session.has_been_in(address):
        raise BadInput("gm.been_there", url=address)
    if (address.dialect, address.host) != (entry.thread.dialect, entry.thread.host):
        raise BadInput("gm.another_site", url=address)
    if address.root.partition(":")[2] == entry.thread.root.partition(":")[2]:
        address = replace(address, root=entry.thread.root)  # a copied link's scheme is a guess
    if session.row.finished and not session.store.unsent():
        raise Failure("gm.ended", campaign=entry.name)
    if session.holds_an_answer:
        raise Failure("gm.rule_before_moving")
    return address
