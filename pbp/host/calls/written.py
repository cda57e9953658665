"""A free campaign's thread: finding the calls that the GM writes, and telling their results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from pbp.anchors.calls.questions import WrittenQuestion
from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Reading
from pbp.anchors.resolver import Settlement, Status
from pbp.anchors.written_calls import Written, calls_in, settle_written
from pbp.dice import marks
from pbp.games.calls import OptionLine
from pbp.games.free.game import FreeGame, RollOrder, orders_in, read_order
from pbp.games.results import anchor_text, headings_of, written_result
from pbp.host import outbox
from pbp.host.calls.open_call import close_call, is_own, is_signed
from pbp.host.play import Result, carry_on
from pbp.host.session import Session
from pbp.host.settings.customs import customs_of
from pbp.post import Post
from pbp.render.layout import STORY, Passage
from pbp.store.rows import CallRow
from pbp_engine.message import Illegal

_LOOK_BACK = 200
"""Posts above a call, among which is the one that it may replace or repeat."""


def is_free(session: Session) -> bool:
    return isinstance(session.file.game, FreeGame)


def _gms_words(session: Session, posts: Sequence[Post]) -> Iterator[Post]:
    """The GM's posts, without the bot's lines in them, which the GM may have written round."""
    for post in posts:
        rows = [r for s in marks.serials(post.body) if (r := session.store.by_serial(s))]
        firsts = [r for r in rows if (r.thread, r.post) == (session.thread.id, post.number)]
        if not (firsts or is_signed(session, post)):
            continue
        bots = {
            fold(line).strip()
            for row in rows
            for text, tag in row.passages
            if tag != STORY or row not in firsts
            for line in text.split("\n")
        }
        lines = (line for line in post.body.split("\n") if fold(line).strip() not in bots)
        yield replace(post, body="\n".join(lines)) if rows else post


def _around(session: Session, number: int) -> tuple[list[Post], list[Post], list[Written]]:
    """The posts from well above this one on, the GM's among them, and the calls in those."""
    posts = session.store.posts(session.thread, number - _LOOK_BACK)
    by_gm = list(_gms_words(session, posts))
    return posts, by_gm, calls_in(by_gm, session.entry.thread.key)


def find_calls(session: Session, fresh: Sequence[Post], *, first_read: bool) -> None:
    """Of what was written before the bot came, only a call that still awaits the GM is taken up."""
    if not any(_gms_words(session, fresh)):
        return
    start = fresh[-1 if first_read else 0].number
    _, by_gm, calls = _around(session, start)
    for written in calls[-1:] if first_read else [c for c in calls if c.post.number >= start]:
        post = written.post
        if written.problem == "wish":
            continue
        call = CallRow(session.thread.id or 0, f"post{post.number}", written=True, post=post.number)
        call.opened_at = post.time or session.now
        if written.problem:
            call.hold, call.problem = "unclear", written.problem
        if first_read and _dealt_with(session, call, by_gm[-1]):
            continue
        session.store.save(call)
    for post in () if first_read else (post for post in by_gm if post.number >= start):
        for typed in orders_in(post.body)[:10]:
            try:
                order_roll(session, typed)
            except Illegal as error:
                session.journal("refusal", post=post.number, reason=str(error))
                outbox.queue(session, [session.notice("no_such_roll", post=post.number)])


def _dealt_with(session: Session, call: CallRow, last_by_gm: Post) -> bool:
    settlements = ByHand(session, call).settle(None)
    taken = [ballot.post.number for each in settlements for ballot in each.taken]
    waiting = any(each.status is Status.OPEN for each in settlements)
    return not waiting and last_by_gm.number > max(taken, default=call.post or 0)


def order_roll(session: Session, typed: str) -> None:
    give_order(session, read_order(session.progress().state, typed))


def give_order(session: Session, order: RollOrder) -> None:
    """While a roll is open, the order waits its turn at a later place."""
    progress = session.progress()
    if progress.question is None:
        raise Illegal(f"{session.entry.name} has ended")
    story, idle = progress.state, progress.question.unprompted
    step = story.step
    while not idle and session.store.answer(next(iter(order.answers(story, step)))) is not None:
        step += 1
    answers = order.answers(story, step)
    session.store.put_answers(answers)
    if idle:
        carry_on(session, progress, {p: a for p, a in answers.items() if a is not None}, Result())


class ByHand:
    def __init__(self, session: Session, call: CallRow) -> None:
        assert call.post is not None
        self._session, self._call = session, call
        self._posts, _, self._calls = _around(session, call.post)
        found = (written for written in self._calls if written.post.number == call.post)
        self.written = next(found, Written(Post(call.post), ()))

    @property
    def overtaken(self) -> bool:
        """Whether the GM has written another call since what holds this one up."""
        held = self._call.held_post or self._call.post or 0
        return any(call.questions and call.post.number > held for call in self._calls)

    def read(self, index: int, post: Post) -> Reading:
        return self.written.reader(index)(post)

    def settle(self, now: datetime | None) -> list[Settlement]:
        session = self._session
        return settle_written(
            self.written,
            self._calls,
            self._posts,
            is_own=partial(is_own, session, self.written.post),
            customs=customs_of(session.entry),
            rulings=self._call.rulings,
            last_winners=session.store.last_winners(self._call),
            now=now,
        )

    def conclude(self, settlements: Sequence[Settlement], lead: Sequence[Passage]) -> None:
        session = self._session
        close_call(session, self._call)
        lines = written_result(session.file.wording, self.written, settlements)
        session.journal("result", call=self._call.post, text="\n".join(lines))
        passages = [*lead, *map(Passage, lines)] if lines else []
        pairs = zip(self.written.questions, settlements, strict=True)
        if runoffs := [self._runoff(q, each) for q, each in pairs if each.status is Status.TIED]:
            passages.append(Passage("\n" + "\n".join(runoffs), STORY))
        outbox.queue(session, passages)

    def _runoff(self, question: WrittenQuestion, settlement: Settlement) -> str:
        """It is a call like any that the GM writes, and is found in the thread as one."""
        wording, options = self._session.file.wording, []
        readings = [ballot.reading for ballot in settlement.tied]
        afresh = any(reading.written_in for reading in readings)  # they share one number
        for position, reading in enumerate(readings, 1):
            listed = int(reading.option) if reading.option and not reading.written_in else None
            number = position if afresh or listed is None else listed
            label = reading.text if listed is None else question.options.get(listed)
            options.append(
                OptionLine(number, "", label or f"#{reading.number or reading.die}", None)
            )
        anchor = anchor_text(wording, question.terms.for_runoff())
        return wording.say(
            "call.runoff", anchor=anchor, options=sorted(options), label=question.label
        )

    def restated(self) -> str:
        """For another thread. A time of day becomes the time that is left."""
        session, wording, calls = self._session, self._session.file.wording, []
        left = (self._call.closes_at or session.now) - session.now
        for question in () if self._call.problem else self.written.questions:
            terms = question.terms
            if terms.until:
                minutes = max(left // timedelta(minutes=1), 0) + 1
                terms = replace(terms, until=None, until_day=None, lasts=timedelta(minutes=minutes))
            options = [
                OptionLine(n, "", label, None) for n, label in sorted(question.options.items())
            ]
            anchor = anchor_text(wording, terms)
            calls.append(
                wording.say(
                    "notice.call_restated", anchor=anchor, options=options, label=question.label
                )
            )
        return "\n".join(calls)

    def standing(self) -> list[str]:
        wording, settlements = self._session.file.wording, self.settle(self._call.held_at)
        if problem := self._call.problem:
            return [f">>{self._call.post} {wording.word(problem, 'problem')}"]
        headings = (
            f">>{self._call.post} {h}" for h in headings_of(wording, self.written, settlements)
        )
        return [*headings, *written_result(wording, self.written, settlements)[1:]]

    def go_without(self) -> bool:
        return False  # only the GM knows what a call of their own means with no answer
