"""A thread's link, as people copy it."""

import pytest

from pbp.boards.address import Address, addresses_in, is_a_link
from pbp.errors import BadInput
from pbp.host.settings.config import read_config
from pbp.host.settings.editing import propose
from tests.support.process import json_lines, pbp_async

SS = "https://ex14.vip2ch.com/test/read.cgi/news4ssnip/1700000000/"
FIVE = "https://egg.5ch.io/test/read.cgi/anka/1700000000/"
SHITARABA = "https://jbbs.shitaraba.net/bbs/read.cgi/otaku/15956/1700000000/"
ANIMANCH = "https://bbs.animanch.com/board/4242/"


@pytest.mark.parametrize(
    ("copied", "url", "dialect"),
    [
        (SS[1:], SS, "2ch"),
        (SS[2:], SS, "2ch"),
        (SS[8:], SS, "2ch"),
        ("ttp" + SS[5:], "http" + SS[5:], "2ch"),
        (f"【安価】勇者「魔王を倒す」 Part3\r\n{SS}l50\r\n", SS, "2ch"),
        (f"Fate/stay night Vol.2\n{SS[8:]}", SS, "2ch"),
        (f"【安価】冬 その3{SS}", SS, "2ch"),
        (f"前スレ（{SS[:-1]}）です", SS, "2ch"),
        (f"<{SS}>", SS, "2ch"),
        (f"{SS}\n{SS}101-200", SS, "2ch"),
        ("".join(chr(ord(c) + 0xFEE0) for c in SS), SS, "2ch"),
        (SS.replace("read.cgi", "read.html"), SS, "2ch"),
        (SS.replace("read.cgi", "mread.cgi") + "l20", SS, "2ch"),
        ("https://itest.5ch.io/egg/test/read.cgi/anka/1700000000", FIVE, "5ch"),
        ("itest.5ch.net/egg/test/read.cgi/anka/1700000000/l50?v=pc", FIVE, "5ch"),
        ("http://egg.2ch.net/test/read.cgi/anka/1700000000/", FIVE, "5ch"),
        ("ttps://egg.5ch.net/test/read.cgi/anka/1700000000/#5", FIVE, "5ch"),
        ("http://jbbs.livedoor.jp/bbs/read.cgi/otaku/15956/1700000000/l50", SHITARABA, "shitaraba"),
        ("jbbs.shitaraba.net/bbs/lite/read.cgi/otaku/15956/1700000000/", SHITARABA, "shitaraba"),
        (ANIMANCH + "98", ANIMANCH, "animanch"),
        (ANIMANCH + "#res98", ANIMANCH, "animanch"),
        (ANIMANCH[8:] + "?res=98", ANIMANCH, "animanch"),
        ("hayabusa.open2ch.net/test/read.cgi/a/1/l10", "https://hayabusa.open2ch.net/test/read.cgi/a/1/", "open2ch"),
        ("[앵커] 성배전쟁\nbbs.tunaground.net/trace/anchor/77/recent", "https://bbs.tunaground.net/trace/anchor/77", "chamchi"),
        ("127.0.0.1:8787/test/read.cgi/anka/1/", "http://127.0.0.1:8787/test/read.cgi/anka/1/", "2ch"),
        ("http://myboard/掲示板/test/read.cgi/a/1/", "http://myboard/掲示板/test/read.cgi/a/1/", "2ch"),
    ],
)  # fmt: skip
def test_a_copied_link_is_read_into_its_present_form(copied, url, dialect):
    address = Address.parse(copied)
    assert (str(address), address.dialect) == (url, dialect)


@pytest.mark.parametrize(
    ("copied", "cause"),
    [
        (f"{SS}\n{FIVE}", "links to 2 threads"),
        ("https://itest.5ch.io/test/read.cgi/anka/1700000000", "does not name the thread's server"),
        ("https://example.test/board/4242/", "not the URL of a thread"),
        ("ex14.vip2ch.com/news4ssnip/", "not the URL of a thread"),
    ],
)
def test_a_link_that_names_no_one_thread_is_refused(copied, cause):
    with pytest.raises(BadInput, match=cause):
        Address.parse(copied)


def test_a_list_of_earlier_threads_is_read_with_its_titles():
    text = f"その1\n{SS[1:]}\nその2 {FIVE[8:]}\nwiki https://example.test/wiki/"
    assert [*map(str, addresses_in(text))] == [SS, FIVE]


def test_a_file_is_no_link_even_where_its_folders_look_like_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "egg.5ch.io/anka/dat/1700000000.dat"
    assert is_a_link(name)
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).touch()
    assert not is_a_link(name)


def test_a_new_campaign_stores_the_present_form(tmp_path):
    path = tmp_path / "scheduler.toml"
    copied = "冬の戦争\nttp://jbbs.livedoor.jp/bbs/read.cgi/otaku/15956/1700000000/l50"
    propose(path, "war", "grail", copied).save("")
    assert f'thread = "{SHITARABA}"\n' in read_config(path).text


async def test_a_command_reads_a_copied_link(table):
    war = await table()
    copied = "title\n" + war.status.thread.removeprefix("http://")
    assert json_lines(await pbp_async("read", copied, "--json"))[0]["body"] == "first post"
