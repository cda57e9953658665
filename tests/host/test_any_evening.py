"""A GM who does anything at any moment, and players who post anything."""

import random
from contextlib import suppress

import pytest

from pbp.dice import marks
from pbp.errors import Failure
from pbp.games.grail.standins import GrailStandIns
from pbp.host.gm import (
    call_operations,
    draft_operations,
    play_operations,
    revisions,
    views,
)
from pbp.host.gm.decisions import latest_decisions
from pbp.post import Limits
from pbp.render.wording import stock_wording
from tests.support.rulesets import starter_data

CAMPS = ["セイバー", "アーチャー", "ランサー", "キャスター"]
NOISE = ["1か2", "ksk", "令呪9 5", "撤退", "2", "77", "6 踊る", "宝具 3", "振り直し"]


def overrule_something(war, chance):
    made = [decision for decision in latest_decisions(war) if decision.others]
    if not made:
        raise Failure("nothing to overrule")
    decision = chance.choice(made)
    return revisions.overrule(war, decision.place, chance.choice(decision.others))


async def meddle(war, chance):
    camp, other = chance.sample(CAMPS, 2)
    setting = chance.choice([("mana", -90), ("seals", 1), ("servant.agi", 70), ("out", False)])
    await chance.choice(
        [
            lambda: war.revise(revisions.undo),
            lambda: war.revise(revisions.undo_edit),
            lambda: war.revise(revisions.edit_values, camp, [setting]),
            lambda: war.revise(
                revisions.insert, chance.choice(["battle", "meeting"]), (camp, other)
            ),
            lambda: war.revise(revisions.skip, None),
            lambda: war.revise(overrule_something, chance),
            lambda: war.do(call_operations.recall),
            lambda: war.do(play_operations.close),
            lambda: war.do(call_operations.rule, "1"),
            war.restart,
        ]
    )()


async def do_what_is_due(war, players):
    status = war.status
    with war.gm() as opened:
        seen, call = views.overview(opened), opened.store.rules_call()
    if war.drafts:
        await (
            war.paste() if war.settings["posting"] == "paste" else war.do(draft_operations.release)
        )
    elif status.state == "paused":
        assert "closed for the night" in status.reason
        await war.do(play_operations.resume)
    elif call.held_post:
        await war.do(call_operations.rule_out)
    elif call.for_gm:
        await war.do(call_operations.rule, "1" if seen.default is None else seen.default)
    else:
        mark = f"\n{marks.DiceCall(1, '0' * 8)}" * bool(call.dice)
        _, answer = players.posts_for(seen.question + mark)[-1]
        await war.answer(answer)


@pytest.mark.parametrize("seed", range(4))
async def test_play_never_sticks_and_an_honest_gm_never_fails_verify(table, seed):
    chance = random.Random(seed)
    war = await table(
        starter_data("grail") | {"days": 3},
        Limits(interval=0, posts=9999),
        posting=["auto", "paste", "approve"][seed % 3],
        rulings=["ask", "auto"][seed % 2],
    )
    players = GrailStandIns(stock_wording("grail", "ja"), seed)
    for turn in range(400):
        if war.status.state == "finished":
            break
        luck = chance.random() if turn < 70 else 1
        if luck < 0.25:
            with suppress(Failure):  # a refusal is fine, as long as it changes nothing
                await meddle(war, chance)
        elif luck < 0.35:
            await war.answer(chance.choice(NOISE), who=f"reader{turn}")
        else:
            await do_what_is_due(war, players)
    assert war.status.state == "finished"
    assert {roll.ok for roll in war.rolls() if roll.status != "withdrawn"} == {True}
