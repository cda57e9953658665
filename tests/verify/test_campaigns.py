"""Threads with more than one chain in them, and threads that a board has rewritten."""

import re
from dataclasses import replace

import pytest

from pbp.boards.dat import parse_file
from pbp.dice import keys, marks
from pbp.dice.marks import Void
from pbp.errors import Failure
from pbp.host.gm import call_operations
from pbp.post import Post, Thread
from pbp.verify.report import verify
from tests.host.sync.test_pasting import paste_all
from tests.stored.test_version_1 import STORED
from tests.support.evening import reveals_in
from tests.support.process import json_lines, pbp
from tests.support.table import Table
from tests.support.wars import QUIET

IMITATION = marks.Opening(keys.sha256("a reader's seed"), keys.digest("07AAAAAAAAAAAAAA"))


async def two_rolls(war):
    await paste_all(war)
    await war.roll(QUIET)
    await paste_all(war)
    await war.roll(10, "1 B {}")
    await paste_all(war)
    return war.posts


def verdicts(posts, gm=None):
    report = verify([Thread("", posts)], gm)
    return [
        (campaign.counts, [roll.verdict for roll in campaign.listed()])
        for campaign in report.campaigns
    ]


def appended(posts, more):
    """One thread's posts below another's, with their anchors still true."""

    def moved(post):
        body = re.sub(r">>(\d+)", lambda m: f">>{int(m[1]) + len(posts)}", post.body)
        return replace(post, number=post.number + len(posts), body=body)

    return [*posts, *map(moved, more)]


def with_a_wrong_sum(posts):
    reveal, _ = reveals_in(posts)[-1]
    spoilt = replace(reveal, body=re.sub(r"=\d+→", "=999→", reveal.body))
    return [spoilt if post is reveal else post for post in posts]


async def test_an_imitation_opening_and_closing_fail_nothing(table):
    war = await table(posting="paste")
    war.say(str(IMITATION), "joker")
    await two_rolls(war)
    war.say(str(marks.Closing("wrong")), "joker")
    assert verdicts(war.posts) == [(False, []), (True, ["ok", "ok"])]
    assert not war.report().fails


@pytest.mark.parametrize("same_id", [True, False])
async def test_a_second_campaign_is_checked_too(table, same_id, monkeypatch):
    monkeypatch.setattr(Table, "seed", 2)
    first = parse_file((STORED / "finished" / "free.dat").read_bytes()).posts
    [(_, before)] = verdicts(first)
    second = await two_rolls(await table(posting="paste"))
    old, new = (reveals_in(posts)[0][0].id for posts in (first, second))
    if same_id:
        second = [replace(post, id=old) if post.id == new else post for post in second]
    assert verdicts(appended(first, second)) == [(True, before), (True, ["ok", "ok"])]
    cheated = appended(first, with_a_wrong_sum(second))
    assert verdicts(cheated) == [(True, before), (True, ["ok", "failed"])]
    if not same_id:
        assert verify([Thread("", cheated)]).campaigns[1].gm.endswith(f"ID:{new}")
        assert [verify([Thread("", cheated)], gm).fails for gm in (old, f"ID:{new}")] == [
            False,
            True,
        ]


async def test_the_command_says_what_each_roll_was_for_and_ends_in_one_sentence(table):
    war = await table(posting="paste")
    await two_rolls(war)
    assert pbp("verify", war.dat).stdout.splitlines()[-1] == "All 2 rolls are right."
    purposes = [roll["purpose"] for roll in json_lines(pbp("verify", war.dat, "--json"))]
    assert ["イベント" in purposes[0], "行動" in purposes[1]] == [True, True]
    nobody = pbp("verify", war.dat, "--gm", "nobody")
    assert (nobody.returncode, "no campaign by nobody" in nobody.stderr) == (1, True)


async def test_a_later_version_is_not_judged_by_these_rules(table):
    posts = await two_rolls(await table(posting="paste"))
    with pytest.raises(Failure, match="version 3"):
        verdicts([replace(post, body=post.body.replace(" v=2]", " v=3]")) for post in posts])


async def test_a_void_after_an_answer_fails_version_2_and_is_a_note_in_version_1(table):
    posts = await two_rolls(await table(posting="paste"))
    reveal, proof = reveals_in(posts)[0]
    void = str(Void(proof.call, proof.key, proof.next))
    posts[reveal.number - 1] = replace(reveal, body=reveal.body.replace(str(proof), void))
    assert verdicts(posts) == [(True, ["failed", "ok"])]
    old = [replace(post, body=post.body.replace(" v=2]", "]")) for post in posts]
    assert verdicts(old) == [(True, ["withdrawn", "ok"])]
    assert verify([Thread("", old)]).rolls[0].notes[0].facts["value"] == f"{QUIET:02}"


def test_ex0chs_rewritten_anchors_lose_no_roll(reference):
    before, after = (
        verify([parse_file(path.read_bytes())]).rolls
        for when in ("before", "after")
        for path in reference.glob(f"captures/faults/ex0ch_{when}_*.dat")
    )
    assert [(r.key, r.value, r.ok) for r in after] == [(r.key, r.value, r.ok) for r in before]
    assert len(after) > 5


def test_a_thread_of_chatter_holds_no_campaign():
    with pytest.raises(Failure, match="no campaign of pbp was found"):
        verdicts([Post(1, "hello"), Post(2, str(Void(1, "07AAAAAAAAAAAAAA", "0" * 32)))])


async def test_a_late_proof_that_a_moderator_deletes_fails_nothing(table):
    war = await table(posting="paste", calls_apart=True)
    await paste_all(war)
    await war.do(call_operations.recall)
    copied = war.drafts
    war.say("42")
    for draft in copied:
        war.say(draft.body, "gm", draft.name)
    await war.tick()
    await paste_all(war)
    [roll] = [roll for roll in war.rolls() if roll.ok]
    war.delete(roll.reveal)
    assert verdicts(war.posts) == [(True, ["unchecked", "unchecked"])]  # it also held the next void
