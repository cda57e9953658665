"""Taking up what a GM writes in the thread by hand: calls, and orders to the bot."""

from collections.abc import Sequence

from pbp.anchors.answers.corrections import corrects
from pbp.anchors.calls.questions import read_call
from pbp.anchors.resolver import CORRECTED_WITHIN, Status
from pbp.dice import marks
from pbp.errors import BadInput
from pbp.games.call_values import read_with_values
from pbp.games.typed_orders import IN_A_POST
from pbp.host import outbox
from pbp.host.calls.asked import ThreadCall
from pbp.host.calls.authorship import the_gm
from pbp.host.calls.orders import giving
from pbp.host.calls.surroundings import LOOK_BACK, gms_words, surroundings
from pbp.host.calls.taking_turns import take_turns
from pbp.host.calls.written import WrittenCall
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.store.rows import CallRow, CallState
from pbp_engine.books.changes import begins_with_a_change
from pbp_engine.message import Illegal

MOST_ORDERS_A_POST = 50
_MOST_OFFERED = 3
_LATEST = 20
"""The first read of a thread looks for calls to offer in this many of its last posts."""


def take_up(session: Session, fresh: Sequence[Post], *, first_read: bool) -> None:
    """Open the calls and obey the orders in these posts, where the game leaves that to the GM.

    From what was written before the bot came, only a call that still awaits the GM is taken up.
    """
    game = session.file.game
    if game.directing is None or not fresh or (first_read and not game.by_hand):
        return
    _follow_corrections(session, fresh)
    _offer_unsigned(session, fresh[-_LATEST:] if first_read else fresh)
    own_words = (marks.without_marks(post.body).strip() for post in gms_words(session, fresh))
    if not (any(own_words) or session.store.written_from(session.thread, fresh[0].number)):
        return
    start = fresh[-1 if first_read else 0].number
    session.surroundings = None
    _, _, by_gm, calls = surroundings(session, start)
    drafted = {row.post: row for row in session.store.written_from(session.thread, start)}
    found = {call.post.number: call for call in (calls[-1:] if first_read else calls)}
    keeping = [row for row in session.store.written_calls() if _keeps_answers(row)]
    books_moved = False
    for post in (post for post in by_gm if first_read or post.number >= start):
        orders = [] if first_read else IN_A_POST.findall(post.body)
        if (orders or post.number in found) and not game.by_hand:
            _settle_above(session, post)
        if orders or (keeping and not first_read):
            _bring_books_up_to(session, post, keeping, orders)
            keeping, books_moved = [row for row in keeping if row.state.is_open], True
        if books_moved and post.number in found:
            found = {call.post.number: call for call in surroundings(session, start).calls}
            books_moved = False
        if (written := found.get(post.number)) is None:
            continue
        if row := drafted.get(post.number):
            _add_own_questions(session, row, post)
            keeping = [each for each in keeping if each.id != row.id] + [row] * _keeps_answers(row)
            continue
        if _holds_the_rules_call(session, post):
            session.alert(Message("alert.call_beside_call", post=post.number))
            continue
        call = _row_for(session, post, written.problem)
        call.questions, call.leftover = list(written.questions) or None, written.leftover or None
        if written.problem != "wish" and not (first_read and _dealt_with(session, call, by_gm[-1])):
            session.store.save(call)
            if _keeps_answers(call):
                keeping.append(call)
            take_turns(session)


def _settle_above(session: Session, post: Post) -> None:
    """An answer to the rules' call that came before the GM's post counts, and none after it."""
    row = session.store.rules_call()
    if row and row.post is not None and row.post < post.number:
        call = ThreadCall(session, row)
        call.above = post.number
        call.advance(post.time)


def _holds_the_rules_call(session: Session, post: Post) -> bool:
    """Story round a draft often asks what its call asks, and must not put that call off."""
    row = session.store.rules_call()
    return row is not None and row.post == post.number and not session.file.game.by_hand


def _keeps_answers(row: CallRow) -> bool:
    return any(question.keep for question in row.questions or ())


def _bring_books_up_to(
    session: Session, post: Post, keeping: Sequence[CallRow], orders: Sequence[str]
) -> None:
    """A post's call has the values that the answers above it and its own orders have left."""
    for row in (row for row in keeping if (row.post or 0) < post.number):
        WrittenCall(session, row).advance(post.time)
    if orders and not session.row.finished:
        _obey(session, post, orders)
    session.surroundings = None


def _obey(session: Session, post: Post, orders: Sequence[str]) -> None:
    refused = {}
    with giving(session) as give:
        for nth, typed in enumerate(orders):
            try:
                if nth == MOST_ORDERS_A_POST:
                    raise Illegal("books.too_many_orders", most=nth)
                give(typed)
            except (Illegal, BadInput) as error:
                session.journal("refusal", post=post.number, reason=error.message)
                facts = {"post": post.number, "typed": typed, "problem": error.message}
                session.alert(Message("books.order_refused", **facts))
                name = "no_such_change" if begins_with_a_change(typed) else "no_such_roll"
                refused[name] = session.notice(name, post=post.number)
            if nth == MOST_ORDERS_A_POST:
                break
    outbox.queue(session, [*refused.values()])


def _row_for(session: Session, post: Post, problem: str | None) -> CallRow:
    return CallRow(
        session.thread.id or 0,
        f"post{post.number}",
        written=True,
        state=CallState.UNCLEAR if problem else CallState.OPEN,
        post=post.number,
        opened_at=post.time or session.now,
        problem=problem,
    )


def _add_own_questions(session: Session, row: CallRow, post: Post) -> None:
    """The GM may write a call of their own round one that is in the bot's words."""
    if own := read_with_values(
        session.books, post.body, post.number, session.entry.thread.key
    ).questions:
        row.questions = [*(row.questions or ()), *own]
        session.store.save(row)
        session.surroundings = None


def _follow_corrections(session: Session, fresh: Sequence[Post]) -> None:
    """Settle a call again if its winner may just have corrected the answer."""
    for post in (post for post in fresh if corrects(post.body)):
        for row in session.store.written_from(session.thread, post.number - LOOK_BACK):
            just_won = 0 < post.number - (row.decided or post.number) <= CORRECTED_WITHIN
            if row.state is CallState.SETTLED and just_won and post.poster in row.winners:
                WrittenCall(session, row).advance()
                if row.decided != post.number and row.state is CallState.SETTLED:
                    session.alert(Message("alert.late_correction", post=post.number, call=row.post))


def _offer_unsigned(session: Session, fresh: Sequence[Post]) -> None:
    """A call without the GM's trip is not obeyed. If it has the GM's ID, the GM is asked."""
    gm, key, thread = the_gm(session), session.entry.thread.key, session.thread
    unsigned = (post for post in fresh if not (gm.signed(post) or marks.serials(post.body)))
    calls = [post for post in unsigned if read_call(post.body, post.number, key).questions]
    if not calls:
        return
    above = session.store.posts(thread, calls[0].number - LOOK_BACK)
    likely = gm if session.entry.gm_trip else gm.who_wrote(first_post_of(session))
    likely = likely.with_ids_in(above)
    last_signed = max((post.number for post in above if gm.signed(post)), default=0)
    for post in [post for post in calls if likely.wrote(post)][-_MOST_OFFERED:]:
        if post.number > last_signed or session.store.last_sent():
            session.store.save(_row_for(session, post, "unsigned"))


def first_post_of(session: Session) -> Post:
    """The first post of the thread, whose writer is most likely the GM."""
    return next(iter(session.store.posts(session.thread, 0, 1)), Post(0))


def _dealt_with(session: Session, call: CallRow, last_by_gm: Post) -> bool:
    settlements = WrittenCall(session, call).settle(None)
    taken = [ballot.post.number for each in settlements for ballot in each.taken]
    waiting = any(each.status is Status.OPEN for each in settlements)
    return not waiting and last_by_gm.number > max(taken, default=call.post or 0)
