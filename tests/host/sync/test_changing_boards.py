"""A board that has moved, and one that does not say how long a thread is."""

import pytest
from aiohttp import web

from pbp.boards.address import Address
from pbp.boards.thread_length import learned_from
from pbp.host.check import check
from pbp.host.gm.needs import NeedKind
from pbp.messages import ENGLISH
from pbp.post import Limits
from tests.support.console import confirmation, until
from tests.support.wars import QUIET

GUESSED = Limits(posts_guessed=True)


def move_the_board(war):
    """It answers at 127.0.0.1 as the captured lighttpd did, and lives on at localhost."""
    new = war.root.replace("127.0.0.1", "localhost")

    async def redirect(request, handler):
        if request.host.startswith("localhost"):
            return await handler(request)
        return web.Response(status=301, headers={"Location": new + request.path_qs})

    war.obstruct = war.meddle = redirect
    return f"{new}/test/read.cgi/anka/{war.key}/"


@pytest.mark.parametrize("posting", ["auto", "paste"])
async def test_check_offers_the_new_address(table, posting):
    war = await table(posting=posting)
    url = move_the_board(war)
    [found] = await check(war.config)
    said = found.problems if posting == "auto" else found.notes
    assert (str(found.moved_to), url in ENGLISH.say(said[0])) == (url, True)
    assert bool(found.problems) == (posting == "auto")


async def test_one_click_takes_a_running_war_to_the_new_address(visit):
    guest = await visit()
    war = guest.war
    await until(lambda: war.status.call)
    url = move_the_board(war)
    war.say(str(war.number_for(QUIET)))
    await until(lambda: war.status.state == "paused")
    assert "the board has moved" in war.status.reason and NeedKind.MOVED in war.needs
    fields = (await guest.page()).select("[data-need=moved] input")
    assert (await guest.send({f["name"]: f["value"] for f in fields}, "/c/war/settings"))[0] == 200
    await until(lambda: war.rolls()[0].ok)
    assert f'thread = "{url}"' in war.config.path.read_text("utf-8")
    assert not (await guest.page()).select("[data-need=moved], [data-need=paused]")


async def test_the_console_offers_to_start_at_the_new_address(visit):
    guest = await visit(posting="paste")
    war = guest.war
    war.key = war.new_thread()
    url = move_the_board(war)
    old = str(Address(war.root, "anka", war.key))
    form = {"rules": "grail", "language": "ja", "name": "new", "thread": f"題\n{old[1:]}"}
    _, offer = await guest.send(form, "/new")
    assert (await guest.send(confirmation(offer), "/new"))[1] == {"go": "/c/new/"}
    assert f'thread = "{url}"' in war.config.path.read_text("utf-8")


@pytest.mark.parametrize(
    ("counts", "posts", "is_a_guess"),
    [
        ([], 1000, True),
        ([12, 640, 999], 1000, True),
        ([12, 301], 1000, True),
        ([12, 1001], 1000, False),
        ([1002, 1002, 40], 1000, False),
        ([5001, 3412, 1001], 5000, False),
        ([3412, 1001], 4000, True),
        ([5000], 5000, True),
        ([501, 501, 77], 500, False),
    ],
)
def test_the_limit_is_learned_from_other_threads(counts, posts, is_a_guess):
    learned = learned_from(counts, GUESSED)
    assert (learned.posts, learned.posts_guessed) == (posts, is_a_guess)


async def at_post_985(table, others, **settings):
    war = await table(None, Limits(interval=0, posts=5000, thread_size=4096), posting="paste")

    async def publish_no_limit(request, handler):
        listed = "".join(f"{n}.dat<>t ({count})\n" for n, count in enumerate(others))
        text = {"SETTING.TXT": "BBS_LINE_NUMBER=50\n", "subject.txt": listed}
        name = request.path.rpartition("/")[2]
        return web.Response(text=text[name]) if name in text else await handler(request)

    war.obstruct = publish_no_limit
    war.dat.write_bytes(war.dat.read_bytes() * 985)
    await war.restart(**settings)
    return war


async def test_a_guess_is_said_before_play_moves_on(table):
    war = await at_post_985(table, [12, 640])
    assert {NeedKind.GUESS, NeedKind.MOVE} <= {*war.needs}
    [found] = await check(war.config)
    assert any("1000 is a guess" in ENGLISH.say(note) for note in found.notes)


@pytest.mark.parametrize(("others", "limits"), [([5001, 77], {}), ([12], {"posts": 5000})])
async def test_play_stays_in_a_thread_that_holds_5000(table, others, limits):
    war = await at_post_985(table, others, limits=limits)
    assert not {NeedKind.GUESS, NeedKind.MOVE} & {*war.needs}


async def test_the_gms_word_on_the_limit_calls_off_the_move(table):
    war = await at_post_985(table, [12])
    await war.restart(limits={"posts": 5000})
    assert not {NeedKind.GUESS, NeedKind.MOVE} & {*war.needs}
    assert not any(draft.title for draft in war.drafts)
