"""A key that the GM lets show is retired, in the bot and in the thread."""

from pbp.dice.marks import Void
from pbp.dice.trips import trip
from pbp.host.calls.orders import order_roll
from tests.host.calls.test_written import FREE, KEY
from tests.host.sync.test_pasting import paste_all
from tests.support.evening import reveals_in
from tests.support.wars import QUIET


async def test_the_usual_key_is_retired_once_it_shows(table):
    story = await table(FREE, posting="paste")
    leaked = story.drafts[0].name
    await story.paste(name=lambda name: name.replace("#", ""))
    key = leaked.partition("#")[2]
    assert f"[retired key={key}]" in story.drafts[0].body
    assert story.drafts[0].name != leaked
    await paste_all(story)

    await story.answer("1．森\n2．宿\n↓1\n@pbp 2d6", who="joker", name=leaked)
    assert (story.status.call, story.drafts) == (None, [])
    await story.do(order_roll, "1d100")
    await paste_all(story)
    await story.roll(17)
    await paste_all(story)
    assert [(roll.ok, roll.value) for roll in story.rolls()] == [(True, 17)]
    assert [post.trip for post in story.posts].count(trip(key)) == 1


async def test_the_gms_own_trip_is_obeyed_only_above_the_post_that_shows_its_key(table):
    story = await table(FREE, gm_trip=trip(KEY))
    call = story.say("1．森\n2．宿\n↓3", who="gm", name=f"GM#{KEY}")
    slip = story.say("どうぞ", who="gm", name=f"GM{KEY}")
    await story.answer("再安価 ↓1\n@pbp 2d6", who="joker", name=f"GM#{KEY}")
    assert (story.status.call, f">>{slip}" in story.last) == (call, True)
    assert story.rolls() == []


async def test_a_result_under_the_next_calls_name_gives_readers_no_hold(table):
    war = await table(posting="paste")
    await paste_all(war)
    await war.roll(QUIET)
    await paste_all(war)
    await war.roll(10, "1 B {}")
    await paste_all(war)
    await war.answer("話さない")
    name = war.drafts[-1].name
    while war.drafts:
        await war.paste(name=lambda _: name)
    await war.roll(QUIET)
    await paste_all(war)
    for _, proof in reveals_in(war.posts):
        await war.answer(str(Void(proof.call, proof.key, proof.next)), who="joker", name=name)
    assert [roll.verdict for roll in war.rolls()] == ["ok", "ok", "ok", "open"]
