"""Following the board when it deletes, edits or renumbers posts that were already read.

What is settled stands, and the text that was first seen is kept.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from pbp.boards.dialects import DIALECTS
from pbp.boards.lines import Line
from pbp.dice import marks
from pbp.host import outbox
from pbp.host.calls.kinds import call_of
from pbp.host.calls.recall import call_again
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, PostState
from pbp.store.store import Fate

MOST_DELETIONS = 3
"""Once one thing has been deleted so often, somebody plainly does not want it there."""

_IDENTITIES: tuple[Callable[[Post], Hashable], ...] = (
    lambda post: (post.time, post.id, post.body),
    lambda post: (post.time, post.id),
)


def align(old: Sequence[Post], new: Sequence[Post], depth: int = 0) -> dict[int, int]:
    """The number that each old post has now. One that left no placeholder has none."""
    if depth == len(_IDENTITIES):
        placeholders = (post.number for post in new if post.deleted)
        return dict(zip((post.number for post in old), placeholders, strict=False))
    before, after = ([*map(_IDENTITIES[depth], posts)] for posts in (old, new))
    moved: dict[int, int] = {}
    for change, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if change == "equal":
            moved |= {a.number: b.number for a, b in zip(old[i:j], new[k:m], strict=True)}
        elif change == "replace":
            moved |= align(old[i:j], new[k:m], depth + 1)
    return moved


def _posts(lines: Sequence[Line]) -> dict[int, Post]:
    return {line.number: post for line in lines if (post := line.post())}


def reconcile(session: Session, stored: Sequence[Line], lines: Sequence[Line]) -> list[Line]:
    """Make the store agree with `lines`, the whole thread as it now is. Returns the new ones."""
    thread, old, new = session.thread, _posts(stored), _posts(lines)
    if DIALECTS[session.address.dialect].skips_numbers:
        moved = {number: number for number in old if number in new}
    else:
        moved = align([*old.values()], [*new.values()])
    by_number = {line.number: line for line in lines}
    fates: dict[int, Fate] = {}
    edited = []
    for line in stored:
        before, now = old.get(line.number), by_number.get(moved.get(line.number, -1))
        if now is None or (before and new[now.number].deleted and not before.deleted):
            fates[line.number] = "deleted" if before else "edited"  # a closing line is no loss
        elif now.raw != line.raw and (now.form != "page" or line.form == "page"):
            fates[line.number] = "edited"
            if before and now.form == line.form != "page" and before.body != new[now.number].body:
                edited.append(now.number)
    session.store.retire_lines(thread, fates)
    session.store.renumber_lines(thread, moved)
    standing = {now for was, now in moved.items() if was not in fates}
    session.store.add_lines(thread, (line for line in lines if line.number not in standing))

    deleted = {n: old[n] for n, fate in fates.items() if fate == "deleted" and not old[n].deleted}
    shifted = [was for was, now in moved.items() if was != now]
    if deleted or shifted or edited:
        session.journal("rewrite", deleted=[*deleted], shifted_from=shifted[:1], edited=edited)
        _tell(session, deleted, shifted, edited)
        _follow(session, moved, deleted)
    known = set(moved.values())
    return [line for line in lines if line.number not in known]


def _tell(
    session: Session, deleted: Mapping[int, Post], shifted: list[int], edited: list[int]
) -> None:
    if deleted:
        first = " ".join(next(iter(deleted.values())).body.split())
        session.alert(Message("alert.deleted", posts=[*deleted], text=first[:40]))
    if shifted:
        session.alert(Message("alert.renumbered", post=shifted[0]))
    elif edited:  # with a shift, ex0ch edits every anchor below it
        session.alert(Message("alert.edited", posts=edited))


def _follow(session: Session, moved: Mapping[int, int], deleted: Mapping[int, Post]) -> None:
    """Every stored number goes with its post, and what the thread needs is said again."""
    store, thread = session.store, session.thread
    calls, rows = store.calls_in(thread), store.posted_in(thread)
    lost_calls = [call for call in calls if call.state.is_open and call.post in deleted]
    lost_rows = [row for row in rows if row.post in deleted and row.state is PostState.SENT]
    answer_gone = any(
        call.dice and call.decided in deleted and call.decided not in moved for call in calls
    )
    again = [
        mark for row in lost_rows for mark in marks.marks_in(row.text) if not marks.dice_calls(mark)
    ]
    worn = any(
        sum(mark in row.text for row in rows if row.state is PostState.SENT) >= MOST_DELETIONS
        for mark in again
    )
    for call in calls:
        _renumber(session, call, moved, deleted)
    for row in rows:
        if row.post is not None and (row.post in deleted or moved.get(row.post) != row.post):
            row.post = None if row.post in deleted else moved.get(row.post)
            store.save(row)
    say = session.file.wording.say
    outbox.point_elsewhere(
        session, lambda n: f">>{moved[n]}" if n in moved else say("notice.post_gone")
    )

    lead = [session.notice("restated"), *map(Passage, again)] if again else []
    if answer_gone:
        lead.append(session.notice("answer_gone"))
    to_call_again = []
    for call in lost_calls:
        call.problem = "deleted"
        store.save(call)
        worn |= (
            sum(c.problem == "deleted" for c in calls if c.place == call.place) >= MOST_DELETIONS
        )
        to_call_again += call_of(session, call).lose_post()
    if to_call_again:
        call_again(session, *lead, *to_call_again)
    elif lead:
        outbox.say_first(session, *lead)
    if worn:
        session.pause(Message("reason.keeps_deleting"))


def _renumber(
    session: Session, call: CallRow, moved: Mapping[int, int], deleted: Mapping[int, Post]
) -> None:
    def at_or_above(number: int | None) -> int | None:
        if number is None or number in moved:
            return number if number is None else moved[number]
        return max((now for was, now in moved.items() if was < number), default=0)

    verdicts, rulings = session.store.verdicts(call), call.rulings
    changed = replace(
        call,
        post=moved.get(call.post) if call.post is not None else None,
        held_post=moved.get(call.held_post) if call.held_post is not None else None,
        decided=at_or_above(call.decided),
        heard=at_or_above(call.heard),
        rulings=replace(
            rulings,
            meant={moved[n]: meant for n, meant in rulings.meant.items() if n in moved},
            chosen={
                index: moved[n]
                for index, n in rulings.chosen.items()
                if n in moved and n not in deleted
            },
            ends=at_or_above(rulings.ends),
        ),
    )
    if changed != call:
        vars(call).update(vars(changed))
        session.store.save(call)
    if any(moved.get(verdict.post) != verdict.post for verdict in verdicts):
        session.store.forget_verdicts(call)
        kept = (replace(v, post=moved[v.post]) for v in verdicts if v.post in moved)
        session.store.put_verdicts(call, kept)
