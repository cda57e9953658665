"""Whatever the GM does after an answer, its roll stands."""

import pytest

from pbp.dice import marks
from pbp.dice.marks import Proof, Void
from pbp.errors import BadInput
from pbp.host.calls.orders import order_roll
from pbp.host.gm import call_operations, committing, play_operations, revisions
from tests.host.calls.test_written import FREE
from tests.host.sync.test_pasting import paste_all
from tests.support.evening import reveals_in
from tests.support.wars import QUIET

WITHDRAWALS = {
    "recall": call_operations.recall,
    "close": play_operations.close,
    "undo": lambda war: committing.commit(war, revisions.undo(war)),
    "edit": lambda war: committing.commit(war, revisions.edit_values(war, "A", [("mana", 160)])),
}


async def at_the_action(table):
    """The second day's, so that there is a decision to undo."""
    war = await table(posting="paste")
    for value, form in [(QUIET, "{}"), (10, "1 B {}"), (None, "話さない"), (QUIET, "{}")]:
        await paste_all(war)
        await (war.roll(value, form) if value else war.answer(form))
    await paste_all(war)
    return war


def made(war):
    return [(roll.ok, roll.value) for roll in war.rolls() if roll.status == "rolled"]


@pytest.mark.parametrize("way", WITHDRAWALS)
@pytest.mark.parametrize("lands", ["before the withdrawal", "in the draft", "as it is posted"])
async def test_an_answer_stands_against_every_withdrawal(table, way, lands):
    war = await at_the_action(table)
    answer = f"魂喰い {war.number_for(17)}"
    if lands == "before the withdrawal":
        war.say(answer)
    with war.gm() as opened:
        WITHDRAWALS[way](opened)
    copied = war.drafts
    if lands != "before the withdrawal":
        war.say(answer)
    if lands == "as it is posted":
        for draft in copied:
            war.say(draft.body, "gm", draft.name)
    await war.tick()
    await paste_all(war)
    assert (made(war), war.report().fails) == ([(True, v) for v in (QUIET, 10, QUIET, 17)], False)


async def test_after_an_undo_play_comes_to_the_roll_that_was_answered(table):
    war = await at_the_action(table)
    number = war.number_for(17)
    await war.revise(revisions.undo)
    await war.answer(f"魂喰い {number}")
    await paste_all(war)
    await war.answer("話さない")
    await paste_all(war)
    await war.answer("魂喰い 99")
    with war.gm() as opened:
        assert opened.store.answer("day2/action/roll") == 17
    assert not war.report().fails


async def test_recalling_again_and_again_throws_no_roll_away(table):
    story = await table(FREE, posting="paste")
    for value in range(10, 15):
        await story.do(order_roll, "1d100")
        await paste_all(story)
        number = story.number_for(value)
        await story.do(call_operations.recall)
        story.say(str(number), f"reader{value}")
        await story.tick()
    await paste_all(story)
    assert made(story) == [(True, value) for value in range(10, 15)]


async def test_a_call_that_nobody_answered_is_voided_and_one_that_nobody_saw_is_not(table):
    war = await at_the_action(table)
    await war.answer("ksk")
    for _ in range(3):
        await war.do(call_operations.recall)
    await paste_all(war)
    assert [type(mark) for _, mark in reveals_in(war.posts)][2:] == [Proof, Void]
    assert [roll.verdict for roll in war.rolls()][2:] == ["ok", "withdrawn", "open"]


async def test_a_ruling_cannot_choose_the_roll(table):
    war = await at_the_action(table)
    await war.restart(rulings="ask")
    unclear = await war.answer("1か3 42", who="a")
    with war.gm() as opened, pytest.raises(BadInput, match="cannot roll as 77"):
        call_operations.rule(opened, "魂喰い 77", unclear)
    first, second = war.say("魂喰い 30", "b"), war.say("魂喰い 31", "c")
    await war.tick()
    with war.gm() as opened, pytest.raises(BadInput, match=f"post {first} answers the roll"):
        call_operations.rule(opened, None, second)
    with war.gm() as opened, pytest.raises(BadInput, match=f"post {first} answers the roll"):
        call_operations.rule_out(opened, first)


async def test_the_last_winner_may_be_passed_over_because_the_call_names_that_id(table):
    war = await table(repeat_winner="skip")
    answer = await war.roll(QUIET)
    winner = war.posts[answer - 1].id
    assert marks.dice_calls(war.last)[0].barred == (winner,)
    await war.roll(50, "1 B {}")
    await war.answer(f"1 B {war.number_for(17)}", who="another")
    assert made(war) == [(True, QUIET), (True, 17)]
