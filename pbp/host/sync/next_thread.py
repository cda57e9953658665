"""Seeing the end of a thread come, and preparing the next. `thread_entry` takes play there."""

import re
from itertools import islice

from pbp.anchors.calls.questions import read_call
from pbp.boards.address import Address
from pbp.boards.dialects import DIALECTS
from pbp.boards.lines import Ending
from pbp.dice import marks
from pbp.host import outbox
from pbp.host.calls.authorship import the_gm
from pbp.host.opening import opening_mark
from pbp.host.outbox import tags
from pbp.host.play import link_to_the_page, where_things_stand
from pbp.host.session import Session, address_of
from pbp.messages import Message
from pbp.render.layout import STORY, Passage, fits, lay_out
from pbp.render.titles import next_title
from pbp.store.rows import PostKind, PostState, ThreadRow

_MOST_DROPPED = 3
_POSTS_IN_HAND = 20
_LONG_POSTS_IN_HAND = 8
_LINK_BACK = re.compile(
    r"^\W*(?:前スレ|(?:이전|전) ?(?:스레|어장)|previous thread)(?:.*\n){0,2}?.*ttps?://.*\n?",
    re.IGNORECASE | re.MULTILINE,
)


def is_nearly_full(session: Session, margins: float = 1) -> bool:
    """Whether the thread is within so many margins of its limit of posts or of size.

    One that is well past a limit shows that the board's is another.
    """
    thread = session.thread
    limits, most_bytes = thread.limits, thread.limits.thread_size * 1024
    posts = min(_POSTS_IN_HAND, max(limits.posts // 10, 2))
    size = min(_LONG_POSTS_IN_HAND * limits.size, most_bytes // 5)
    return -posts <= limits.posts - thread.last <= posts * margins or (
        bool(most_bytes)
        and -max(size, 2 * limits.size) <= most_bytes - thread.size <= size * margins
    )


def destination(session: Session) -> Address | None:
    """The thread to enter now, if there is one."""
    if session.holds_an_answer:
        return None  # a reader's answer must not be left behind
    if address_of(session.store, session.entry) is None:
        return session.entry.thread
    if session.row.next_url and (session.thread.ending or not session.store.unsent(PostKind.LINK)):
        return Address.parse(session.row.next_url, session.entry.dialect)
    return None


def ended(session: Session, ending: Ending) -> None:
    thread = session.thread
    if thread.ending:
        return
    thread.ending = ending
    if thread.handed_over == Message("reason.handover.nearly_full"):
        thread.handed_over = Message("reason.handover.ended")
    session.store.save(thread)
    session.journal("ending", ending=ending)
    if ending == "stopped" and not session.row.next_url and _goes_on(session):
        hand_over(session, Message("reason.handover.stopped"))
        session.pause(Message("reason.thread_stopped", campaign=session.entry.name))
    prepare(session)


def hand_over(session: Session, why: Message) -> None:
    """The next thread is for the GM to start, or to find."""
    thread = session.thread
    thread.handed_over = why
    session.store.save(thread)


def _goes_on(session: Session) -> bool:
    return not (session.row.finished or session.row.closed) or bool(session.store.unsent())


def _is_time(session: Session) -> bool:
    """The best time to move is between an answer and the next call, when nobody is left behind."""
    if session.thread.ending:
        return _goes_on(session)
    is_put_off = session.thread.last < session.thread.stays_until
    if session.row.finished or session.row.closed or is_put_off or not is_nearly_full(session):
        return False
    calls = session.store.posted_calls()
    return not calls or is_nearly_full(session, 0.25 if all(c.terms.one_post for c in calls) else 0)


def put_off(session: Session) -> None:
    """Stay in this thread for half of the posts that it has left, up to a margin's worth."""
    thread = session.thread
    left = min(thread.limits.posts - thread.last, _POSTS_IN_HAND)
    thread.stays_until = thread.last + max(left // 2, 1)
    _call_off(session, thread)


def _call_off(session: Session, thread: ThreadRow) -> None:
    thread.handed_over = None
    session.store.save(thread)
    outbox.abandon(session, *session.store.unsent(PostKind.OPENER))


def _has_more_room_than_thought(session: Session) -> bool:
    """Whether the limit that the move was drafted for has proved too low, or the GM has said so."""
    thread = session.thread
    is_for_room = thread.handed_over in (None, Message("reason.handover.nearly_full"))
    is_under_way = thread.ending or session.row.next_url
    return is_for_room and not (is_under_way or is_nearly_full(session, 2))


def prepare(session: Session) -> None:
    """Draft the next thread's first post when it is time, and keep that draft true."""
    opener = next(iter(session.store.unsent(PostKind.OPENER)), None)
    if opener and not _goes_on(session) and opener.state is not PostState.SENDING:
        outbox.withdraw(session, opener)
    elif opener and opener.state is PostState.DRAFT and _has_more_room_than_thought(session):
        _call_off(session, session.thread)
    elif session.row.next_url or not (opener or _is_time(session)):
        return
    elif opener is None:
        thread = session.thread
        opener = outbox.add(session, _opening_post(session), PostKind.OPENER)
        title, wording = thread.title or session.file.title, session.file.wording
        opener.title = next_title(title, wording.say("notice.second_part"), thread.limits)
        session.store.save(opener)
        if why := thread.handed_over or _not_for_the_bot(session):
            hand_over(session, why)
    elif opener.state is PostState.DRAFT:
        passages = [(passage.text, passage.tag) for passage in _opening_post(session)]
        if passages != opener.passages:
            opener.passages = passages
            session.store.save(opener)


def _not_for_the_bot(session: Session) -> Message | None:
    if session.entry.posting == "paste" or not DIALECTS[session.address.dialect].starts_threads:
        if session.thread.ending:
            return Message("reason.handover.ended")
        return Message("reason.handover.nearly_full")
    if session.row.restored:
        return Message("reason.handover.restored")
    endings = [thread.ending for thread in session.store.threads()[-_MOST_DROPPED:]]
    if endings == ["dropped"] * _MOST_DROPPED:
        return Message("reason.handover.vanishing", threads=_MOST_DROPPED)
    posts = session.store.posts(session.thread)[1:]
    if len(session.store.threads()) > 1 and all(map(the_gm(session).signed, posts)):
        return Message("reason.handover.no_readers")  # or it could go on for ever
    return None


def link_back(session: Session, address: Address) -> Passage:
    return session.notice("continued", url=address)


def first_post(session: Session) -> str:
    """Give the GM's own words for a first post: as saved, or else those of the first thread."""
    if session.row.first_post is not None:
        return session.row.first_post
    thread = session.store.threads()[0]
    post = next(iter(session.store.posts(thread, 0, 1)), None)
    early = session.store.posts(thread, 0, _POSTS_IN_HAND)
    if post is None or not the_gm(session, thread).with_ids_in(early).wrote(post):
        return ""
    words = _LINK_BACK.sub("", marks.without_marks(post.body)).strip("\n")
    return "" if read_call(words, post.number).questions else words


def has_room_for(session: Session, words: str) -> bool:
    passages = [Passage(words, STORY), link_back(session, session.address), opening_mark(session)]
    return fits(passages, session.thread.limits)


def briefing(session: Session) -> list[Passage]:
    """List what a reader needs in a new thread, the most needed first."""
    seats, standing = session.file.game.seats, where_things_stand(session)
    if seats is None:
        return [standing]
    state, wording = session.progress().state, session.file.wording
    rules, more = seats.rules(state, wording), seats.briefing(state, wording)
    return [*link_to_the_page(session), Passage(rules), standing, *map(Passage, more)]


def _opening_post(session: Session) -> list[Passage]:
    """The next thread's first post, with as much of the state of play as it holds."""
    words, limits, mark = first_post(session), session.thread.limits, opening_mark(session)
    own = [Passage(words, STORY)] if words.strip() and has_room_for(session, words) else []
    passages = [*own, link := link_back(session, session.address)]
    if lay_out([*passages, mark], limits)[1:]:
        return lay_out([link], limits)[0]
    for whole in briefing(session):
        lines = whole.text.split("\n") if whole.tag == tags.STANDING else []
        parts = (Passage("\n".join(lines[:count])) for count in range(len(lines) - 1, 0, -1))
        fitting = (p for p in (whole, *parts) if not lay_out([*passages, p, mark], limits)[1:])
        passages += islice(fitting, 1)
    return lay_out([*passages, mark], limits)[0]


def found(session: Session, address: Address) -> None:
    """The next thread exists. Play moves once the old one has its link, if it can have one."""
    thread = session.thread
    session.update(next_url=str(address))
    outbox.abandon(session, *session.store.unsent(PostKind.LINK))
    posts = session.entry.posts_by_itself
    if posts and not (thread.ending or session.row.restored):
        link = outbox.add(session, [link_forward(session, address)], PostKind.LINK)
        outbox.release(session, link)


def link_forward(session: Session, address: Address) -> Passage:
    return session.notice("moved", url=address)
