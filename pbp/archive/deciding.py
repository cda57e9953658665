"""Guessing which posts decided the story of a thread that pbp never ran."""

from dataclasses import replace

from pbp.anchors.model.terms import Customs, Rulings
from pbp.anchors.written_calls import calls_in, settle_written
from pbp.art import without_art
from pbp.dice import marks
from pbp.post import Post, Thread
from pbp.render.html import anchors_in

# Reading a call is slow beside all else here, so a post must first look as if it had one.
_SIGNS_OF_A_CALL = (
    *("↓", "下", ">>", "＞＞", "≫", "安価", "票", "多数決", "앵커", "다수결", "선착", "밑", "아래"),
    *("ote", "irst to", "ext", "post"),  # English words, whatever the case of their first letters
)
_FEW, _WINDOW = 7, 100
"""Posts that one result may cite, and that are read below a call."""
_HANDED_ON = 30
"""A call with targets is read to this many posts below the last of them."""


def _might_call(post: Post) -> bool:
    return any(map(post.body.__contains__, _SIGNS_OF_A_CALL))


def deciding_posts(thread: Thread, by_gm: set[int]) -> dict[int, list[int]]:
    """The posts that settled each of the GM's calls, or that the GM replied to."""
    gms = [post for post in thread.posts if post.number in by_gm]
    readers = {post.number for post in thread.posts} - by_gm
    decided: dict[int, list[int]] = {}
    for before, post in zip([None, *gms], gms, strict=False):
        if marks.serials(post.body) and before:  # a result of pbp's names the post that it took
            cited = (n for n in anchors_in(post.body) if n in readers and n < post.number)
            decided[before.number] = [*dict.fromkeys(cited)][:_FEW]
    written = (p for p in gms if _might_call(p) and not marks.serials(p.body))
    words = (replace(post, body=without_art(post.body)) for post in written)
    calls = calls_in([*filter(_might_call, words)], thread.key)
    place = {post.number: index for index, post in enumerate(thread.posts)}
    for index, call in (each for each in enumerate(calls) if each[1].questions):
        start = place[call.post.number]
        targets = [question.terms.targets for question in call.questions]
        reach = max(map(max, targets)) + _HANDED_ON if all(targets) else _WINDOW
        settlements = settle_written(
            call,
            calls[max(index - 2, 0) : index + 3],
            thread.posts[start : start + min(reach, _WINDOW)],
            is_own=lambda post: post.number in by_gm,
            customs=Customs(wait_for_gm=False),
            rulings=Rulings(),
            now=thread.posts[-1].time,
        )
        decided[call.post.number] = sorted({b.post.number for s in settlements for b in s.taken})
    return {call: posts for call, posts in decided.items() if posts}
