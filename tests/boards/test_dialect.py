from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.boards.address import Address
from pbp.boards.dat import parse_file, parse_line
from pbp.boards.replies import Outcome, classify
from pbp.boards.settings import parse_limits
from pbp.boards.text import looks_repeated, size
from pbp.dice.trips import short_trip, trip
from pbp.errors import BadInput
from pbp.post import Limits

DAT = (
    "主 </b>◆.CzKQna1OU <b><>sage<>2027/01/02(土) 03:04:05.67 ID:abc/+XYZ(主)<> 一行目 <br>  　二行目 <>題名 &lt;1&gt;\n"
    "あぼーん<>あぼーん<>あぼーん<>あぼーん<>あぼーん\n"
    "a broken line\n"
    '名無し<><>2027/01/02(土) 03:04:06 ID:???<><a href="../1">&gt;&gt;1</a><br>①&#55357;&#56832;<>\n'
)


@pytest.mark.parametrize(
    "raw",
    [
        DAT.encode("cp932"),
        DAT.encode("cp932").rstrip(b"\n"),
        DAT.replace("\n", "\r\n").encode("cp932"),
        DAT.encode("utf-8"),
        (DAT + "  \n\n").encode("utf-8"),
        DAT.replace("\n", "\r\n").encode("utf-8-sig"),
        DAT.encode("utf-16"),
        (DAT + "５<><>Over 4 Thread<>おしまい<>\n").encode("cp932"),
    ],
)
def test_a_dat_however_it_was_saved(raw):
    thread = parse_file(raw)
    first, deleted, broken, last = thread.posts
    assert thread.title == "題名 <1>"
    assert (first.name, first.trip, first.mail, first.id) == (
        "主",
        ".CzKQna1OU",
        "sage",
        "abc/+XYZ",
    )
    assert (first.time.isoformat(), first.body) == (
        "2027-01-02T03:04:05.670000+09:00",
        "一行目\n 　二行目",
    )
    assert (deleted.deleted, broken.deleted, last.deleted) == (True, True, False)
    assert (last.number, last.body, last.poster) == (4, ">>1\n①😀", None)


@pytest.mark.parametrize(
    "name", ["GM&#9670;abcdefghij", "GM◆abcdefghij", "&lt;/b&gt;◆abcdefghij &lt;b&gt;"]
)
def test_a_typed_diamond_is_no_trip(name):
    assert parse_line(1, f"{name}<><>2027/01/02(土) 03:04:05<>x<>").trip is None


@pytest.mark.parametrize(
    ("stored", "body"),
    [
        ("a?b=1&para=2", "a?b=1&para=2"),
        ("&amp;gt;", "&gt;"),
        ("a&#10;b", "a b"),
        ("&#" + "9" * 5000 + ";", "&#" + "9" * 5000 + ";"),
        ("&#55357;", "\ufffd"),
        ("\x1b[2Jx", "[2Jx"),
    ],
)
def test_references_are_read_once_and_only_when_whole(stored, body):
    assert parse_line(1, f"<><>2027/01/02(土) 03:04:05<>{stored}<>").body == body


PIECES = [
    b"<>",
    b"\n",
    b"<br>",
    b"&#",
    b"2027/13/45(x) 99:99:99.9",
    b"<title>",
    "ＥＲＲＯＲ：".encode("cp932"),
    b"<!",
]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=8)).map(b"".join))
def test_any_bytes_give_posts_a_reply_and_limits(raw):
    with suppress(BadInput):  # a binary file is refused
        numbers = [post.number for post in parse_file(raw).posts]
        assert numbers == sorted(set(numbers))
    assert classify(200, raw).outcome is not Outcome.POSTED
    assert parse_limits(raw) == Limits()


@pytest.mark.parametrize(
    ("status", "page", "outcome"),
    [
        (200, "<title>書きこみました。</title>", Outcome.POSTED),
        (
            200,
            "<title>ＥＲＲＯＲ！</title><b>ＥＲＲＯＲ：改行が多すぎます！</b>書きこみました 連続投稿",
            Outcome.OVER_LIMIT,
        ),
        (200, "<title>ＥＲＲＯＲ！</title>ＥＲＲＯＲ - 594 だめです", Outcome.BANNED),
        (200, "<title>ＥＲＲＯＲ！</title>ＥＲＲＯＲ：聞いたことのない理由", Outcome.REFUSED),
        (200, "<!-- 2ch_X:cookie --><title>■ Captcha認証 ■</title>", Outcome.CAPTCHA),
        (403, "<title>One moment</title>", Outcome.UNKNOWN),
        (200, "書きこみました", Outcome.UNKNOWN),
        (504, "", Outcome.UNCLEAR),
    ],
)
def test_a_reply_is_judged_by_its_title_and_error_line(status, page, outcome):
    assert classify(status, page.encode("cp932")).outcome is outcome


def test_limits_are_doubled_lines_and_defaults_for_what_is_empty():
    raw = b"junk\r\nBBS_LINE_NUMBER=20\r\nBBS_MESSAGE_COUNT=4096\r\nBBS_SAMBATIME=\r\n"
    assert parse_limits(raw) == Limits(lines=40, size=4096, interval=10)


def test_size_is_counted_after_escaping():
    assert size("あ>\n한") == 2 + 4 + 4 + 8


@pytest.mark.parametrize(
    ("body", "repeated"), [("x" * 8, True), ("x" * 10, True), ("x" * 6, True), ("x" * 9, False)]
)
def test_the_lengths_that_pass_for_a_duplicate(body, repeated):
    assert (
        looks_repeated(body, "ab\ncd") is repeated
    )  # stored as eight characters, with one newline


@pytest.mark.parametrize(
    ("key", "shown"),
    [
        ("42", "d2uO8BR0kk"),
        ("やる夫", "v9gfpR/.hM"),
        ("ムーミン", "AOGu5v68Us"),
        ("123456789012", "jZk8zfYo4m4X"),
        ("#0123456789abcdef", "ClNHFHdYIw"),
        ("$abcdefghijkl", "???"),
    ],
)
def test_trips_seen_on_real_servers(key, shown):
    assert trip(key) == shown


def test_a_board_without_long_trips_uses_eight_bytes():
    assert short_trip("123456789012") == "WBRXcNtpf."


@pytest.mark.parametrize(
    "url",
    [
        "https://example.test/bbs/test/read.cgi/anka/1700000000/l50",
        " https://example.test/bbs/test/read.cgi/anka/1700000000#p3 ",
        "https://example.test/bbs/anka/dat/1700000000.dat",
    ],
)
def test_a_threads_url(url):
    assert Address.parse(url) == Address("https://example.test/bbs", "anka", "1700000000")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "ftp://example.test/test/read.cgi/a/1/",
        "https://example.test/anka/",
        "http://h:x/test/read.cgi/a/1/",
    ],
)
def test_other_urls_are_refused(url):
    with pytest.raises(ValueError, match="write it like"):
        Address.parse(url)


BODIES = st.lists(
    st.sampled_from(
        [" ", "<br>", " <br> ", "&gt;", "&amp;", "gt;", "&#", "65;", "あ", "<b>", "<BR>"]
    ),
    max_size=7,
)


@settings(max_examples=500)
@given(
    BODIES,
    st.sampled_from(
        [
            "03:04:05.67 ID:a+/(主)",
            "03:04:05",
            "23:59:60 ID:???",
            "24:00:00",
            "03:04:05.678 ID:a BE:1",
        ]
    ),
)
def test_the_quick_way_through_a_dat_reads_what_the_careful_one_does(body, header):
    line = f"名 </b>◆.CzKQna1OU <b><>sage<>2027/01/02(土) {header}<>{''.join(body)}<>"
    assert parse_file(line.encode("cp932")).posts == [parse_line(1, line)]
