"""From the posts under an open call to its answer."""

from collections.abc import Sequence
from typing import Any

from pbp.anchors import plain
from pbp.anchors.form import Kind, Reading
from pbp.anchors.resolver import Call, Verdict, settle
from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.campaign import Campaign
from pbp.host.telling import Result, carry_on, void_key
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow
from pbp_engine.play import Progress

_MOST_NOTES = 4
"""On posts that were passed over. A flood of them must not make the bot flood in turn."""


def is_own(campaign: Campaign, call: Post, post: Post) -> bool:
    """Whether the GM or the bot wrote it."""
    if post.poster and post.poster == call.poster and not campaign.entry.rehearsal:
        return True
    usual = keys.usual_key(campaign.row.secret)
    if post.trip and post.trip in (campaign.entry.gm_trip, call.trip, *keys.trips_of(usual)):
        return True
    # A serial alone could be a player's quotation.
    rows = (campaign.store.by_serial(serial) for serial in marks.serials(post.body)[-3:])
    return any(row and (row.post == post.number or post.trip) for row in rows)


def settle_call(campaign: Campaign, call: CallRow) -> None:
    assert call.post is not None
    progress = campaign.progress()
    asking = campaign.asking(progress)
    call_post, *posts = campaign.store.posts(campaign.thread, call.post)
    settlement = settle(
        Call(call.post),
        posts,
        lambda post: asking.read(post.body),
        is_own=lambda post: is_own(campaign, call_post, post),
        ruled_out={v.post for v in campaign.store.verdicts(call) if v.kind is Kind.RULED_OUT},
        wait_for_gm=campaign.entry.rulings == "ask",
    )
    campaign.store.put_verdicts(call, settlement.verdicts)
    if settlement.post and settlement.reading:
        take(campaign, call, progress, settlement.post, settlement.reading)
        return
    held = settlement.post.number if settlement.post else None
    if held != call.held_post:
        call.hold, call.held_post = "ambiguous" if held else None, held
        campaign.store.save(call)


def take(
    campaign: Campaign,
    call: CallRow,
    progress: Progress[Any],
    post: Post,
    reading: Reading,
    *,
    ruled: bool = False,
) -> None:
    """Settle the call with this post, as the GM has `ruled` or as it reads."""
    asking = campaign.asking(progress)
    answers, roll = asking.answers(reading), asking.question.roll
    result = Result()
    if roll and reading.number is not None:
        key, posted = campaign.key, reading.number
        answers[roll.place] = value = keys.value(key, posted)
        result.lead.append(
            campaign.notice(
                "rolled", post=post.number, hidden=keys.hidden(key), posted=posted, value=value
            )
        )
        result.checks = _proof(campaign, call, post, posted, ruled)
    else:
        result.lead.append(campaign.notice("taken", post=post.number))
        result.checks = void_key(campaign, call)
    if ruled:
        result.lead.append(campaign.notice("ruled", post=post.number))
    campaign.store.put_verdicts(call, [Verdict(post.number, Kind.ANSWER, "ruled" * ruled)])
    result.lead += _passed_over(campaign, campaign.store.verdicts(call))
    close_call(campaign, call)
    campaign.journal("settlement", place=call.place, call=call.post, post=post.number, ruled=ruled)
    carry_on(campaign, progress, answers, result)


def close_call(campaign: Campaign, call: CallRow) -> None:
    call.state, call.hold, call.held_post = "settled", None, None
    campaign.store.save(call)
    outbox.drop_reminder(campaign)


def _passed_over(campaign: Campaign, verdicts: Sequence[Verdict]) -> list[Passage]:
    return [
        campaign.notice("ruled_out", post=verdict.post)
        if verdict.kind is Kind.RULED_OUT
        else campaign.notice("passed_over", post=verdict.post, reason=verdict.reason)
        for verdict in verdicts
        if verdict.kind in (Kind.RULED_OUT, Kind.AMBIGUOUS)
    ][:_MOST_NOTES]


def _proof(
    campaign: Campaign, call: CallRow, answer: Post, posted: int, ruled: bool
) -> list[Passage]:
    assert call.post is not None
    call_post, *posts = campaign.store.posts(campaign.thread, call.post)
    between = [post for post in posts if post.number < answer.number]
    announced = set(plain.objections(call_post, 1, between, answer, posted))
    announced |= {answer.number} if ruled else set()
    key, following = campaign.spend_key()
    proof = marks.prove(
        call.post, answer.number, answer.stamp, key, posted, following, sorted(announced)
    )
    slipped = call_post.trip not in keys.trips_of(key)
    return [campaign.notice("trip_missing", call=call.post)] * slipped + [Passage(str(proof))]
