"""Tripcodes, as 0ch+ and ex0ch make them."""

import base64
import hashlib
import re
from functools import lru_cache

_LONG_KEY = 12
_SHORTEST_KEY, _LONGEST_KEY = 4, 40
_RAW_KEY = re.compile(rb"#([0-9A-Fa-f]{16})([./0-9A-Za-z]{0,2})")
_SALT_LETTERS = bytes.maketrans(b":;<=>?@[\\]^_`", b"ABCDEFGabcdef")


def trip(key: str) -> str:
    """Return the trip that a board shows for ``#key``, without the ◆."""
    raw = _key_bytes(key)
    if len(raw) < _LONG_KEY:
        return short_trip(key)
    if match := _RAW_KEY.fullmatch(raw):
        return _des(bytes.fromhex(match[1].decode()), match[2].ljust(2, b"."))
    if raw.startswith((b"#", b"$")):
        return "???"
    return base64.b64encode(hashlib.sha1(raw).digest())[:12].decode().replace("+", ".")


def short_trip(key: str) -> str:
    """Return the 10-character trip, which is all that a board without long trips shows."""
    raw = _key_bytes(key)
    salt = re.sub(rb"[^.-z]", b".", (raw[1:3] + b"H.")[:2]).translate(_SALT_LETTERS)
    return _des(raw, salt)


@lru_cache(maxsize=4096)
def gives_away(name: str, shown: str) -> bool:
    """Whether a name ends in the key of this trip, as it does when the `#` was left out."""
    endings = (name[start:] for start in range(len(name) - _SHORTEST_KEY + 1)[-_LONGEST_KEY:])
    make = trip if len(shown) >= _LONG_KEY else short_trip
    fitting = (key for key in endings if make is short_trip or len(_key_bytes(key)) >= _LONG_KEY)
    return any(make(key) == shown for key in fitting)


def _key_bytes(key: str) -> bytes:
    return key.replace("＃", "#").encode("cp932", "xmlcharrefreplace")


def _des(key: bytes, salt: bytes) -> str:
    from passlib.hash import des_crypt  # slow to import, and long keys never need it

    # crypt(3) stops at a NUL, and both servers cut the key at 0x80 as well.
    cut = re.split(rb"[\x00\x80]", key, maxsplit=1)[0][:8]
    return str(des_crypt.using(salt=salt.decode()).hash(cut))[-10:]
