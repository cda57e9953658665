"""The player's page: the file, and the line of each call from which it shows the game.

The line is a row of numbers, each of them a character in UTF-8. A list has its length before it.
``templates/web/player/table.js`` reads them in the order in which they are written here. Pages stay
on the web for a whole game, so that order can change only with `_FORMAT`.
"""

import base64
import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, get_args

from pbp.catalogue import TEMPLATES, posts
from pbp.dice import marks
from pbp.games.domination.views import seat_view
from pbp.games.sheets import filled_in
from pbp.render.wording import Wording
from pbp_engine.asks import Question
from pbp_engine.chance import Draw
from pbp_engine.domination import codes, field, power, turn
from pbp_engine.domination.cards import Card, DominationCampaign
from pbp_engine.domination.conditions import holds, lasting_on
from pbp_engine.domination.field import OrderRefused, check_entry, check_walk
from pbp_engine.domination.table import BATTLEFIELDS, MOST_MANA, PLACES, Player, Tabletop
from pbp_engine.domination.vocabulary import CardEffect, Condition, Place, Trait

_FORMAT = 1
_PHASES = ("preparation", "outpost", "action", "battle")
_STATUSES = ("waits", "called", "turn")
"""A seat with none of these has no turn left in the phase."""
_ONE_BYTE = 128
_FILES = ("keys.js", "table.js", "orders.js", "page.js")


def _conditions(campaign: DominationCampaign) -> list[Condition]:
    """List the conditions that decide whether some card can be played, or what it costs."""
    cards = campaign.pack.cards.values()
    costs = (effect for card in cards for effect in card.effects if effect.do == "cost")
    lists = [*(card.needs for card in cards), *(effect.if_ + effect.unless for effect in costs)]
    return [each for each in get_args(Condition) if any(each in listed for listed in lists)]


def _fingerprint(campaign: DominationCampaign) -> list[int]:
    """By this a page knows a game with other cards, which it would show wrongly."""
    own = campaign.model_dump_json(include={"pack", "masters"}, exclude_defaults=True)
    return [byte % _ONE_BYTE for byte in hashlib.sha256(f"{_FORMAT}{own}".encode()).digest()[:2]]


def _listed(numbers: Iterable[int]) -> list[int]:
    return [len(every := [*numbers]), *every]


def _used_cards(table: Tabletop, player: Player) -> Iterator[int]:
    """Give what has become of each skill that the thread has seen, if that matters to its use."""
    skills = [slot for slot in player.cards if slot[0] != "a"]
    for index, slot in enumerate(skills):
        is_dearer = any(effect.per == "use" for effect in table.card(player, slot).effects)
        uses = sum(used == slot and number < table.round for used, number in player.uses)
        is_away = slot in (*player.gone, *player.spent, *player.face_up) and not player.acted
        grown = power.base_power(table, player, slot) - table.card(player, slot).power
        if is_away or grown > 0 or (uses and is_dearer):
            yield from (index, is_away, max(grown, 0), uses)


def _open_places(
    table: Tabletop, player: Player, check: Callable[[Tabletop, Player, Place], None]
) -> int:
    """Give a bit for each place that the seat could go to, if it had the mana."""
    twin, bits = table.copy(), 0
    (rich := twin.player(player.seat)).mana = MOST_MANA
    for index, place in enumerate(PLACES if table.phase == "action" else ()):
        with suppress(OrderRefused):
            check(twin, rich, place)
            bits |= 1 << index
    return bits


def _seat(table: Tabletop, player: Player, status: str | None) -> Iterator[int]:
    pack, view = table.campaign.pack, seat_view(table, player)
    yield [*pack.masters].index(player.master)
    yield [*pack.servants].index(player.servant) + 1 if view.servant else 0
    yield PLACES.index(player.place) + 1 if player.place else 0
    yield from (view.terrain, player.vp, player.mana, player.seals, player.tokens)
    yield 0 if view.power is None else max(view.power, 0) + 1
    yield _STATUSES.index(status) + 1 if status else 0
    yield bool(player.key)
    if player.key:
        true = (holds(table, player, each) for each in _conditions(table.campaign))
        bans = lasting_on(table, player, "ban") if player.place else ()
        hand = () if player.acted else player.hand  # what a default order left would tell its cost
        yield from _listed(sorted(codes.CODES.index(player.codes[slot]) for slot in hand))
        yield from _listed(index for index, is_true in enumerate(true) if is_true)
        yield from _listed(get_args(Trait).index(found.effect.trait) for found in bans)
        yield from _listed(_used_cards(table, player))
        yield from (_open_places(table, player, each) for each in (check_walk, check_entry))


def table_mark(table: Tabletop, question: Question) -> str:
    """Give the line, which has only what the thread knows, or "" if nobody plays from the page."""
    if not (table.round and any(player.key for player in table.in_turn)):
        return ""
    statuses = {e.about["seat"]: "called" if e.about["called"] else "waits" for e in question.early}
    statuses[question.asks[0].about["seat"]] = "turn"
    pack, has_event = table.campaign.pack, table.phase != "preparation"
    numbers = [*_fingerprint(table.campaign), table.round, _PHASES.index(table.phase)]
    numbers.append([*pack.events].index(table.events[table.round - 1]) + 1 if has_event else 0)
    for place in BATTLEFIELDS:
        keys, shown = table.objectives.get(place, ()), table.objectives_at(place)
        numbers += _listed([*pack.objectives].index(key) + 1 if shown else 0 for key in keys)
    numbers.append(len(table.in_turn))
    for player in table.in_turn:
        numbers += map(int, _seat(table, player, statuses.get(player.seat)))
    # By its two numbers a page finds its own seat, and knows that no reader has forged the line.
    signed = "table " + ",".join(map(str, numbers))
    for player in (player for player in table.in_turn if player.key):
        numbers += divmod(Draw(player.secret, signed).below(_ONE_BYTE**2), _ONE_BYTE)
    numbers.append(sum(numbers) % _ONE_BYTE)
    return marks.for_the_page("table", "".join(map(chr, numbers)).encode())


def _adds_cards(effects: Iterable[CardEffect]) -> bool:
    return any(e.do == "more_cards" or (e.do == "additional" and e.if_) for e in effects)


def _card(card: Card, wording: Wording) -> dict[str, Any]:
    own = [effect.model_dump(by_alias=True) for effect in card.effects if effect.to == "self"]
    return card.model_dump(exclude={"effects"}) | {
        "name": wording.local(card.name),
        "tags": wording.say("part.card_tags", card=card),
        "text": wording.say("part.card_rules", card=card).strip(),
        "adds_cards": _adds_cards(card.effects),
        "effects": [e for e in own if e["do"] in ("cost", "move", "step", "mana", "additional")],
    }


def _facts(campaign: DominationCampaign, wording: Wording, rules: str) -> dict[str, Any]:
    pack, language = campaign.pack, wording.word("language", "sign")

    def told(entries: Iterable[Any]) -> list[dict[str, Any]]:
        return [
            each.model_dump(exclude={"effects"})
            | {"name": wording.local(each.name), "adds_cards": _adds_cards(effects)}
            | {"text": wording.say("part.effects", effects=effects)}
            for each in entries
            for effects in [getattr(each, "effects", ())]
        ]

    said = ("page.", "word.place.", "word.order.", "word.phase.")
    return {
        "title": campaign.title,
        "rules": rules.split("\n"),
        "words": {k: wording.say(k) for k in posts(language, "domination") if k.startswith(said)},
        "fingerprint": _fingerprint(campaign),
        "cards": {key: _card(card, wording) for key, card in pack.cards.items()},
        "masters": told(pack.masters.values()),
        "offered": [[*pack.masters].index(key) for key in campaign.master_keys],
        "servants": told(pack.servants.values()),
        "objectives": told(pack.objectives.values()),
        "events": told(pack.events.values()),
        "conditions": _conditions(campaign),
        "traits": get_args(Trait),
        "slots": codes.coded_slots(campaign),
        "codes": codes.CODES,
        "phases": _PHASES,
        "statuses": _STATUSES,
        "places": PLACES,
        "fares": field.FARES,
        "slotGains": {"workshop": field.WORKSHOP_MANA, "terrain": power.TERRAIN},
        "fieldVp": field.FIELD_VP,
        "rounds": campaign.rounds,
        "gate": turn.GATE,
        "sealMana": turn.SEAL_MANA,
        "mostMana": MOST_MANA,
    }


def page_for(campaign: DominationCampaign, wording: Wording, rules: str) -> str:
    """Make the page. It has nothing of the deal, so it is the same for everybody."""
    folder = TEMPLATES / "web" / "player"
    script = "\n".join((folder / name).read_text("utf-8") for name in _FILES)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    facts, style = _facts(campaign, wording, rules), (folder / "page.css").read_text("utf-8")
    return filled_in(
        "player/page.html", wording, facts=facts, script=script, digest=digest, style=style
    )
