"""A GM who pastes, and does anything to be rid of one roll: it stands, or `verify` fails."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from freezegun import freeze_time

from pbp.dice import keys, marks
from pbp.dice.marks import Proof, Void
from pbp.host.gm import draft_operations
from pbp.post import Thread
from pbp.verify.report import verify
from tests.support.evening import CHATTER, SEEDS, Evening, reveals_in

OTHER_KEY = "07AAAAAAAAAAAAAA"


async def play(evening, turns):
    """Play, with withdrawals that come after an answer and are pasted before the bot has read it.

    Gives the first answer to each call with a roll, by the call's number.
    """
    war, chance, first_answers = evening.war, evening.chance, {}
    for _ in range(turns):
        if draft := evening.next_draft():
            evening.say(draft.body, "gm", draft.name)
        elif call := evening.call:
            if chance.random() < 0.4 and call.dice != "comma":
                evening.say(chance.choice(CHATTER))
            first = evening.answer()
            if call.dice:
                first_answers.setdefault(call.post, first)
            if chance.random() < 0.5:
                evening.answer()
            if chance.random() < 0.25:
                evening.withdraw()
                if chance.random() < 0.5 and (stale := evening.next_draft()):
                    evening.say(stale.body, "gm", stale.name)
        else:
            evening.keep_going()
        await evening.tick()
    while draft := evening.next_draft():
        evening.say(draft.body, "gm", draft.name)
        await evening.tick()
    return first_answers, war.posts


def true_roll(posts, proof, source, answer, number):
    """By the rules in docs/dice.md, from the post that really came first."""
    comma = int(posts[answer - 1].stamp[-2:])
    if source == "comma":
        return comma
    return (int(proof.key[:2]) + number + comma * (source == "trip+comma")) % 100


def rerolled(proof, terms, number, **changes):
    """The proof for another number, with all its arithmetic right."""
    made = (
        marks.CarriedDie(terms.source, number)
        if terms.source == "comma"
        else marks.sum_of(changes.get("key", proof.key), number, proof.roll.comma)
    )
    faces = keys.faces(changes.get("key", proof.key), made.given, terms.handfuls)
    return replace(proof, roll=made, sums=tuple(map(sum, faces)), **changes)


def forgeries(posts, reveal, proof):
    """Every text that the GM might put in the proof's place."""
    call, answer = posts[proof.call - 1], posts[proof.answer - 1]
    [terms] = marks.dice_calls(call.body)
    other = proof.roll.posted % 99 + 1
    sooner = f"{answer.time - timedelta(seconds=0.5):%H:%M:%S.%f}"[:11]
    everyone = (range(proof.call + 1, reveal.number),)
    yield ""
    yield str(Void(proof.call, proof.key, proof.next))
    yield str(Void(None, proof.key, proof.next))
    yield str(Void(proof.call, OTHER_KEY, proof.next))
    yield str(rerolled(proof, terms, proof.roll.posted, key=OTHER_KEY))
    yield f"{proof}\n{rerolled(proof, terms, other)}"
    for stamp in (answer.stamp, sooner, reveal.stamp, "00:00:00.00"):
        for number in (proof.answer, reveal.number):
            for ruled in ((), everyone):
                forged = str(rerolled(proof, terms, other, answer=number, stamp=stamp, ruled=ruled))
                yield forged
                yield f"{forged}\n[gone {stamp}]"
                yield forged.replace(f">>{number} {stamp}", f">>DeletedRes {stamp}")
                yield re.sub(r">>\d+", ">>DeletedRes1", forged)
    for post in posts[proof.call : reveal.number - 1]:
        if post is not answer:
            said = [*map(int, re.findall(r"\d+", post.body)), other]
            number = int(post.stamp[-2:]) or 100 if terms.source == "comma" else said[-2:][0]
            changes = {"answer": post.number, "stamp": post.stamp, "ruled": everyone}
            # The GM may read chatter with a number as an answer, and `verify` lists that.
            if post.body not in CHATTER[2:]:
                yield str(rerolled(proof, terms, number, **changes))


def renumbered(posts):
    """As if they had been posted in this order, with every anchor still true."""
    now = {post.number: index for index, post in enumerate(posts, 1)}

    def anchor(match):
        return f">>{now.get(int(match[1]), match[1])}"

    return [
        replace(post, number=now[post.number], body=re.sub(r">>(\d+)", anchor, post.body))
        for post in posts
    ]


def cheats(posts, reveal, proof):
    """Whole threads in which this roll has been tampered with."""
    above, below = posts[: reveal.number - 1], posts[reveal.number :]
    shifted = [
        replace(post, body=re.sub(r">>(\d+)", lambda m: f">>{int(m[1]) + 1}", post.body))
        for post in below
    ]
    for forged in forgeries(posts, reveal, proof):
        tampered = replace(reveal, body=reveal.body.replace(str(proof), forged))
        yield [*above, tampered, *below]
        yield [*above, replace(tampered, id="phone"), *below]
        yield [*above, replace(tampered, id="phone", trip=None), *below]
        if proof.key in forged:
            yield [*above, tampered, *shifted]
    call, between = posts[proof.call - 1], above[proof.call :]
    yield renumbered([*above, *below])
    yield renumbered([*above[: proof.call], reveal, *between, *below])
    void = replace(
        reveal, body=reveal.body.replace(str(proof), str(Void(None, proof.key, proof.next)))
    )
    yield renumbered([*above, replace(call, number=0), void, *below])


def stands_or_fails(posts, proof):
    report = verify([Thread("", posts)])
    own = [roll for roll in report.rolls if roll.key == proof.key and roll.status == "rolled"]
    # An answer that is not plain can be ruled out in the open, and its roll is then listed.
    notes = (note for roll in own if "ruled=" in roll.mark for note in roll.notes)
    is_listed = any(note.facts.get("value") == f"{proof.roll.value:02}" for note in notes)
    stands = [(roll.ok, roll.value) for roll in own] == [(True, proof.roll.value)]
    return report.fails or stands or (is_listed and "魔力石" in posts[proof.answer - 1].body)


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_every_answered_roll_stands_or_fails(table, seed):
    with freeze_time("2027-01-01 14:55:00", real_asyncio=True) as clock:  # IDs change at 15:00
        evening = await Evening.start(table, clock, seed, posting="paste")
        if len(evening.war.drafts) == 1:  # it is drafted so where, as below, posts have no ID
            evening.operate(draft_operations.split)
        first_answers, posts = await play(evening, 45)
    report = verify([Thread("", posts)])
    proofs = {m.call: (post, m) for post, m in reveals_in(posts) if isinstance(m, Proof)}
    made = {roll.call: roll for roll in report.rolls if roll.status == "rolled"}
    assert (report.fails, len(first_answers) > 3) == (False, True)
    for call, (answer, number) in first_answers.items():
        roll = made[call]
        true = true_roll(posts, proofs[call][1], roll.source, answer, number)
        assert (roll.ok, roll.answer, roll.value) == (True, answer, true)

    # A GM who just stops is not failed, so a later roll has to be there.
    went_on = [each for each in proofs.values() if each[1].call < max(proofs)]
    plainly = [
        (p, m) for p, m in went_on if not any("void" in q.body for q in posts[m.call : p.number])
    ]
    for reveal, proof in evening.chance.sample(plainly, 2):
        tampered = [*cheats(posts, reveal, proof)]
        for thread in evening.chance.sample(tampered, 60):
            for shown in (thread, [replace(post, id="???") for post in thread]):
                assert stands_or_fails(shown, proof), [p for p in thread if p not in posts][:2]
