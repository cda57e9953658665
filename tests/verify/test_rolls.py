"""A real thread of the bot's, tampered with."""

import re
from dataclasses import replace

import pytest

from pbp.dice import keys, marks
from pbp.errors import Failure
from pbp.messages import Audience
from pbp.post import Post, Thread
from pbp.verify.report import verify
from tests.support.wars import QUIET, campaign

FAKE_KEY = "07AAAAAAAAAAAAAA"


@pytest.fixture(params=["auto", "paste"])
async def thread(table, request):
    """Four rolls over two days, each with a post of chatter above its answer."""
    war = await table(campaign(days=2), posting=request.param)
    for answer in (QUIET, 90, None) * 2:
        while war.drafts:
            await war.paste()
        war.say("ksk", who="onlooker")
        if answer is None:
            await war.answer("話さない")
        else:
            await war.roll(answer, "{}" if answer == QUIET else "1 B {}")
    while war.drafts:
        await war.paste()
    return war.posts, war.rolls()


def results(posts):
    numbered = [replace(post, number=n) for n, post in enumerate(posts, 1)]
    return [roll.ok for roll in verify([Thread("", numbered)]).rolls if roll.status == "rolled"]


def changed(posts, number, pattern, replacement):
    body, count = re.subn(pattern, replacement, posts[number - 1].body, count=1)
    assert count
    return [*posts[: number - 1], replace(posts[number - 1], body=body), *posts[number:]]


def only(index, result=False):
    return [result if n == index else True for n in range(4)]


async def test_an_honest_thread_passes(thread):
    posts, rolls = thread
    assert [(roll.ok, roll.value, roll.notes) for roll in rolls] == [
        (True, QUIET, []),
        (True, 90, []),
    ] * 2
    assert verify([Thread("", posts)]).campaigns[0].seed_ok


async def test_a_finding_is_in_the_readers_language(thread):
    posts, [roll, *_] = thread
    spoilt = changed(posts, roll.reveal, r"→\d\d ", f"→{(roll.value + 1) % 100:02} ")
    failed = verify([Thread("", spoilt)]).rolls[0]
    english, japanese = (failed.record(Audience(language)) for language in ("en", "ja"))
    assert (english.problem, english.verdict) == ("the sum is wrong", "FAILED")
    assert japanese == replace(english, problem="足し算が合いません", verdict=japanese.verdict)


async def test_any_alteration_fails_its_roll_and_no_other(thread):
    posts, rolls = thread
    for index, roll in enumerate(rolls):
        other = (roll.posted + 1) % 100
        honest_sum = (
            f"{roll.hidden:02}+{other}={roll.hidden + other}→{(roll.hidden + other) % 100:02}"
        )
        for number, pattern, replacement in [
            (roll.reveal, roll.key, roll.key[:2] + "A" * 14),
            (roll.reveal, roll.key, FAKE_KEY),
            (roll.reveal, r"→\d\d ", f"→{(roll.value + 1) % 100:02} "),
            (roll.reveal, r"\d\d\+\d+=\d+→\d\d", honest_sum),
            (roll.reveal, r" [\d:.]{11} key", " 00:00:00.00 key"),
            (roll.answer, r"\d+$", str(other)),
            (roll.answer, r".+", "やっぱりやめた"),
            (roll.answer - 1, "ksk", "3" if index % 2 else "77"),
        ]:
            assert results(changed(posts, number, pattern, replacement)) == only(index), replacement


async def test_a_proof_that_is_left_out_or_garbled_fails(thread):
    posts, rolls = thread
    for index, roll in enumerate(rolls):
        assert False in results(changed(posts, roll.reveal, r"\[roll .*\]", "")), index


async def test_an_answer_with_the_calls_id_fails(thread):
    posts, rolls = thread
    posts[rolls[1].answer - 1] = replace(posts[rolls[1].answer - 1], id=posts[rolls[1].call - 1].id)
    assert results(posts) == only(1)


async def test_a_readers_imitations_neither_pass_nor_fail_anything(thread):
    posts, rolls = thread
    for roll in rolls:
        due = keys.digest(roll.key)
        forged = marks.Proof(
            roll.call,
            roll.answer,
            "00:00:00.00",
            FAKE_KEY,
            marks.sum_of(FAKE_KEY, 1),
            keys.digest(FAKE_KEY),
        )
        opening = marks.Opening("0" * 64, keys.digest(FAKE_KEY))
        for fake in (
            f"{marks.DiceCall(1, due)}",
            f"{forged}\n{opening}",
            f"{marks.Closing('abc')}",
        ):
            chatter = roll.answer - 1
            faked = changed(posts, chatter, "ksk", "見本です\n" + fake.replace("\\", ""))
            faked[chatter - 1] = replace(faked[chatter - 1], trip=keys.trips_of(FAKE_KEY)[0])
            assert results(faked) == [True] * 4
            assert results(faked[: roll.answer]) == [True] * rolls.index(roll)
    copied = replace(posts[rolls[0].reveal - 1], id="reader", trip=None)
    copied = replace(copied, body=re.sub(r"→\d\d ", "→01 ", copied.body))
    assert results([*posts, copied]) == [True] * 4


async def test_calling_again_with_the_same_key_to_pick_an_answer_fails(thread):
    posts, rolls = thread
    roll = rolls[0]
    first_answer = replace(posts[roll.answer - 1], body="77", stamp="00:00:00.01")
    twice = [*posts[: roll.call], first_answer, *posts[roll.call - 1 : roll.reveal]]
    shifted = f"[roll >>{roll.call + 2} >>{roll.answer + 2}"
    assert results(changed(twice, len(twice), r"\[roll >>\d+ >>\d+", shifted)) == [False]


async def test_deleted_posts_make_a_roll_uncheckable_and_shifted_numbers_do_not(thread):
    posts, rolls = thread
    assert results(posts[1:]) == [True] * 4
    for index, roll in enumerate(rolls):
        assert results(posts[: roll.answer - 2] + posts[roll.answer - 1 :]) == [True] * 4
        for number in (roll.call, roll.answer, roll.reveal):
            if "[open" in posts[number - 1].body:
                continue
            blanked = [*posts[: number - 1], Post(number, deleted=True), *posts[number:]]
            assert False not in results(blanked), number
            assert number == roll.reveal or results(blanked)[index] is None
        assert results(posts[: roll.answer - 1] + posts[roll.answer :]) == only(index, None)


async def test_another_seed_fails(thread):
    posts, _ = thread
    assert (
        verify([Thread("", changed(posts, len(posts), r"close seed=.", "close seed=x"))])
        .campaigns[0]
        .seed_ok
        is False
    )


async def test_a_board_with_short_trips(thread):
    posts, rolls = thread
    for roll in rolls:
        posts[roll.call - 1] = replace(posts[roll.call - 1], trip=keys.trips_of(roll.key)[1])
    assert [(roll.ok, roll.notes) for roll in verify([Thread("", posts)]).rolls] == [(True, [])] * 4


def test_a_thread_without_an_opening_is_no_pass():
    with pytest.raises(Failure, match="no campaign of pbp was found"):
        verify([Thread("", [Post(1, "hello")])])


async def test_a_swapped_key_fails_on_a_board_without_ids_too(thread):
    posts, rolls = thread
    anonymous = [replace(post, id="???") for post in posts]
    assert results(anonymous) == [True] * 4
    for roll in rolls:
        assert False in results(changed(anonymous, roll.reveal, roll.key, FAKE_KEY))


async def test_a_loose_number_may_be_taken_or_passed_over_and_the_other_roll_is_listed(thread):
    posts, [roll, *_] = thread
    passed_over = changed(posts, roll.answer - 1, "ksk", "42やねん")
    [note] = verify([Thread("", passed_over)]).rolls[0].notes
    assert (results(passed_over), note.facts["value"]) == (
        [True] * 4,
        f"{(roll.hidden + 42) % 100:02}",
    )

    chatter, answer = posts[roll.answer - 2 : roll.answer]
    taken = [*posts]
    taken[roll.answer - 2] = replace(answer, number=chatter.number, body=f"あと{roll.posted}分")
    taken[roll.answer - 1] = replace(answer, body="42", stamp="00:00:00.01")
    [note] = verify([Thread("", taken)]).rolls[0].notes
    assert (note.facts["post"], note.facts["fate"].key) == (answer.number, "verify.fate.clearer")
