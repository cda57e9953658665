"""Moving the game on, and queuing what the thread is told of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pbp.anchors.model.terms import Terms
from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.session import Session
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, OutboxRow
from pbp_engine.asks import Answer, Order, Roll, Who
from pbp_engine.events import Secret
from pbp_engine.play import Progress, Told


@dataclass
class Result:
    """A result post in the making."""

    lead: list[Passage] = field(default_factory=list)
    """Whose post was taken, or what the GM ruled."""
    told: list[Told] = field(default_factory=list)
    checks: list[Passage] = field(default_factory=list)
    """Proofs and other marks. They come last, out of the reader's way."""


STANDING = "standing"
NIGHT = "night"
"""Tags of passages that only the latest of is true."""


def where_things_stand(session: Session) -> Passage:
    state = session.progress().state
    return Passage(session.file.game.public_view(state, session.file.wording), STANDING)


def _without_stale(session: Session, passages: Sequence[Passage]) -> list[Passage]:
    """Drafts that were taken back bring their notices along, and one of each is enough."""
    kinds = [p.tag or p.text if p.tag in (None, STANDING, NIGHT) else p for p in passages]
    return [
        where_things_stand(session) if passage.tag == STANDING else passage
        for index, (passage, kind) in enumerate(zip(passages, kinds, strict=True))
        if isinstance(kind, Passage) or kind not in kinds[index + 1 :]
    ]


def tag_of(told: Told) -> str:
    return f"{told.scene}#{told.index}"


def carry_on(
    session: Session, before: Progress[Any], answers: Mapping[str, Answer], result: Result
) -> None:
    """Record the answers to the open question, and tell what comes of them."""
    publish(session, record_answers(session, before, answers, result), result)


def record_answers(
    session: Session, before: Progress[Any], answers: Mapping[str, Answer], result: Result
) -> Progress[Any]:
    scene = before.checkpoints[-1].scene
    session.store.put_answers(answers)
    session.journal("answer", answers=answers)
    after = session.progress()
    fresh = after.told[sum(told.scene == scene for told in before.told) :]
    result.told += fresh
    keep(session, after, fresh)
    return after


def keep(session: Session, progress: Progress[Any], fresh: Iterable[Told]) -> None:
    """The journal holds each event as it was, with its text, whatever later releases compute."""
    session.store.put_checkpoints(progress.checkpoints)
    entries = []
    for told in fresh:
        event = told.event.event if isinstance(told.event, Secret) else told.event
        facts = {"event": type(event).__name__, "facts": event, "scene": told.scene}
        text = session.file.wording.tell(event)
        entries.append(("event", facts | {"public": told.public, "text": text}))
    session.store.journal(session.now, entries)


def publish(
    session: Session, progress: Progress[Any], result: Result, *, undone: bool = False
) -> None:
    """Queue the result and the next call. A ruling that was just `undone` waits for the GM."""
    defaulted: list[Told] = []
    while (
        (question := progress.question)
        and question.who is Who.GM
        and session.entry.rulings == "auto"
        and not (undone or question.unprompted)
        and (defaults := question.defaults()) is not None
    ):
        before = len(result.told)
        progress = record_answers(session, progress, defaults, result)
        defaulted += [told for told in result.told[before:] if told.public][:1]

    passages = list(result.lead)
    for told in (told for told in result.told if told.public):
        said_so = session.notice("by_default").text if told in defaulted else ""
        if text := session.file.wording.tell(told.event) + said_so:
            passages.append(Passage(text, tag_of(told)))
    passages = _without_stale(session, [*passages, *result.checks])
    session.update(finished=question is None)
    if question is None:
        closing = f"{session.notice('closing').text}\n{marks.Closing(session.row.seed)}"
        ending = [Passage(text, outbox.ENDING) for text in (*_record(session), closing)]
        outbox.queue(session, [*passages, *ending])
    elif session.row.closed or question.unprompted:
        outbox.queue(session, passages)
    else:
        call = session.new_call(question)
        call.hold = "undone" if undone and call.for_gm else None
        _call(session, progress, passages, call)


def _record(session: Session) -> list[str]:
    """With the seed, it lets anybody play a game of hidden hands again."""
    if session.file.game.seats is None:
        return []
    edits = {
        scene: [[e.path, e.value] for e in made] for scene, made in session.store.edits().items()
    }
    return marks.record_marks({"answers": session.store.answers(), "edits": edits})


def call_runoff(
    session: Session,
    progress: Progress[Any],
    lead: Sequence[Passage],
    terms: Terms,
    among: list[str],
) -> None:
    call = session.new_call(session.asking(progress).question)
    _call(session, progress, lead, replace(call, terms=terms, among=among, dice=None))


def carry_call(session: Session, lead: Sequence[Passage], call: CallRow) -> None:
    """Put an open call again as it was, with the same key."""
    call.state = "withdrawn"
    session.store.save(call)
    fresh = CallRow(session.thread.id or 0, call.place, terms=call.terms, among=call.among)
    _call(session, session.progress(), lead, replace(fresh, dice=call.dice))


def say_first(session: Session, *lead: Passage) -> None:
    """Put `lead` before all that waits to go out, and disturb no call."""
    waiting = [row for row in session.store.unsent() if row.state != "sending"]
    if waiting and session.entry.posting == "auto":
        requeue(session, waiting, [*lead, *outbox.passages_of(waiting)])
    else:  # the GM may have copied or approved them as they are
        outbox.queue(session, lead)


def requeue(
    session: Session, rows: Sequence[OutboxRow], passages: Sequence[Passage]
) -> list[OutboxRow]:
    """Lay `rows` out anew as `passages`, with the call that one of them may hold."""
    outbox.withdraw(session, *rows)
    call = session.store.open_call()
    if not (call and any(row.call == call.id for row in rows)):
        return outbox.queue(session, passages)
    in_order = sorted(passages, key=lambda passage: passage.tag == outbox.CALL)
    return outbox.queue(session, in_order, call)


def dice_mark(session: Session, call: CallRow, roll: Roll) -> marks.DiceCall:
    offset, digest = call.terms.targets[0], keys.digest(session.key)
    return marks.DiceCall(offset, digest, call.dice or "trip", roll.handfuls)


def _call(
    session: Session, progress: Progress[Any], result: Sequence[Passage], call: CallRow
) -> None:
    session.store.save(call)
    if call.for_gm:
        outbox.queue(session, result)
        return
    asking = session.asking(progress, call)
    mark = f"\n{dice_mark(session, call, asking.roll)}" if asking.roll else ""
    passage = Passage(f"\n{asking.text()}{mark}", outbox.CALL)
    if isinstance(ask := asking.question.asks[0], Order):
        lapsed = _lapsed(session, ask)
        result = _without_stale(session, [*result, *lapsed, where_things_stand(session)])
        outbox.queue(session, [*result, passage], call)
    # A line that only says whose post was taken is no result to tell a story round.
    elif session.entry.posting == "auto" or not any(told.tag for told in result):
        outbox.queue(session, [*result, passage], call)
    else:  # so that the GM can tell the story in between
        outbox.queue(session, result)
        outbox.queue(session, [passage], call)


def _lapsed(session: Session, ask: Order) -> list[Passage]:
    """An early order that turns out not to be allowed when its turn comes."""
    early = session.store.answer(ask.place)
    if early is None:
        return []
    session.store.put_answers({ask.place: None})
    return [
        session.notice(
            "early_refused", reason=ask.objection(str(early)), master=ask.about.get("master")
        )
    ]


def void_key(session: Session, call: CallRow) -> list[Passage]:
    """A key serves one call, so one that made no roll is revealed all the same."""
    if call.dice is None:
        return []
    spent, following = session.spend_key()
    number = call.post if call.thread == session.thread.id else None
    return [Passage(str(marks.Void(number, spent, keys.digest(following))))]


def withdraw_call(session: Session) -> list[Passage]:
    call = session.store.open_call()
    if call is None:
        return []
    call.state = "withdrawn"
    session.store.save(call)
    session.journal("withdrawal", place=call.place, post=call.post)
    return void_key(session, call)


def call_again(session: Session, *lead: Passage) -> None:
    """Withdraw the open call, say `lead`, and put the same question anew."""
    kept, _ = outbox.take_back(session, ())
    result = Result([*kept, *lead], checks=withdraw_call(session))
    publish(session, session.progress(), result)


def opening_mark(session: Session) -> Passage:
    """It promises the first key that the thread has yet to see."""
    unseen = (mark.key for row in session.store.unsent() for mark in marks.reveals(row.text))
    due = keys.digest(next(unseen, session.key))
    return Passage(str(marks.Opening(keys.sha256(session.row.seed), due)))


def open_play(session: Session) -> None:
    progress = session.progress()
    keep(session, progress, progress.told)
    first = [told for told in progress.told if told.scene == progress.checkpoints[0].scene]
    tell = session.file.wording.tell
    lead = [Passage(tell(told.event)) for told in first if told.public]
    lead += [session.notice("opening", dice=session.entry.dice), opening_mark(session)]
    publish(session, progress, Result(lead, list(progress.told[len(first) :])))
