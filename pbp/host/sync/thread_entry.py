"""Entering a thread: the first, or the next with all that is carried over."""

from collections.abc import Sequence

from pbp.anchors.calls.questions import read_call
from pbp.boards.address import Address
from pbp.boards.lines import Fetched
from pbp.dice import marks
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.calls.open_call import close_call, is_signed
from pbp.host.calls.settling import count_now
from pbp.host.calls.written import ByHand
from pbp.host.play import (
    STANDING,
    carry_call,
    open_play,
    opening_mark,
    requeue,
    where_things_stand,
)
from pbp.host.session import Session, begin
from pbp.host.settings.customs import board_lacks
from pbp.host.sync import next_thread
from pbp.post import Limits, Post
from pbp.render.layout import STORY, Passage, fits
from pbp.store.rows import ThreadRow


def enter(session: Session, address: Address, published: Limits, fetched: Fetched) -> bool:
    """The thread's posts are not yet taken in. False if a ruling must come first."""
    for call in session.store.open_calls():  # votes that were cast in the old thread count
        if call.post is not None and (call.written or not call.terms.one_post):
            count_now(session, call)
    if next_thread.destination(session) != address:
        return False
    posts, row = (
        fetched.thread(address.key).posts,
        ThreadRow(str(address), session.limits(published)),
    )
    old = session.store.thread()
    if old is None and (lack := board_lacks(session.entry, posts)):
        raise Failure(f"{lack}, and restart")
    session.journal("thread", url=row.url)
    if old is None:
        session.store.save(row)
        begin(session)
        open_play(session)
        _beware_of_a_lost_database(session, posts)
    else:
        _move(session, old, row, posts)
    session.update(next_url=None)
    return True


def keep_to(session: Session, limits: Limits) -> None:
    """Where they have changed, what waits to be posted is laid out anew."""
    thread = session.thread
    if thread.limits == limits:
        return
    thread.limits = limits
    session.store.save(thread)
    _fit_drafts(session)


def _fit_drafts(session: Session) -> None:
    rows, limits = session.store.unsent(None), session.thread.limits
    waiting = [row for row in rows if row.kind in ("post", "detail") and row.state != "sending"]
    if not all(fits(outbox.passages_of([row]), limits) for row in waiting):
        requeue(session, waiting, outbox.passages_of(waiting))


def _beware_of_a_lost_database(session: Session, posts: Sequence[Post]) -> None:
    openings = [post for post in posts if marks.opening(post.body)]
    if openings and not any(marks.closing(post.body) for post in posts):
        outbox.pause(
            session,
            f"post {openings[0].number} opens a campaign that {session.store.path} does not know. "
            "If that is this one, stop and `pbp restore` it; going on starts from the beginning",
        )


def _move(session: Session, old: ThreadRow, new: ThreadRow, posts: Sequence[Post]) -> None:
    store, left = session.store, Address.parse(old.url)
    written = _leave_written_calls(session)
    if any(is_signed(session, p) and read_call(p.body, p.number).questions for p in posts):
        written = []  # the GM has called there already
    for row in store.unsent(None):
        if row.kind != "opener":  # what the old thread never showed goes to the new
            row.state = "released" if row.state == "sending" else row.state
            row.tries, row.body = 0, None
            row.passages = [(marks.carried_from(left.key, text), tag) for text, tag in row.passages]
            store.save(row)
    outbox.drop_reminder(session)
    say = session.file.wording.say
    outbox.point_elsewhere(session, lambda post: say("notice.post_before", post=post))
    played = store.last_sent() is not None or session.row.restored
    lead = _not_yet_said(session, left, posts) if played else []
    store.save(new)
    session.alert("moved", url=new.url)

    call, waiting = store.open_call(), store.unsent()
    if call and call.post is not None:
        outbox.withdraw(session, *waiting)
        carry_call(session, [*lead, *outbox.passages_of(waiting), session.notice("carried")], call)
    elif lead:
        requeue(session, waiting, [*lead, *outbox.passages_of(waiting)])
    _fit_drafts(session)
    outbox.queue(session, written)


def _leave_written_calls(session: Session) -> list[Passage]:
    """Each is put again in the bot's words, as its own may name posts of the old thread."""
    again = []
    for call in (call for call in session.store.open_calls() if call.written):
        if text := ByHand(session, call).restated():
            again += [session.notice("carried"), Passage(text, STORY)]
        close_call(session, call)
    return again


def _not_yet_said(session: Session, left: Address, posts: Sequence[Post]) -> list[Passage]:
    """What a thread opens with, so far as the GM has not posted it or the draft had no room."""
    text = "\n".join(post.body for post in posts)
    openers = session.store.unsent("opener")
    posted = [row for row in openers if row.serial in marks.serials(text)]
    unposted = [row for row in openers if row not in posted]
    outbox.withdraw(session, *unposted, *session.store.unsent("link"))
    mark = opening_mark(session)
    has_standing = any(passage.tag == STANDING for passage in outbox.passages_of(posted))
    return [
        *([] if left.key in text else [next_thread.link_back(session, left)]),
        *([] if has_standing else [where_things_stand(session)]),
        *([] if mark.text in text else [mark]),
    ]
