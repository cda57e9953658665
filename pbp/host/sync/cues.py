"""What each of the bot's posts did, read from its marks by a database that never queued it.

A GM can reword or empty any template, so the words say nothing for sure. Only posts that release
0.1.0 made, which have no cues, still have to be read by their words.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pbp.anchors.quotations import bare_lines
from pbp.dice import marks
from pbp.dice.marks import Turn
from pbp.host.calls.authorship import drafts_shown_in
from pbp.host.session import Session
from pbp.post import Post
from pbp.render.html import anchors_in

_NOTICES_OF = {
    Turn.RULING: ("undone", "edited", "answered_by_gm", "timed_out", "counted_early"),
    Turn.AGAIN: ("called_again", "call_lost", "key_shown"),
    Turn.NIGHT: ("closed",),
}


@dataclass(frozen=True)
class BotPost:
    post: Post
    turns: set[Turn]
    calls: bool
    """Whether some call opens in it."""
    unmarked: bool = False

    def answers_a_post_below(self, number: int) -> bool:
        """Whether it has no cue, but points at a later post than that, as a result does."""
        return self.unmarked and any(
            number < each < self.post.number for each in anchors_in(self.post.body)
        )

    def opens(self, call_text: str) -> bool:
        wanted = marks.call_marks(call_text)
        if wanted and set(wanted) <= set(marks.call_marks(self.post.body)):
            return True
        by_words = (self.unmarked or not wanted) and not marks.dice_calls(call_text)
        return by_words and _has_lines(self.post, marks.without_marks(call_text))


def read_cues(session: Session, posts: Sequence[Post]) -> list[BotPost]:
    """`posts` are the bot's, in the thread's order."""
    read, unmarked = [], session.row.began_unmarked
    for post in posts:
        unmarked = unmarked and not marks.has_cue(post.body)
        by_marks = BotPost(post, marks.turns(post.body), bool(marks.call_marks(post.body)))
        each = _by_its_words(session, by_marks) if unmarked else by_marks
        # The database has already taken the turns of a post that it queued itself.
        known = any(row.passages or row.post for row in drafts_shown_in(session, post))
        read.append(replace(each, turns=set()) if known else each)
    return read


def _by_its_words(session: Session, read: BotPost) -> BotPost:
    def says(*notices: str) -> bool:
        return any(_has_lines(read.post, session.notice(name).text) for name in notices)

    turns = {turn for turn, notices in _NOTICES_OF.items() if says(*notices)}
    calls = read.calls or "↓" in read.post.body or says("reopened")
    return BotPost(read.post, turns, calls, unmarked=True)


def _has_lines(post: Post, text: str) -> bool:
    lines = set(bare_lines(text))
    return bool(lines) and lines <= set(bare_lines(post.body))
