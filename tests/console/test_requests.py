"""The console over HTTP: its guards, and the forms that the browser tests leave out."""

import asyncio
import re

import aiohttp
import pytest
from bs4 import BeautifulSoup
from yarl import URL

from pbp.anchors.model.form import Kind
from pbp.boards.address import Address
from pbp.host import outbox
from pbp.host.gm import draft_operations
from pbp.host.gm.drafted import drafted_calls
from pbp.host.outbox import pages, story
from pbp.host.settings.config import read_config
from pbp.messages import ENGLISH
from pbp.post import Limits
from pbp.render import mlt
from pbp.render.web import labels
from tests.domination.test_by_post import DATA
from tests.host.calls.test_written import FREE, LIST
from tests.support.console import confirmation, until
from tests.support.process import pbp_async
from tests.support.wars import QUIET, campaign

ART = "　 ∧＿∧\n　 ( ´∀`) ＜ 한글 ♥"


async def test_nothing_but_the_refusal_is_served_without_the_token(visit):
    guest = await visit(posting="approve")
    paths = [
        "/",
        "/?token=",
        "/?token=é",
        "/c/war/",
        "/c/war/live",
        "/c/war/story.mlt",
        "/static/console.css",
        "/nowhere",
    ]
    form = await guest.form("release")
    guest.session.cookie_jar.clear()
    answers = [await guest.get(path) for path in paths]
    answers.append(await guest.session.post(guest.link.join(URL("/c/war/do")), data=form))
    assert {(answer.status, await answer.text()) for answer in answers} == {
        (403, labels("console", "en")["sign_in"])
    }
    assert guest.war.submissions == 0


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Host": "example.test"}]
)
async def test_another_site_is_refused_even_with_the_token(visit, headers):
    guest = await visit()
    assert (await guest.session.get(guest.link, headers=headers)).status == 403
    assert (
        "default-src 'none'"
        in (await guest.session.get(guest.link)).headers["Content-Security-Policy"]
    )


async def test_a_form_sent_twice_acts_once(visit):
    guest = await visit(posting="approve", calls_apart=True)
    form = await guest.form("release")
    assert [await guest.send(form), await guest.send(form)] == [(200, {})] * 2
    await until(lambda: len(guest.war.posts) == 2 and len(guest.war.drafts) < 2)
    assert [draft.body.count("↓1") > 0 for draft in guest.war.drafts] == [True]
    assert guest.war.status.state == "waiting-for-gm"


async def test_a_form_from_a_stale_page_is_refused_with_the_reason(visit):
    guest = await visit()
    recall = await guest.form("recall")
    guest.war.say(str(guest.war.number_for(QUIET)))
    await until(lambda: guest.war.status.call == 4)
    status, answer = await guest.send(recall)
    assert (status, "The call has changed" in answer["problem"], guest.war.status.call) == (
        409,
        True,
        4,
    )

    _, proposed = await guest.send(await guest.form("edit"), **{"set.mana": "50"})
    confirm = confirmation(proposed)
    guest.war.say(f"1 B {guest.war.number_for(10)}")
    await until(lambda: guest.war.status.call == 6)
    status, answer = await guest.send(confirm)
    assert (status, guest.war.war.player.mana) == (409, 180)


async def test_a_bad_form_names_its_cause(visit):
    guest = await visit()
    answers = [
        await guest.do("extend", length="soon"),
        await guest.do("rule", answer="banana"),
        await guest.do("rule", number="x"),
        await guest.do("import"),
        await guest.do("edit"),
        await guest.do("move", url="nowhere"),
        await guest.send({"do": "explode"}),
    ]
    causes = [
        "minutes",
        "no clear answer",
        "no number",
        "no page",
        "no value",
        "not the URL",
        "no operation",
    ]
    assert [
        (status, cause in answer["problem"])
        for (status, answer), cause in zip(answers, causes, strict=True)
    ] == [(400, True)] * 7


@pytest.mark.parametrize("encoding", ["cp932", "utf-8", "utf-8-sig", "utf-16"])
def test_an_mlt_file_however_it_was_saved(encoding):
    raw = f"{ART}\r\n[SPLIT]\r\n\r\n[SPLIT] \r\n二枚目\r\n".encode(encoding, "xmlcharrefreplace")
    assert mlt.read(raw, "art.mlt") == [ART, "二枚目"]
    assert [mlt.read(mlt.write([ART, "x"], utf8=utf8), "") for utf8 in (False, True)] == [
        [ART, "x"]
    ] * 2


async def test_story_pages_go_out_in_order_and_before_a_waiting_call(visit):
    guest = await visit(posting="approve", calls_apart=True)
    await guest.do("release")
    upload = aiohttp.FormData(await guest.form("import"))
    upload.add_field("file", mlt.write(["一", ART, "消す"]), filename="art.mlt")
    await guest.session.post(guest.link.join(URL("/c/war/do")), data=upload)
    await guest.do("raise")
    _, proposed = await guest.do("drop", number="3")
    assert "- 消す" in proposed["confirm"]
    await guest.do("drop", number="3", confirmed=confirmation(proposed)["confirmed"])
    assert await (await guest.get("/c/war/story.mlt")).read() == mlt.write([ART, "一"])
    await guest.do("send", count="2")
    await until(lambda: len(guest.war.posts) == 4 and len(guest.war.drafts) == 1)
    assert [post.body.rpartition("\n")[0] for post in guest.war.posts[2:]] == [ART, "一"]
    assert guest.war.status.call is None


async def test_a_story_too_long_for_one_post_splits_as_the_preview_said(table):
    war = await table(posting="approve", limits=Limits(lines=12, interval=0))
    while len(war.drafts) > 1:
        await war.do(draft_operations.release)
    first = len(war.posts)
    with war.gm() as opened:
        story.write(
            opened,
            before="\n".join(map(str, range(20))),
            after="\n".join("あ" * n for n in range(1, 15)),
        )
        promised = story.preview(opened, outbox.waiting(opened)[0])
    await war.do(draft_operations.release)
    posted = [re.sub(r"\n\[#.*", "", post.body) for post in war.posts[first:]]
    assert (posted, len(posted) > 3) == (
        [re.sub(r"\n\[#.*", "", each.body) for each in promised],
        True,
    )
    await war.roll(QUIET)
    await war.do(draft_operations.release)
    assert war.rolls()[0].ok


async def test_the_terminal_has_the_story_too(table):
    war = await table(posting="paste")
    (war.folder / "art.mlt").write_bytes(mlt.write([ART]))
    (war.folder / "above.txt").write_text("夜が明けた。", encoding="cp932")
    await pbp_async(
        "gm", "war", "story", "--import", "art.mlt", "--export", "out.mlt", cwd=war.folder
    )
    assert (war.folder / "out.mlt").read_bytes() == (war.folder / "art.mlt").read_bytes()
    assert (
        "\n\n夜が明けた。\n━━"
        in (await pbp_async("gm", "war", "draft", "--before", "above.txt", cwd=war.folder)).stdout
    )


async def test_a_new_campaign_is_checked_and_starts_without_a_restart(visit):
    guest = await visit()
    war, before = guest.war, (guest.war.folder / "scheduler.toml").read_bytes()
    form = {
        "name": "二つ目",
        "title": "Second",
        "rules": "domination",
        "seats": "4",
        "language": "ko",
        "posting": "paste",
    }
    status, answer = await guest.send(form, "/new", thread=str(Address(war.root, "anka", "1")))
    assert (status, "no such thread" in answer["problem"]) == (400, True)
    assert (
        (war.folder / "scheduler.toml").read_bytes(),
        (war.folder / "二つ目.toml").exists(),
    ) == (before, False)
    _, answer = await guest.send(
        form, "/new", thread=str(Address(war.root, "anka", war.new_thread()))
    )
    assert "Second" in (await guest.page("/")).text
    third = form | {"name": "third", "thread": str(Address(war.root, "anka", war.new_thread()))}
    assert "your usual trip" in (await guest.send(third, "/new", rules="free"))[1]["problem"]
    upload = aiohttp.FormData(third | {"title": "Third"})
    upload.add_field("file", (war.folder / "war.toml").read_bytes(), filename="own.toml")
    await guest.session.post(guest.link.join(URL("/new")), data=upload)
    assert "Third" in (await guest.page("/")).text
    while "4인전" not in (await guest.page(answer["go"])).text:
        await asyncio.sleep(0.05)
    assert len((await guest.page(answer["go"])).select('a[href^="sheets/"][href$=".html"]')) == 4


@pytest.mark.parametrize("data", [None, FREE, DATA], ids=["grail", "free", "domination"])
async def test_every_game_in_every_language_and_no_secret_unfolded(visit, data):
    guest = await visit(data, posting="approve")
    with guest.war.gm() as war:
        secrets = [war.row.seed, war.row.secret, war.key]
    for language in ("ja", "ko", "en"):
        page = await guest.page(f"/c/war/?lang={language}")
        assert labels("console", language)["need_draft"] in page.select_one(".need").text
        assert not any(secret in str(page) for secret in secrets)
        assert not page.select("details.party[open]")
    assert [kind for kind in Kind if f"verdict.{kind}" not in labels("gm", "en")] == []


async def test_a_seats_sheet_is_a_download(visit):
    guest = await visit(DATA)
    sheet = await guest.get("/c/war/sheets/war-seat2.html")
    assert (
        guest.war.war.player(2).join_code in await sheet.text("utf-8-sig"),
        "attachment" in sheet.headers["Content-Disposition"],
    ) == (True, True)
    assert (await guest.get("/c/war/sheets/war-seat9.html")).status == 404


async def test_each_button_has_an_id_of_its_own_so_that_focus_stays_with_its_row(visit):
    guest = await visit()
    with guest.war.gm() as war:
        pages.add(war, ["一", "二", "三"])
    guest.war.say("支援"), guest.war.say("期待", who="other")
    await until(lambda: len(guest.war.verdicts) == 2)
    ids = [each["id"] for each in (await guest.page()).select("[id]")]
    assert ({"drop-2", "rule-4-2"} <= set(ids), len(ids)) == (True, len(set(ids)))


async def test_a_setting_is_changed_in_the_file_and_takes_effect_at_once(visit):
    guest = await visit(posting="approve", accept_terms=False)
    config = guest.war.folder / "scheduler.toml"
    config.write_text("# 私のメモ\n" + config.read_text("utf-8"), encoding="utf-8")
    card = (await guest.page("/c/war/?lang=ja")).select_one("[data-need=terms]")
    assert ("「設定」" in card.text, "accept_terms" in card.text) == (True, False)

    async def change(**typed):
        fields = {f"set.{key}": value for key, value in typed.items()}
        return await guest.send(fields, "/c/war/settings")

    before = config.read_bytes()
    refusals = [await change(gm_trip="#secret"), await change(reading="feed")]
    assert [re.split("[。（]", answer["problem"])[0] for _, answer in refusals] == [
        "普段のトリップ: 掲示板で ◆ の後に表示される 8～12 文字を書いてください",
        "保存したページを自分で渡す場合、bot は投下できません",
    ]
    assert config.read_bytes() == before

    assert await change(posting="auto", accept_terms="on", **{"limits/lines": "20"}) == (200, {})
    await until(lambda: "↓1\n" in guest.war.last)
    entry = read_config(config).entry("war")
    assert (entry.posting, entry.limits) == ("auto", {"lines": 20})
    assert config.read_text("utf-8").startswith("# 私のメモ")


async def test_a_fault_is_logged_and_told_in_the_pages_language(visit, monkeypatch):
    guest = await visit()
    form = await guest.form("recall")
    monkeypatch.setattr("pbp.host.gm.call_operations.refuse_if_paused", lambda session: {}["x"])
    _, answer = await guest.send(form, "/c/war/do?lang=ko")
    assert (answer["problem"].startswith("pbp 자체의 오류"), "KeyError" in answer["problem"]) == (
        True,
        False,
    )
    assert "in recall" in (guest.war.config.state / "pbp.log").read_text("utf-8")


async def test_a_typo_in_the_settings_shows_until_it_is_mended(visit):
    guest = await visit()
    config = guest.war.folder / "scheduler.toml"
    sound = config.read_text("utf-8")

    async def card_once(shown):
        async with asyncio.timeout(30):
            while bool(card := (await guest.page()).select("[data-need=file_problem]")) != shown:
                await asyncio.sleep(0.1)
        return card

    config.write_text(sound + 'pol = "30s"\n', encoding="utf-8")
    [card] = await card_once(True)
    assert ("scheduler.toml" in card.text, "pol" in card.text) == (True, True)
    config.write_text(sound, encoding="utf-8")
    await card_once(False)


async def test_a_tie_is_broken_by_a_button_beside_each_post_that_tied(visit):
    guest = await visit(campaign(step="action"), settle={"action": "↓1-2 vote"}, tie="gm")
    posts = [guest.war.say("3", who="a"), guest.war.say("6", who="b")]
    await until(lambda: guest.war.needs == ["tied"])
    page = await guest.page()
    assert [int(each["value"]) for each in page.select("[data-need=tied] [name=number]")] == posts
    assert page.select("[data-do=count], [data-do=extend]") == []
    await guest.send(await guest.form("rule", "[data-need=tied]"), number=str(posts[1]))
    await until(lambda: guest.war.topic == "free_action")


async def test_a_past_decision_is_named_in_words(visit):
    guest = await visit(campaign(step="action"))
    guest.war.say("休息")
    await until(lambda: guest.war.topic != "action")
    rows = (await guest.page("/c/war/?lang=ja")).select(".decision .faint")
    assert f"1日目　{guest.war.war.player.name}：行動" in [row.text for row in rows]


async def test_the_same_form_acts_again_once_something_else_has_been_done(visit):
    guest, counts = await visit(posting="paste"), []
    for do in ("split", "join", "split"):
        await guest.do(do)
        counts.append(len(guest.war.drafts))
    assert counts == [2, 1, 2]


@pytest.mark.parametrize("route", ["do", "verify", "file"])
async def test_a_form_for_a_campaign_that_is_gone_is_no_fault(visit, route):
    status, answer = await (await visit()).send({"do": "pause"}, path=f"/c/gone/{route}")
    assert (status, answer) == (404, {"problem": ENGLISH.say("console.problem.no_such_page")})


async def test_a_page_that_cannot_be_shown_names_the_cause_and_the_way_back(visit):
    guest = await visit()
    (guest.war.folder / "war.toml").write_text('name = "x', "utf-8")
    shown = await guest.get("/c/war/file", headers={"Accept": "text/html"})
    page = BeautifulSoup(await shown.text(), "html.parser")
    assert ("war.toml" in page.main.text, page.select_one("a.brand")["href"]) == (True, "/")


async def test_the_preview_of_a_call_states_its_deadline_and_its_post(table):
    story = await table(FREE, posting="paste")
    for typed, shown in (
        (f"22:10まで多数決\n{LIST}", "22:10まで 多数決"),
        ("名前は？ >>105", "レス 105"),
    ):
        with story.gm() as session:
            session.store.put_scraps(after=typed)
            assert shown in drafted_calls(session)[0].text
