"""The manual against the product."""

import re
from typing import get_args

import click
import pytest
import tomlkit

from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.form import Kind
from pbp.cli import pbp
from pbp.games.catalog import GAMES, read_campaign
from pbp.host.settings import config
from pbp.render.wording import load_wording
from pbp_engine.books import rows, sheets, system
from pbp_engine.grail import campaign, effects, house, names, picks, roster, skills
from pbp_engine.grail.events import Retreated
from tests.support import wars
from tests.support.process import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name, tmp_path):
    path = tmp_path / "example.toml"
    path.write_text(
        "\n".join(re.findall(r"```toml\n(.*?)```", page(name), re.DOTALL)), encoding="utf-8"
    )
    return path


def test_the_campaign_files_examples_make_a_war(tmp_path):
    file = read_campaign(examples("campaign-file.md", tmp_path))
    war = file.game.start(file.data)
    assert (war.day, war.player.mana, war.house.base_rates["2-1-0"]) == (3, 150, 85)


def test_the_examples_of_skills_make_a_war(tmp_path):
    path = examples("skills.md", tmp_path)
    roster_ = tomlkit.dumps(
        {"rules": "grail", **{k: v for k, v in wars.campaign().items() if k != "house"}}
    )
    path.write_text(roster_ + path.read_text("utf-8"), encoding="utf-8")
    assert "剣士" in GAMES["grail"].start(read_campaign(path).data).characters


def test_every_name_of_an_expression_is_documented():
    tables = (
        names.PEOPLE,
        names.SIDES,
        names.OF_A_PERSON,
        names.OF_THE_MOMENT,
        names.OF_A_MOVE,
        picks.OF_A_STAT,
        picks.COUNTS,
    )
    words = {word for table in tables for name, each in table.items() for word in (name, *each)}
    assert sorted(word for word in words - {"敵", "적"} if word not in page("skills.md")) == []


def test_the_other_examples_load(tmp_path):
    assert len(read_campaign(examples("free.md", tmp_path)).data["table"]) == 2
    assert config.read_config(examples("configuration.md", tmp_path)).campaigns
    wording = load_wording("grail", "ja", examples("templates.md", tmp_path))
    assert wording.tell(Retreated("剣")) == "剣は一目散に逃げ出した！"


def test_the_shipped_configuration_works_and_shows_every_setting(tmp_path):
    text = (ROOT / "scheduler.toml").read_text(encoding="utf-8")
    path = tmp_path / "scheduler.toml"
    path.write_text(re.sub(r"^# (?=\[\[|\w+ = )", "", text, flags=re.MULTILINE), encoding="utf-8")
    assert config.read_config(ROOT / "scheduler.toml").state == ROOT / "state"
    assert config.read_config(path).campaigns[0].model_fields_set == set(config.Entry.model_fields)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("configuration.md", config.Entry),
        *(("sheets.md", model) for model in (system.FileSheet, system.Check, system.State)),
        *(("sheets.md", model) for model in (system.Trigger, rows.Row, sheets.Entry)),
        *(
            ("campaign-file.md", model)
            for model in (campaign.GrailCampaign, roster.CampSheet, roster.Extra, campaign.Prologue)
        ),
        *(
            ("campaign-file.md", model)
            for model in (house.House, house.Temper, house.Tables, house.Happening)
        ),
        *(
            ("campaign-file.md", model)
            for model in (house.Action, house.Phase, campaign.PrologueStep, campaign.Background)
        ),
        *(("skills.md", model) for model in (house.Item, effects.Effect, skills.Condition)),
    ],
)
def test_every_setting_is_documented(name, model):
    keys = [field.alias or key for key, field in model.model_fields.items()]
    assert [key for key in keys if not re.search(f"`{key}[` ]", page(name))] == []


def test_every_call_in_the_manual_is_one():
    rows = re.findall(
        r"^\| [^|]+ \| (`.*`) \| ", page("calls.md").partition("## Dice")[0], re.MULTILINE
    )
    calls = [call for row in rows for call in re.findall("`(.*?)`", row)]
    assert len(calls) > 30
    assert [call for call in calls if not read_call(call + "\n1. a\n2. b", 100).questions] == []


def test_every_ask_of_the_grail_war_is_listed():
    assert [t for t in GAMES["grail"].topics if f"`{t}`" not in page("configuration.md")] == []


def test_every_effect_and_verdict_is_documented():
    kinds = get_args(effects.Kind)
    assert [kind for kind in kinds if f"| `{kind}` |" not in page("skills.md")] == []
    assert [kind for kind in Kind if f"| `{kind}` |" not in page("answers.md")] == []


def test_every_command_and_option_is_documented():
    def commands_of(group, prefix=""):
        context = click.Context(group)
        return {prefix + n: group.get_command(context, n) for n in group.list_commands(context)}

    commands = commands_of(pbp, "pbp ")
    for name, command in (commands | commands_of(commands["pbp gm"])).items():
        [row] = re.findall(
            rf"^\| `{name}(?: [^|`]*(?:\\\|[^|`]*)*)?` \| [A-Z[]", page("commands.md"), re.MULTILINE
        )
        options = [p.opts[0] for p in command.params if isinstance(p, click.Option)]
        assert [option for option in options if option not in row + "--config"] == []


def test_no_link_is_broken():
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", path.read_text(encoding="utf-8")):
            assert (path.parent / target).exists(), f"{path.name}: {target}"
