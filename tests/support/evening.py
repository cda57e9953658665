"""A campaign played at random on a board whose clock the test turns, for the promise of the dice."""

import os
import random
from contextlib import suppress
from datetime import timedelta

from pbp.boards.dat import parse_file
from pbp.dice import marks
from pbp.errors import Failure
from pbp.host.calls.orders import order_roll
from pbp.host.gm import call_operations, committing, draft_operations, play_operations, revisions
from pbp.localboard.board import Refusal
from pbp.post import Limits
from tests.support.rulesets import starter_data
from tests.support.wars import campaign

SEEDS = int(os.environ.get("PBP_DICE_SEEDS", "12"))
GAMES = (campaign(days=9), {"rules": "free", **starter_data("free")})
SOURCES = ("trip", "digest", "trip+comma", "comma")
NUMBERS = ("{}", "{}で", "ここは{}", "安価なら{}！", "{}でお願いします")
CHATTER = ("ksk", "支援", "あと3分で風呂入る", "2日目から荒れそうだな")


class Evening:
    def __init__(self, war, clock, chance):
        self.war, self.clock, self.chance = war, clock, chance
        self.readers, self.reader_ids = 0, set()

    @classmethod
    async def start(cls, table, clock, seed, **settings):
        """The seed also picks the game and the dice, so that twelve seeds try most pairs."""
        settings = {"dice": SOURCES[seed // 2 % 4], "deadline": "1000h"} | settings
        war = await table(GAMES[seed % 2], Limits(interval=0, posts=9999), **settings)
        return cls(war, clock, random.Random(seed))

    def say(self, body, who=None, name=""):
        """Post a moment after the last post, by default as a new reader, and do not tell the bot."""
        self.clock.tick(timedelta(seconds=self.chance.uniform(1, 9)))
        self.readers += 1
        who = who or f"reader{self.readers}"
        try:
            number = self.war.say(body, who, name)
        except Refusal:  # as a duplicate, for its length
            number = self.war.say(f"{body}\n　", who, name)
        if who != "gm":
            self.reader_ids.add(
                parse_file(self.war.dat.read_bytes().splitlines(True)[-1]).posts[0].id
            )
        return number

    async def tick(self):
        self.clock.tick(timedelta(seconds=1.01))
        await self.war.tick()

    @property
    def call(self):
        """The open call, if the thread shows it."""
        with self.war.gm() as opened:
            call = opened.store.rules_call()
        return call if call and call.post else None

    def answer(self):
        """Answer the open call plainly. Gives the post's number, and the number in it."""
        topic, number = self.war.topic, self.chance.randint(10, 100)
        if not self.call.dice:
            return self.say("3" if topic == "action" else "1"), None  # rest is always on offer
        if topic == "action":
            return self.say(
                self.chance.choice(["2 魔力石 {}", "魂喰い {}", "4 {}", "3 {}"]).format(number)
            ), number
        if topic.endswith("_target"):
            return self.say(f"1 {number}"), number
        return self.say(self.chance.choice(NUMBERS).format(number)), number

    def operate(self, operation, *arguments):
        """Do it without reading the thread, as when a post lands just after the last read."""
        with suppress(Failure), self.war.gm() as opened:
            operation(opened, *arguments)

    def withdraw(self):
        def revise(propose, *arguments):
            return lambda opened: committing.commit(opened, propose(opened, *arguments))

        ways = [
            call_operations.recall,
            play_operations.close,
            revise(revisions.undo),
            revise(revisions.edit_values, "A", [("mana", self.chance.randint(150, 200))]),
        ]
        self.operate(self.chance.choice(ways))

    def keep_going(self):
        """Do what the GM must where nothing waits to be posted or answered."""
        with self.war.gm() as opened:
            row, call = opened.row, opened.store.rules_call()
        if row.paused or row.closed:
            self.operate(play_operations.resume)
        elif call and call.for_gm:
            self.operate(call_operations.rule, "1")
        elif call is None:
            self.operate(order_roll, self.chance.choice(["", "2d6+3 攻撃", "1d10"]))

    def next_draft(self):
        with self.war.gm() as opened:
            return next(iter(draft_operations.drafts(opened)), None)


def reveals_in(posts):
    return [(post, mark) for post in posts for mark in marks.reveals(post.body)]
