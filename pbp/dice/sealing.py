"""Sealing a secret to a player's public key, so that it can be posted in the open.

This is the usual sealed box: X25519 with a one-time key, HKDF-SHA-256 salted with both public
keys, and AES-256-GCM. The player's page opens it with WebCrypto. The one-time key is derived from
the secret, which has 128 random bits, so that a replay makes the same line again.
"""

import base64
import hashlib
import hmac
import re

KEY = re.compile(r"key:([A-Z2-7]+)", re.IGNORECASE)
"""A key is 32 bytes and the first three of their SHA-256, in base 32."""

_KEY_BYTES, _CHECK_BYTES = 32, 3
_INFO = b"pbp seat 1"
_NONCE = bytes(12)
"""Each AES key seals one message, so the nonce need not change."""


def _public_bytes(key: str) -> bytes:
    raw = base64.b32decode(key)
    public, check = raw[:_KEY_BYTES], raw[_KEY_BYTES:]
    if hashlib.sha256(public).digest()[:_CHECK_BYTES] != check:
        raise ValueError(key)
    return public


def seal(secret: bytes, key: str) -> bytes:
    """Raise `ValueError` for a key that was cut or mistyped, or that nothing can be sealed to."""
    # These are slow to import, and only a game with a player's page needs them.
    from cryptography.hazmat.primitives.asymmetric import x25519
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    theirs = _public_bytes(key)
    once = x25519.X25519PrivateKey.from_private_bytes(hmac.digest(secret, theirs, "sha256"))
    ours = once.public_key().public_bytes_raw()
    shared = once.exchange(x25519.X25519PublicKey.from_public_bytes(theirs))
    aes_key = HKDF(SHA256(), _KEY_BYTES, ours + theirs, _INFO).derive(shared)
    return ours + AESGCM(aes_key).encrypt(_NONCE, secret, None)


def is_a_key(key: str) -> bool:
    try:
        return bool(seal(b"", key))
    except ValueError:
        return False
