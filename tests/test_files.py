"""scheduler.toml and campaign files: however they were saved, and whatever is wrong with them."""

import pytest

from pbp.errors import BadInput
from pbp.games.registry import read_campaign
from pbp.games.starter import starter
from pbp.host.settings.config import read_config
from pbp.host.settings.editing import propose

THREAD = "https://example.test/test/read.cgi/anka/1700000000/"
CONFIG = f'[[campaign]]\nname = "winter"\nfile = "winter.toml"\nthread = "{THREAD}"\n'
STATS = "[50, 40, 30, 20, 10, 60]"
CAMPAIGN = f"""\
rules = "grail"
title = "冬の聖杯戦争"

[[camp]]
name = "剣陣営"
player = true
master = {{ name = "冬木一郎", level = 20, stats = [10, 10, 10, 40, 20, 0] }}
servant = {{ name = "セイバー", level = 70, stats = {STATS} }}

[[camp]]
name = "槍陣営"
master = {{ name = "夏木二郎", level = 20, stats = [10, 10, 10, 40, 20, 0] }}
servant = {{ name = "ランサー", level = 60, stats = [40, 48, 50, 0, 0, 0] }}
"""


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "file.toml"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_however_notepad_saved_it(tmp_path, encoding, newline):
    path = saved(tmp_path, CAMPAIGN.replace("\n", newline), encoding)
    assert read_campaign(path).title == "冬の聖杯戦争"


def test_korean_ansi(tmp_path):
    text = (
        CAMPAIGN.replace("冬の聖杯戦争", "겨울의 성배전쟁")
        .encode("ascii", "backslashreplace")
        .decode()
    )
    text = text.replace("title", "# 제목\ntitle")
    assert read_campaign(saved(tmp_path, text, "cp949")).title == "겨울의 성배전쟁"


@pytest.mark.parametrize(
    "stats",
    [
        '"【筋】５０【耐】４０【敏】３０【魔】２０【運】１０【宝】６０"',
        '"宝具：60　筋力：50　耐久：40　敏捷：30　魔力：20　幸運：10"',
        '"근력 50 내구 40 민첩 30 마력 20 행운 10 보구 60"',
        '"50/40/30/20/10/60"',
        '"STR 50, END 40, AGI 30, MAG 20, LUK 10, NP 60"',
        '{ str = 50, end = 40, agi = 30, mag = 20, luk = 10, "宝" = "６０" }',
    ],
)
def test_stats_as_gms_type_them(tmp_path, stats):
    file = read_campaign(saved(tmp_path, CAMPAIGN.replace(STATS, stats)))
    assert file.game.start(file.data).player.servant.stats == (50, 40, 30, 20, 10, 60)


def with_skill(text):
    return (STATS, f'{STATS}, skills = [{{ name = "技", {text} }}]')


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title", "titel", "unknown key 'titel'; did you mean 'title'?"),
        ("rules", "rule", "did you mean 'rules'?"),
        ('"grail"', '"grial"', "rules: 'grial' is not known; did you mean 'grail'?"),
        ("level = 70", "levle = 70", "camp[剣陣営].servant: unknown key 'levle'; did you mean 'level'?"),
        ("level = 70, ", "", "camp[剣陣営].servant.level: it is missing; add it"),
        ("level = 70", "level = 0", "servant.level: 0 does not fit; write 1 or more"),
        ("level = 70", "level = true", "write a whole number"),
        ("level = 70", "level = 70, mana = 211", "over its cap; write 210 or less"),
        ("level = 70", "level = ７０", "replace the character ７"),
        ("player = true", "player　= true", "full-width space"),
        ('戦争"\n', '戦争"\nday = 20\n', "raise 'days'"),
        ("player = true", "", "give it to exactly one"),
        ("player = true", 'player = true\ntemperament = "agresive"', "did you mean 'aggressive'?"),
        ("player = true", 'player = true\nitems = ["mana_gam"]', "did you mean 'mana_gem'?"),
        ("player = true", 'player = true\nstances = { "槍陣" = "allied" }', "did you mean '槍陣営'?"),
        ("槍陣営", "剣陣営", "two camps are named '剣陣営'"),
        (STATS, "[1, 2, 3]", "give six numbers"),
        (STATS, '"筋50 耐40 敏30 魔20 運10"', "np (宝) is missing"),
        (STATS, '"筋A 耐B"', "stat"),
        (STATS, '"筋50 耐40 敏30 魔20 運10 宝6.5"', "does not fit"),
        (STATS, "{ strr = 1 }", "unknown stat 'strr'; did you mean 'str'?"),
        (*with_skill('effects = [{ kind = "rat", amount = 1 }]'), "skills[技].effects[1].kind: 'rat' is not known; did you mean 'rate'?"),
        (*with_skill('effects = [{ kind = "rate" }]'), "needs 'amount'"),
        (*with_skill('effects = [{ kind = "ward", amount = 3 }]'), "takes no 'amount'"),
        (*with_skill('effects = [{ kind = "retreat" }]'), "give it 'uses'"),
        (*with_skill('timing = "day", effects = [{ kind = "ward" }]'), "use one of: always, prepare"),
        (*with_skill('effects = [{ kind = "action", action = "scuot", amount = 5 }]'), "did you mean 'scout'?"),
        (*with_skill("mana = 5"), "does nothing"),
        ('戦争"\n', '戦争"\n[house]\nbase_rates = { "1-1-2" = 5 }\n', "house.base_rates: unknown key '1-1-2'"),
        ('戦争"\n', '戦争"\n[tables]\nown = ["nothing"]\n', "tables.own: it has 1 row; give ten"),
        ('戦争"\n', '戦争"\n[tables]\nbad = ["burglery"]\n', "did you mean 'burglary'?"),
    ],
)  # fmt: skip
def test_a_bad_campaign_file(tmp_path, old, new, message):
    with pytest.raises(BadInput) as error:
        read_campaign(saved(tmp_path, CAMPAIGN.replace(old, new, 1)))
    assert str(error.value).startswith(str(tmp_path / "file.toml"))
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CONFIG + 'pol = "30s"', "campaign[winter]: unknown key 'pol'; did you mean 'poll'?"),
        (
            CONFIG + "poll = 30",
            'campaign[winter].poll: 30 is no length of time; write it like "30s"',
        ),
        (CONFIG + 'poll = "9s"', 'poll is too short for a real board; write "10s" or more'),
        (CONFIG + 'post_interval = "0s"', "post_interval is too short"),
        (CONFIG + 'posting = "atuo"', "did you mean 'auto'?"),
        (CONFIG + 'dice = "coma"', "did you mean 'comma'?"),
        (CONFIG + 'settle = { action = "22:10まで多数決" }', "settle.action: "),
        (CONFIG + 'settle = { action = "↓5-1 vote" }', '"↓1-5 vote"'),
        (CONFIG + 'settle = { action = "多数決" }', "is no way to settle"),
        (CONFIG + "repeat_winner = false", '"allow", "skip", or a wait'),
        (CONFIG + 'hours = "9pm"', "hours"),
        (CONFIG + 'timezone = "Asia/Tokio"', "did you mean 'Asia/Tokyo'?"),
        (CONFIG + 'gm_trip = "#secret"', "not its key"),
        (CONFIG + 'handle = "진행자"', "breaks the trip"),
        (CONFIG.replace(THREAD, "https://example.test/"), "campaign[winter].thread"),
        (CONFIG.replace('"winter"', '"../winter"'), "cannot name a file"),
        (CONFIG.replace("[[campaign]]", "[campaign]"), "[[double brackets]]"),
        (CONFIG + CONFIG, "two campaigns are named"),
        ('state = "C:\\pbp"', "Windows path"),
        ("[console]\nport = 70000", "console.port"),
    ],
)
def test_a_bad_configuration(tmp_path, text, message):
    with pytest.raises(BadInput, match=r"file\.toml: ") as error:
        read_config(saved(tmp_path, text))
    assert message in str(error.value)


def test_paths_are_relative_to_the_configuration_and_paste_is_the_default(tmp_path):
    config = read_config(saved(tmp_path, CONFIG))
    [entry] = config.campaigns
    assert (config.state, entry.file) == (tmp_path / "state", tmp_path / "winter.toml")
    assert (entry.posting, entry.rulings, entry.accept_terms) == ("paste", "ask", False)


@pytest.mark.parametrize("language", ["ja", "ko", "en"])
def test_new_keeps_the_gms_comments(tmp_path, language):
    path = saved(tmp_path, "# 私のメモ\r\n" + CONFIG, "utf-8-sig")
    propose(path, "夏", "grail", THREAD.replace("17", "18")).save(starter("grail", language))
    assert read_campaign(tmp_path / "夏.toml").language == language
    assert [entry.name for entry in read_config(path).campaigns] == ["winter", "夏"]
    assert "# 私のメモ" in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "thread"),
    [
        ("winter", THREAD + "0"),
        ("file", THREAD.replace("17", "18")),
        ("a/b", THREAD),
        ("summer", "nonsense"),
    ],
)
def test_a_refused_new_changes_nothing(tmp_path, name, thread):
    path = saved(tmp_path, CONFIG)
    with pytest.raises(BadInput):
        propose(path, name, "grail", thread)
    assert (list(tmp_path.iterdir()), path.read_text(encoding="utf-8")) == ([path], CONFIG)
