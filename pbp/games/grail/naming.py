"""What players and the GM call a war's camps, characters, options and powers."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from pbp.anchors.model.form import Request
from pbp.catalogue import LANGUAGES
from pbp.render.wording import Wording, stock_wording
from pbp_engine.asks import Ask, Requests
from pbp_engine.books.sheets import spelt
from pbp_engine.grail.camps import Camp, Character, Power
from pbp_engine.grail.effects import WHATS
from pbp_engine.grail.spending import offer_key
from pbp_engine.grail.stats import SPELLINGS
from pbp_engine.grail.war import War
from pbp_engine.message import Illegal
from pbp_engine.schema import suggest

WORDS: dict[str, Sequence[str]] = {
    **tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8")),
    **{str(stat): spellings for stat, spellings in SPELLINGS.items()},
}
_SEAL_USES = {
    "seal": "rate", "seal_mana": "mana", "reroll": "reroll", "retreat": "retreat",
    "command": "command",
}  # fmt: skip
_CAMP_SUFFIX = re.compile(r" ?(?:陣営|組|진영|camp)$", re.IGNORECASE)


def camp_names(camp: Camp) -> tuple[str, ...]:
    """A servant's `name` is public. What the thread has not learned is no name to it."""
    names = [camp.name, *(each.name for each in camp.servants), _CAMP_SUFFIX.sub("", camp.name)]
    names += [each.name for each in camp.members if any(m.stats_known for m in camp.members)]
    names += [each.sheet.true_name or each.name for each in camp.members if each.true_name_known]
    return tuple(dict.fromkeys(names))


def _own_names(character: Character) -> tuple[str | None, ...]:
    return character.key, character.name, character.sheet.true_name


def find_camp(war: War, typed: str) -> Camp:
    """Find the camp that a GM means, by its name or that of a member."""
    camps = [camp for camp in (*war.camps, *war.extras) if camp.members]
    found = [camp for camp in camps if camp.name == typed] or [
        camp
        for camp in camps
        if typed in (*camp_names(camp), *(n for each in camp.members for n in _own_names(each)))
    ]
    if len(found) != 1:
        names = [camp.name for camp in camps]
        raise Illegal("grail.no_one_camp", name=typed, mend=suggest(typed, names))
    return found[0]


def stance_named(typed: Any) -> Any:
    """Give the stance that a word of any language stands for, or else the word itself."""
    said = (
        (stock_wording("grail", language), s) for language in LANGUAGES for s in WHATS["stance"]
    )
    return next((s for wording, s in said if wording.named(s, "stance") == typed), typed)


def find_character(war: War, typed: str, role: str = "servant") -> Character:
    """Find whom a GM means. A camp's name stands for its member of this role, or else its lead."""
    if key := spelt(typed := typed.strip(), war.characters):
        return war.characters[key]
    found = [each for each in war.characters.values() if typed in _own_names(each)]
    camps = (camp for camp in war.camps if camp.members and typed in camp_names(camp))
    found = found or [(camp.master if role == "master" else None) or camp.lead for camp in camps]
    if len(found) != 1:
        raise Illegal("grail.no_one_character", name=typed, mend=suggest(typed, war.characters))
    return found[0]


def _with_short_form(name: str, *aliases: str) -> tuple[str, ...]:
    """Players say 護符 for 戦の護符."""
    last_word = re.split("[の ]", name)[-1]
    return (name, *aliases, *([last_word] if 1 < len(last_word) < len(name) else []))


def power_names(wording: Wording, power: Power) -> tuple[str, ...]:
    generic = WORDS["phantasm"] if power.source == "phantasm" and power.camp.player else ()
    return _with_short_form(wording.named(power.name), *power.skill.aliases, *generic)


def _fighter_name(war: War, camp: Camp, key: str) -> str:
    if key in ("servant", "composed"):
        return camp.lead.name if camp.members else camp.name
    if key == "master":
        return camp.master.name if camp.master else key
    if key.startswith("member:"):
        return key.removeprefix("member:")
    return friend.lead.name if (friend := war.camp(key)).members else key


def _team_names(team: Sequence[str]) -> list[str]:
    main, *subs = team
    if not subs:
        return [form.format(main) for form in WORDS["alone"]]
    places = [("as_main", main), *(("as_sub", sub) for sub in subs)]
    together = [joint.join(team) for joint in WORDS["and"]]
    return [*together, *(form.format(name) for place, name in places for form in WORDS[place])]


def option_names(war: War, wording: Wording, ask: Ask[Any], key: str) -> tuple[str, ...]:
    kind, _, name = key.partition(":")
    if ask.topic == "line_up":
        camp = war.camp(str(ask.about["camp"]))
        team = [_fighter_name(war, camp, each) for each in key.split("\t")]
        return (wording.say("part.team", team=team), *WORDS.get(key, ()), *_team_names(team))
    if kind == "camp":
        return camp_names(war.camp(name))
    if kind == "item":
        item = war.setup.items.get(name)
        return _with_short_form(wording.named(name), *(item.aliases if item else ()))
    if kind == "background":
        return (name,)
    if kind == "use":
        camps = (camp for camp in (war.player, *war.camps, *war.extras) if camp.members)
        power = next((p for camp in camps for p in war.powers(camp) if p.name == name), None)
        names = power_names(wording, power) if power else (wording.named(name),)  # used up
        return (*names, *(WORDS["use"] if ask.topic == "trigger" else ()))
    if key == "own_servant":
        return (war.player.lead.name, *WORDS[key])
    if key in war.setup.actions and ask.topic == "action":
        return (key, *war.setup.actions[key].aliases)
    groups = (ask.topic, "option", "stat")
    group = next((each for each in groups if wording.has(f"word.{each}.{key}")), "stock")
    # Among options, the only thing that a seal can mean is the one option that costs one.
    seal = WORDS["seal"] if key in _SEAL_USES and not isinstance(ask, Requests) else ()
    return (wording.named(key, group), *WORDS.get(key, ()), *seal)


def requests(war: War, wording: Wording, ask: Requests | None) -> tuple[Request, ...]:
    ask = ask or Requests("", "requests", ())
    offers = {offer.key: offer for offer in ask.offers}
    known = {key: option_names(war, wording, ask, key) for key in (*offers, *_SEAL_USES)}
    camp = war.player
    for power in (*war.powers(camp), *camp.declarable):  # what rests or is used up is refused
        if power.skill.timing != "action":  # that is an option, and no request
            known.setdefault(offer_key(power), power_names(wording, power))
    known["phantasm"] = tuple(WORDS["phantasm"])
    if "seal_mana" in offers and "seal" not in offers:  # outside a battle it has one use
        known["seal_mana"] += known.pop("seal")
    prices = {key: offer.cost for key, offer in offers.items() if offer.cost}
    return tuple(
        Request(
            key,
            names,
            offered=key in offers,
            alone=offers[key].alone if key in offers else False,
            paid_with="seal" if key != "seal" and (key in _SEAL_USES or key in prices) else None,
            price=prices.get(key, 1),
            takes_words=key == "command",
        )
        for key, names in known.items()
    )
