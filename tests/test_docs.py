"""The manual against the product."""

import re
import unicodedata
from collections import Counter
from typing import get_args
from urllib.parse import unquote

import click
import pytest
import tomlkit

from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.form import Kind
from pbp.cli import pbp
from pbp.games.registry import GAMES, read_campaign
from pbp.host.settings import config
from pbp.render.wording import load_wording
from pbp_engine.books import rows, sheets, system
from pbp_engine.grail import campaign, effects, house, names, people, picks, roster, skills
from pbp_engine.grail.events import Retreated
from tests.support import wars
from tests.support.books import blocks_in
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
        people.PEOPLE,
        names.SIDES,
        names.OF_A_PERSON,
        names.OF_THE_MOMENT,
        names.OF_A_MOVE,
        picks.OF_A_STAT,
        picks.COUNTS,
    )
    words = {word for table in tables for name, each in table.items() for word in (name, *each)}
    assert sorted(word for word in words - {"敵", "적"} if word not in page("skills.md")) == []


def test_the_example_of_domination_is_the_rulebooks_game(tmp_path):
    path = tmp_path / "example.toml"
    path.write_text(blocks_in("domination.md")[0], encoding="utf-8")
    file = read_campaign(path)
    played = file.game.start(file.data).campaign
    assert (played.last_round, played.keep) == (11, {8: 4, 9: 3, 10: 2})


def test_the_other_examples_load(tmp_path):
    tables = read_campaign(examples("sheets.md", tmp_path)).data["table"]
    assert [table["name"] for table in tables] == ["天気", "反応", "事故"]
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
    assert [kind for kind in Kind if f"| `{kind}` |" not in page("calls.md")] == []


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


def without_code_blocks(text):
    return re.sub(r"^ *```.*?^ *```", "", text, flags=re.DOTALL | re.MULTILINE)


def slug(heading):
    """Give GitHub's anchor for a heading, which keeps the letters and digits of any script."""
    shown = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", heading).strip().lower()
    categories = ("L", "M", "Nd", "Nl", "Pc")
    kept = (c for c in shown if c in " -" or unicodedata.category(c).startswith(categories))
    return "".join(kept).replace(" ", "-")


def anchors_in(text):
    headings = re.findall(r"^#{1,6} +(.*)", without_code_blocks(text), re.MULTILINE)
    counts = Counter(map(slug, headings))
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


def broken_links(path):
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(path.read_text(encoding="utf-8")))
    links = re.findall(r"\]\(([^)\s]+)", prose) + re.findall(r'\b(?:src|href)="([^"]+)', prose)
    for link in links:
        if re.match(r"[a-z]+:", link):
            continue
        name, _, anchor = map(unquote, link.partition("#"))
        target = path.parent / name if name else path
        if not target.exists() or (anchor and anchor not in anchors_in(target.read_text("utf-8"))):
            yield link


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("`pbp verify`", "pbp-verify"),
        ("The GM's operations", "the-gms-operations"),
        ("2. [Sheets](sheets.md), and gm_trip", "2-sheets-and-gm_trip"),
        ("１．安価（コンマ）・ダイスのルール", "１安価コンマダイスのルール"),
        ("첫 저녁: 앵커 걸기", "첫-저녁-앵커-걸기"),
    ],
)
def test_a_heading_has_githubs_anchor(heading, anchor):
    assert slug(heading) == anchor


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    (tmp_path / "other.md").write_text("# 安価\n## 安価\n```sh\n# comment\n```\n", encoding="utf-8")
    sound = ["other.md#安価", "other.md#%E5%AE%89%E4%BE%A1-1", "#top", "https://example.test/#a"]
    broken = ["gone.md", "other.md#安価-2", "other.md#comment", "#安価"]
    links = "\n".join(f"[a]({link})" for link in sound + broken)
    (tmp_path / "page.md").write_text(f"# Top\n`[a](code)`\n{links}", encoding="utf-8")
    assert [*broken_links(tmp_path / "page.md")] == broken


@pytest.mark.parametrize(
    "path",
    sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")]),
    ids=lambda path: path.relative_to(ROOT).as_posix(),
)
def test_no_link_is_broken(path):
    assert [*broken_links(path)] == []
