"""What Windows and an input method do to a file, and the folders that Windows offers."""

import pytest

from pbp.errors import BadInput
from pbp.files import parse_toml
from pbp.files.places import risk_of
from pbp.games.registry import read_campaign
from pbp.games.starter import starter
from pbp.host.settings.config import parse_config
from pbp.messages import ENGLISH
from tests.support.process import pbp

ENTRY = '[[campaign]]\nname = "war"\nthread = "http://127.0.0.1:1/test/read.cgi/anka/1/"\n'


@pytest.mark.parametrize(
    ("line", "column", "typed", "plain"),
    [
        ('a = ["剣"、"弓"]', 9, "、", ","),
        ("a = [1、2]", 7, "、", ","),
        ("a = { b = 1、 c = 2 }", 12, "、", ","),
        ("a = 「冬」", 5, "「", '"'),
        ('a = "冬」', 7, "」", '"'),
        ('a = "冬”', 7, "”", '"'),
        ('a = "「冬」だ”', 10, "”", '"'),
        ('a = ["剣”, "弓"]', 8, "”", '"'),
        ('a = { b = "剣”, c = "弓” }', 13, "”", '"'),
        ("a = ”冬”", 5, "”", '"'),
        ("a = '冬’", 7, "’", "'"),
        ("a = －5", 5, "－", "-"),
        ("a = ー5", 5, "ー", "-"),
        ("a = 1。5", 6, "。", "."),
        ("a = ｔｒｕｅ", 5, "ｔ", "t"),
        ("【house】", 1, "【", "["),
    ],
)
@pytest.mark.parametrize("below", ["", "\nz = 1\n"])
def test_an_input_methods_character_is_named(tmp_path, line, column, typed, plain, below):
    with pytest.raises(BadInput) as error:
        parse_toml(tmp_path, f"# 「注」、です\n{line}{below}")
    said = str(error.value)
    assert f"line 2, column {column}: replace the character {typed} " in said
    assert said.endswith(f"with a plain {plain}")


@pytest.mark.parametrize("line", ['a = "冬、春', 'a = "彼は言った。「冬だ」'])
def test_a_storys_own_punctuation_is_not_blamed(tmp_path, line):
    with pytest.raises(BadInput, match="close the quote"):
        parse_toml(tmp_path, f"{line}\nz = 1\n")


@pytest.mark.parametrize(
    "line",
    [
        r'file = "wars\tale.toml"',
        r'file = "wars\new.toml"',
        r'file = "C:\Users\gm\war.toml"',
        'file = "war.toml"\n' + r'archive = "site\backup"',
    ],
)
def test_a_backslash_in_double_quotes_is_named(tmp_path, line):
    with pytest.raises(BadInput, match="Windows path with / or in 'single quotes'"):
        parse_config(tmp_path / "scheduler.toml", ENTRY + line)


def test_a_backslash_in_a_campaigns_own_paths_is_named_as_typed(tmp_path):
    path = tmp_path / "war.toml"
    path.write_text('templates = "my\\templates.toml"\n' + starter("grail", "ja"), "utf-8")
    with pytest.raises(BadInput, match=r'"my\\templates.toml" mean a tab'):
        read_campaign(path)


@pytest.mark.parametrize(
    ("folder", "service"),
    [
        ("OneDrive/デスクトップ", "OneDrive"),
        ("OneDrive - 学校/pbp", "OneDrive - 学校"),
        ("雲/pbp", "OneDrive"),
        ("Dropbox/pbp", "Dropbox"),
        ("OneDriveの話/pbp", None),
        ("pbp-data", None),
    ],
)
def test_a_synced_folder_is_known(tmp_path, monkeypatch, folder, service):
    monkeypatch.setenv("OneDrive", str(tmp_path / "雲"))
    risk = risk_of(tmp_path / folder / "state")
    assert f"{service} syncs this folder" in ENGLISH.say(risk) if service else risk is None


def test_check_warns_of_it(tmp_path):
    (tmp_path / "scheduler.toml").write_text('state = "OneDrive/state"')
    result = pbp("check", cwd=tmp_path)
    assert (result.returncode, "OneDrive syncs" in result.stderr) == (0, True)


@pytest.mark.parametrize(
    ("text", "mend"),
    [
        ("rehearsal = True", "write true, and not True"),
        ("limits = { posts = 5,000 }", "write 5000, and not 5,000"),
        ("[campaign]", "needs double brackets: [[campaign]]"),
    ],
)
def test_other_habits_get_their_mend(tmp_path, text, mend):
    with pytest.raises(BadInput) as error:
        parse_toml(tmp_path, f"{ENTRY}{text}\n")
    assert str(error.value).endswith(mend)


def test_a_yen_sign_parts_folders_as_the_backslash_that_it_stands_for(tmp_path):
    config = parse_config(tmp_path / "s.toml", ENTRY + 'file = "戦争¥冬.toml"')
    assert config.entry("war").file == tmp_path / "戦争/冬.toml"
