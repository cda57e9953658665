"""The Grail War's words and views."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from pbp.anchors.model.form import Request
from pbp.games.game import BattleQuery, Demo, Field, Game, Party, Report
from pbp.games.grail.standins import GrailStandIns
from pbp.render.wording import Wording
from pbp_engine.asks import Ask, Question, Requests
from pbp_engine.books.scope import Address
from pbp_engine.books.sheets import Books, Entry, Sheet
from pbp_engine.grail import edits
from pbp_engine.grail.campaign import GrailCampaign
from pbp_engine.grail.events import Figure
from pbp_engine.grail.house import Stance
from pbp_engine.grail.knowledge import standing
from pbp_engine.grail.mana import figure
from pbp_engine.grail.ruleset import Grail
from pbp_engine.grail.spending import key_of
from pbp_engine.grail.stats import SPELLINGS, STATS, stat_named
from pbp_engine.grail.war import Camp, Power, War
from pbp_engine.message import Illegal, Message
from pbp_engine.play import Edit
from pbp_engine.schema import suggest

if TYPE_CHECKING:
    from pbp.games.catalog import CampaignFile
    from pbp.games.simulating import Simulation

_WORDS: dict[str, Sequence[str]] = {
    **tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8")),
    **{str(stat): spellings for stat, spellings in SPELLINGS.items()},
}
_TOPICS = {
    **dict.fromkeys(("action", "scout_target", "raid_target", "craft_target", "talk"), "choice"),
    **dict.fromkeys(("meeting", "onlooker", "line_up", "stat", "third_choice"), "choice"),
    **dict.fromkeys(("hopeless", "requests", "escape", "rescue"), "choice"),
    **dict.fromkeys(("tables", "chance", "third", "result"), "roll"),
    "free_action": "text",
}
_SEAL_USES = ("seal", "seal_mana", "reroll", "retreat")
_CAMP_SUFFIX = re.compile(r" ?(?:陣営|組|진영|camp)$", re.IGNORECASE)


def camp_names(camp: Camp) -> tuple[str, ...]:
    """A servant's `name` is public. What the thread has not learned is no name to it."""
    names = [camp.name, camp.sheet.servant.name, _CAMP_SUFFIX.sub("", camp.name)]
    if camp.stats_known:
        names.append(camp.sheet.master.name)
    if camp.true_name_known and camp.sheet.servant.true_name:
        names.append(camp.sheet.servant.true_name)
    return tuple(names)


def find_camp(war: War, typed: str) -> Camp:
    """Find the camp that a GM means."""
    exact = [camp for camp in war.camps if camp.name == typed]
    found = exact or [c for c in war.camps if typed in (*camp_names(c), c.sheet.master.name)]
    if len(found) != 1:
        names = [camp.name for camp in war.camps]
        raise Illegal("grail.no_one_camp", name=typed, mend=suggest(typed, names))
    return found[0]


class GrailGame(Game[War]):
    name = "grail"
    rules = Grail()
    topics = _TOPICS
    dice = ("trip", "trip+comma", "digest", "comma", "board")
    demo = Demo(GrailStandIns)
    battle_events = ("BattleBegan",)
    scenes = ("battle", "meeting")
    steps = ("events", "action", "talk", "mana")
    free_edits = True
    value_spellings = MappingProxyType({**_WORDS, "level": ("レベル", "레벨")})

    def start(self, data: Mapping[str, Any]) -> War:
        return War.of(GrailCampaign.model_validate(data))

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        return edits.between(GrailCampaign.model_validate(old), GrailCampaign.model_validate(new))

    def edits(self, state: War, subject: str, settings: Sequence[tuple[str, Any]]) -> list[Edit]:
        camp = find_camp(state, subject)
        changes = []
        for key, value in settings:
            path = key.split(".", 1)
            if path[0] == "stances" and len(path) == 2:
                path[1] = find_camp(state, path[1]).name
            changes.append(Edit(("camp", camp.name, *path), value))
        return changes

    def books(self, state: War, wording: Wording) -> Books:
        books = Books()
        for name, (camp, role) in _characters(state).items():
            sheet = getattr(camp.sheet, role)
            own = {"mana": camp.mana} if role == "servant" else {"seals": camp.seals}
            numbers = {"level": sheet.level, **dict(zip(STATS, sheet.stats, strict=True)), **own}
            values = {key: Entry(value=number) for key, number in numbers.items()}
            books.sheets[name] = Sheet(not camp.player, values)
        return books

    def value_label(self, name: str) -> Message:
        return edits.LABELS.get(name) or edits.stat_label(stat_named(name))

    def setting(self, state: War, wording: Wording, address: Address, value: int) -> Edit:
        camp, role = _characters(state)[address.sheet]
        of_the_camp = address.name in ("mana", "seals")
        return Edit(("camp", camp.name, *[role] * (not of_the_camp), address.name), value)

    def insertion(self, state: War, scene: str, subjects: Sequence[str], *, waits: bool) -> Edit:
        camps = [find_camp(state, typed).name for typed in subjects]
        return Edit(("insert",), {"kind": scene, "camps": camps, "waits": waits})

    def skipping(self, state: War, step: str | None) -> Edit:
        return Edit(("skip",), step or state.step)

    def names(self, state: War, wording: Wording, ask: Ask[Any], key: str) -> tuple[str, ...]:
        kind, _, name = key.partition(":")
        if kind == "camp":
            return camp_names(state.camp(name))
        if kind == "item":
            return _with_short_form(wording.named(name), *state.setup.items[name].aliases)
        if kind == "use":
            powers = (p for camp in (state.player, *state.camps) for p in state.powers(camp))
            power = next((power for power in powers if power.name == name), None)
            return _power_names(wording, power) if power else (wording.named(name),)  # used up
        if ask.topic == "line_up":
            sheet = state.camp(str(ask.about["camp"])).sheet
            own = {"servant": sheet.servant.name, "master": sheet.master.name}
            team = [own.get(who) or state.camp(who).sheet.servant.name for who in key.split("\t")]
            return (wording.say("part.team", team=team), *_WORDS.get(key, ()))
        if key == "own_servant":
            return (state.player.sheet.servant.name, *_WORDS[key])
        if key in state.setup.actions and ask.topic == "action":
            return (key, *state.setup.actions[key].aliases)
        group = next(
            (g for g in (ask.topic, "option", "stat") if wording.has(f"word.{g}.{key}")), "stock"
        )
        # Among options, the only thing that a seal can mean is the one option that costs one.
        seal = _WORDS["seal"] if key in _SEAL_USES and not isinstance(ask, Requests) else ()
        return (wording.named(key, group), *_WORDS.get(key, ()), *seal)

    def requests(self, state: War, wording: Wording, ask: Requests | None) -> tuple[Request, ...]:
        ask = ask or Requests("", "requests", ())
        offers = {offer.key: offer for offer in ask.offers}
        known = {key: self.names(state, wording, ask, key) for key in (*offers, *_SEAL_USES)}
        for power in state.powers(state.player):
            known.setdefault(key_of(power), _power_names(wording, power))
        known["phantasm"] = tuple(_WORDS["phantasm"])
        if "seal_mana" in offers and "seal" not in offers:  # outside a battle it has one use
            known["seal_mana"] += known.pop("seal")
        return tuple(
            Request(
                key,
                names,
                offered=key in offers,
                alone=offers[key].alone if key in offers else False,
                paid_with="seal" if key in _SEAL_USES[1:] else None,
            )
            for key, names in known.items()
        )

    def public_view(self, state: War, wording: Wording) -> str:
        camp = state.player
        return wording.say(
            "view.public",
            day=state.day,
            step=state.step,
            last_day=state.last_day,
            figures=[figure(state, camp, role) for role in ("servant", "master")],
            standing=standing(state),
        )

    def gm_view(self, state: War, wording: Wording) -> str:
        camps = [_camp_view(state, camp) for camp in state.camps]
        pending = {"interludes": state.interludes, "skips": state.skips}
        return wording.say("view.gm", day=state.day, step=state.step, camps=camps, **pending)

    def whose(self, ask: Ask[Any], wording: Wording) -> str | None:
        if acting := re.search("/by/([^/]+)/[^/]+/target$", ask.place):
            return acting[1]
        return str(ask.about["camp"]) if "camp" in ask.about else None

    def parties(self, state: War, wording: Wording) -> list[Party]:
        def party(camp: Camp) -> Party:
            view = wording.say(
                "view.gm",
                day=state.day,
                step=state.step,
                camps=[_camp_view(state, camp)],
                interludes=(),
                skips=(),
            )
            skills = (wording.say("part.skill", s=skill) for skill in camp.sheet.skills)
            text = "\n".join([view.partition("\n")[2].strip("\n"), *skills])
            return Party(
                camp.name,
                camp.mana,
                camp.player,
                camp.out,
                text,
                _fields(camp),
                secret=not camp.player,
            )

        return [party(camp) for camp in state.camps]

    def odds(self, wording: Wording, question: Question) -> list[tuple[str, float]]:
        for ask in question.asks:
            if isinstance(chances := ask.about.get("chances"), dict):
                return [(wording.word(stat, "stat"), chance) for stat, chance in chances.items()]
            if isinstance(rate := ask.about.get("rate"), int):
                return [("", rate)]
        return []

    def simulate(self, file: "CampaignFile", simulation: "Simulation") -> Report:
        from pbp.games.grail.balance import balance

        return balance(file.data, simulation)

    def battle_odds(self, file: "CampaignFile", query: BattleQuery) -> Report:
        from pbp.games.grail.odds import work_out

        return work_out(self.start(file.data), file.wording, query)


def _characters(war: War) -> dict[str, tuple[Camp, str]]:
    """Find each character's camp and role. Namesakes have their camps' names before their own."""
    every = [(getattr(c.sheet, role).name, c, role) for c in war.camps for role in edits.ROLES]
    names = [name for name, _, _ in every]
    return {
        name if names.count(name) == 1 else f"{camp.name}・{name}": (camp, role)
        for name, camp, role in every
    }


def _fields(camp: Camp) -> list[Field]:
    labels = edits.LABELS
    fields = [Field("mana", camp.mana, labels["mana"]), Field("seals", camp.seals, labels["seals"])]
    for role, sheet in (("servant", camp.sheet.servant), ("master", camp.sheet.master)):
        fields.append(Field(f"{role}.level", sheet.level, labels["level"], edits.ROLES[role]))
        fields += (
            Field(f"{role}.{stat}", value, edits.stat_label(stat))
            for stat, value in zip(STATS, sheet.stats, strict=True)
        )
    return fields


@dataclass(frozen=True)
class CampView:
    camp: Camp
    cap: int
    figures: list[Figure]
    stances: list[tuple[str, Stance]]


def _camp_view(war: War, camp: Camp) -> CampView:
    stances = ((rival.name, war.stance(camp, rival)) for rival in war.rivals_of(camp))
    return CampView(
        camp,
        war.cap(camp),
        [figure(war, camp, role) for role in ("servant", "master")],
        [(name, stance) for name, stance in stances if stance],
    )


def _with_short_form(name: str, *aliases: str) -> tuple[str, ...]:
    """Players say 護符 for 戦の護符."""
    last_word = re.split("[の ]", name)[-1]
    return (name, *aliases, *([last_word] if 1 < len(last_word) < len(name) else []))


def _power_names(wording: Wording, power: Power) -> tuple[str, ...]:
    generic = _WORDS["phantasm"] if power.source == "phantasm" and power.camp.player else ()
    return _with_short_form(wording.named(power.name), *power.skill.aliases, *generic)


GAME = GrailGame()
