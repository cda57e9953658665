"""An honest GM, readers who forge every mark and use every key, and moderators who delete."""

import re
from contextlib import suppress
from dataclasses import replace

import pytest
from freezegun import freeze_time

from pbp.boards.dat import parse_file
from pbp.dice import keys, marks
from pbp.dice.marks import Proof, Void
from pbp.localboard.board import Refusal
from pbp.verify.report import verify
from tests.support.evening import CHATTER, SEEDS, Evening, reveals_in
from tests.support.threads import DELETIONS, without_post


class Forger:
    def __init__(self, evening):
        self.evening, self.chance = evening, evening.chance
        self.keys = [keys.nth_key("the forger's secret", index) for index in range(500)]
        self.seed = keys.sha256("the forger's seed")

    def post(self):
        chance, posts = self.chance, self.evening.war.posts
        text = "\n".join(f"{post.name} {post.body}" for post in posts)
        shown = re.findall(r"(?:key=|GM)(\w{16})\b", text)
        digests = re.findall(r"next=(\w{32})", text)
        own, following = self.keys.pop(0), keys.digest(self.keys[0])
        key = chance.choice([own, *shown[-2:]])
        promised = chance.choice([following, *digests[-2:]])
        call, answer = (chance.choice(posts[-4:]) for _ in "ca")
        made = marks.sum_of(key if key[:2].isdecimal() else own, chance.randrange(100))
        copied = chance.choice(
            [post.body for post in posts if marks.has_mark(post.body)] or ["ksk"]
        )
        real = [mark for _, mark in reveals_in(posts)][-1:] or [Void(None, own, following)]
        forgeries = [
            copied,
            re.sub(r"→\d\d", "→01", copied).replace(" v=2", ""),
            marks.Opening(self.seed, promised, chance.choice([1, 2, 9])),
            marks.Opening((re.findall(r"open seed=(\w+)", text) or [self.seed])[-1], promised),
            marks.Closing(chance.choice(["wrong", "seed"])),
            marks.DiceCall(1, chance.choice([keys.digest(own), promised])),
            Void(call.number, key, promised),
            Void(real[0].call, real[0].key, real[0].next),
            Proof(call.number, answer.number, answer.stamp, key, made, promised),
            replace(real[0], next=promised),
            marks.retirement(key),
            f"[gone {answer.stamp}]\n[play=again]",
        ]
        body = "\n".join(str(each) for each in chance.sample(forgeries, chance.choice([1, 1, 2])))
        body += chance.choice(["", "\n" + marks.serial_mark(marks.nth_serial(own, 0))])
        name = chance.choice(["", "GM", f"GM#{key}", f"GM#{own}"])
        with suppress(Refusal):  # too long, or a duplicate
            self.evening.say(body, chance.choice(["troll", "troll", "another troll"]), name)


def is_replaceable(posts, number, gm):
    """Whether a later post could pass for this one's answer, were this to vanish with no gap.

    That is the one deletion that no check can tell from a GM's invention.
    """
    readers = [post for post in posts[number - 1 :] if not (post.deleted or post.id in gm)]
    later = [post for post in readers[1:] if not marks.has_mark(post.body)]
    return posts[number - 1].id not in gm and bool(later)


def gm_ids(evening):
    return {post.id for post in evening.war.posts[1:] if not post.deleted} - evening.reader_ids


def slip(evening, name):
    """Now and then the GM leaves out the `#`, or pastes under the next draft's name."""
    luck, drafts = evening.chance.random(), evening.war.drafts
    if luck < 0.06:
        return name.replace("#", "")
    return drafts[-1].name if luck < 0.2 else name


async def play(evening, turns):
    war, chance, forger = evening.war, evening.chance, Forger(evening)
    for turn in range(turns):
        for _ in range(chance.choice([0, 0, 1, 2])):
            forger.post()
        draft = evening.next_draft() if war.settings["posting"] == "paste" else None
        if draft:
            evening.say(draft.body, "gm", slip(evening, draft.name))
        elif evening.call and chance.random() < 0.15:
            evening.withdraw()
            evening.say(chance.choice(["42", "1 B 42", *CHATTER]))
        elif evening.call:
            evening.answer()
        else:
            evening.keep_going()
        await evening.tick()
        if turn > 3 and chance.random() < 0.15:
            posts = war.posts
            number = chance.randrange(max(2, len(posts) - 12), len(posts))
            window = [*posts[: number + 6]]
            way = (
                "in place"
                if is_replaceable(window, number, gm_ids(evening))
                else chance.choice(DELETIONS)
            )
            war.dat.write_bytes(without_post(war.dat.read_bytes(), number, way))
            await evening.tick()
            await evening.tick()
    for _ in range(30):
        with war.gm() as opened:
            if not opened.store.unsent():
                return
            paused = opened.row.paused
        if paused:
            evening.keep_going()
        elif war.settings["posting"] == "paste":
            draft = evening.next_draft()
            evening.say(draft.body, "gm", draft.name)
        await evening.tick()


def assert_fair(raw, gm):
    thread = parse_file(raw)
    report, own = verify([thread]), [post for post in thread.posts if post.id in gm]
    assert not report.fails, [roll for roll in report.rolls if roll.ok is False][:1]
    listed = {roll.key: roll for roll in report.rolls if roll.status == "rolled"}
    text, stamps = "\n".join(post.body for post in own), {post.stamp for post in thread.posts}
    proofs = [mark for _, mark in reveals_in(own) if isinstance(mark, Proof)]
    for proof in proofs:
        assert listed[proof.key].value == proof.roll.value
        called = any(keys.digest(proof.key).startswith(c.digest) for c in marks.dice_calls(text))
        assert listed[proof.key].ok or not (called and proof.stamp in stamps), proof
    return len(proofs)


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_nothing_that_readers_post_or_moderators_delete_fails_an_honest_gm(table, seed):
    with freeze_time("2027-01-01 14:55:00", real_asyncio=True) as clock:  # IDs change at 15:00
        evening = await Evening.start(table, clock, seed, posting=["paste", "auto"][seed % 3 == 2])
        war = evening.war
        if war.settings["posting"] == "paste":
            forger = Forger(evening)
            evening.say(str(marks.Opening(forger.seed, keys.digest(forger.keys[0]))), "troll")
        await play(evening, 60)
    raw, gm = war.dat.read_bytes(), gm_ids(evening)
    assert assert_fair(raw, gm) > 1
    # Once the bot has stopped reading, it posts nothing again.
    once = [p.number for p in war.posts[1:] if "再掲" not in p.body and "[retired" not in p.body]
    for number in evening.chance.sample(once, 25):
        assert_fair(without_post(raw, number, "in place"), gm)
