"""Entering a thread: the first, or the next with all that is carried over."""

from collections.abc import Sequence

from pbp.anchors.calls.questions import read_call
from pbp.anchors.language.words import bare
from pbp.boards.address import Address
from pbp.boards.lines import Fetched
from pbp.dice import marks
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.calls.answered_voids import answer_to, honour_answers
from pbp.host.calls.authorship import the_gm
from pbp.host.calls.kinds import open_calls
from pbp.host.calls.recall import call_again, carry_call
from pbp.host.opening import open_play, opening_mark
from pbp.host.outbox import tags
from pbp.host.session import Session, address_in, begin
from pbp.host.settings.customs import board_lacks
from pbp.host.sync import next_thread
from pbp.messages import Message
from pbp.post import Limits, Post
from pbp.render.layout import Passage, fits
from pbp.store.rows import PostKind, ThreadRow


def enter(session: Session, address: Address, published: Limits, fetched: Fetched) -> bool:
    """Enter the thread, without yet taking in its posts. False if a ruling must come first."""
    for call in open_calls(session):  # one with posts or time left goes on in the next thread
        if call.row.post is not None and call.time_is_up(session.now):
            call.count_now()
    if next_thread.destination(session) != address:
        return False
    posts, row = (
        fetched.thread(address.key).posts,
        ThreadRow(str(address), session.limits(published)),
    )
    old = session.store.thread()
    if old is None and (lack := board_lacks(session.entry, posts)):
        raise Failure("reason.no_dice", lack=lack)
    session.journal("thread", url=row.url)
    if old is None:
        session.store.save(row)
        begin(session)
        session.early_posts = posts[:1]  # which are yet to be stored
        open_play(session)
        _beware_of_a_lost_database(session, posts)
    else:
        _move(session, old, row, posts)
    session.update(next_url=None)
    return True


def keep_to(session: Session, limits: Limits) -> None:
    """Adopt these limits. If they have changed, what waits to be posted is laid out anew."""
    thread = session.thread
    if thread.limits == limits:
        return
    thread.limits = limits
    session.store.save(thread)
    _fit_drafts(session)


def _fit_drafts(session: Session) -> None:
    limits = session.thread.limits
    waiting = [*outbox.changeable(session), *outbox.changeable(session, PostKind.DETAIL)]
    if not all(fits(outbox.passages_of([row]), limits) for row in waiting):
        outbox.requeue(session, waiting, outbox.passages_of(waiting))


def _beware_of_a_lost_database(session: Session, posts: Sequence[Post]) -> None:
    openings = [post for post in posts if marks.opening(post.body)]
    if openings and not any(marks.closing(post.body) for post in posts):
        post, path = openings[0].number, session.store.path
        session.pause(Message("reason.lost_database", post=post, path=path))


def _move(session: Session, old: ThreadRow, new: ThreadRow, posts: Sequence[Post]) -> None:
    store, left = session.store, address_in(old, session.entry)
    leaving = [(call.row.written, call.leave_thread()) for call in open_calls(session)]
    written = [passages for by_hand, passages in leaving if by_hand]
    carried = [passage for by_hand, passages in leaving if not by_hand for passage in passages]
    if any(the_gm(session).signed(p) and read_call(p.body, p.number).questions for p in posts):
        written = []  # the GM has called there already
    _carry_drafts(session, left)
    outbox.drop_reminder(session)
    say = session.file.wording.say
    outbox.point_elsewhere(session, lambda post: say("notice.post_before", post=post))
    played = store.last_sent() is not None or session.row.restored
    lead = _not_yet_said(session, left, posts) if played else []
    store.save(new)
    session.surroundings = None
    session.alert(Message("alert.moved", url=new.url))

    call, waiting = store.rules_call(), outbox.changeable(session)
    if call and call.post is not None:
        outbox.withdraw(session, *waiting)
        carry_call(session, [*lead, *outbox.passages_of(waiting), *carried], call)
    elif lead:
        outbox.requeue(session, waiting, [*lead, *outbox.passages_of(waiting)])
    _fit_drafts(session)
    for passages in written:
        outbox.queue(session, passages)


def _carry_drafts(session: Session, left: Address) -> None:
    """What the old thread never showed goes to the new. A number that was given there is rolled."""
    store, call = session.store, session.store.rules_call()
    for row in store.unsent(None):
        if row.kind is not PostKind.OPENER:
            outbox.carry_over(session, row)
    if call and call.dice and call.post is not None and answer_to(session, session.key):
        call_again(session)
    honour_answers(session)
    for row in store.unsent(None):
        row.passages = [(marks.carried_from(left.key, text), tag) for text, tag in row.passages]
        store.save(row)


def _not_yet_said(session: Session, left: Address, posts: Sequence[Post]) -> list[Passage]:
    """What a thread opens with, so far as the GM has not posted it or the draft had no room."""
    text = "\n".join(post.body for post in posts)
    openers = session.store.unsent(PostKind.OPENER)
    posted = [row for row in openers if row.serial in marks.serials(text)]
    unposted = [row for row in openers if row not in posted]
    outbox.abandon(session, *unposted, *session.store.unsent(PostKind.LINK))
    mark = opening_mark(session)
    # A reader's copy of the mark would leave it unclear whose campaign this is.
    serials, gm = {row.serial for row in posted}, the_gm(session)
    own = (post for post in posts if gm.signed(post) or serials & {*marks.serials(post.body)})
    said = outbox.passages_of(posted)

    def is_said(passage: Passage) -> bool:
        if passage.tag == tags.STANDING:
            return any(each.tag == tags.STANDING for each in said)
        return bare(passage.text) in bare("".join(each.text for each in said))

    return [
        *([] if left.key in text else [next_thread.link_back(session, left)]),
        *(each for each in next_thread.briefing(session) if not is_said(each)),
        *([] if any(mark.text in post.body for post in own) else [mark]),
    ]
