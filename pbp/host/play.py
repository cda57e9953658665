"""Moving the game on, and queuing what the thread is told of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.terms import Terms
from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.outbox import pairs, tags
from pbp.host.session import Session
from pbp.render.layout import STORY, Passage
from pbp.store.rows import CallRow, CallState
from pbp_engine.asks import Answer, Choice, Order, Question, Requests, Roll, Who
from pbp_engine.books.throwing import CheckRoll
from pbp_engine.events import Remark, Secret
from pbp_engine.play import Progress, Told


@dataclass
class ResultPost:
    """A result post in the making."""

    lead: list[Passage] = field(default_factory=list)
    """Whose post was taken, or what the GM ruled."""
    told: list[Told] = field(default_factory=list)
    checks: list[Passage] = field(default_factory=list)
    """Proofs and other marks. They come last, out of the reader's way."""


def where_things_stand(session: Session) -> Passage:
    state = session.progress().state
    return Passage(session.file.game.public_view(state, session.file.wording), tags.STANDING)


def _without_stale(session: Session, passages: Sequence[Passage]) -> list[Passage]:
    """Drafts that were taken back bring their notices along, and one of each is enough."""
    kinds = [p.tag or p.text if p.tag in (None, tags.STANDING, tags.NIGHT) else p for p in passages]
    return [
        where_things_stand(session) if passage.tag == tags.STANDING else passage
        for index, (passage, kind) in enumerate(zip(passages, kinds, strict=True))
        if isinstance(kind, Passage) or kind not in kinds[index + 1 :]
    ]


def carry_on(
    session: Session, before: Progress[Any], answers: Mapping[str, Answer], result: ResultPost
) -> None:
    """Record the answers to the open question, and tell what comes of them."""
    publish(session, record_answers(session, before, answers, result), result)


def record_answers(
    session: Session, before: Progress[Any], answers: Mapping[str, Answer], result: ResultPost
) -> Progress[Any]:
    scene = before.checkpoints[-1].scene
    session.store.put_answers(answers)
    session.journal("answer", answers=answers)
    after = session.progress()
    fresh = after.told[sum(told.scene == scene for told in before.told) :]
    result.told += fresh
    keep_progress(session, after, fresh)
    return after


def keep_progress(session: Session, progress: Progress[Any], fresh: Iterable[Told]) -> None:
    """The journal holds each event as it was, with its text, whatever later releases compute."""
    session.store.put_checkpoints(progress.checkpoints)
    entries = []
    for told in fresh:
        event = told.event.event if isinstance(told.event, Secret) else told.event
        if isinstance(event, Remark):
            session.alert(event.message)
        facts = {"event": type(event).__name__, "facts": event, "scene": told.scene}
        text = session.file.wording.tell(event)
        entries.append(("event", facts | {"public": told.public, "text": text}))
    session.store.journal(session.now, entries)


def publish(
    session: Session, progress: Progress[Any], result: ResultPost, *, undone: bool = False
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

    passages = result_passages(session, result, defaulted)
    session.update(finished=question is None)
    if question is None:
        closing = f"{session.notice('closing').text}\n{marks.Closing(session.row.seed)}"
        ending = [Passage(text, tags.ENDING) for text in (*_record(session, progress), closing)]
        outbox.queue(session, [*passages, *ending])
    elif session.row.closed or question.unprompted or waits_for_the_gm(session, question):
        outbox.queue(session, passages)
    else:
        call = session.new_call(question)
        if undone and call.for_gm:
            call = replace(call, state=CallState.UNDONE)
        put_call(session, progress, passages, call)


def is_the_gms_roll(question: Question | None) -> bool:
    return question is not None and isinstance(question.roll, CheckRoll)


def gm_is_calling(session: Session) -> bool:
    """Say whether a call of the GM's own is open, or waits to be posted."""
    if any(row.problem != "unsigned" for row in session.store.written_calls()):
        return True
    number, key = session.thread.last + 1, session.entry.thread.key
    passages = outbox.passages_of([row for row in session.store.unsent() if row.call is None])
    if session.entry.posting != "auto" and not session.store.posted_calls():
        # What the GM has written goes round the next draft, which must then make no other call.
        passages += (Passage(text, STORY) for text in session.store.scraps().values() if text)
    return any(
        tags.drafted_call_of(each.tag)
        or (each.tag == STORY and read_call(each.text, number, key).questions)
        for each in passages
    )


def waits_for_the_gm(session: Session, question: Question) -> bool:
    """The rules' own call waits while the GM has one, so that no post answers both."""
    game = session.file.game
    is_the_rules = question.who is Who.THREAD and not is_the_gms_roll(question)
    return game.directing is not None and is_the_rules and gm_is_calling(session)


def result_passages(
    session: Session, result: ResultPost, defaulted: Sequence[Told] = ()
) -> list[Passage]:
    passages, seats = list(result.lead), session.file.game.seats
    public = [told for told in result.told if told.public]
    for told in seats.worth_telling(public) if seats else public:
        said_so = session.notice("by_default").text if told in defaulted else ""
        if text := session.file.wording.tell(told.event) + said_so:
            passages.append(Passage(text, tags.of_event(told)))
    return _without_stale(session, [*passages, *result.checks, *_new_version(session)])


def question_text(session: Session, progress: Progress[Any]) -> str:
    asked = progress.question and not progress.question.unprompted
    return session.asking(progress).text() if asked else ""


def _shape(question: Question | None) -> list[object] | None:
    """The shape of a question is all that a reader's answer to it goes by."""
    if question is None:
        return None
    asks = () if question.unprompted else question.reach
    # Requests that come with another answer are checked as they are read.
    listed = [ask for ask in asks if ask is asks[0] or not isinstance(ask, Requests)]
    return [(ask.place, isinstance(ask, Choice) and _numbered(ask)) for ask in listed]


def _numbered(choice: Choice) -> list[tuple[int, str]]:
    return [(number, each.key) for number, each in enumerate(choice.options) if each.offered]


def asks_the_same(session: Session, before: Progress[Any], after: Progress[Any]) -> bool:
    """Say whether an open call can stay. Its defaults follow from secrets, and do not count."""
    same_shape = _shape(before.question) == _shape(after.question)
    return same_shape and question_text(session, before) == question_text(session, after)


def can_stay(session: Session, before: Progress[Any], after: Progress[Any]) -> bool:
    """A call of the rules that the thread has seen can stay though its figures have changed."""
    call = session.store.rules_call()
    is_seen = call is not None and (call.post is not None or call.for_gm)
    if is_seen and not is_the_gms_roll(after.question):
        return _shape(before.question) == _shape(after.question)
    return asks_the_same(session, before, after)


def _new_version(session: Session) -> list[Passage]:
    """A campaign that an earlier release opened is held to today's rules from its next key on."""
    if session.row.marks_version == marks.VERSION or session.row.restored:
        return []
    session.update(marks_version=marks.VERSION)
    return [Passage(str(marks.Opening(keys.sha256(session.row.seed), keys.digest(session.key))))]


def _record(session: Session, progress: Progress[Any]) -> list[str]:
    """The record's marks, which with the seed let anybody play a game of hidden hands again."""
    if (seats := session.file.game.seats) is None:
        return []
    edits = {
        scene: [[e.path, e.value] for e in made] for scene, made in session.store.edits().items()
    }
    answers, edition = session.store.answers(), seats.edition(progress.state)
    return marks.record_marks({"answers": answers, "edits": edits, "edition": edition})


def call_runoff(
    session: Session,
    progress: Progress[Any],
    lead: Sequence[Passage],
    terms: Terms,
    among: list[str],
) -> None:
    call = session.new_call(session.asking(progress).question)
    put_call(session, progress, lead, replace(call, terms=terms, among=among, dice=None))


def dice_mark(session: Session, call: CallRow, roll: Roll) -> marks.DiceCall:
    offset, digest = call.terms.targets[0], keys.digest(session.key)
    may_repeat = session.entry.repeat_winner == timedelta() and not call.terms.no_repeat
    barred = () if may_repeat else marks.fit_to_bar(session.store.last_winners(call))
    return marks.DiceCall(offset, digest, call.dice or "trip", roll.handfuls, barred)


def put_call(
    session: Session, progress: Progress[Any], result: Sequence[Passage], call: CallRow
) -> None:
    """Store a new call, and queue its post after `result`."""
    session.store.save(call)
    if call.for_gm:
        if all(each.tag == tags.TAKEN for each in result):
            call.result = [each.text for each in result]  # it is told with the ruling's outcome
            session.store.save(call)
        else:
            outbox.queue(session, result)
        return
    asking = session.asking(progress, call)
    if asking.roll:
        call.roll = asking.roll.place
        session.store.save(call)
    mark = (
        dice_mark(session, call, asking.roll)
        if asking.roll
        else marks.ask_mark(session.row.secret, " ".join([call.place, *call.among]))
    )
    passage, entry = Passage(f"\n{asking.text()}\n{mark}", tags.CALL), session.entry
    if isinstance(ask := asking.question.asks[0], Order):
        context = [*_lapsed(session, ask), *_bearings(session, call, ask)]
        result = _without_stale(session, [*result, *context])
        # A round has to fit few posts, so this call does without the empty line above it.
        outbox.queue(session, [*result, replace(passage, text=passage.text.lstrip("\n"))], call)
    elif pairs.hides_whose_opening(result, call, session.early_posts) or (
        entry.posting != "auto" and entry.calls_apart and pairs.tells_a_result(result)
    ):
        outbox.queue(session, result)
        outbox.queue(session, [passage], call)
    else:
        outbox.queue(session, [*result, passage], call)
    if entry.posting != "auto" and not entry.calls_apart:
        pairs.join_the_last(session)


def phase_of(place: str) -> str:
    return place.rpartition("/")[0]


def _bearings(session: Session, call: CallRow, ask: Order) -> list[Passage]:
    """The field is shown as a phase begins or is called again. In between, the results tell it."""
    before = session.store.call_before(call)
    goes_on = before and before.state is CallState.SETTLED and before.thread == call.thread
    if ask.who is Who.THREAD:
        return [where_things_stand(session)] * (before is not None) + link_to_the_page(session)
    if before and goes_on and phase_of(before.place) == phase_of(call.place):
        return []
    return [where_things_stand(session)]


def link_to_the_page(session: Session) -> list[Passage]:
    url = session.entry.player_page
    return [session.notice("page", url=url)] if url and session.file.game.seats else []


def _lapsed(session: Session, ask: Order) -> list[Passage]:
    """Drop an early order that is not allowed when its turn comes, and give the notice of that."""
    early = session.store.answer(ask.place)
    if early is None:
        return []
    session.store.put_answers({ask.place: None})
    return [
        session.notice(
            "early_refused", reason=ask.objection(str(early)), master=ask.about.get("master")
        )
    ]


def void_key(session: Session, call: CallRow | None, *, burnt: bool = False) -> list[Passage]:
    """Reveal the key of a call that made no roll. One that the thread never saw keeps its key.

    `burnt` says that the key has to go all the same.
    """
    digest = keys.digest(session.key)
    called = call and call.dice and session.store.posts_calling(digest, session.thread)
    if not (called or burnt):
        return []
    spent, following = session.spend_key()
    number = call.post if call and called and call.thread == session.thread.id else None
    return [Passage(str(marks.Void(number, spent, keys.digest(following))))]
