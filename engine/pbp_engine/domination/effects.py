"""The effects that happen at a moment."""

from collections.abc import Iterable, Iterator
from typing import Literal

from pbp_engine.domination.cards import Names
from pbp_engine.domination.conditions import (
    InForce,
    amount_of,
    applies,
    effects_of,
    is_spared,
    source_of,
)
from pbp_engine.domination.events import Affected, Changed, Moved, NameRevealed
from pbp_engine.domination.field import check_entry
from pbp_engine.domination.table import BATTLEFIELDS, MOST_MANA, PLACES, SEALS, Player, Tabletop
from pbp_engine.domination.vocabulary import CardEffect, Place, Trigger
from pbp_engine.events import Event

Events = Iterator[Event]


def gain_mana(player: Player, amount: int) -> int:
    before, player.mana = player.mana, min(max(player.mana + amount, 0), MOST_MANA)
    return player.mana - before


def gain_vp(player: Player, amount: int) -> int:
    amount = max(amount, -player.vp)
    player.vp += amount
    player.gained += max(amount, 0)
    return amount


def change(
    table: Tabletop,
    player: Player,
    what: Literal["mana", "vp", "seals"],
    amount: int,
    source: Names | Literal["seals", "recon"],
) -> Events:
    if what == "seals":  # only a stolen seal can be a fourth
        amount = max(min(amount, max(SEALS - player.seals, 0)), -player.seals)
        player.seals += amount
    else:
        amount = (gain_mana if what == "mana" else gain_vp)(player, amount)
    if amount:
        yield Changed(table.name(player), what, amount, getattr(player, what), source)


def reveal(table: Tabletop, player: Player) -> Events:
    if not player.revealed:
        player.revealed = True
        pack = table.campaign.pack
        servant = pack.servants[player.servant]
        skills = tuple(pack.cards[key] for key in dict.fromkeys(servant.skills))
        yield NameRevealed(table.name(player), servant.name, skills)


def go(
    table: Tabletop, player: Player, place: Place, paid: int, source: Names | None = None
) -> Events:
    player.place, player.terrain = place, ()
    player.mana -= paid
    yield Moved(table.name(player), place, paid, player.mana, source)
    yield from trigger(table, player, "enter")


def can_take_to(effect: CardEffect, player: Player, place: Place) -> bool:
    if effect.do == "step":
        return PLACES.index(place) == PLACES.index(player.place or place) + 1
    return effect.do == "move" and place in (effect.places or ()) and place != player.place


def trigger(
    table: Tabletop,
    player: Player,
    when: Trigger,
    among: Iterable[InForce] | None = None,
    to: Place | None = None,
) -> Events:
    """`to` is where the seat wants a card to take it, if one can."""
    among = effects_of(table, player, when) if among is None else among
    if not (due := [found for found in among if found.effect.when == when]):
        return
    if when in ("play", "battle") and (source := source_of(table, player, "silence")):
        yield Affected(table.name(player), "silence", source)
        return
    # Doubling takes in every other reward.
    due.sort(key=lambda found: found.effect.do == "double_vp")
    for at, found in enumerate(due):
        effect = found.effect
        if not applies(table, found) or not _first_time(table, found, due[:at]):
            continue
        if effect.do in ("move", "step"):
            if to and can_take_to(effect, player, to):
                check_entry(table, player, to)
                yield from go(table, player, to, 0, found.source)
            continue
        for target in _targets(table, player, effect):
            yield from _apply(table, found, target)


def _first_time(table: Tabletop, found: InForce, earlier: Iterable[InForce]) -> bool:
    """Note that an effect which works only once has worked, and say whether it had not yet."""

    def key_of(each: InForce) -> str | None:
        effect, source, _, slot = each
        round_ = table.round * (effect.once == "round")
        return effect.once and f"{source.en}/{slot}/{effect.when}/{effect.do}/{round_}"

    if (key := key_of(found)) is None:
        return True
    # In the first edition, a holder's alike effects shared one key, so only the first worked.
    if table.edition > 1 and (alike := [*map(key_of, earlier)].count(key)):
        key += f"/{alike + 1}"
    owner = found.owner
    first, owner.done = key not in owner.done, tuple(dict.fromkeys((*owner.done, key)))
    return first


def _targets(table: Tabletop, player: Player, effect: CardEffect) -> list[Player]:
    others = table.opponents(player)
    best = max((each.power for each in (player, *others)), default=0)
    named = {
        "self": [player],
        "opponents": others,
        "chosen": [other for other in others if other.seat == player.chosen],
        "leaders": [other for other in others if other.power == best],
        "winners": [other for other in others if other.won],
    }
    return [target for target in named[effect.to] if not is_spared(table, target, effect)]


def _apply(table: Tabletop, found: InForce, target: Player) -> Events:
    effect, source, owner, _ = found
    amount, name = amount_of(table, found), table.name(target)
    match effect.do:
        case "mana" | "vp" | "seals":
            yield from change(table, target, effect.do, amount, source)
        case "set_mana":
            yield from change(table, target, "mana", amount - target.mana, source)
        case "double_vp":
            yield from change(table, target, "vp", target.gained, source)
        case "steal_seal" if target.seals:
            yield from change(table, target, "seals", -1, source)
            owner.seals += 1
            yield Changed(table.name(owner), "seals", 1, owner.seals, source)
        case "defeat" if lucky := source_of(table, target, "ignore_defeat"):
            yield Affected(name, "ignore_defeat", lucky)
        case "reveal":
            yield from reveal(table, target)
        case "defeat" | "take_terrain" | "hide" | "regain" | "leave" | "strengthen" | "survive":
            if _mark(table, found, target):
                yield Affected(name, effect.do, source)


def _mark(table: Tabletop, found: InForce, target: Player) -> bool:
    """Return False where there was nothing to do."""
    effect, _, _, slot = found
    match effect.do:
        case "defeat":
            target.defeated = True
        case "take_terrain" if target.place in BATTLEFIELDS:
            for each in table.at(target.place):
                each.terrain = (0, 1) if each is target else ()
        case "hide" if target.revealed:
            target.revealed = False
        case "regain" if back := [
            s for s in target.spent if "phantasm" in table.card(target, s).traits
        ]:
            target.spent = tuple(each for each in target.spent if each not in back)
        case "leave" if slot and slot not in target.gone:
            target.gone += (slot,)
        case "strengthen" if slot:
            copies = (
                s for s, key in target.cards.items() if key == target.cards[slot] and s != slot
            )
            target.strengthened += tuple((each, effect.amount or 0) for each in copies)
        case "survive":
            target.out = False
        case _:
            return False
    return True
