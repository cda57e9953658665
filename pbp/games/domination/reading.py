"""From a post to an order in the engine's words. Nothing that a player asks for is dropped."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import cast

from pbp.anchors.answers.choices import NOTHING, ambiguous
from pbp.anchors.model.form import Kind, Reading
from pbp.games.domination.statements import Statements, statements_in
from pbp.games.domination.tokens import MINOR, OrderLine, OrderToken
from pbp.post import Post
from pbp_engine.asks import Order
from pbp_engine.domination.field import OrderRefused
from pbp_engine.domination.power import SEAL_POWER
from pbp_engine.domination.table import BATTLEFIELDS, PLACES, Player, Tabletop
from pbp_engine.domination.turn import (
    CARDS,
    DEFAULT,
    NO_CARD,
    SEAL_MANA,
    facing,
    is_ability,
    is_at_hand,
)

_SEAL_WORDS = ("seal", "mana", "power", "count", "amount")
_MEANINGFUL = {
    "preparation": {"name", "default", "yes", "no"},
    "outpost": {*PLACES, "default", "code"},
    "action": {*PLACES, "code", "name", "seal", "default", "down", "up", "mana", "power"},
    "battle": {"name", "default"},
}
_AMENDING = {*PLACES, "code", "name", "seal", "down"}
"""Talk that has one of these words may be part of the order beside it."""
_GAINS = {"mana": str(SEAL_MANA), "power": str(SEAL_POWER)}
_MOST_CHOICES = 3
_UNKNOWN_BY_A_CARD = re.compile("unknown (code|name)|(code|name) .*unknown")


def masters_by_name(table: Tabletop, keys: Sequence[str]) -> dict[str, str]:
    return {name: key for key in keys for name in table.campaign.pack.masters[key].name.every}


def _cards(table: Tabletop) -> dict[str, str]:
    """Every card of the pack is known, so that a reading shows nothing of a seat's hand."""
    return {
        name: key for key, card in table.campaign.pack.cards.items() for name in card.name.every
    }


def read(table: Tabletop, ask: Order, post: Post) -> Reading:
    player, meaningful = table.player(cast(int, ask.about["seat"])), _MEANINGFUL[ask.topic]
    seated = [each.master for each in table.players]
    others = masters_by_name(table, seated) if ask.topic == "battle" else _cards(table)
    names = dict.fromkeys(table.name(player).every, "") | ({} if ask.topic == "outpost" else others)
    said = statements_in(post.body, names, meaningful)
    try:
        if ask.topic == "outpost" and (choices := _choices(said)):
            return Reading(Kind.ANSWER, text=" ".join(choices))
        if not (tokens := _stated(said, ask.topic)):
            return Reading(Kind.NOT_AN_ANSWER, "unclear") if said.may_be_meant else NOTHING
        words = _words(table, ask, tokens)
        if ask.topic == "action":
            _refuse_half_a_name(table, player, said.whole)
            _refuse_a_doubtful_face(player, said, words)
        guard = [facing(table, player)] if ask.about.get("called") else []
        return Reading(Kind.ANSWER, text=" ".join([*words, *guard]))
    except OrderRefused as refusal:
        return ambiguous(refusal.reason)


def _choices(said: Statements) -> list[str]:
    """Give the places of `미야마, 자리 없으면 신토`, in the order of preference."""
    if not said.has_second_choice:
        return []
    kinds = [token.kind for line in said.whole for token in line.tokens]
    places = [*dict.fromkeys(str(kind) for kind in kinds if kind in PLACES)]
    if places and not 1 < len(places) <= _MOST_CHOICES:
        raise OrderRefused("unclear")
    return places


def _stated(said: Statements, topic: str) -> list[OrderToken]:
    """Give the words of the order, or none for talk. Two cards show that any words are one."""
    cards = sum(token.kind in ("code", "name") for each in said.in_order for token in each.tokens)
    if not (said.firm or (cards >= CARDS and topic == "action")):
        return []
    meaningful = _MEANINGFUL[topic]
    is_amended = any(each.kinds & _AMENDING for each in said.talk if topic == "action")
    if is_amended or (said.loose and topic == "action" and cards < CARDS):
        raise OrderRefused("unclear")
    tokens = []
    for each in said.in_order:
        stray = {"unknown", *(each.kinds - meaningful)}
        if each.clean and "no" in each.kinds - meaningful:
            raise OrderRefused("unclear")
        tokens += [*(t for t in each.tokens if t.kind not in stray), OrderToken("comma")]
    if any(token.kind == "code" for token in tokens) and topic == "outpost":
        raise OrderRefused("not_yet")
    return tokens


def _refuse_half_a_name(table: Tabletop, player: Player, every: Iterable[OrderLine]) -> None:
    """`보석도 충전할게요` asks for a master's card, and must not be passed over as talk."""
    cards = (table.card(player, slot) for slot in player.cards if slot[0] == "m")
    parts = (part for card in cards for name in card.name.every for part in name.upper().split())
    stems = {part if part.isascii() else part[:2] for part in parts if len(part) > 1}
    for line in every:
        unknown = "".join(t.value if t.kind == "unknown" else " " for t in line.tokens)
        if any(stem in unknown for stem in stems):
            raise OrderRefused("half_a_name")


def _refuse_a_doubtful_face(player: Player, said: Statements, words: Sequence[str]) -> None:
    """An unknown word may mean "face down", and a card that has been shown stays seen."""
    places = [word.lstrip(">") for word in words if word.lstrip(">") in PLACES]
    faces = {kind for each in said.in_order for kind in each.kinds} & {"down", "up"}
    shapes = (" ".join(token.kind for token in each.tokens) for each in said.in_order)
    may_hide = next(iter(places), player.place) not in BATTLEFIELDS
    if may_hide and not faces and any(map(_UNKNOWN_BY_A_CARD.search, shapes)):
        raise OrderRefused("which_face")


def _words(table: Tabletop, ask: Order, tokens: list[OrderToken]) -> list[str]:
    player = table.player(cast(int, ask.about["seat"]))
    if ask.topic == "preparation" and not any(token.kind == "name" for token in tokens):
        said_yes = {
            token.kind == "yes" for token in tokens if token.kind not in ("comma", "all", "only")
        }
        if len(said_yes) > 1 or (True in said_yes and ask.words[1:]):
            raise OrderRefused("unclear")
        return [ask.words[0] if True in said_yes else DEFAULT]
    if ask.topic in ("action", "preparation"):
        if any(token.kind == "no" for token in tokens):
            raise OrderRefused("unclear")
        tokens = [token for token in tokens if token.kind != "yes"]
        return _TurnReader(table, player, ask).words(tokens)
    seats = {other.master: str(other.seat) for other in table.players}
    meant = {seats.get(t.value, t.kind) for t in tokens if t.kind not in MINOR}
    if len(meant) > 1:
        raise OrderRefused("unclear")
    return [*meant]


class _TurnReader:
    def __init__(self, table: Tabletop, player: Player, ask: Order) -> None:
        self._table, self._player = table, player
        codes = cast(Mapping[str, str], ask.about["codes"])
        self._by_code = {code: slot for slot, code in codes.items()}
        self._at_hand = [s for s in player.cards if s in ask.words or is_at_hand(player, s)]
        self._words: list[str] = []
        self._faces: dict[int, str | None] = {}
        """The key is the index of each card among the words."""

    def words(self, tokens: list[OrderToken]) -> list[str]:
        # A name stands for a copy that no code in the order names.
        coded = {self._by_code.get(token.value) for token in tokens if token.kind == "code"}
        self._at_hand = [slot for slot in self._at_hand if slot not in coded]
        is_partial = OrderToken("only") in tokens
        tokens = [token for token in tokens if token.kind != "only"]
        clauses = groupby(tokens, lambda token: token.kind == "comma")
        for_all = {self._clause([*clause]) for comma, clause in clauses if not comma} - {None}
        if len(for_all) > 1:
            raise OrderRefused("unclear")
        # A card that is shown by mistake cannot be taken back, so beside "down" it needs an "up".
        faces = {token.kind for token in tokens} & {"down", "up"}
        rest = "down" if faces == {"down"} and not is_partial else next(iter(for_all), None)
        down = {index for index, face in self._faces.items() if (face or rest) == "down"}
        return [f"-{word}" if index in down else word for index, word in enumerate(self._words)]

    def _clause(self, tokens: list[OrderToken]) -> str | None:
        """Read a clause. If it has no card, return the face that it names for the whole order."""
        cards: list[int] = []
        ahead = None
        for is_seal, run in groupby(
            _with_counts(tokens, self._player.seals), lambda token: token.kind in _SEAL_WORDS
        ):
            if is_seal:
                self._words += _seals([*run])
                continue
            for token in run:
                if token.kind in ("down", "up") and cards and not ahead:
                    self._faces |= {index: self._faces[index] or token.kind for index in cards}
                elif token.kind in ("down", "up"):
                    if ahead and cards and token == tokens[-1]:
                        raise OrderRefused("unclear")
                    ahead = token.kind
                elif token.kind in PLACES:
                    played = self._faces or DEFAULT in self._words
                    self._words.append(f">{token.kind}" if played else token.kind)
                elif token.kind == "default":
                    self._words.append(DEFAULT)
                else:
                    self._words.append(slot := self._slot(token))
                    if not is_ability(self._table, self._player, slot):
                        cards.append(len(self._words) - 1)
                        self._faces[cards[-1]] = ahead
        return None if cards else ahead

    def _slot(self, token: OrderToken) -> str:
        if token.kind == "code":
            slot = self._by_code.get(token.value, NO_CARD)
            # The thread knows the hand's codes, and every servant has as many skills.
            if slot[0] == "a" and slot not in self._player.hand:
                raise OrderRefused("no_such_code")
            if slot in self._words:
                raise OrderRefused("code_twice")
            return slot
        copies = [slot for slot in self._at_hand if self._player.cards[slot] == token.value]
        return next(
            (slot for slot in copies if slot not in self._words), copies[0] if copies else NO_CARD
        )


def _with_counts(tokens: list[OrderToken], seals: int) -> Iterator[OrderToken]:
    """Work out what each number counts: copies of a card, the two cards, or seals."""
    for before, token, after in zip(
        [OrderToken(""), *tokens], tokens, [*tokens[1:], OrderToken("")], strict=False
    ):
        if token.kind == "all":
            yield from [OrderToken("count", str(seals or 1))] * (
                "seal" in (before.kind, after.kind)
            )
        elif token.kind not in ("count", "number"):
            yield token
        elif after.kind == "seal" or before.kind == "seal":
            yield OrderToken("count", token.value)
        elif before.kind == "name":
            yield from [before] * (int(token.value) - 1)
        elif before.kind in _GAINS:  # "power 2" is what one seal gives, and "power x2" two seals
            yield OrderToken("count" if token.kind == "count" else "amount", token.value)
        elif token != OrderToken("count", str(CARDS)):
            raise OrderRefused("unclear")


def _seals(run: list[OrderToken]) -> list[str]:
    """Read each seal with its use and perhaps a number, in any order."""
    spendings: list[dict[str, str]] = [{}]
    for index, token in enumerate(run):
        part = "use" if token.kind in ("mana", "power") else token.kind
        starts_the_next = (
            part == "count"
            and "seal" in spendings[-1]
            and OrderToken("seal") in run[index + 1 : index + 2]
        )
        if part in spendings[-1] or starts_the_next:
            spendings.append({})
        spendings[-1][part] = token.value or token.kind
    if any("seal" not in each for each in spendings):
        raise OrderRefused("unclear")
    if any("use" not in each for each in spendings):
        raise OrderRefused("seal_for_what")
    if any(each.get("amount", _GAINS[each["use"]]) != _GAINS[each["use"]] for each in spendings):
        raise OrderRefused("unclear")
    return [each["use"] for each in spendings for _ in range(int(each.get("count", 1)))]
