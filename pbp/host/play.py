"""Moving the game on, and queuing what the thread is told of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pbp.anchors.model.terms import Terms
from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.session import Campaign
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


def where_things_stand(campaign: Campaign) -> Passage:
    state = campaign.progress().state
    return Passage(campaign.file.game.public_view(state, campaign.file.wording), STANDING)


def _without_stale(campaign: Campaign, passages: Sequence[Passage]) -> list[Passage]:
    """Drafts that were taken back bring their notices along, and one of each is enough."""
    kinds = [p.tag or p.text if p.tag in (None, STANDING, NIGHT) else p for p in passages]
    return [
        where_things_stand(campaign) if passage.tag == STANDING else passage
        for index, (passage, kind) in enumerate(zip(passages, kinds, strict=True))
        if isinstance(kind, Passage) or kind not in kinds[index + 1 :]
    ]


def tag_of(told: Told) -> str:
    return f"{told.scene}#{told.index}"


def carry_on(
    campaign: Campaign, before: Progress[Any], answers: Mapping[str, Answer], result: Result
) -> None:
    """Record the answers to the open question, and tell what comes of them."""
    publish(campaign, record_answers(campaign, before, answers, result), result)


def record_answers(
    campaign: Campaign, before: Progress[Any], answers: Mapping[str, Answer], result: Result
) -> Progress[Any]:
    scene = before.checkpoints[-1].scene
    campaign.store.put_answers(answers)
    campaign.journal("answer", answers=answers)
    after = campaign.progress()
    fresh = after.told[sum(told.scene == scene for told in before.told) :]
    result.told += fresh
    keep(campaign, after, fresh)
    return after


def keep(campaign: Campaign, progress: Progress[Any], fresh: Iterable[Told]) -> None:
    """The journal holds each event as it was, with its text, whatever later releases compute."""
    campaign.store.put_checkpoints(progress.checkpoints)
    entries = []
    for told in fresh:
        event = told.event.event if isinstance(told.event, Secret) else told.event
        facts = {"event": type(event).__name__, "facts": event, "scene": told.scene}
        text = campaign.file.wording.tell(event)
        entries.append(("event", facts | {"public": told.public, "text": text}))
    campaign.store.journal(campaign.now, entries)


def publish(
    campaign: Campaign, progress: Progress[Any], result: Result, *, undone: bool = False
) -> None:
    """Queue the result and the next call. A ruling that was just `undone` waits for the GM."""
    defaulted: list[Told] = []
    while (
        (question := progress.question)
        and question.who is Who.GM
        and campaign.entry.rulings == "auto"
        and not (undone or question.unprompted)
        and (defaults := question.defaults()) is not None
    ):
        before = len(result.told)
        progress = record_answers(campaign, progress, defaults, result)
        defaulted += [told for told in result.told[before:] if told.public][:1]

    passages = list(result.lead)
    for told in (told for told in result.told if told.public):
        said_so = campaign.notice("by_default").text if told in defaulted else ""
        if text := campaign.file.wording.tell(told.event) + said_so:
            passages.append(Passage(text, tag_of(told)))
    passages = _without_stale(campaign, [*passages, *result.checks])
    campaign.update(finished=question is None)
    if question is None:
        closing = f"{campaign.notice('closing').text}\n{marks.Closing(campaign.row.seed)}"
        ending = [Passage(text, outbox.ENDING) for text in (*_record(campaign), closing)]
        outbox.queue(campaign, [*passages, *ending])
    elif campaign.row.closed or question.unprompted:
        outbox.queue(campaign, passages)
    else:
        call = campaign.new_call(question)
        call.hold = "undone" if undone and call.for_gm else None
        _call(campaign, progress, passages, call)


def _record(campaign: Campaign) -> list[str]:
    """With the seed, it lets anybody play a game of hidden hands again."""
    if campaign.file.game.seats is None:
        return []
    edits = {
        scene: [[e.path, e.value] for e in made] for scene, made in campaign.store.edits().items()
    }
    return marks.record_marks({"answers": campaign.store.answers(), "edits": edits})


def call_runoff(
    campaign: Campaign,
    progress: Progress[Any],
    lead: Sequence[Passage],
    terms: Terms,
    among: list[str],
) -> None:
    call = campaign.new_call(campaign.asking(progress).question)
    _call(campaign, progress, lead, replace(call, terms=terms, among=among, dice=None))


def carry_call(campaign: Campaign, lead: Sequence[Passage], call: CallRow) -> None:
    """Put an open call again as it was, with the same key."""
    call.state = "withdrawn"
    campaign.store.save(call)
    fresh = CallRow(campaign.thread.id or 0, call.place, terms=call.terms, among=call.among)
    _call(campaign, campaign.progress(), lead, replace(fresh, dice=call.dice))


def say_first(campaign: Campaign, *lead: Passage) -> None:
    """Put `lead` before all that waits to go out, and disturb no call."""
    waiting = [row for row in campaign.store.unsent() if row.state != "sending"]
    if waiting and campaign.entry.posting == "auto":
        requeue(campaign, waiting, [*lead, *outbox.passages_of(waiting)])
    else:  # the GM may have copied or approved them as they are
        outbox.queue(campaign, lead)


def requeue(
    campaign: Campaign, rows: Sequence[OutboxRow], passages: Sequence[Passage]
) -> list[OutboxRow]:
    """Lay `rows` out anew as `passages`, with the call that one of them may hold."""
    outbox.withdraw(campaign, *rows)
    call = campaign.store.open_call()
    if not (call and any(row.call == call.id for row in rows)):
        return outbox.queue(campaign, passages)
    in_order = sorted(passages, key=lambda passage: passage.tag == outbox.CALL)
    return outbox.queue(campaign, in_order, call)


def dice_mark(campaign: Campaign, call: CallRow, roll: Roll) -> marks.DiceCall:
    offset, digest = call.terms.targets[0], keys.digest(campaign.key)
    return marks.DiceCall(offset, digest, call.dice or "trip", roll.handfuls)


def _call(
    campaign: Campaign, progress: Progress[Any], result: Sequence[Passage], call: CallRow
) -> None:
    campaign.store.save(call)
    if call.for_gm:
        outbox.queue(campaign, result)
        return
    asking = campaign.asking(progress, call)
    mark = f"\n{dice_mark(campaign, call, asking.roll)}" if asking.roll else ""
    passage = Passage(f"\n{asking.text()}{mark}", outbox.CALL)
    if isinstance(ask := asking.question.asks[0], Order):
        lapsed = _lapsed(campaign, ask)
        result = _without_stale(campaign, [*result, *lapsed, where_things_stand(campaign)])
        outbox.queue(campaign, [*result, passage], call)
    # A line that only says whose post was taken is no result to tell a story round.
    elif campaign.entry.posting == "auto" or not any(told.tag for told in result):
        outbox.queue(campaign, [*result, passage], call)
    else:  # so that the GM can tell the story in between
        outbox.queue(campaign, result)
        outbox.queue(campaign, [passage], call)


def _lapsed(campaign: Campaign, ask: Order) -> list[Passage]:
    """An early order that turns out not to be allowed when its turn comes."""
    early = campaign.store.answer(ask.place)
    if early is None:
        return []
    campaign.store.put_answers({ask.place: None})
    return [
        campaign.notice(
            "early_refused", reason=ask.objection(str(early)), master=ask.about.get("master")
        )
    ]


def void_key(campaign: Campaign, call: CallRow) -> list[Passage]:
    """A key serves one call, so one that made no roll is revealed all the same."""
    if call.dice is None:
        return []
    spent, following = campaign.spend_key()
    number = call.post if call.thread == campaign.thread.id else None
    return [Passage(str(marks.Void(number, spent, keys.digest(following))))]


def withdraw_call(campaign: Campaign) -> list[Passage]:
    call = campaign.store.open_call()
    if call is None:
        return []
    call.state = "withdrawn"
    campaign.store.save(call)
    campaign.journal("withdrawal", place=call.place, post=call.post)
    return void_key(campaign, call)


def call_again(campaign: Campaign, *lead: Passage) -> None:
    """Withdraw the open call, say `lead`, and put the same question anew."""
    kept, _ = outbox.take_back(campaign, ())
    result = Result([*kept, *lead], checks=withdraw_call(campaign))
    publish(campaign, campaign.progress(), result)


def opening_mark(campaign: Campaign) -> Passage:
    """It promises the first key that the thread has yet to see."""
    unseen = (mark.key for row in campaign.store.unsent() for mark in marks.reveals(row.text))
    due = keys.digest(next(unseen, campaign.key))
    return Passage(str(marks.Opening(keys.sha256(campaign.row.seed), due)))


def open_play(campaign: Campaign) -> None:
    progress = campaign.progress()
    keep(campaign, progress, progress.told)
    first = [told for told in progress.told if told.scene == progress.checkpoints[0].scene]
    tell = campaign.file.wording.tell
    lead = [Passage(tell(told.event)) for told in first if told.public]
    lead += [campaign.notice("opening", dice=campaign.entry.dice), opening_mark(campaign)]
    publish(campaign, progress, Result(lead, list(progress.told[len(first) :])))
