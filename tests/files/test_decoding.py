"""A file reads the same in whichever encoding it was saved."""

import subprocess
import sys

import pytest

from pbp.boards.saved import parse_saved
from pbp.errors import BadInput
from pbp.files import decode_text, eucjp
from pbp.games import RULESETS
from pbp.games.starter import starter
from pbp.render import mlt

UNICODE = ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"]
JAPANESE = ("名無しさん", "土", "①髙橋さんは逃げることにした")
KOREAN = ("익명의 참치", "토", "세이버는 도망치기로 했다")
THREADS = [*((e, JAPANESE) for e in (*UNICODE, "cp932", "euc-jp")), ("cp949", KOREAN)]


def encoded(text, encoding):
    if encoding == "euc-jp":
        return eucjp.encode(text)
    return ("\ufeff" * encoding.startswith("utf-16") + text).encode(encoding)


def page(words, head=""):
    name, day, body = words
    post = f"<b>{name}</b>：2027/01/02({day}) 03:04:05 ID:a<dd> {body} <br><br>\n"
    return f"<html>{head}<dl>" + "".join(f"<dt>{number} ：{post}" for number in range(1, 21))


def bodies(raw):
    return [post.body for post in parse_saved(raw, "saved").posts]


@pytest.mark.parametrize("rules", RULESETS)
@pytest.mark.parametrize(("language", "ansi"), [("ja", "cp932"), ("ko", "cp949"), ("en", "cp932")])
def test_a_starter_in_each_encoding(rules, language, ansi):
    text = starter(rules, language).encode(ansi, "ignore").decode(ansi)
    assert {decode_text(encoded(text, each), "") for each in (*UNICODE, ansi)} == {text}


@pytest.mark.parametrize(
    ("words", "ansi"),
    [
        *((words, "cp932") for words in ("聖杯", "冬木", "メモ", "ふゆ", "聖杯戦争")),
        *((words, "cp949") for words in ("겨울", "책략", "판정해", "똠방각하의 성배전쟁")),
    ],
)
@pytest.mark.parametrize("form", ['name = "{}"\n', "# {}\nport = 1\n", "{}"])
def test_a_file_with_only_a_word_that_is_not_ascii(words, ansi, form):
    text = form.format(words)
    assert {decode_text(encoded(text, each), "") for each in (*UNICODE, ansi)} == {text}


@pytest.mark.parametrize("text", ["", "port = 1\n"])
def test_a_file_with_nothing_to_go_by(text):
    assert decode_text(text.encode(), "") == text


@pytest.mark.parametrize("art", ["＿＿＿\n／　　＼\n￣￣￣", "ｷﾀ━━━━(ﾟ∀ﾟ)━━━━!!", "┌─┐\n└─┘"])
def test_art_with_no_prose(art):
    assert mlt.read(art.encode("cp932"), "") == [art]


@pytest.mark.parametrize("art", ["ﾔｯﾀｰ", "(･∀･)ｲｲ!!", "从从从 乂 爻"])
def test_art_that_could_be_korean_is_not_in_a_japanese_campaign(art):
    assert mlt.read(art.encode("cp932"), "", "ja") == [art]


@pytest.mark.parametrize(("encoding", "words"), THREADS)
def test_a_page_with_much_script_and_an_untrue_charset(encoding, words):
    head = f'<meta charset="euc-kr"><title>{words[0][:2]}</title><script>{"a=1;" * 90_000}</script>'
    assert bodies(encoded(page(words, head), encoding)) == [words[2]] * 20


@pytest.mark.parametrize(("encoding", "words"), THREADS)
def test_a_thread_cut_in_the_middle_of_a_character(encoding, words):
    raw = encoded(page(words).removesuffix(" <br><br>\n"), encoding)
    assert [*map(str.strip, bodies(raw[:-1]))] == [words[2]] * 19 + [words[2][:-1] + "\ufffd"]


@pytest.mark.parametrize(("encoding", "words"), [("utf-8", JAPANESE), *THREADS[-3:]])
def test_a_broken_byte_spoils_only_its_own_post(encoding, words):
    raw = encoded(page(words), encoding).replace(b" <br><br>\n<dt>11", b"\x81 <br><br>\n<dt>11")
    assert bodies(raw) == [words[2]] * 9 + [words[2] + "\ufffd"] + [words[2]] * 10


def test_a_thread_whose_encoding_cannot_be_told_is_not_read_as_nonsense():
    with pytest.raises(BadInput, match="saved: cannot tell its encoding"):
        bodies(page(JAPANESE).encode().replace(b"</b>", b"\xff\x81</b>", 1))


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "cannot be read as text"),
        (b"port = 1\0\0\0", "cannot be read as text"),
        ('title = "冬の聖杯戦争'.encode()[:-1], "cannot tell its encoding"),
        ('title = "冬の'.encode("cp932") + b'\x81"', "cannot tell its encoding"),
        ("# 冬の聖杯戦争\n".encode() * 2000 + b"# \xff\n", "cannot tell its encoding"),
    ],
    ids=["picture", "nul", "cut", "broken", "broken-late"],
)
def test_a_typed_file_is_read_exactly_or_refused(raw, message):
    with pytest.raises(BadInput, match=f"war.toml: .*{message}"):
        decode_text(raw, "war.toml")


def test_a_served_dat_does_not_wait_for_chardet_or_pydantic():
    line = "名<><>2027/01/02(土) 03:04:05 ID:a<> 文 <>題\n".encode("cp932")
    script = (
        "import sys; sys.path[:0] = sys.argv[1:]; from pbp.boards.saved import parse_saved;"
        f"parse_saved({line!r}, ''); print({{'chardet', 'pydantic'}} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script, *sys.path], capture_output=True, check=True)
    assert run.stdout.strip() == b"set()"
