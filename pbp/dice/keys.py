"""Dice keys: a hidden number, padded so that its trip and its digest give nothing away."""

import hashlib
import hmac
import string
from collections.abc import Sequence
from functools import lru_cache
from typing import NewType

from pbp.dice.trips import short_trip, trip
from pbp_engine.chance import Draw, Handful

Key = NewType("Key", str)

_PADDING = 14
_LETTERS = string.ascii_letters + string.digits


def derive(secret: str, label: str, letters: str, length: int) -> str:
    """Return letters that nobody can foresee without `secret`, and that tell nothing about it."""
    number = int.from_bytes(hmac.digest(secret.encode(), label.encode(), "sha256"))
    picked = []
    for _ in range(length):
        number, index = divmod(number, len(letters))
        picked.append(letters[index])
    return "".join(picked)


def nth_key(secret: str, index: int) -> Key:
    """The number comes first, because a short trip binds only the first eight bytes."""
    number = derive(secret, f"hidden {index}", string.digits, 2)
    return Key(number + derive(secret, f"padding {index}", _LETTERS, _PADDING))


def usual_key(secret: str, retired: int = 0) -> str:
    """Return the trip key of a campaign's posts that hold no roll, after so many have leaked."""
    return derive(secret, f"usual trip {retired}" if retired else "usual trip", _LETTERS, 16)


def hidden(key: Key) -> int:
    return int(key[:2])


def faces(key: Key, given: str, handfuls: Sequence[Handful]) -> list[list[int]]:
    """Roll dice that two digits would bias. The n-th comes from HMAC-SHA-256(key, "given#n")."""
    draw = Draw(key, given)
    return [handful.throw(draw.face) for handful in handfuls]


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest(key: Key) -> str:
    """Return 128 bits of the key's SHA-256, which are published before the key is used."""
    return sha256(key)[:32]


@lru_cache(maxsize=64)
def trips_of(key: str) -> tuple[str, str]:
    """Return the key's trip on a board with long trips, and on one without them."""
    return trip(key), short_trip(key)
