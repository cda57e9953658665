"""A game of Domination set up in mid-round, and played by the engine's own scenes."""

import base64
import hashlib
from functools import cache

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from pbp.games.domination.packs import starter_pack
from pbp_engine.domination import seating
from pbp_engine.domination.cards import DominationCampaign
from pbp_engine.domination.events import Fought
from pbp_engine.domination.ruleset import Domination
from pbp_engine.domination.table import Player, Tabletop
from pbp_engine.play import Record, advance, first_checkpoint

BLANKS = {
    "master": {f"plain{n}": {"name": f"Plain {n}"} for n in range(7)},
    "event": {"nothing": {"name": "Nothing", "count": 0}},
    "objective": {"nothing": {"name": "Nothing", "vp": 0, "count": 0}},
}


class Key:
    """A player's key, as the page would make it."""

    def __init__(self, name=""):
        private = X25519PrivateKey.from_private_bytes(hashlib.sha256(name.encode()).digest())
        public = private.public_key().public_bytes_raw()
        self.posted = base64.b32encode(public + hashlib.sha256(public).digest()[:3]).decode()


@cache
def campaign(**settings):
    pack = {sort: cards | BLANKS.get(sort, {}) for sort, cards in starter_pack().items()}
    return DominationCampaign.model_validate({"title": "t", "seats": 3, "pack": pack, **settings})


def seat(
    hand="strength2 strength3", at="miyama", master=None, servant="artoria", order=None, **state
):
    """`order` is in card keys, and by default plays the whole hand."""
    return {
        "hand": hand.split(),
        "at": at,
        "master": master,
        "servant": servant,
        "order": order or hand,
        "state": state,
    }


class Round:
    """A round runs from the outpost to the battle's end. Terrain goes by seat, unless `flat`."""

    def __init__(
        self,
        *seats,
        event="nothing",
        miyama="nothing",
        shinto="nothing",
        number=1,
        flat=True,
        answers=None,
        phase="outpost",
        **settings,
    ):
        table = Tabletop(campaign(**settings), round=number, phase=phase, events=(event,) * 11)
        self.answers = dict(answers or {})
        for index, each in enumerate(seats):
            table.players.append(player := Player(index + 1, each["servant"], "code"))
            seating._sit(table, player, each["master"] or f"plain{index}", f"trip{index}")
            player.cards |= {f"a{n}": key for n, key in enumerate(each["hand"])}
            player.hand = tuple(f"a{n}" for n in range(len(each["hand"])))
            player.pile = tuple(slot for slot in player.pile if slot not in player.hand)
            vars(player).update(each["state"])
            self.answers[f"round{number}/outpost/seat{index + 1}"] = each["at"]
            self.answers[f"round{number}/action/seat{index + 1}"] = self._slots(
                player, each["order"]
            )
        table.objectives = {
            place: tuple(keys.split()) for place, keys in (("miyama", miyama), ("shinto", shinto))
        }
        table.objective_deck = ("nothing",) * 9
        if flat:
            for player, each in zip(table.players, seats, strict=True):
                player.place = each["at"]
            table.phase = "action" if phase == "outpost" else phase
        self.number = number
        progress = advance(
            Domination(), first_checkpoint(Domination(), table), Record("seed", self.answers.get)
        )
        self.progress, self.question = progress, progress.question
        self.events = [
            told.event for told in progress.told if told.scene.startswith(f"round{number}/")
        ]
        after = [c for c in progress.checkpoints if c.scene == f"round{number + 1}/preparation"]
        self.table = Domination().load(after[0].state) if after else progress.state

    @staticmethod
    def _slots(player, order):
        words = []
        for word in order.split():
            usable = [s for s in player.cards if s in player.hand or s[0] != "a"]
            slots = [
                s for s in usable if player.cards[s] == word.lstrip("-") and s not in player.gone
            ]
            fresh = [s for s in slots if s not in (w.lstrip("-") for w in words)] or slots
            words.append("-" * word.startswith("-") + fresh[0] if fresh else word)
        return " ".join(words)

    def all(self, field):
        return [getattr(player, field) for player in self.table.players]

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def powers(self):
        return [power.total for fight in self.of(Fought) for power in fight.powers]

    @property
    def refusal(self):
        """Say why the order at which this round stopped was not allowed."""
        if self.question and self.question.place.startswith(f"round{self.number}/"):
            return self.question.asks[0].objection(self.answers[self.question.place])
        return None
