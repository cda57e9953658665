"""What an archive holds, what it leaves out, and how its folder is written."""

import csv
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from pbp.archive import exports
from pbp.archive.campaigns import story_of
from pbp.archive.parts import Wishes
from pbp.archive.site import build
from pbp.archive.sources import story_from
from pbp.boards.address import Address
from pbp.boards.saved import read_saved
from pbp.dice import marks
from pbp.dice.trips import trip
from pbp.errors import BadInput, Failure
from pbp.host.gm.withholding import withheld_in, withhold
from pbp.localboard.board import Submission
from pbp.post import Limits, Post
from tests.domination.test_by_post import DATA, begin, order, whose  # noqa: F401
from tests.host.calls.test_written import FREE, KEY, write
from tests.host.sync.test_next_thread import chatter
from tests.support.console import until
from tests.support.process import background, json_lines, pbp, pbp_async
from tests.support.threads import START, dat, dat_line
from tests.support.wars import QUIET, camp, campaign


def from_files(paths, out, **wishes):
    story = story_from([*map(str, paths)], out.parent, follow=0, held=(), say=print)
    return build(story, out, Wishes("en", **wishes))


def of_campaign(war, deleted=False, **wishes):
    with war.gm() as opened:
        build(story_of(opened, deleted=deleted), war.folder / "site", Wishes("en", **wishes))
    return war.folder / "site"


def page(site, name="001.html"):
    return BeautifulSoup((site / name).read_text(encoding="utf-8"), "html.parser")


def everything(site):
    files = (path for path in site.rglob("*") if path.is_file() and "static" not in path.parts)
    return "".join(map(text_of, files))


def text_of(path):
    if path.suffix != ".epub":
        return path.read_bytes().decode("cp932" if path.suffix == ".dat" else "utf-8")
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(n).decode() for n in book.namelist() if n.endswith(".xhtml"))


def digest(site):
    return [int(post["id"][1:]) for post in page(site).select(".post:not(.aside)")]


def assert_no_link_is_broken(site):
    pages = {path.name: page(site, path.name) for path in site.glob("*.html")}
    for name, each in pages.items():
        for target in (tag.get("href") or tag["src"] for tag in each.select("[href], [src]")):
            path, _, fragment = target.partition("#")
            assert "://" in path or (site / (path or name)).is_file(), target
            assert not fragment or pages[path or name].find(id=fragment), target


@pytest.fixture
def thread(tmp_path):
    posts = [
        ("GM", "始めます"),
        ("a", "期待"),
        ("GM", "1.森\n2.海\n↓1～3 多数決"),
        ("a", "2"),
        ("b", "1"),
        ("c", "海"),
        ("d", "質問です"),
        ("GM", ">>7 どうぞ\n名前は？ ↓2"),
        ("a", "ksk"),
        ("b", "太郎"),
    ]
    (path := tmp_path / "1700000000.dat").write_bytes(
        dat([dat_line(body, who) for who, body in posts], 1)
    )
    return path


def test_the_digest_of_a_thread_that_pbp_never_ran(thread, tmp_path):
    from_files([thread], site := tmp_path / "site")
    assert digest(site) == [1, 3, 6, 7, 8, 10]
    assert [
        page(site).select_one(f"#p{n} {part} a").text
        for n, part in ((3, ".decided"), (7, ".replies"))
    ] == [">>6", ">>8"]
    assert page(site).select_one("#p2 a.id")["href"] == "#p4"
    assert (site / "export/001.dat").read_bytes() == thread.read_bytes()
    assert [
        json.loads(line) for line in (site / "export/001.jsonl").read_text("utf-8").splitlines()
    ] == json_lines(pbp("read", thread, "--json"))
    assert_no_link_is_broken(site)


def test_threads_join_in_the_order_in_which_they_began(thread, tmp_path):
    (earlier := tmp_path / "z.dat").write_bytes(
        dat([dat_line("前編", "GM", START.replace(year=2026))], 1)
    )
    from_files([thread, earlier], site := tmp_path / "site")
    assert ("前編" in page(site).text, page(site).select_one("[rel=next]")["href"]) == (
        True,
        "002.html",
    )


def test_the_real_files_that_are_threads(reference, tmp_path):
    for name in (
        "5ch_2023_small.dat",
        "5ch_readcgi_2024_article.html",
        "shitaraba_rawmode_deletions.txt",
    ):
        source = reference / "captures/files" / name
        from_files([source], site := tmp_path / name)
        posts = [post for post in read_saved(source).posts if not post.deleted]
        assert [body.text for body in page(site).select(".post .body")] == [
            post.body for post in posts
        ]
        assert source.read_bytes() in [path.read_bytes() for path in (site / "export").iterdir()]
        assert_no_link_is_broken(site)
    refused = pbp(
        "archive", reference / "captures/files/5ch_confirm_2025.html", "--out", tmp_path / "no"
    )
    assert (refused.returncode, (tmp_path / "no").exists()) == (2, False)


async def test_it_follows_links_to_earlier_parts_up_to_a_number(table):
    war = await table(posting="paste")
    url, other = (
        war.status.thread,
        war.board.start_thread("今日の晩ごはん", Submission("x", "", "", "何")),
    )
    for part in (2, 3):
        first = f"前スレ\n{url[1:]}\n\n\n\n雑談 {Address(war.root, 'anka', other)}\nhttp://example.test/test/read.cgi/anka/1/"
        url = str(
            Address(
                war.root,
                "anka",
                war.board.start_thread(f"test {part}", Submission("x", "", "", first)),
            )
        )
    for follow, titles in ((1, ["test 2", "test 3"]), (20, ["test", "test 2", "test 3"])):
        result = await pbp_async(
            "archive", url, "--out", site := war.folder / f"site{follow}", "--follow", follow
        )
        assert [link.text for link in page(site, "index.html").select(".rows div > a")] == titles
        assert ("raise --follow" in result.stderr) is (follow == 1)


async def test_a_running_campaign_spoils_nothing(table):
    war = await table(campaign(camp("A"), camp("B"), camp("C")))
    await war.roll(QUIET)
    await war.restart(posting="approve")
    await war.roll(10, "1 B {}")
    text = everything(of_campaign(war))
    with war.gm() as opened:
        unseen = [opened.row.seed, opened.row.secret, opened.key, "B-servant", "C-servant"]
        unseen += [mark.key for row in opened.store.unsent() for mark in marks.reveals(row.text)]
    assert ("A-servant" in text, len(unseen), [each for each in unseen if each in text]) == (
        True,
        6,
        [],
    )


async def test_a_finished_war_has_its_contents_sheets_chart_and_rolls(tmp_path):
    assert (await pbp_async("demo", "--headless", "--seed", 1, "--state", tmp_path)).returncode == 0
    await pbp_async("archive", "demo", "--out", "site", cwd=tmp_path)
    site, [source] = tmp_path / "site", (tmp_path / "threads").iterdir()
    index, thread = page(site, "index.html"), page(site)
    for link in index.select(".rows a.lead, .rows p > a[href*='#']"):
        assert "".join(link.text.split()) in "".join(
            thread.find(id=link["href"].split("#")[1]).text.replace("━", "").split()
        )
    assert (
        len(index.select(".rows p > a[href*='#']"))
        == source.read_bytes().decode("cp932").count("・戦闘 ━━")
        > 0
    )
    assert (len(index.select(".series")), "ランサー" in index.select_one(".sheet").text) == (
        7,
        True,
    )
    rolls = json_lines(await pbp_async("verify", source, "--json"))
    with (site / "export/rolls.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["key"], int(row["value"])) for row in csv.DictReader(file)] == [
            (r["key"], r["value"]) for r in rolls
        ]
    assert {roll["answer"] for roll in rolls} < set(digest(site))
    assert (site / "export/001.dat").read_bytes() == source.read_bytes()
    assert_no_link_is_broken(site)
    found = json_lines(await pbp_async("search", "ｖｓ", "戦闘", "--json", cwd=tmp_path))
    assert [each["number"] for each in found] == [
        p.number for p in read_saved(source).posts if "ＶＳ" in p.body
    ]
    assert rolls[0]["key"] not in (site / "search/001.js").read_text(encoding="utf-8")


async def test_a_roll_across_threads_links_into_both(table):
    war = await table(limits=Limits(posts=30, interval=0))
    chatter(war, 26)
    await war.roll(QUIET)
    links = page(of_campaign(war), "rolls.html").select(".links a")
    assert [link["href"] for link in links] == ["001.html#p2", "001.html#p27", "002.html#p2"]


async def test_a_game_of_domination_keeps_its_servants_until_it_ends(begin):  # noqa: F811
    game = await begin()
    servants = [game.war.campaign.pack.servants[p.servant].name.en for p in game.war.players]
    (site := of_campaign(game)).joinpath("player.html").unlink()  # it has the whole pack
    assert not any(name in everything(site) for name in servants)
    while game.status.state != "finished":
        order(game, whose(game), "Miyama" if game.topic == "outpost" else "default")
        await game.tick()
    index = page(of_campaign(game), "index.html")
    assert [link.text for link in index.select("a.lead")] == ["Round 1", "Round 2"]
    assert (all(name in index.text for name in servants), index.text.count("Battle in Miyama")) == (
        True,
        2,
    )


async def test_deleted_and_withheld_posts_are_left_out(table):
    war = await table()
    for body in ("荒らしです", "住所です", "支援です"):
        await war.answer(body, who=body)
    await war.do(withhold, 4)
    war.delete(3, shifting=True)
    await war.tick()
    assert [word in everything(of_campaign(war)) for word in ("荒らし", "住所", "支援")] == [
        False,
        False,
        True,
    ]
    assert [word in everything(of_campaign(war, deleted=True)) for word in ("荒らし", "住所")] == [
        True,
        False,
    ]
    await war.do(withhold, 3, undo=True)
    assert "住所" in everything(of_campaign(war))
    assert "荒らし" not in everything(of_campaign(war, deleted=True, withhold=[(1, 3)]))


async def test_the_gm_is_told_where_a_withheld_post_is_quoted(table):
    thread = await table(FREE, gm_trip=trip(KEY))
    write(thread, "主人公の名前は？ ↓1")
    name = await thread.answer("山田")
    await thread.answer("山田って誰", who="other")
    await thread.do(withhold, name)
    assert f"レス {name + 1} に引用" in thread.alerts


def test_a_rebuild_writes_only_what_changed_and_keeps_the_gms_files(thread, tmp_path):
    (later := tmp_path / "later.dat").write_bytes(
        dat([dat_line("続き", "GM", START.replace(year=2028))], 1)
    )
    from_files([thread, later], site := tmp_path / "site")
    (site / "CNAME").write_text("mine")
    assert from_files([thread, later], site).changed == []
    later.write_bytes(later.read_bytes() * 2)
    changed = from_files([thread, later], site).changed
    assert sorted(name for name in changed if "002" not in name) == ["book.epub", "index.html"]
    from_files([thread], site, fresh=True)
    assert [(site / name).exists() for name in ("002.html", "CNAME")] == [False, True]


def test_an_interrupted_rebuild_leaves_the_old_site_whole(thread, tmp_path):
    from_files([thread], site := tmp_path / "site")
    before = everything(site)
    thread.write_bytes(thread.read_bytes() * 2)

    def interrupt(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(
            story_from([str(thread)], tmp_path, follow=0, held=(), say=print),
            site,
            Wishes("en"),
            interrupt,
        )
    assert everything(site) == before


def test_a_folder_that_it_did_not_make_is_refused(thread, tmp_path):
    with pytest.raises(BadInput, match="did not make"):
        from_files([thread], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [thread.name]


async def test_run_keeps_the_archive_current(table):
    war = await table(archive="site", archive_every="100ms", poll="50ms")
    await war.stop()
    war.runner, first = None, war.folder / "site/001.html"

    def has_the_late_post():
        with suppress(PermissionError):  # Windows, while the page is being replaced
            return "あとから来た" in first.read_text(encoding="utf-8")

    async with background("run", cwd=war.folder):
        await until(first.exists)
        war.say("あとから来た")
        await until(has_the_late_post)
    assert "あとから来た" in everything(first.parent)


def test_exports_keep_text_as_text():
    assert (
        exports.spreadsheet(["a"], [["=1+1", " @x", "-2", -2, "ok"]]).decode("utf-8-sig")
        == "a\r\n'=1+1,' @x,'-2,-2,ok\r\n"
    )
    assert (
        exports.markdown("<b>", [Post(1, "```\n# x", "[n](u)")])
        == "# \\<b\\>\n\n## 1 \\[n\\]\\(u\\)\n\n````\n```\n# x\n````\n"
    )


def test_a_wildcard_names_threads_and_then_a_withheld_post_needs_its_thread(thread, tmp_path):
    (tmp_path / "next.dat").write_bytes(dat([dat_line("続き", "GM")], 1))
    refused = pbp("archive", tmp_path / "*.dat", "--out", tmp_path / "site", "--withhold", "3")
    assert (refused.returncode, "as in 2:3" in refused.stderr) == (2, True)


def test_a_file_that_is_open_elsewhere_holds_up_no_other(thread, tmp_path, monkeypatch):
    from_files([thread], site := tmp_path / "site")
    replace = Path.replace

    def as_on_windows(source, target):
        if source.suffix == ".md":
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(Failure, match=r"001\.md is in use"):
        from_files([thread], site, withhold=[(1, 10)])
    assert ["太郎" in text_of(site / name) for name in ("001.html", "export/001.md")] == [
        False,
        True,
    ]
    monkeypatch.undo()
    from_files([thread], site)
    assert "太郎" not in everything(site)


async def test_withholding_a_post_spares_another_of_the_same_second(table):
    war = await table(posting="paste")
    lines = [f"名無し<><>2027/01/01(金) 21:00:00<> {body} <>\n" for body in ("荒らし", "無関係")]
    war.dat.write_bytes(war.dat.read_bytes() + "".join(lines).encode("cp932"))
    await war.tick()
    for undo, hidden in ((False, ["荒らし"]), (True, [])):
        await war.do(withhold, 2, undo=undo)
        with war.gm() as session:
            found = withheld_in(session, session.thread, session.store.posts(session.thread))
        assert [post.body for post in found] == hidden
