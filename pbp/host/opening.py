"""Drafting a campaign's opening, and drafting it anew until the thread has seen it."""

from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.outbox import tags
from pbp.host.play import ResultPost, gm_is_calling, keep_progress, publish
from pbp.host.session import Session
from pbp.render.layout import STORY, Passage
from pbp.store.rows import PostState
from pbp_engine.play import Checkpoint


def opening_mark(session: Session) -> Passage:
    """The opening mark promises the first key that the thread has yet to see."""
    unseen = (mark.key for row in session.store.unsent() for mark in marks.reveals(row.text))
    due = keys.digest(next(unseen, session.key))
    return Passage(str(marks.Opening(keys.sha256(session.row.seed), due)))


def open_play(session: Session) -> None:
    session.update(marks_version=marks.VERSION)
    progress = session.progress()
    keep_progress(session, progress, progress.told)
    first = [told for told in progress.told if told.scene == progress.checkpoints[0].scene]
    tell = session.file.wording.tell
    lead = [Passage(tell(told.event)) for told in first if told.public]
    if seats := session.file.game.seats:
        lead.append(Passage(seats.rules(progress.state, session.file.wording)))
    lead += [session.notice("opening", dice=session.entry.dice), opening_mark(session)]
    publish(session, progress, ResultPost(lead, list(progress.told[len(first) :])))


def opening_can_change(session: Session) -> bool:
    """Say whether all that waits to be posted is the opening, and nothing has come of it yet."""
    store, rows = session.store, session.store.unsent(None)
    untouched = all(row.state is not PostState.SENDING and not row.tries for row in rows)
    own = any(tag in (STORY, tags.NIGHT) for row in rows for _, tag in row.passages)
    if session.row.restored or store.last_sent() or own or not (rows and untouched):
        return False
    is_played = any(not place.startswith("opening/") for place in store.answers())
    return not (is_played or store.written_calls() or gm_is_calling(session))


def open_again(session: Session, first: Checkpoint) -> None:
    """Draft the opening anew, after a change that was made before the thread has seen it."""
    session.store.forget_checkpoints()
    session.store.put_checkpoints([first])
    outbox.withdraw(session, *session.store.unsent(None))
    open_play(session)
