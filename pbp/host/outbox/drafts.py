"""The text of the posts that wait to go out: queuing it, laying it out anew and taking it back."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from pbp.boards.dialect import FormPost
from pbp.boards.dialects import DIALECTS
from pbp.dice import keys, marks
from pbp.host.outbox import tags
from pbp.host.outbox.states import withdraw
from pbp.host.session import Session
from pbp.render.layout import STORY, Passage, body_of, fits, lay_out
from pbp.store.rows import CallRow, OutboxRow, PostKind, PostState

_SHORTEST_KEY = 8


def add(session: Session, passages: Sequence[Passage], kind: PostKind = PostKind.POST) -> OutboxRow:
    """Queue one post, which the passages are known to fit."""
    serial = marks.nth_serial(session.row.secret, session.store.posts_queued())
    return session.store.save(OutboxRow(serial, [(p.text, p.tag) for p in passages], kind))


def queue(
    session: Session, passages: Sequence[Passage], call: CallRow | None = None
) -> list[OutboxRow]:
    """Queue as many posts as the passages need. The last passage opens `call`, if one is given."""
    rows = [add(session, post) for post in lay_out(passages, session.thread.limits)]
    if call:
        rows[-1].call = call.id
        rows[-1].key_index = session.row.keys_spent if call.dice in marks.WITH_TRIP else None
        session.store.save(rows[-1])
    return rows


def passages_of(rows: Sequence[OutboxRow]) -> list[Passage]:
    return [Passage(text, tag) for row in rows for text, tag in row.passages]


def changeable(session: Session, kind: PostKind = PostKind.POST) -> list[OutboxRow]:
    rows = session.store.unsent(kind)
    return [row for row in rows if row.state is not PostState.SENDING and not row.page]


def is_story(row: OutboxRow) -> bool:
    return all(tag == STORY for _, tag in row.passages)


def say_first(session: Session, *lead: Passage) -> None:
    """Put `lead` before all that waits to go out, and disturb no call."""
    rows = changeable(session)
    if rows and session.entry.posting == "auto":
        requeue(session, rows, [*lead, *passages_of(rows)])
    else:  # the GM may have copied or approved them as they are
        queue(session, lead)


def requeue(
    session: Session, rows: Sequence[OutboxRow], passages: Sequence[Passage]
) -> list[OutboxRow]:
    """Lay `rows` out anew as `passages`, with the call that one of them may hold."""
    withdraw(session, *rows)
    call = session.store.rules_call()
    if not (call and any(row.call == call.id for row in rows)):
        return queue(session, passages)
    in_order = sorted(passages, key=lambda passage: passage.tag == tags.CALL)
    return queue(session, in_order, call)


def substitute(session: Session, text: str, passages: Sequence[Passage]) -> bool:
    """Put `passages` in place of the one with this text. False if no draft has it any longer.

    The draft keeps its serial where it can, so a copy that the GM has made is still known.
    """

    def changed(rows: Sequence[OutboxRow]) -> list[Passage]:
        return [
            new for old in passages_of(rows) for new in (passages if old.text == text else [old])
        ]

    rows = changeable(session)
    row = next((row for row in rows if any(text == each for each, _ in row.passages)), None)
    if row and fits(changed([row]), session.thread.limits):
        row.passages = [(passage.text, passage.tag) for passage in changed([row])]
        session.store.save(row)
    elif row:
        requeue(session, rows[rows.index(row) :], changed(rows[rows.index(row) :]))
    return row is not None


def waiting(session: Session) -> list[OutboxRow]:
    """Every post that has yet to show, in the order in which the GM should deal with them."""
    rows, thread = session.store.unsent(None), session.thread
    if session.row.next_url:
        return [row for row in rows if row.kind is PostKind.LINK]
    first = PostKind.OPENER if thread.ending or thread.handed_over else PostKind.POST
    return sorted(rows, key=lambda row: (row.kind is not first, row.kind is PostKind.DETAIL))


def take_back(session: Session, stale: Collection[str]) -> tuple[list[Passage], set[str]]:
    """Withdraw all that has not gone out. Returns what is left to say, and the tags dropped."""
    rows, unwanted = changeable(session), {*stale, tags.CALL, tags.ENDING, tags.REMINDER}
    withdraw(session, *rows)
    kept = [passage for passage in passages_of(rows) if passage.tag not in unwanted]
    details = changeable(session, PostKind.DETAIL)
    dropped = {p.tag for p in passages_of([*rows, *details]) if p.tag and p.tag in unwanted}
    for row in details:
        row.passages = [(text, tag) for text, tag in row.passages if tag not in stale]
        session.store.save(row)
    withdraw(session, *(row for row in details if not row.passages[1:]))  # the first is a heading
    return kept, dropped


def retract(session: Session, texts: Collection[str]) -> bool:
    """Take the passages with these texts out of the drafts. False if the first has gone out."""
    rows, first = changeable(session), next(iter(texts), None)
    start = next((at for at, row in enumerate(rows) if first in dict(row.passages)), None)
    if start is None:
        return False
    left = Counter(texts)
    for row in rows[start:]:
        kept = []
        for passage in passages_of([row]):
            left[passage.text] -= 1
            if left[passage.text] < 0:
                kept.append(passage)
        if not kept:
            withdraw(session, row)
        elif len(kept) < len(row.passages):
            row.passages = [(passage.text, passage.tag) for passage in kept]
            session.store.save(row)
    return True


def drop_reminder(session: Session) -> None:
    """A reminder that has not gone out by the time its call is settled would only confuse."""
    withdraw(session, *session.store.unsent_tagged(tags.REMINDER))


def point_elsewhere(session: Session, anchor: Callable[[int], str]) -> None:
    """Rewrite the bot's anchors in what has not gone out. A proof goes by stamps, so it stays."""

    def rewritten(text: str, tag: str | None) -> str:
        own = tag != STORY and not marks.has_mark(text)
        return re.sub(r">>([0-9]{1,6})", lambda match: anchor(int(match[1])), text) if own else text

    for row in (*changeable(session), *changeable(session, PostKind.DETAIL)):
        row.passages = [(rewritten(text, tag), tag) for text, tag in row.passages]
        session.store.save(row)


def trip_key(session: Session, row: OutboxRow) -> str:
    index = row.key_index
    return session.usual_key if index is None else keys.nth_key(session.row.secret, index)


def _signed(session: Session, name: str, key: str) -> str:
    """Where the name field is too short, as on あにまん, the usual key is cut or left out.

    Only a board whose trips nobody can work out allows that, since no roll rests on them there.
    """
    thread = session.store.thread()
    if thread is None or DIALECTS[session.entry.thread.dialect].known_trips:
        return f"{name}#{key}"
    room = thread.limits.name_size - len(name) - 1
    return f"{name}#{key[:room]}" if room >= _SHORTEST_KEY else name


def story_name(session: Session) -> str:
    """Give the name field for a post that is all the GM's own words."""
    entry = session.entry
    name = entry.author or entry.handle
    return name if entry.author_key else _signed(session, name, session.usual_key)


def form_of(session: Session, row: OutboxRow) -> FormPost:
    """Give the name, body and mail with which this draft is posted.

    A body that is kept with no try to its name is one that the board took for a duplicate.
    """
    if row.body and row.tries:
        body = row.body
    else:
        avoided = [*previous_bodies(session), *filter(None, [row.body])]
        body = body_of(passages_of([row]), row.serial, avoided)
    entry = session.entry
    bots_name = _signed(session, entry.handle, trip_key(session, row))
    return FormPost(
        story_name(session) if is_story(row) else bots_name, body, row.title, entry.mail
    )


def previous_bodies(session: Session) -> list[str]:
    """Our last post as it was sent, and the last from our ID, which the GM may have written."""
    last, thread = session.store.last_sent(), session.thread
    if last is None or last.thread != thread.id:
        return []
    posts = [] if last.post is None else session.store.posts(thread, last.post)
    ours = [post.body for post in posts if post.poster and post.poster == posts[0].poster]
    return [body for body in (last.body, *ours[-1:]) if body] or [p.body for p in posts[:1]]
