"""The rule against posting in a row: "5 of the board's last 7 posts are yours".

It counts posts and not time, so waiting does not help. If the refused post is the call, nobody has
anything to answer, and a quiet thread stops for good. So the bot counts for itself, and posts only
what leaves it able to reply to every answer from then on.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pbp.anchors.calls.questions import read_call
from pbp.dice import marks
from pbp.host import outbox
from pbp.host.calls.authorship import the_gm
from pbp.host.outbox import states, tags
from pbp.host.session import Session
from pbp.post import Limits
from pbp.render.layout import STORY, Passage, lay_out
from pbp.store.rows import OutboxRow, PostKind

USUAL_IN_A_ROW = 5
_ASIDE = re.compile(r" ?[（(][^（()）]*[）)]")
_LINE_END = re.compile(r"\n(?!\[)")
"""A mark keeps its own line."""

Traffic = list[tuple[datetime, bool]]
"""The latest posts, oldest first: when each was made, and whether from this computer."""


def traffic_in(session: Session) -> Traffic:
    """A board does not count the post that starts a thread, and does not forget a deleted one."""
    lines = session.store.latest_lines(2 * min(session.thread.limits.among, 100) + 2)
    posts = [post for line in reversed(lines) if line.number > 1 and (post := line.post())]
    gm = the_gm(session).with_ids_in(posts)
    return [(post.time, gm.wrote(post)) for post in posts if post.time]


@dataclass(frozen=True)
class Room:
    """How many posts in a row the board would take now."""

    at_most: int
    safely: int
    """This many posts leave room for a reply to each post by somebody else, however few."""


def room_after(traffic: Iterable[tuple[datetime, bool]], limits: Limits) -> Room | None:
    """The room that this traffic leaves, or None where the board has no such rule."""
    if not 0 < limits.in_a_row <= limits.among <= 100:
        return None
    past = [ours for _, ours in sorted(traffic, key=lambda post: post[0])]

    def takes(posts: list[bool]) -> bool:
        both = past + posts
        return all(
            sum(both[max(0, at - limits.among) : at]) < limits.in_a_row
            for at in range(len(past), len(both))
            if both[at]
        )

    counts, turns = range(1, limits.in_a_row + 1), [False, True] * limits.among
    return Room(
        sum(takes([True] * count) for count in counts),
        sum(takes([True] * count + turns) for count in counts),
    )


def asks_for_posts(row: OutboxRow) -> bool:
    """Whether readers will answer the post, or else it ends play and no room need be kept."""
    story = tags.story_in(row)
    ends = any(tag == tags.ENDING for _, tag in row.passages)
    return bool(row.call or ends or (story and read_call(story, 0).questions))


def room_in(session: Session, elsewhere: Traffic) -> Room | None:
    """Give the room that this campaign's posts and those `elsewhere` on its board leave."""
    limits = session.thread.limits
    return room_after([*traffic_in(session), *elsewhere], limits) if limits.in_a_row else None


def fit(session: Session, posts: Sequence[OutboxRow], room: Room) -> None:
    """See that the posts up to the last call are no more than the board will take."""
    asking = [index for index, row in enumerate(posts) if asks_for_posts(row)]
    through = asking[-1] + 1 if asking else 0
    affordable = max(room.at_most if session.row.finished else room.safely, 1)
    if through > affordable:
        rest = (row for row in posts[through:] if not row.page)
        _squeeze(session, [*posts[:through], *rest], affordable)


def _squeeze(session: Session, rows: Sequence[OutboxRow], posts: int) -> None:
    """Make `rows` into so many `posts`, if that can be done, and keep the rest for later."""
    pointer, limits = session.notice("abridged"), session.thread.limits
    passages = [passage for passage in outbox.passages_of(rows) if passage != pointer]
    brief = [Passage(_ASIDE.sub("", p.text), p.tag) if p.tag == tags.CALL else p for p in passages]

    folded = [
        Passage(_LINE_END.sub("　", p.text), p.tag) if p.tag == tags.CALL else p for p in brief
    ]

    def fits(chosen: Iterable[Passage]) -> bool:
        return len(lay_out(list(chosen), limits)) <= posts

    if fits(passages):
        states.release_unless_pasted(session, outbox.requeue(session, rows, passages))
        return
    needed = {index for index, passage in enumerate(passages) if _cannot_wait(passage)}
    # Whose post was taken, and then how things ended, matter most to the next answer.
    taken = [index for index, passage in enumerate(passages) if passage.text.startswith(">>")]
    for wording in (passages, brief, folded):
        if not fits([pointer, *(wording[index] for index in sorted(needed))]):
            continue
        for index in (*taken[:1], *reversed(range(len(passages)))):
            if not fits([pointer, *(wording[each] for each in sorted({*needed, index}))]):
                break
            needed.add(index)
        now = [pointer, *(wording[index] for index in sorted(needed))]
        states.release_unless_pasted(session, outbox.requeue(session, rows, now))
        _keep_for_later(session, [p for index, p in enumerate(passages) if index not in needed])
        return


def _cannot_wait(passage: Passage) -> bool:
    marked = marks.has_mark(passage.text) or marks.has_cue(passage.text)
    return passage.tag in (tags.CALL, STORY, tags.ENDING) or marked


def _keep_for_later(session: Session, passages: list[Passage]) -> None:
    """Details join those left from before, since each post is a slot that a call could use."""
    earlier = outbox.changeable(session, PostKind.DETAIL)[-1:]
    outbox.withdraw(session, *earlier)
    passages = [*outbox.passages_of(earlier)[1:], *passages]
    for post in lay_out(passages, session.thread.limits, session.notice("detail")):
        states.release_unless_pasted(session, [outbox.add(session, post, PostKind.DETAIL)])
