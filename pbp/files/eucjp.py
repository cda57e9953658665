"""EUC-JP as browsers read it, with ① and 髙, which Python's own codec lacks.

Its two-byte codes are those of cp932 in another arrangement, so that is where the rest comes from.
"""

import codecs
from functools import cache

# The same codes, which the two codecs give to different characters.
_STANDARD, _WINDOWS = "〜‖−¢£¬", "～∥－￠￡￢"
_AS_WINDOWS = str.maketrans(_STANDARD, _WINDOWS)
_AS_STANDARD = str.maketrans(_WINDOWS, _STANDARD)


def _by_way_of_cp932(code: bytes) -> str:
    lead, trail = divmod((code[0] - 0xA1) * 94 + code[1] - 0xA1, 188)
    shifted = [lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)]
    return bytes(shifted).decode("cp932", "replace")[0]


def _missing(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    code = error.object[error.start : error.start + 2]
    if len(code) == 2 and all(0xA1 <= byte <= 0xFE for byte in code):
        return _by_way_of_cp932(code), error.start + 2
    return "\ufffd", error.start + 1


codecs.register_error("pbp-eucjp", _missing)


def decode(raw: bytes) -> str:
    return raw.decode("euc_jp", "pbp-eucjp").translate(_AS_WINDOWS)


@cache
def _extensions() -> dict[str, bytes]:
    codes = (bytes([row, cell]) for row in (0xAD, *range(0xF9, 0xFD)) for cell in range(0xA1, 0xFF))
    return {character: c for c in codes if (character := _by_way_of_cp932(c)) != "\ufffd"}


def encode(text: str) -> bytes:
    """Encode text for a board.

    What EUC-JP lacks goes as a reference, and so do its three-byte codes, which boards do not take.
    """
    codes = []
    for character in text:
        code = character.translate(_AS_STANDARD).encode("euc_jp", "ignore")
        if not 0 < len(code) < 3 or (len(code) == 1 and not character.isascii()):
            code = _extensions().get(character) or b"&#%d;" % ord(character)
        codes.append(code)
    return b"".join(codes)
