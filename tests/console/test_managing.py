"""What a GM does round a campaign, over HTTP: its settings, its queue, backups and tools."""

import asyncio
import re

import aiohttp
from aiohttp import web
from bs4 import BeautifulSoup
from yarl import URL

from pbp.boards.address import Address
from pbp.games.registry import read_campaign
from pbp.host.gm import operations
from pbp.host.gm.operation import Upload
from pbp.host.settings.config import read_config
from pbp.post import Limits
from pbp.render import mlt
from tests.support.books import values_of
from tests.support.console import confirmation, until
from tests.support.wars import QUIET, camp, campaign


async def confirmed(guest, path, **fields):
    _, asked = await guest.send(fields, path)
    return await guest.send(confirmation(asked), path)


async def upload(guest, path, content, name, **fields):
    form = aiohttp.FormData(fields)
    form.add_field("file", content, filename=name)
    return await (await guest.session.post(guest.link.join(URL(path)), data=form)).json()


async def shown(guest, selector, path="/c/war/"):
    async with asyncio.timeout(30):
        while not (found := (await guest.page(path)).select(selector)):
            await asyncio.sleep(0.05)
    return found


async def titles(guest):
    return [each.text for each in (await guest.page("/")).select(".listed strong")]


async def after_a_roll(visit):
    guest = await visit()
    guest.war.say(str(guest.war.number_for(QUIET)))
    await until(lambda: guest.war.status.call == 4)
    return guest


async def test_a_removed_campaign_comes_back_whole_from_its_backup(visit):
    guest = await after_a_roll(visit)
    await guest.send({"title": "冬"}, "/c/war/rename")
    await guest.send({"title": "春"}, "/c/war/copy")
    assert await titles(guest) == ["冬", "春"]
    assert await confirmed(guest, "/c/war/remove") == (200, {"go": "/"})
    assert (await titles(guest), (guest.war.folder / "war.toml").exists()) == (["春"], False)

    [backup] = (await guest.page("/tools")).select("#backups [name=backup]")
    await guest.send({"backup": backup["value"], "campaign": "war"}, "/restore")
    assert await titles(guest) == ["冬", "春"]
    guest.war.say("休息")
    await until(lambda: guest.war.topic == "talk")


async def test_a_restart_begins_in_another_thread_and_keeps_the_past(visit):
    guest = await after_a_roll(visit)
    war = guest.war
    first = str(Address(war.root, "anka", war.key))
    assert (await confirmed(guest, "/c/war/restart", thread=first))[0] == 400
    war.key = war.new_thread()
    await confirmed(guest, "/c/war/restart", thread=str(Address(war.root, "anka", war.key)))
    await until(lambda: "[open" in war.last)
    [backup] = (war.folder / "backups").glob("*.zip")
    await confirmed(guest, "/restore", backup=backup.name, campaign="war")
    [link] = await shown(guest, "#thread-panel h2 a")
    assert (link["href"], war.status.thread, war.topic) == (first, first, "action")


async def test_a_file_that_is_no_backup_is_refused_and_not_kept(visit):
    guest = await visit()
    answer = await upload(guest, "/backups", b"not a zip", "old.zip")
    assert (answer["problem"][:8], [*(guest.war.folder / "backups").iterdir()]) == ("old.zip:", [])


async def test_a_change_to_the_settings_file_is_offered(visit):
    guest = await visit(posting="approve")
    config = guest.war.folder / "scheduler.toml"
    config.write_text(config.read_text("utf-8").replace('"approve"', '"auto"'), encoding="utf-8")
    await shown(guest, "#take-settings", "/")
    assert guest.war.submissions == 0
    await guest.send({}, "/settings/take")
    await until(lambda: "↓1" in guest.war.last)
    assert (await guest.page()).select("#take-settings") == []


async def test_each_setting_has_a_field_and_an_emptied_one_leaves_the_file(visit):
    guest = await visit(deadline="5m")
    config = guest.war.folder / "scheduler.toml"
    fields = {
        each["name"][4:].partition("/")[0]
        for each in await shown(guest, '#settings [name^="set."]')
    }
    entry = read_config(config).entry("war")
    assert {*type(entry).model_fields} - fields == {
        "name",
        "file",
        "practice",
        "stand_ins",
        "player_page",
    }
    typed = {"set.deadline": "", "was.deadline": "5m", "set.settle/action": "↓1～3 多数決"}
    assert await guest.send(typed | {"set.recheck": "1時間"}, "/c/war/settings") == (200, {})
    entry = read_config(config).entry("war")
    assert ("deadline" in config.read_text("utf-8"), entry.recheck.seconds) == (False, 3600)
    assert entry.settle["action"].targets == (1, 2, 3)


async def test_until_the_opening_is_posted_a_camp_can_be_renamed(visit):
    guest = await visit(posting="paste")
    version = (await guest.page("/c/war/file")).select_one("#editor")["data-version"]
    edit = {"do": "set", "path": "camp/0/name", "typed": "新陣営", "version": version}
    assert (await guest.send(edit, "/c/war/file"))[1]["wrong"] is None
    assert "【新陣営】" in guest.war.drafts[0].body
    assert (await guest.send(edit | {"typed": "古い画面"}, "/c/war/file"))[0] == 409


async def test_each_standstill_looks_different_on_the_home_page_too(visit):
    guest = await visit()

    async def is_shown(condition):
        for path in ("/", "/c/war/"):
            await shown(guest, f"[data-condition={condition}]", path)

    async def down(request, handler):
        return web.Response(status=500)

    async def gone(request, handler):
        return web.Response(status=403)

    await guest.do("close")
    await is_shown("closed")
    await guest.do("resume")
    await is_shown("running")
    guest.war.obstruct = down
    await is_shown("unreachable")
    guest.war.obstruct = gone
    await is_shown("fault")


async def test_a_difference_has_the_secret_part_folded(visit):
    guest = await visit(campaign(camp("A"), camp("B"), step="action"))
    _, proposed = await guest.send(await guest.form("edit", "#party-2"), settings="mana=77")
    dialog = BeautifulSoup(proposed["confirm"], "html.parser")
    assert "77" in dialog.select_one("#secret-changes:not([open])").text
    assert "77" not in dialog.select_one(".changes").text


async def test_the_queue_is_edited_paged_and_cleared_and_a_second_import_asks(visit):
    guest = await visit(posting="paste")
    file = mlt.write([f"[頁{n}]" for n in range(1, 131)])
    assert await upload(guest, "/c/war/do", file, "a.mlt", **await guest.form("import")) == {}
    again = await upload(guest, "/c/war/do", file, "a.mlt", **await guest.form("import"))
    assert "a.mlt" in again["confirm"]
    await guest.do("reorder", number="130", to="1")
    await guest.do("rewrite", number="130", words="最後")
    pages = (await guest.page("/c/war/?page=121")).select("#queue article > .body")
    assert [each.text for each in pages[-2:]] == ["[頁128]", "最後"]
    await confirmed(guest, "/c/war/do", **await guest.form("clear"))
    assert (await guest.page()).select("#queue article") == []


async def test_near_a_threads_end_the_move_can_be_put_off_and_the_gms_template_is_kept(visit):
    guest = await visit(None, Limits(interval=0, posts=60), posting="paste")
    war = guest.war
    await guest.do("first_post", words="このスレは私の聖杯戦争です")
    for reader in range(54):
        war.say("支援", who=str(reader))
    [card] = await shown(guest, "[data-need=move]")
    assert card.select_one("#copy-body-opener")["data-copy"].startswith(
        "このスレは私の聖杯戦争です\n"
    )
    assert "[open" in (await guest.page()).select_one("#copy-body-1")["data-copy"]
    await guest.do("stay")
    assert (await guest.page()).select("[data-need=move]") == []


async def test_any_thread_is_tallied_verified_and_archived(visit):
    guest = await after_a_roll(visit)
    war = guest.war
    call = war.say("1．森\n2．海\n↓1～3 多数決", who="author")
    for reader, vote in enumerate("212"):
        war.say(vote, who=str(reader))
    url = str(Address(war.root, "anka", war.key))
    _, tallied = await guest.send({"urls": url, "call": str(call)}, "/tally")
    assert "2番「海」に決定" in tallied["dialog"]
    verified = await upload(guest, "/verify", war.dat.read_bytes(), "saved.dat")
    assert "Passed" in verified["dialog"]

    async def archive(**fields):
        _, job = await guest.send(fields, "/archive")
        while "dialog" not in (done := await (await guest.get(job["job"])).json()):
            await asyncio.sleep(0.05)
        return re.search('href="(/sites/.*?)index.html"', done["dialog"])[1]

    index = await archive(urls=url)
    assert "多数決" in (await guest.page(f"{index}001.html")).text
    await archive(site=index.split("/")[2], number="2")
    assert (await guest.page(f"{index}001.html")).find(id="p2") is None
    assert (await guest.get(f"{index}..%2F..%2Fscheduler.toml")).status == 404


async def test_a_copy_has_the_sheets_and_values_that_were_added_in_play(visit):
    stated = {"name": "勇者", "values": "HP 20/20"}
    guest = await visit({"rules": "free", "title": "t", "sheet": [stated]})
    for block in ("【ミナト】\n霊感 7\n正体：狐（秘密）\n所持品：札×2", "【勇者】\nHP 5/20\n運 3"):
        pasted = Upload("pasted", block.encode())
        await guest.war.perform(operations.SHEET, file=pasted, name=None, secret=False)
    await guest.send({"title": "real"}, path="/c/war/copy")
    file = read_campaign(guest.war.folder / "real.toml")
    books = file.game.start(file.data).books
    assert values_of(books) == {
        "勇者.HP": 20,
        "勇者.運": 3,
        "ミナト.霊感": 7,
        "ミナト.正体": "狐",
        "ミナト.所持品": ("札", "札"),
    }
    assert books.sheets["ミナト"].values["正体"].secret
