"""Threads that survive only as a blog's digest."""

import pytest

from pbp.boards.saved import parse_saved, threads_in_source
from pbp.errors import BadInput
from pbp.messages import ENGLISH
from tests.archive.test_archive import from_files, page
from tests.support.process import json_lines, pbp

POSTS = [
    (1, "作者", "jZk8zfYo4m4X", "21:00:00", "abcd1234", "　 ∧＿∧\n　（　´∀｀）\n\n1.森\n2.海\n↓2"),
    (3, "名無し", None, "21:02:00", "ef/h+678", "2"),
    (12, "作者", "jZk8zfYo4m4X", "21:30:00", "abcd1234", ">>3\n1 海へ行く"),
]
HEADINGS = [
    "{n} 名前：{name}{trip}[] 投稿日：2010/05/01(土) {time} ID:{id}",
    "{n} ：{name}{trip}：10/05/01 {time} ID:{id} BE:123-2BP(0)",
    "<b>{n}</b>: <font color=green>{name}</b>{trip}<b></font> <i>2010/05/01(土) {time}.12</i><i>ID:{id}</i>.net",
    "<div>{n}</div><div>{name}{trip}</div><div>2010年5月1日 {time}</div><div>ID:{id}</div>",
]
LAYOUTS = [
    '<div class="t_h">{heading}</div><div class="t_b">{body}</div><br><div class="ad">広告</div>',
    "{heading}<br>\n{body}<br><br>\n",
    "<dt>{heading}<dd> {body} <br><br>",
    "<p>{heading}</p><p><b>{body}</b></p><p>管理人の一言</p>",
    "<table><tr><td>{heading}</td></tr><tr><td>{body}</td></tr></table>",
]
CHROME = (
    "<html><title>冒険 : 倉庫</title><nav>2010/05/09 12:00 更新</nav><h2>冒険</h2><div>{}</div>"
    '<h3>コメント</h3><ol class="comments"><li>1. 読者 2010/05/09 12:01<br>懐かしい</ol></html>'
)


def digest(posts, heading=HEADINGS[0], layout=LAYOUTS[0]):
    def written(number, name, trip, time, poster, body):
        head = heading.format(
            n=number, name=name, trip=f" ◆{trip}" * bool(trip), time=time, id=poster
        )
        return layout.format(heading=head, body=body.replace(">", "&gt;").replace("\n", "<br>"))

    return "".join(written(*post) for post in posts)


def facts(thread):
    return [(p.number, p.name, p.trip, p.stamp[:8], p.id, p.body) for p in thread.posts]


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_page_in_any_tags_with_a_moved_reply(heading, layout):
    if heading.startswith("<div>") and layout.startswith("<p>"):
        layout = layout.replace("<p>{heading}</p>", "{heading}")
    html = CHROME.format(digest([POSTS[0], POSTS[2], POSTS[1]], heading, layout))
    [thread], remarks, _ = threads_in_source(html.encode("cp932"), "blog")
    assert (thread.title, facts(thread)) == ("冒険", POSTS)
    assert "the last 1 were taken for the blog's own comments" in str([*map(ENGLISH.say, remarks)])


def as_text(posts):
    return (
        digest(posts, HEADINGS[1], "{heading}\n{body}\n\n")
        .replace("<br>", "\n")
        .replace("&gt;", ">")
    )


def test_text_with_no_tags_is_read_but_never_played_or_verified():
    text = as_text([POSTS[0], POSTS[2], POSTS[1], POSTS[0]]).encode()
    assert facts(threads_in_source(text, "blog").threads[0]) == POSTS
    with pytest.raises(BadInput, match="out of order"):
        parse_saved(text, "blog")


def test_a_post_that_fits_no_thread_is_named():
    stray = (7, "偽者", None, "03:00:00", "zzzz0000", "なりすまし")
    html = digest([*POSTS[:2], stray, POSTS[2]], layout=LAYOUTS[1])
    [thread], [remark], _ = threads_in_source(html.encode(), "blog")
    assert facts(thread) == POSTS and "7 偽者 2010/05/01 03:00:00" in ENGLISH.say(remark)


@pytest.fixture
def two_threads(tmp_path):
    later = [(n, name, trip, f"23{time[2:]}", poster, f"続き\n{body}") for n, name, trip, time, poster, body in POSTS]  # fmt: skip
    (path := tmp_path / "blog.html").write_text(
        f"<h3>前編</h3>{digest(POSTS)}<h3>後編</h3>{digest(later)}", "utf-8"
    )
    return path


def test_read_and_tally_take_a_page_of_several_threads(two_threads):
    read = pbp("read", two_threads, "--json")
    assert [(each["thread"], each["number"]) for each in json_lines(read)][2:4] == [(1, 12), (2, 1)]
    assert "lines between posts" in read.stderr
    assert "1. 前編 / 2. 後編" in pbp("tally", two_threads, "--call", 1).stderr
    counted = pbp("tally", two_threads, "--call", 1, "--thread", 1, "--json")
    assert (
        json_lines(counted)[0]["post"],
        "lacks posts just below 1, such as 2" in counted.stderr,
    ) == (3, True)


def test_archive_takes_it_too(two_threads, tmp_path):
    assert from_files([two_threads, two_threads], site := tmp_path / "site").threads == 2
    assert [page(site, name).h1.text for name in ("001.html", "002.html")] == ["前編", "後編"]
    assert len(page(site, "002.html").select(".post.gm")) == 2


@pytest.mark.parametrize("is_bare", [False, True])
def test_the_last_line_of_a_post_never_becomes_the_next_threads_title(is_bare):
    earlier = [*POSTS[:2], (*POSTS[2][:5], "住所は\n\n冬木市深山町")]
    later = [(n, name, trip, f"23{time[2:]}", *rest) for n, name, trip, time, *rest in POSTS]
    page = (
        f"冒険\n\n{as_text(earlier + later)}"
        if is_bare
        else f"<h2>冒険</h2>{digest(earlier + later)}"
    )
    first, second = threads_in_source(page.encode(), "blog").threads
    assert (first.posts[-1].body, "冬木" in second.title) == ("住所は\n\n冬木市深山町", False)
