"""From a post to an order in the engine's words. Nothing that a player asks for is dropped."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import cast

from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Kind, Reading
from pbp.games.domination.tokens import OrderLine, OrderToken, lines
from pbp.post import Post
from pbp_engine.asks import Order
from pbp_engine.domination.field import OrderRefused
from pbp_engine.domination.power import SEAL_POWER
from pbp_engine.domination.table import PLACES, Player, Tabletop
from pbp_engine.domination.turn import CARDS, DEFAULT, NO_CARD, SEAL_MANA, is_ability, is_at_hand

_TALK = Reading(Kind.NOT_AN_ANSWER)
_SEAL_WORDS = ("seal", "mana", "power", "count", "amount")
_MEANINGFUL = {
    "preparation": {"name", "default", "yes", "no"},
    "outpost": {*PLACES, "default"},
    "action": {*PLACES, "code", "name", "seal", "default", "down", "up", "mana", "power"},
    "battle": {"name", "default"},
}
_AMENDING = {*PLACES, "code", "seal", "down"}
"""Talk that has one of these words may be part of the order beside it."""
_GAINS = {"mana": str(SEAL_MANA), "power": str(SEAL_POWER)}
_SHORT_POST = 40


def _refused(reason: str) -> Reading:
    return Reading(Kind.AMBIGUOUS, reason)


def _masters(table: Tabletop, keys: Sequence[str]) -> dict[str, str]:
    return {name: key for key in keys for name in table.campaign.pack.masters[key].name.every}


def _cards(table: Tabletop) -> dict[str, str]:
    """Every card of the pack is known, so that a reading shows nothing of a seat's hand."""
    return {
        name: key for key, card in table.campaign.pack.cards.items() for name in card.name.every
    }


def read(table: Tabletop, ask: Order, post: Post, above: Callable[[], Sequence[Post]]) -> Reading:
    if ask.topic == "join":
        return _joining(table, ask, post, above)
    seated, meaningful = [player.master for player in table.players], _MEANINGFUL[ask.topic]
    own = dict.fromkeys(table.name(table.player(cast(int, ask.about["seat"]))).every, "")
    names = own | (_masters(table, seated) if ask.topic == "battle" else _cards(table))
    said = [
        OrderLine([t for t in line.tokens if t.kind != "yes" or "yes" in meaningful])
        for line in lines(post.body, names)
        if line.kinds & meaningful
    ]
    clean = [each for each in said if each.clean]
    muddled = [each for each in said if not each.clean]
    if not clean:
        meant = len(post.body) <= _SHORT_POST or any(
            each.kinds & {"code", "seal"} for each in muddled
        )
        return Reading(Kind.NOT_AN_ANSWER, "unclear") if muddled and meant else _TALK
    tokens = [token for each in clean for token in (*each.tokens, OrderToken("comma"))]
    try:
        amended = any(each.kinds & _AMENDING for each in muddled)
        if amended or any(each.kinds - meaningful for each in clean):
            raise OrderRefused("unclear")
        return Reading(Kind.ANSWER, text=" ".join(_words(table, ask, tokens)))
    except OrderRefused as refused:
        return _refused(refused.reason)


def _words(table: Tabletop, ask: Order, tokens: list[OrderToken]) -> list[str]:
    player = table.player(cast(int, ask.about["seat"]))
    if ask.topic == "preparation" and not any(token.kind == "name" for token in tokens):
        said_yes = {token.kind == "yes" for token in tokens if token.kind != "comma"}
        if len(said_yes) > 1 or (True in said_yes and ask.words[1:]):
            raise OrderRefused("unclear")
        return [ask.words[0] if True in said_yes else DEFAULT]
    if ask.topic in ("action", "preparation"):
        if any(token.kind == "no" for token in tokens):
            raise OrderRefused("unclear")
        tokens = [token for token in tokens if token.kind != "yes"]
        return _TurnReader(table, player, ask).words(tokens)
    seats = {other.master: str(other.seat) for other in table.players}
    meant = {
        seats.get(t.value, t.kind)
        for t in tokens
        if t.kind not in ("comma", "count", "number", "amount")
    }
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
        clauses = groupby(tokens, lambda token: token.kind == "comma")
        for_all = {self._clause([*clause]) for comma, clause in clauses if not comma} - {None}
        if len(for_all) > 1:
            raise OrderRefused("unclear")
        # A card that is shown by mistake cannot be taken back, so beside "down" it needs an "up".
        faces = {token.kind for token in tokens} & {"down", "up"}
        rest = "down" if faces == {"down"} else next(iter(for_all), None)
        down = {index for index, face in self._faces.items() if (face or rest) == "down"}
        return [f"-{word}" if index in down else word for index, word in enumerate(self._words)]

    def _clause(self, tokens: list[OrderToken]) -> str | None:
        """Read a clause. If it has no card, return the face that it names for the whole order."""
        cards: list[int] = []
        ahead = None
        for is_seal, run in groupby(_with_counts(tokens), lambda token: token.kind in _SEAL_WORDS):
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
            return self._by_code.get(token.value, NO_CARD)
        copies = [slot for slot in self._at_hand if self._player.cards[slot] == token.value]
        return next(
            (slot for slot in copies if slot not in self._words), copies[0] if copies else NO_CARD
        )


def _with_counts(tokens: list[OrderToken]) -> Iterator[OrderToken]:
    """Work out what each number counts: copies of a card, the two cards, or seals."""
    for before, token, after in zip(
        [OrderToken(""), *tokens], tokens, [*tokens[1:], OrderToken("")], strict=False
    ):
        if token.kind not in ("count", "number"):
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


def _joining(
    table: Tabletop, ask: Order, post: Post, above: Callable[[], Sequence[Post]]
) -> Reading:
    """A post without a number is the GM's, who may start the game with the seats as they are."""
    codes = "|".join(player.join_code for player in table.players)
    body = re.sub(codes, " ", fold(post.body), flags=re.IGNORECASE)
    read_lines = lines(body, _masters(table, table.campaign.master_keys))
    said = [token for line in read_lines if line.clean for token in line.tokens]
    kinds, masters = {token.kind for token in said}, {t.value for t in said if t.kind == "name"}
    if not post.number:
        return (
            Reading(Kind.ANSWER, text=DEFAULT)
            if kinds & {"start", "default"}
            else _refused("start")
        )
    free = cast(tuple[str, ...], ask.about["seats"])
    if table.campaign.hands == "open":
        seat = free[0] if "join" in kinds and masters else None
        if seat and not post.trip:
            return _refused("no_trip")
    else:
        owners = _owners(table, [*above(), post])
        shown = [player for player in table.players if player.join_code in _plain(post.body)]
        if shown and not post.trip:
            return _refused("no_trip")
        if any(owners[player.seat] != post.trip for player in shown):
            return _refused("seat")
        own = (
            str(number)
            for number, trip in owners.items()
            if trip == post.trip and str(number) in free
        )
        seat = next(own, None) if shown or masters else None
        if seat is None and "join" in kinds and masters:
            return _refused("joined" if post.trip in owners.values() else "no_code")
    if seat is None:
        return _TALK
    if len(masters) != 1:
        return _refused("which_master")
    return Reading(Kind.ANSWER, text=f"{seat} {masters.pop()} {post.trip}")


def _plain(body: str) -> str:
    return "".join(fold(body).upper().split())


def _owners(table: Tabletop, posts: Sequence[Post]) -> dict[int, str]:
    """The first trip to post a seat's code owns it, even if that post picked no master."""
    signed = [(post.trip, _plain(post.body)) for post in reversed(posts) if post.trip]
    return {p.seat: trip for trip, body in signed for p in table.players if p.join_code in body}
