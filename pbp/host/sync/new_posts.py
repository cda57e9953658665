"""Taking in what a poll brought."""

from pbp.anchors.model.form import Kind
from pbp.anchors.resolver import Verdict
from pbp.boards.lines import Fetched
from pbp.host.calls import gm_posts
from pbp.host.calls.answered_voids import honour_answers, prove_uncovered_answers
from pbp.host.calls.authorship import the_gm
from pbp.host.session import Session
from pbp.host.settings.customs import bots_unwelcome
from pbp.host.sync import leaks
from pbp.host.sync.catch_up import is_from_the_future
from pbp.host.sync.deletions import reconcile
from pbp.host.sync.own_posts import recognise
from pbp.post import Post
from pbp.store.rows import CallState


def only_shorter(session: Session, fetched: Fetched) -> bool:
    """Whether the fetch lacks the last posts and nothing else, as a cache's copy does."""
    if not fetched.whole or fetched.bookmark.last >= session.thread.last:
        return False
    return session.store.lines(session.thread)[: len(fetched.lines)] == fetched.lines


def take_in(session: Session, fetched: Fetched) -> bool:
    """Store what was fetched, and say whether the thread has changed."""
    thread, fresh, mark = session.thread, fetched.lines, fetched.bookmark
    first_read = thread.last < 0
    stored = session.store.lines(thread) if fetched.whole else []
    if fresh == stored and mark == session.bookmark:
        return False
    thread.size, thread.last, thread.last_line = mark.size, mark.last, mark.last_line
    thread.title = fetched.title or thread.title
    session.store.save(thread)
    if rewritten := fresh[: len(stored)] != stored:
        fresh = reconcile(session, stored, fresh)
    else:
        fresh = fresh[len(stored) :]
        session.store.add_lines(thread, fresh)

    session.surroundings = None
    posts = [post for line in fresh if (post := line.post())]
    for post in posts:
        leaks.retire_trips(session, post)
    for post in posts:
        if session.row.restored or is_from_the_future(session, post):
            session.update(restored=True)  # and `catch_up` finds the bot's posts
            break
        _note(session, post)
    if not session.row.restored:
        honour_answers(session, session.store.posted_in(thread, posts[0].number) if posts else ())
        if rewritten:
            prove_uncovered_answers(session)
        gm_posts.take_up(session, posts, first_read=first_read)
    if first_read and (why := bots_unwelcome(session.entry, posts)):
        session.pause(why)
    return True


def _note(session: Session, post: Post) -> None:
    own = recognise(session, post)
    if not own:
        session.update(crowded=0)
    last = session.store.last_posted_call()
    if last and last.state is CallState.SETTLED and last.thread == session.thread.id:
        kind = Kind.OWN if own or the_gm(session).signed(post) else Kind.LATE
        session.store.put_verdicts(last, [Verdict(post.number, kind)])
