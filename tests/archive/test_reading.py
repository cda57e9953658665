"""How a site reads: art, links, the author, the search index and the book."""

import shutil
import subprocess
import zipfile
from datetime import timedelta

import pytest

from pbp.archive.parts import names_in
from pbp.art import art_lines, without_art
from pbp.render.references import references_in
from tests.archive.test_archive import assert_no_link_is_broken, from_files, of_campaign, page
from tests.archive.test_keeping import said
from tests.support.threads import START
from tests.support.wars import QUIET

FIGURE = "　　　 ＿＿＿_\n　　／⌒　　⌒＼　　　今日から冒険に出るお！\n　／（ ●） 　（●）＼　　……剣は、どこだお？\n　|　　（__人__）　　 |"
PROSE = "　長い冬が終わり、村はずれの水車小屋にもようやく雪解けの水が流れこむようになった。"
STORY = PROSE * 3


@pytest.mark.parametrize(
    "art",
    [
        FIGURE,
        "┌──┬──┐\n│書庫│食堂│\n└──┴──┘",
        "┏━━━━━━━━┓\n┃やる夫は見習いだ┃\n┗━━━━━━━━┛",
        "■■■■■\n■＠□宝■\n■■■■■",
        "山山森川平\n山城平橋平\n海海浜川浜",
        "　　　　☆\n　　　／　＼\n　　／　○　＼",
        "　　　　弓　　弓\n　　槍　　将　　槍",
        "+----+----+\n| HP | 18 |\n+----+----+",
    ],
)
def test_art_is_told_from_the_prose_round_it(art):
    lines = [PROSE, *art.split("\n"), PROSE]
    assert art_lines(lines) == [False, *[True] * (len(lines) - 2), False]


@pytest.mark.parametrize(
    "prose",
    [
        f"{PROSE}\n\n━━━━━━━━━━\n\n{PROSE}",
        "１．港の酒場で聞き込みをする\n２．宿に戻る\n３．釣り\n↓1～3",
        "「…………そう、なんだ」\n………………\n彼女は黙った(´；ω；`)",
        "━━ 1日目・戦闘 ━━　騎陣営 ＶＳ 剣陣営\n騎陣営　メイン：ライダー　Lv65\n　　サブ：天羽　Lv20\n　　戦力：平均Lv42",
        "【筋】55 対 40　優位　／　【耐】48 対 48　引分\n基本 50％　合計戦力 ±0　→　勝率 55％",
        "　마을의 시계방은 오후에야 문을 열었다.\n　주인은 말수가 적었다.",
    ],
)
def test_prose_is_no_art(prose):
    assert not any(art_lines(prose.split("\n")))


def test_speech_beside_art_keeps_its_punctuation():
    assert without_art(FIGURE) == "今日から冒険に出るお！\n……剣は、どこだお？"


@pytest.mark.parametrize(
    ("text", "references"),
    [
        (">>3-5 と ＞＞７，９", [(0, (3, 4, 5)), (0, (7, 9))]),
        (">>3、2番で", [(0, (3,))]),
        ("前スレ>>81 >>82\n>>5", [(1, (81,)), (1, (82,)), (0, (5,))]),
        ("前スレの>>81、前々スレ≫2", [(1, (81,)), (2, (2,))]),
        ("前スレ81 を採用。前スレ3回目", [(1, (81,))]),
        ("이전 스레드 81번, No. 7 of the last thread", [(1, (81,)), (1, (7,))]),
        ("その2の>>81 と 避難所>>4", [("?", (81,)), ("?", (4,))]),
        ("anchor>123>5", [("123", (5,))]),
        ("[roll >>2 >>27 - key=k thread=1700000000 next=n]", [("1700000000", (2,)), ("1700000000", (27,))]),
    ],
)  # fmt: skip
def test_a_reference_knows_its_thread(text, references):
    assert [(each.thread, each.posts) for each in references_in(text)] == references


def thread(folder, number, posts):
    """Each post is a name with any trip, an ID and a body. A new ID's post is a day later."""
    lines, at = [], START + timedelta(days=10 * number)
    for name, poster, body in posts:
        at += timedelta(days=poster.endswith("+"), minutes=1)
        name = name.replace("◆", " </b>◆") + " <b>" * ("◆" in name)
        stored = body.replace("<", "&lt;").replace(">", "&gt;").replace("\n", "<br>")
        heading = f"{at:%Y/%m/%d}(金) {at:%H:%M:%S} ID:{poster.rstrip('+')}"
        lines.append(
            f"{name or '名無し'}<><>{heading}<>{stored}<>{f'冒険 {number}' * (not lines)}\n"
        )
    (path := folder / f"170000000{number}.dat").write_bytes("".join(lines).encode("cp932"))
    return path


GM, READER = "作者◆jZk8zfYo4m4X", "常連◆d2uO8BR0kk"
URL = "https://example.test/test/read.cgi/anka/170000000{}/"


def by_the_gm(site, name):
    return [int(post["id"][1:]) for post in page(site, name).select(".post.gm")]


def test_links_lead_into_the_right_thread(tmp_path):
    first = thread(tmp_path, 1, [(GM, "g", "一"), ("", "a", "前の二"), ("", "b", "前の三")])
    words = f'前スレ>>2 >>1-2\n{URL.format(1)[1:]}3 {URL.format(1)} {URL.format(8)} https://example.test/a?b=1&c="x'
    second = thread(tmp_path, 2, [(GM, "g", "続き"), ("", "a", "今の二"), ("", "b", words)])
    from_files([first, second], site := tmp_path / "site")
    shown = page(site, "002.html")
    assert [link["href"] for link in shown.select("#p3 .body a")] == [
        *("001.html#p2", "001.html#p1", "001.html#p3", "001.html"),
        *(URL.format(8), "https://example.test/a?b=1&c="),
    ]
    assert shown.select(".replies") == []
    assert_no_link_is_broken(site)


def test_the_thread_before_is_not_linked_where_it_is_missing(tmp_path):
    first = thread(tmp_path, 1, [(GM, "g", "一"), ("", "a", "二")])
    third = thread(tmp_path, 3, [(GM, "g", f"前スレ\n{URL.format(2)}"), ("", "a", "前スレ>>2")])
    from_files([first, third], site := tmp_path / "site")
    assert page(site, "002.html").select("#p2 .body a") == []


def test_a_reader_who_starts_a_thread_is_not_its_author(tmp_path):
    first = thread(tmp_path, 1, [(GM, "g", "始まり"), ("", "a", "期待"), (GM, "g", "旅に出た")])
    posts = [(READER, "r", STORY), (READER, "r", STORY), ("", "a", "乙"), (GM, "h", "完"), ("", "h", "後書き"), (READER, "r", "乙")]  # fmt: skip
    built = from_files([first, thread(tmp_path, 3, posts)], site := tmp_path / "site")
    assert by_the_gm(site, "002.html") == [4, 5]
    assert "Taken for the author, with their posts: ◆jZk8zfYo4m4X (4)." in said(built)


@pytest.mark.parametrize("name", ["", "1"])
def test_an_author_with_no_trip_is_followed_across_ids_and_threads(tmp_path, name):
    chat = [("", "a", "乙"), ("", "b", "期待")]
    first = [(name, "g", STORY), *chat, (name, "g", STORY), (name, "h+", STORY), *chat]
    second = [("", "r", "立てた"), *chat, (name, "i", STORY), *chat, (name, "i", STORY)]
    from_files([thread(tmp_path, 1, first), thread(tmp_path, 2, second)], site := tmp_path / "site")
    assert [by_the_gm(site, page) for page in ("001.html", "002.html")] == [[1, 4, 5], [4, 7]]


def test_the_gm_names_trips_and_ids_and_the_folder_remembers(tmp_path):
    posts = [(READER, "r", STORY), ("", "abc1", "甲"), (GM, "g", "乙"), ("", "def2", "丙"), ("", "x", "丁")]  # fmt: skip
    source, site = thread(tmp_path, 1, posts), tmp_path / "site"
    from_files([source], site, authors=names_in(f"{GM} ID:abc1、def2"))
    assert "with 3 posts" in said(from_files([source], site))
    assert by_the_gm(site, "001.html") == [2, 3, 4]


async def test_a_result_links_to_its_roll_which_says_what_it_was_for(table):
    war = await table()
    await war.roll(QUIET)
    site = of_campaign(war)
    link = page(site).select_one(".post a.roll")
    row = page(site, "rolls.html").find(id=link["href"].partition("#")[2])
    assert "イベント" in link.text and f"{QUIET:02}" in link.text and "イベント" in row.text


def test_the_book_is_the_digest_and_passes_epubcheck(tmp_path):
    odd = ">>1 >>2 <b>&#65535;&#128512; http://example.test/%zz|"
    posts = [
        (GM, "g", f"{PROSE}\n{FIGURE}"),
        ("", "a", "雑談"),
        ("", "b", "別の雑談"),
        (GM, "g", odd),
    ]
    from_files([thread(tmp_path, n, posts) for n in (1, 2)], site := tmp_path / "site")
    with zipfile.ZipFile(site / "book.epub") as book:
        chapter = book.read("book/002.xhtml").decode()
        assert ("冒険に出るお" in chapter, "別の雑談" in chapter) == (True, False)
        assert book.read("book/monapo.ttf") == (site / "static/monapo.ttf").read_bytes()
    if not (epubcheck := shutil.which("epubcheck")):
        pytest.skip("epubcheck is not installed")
    command = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-jar",
        epubcheck,
        "--failonwarnings",
        site / "book.epub",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
