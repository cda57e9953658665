"""The forms that come from a file's schema."""

import os
import random
import re
import tomllib

import pytest

from pbp.catalogue import LANGUAGES
from pbp.console.editor.fields import Field
from pbp.console.editor.nodes import Sort, root_of
from pbp.console.editor.working_copy import WorkingCopy
from pbp.console.settings import SettingsGuide
from pbp.errors import BadInput
from pbp.files.rewriting import rewritten
from pbp.games.registry import GAMES, SHARED_KEYS
from pbp.games.starter import starter
from pbp.host.settings.config import parse_config
from pbp.messages import ENGLISH

STARTERS = [(rules, name) for rules, game in GAMES.items() for name in (None, *game.starters)]
CONTAINERS = (Sort.RECORD, Sort.LIST, Sort.TABLE)


def root(data, language="ja"):
    return root_of(GAMES[data["rules"]].form_guide(data, language))


def stated(node):
    for child in (each for each in node.children if each.stored is not None):
        yield child
        yield from stated(child)


def every_field(node, seen):
    """Walk all that a schema has, with an entry in each list and each kind of effect."""
    for child in node.children:
        if (key := (node.model, str(node.key), child.key, child.sort)) not in seen:
            seen.add(key)
            yield child
            grown = child.with_an_entry() if child.can_grow else child.guide.file
            child = (
                root_of(child.guide.__class__(grown, "ja")).at(child.path)
                if child.can_grow
                else child
            )
            yield from every_field(child, seen)
        for kind in child.choices if child.key == "kind" else ():
            data = child.holding(kind)
            yield from root(data).at(node.path).children


@pytest.mark.parametrize("language", ["ja", "ko"])
@pytest.mark.parametrize("rules", [*GAMES, "settings"])
def test_every_field_and_choice_has_words_of_its_language(rules, language):
    if rules == "settings":
        nodes = [*every_field(root_of(SettingsGuide({}, language, GAMES["grail"])), set())]
    else:
        nodes = [*every_field(root({"rules": rules}), set())]
    words = set()
    for node in nodes:
        node.guide.language = language
        words |= {Field(node).label, *(word for _, word in Field(node).options)}
    assert len(words) > 10
    assert sorted(word for word in words if re.fullmatch("[a-z][a-z_+]+", word)) == []


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("rules", "name"), STARTERS)
def test_typing_what_a_field_shows_changes_nothing(rules, name, language):
    def state(data):
        game = GAMES[rules]
        return game.rules.dump(game.start({k: v for k, v in data.items() if k not in SHARED_KEYS}))

    before = data = tomllib.loads(starter(rules, language, name))
    for path in [
        each.path
        for each in stated(root(data))
        if each.sort not in CONTAINERS and each.stored != ""
    ]:
        field = Field(root(data, language).at(path))
        data = field.node.holding(field.read(field.value))
    assert state(data) == state(before)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PBP_EDIT_SEEDS", "12"))))
def test_any_edits_are_written_as_they_were_made_and_comments_stay(seed):
    chance, (rules, name) = random.Random(seed), STARTERS[seed % len(STARTERS)]
    text = starter(rules, "ja", name)
    for _ in range(25):
        node = chance.choice([*stated(top := root(tomllib.loads(text))), top.at("title")])
        node = chance.choice([node, *node.children])
        edits = [lambda: node.holding(None)]  # noqa: B023
        edits += [node.with_an_entry] * 3 * node.can_grow + [node.raised] * 2 * node.is_an_entry
        edits += [node.doubled] * (node.parent.sort is Sort.LIST)
        if node.sort not in CONTAINERS:
            typed = chance.choice(["7", 'a"b\\c', "一、二", "on"])
            edits += [lambda: node.holding(Field(node).read(typed))] * 5  # noqa: B023
        data = chance.choice(edits)()
        text = rewritten(text, data)
        assert tomllib.loads(text) == data, node.path
    assert text.startswith(starter(rules, "ja", name).partition("\n\n")[0])


@pytest.fixture
def copy(tmp_path):
    config = parse_config(tmp_path / "scheduler.toml", 'prepared = ["war"]')

    def of(rules="grail", name=None, text=None):
        if not config.file_of("war").exists():
            config.file_of("war").write_text(text or starter(rules, "ja", name), "utf-8")
        return WorkingCopy(config, "war", "ja")

    return of


def typed(copy, path, text):
    node = copy.root.at(path)
    return copy.holding(node.holding(Field(node).read(text))).save(path)


def test_what_has_a_fault_is_kept_apart_from_the_file_until_it_is_mended(copy, tmp_path):
    before, path = copy().text, "camp/0/servant/skills/0/effects/0/amount"
    problem = typed(copy(), path, "相手.レベロ")
    assert "did you mean 'レベル'" in ENGLISH.say(problem.message)
    assert (Field(copy().root.at(path)).value, (tmp_path / "war.toml").read_text("utf-8")) == (
        "相手.レベロ",
        before,
    )
    assert [Field(each).label for each in copy().unfinished_parts()] == ["効果量"]
    assert typed(copy(), path, "３０％") is None
    assert (tmp_path / "war.toml").read_text("utf-8").count('floor", amount = 30') == 1
    assert not copy().is_unfinished


def test_of_several_faults_the_one_in_the_field_being_typed_is_told(copy):
    typed(copy(), "days", "0")
    assert typed(copy(), "camp/1/servant/level", "高い").node.path == "camp/1/servant/level"


def test_a_pasted_sheet_fills_a_character_and_keeps_its_skills(copy):
    node = copy().root.at("camp/0/servant")
    block = "【クラス】ランサー2　【真名】槍の人\nLv80\n筋力B 耐久C 敏捷A+ 魔力E 幸運D 宝具―\n属性：混沌"
    assert (
        copy().holding(node.holding(node.guide.pasted(node.model, node.data, block))).save() is None
    )
    sheet = GAMES["grail"].start(copy().campaign().data).player.servant.sheet
    assert (sheet.name, sheet.level, sheet.stats) == ("ランサー2", 80, (40, 30, 55, 10, 20, 0))
    assert (len(sheet.skills), sheet.notes) == (3, ("属性：混沌",))


def test_a_sheets_values_are_typed_renamed_and_never_doubled(copy):
    values = copy("free", "adventure").root.at("sheet/0/values")
    with pytest.raises(BadInput):
        values.at("0").renamed("Lv")
    for text, value in (
        ("[薬草、短剣]", ["薬草", "短剣"]),
        ("１２", 12),
        ('"12"', "12"),
        ("[]", []),
    ):
        typed(copy(), "sheet/0/values/0/value", text)
        assert copy().data["sheet"][0]["values"]["名前"] == {"value": value}


def test_a_sheet_that_the_file_has_as_pasted_text_opens_as_fields(copy):
    data = tomllib.loads(starter("grail", "ja")) | {"ranks": {"A": 99}}
    data["camp"][0]["servant"] = "名前：剣\nLv70\n筋力A 耐久B 敏捷C 魔力D 幸運E 宝具A"
    assert typed(copy(text=rewritten("", data)), "camp/0/servant/level", "71") is None
    sheet = GAMES["grail"].start(copy().campaign().data).player.servant.sheet
    assert (sheet.level, sheet.stats) == (71, (99, 40, 30, 20, 10, 99))
