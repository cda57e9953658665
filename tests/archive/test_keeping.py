"""A folder only grows, and what is withheld from it stays withheld."""

import random
import shutil
from datetime import timedelta

import pytest

from pbp.boards.address import Address
from pbp.dice.trips import trip
from pbp.errors import BadInput
from pbp.host.gm.withholding import withhold
from pbp.localboard.board import Submission
from pbp.messages import ENGLISH
from tests.archive.test_archive import (
    assert_no_link_is_broken,
    everything,
    from_files,
    of_campaign,
    page,
)
from tests.host.calls.test_written import FREE, KEY, write
from tests.support.process import ROOT, pbp, pbp_async
from tests.support.threads import START, dat, dat_line, without_post

STORED = ROOT / "tests/stored/version-1"


def part(folder, number, bodies=None, name=None):
    """Write part `number` of a story, which began that many days after the start."""
    bodies = bodies or [f"第{number}部の{n}番" for n in range(1, 10)]
    at = START + timedelta(days=number)
    lines = [
        dat_line(body, "ab"[n % 2], at + timedelta(minutes=n)) for n, body in enumerate(bodies)
    ]
    (path := folder / (name or f"17000000{number:02}.dat")).write_bytes(dat(lines, 1))
    return path


def said(built):
    return "\n".join(map(ENGLISH.say, built.remarks))


def in_reading_order(site):
    return [link["href"] for link in page(site, "index.html").select(".rows div > a")]


@pytest.mark.parametrize("seed", range(4))
def test_threads_come_and_go_and_no_page_is_lost_or_renamed(tmp_path, seed):
    chance, site, pages, seen = random.Random(seed), tmp_path / "site", {}, set()
    for _ in range(7):
        given = []
        for number in chance.choices(range(1, 7), k=chance.randint(1, 3)):
            length = chance.randint(3, 9)
            bodies = [f"第{number}部の{n}番" for n in range(1, length + 1)]
            name = chance.choice([None, f"copy{len(given)}.dat"])
            given.append(part(tmp_path, number, bodies, name))
            seen.add(number)
        from_files(given, site)
        for path in {*given}:
            path.unlink()
        found = {}
        for name in in_reading_order(site):
            bodies = [body.text for body in page(site, name).select(".post .body")]
            found[int(bodies[0][1])] = name, bodies
        assert [*found] == sorted(seen) and len(found) == len([*site.glob("0*.html")])
        for number, (name, bodies) in found.items():
            was_named, had = pages.get(number, (name, []))
            assert (name, bodies[: len(had)]) == (was_named, had)
            assert (site / "export" / name).with_suffix(".dat").read_bytes().count(b"\n") == len(
                bodies
            )
        pages = found
    assert_no_link_is_broken(site)


def test_an_earlier_part_takes_a_new_name_and_the_first_place(tmp_path):
    from_files([part(tmp_path, 2)], site := tmp_path / "site")
    built = from_files([part(tmp_path, 1)], site)
    assert in_reading_order(site) == ["002.html", "001.html"]
    assert page(site, "002.html").select_one("[rel=next]")["href"] == "001.html"
    assert "Kept as the folder had them (1): 001.html" in said(built)


async def test_a_thread_that_its_board_has_dropped_is_kept(table):
    war = await table(posting="paste")
    first = war.status.thread
    key = war.board.start_thread("test 2", Submission("x", "", "", f"前スレ\n{first}"))
    second, site = str(Address(war.root, "anka", key)), war.folder / "site"
    await pbp_async("archive", second, war.dat, "--out", site)
    before = (site / "export/001.dat").read_bytes()
    war.dat.unlink()
    done = await pbp_async("archive", first, second, "--out", site)
    assert (done.returncode, done.stderr, in_reading_order(site)) == (
        0,
        "",
        ["001.html", "002.html"],
    )
    assert (site / "export/001.dat").read_bytes() == before
    assert page(site, "002.html").select_one(".body a")["href"] == "001.html"


def test_threads_that_only_begin_alike_are_kept_apart(tmp_path):
    paths = [part(tmp_path, 1, ["テンプレ", f"話{n}", f"続き{n}"], f"{n}.dat") for n in "ab"]
    assert from_files(paths, tmp_path / "site").threads == 2


def test_a_page_of_the_last_posts_adds_to_the_thread(tmp_path):
    from_files([part(tmp_path, 1)], site := tmp_path / "site")
    at = START + timedelta(days=1)
    text = "".join(
        f"{n} ：名無し：{at + timedelta(minutes=n - 1):%Y/%m/%d(土) %H:%M:%S}\n第1部の{n}番\n\n"
        for n in range(7, 13)
    )
    (last := tmp_path / "last.txt").write_text(text, "utf-8")
    assert from_files([last], site).threads == 1
    assert len(page(site).select(".post")) == 12


SECRET = [
    "始めます",
    "名前は？",
    "住所は冬木市深山町",
    "乙",
    ">住所は冬木市深山町\n消して",
    ">>3 「冬木市」は駄目",
    "続き",
]


def test_a_withheld_post_stays_withheld_even_when_its_number_shifts(tmp_path):
    source, site = part(tmp_path, 1, SECRET[:4]), tmp_path / "site"
    from_files([source], site, withhold=[(None, 3)])
    assert "Withheld: 1:3" in said(from_files([part(tmp_path, 2)], site))
    source.write_bytes(without_post(source.read_bytes(), 2, "0ch+"))
    assert "Withheld: 1:2" in said(from_files([source], site))
    assert ("冬木" in everything(site), "乙" in page(site).text) == (False, True)
    from_files([source], site, allow=[(1, 2)])
    assert "冬木" in page(site).text


def test_a_post_is_withheld_from_a_thread_that_only_the_folder_has(tmp_path):
    from_files(
        [part(tmp_path, 1, SECRET), part(tmp_path, 2, ["前スレ>>3 を見よ"])],
        site := tmp_path / "site",
    )
    assert "冬木" in (site / "002.html").read_text("utf-8")
    built = from_files([], site, withhold=[(1, 3)], quotes=True)
    assert ("冬木" in everything(site), "Withheld: 1:3, 1:5, 1:6" in said(built)) == (False, True)
    with pytest.raises(BadInput, match="keeps no text of 1:3"):
        from_files([], site, allow=[(1, 3)])


def test_a_later_quotation_is_withheld_too_also_in_the_next_thread(tmp_path):
    from_files(
        [part(tmp_path, 1, SECRET[:4])], site := tmp_path / "site", withhold=[(1, 3)], quotes=True
    )
    sources = [part(tmp_path, 1, SECRET), part(tmp_path, 2, ["二", "結果：住所は冬木市深山町"])]
    assert "Withheld: 1:3, 1:5, 1:6, 2:2" in said(from_files(sources, site))
    assert ("冬木" in everything(site), "続き" in page(site).text) == (False, True)


@pytest.mark.parametrize(
    ("wishes", "cause"),
    [
        ({"withhold": [(1, 10)]}, "thread 1 has no post 10"),
        ({"withhold": [(3, 1)]}, "there is no thread 3"),
        ({"allow": [(1, 2)]}, "does not withhold 1:2"),
    ],
)
def test_an_order_that_names_nothing_changes_nothing(tmp_path, wishes, cause):
    from_files([part(tmp_path, 1)], site := tmp_path / "site")
    before = everything(site)
    with pytest.raises(BadInput, match=cause):
        from_files([part(tmp_path, 2)], site, **wishes)
    assert everything(site) == before


def test_a_fresh_start_says_what_it_no_longer_withholds(tmp_path):
    source, site = part(tmp_path, 1, SECRET), tmp_path / "site"
    assert (
        "Withheld: 1:3" in pbp("archive", source, "--out", site, "--withhold", "001.html#p3").stdout
    )
    assert "were withheld: 1:3" in pbp("archive", source, "--out", site, "--fresh").stdout


async def test_a_campaign_withholds_quotations_as_they_come(table):
    story = await table(FREE, gm_trip=trip(KEY))
    write(story, "主人公の名前は？ ↓1")
    name = await story.answer("山田権左衛門")
    await story.do(withhold, name, with_quotes=True)
    await story.answer("山田権左衛門って誰", who="other")
    assert "山田" not in everything(of_campaign(story))


def test_a_folder_of_release_0_1_0_keeps_its_names_and_what_it_left_out(tmp_path):
    site, source = (
        shutil.copytree(STORED / "archive", tmp_path / "site"),
        STORED / "finished/free.dat",
    )
    # Post 4 is taken out as that release's --withhold did it.
    html = (site / "001.html").read_text("utf-8").split("<article")
    (site / "001.html").write_text("<article".join([*html[:4], *html[5:]]), "utf-8")
    lines = (site / "export/001.jsonl").read_bytes().splitlines(keepends=True)
    (site / "export/001.jsonl").write_bytes(b"".join([*lines[:3], *lines[4:]]))
    (site / "export/001.dat").unlink()
    earlier = part(tmp_path, -400, ["前編"], "earlier.dat")
    from_files([earlier], site)
    assert (in_reading_order(site), len(page(site).select(".post"))) == (
        ["002.html", "001.html"],
        19,
    )
    assert "Withheld: 1:4" in said(from_files([source], site))
    assert page(site).find(id="p4") is None


def test_a_lost_file_is_written_again_or_named(tmp_path):
    from_files([source := part(tmp_path, 1)], site := tmp_path / "site")
    before = everything(site)
    for name in ("001.html", "book.epub", "export/001.md", ".pbp-threads.json"):
        (site / name).unlink()
        from_files([], site)
        assert (site / name).exists()
    (site / "export/001.jsonl").unlink()
    with pytest.raises(BadInput, match=r"001\.jsonl is missing or damaged"):
        from_files([], site)
    from_files([source], site)
    assert sorted(everything(site)) == sorted(before)


def test_a_rebuild_draws_only_the_pages_that_change(tmp_path, monkeypatch):
    from pbp.archive import site as building

    sources, drawn = [part(tmp_path, number) for number in (1, 2, 3)], []
    from_files(sources, tmp_path / "site")
    draw = building.draw
    monkeypatch.setattr(building, "draw", lambda task: drawn.append(task.held.page) or draw(task))
    from_files(sources, tmp_path / "site")
    from_files([*sources, part(tmp_path, 4)], tmp_path / "site")
    assert drawn == [3, 4]
    assert "第1部の1番" in everything(tmp_path / "site").partition("<?xml")[2]


def test_many_threads_are_built_by_several_processes_alike(tmp_path, monkeypatch):
    sources = [part(tmp_path, number) for number in range(1, 10)]
    for cores in (1, 2):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        from_files(sources, tmp_path / f"site{cores}", withhold=[(4, 2)])
    one, two = (
        {p.name: p.read_bytes() for p in (tmp_path / f"site{n}").rglob("*.*")} for n in (1, 2)
    )
    assert one == two


def test_quotations_that_cannot_be_sought_are_not_passed_in_silence(tmp_path):
    site, first = tmp_path / "site", part(tmp_path, 1, SECRET[:4])
    from_files([first, part(tmp_path, 2)], site, withhold=[(1, 3)], quotes=True)
    third = part(tmp_path, 3, ["三", "住所は冬木市深山町"])
    with pytest.raises(BadInput, match="keeps no text of 1:3"):
        from_files([third], site, withhold=[(1, 3)], quotes=True)
    assert "not searched for quotations of 1:3" in said(from_files([third], site))
    assert "Withheld: 1:3, 3:2" in said(from_files([first], site))


def test_withholding_names_the_quotations_that_stay(tmp_path):
    from_files([part(tmp_path, 1, SECRET)], site := tmp_path / "site")
    assert "posts 5, 6 quote it" in pbp("archive", "--out", site, "--withhold", "3").stdout


def test_an_older_copy_does_not_undo_a_deletion(tmp_path):
    source, site = part(tmp_path, 1, SECRET), tmp_path / "site"
    from_files([source], site)
    (later := tmp_path / "later.dat").write_bytes(without_post(source.read_bytes(), 3, "0ch+"))
    assert "numbers in 001.html from 3 on" in said(from_files([later], site))
    from_files([source], site)
    assert len(page(site).select(".post")) == len(SECRET) - 1


def test_a_saved_page_does_not_displace_the_boards_own_bytes(tmp_path):
    from_files([source := part(tmp_path, 1)], site := tmp_path / "site")
    at = START + timedelta(days=1)
    (saved := tmp_path / "saved.txt").write_text(
        "".join(
            f"{n} ：名無し：{at + timedelta(minutes=n - 1):%Y/%m/%d(土) %H:%M:%S}\n第1部の{n}番\n\n"
            for n in range(1, 12)
        ),
        "utf-8",
    )
    from_files([saved], site)
    assert len(page(site).select(".post")) == 11
    assert (site / "export/001.dat").read_bytes() == source.read_bytes()


def test_an_author_who_wrote_nothing_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no thread has a post by"):
        from_files([part(tmp_path, 1)], tmp_path / "site", authors=["◆nobody0000"])
