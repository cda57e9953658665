"""A call that the GM wrote by hand. Its terms are in its post, and the rules never hear of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Reading
from pbp.anchors.resolver import Settlement, Status
from pbp.anchors.written_calls import Written, calls_in, settle_written
from pbp.errors import Failure
from pbp.games.calls import OptionLine
from pbp.games.results import anchor_text, headings_of, written_result
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.authorship import drafts_shown_in, the_gm
from pbp.host.calls.open_call import OpenCall
from pbp.host.session import Session
from pbp.host.settings.customs import customs_of
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import STORY, Passage
from pbp_engine.message import Illegal

_ANCHORED = re.compile(r".*>>[0-9]+(.{8,})")
_LOOK_BACK = 200
"""This many posts above a call are read, for an earlier call that it may replace or repeat."""


def gms_words(session: Session, posts: Sequence[Post]) -> Iterator[Post]:
    """The GM's posts, without the bot's lines in them, which the GM may have written round."""
    here = session.thread.id
    for post in filter(the_gm(session).signed, posts):
        rows = [*drafts_shown_in(session, post)]
        firsts = [row for row in rows if (row.thread, row.post) == (here, post.number)]
        bots = {
            fold(line).strip()
            for row in rows
            for text, tag in row.passages
            if tag != STORY or row not in firsts
            for line in text.split("\n")
        }
        lines = (line for line in post.body.split("\n") if not _is_among(fold(line).strip(), bots))
        yield replace(post, body="\n".join(lines)) if rows else post


def _is_among(line: str, bots: set[str]) -> bool:
    """A draft's anchors follow deletions, which a copy that was made before them does not."""
    return line in bots or (
        (anchored := _ANCHORED.fullmatch(line)) is not None
        and any(each.endswith(anchored[1]) for each in bots)
    )


class Surroundings(NamedTuple):
    posts: list[Post]
    by_gm: list[Post]
    calls: list[Written]


def surroundings(session: Session, number: int) -> Surroundings:
    """The posts from well above this one on, the GM's among them, and the calls in those."""
    posts = session.store.posts(session.thread, number - _LOOK_BACK)
    by_gm = list(gms_words(session, posts))
    return Surroundings(posts, by_gm, calls_in(by_gm, session.entry.thread.key))


class WrittenCall(OpenCall):
    can_be_dismissed = True

    @cached_property
    def _around(self) -> Surroundings:
        assert self.row.post is not None
        return surroundings(self.session, self.row.post)

    @cached_property
    def written(self) -> Written:
        found = (call for call in self._around.calls if call.post.number == self.row.post)
        return next(found, Written(Post(self.row.post or 0), ()))

    @property
    def is_counted(self) -> bool:
        return True

    def _is_overtaken(self) -> bool:
        held = self.row.held_post or self.row.post or 0
        return any(call.questions and call.post.number > held for call in self._around.calls)

    def read(self, question: int, post: Post) -> Reading:
        return self.written.reader(question)(post)

    def settle(self, now: datetime | None) -> list[Settlement]:
        return settle_written(
            self.written,
            self._around.calls,
            self._around.posts,
            is_own=self._gm(self.written.post).wrote,
            customs=customs_of(self.session.entry),
            rulings=self.row.rulings,
            last_winners=self.session.store.last_winners(self.row),
            now=now,
        )

    def _conclude(self, settlements: Sequence[Settlement], lead: Sequence[Passage]) -> None:
        session = self.session
        states.close(session, self.row)
        lines = written_result(session.file.wording, self.written, settlements)
        session.journal("result", call=self.row.post, text="\n".join(lines))
        passages = [*lead, *map(Passage, lines)] if lines else []
        pairs = zip(self.written.questions, settlements, strict=True)
        if runoffs := [self._runoff(q, each) for q, each in pairs if each.status is Status.TIED]:
            passages.append(Passage("\n" + "\n".join(runoffs), STORY))
        outbox.queue(session, passages)

    def _runoff(self, question: WrittenQuestion, settlement: Settlement) -> str:
        """A run-off is a call like any that the GM writes, and is found in the thread as one."""
        wording, options = self.session.file.wording, []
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

    def _restated(self) -> str:
        """The call in the bot's words. A time of day becomes the time that is left."""
        session, wording, calls = self.session, self.session.file.wording, []
        left = (self.row.closes_at or session.now) - session.now
        for question in () if self.row.problem else self.written.questions:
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
        wording, settlements = self.session.file.wording, self.settle(self.row.held_at)
        if problem := self.row.problem:
            return [f">>{self.row.post} {wording.word(problem, 'problem')}"]
        headings = (
            f">>{self.row.post} {h}" for h in headings_of(wording, self.written, settlements)
        )
        return [*headings, *written_result(wording, self.written, settlements)[1:]]

    def go_without(self) -> bool:
        return False  # only the GM knows what a call of their own means with no answer

    def answer_as_gm(self, answer: str | None) -> None:
        raise Illegal("gm.name_the_post", campaign=self.session.entry.name)

    def dismiss(self) -> None:
        states.close(self.session, self.row)
        self.session.journal("withdrawal", place=self.row.place, post=self.row.post)

    def recall(self) -> None:
        raise Failure("gm.you_wrote_this_call")

    def lose_post(self) -> list[Passage]:
        self.session.alert(Message("alert.written_call_lost"))
        states.close(self.session, self.row)
        return []

    def leave_thread(self) -> list[Passage]:
        """The call is put again in the bot's words, as its own may name posts of the old thread."""
        text = self._restated()
        states.close(self.session, self.row)
        return [self.session.notice("carried"), Passage(text, STORY)] if text else []
