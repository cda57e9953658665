"""The terminal speaks Japanese, Korean and English: in help, usage errors, tables and JSON."""

import asyncio
import io
import json
import re
import subprocess
import sys
from typing import NamedTuple

import click
import pytest
from aiohttp import web
from rich.cells import cell_len

from pbp import catalogue
from pbp.catalogue import LANGUAGES
from pbp.cli import main, pbp
from pbp.cli.columns import two_columns, wrapped
from pbp.cli.common import confirm
from pbp.messages import Audience, Message
from tests.support import process

THREAD = "https://example.test/test/read.cgi/anka/1700000000/"
CLICKS_ENGLISH = re.compile(
    r"Usage|Options|OPTIONS|Commands|COMMAND|ARGS|Show |default|required|INTEGER|RANGE|DIRECTORY"
    r"|PATH|x[<>]=|--\S+ (?:FILE|TEXT)\b"
)


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs `pbp` in this process, in an empty folder and a terminal of 80 columns."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(language, *arguments):
        monkeypatch.setenv("PBP_LANGUAGE", language)
        monkeypatch.setattr(sys, "argv", ["pbp", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code or 0, *capsys.readouterr())

    return run


def every_command(command=pbp, path=(), words=()):
    """Yields each command with its path, and with the words that reach it."""
    yield command, path, words
    if isinstance(command, click.Group):
        context = click.Context(command)
        arguments = ["x" for each in command.params if isinstance(each, click.Argument)]
        for name in command.list_commands(context):
            below = command.get_command(context, name)
            yield from every_command(below, (*path, name), (*words, *arguments, name))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_page_of_help_is_translated_and_fits_80_columns(run, language):
    for _, path, words in every_command():
        status, page, errors = run(language, *words, "--help")
        assert (status, errors) == (0, ""), path
        assert [line for line in page.splitlines() if cell_len(line) > 80] == []
        summary = catalogue.section("help", language)[".".join([*path, "summary"])]
        assert "".join(summary.split()) in "".join(page.split())
        if language != "en":
            assert CLICKS_ENGLISH.findall(page) == [], path


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_help_has_a_text_for_every_command_and_option_and_for_nothing_else(language):
    texts = catalogue.section("help", language)
    needed, allowed = {"shared.help"}, set()
    for command, path, _ in every_command():
        needed.add(".".join([*path, "summary"]))
        allowed.add(".".join([*path, "details"]))
        for option in (each for each in command.params if isinstance(each, click.Option)):
            flag = max(option.opts, key=len).lstrip("-")
            key = own if (own := ".".join([*path, flag])) in texts else f"shared.{flag}"
            needed.add(key)
            allowed.add(f"{key}_default")
            if not (option.is_flag or option.metavar or isinstance(option.type, click.Choice)):
                needed.add(f"value.{option.type.name.split()[0]}")
    source = (process.ROOT / "pbp/cli/help.py").read_text(encoding="utf-8")
    needed |= set(re.findall(r'"(page\.\w+)"', source))
    assert set(texts) - allowed == needed
    assert set(texts) == set(catalogue.section("help", "en"))


def test_no_command_or_option_has_help_in_the_code():
    for command, path, _ in every_command():
        options = [each for each in command.params if isinstance(each, click.Option)]
        assert [each.name for each in (command, *options) if each.help] == [], path


def test_a_page_of_help(run):
    assert run("ja", "board", "-h").out == (
        "使い方: pbp board [オプション]\n"
        "\n"
        "  練習用の 2ch 互換掲示板を、このパソコンで動かします。\n"
        "\n"
        "オプション:\n"
        "  --state フォルダ  掲示板のデータを置くフォルダです。  [省略時: state]\n"
        "  --port 整数       ポート番号です。0 なら空いている番号を使います。\n"
        "                    [省略時: 8787、範囲: 0～65535]\n"
        "  --interval 整数   同じ人が次に書き込めるまでの秒数です。  [範囲: 0～3600]\n"
        "  -h, --help        この説明を表示して終了します。\n"
    )


def test_no_command_at_all_prints_the_help_as_bad_usage(run):
    assert run("ko") == (2, "", run("ko", "--help").out)


def test_the_version(run, monkeypatch):
    monkeypatch.setattr("pbp.cli.__version__", "1.2.3")
    said = [run(language, "--version").out for language in ("ja", "ko", "en")]
    assert said == ["pbp バージョン 1.2.3\n", "pbp 버전 1.2.3\n", "pbp, version 1.2.3\n"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("あいうえおかきく", ["あいうえお", "かきく"]),
        ("あいうえお。かき", ["あいうえ", "お。かき"]),
        ("あいうえ「お」か", ["あいうえ", "「お」か"]),
        ("あいうえ seed です", ["あいうえ", "seed です"]),
        ("다음 초안을 버립니다", ["다음", "초안을", "버립니다"]),
    ],
)
def test_where_a_line_may_break(text, lines):
    assert wrapped(text, 10) == lines


def test_a_term_too_wide_for_its_column_gets_a_line_of_its_own():
    rows = [("-a 整数", "one"), ("-" * 40, "two")]
    assert two_columns(rows, 78) == ["  -a 整数  one", "  " + "-" * 40, "           two"]


def test_help_imports_nothing_slow_and_no_command():
    arguments = [sys.executable, "-X", "importtime", "-m", "pbp", "--help"]
    timed = subprocess.run(arguments, env=process.ENVIRONMENT, capture_output=True, check=True)
    imported = set(re.findall(r"\| +(\S+)", timed.stderr.decode()))
    assert "pbp.catalogue" in imported
    slow = {"jinja2", "rich", "pydantic", "pbp.host", "pbp.post", "pbp.errors"}
    assert imported & slow == set()


def test_the_systems_language_is_used_unless_pbp_is_told_another():
    system = {"LANG": "ja_JP.UTF-8", "LC_ALL": "", "LC_MESSAGES": ""}
    assert process.pbp("--help", PBP_LANGUAGE="", **system).stdout.startswith("使い方: pbp ")
    assert process.pbp("--help", PBP_LANGUAGE="ko", **system).stdout.startswith("사용법: pbp ")


USAGE_ERRORS = [
    ("--", "pbp", "コマンドが指定されていません。", "명령이 빠졌습니다.", "Missing command."),
    (
        "read",
        "pbp read",
        "引数 SOURCE が指定されていません。",
        "SOURCE 인수가 빠졌습니다.",
        "Missing argument 'SOURCE'.",
    ),
    (
        "tally a.dat",
        "pbp tally",
        "オプション --call が必要です。",
        "--call 옵션이 필요합니다.",
        "Missing option '--call'.",
    ),
    (
        "new x",
        "pbp new",
        "--rules が必要です。grail、domination、",
        "--rules 옵션이 필요합니다. grail, domination, ",
        "Choose from: grail, domination, ",
    ),
    (
        "status --jsno",
        "pbp status",
        "「--jsno」というオプションはありません。--json の間違いではありませんか？使い方",
        "‘--jsno’ 옵션은 없습니다. 혹시 --json 아닌가요? 사용법",
        "No such option '--jsno'. Did you mean '--json'? See",
    ),
    (
        "status -z",
        "pbp status",
        "「-z」というオプションはありません。使い方",
        "‘-z’ 옵션은 없습니다. 사용법",
        "No such option '-z'. See",
    ),
    (
        "verfy",
        "pbp",
        "「verfy」というコマンドはありません。verify の間違い",
        "‘verfy’ 명령은 없습니다. 혹시 verify 아닌가요?",
        "No such command 'verfy'. Did you mean 'verify'?",
    ),
    (
        "gm x wthhold",
        "pbp gm",
        "withhold の間違い",
        "혹시 withhold 아닌가요?",
        "Did you mean 'withhold'?",
    ),
    (
        "demo --seed 七",
        "pbp demo",
        "--seed の値が正しくありません。「七」ではなく、整数を",
        "--seed 값이 올바르지 않습니다. ‘七’ 대신 정수를",
        "Invalid value for '--seed': '七' is not a valid integer.",
    ),
    (
        "board --port x",
        "pbp board",
        "「x」ではなく、整数を",
        "‘x’ 대신 정수를",
        "'x' is not a valid integer.",
    ),
    (
        "board --port 70000",
        "pbp board",
        "70000 ではなく、0 以上 65535 以下の数",
        "70000 대신 0 이상 65535 이하의 수",
        "70000 is not in the range 0<=x<=65535.",
    ),
    (
        "tally a.dat --call -1",
        "pbp tally",
        "-1 ではなく、0 以上の数",
        "-1 대신 0 이상의 수",
        "-1 is not in the range x>=0.",
    ),
    (
        "demo --language fr",
        "pbp demo",
        "「fr」ではなく、ja、ko、en のどれか",
        "‘fr’ 대신 ja, ko, en 중 하나",
        "'fr' is not one of 'ja', 'ko', 'en'.",
    ),
    (
        "status --config .",
        "pbp status",
        "「.」はフォルダです。",
        "폴더 ‘.’ 대신 파일을",
        "'.' is a folder",
    ),
    (
        "board --state a.dat",
        "pbp board",
        "「a.dat」はファイルです。",
        "파일 ‘a.dat’ 대신 폴더를",
        "'a.dat' is a file",
    ),
    (
        "read a.dat b (c)",
        "pbp read",
        "余分な引数「b (c)」",
        "필요 없는 인수가 있습니다(‘b (c)’)",
        "extra arguments: 'b (c)'.",
    ),
    (
        "status --config",
        "pbp status",
        "--config の後ろに値を",
        "--config 옵션 뒤에 값을",
        "Option '--config' requires an argument.",
    ),
    (
        "gm x log --last",
        "pbp gm NAME log",
        "--last の後ろに値を",
        "--last 옵션 뒤에 값을",
        "Option '--last' requires an argument.",
    ),
    (
        "status --json=1",
        "pbp status",
        "--json に値は付けられません。",
        "--json 옵션에는 값을 붙일 수 없습니다.",
        "Option '--json' does not take a value.",
    ),
]


@pytest.mark.parametrize(("typed", "command", "ja", "ko", "en"), USAGE_ERRORS)
def test_a_usage_error_is_one_line_in_the_language(run, tmp_path, typed, command, ja, ko, en):
    (tmp_path / "a.dat").touch()
    for language, words in {"ja": ja, "ko": ko, "en": en}.items():
        status, out, err = run(language, *typed.split())
        assert (status, out, err.count("\n"), err[:5]) == (2, "", 1, "pbp: ")
        assert words in err
        assert f"`{command} --help`" in err


@pytest.mark.parametrize(("language", "words"), [("ja", "中断しました"), ("ko", "중단했습니다")])
def test_ctrl_c(run, monkeypatch, language, words):
    def interrupt(key):
        raise KeyboardInterrupt

    monkeypatch.setattr("pbp.dice.trips.trip", interrupt)
    status, _, err = run(language, "trip", "key")
    assert (status, err.strip()) == (1, f"pbp: {words}")


@pytest.mark.parametrize(
    ("typed", "agreed"),
    [
        *((yes, True) for yes in ("y", "YES", "ｙ", "Ｙ", "はい", "예", "ㅛ", "たぶん\ny")),
        *((no, False) for no in ("", "n", "ｎ", "いいえ", "아니요", "たぶん\nn")),
    ],
)
def test_a_question_takes_yes_and_no_as_they_are_typed(monkeypatch, capsys, typed, agreed):
    monkeypatch.setenv("PBP_LANGUAGE", "ja")
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed + "\n"))
    assert confirm(Message("system.verbatim", text="変更しますか？")) is agreed
    asked = capsys.readouterr().out
    assert asked.count("変更しますか？ [y=はい / N=いいえ]") == len(typed.split("\n"))


@pytest.mark.parametrize("language", ["ja", "ko"])
def test_every_state_has_a_word_for_tables(language):
    labels, audience = catalogue.section("console", language), Audience(language)
    for state in ("running", "waiting-for-gm", "paused", "finished"):
        assert audience.say("terminal.state", state=state) == labels[state]


def in_each_language(run, *arguments):
    outputs = [run(language, *arguments, "--json").out for language in LANGUAGES]
    return [[json.loads(line) for line in output.splitlines()] for output in outputs]


def test_status_translates_its_table_and_only_the_sentences_of_its_json(run):
    assert run("ja", "new", "winter", "--rules", "grail", "--thread", THREAD).status == 0
    headings, row = run("ja", "status").out.splitlines()
    assert headings.split() == ["名前", "状態", "安価", "スレッド", "理由"]
    assert row.split()[:3] == ["winter", "停止中", THREAD]

    statuses = [status for [status] in in_each_language(run, "status")]
    assert len({status.pop("reason") for status in statuses}) == 3
    assert statuses == [{"name": "winter", "state": "paused", "thread": THREAD, "call": None}] * 3


async def test_check_translates_only_the_sentences_of_its_json(run, aiohttp_server):
    gone = (await aiohttp_server(web.Application())).make_url("/test/read.cgi/anka/1700000000/")
    run("en", "new", "winter", "--rules", "grail", "--thread", gone)
    found = [each for [each] in await asyncio.to_thread(in_each_language, run, "check")]
    assert (
        " ".join(sorted(found[0])) == "dialect limits moved_to name notes ok posts problems title"
    )
    assert len({each.pop("problems")[0] for each in found}) == 3
    assert len({len(each.pop("notes")) for each in found}) == 1
    assert (found[0]["ok"], found) == (False, [found[0]] * 3)


def test_verify_translates_its_table_and_only_the_sentences_of_its_json(run, tmp_path):
    assert run("en", "demo", "--headless", "--seed", 7, "--state", tmp_path).status == 0
    [dat] = (tmp_path / "threads").glob("*.dat")
    key = json.loads(run("en", "verify", dat, "--json").out.splitlines()[0])["key"]
    dat.write_bytes(dat.read_bytes().replace(key.encode(), b"00" + b"x" * 14))

    status, table, complaint = run("ko", "verify", dat)
    assert " ".join(table.splitlines()[1].split()) == "앵커 답 키 공개 키 계산 결과 용도"
    assert (status, table.count(" 문제 있음 ")) == (1, 2)
    assert complaint.endswith("중 1건에 문제가 있습니다\n")

    reports = in_each_language(run, "verify", dat, "--all")
    assert len({rolls[0]["problem"] for rolls in reports}) == 3
    plain = [[roll | {"problem": None, "notes": []} for roll in rolls] for rolls in reports]
    assert (plain[0][0]["ok"], plain[0][0]["status"], plain) == (False, "rolled", [plain[0]] * 3)


def test_tally_keeps_the_calls_language_for_its_result_and_its_json(run, tmp_path):
    posts = ["どうする？\n1. 戦う\n2. 逃げる\n↓1", "2"]
    (tmp_path / "a.dat").write_text(
        "".join(
            f"名無し<><>2024/01/01(月) 00:00:0{n}.00 ID:abcdefg{n}<> {body} <>題\n"
            for n, body in enumerate(post.replace("\n", " <br> ") for post in posts)
        ),
        encoding="cp932",
    )
    korean, english = (run(each, "tally", "a.dat", "--call", 1).out for each in ("ko", "en"))
    assert re.search(r"레스 +ID +본문 +처리 +이유 *\n2 +abcdefg1 +2 +채택 ", korean)
    assert re.search(r"post +ID +text +verdict +reason *\n2 +abcdefg1 +2 +taken ", english)
    assert "逃げる" in korean.splitlines()[-1] == english.splitlines()[-1]

    [ja], [ko], [en] = in_each_language(run, "tally", "a.dat", "--call", 1)
    assert ja == ko == en
    assert (ja["status"], ja["verdicts"][0]["verdict"]) == ("decided", "taken")
