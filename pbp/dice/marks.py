"""The bracketed marks in the bot's posts. Only this module writes and parses them.

They are the same in every language and use nothing that a board rewrites::

    [open seed=<SHA-256 of the seed> next=<digest of the first key> v=2]
    [call ↓1 <start of this call's digest>]
    [roll >>12 >>13 21:10:05.38 key=42AbCdEfGhIjKlMn 42+63=105→05 next=<digest>]
    [call ↓1 <start of digest> digest 2d6]
    [roll >>12 >>13 21:10:05.38 key=42AbCdEfGhIjKlMn 42+63=105→05 sums=8 next=<digest>]
    [call ↓1 <start of digest> 3d6r5-6]
    [call ↓1 <start of digest> comma]
    [roll >>12 >>13 21:10:05.38 key=42AbCdEfGhIjKlMn comma=38 next=<digest>]
    [call ↓1 <start of digest> trip+comma not=<an ID that may not answer>]
    [roll >>12 >>13 21:10:05.38 key=42AbCdEfGhIjKlMn 42+63+38=143→43 next=<digest>]
    [void >>12 key=42AbCdEfGhIjKlMn next=<digest>]
    [retired key=<the key of a trip that anybody can use by now>]
    [record 1/4 <a game's orders: JSON, deflated, in base 32>]
    [close seed=<the seed>]
    [sealed <a seat's secret, sealed to its player's key, in base 64>]
    [table <what a player's page shows of the game, in base 64>]
    [ask=k7m2]
    [play=ruling]
    [#k7m2xq]

A proof or a void whose posts are in an earlier thread names it, as ``thread=<its key>``.
The `ask` and `play` marks are *cues*. They prove nothing: they tell a restored database which
question a call without dice asks, and where the GM stepped in, whatever the posts' wording.
Anybody can type a mark, so one proves nothing until it fits the chain of digests.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, cast

from pbp.dice import keys
from pbp.dice.keys import Key
from pbp_engine.chance import Handful

DiceSource = Literal["trip", "trip+comma", "digest", "comma", "seconds", "board"]

WITH_TRIP = ("trip", "trip+comma")
"""With these sources, a call has its key in the name field."""
FROM_THE_POST = ("comma", "seconds", "board")
"""With these, the answer carries its own die, and no hidden number joins it."""

VERSION = 2
"""The opening mark names the rules by which `pbp verify` judges what follows."""
MOST_BARRED = 4

_SERIAL_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
_NUMBER = r"[0-9]{1,6}"
# ex0ch rewrites an anchor to a post that it has deleted, and any that begins with the same digits.
_ANCHOR = rf">>(?:({_NUMBER})|DeletedRes[0-9]{{0,6}})"
_KEY = r"key=([^\s\]]{1,64})"
_NEXT = r"next=([0-9a-f]{32})"
_THREAD = r"(?: thread=(?P<thread>[0-9]{1,12}))?"
_STAMP = r"[0-9:.-]{1,16}"
_OPEN = re.compile(rf"\[open seed=([0-9a-f]{{64}}) {_NEXT}(?: v=([1-9][0-9]{{0,2}}))?\]")
_CLOSE = re.compile(r"\[close seed=([0-9A-Za-z]{1,64})\]")
_HANDFUL = r"[0-9]{1,3}d[0-9]{1,7}(?:r[0-9]{1,7}-[0-9]{1,7})?"
_POSTER = r"[0-9A-Za-z+/._=!-]{1,24}"
_CALL = re.compile(
    rf"\[call ↓({_NUMBER}) ([0-9a-f]{{8}})(?: (trip\+comma|digest|comma|seconds|board))?"
    rf"(?: ({_HANDFUL}(?:,{_HANDFUL}){{0,9}}))?"
    rf"(?: not=({_POSTER}(?:,{_POSTER}){{0,{MOST_BARRED - 1}}}))?\]"
)
_ROLL = re.compile(
    rf"\[roll {_ANCHOR} {_ANCHOR} (?P<stamp>{_STAMP}) {_KEY} "
    rf"(?:(?P<hidden>{_NUMBER})\+(?P<posted>{_NUMBER})(?:\+(?P<comma>{_NUMBER}))?"
    rf"=(?P<total>{_NUMBER})→(?P<value>{_NUMBER})"
    rf"|(?P<source>comma|seconds|board)=(?P<die>{_NUMBER}))"
    rf"(?: sums=(?P<sums>[0-9,]{{1,100}}))?(?: ruled=(?P<ruled>[0-9,-]{{1,200}}))?"
    rf"{_THREAD} {_NEXT}\]"
)
_VOID = re.compile(rf"\[void (?:{_ANCHOR} )?{_KEY}{_THREAD} {_NEXT}\]")
_RECORD = re.compile(r"\[record ([0-9]{1,3})/([0-9]{1,3}) ([A-Z2-7=]{1,200})\]")
_RECORD_LINE, _PAGE_LINE, _LARGEST_RECORD = 200, 240, 2**20
_SERIAL = re.compile(rf"\[#([{_SERIAL_LETTERS}]{{6}})\.*\]")
# Release 0.1.0 also posted `[gone STAMP]`.
_ANY = re.compile(
    r"\[(?:(?:open|close) seed=|call ↓|roll >>|(?:gone|record) [0-9]|void >>|(?:void|retired) key="
    r"|(?:sealed|table) (?=[0-9A-Za-z_-]+\]))"
)
_ASK = re.compile(rf"\[ask=[{_SERIAL_LETTERS}]{{4}}\]")
_TURN = re.compile(r"\[play=(ruling|again|night)\]")
_CUE = re.compile(f"{_ASK.pattern}|{_TURN.pattern}")
_WHOLE = re.compile(_ANY.pattern + r"[^\]\n]{0,400}\]")


@dataclass(frozen=True)
class Opening:
    seed_digest: str
    next: str
    version: int = VERSION

    def __str__(self) -> str:
        version = f" v={self.version}" if self.version > 1 else ""
        return f"[open seed={self.seed_digest} next={self.next}{version}]"


@dataclass(frozen=True)
class Closing:
    seed: str

    def __str__(self) -> str:
        return f"[close seed={self.seed}]"


@dataclass(frozen=True)
class DiceCall:
    offset: int
    digest: str
    """The first eight digits are enough to say which key is meant."""
    source: DiceSource = "trip"
    handfuls: tuple[Handful, ...] = ()
    """How many dice of how many sides, where they are not read from the roll's two digits."""
    barred: tuple[str, ...] = ()
    """These IDs won the last call, so their answers may be passed over."""

    def __str__(self) -> str:
        source = "" if self.source == "trip" else f" {self.source}"
        dice = ",".join(map(str, self.handfuls))
        barred = f" not={','.join(self.barred)}" if self.barred else ""
        return f"[call ↓{self.offset} {self.digest[:8]}{source} {dice}".rstrip() + f"{barred}]"


@dataclass(frozen=True)
class Sum:
    hidden: int
    posted: int
    total: int
    value: int
    comma: int | None = None
    """The answer's centiseconds, where the source adds them."""

    @property
    def given(self) -> str:
        """What the answer added to the key, from which any further dice are drawn."""
        return str(self.posted) if self.comma is None else f"{self.posted}+{self.comma:02}"

    def __str__(self) -> str:
        return f"{self.hidden:02}+{self.given}={self.total}→{self.value:02}"


@dataclass(frozen=True)
class CarriedDie:
    """A die that the answer carried by itself."""

    source: DiceSource
    posted: int

    @property
    def given(self) -> str:
        return str(self.posted)

    @property
    def value(self) -> int:
        return self.posted % (10 if self.source == "seconds" else 100)

    def __str__(self) -> str:
        return f"{self.source}={self.posted}"


@dataclass(frozen=True)
class Proof:
    call: int | None
    answer: int | None
    stamp: str | None
    key: Key
    roll: Sum | CarriedDie
    next: str
    ruled: tuple[range, ...] = ()
    """Posts that were read, taken or passed over otherwise than their plain text says."""
    sums: tuple[int, ...] = ()
    """The sum of each of the call's handfuls."""
    thread: str | None = None

    def __str__(self) -> str:
        spans = (f"{r[0]}-{r[-1]}" if len(r) > 1 else str(r[0]) for r in self.ruled)
        ruled = f" ruled={','.join(spans)}" if self.ruled else ""
        sums = f" sums={','.join(map(str, self.sums))}" if self.sums else ""
        return (
            f"[roll >>{self.call} >>{self.answer} {self.stamp or '-'} key={self.key} "
            f"{self.roll}{sums}{ruled}{_thread(self.thread)} next={self.next}]"
        )


@dataclass(frozen=True)
class Void:
    """The reveal of a key whose call was withdrawn, or needed no roll after all."""

    call: int | None
    key: Key
    next: str
    thread: str | None = None

    def __str__(self) -> str:
        call = "" if self.call is None else f">>{self.call} "
        return f"[void {call}key={self.key}{_thread(self.thread)} next={self.next}]"


class Turn(StrEnum):
    """Why play did not simply go on from the answer to the last call."""

    RULING = "ruling"
    """The GM has changed or decided something, which the thread alone cannot repeat."""
    AGAIN = "again"
    NIGHT = "night"

    @property
    def mark(self) -> str:
        return f"[play={self}]"


def ask_mark(secret: str, question: str) -> str:
    """Make the mark that identifies a question without showing its name."""
    return f"[ask={keys.derive(secret, f'ask {question}', _SERIAL_LETTERS, 4)}]"


def call_marks(text: str) -> list[str]:
    """The marks by which each call in the text is known."""
    return [match[0] for pattern in (_CALL, _ASK) for match in pattern.finditer(text)]


def turns(text: str) -> set[Turn]:
    return set(map(Turn, _TURN.findall(text)))


def has_cue(text: str) -> bool:
    return _CUE.search(text) is not None


def _thread(key: str | None) -> str:
    return f" thread={key}" if key else ""


def sum_of(key: Key, posted: int, comma: int | None = None) -> Sum:
    total = keys.hidden(key) + posted + (comma or 0)
    return Sum(keys.hidden(key), posted, total, total % 100, comma)


def fit_to_bar(ids: Iterable[str]) -> tuple[str, ...]:
    """Return those of the IDs that a call's mark has room for and can spell."""
    return tuple(each for each in ids if re.fullmatch(_POSTER, each))[:MOST_BARRED]


def spans_of(ruled: list[int]) -> tuple[range, ...]:
    """Past a handful, one span keeps the line within every board's limit."""
    if len(ruled) < 6:
        return tuple(range(number, number + 1) for number in ruled)
    return (range(ruled[0], ruled[-1] + 1),)


def opening(body: str) -> Opening | None:
    match = _OPEN.search(body)
    return Opening(match[1], match[2], int(match[3] or 1)) if match else None


def closing(body: str) -> Closing | None:
    return Closing(match[1]) if (match := _CLOSE.search(body)) else None


def dice_calls(body: str) -> list[DiceCall]:
    return [
        DiceCall(
            int(offset),
            digest,
            source or "trip",
            tuple(map(_handful, filter(None, dice.split(",")))),
            tuple(filter(None, barred.split(","))),
        )
        for offset, digest, source, dice, barred in _CALL.findall(body)
    ]


def _handful(written: str) -> Handful:
    count, sides, *again = map(int, re.findall("[0-9]+", written))
    return Handful(count, sides, (again[0], again[1]) if again else None)


def call_for(digest: str, body: str) -> DiceCall | None:
    """Find the post's call for the key of this digest, of which a mark shows only the start."""
    return next((call for call in dice_calls(body) if digest.startswith(call.digest)), None)


def reveals(body: str) -> list[Proof | Void]:
    found: dict[int, Proof | Void] = {}
    for match in _VOID.finditer(body):
        found[match.start()] = Void(_maybe(match[1]), Key(match[2]), match[4], match["thread"])
    for match in _ROLL.finditer(body):
        call, answer, stamp, key, *_, following = match.groups()
        terms = match.group("hidden", "posted", "total", "value")
        hidden, posted, total, value = (int(term or 0) for term in terms)
        spans = re.findall(rf"({_NUMBER})(?:-({_NUMBER}))?", match["ruled"] or "")
        found[match.start()] = Proof(
            _maybe(call),
            _maybe(answer),
            None if stamp == "-" else stamp,
            Key(key),
            CarriedDie(cast(DiceSource, match["source"]), int(match["die"]))
            if match["source"]
            else Sum(hidden, posted, total, value, _maybe(match["comma"])),
            following,
            tuple(range(int(first), int(last or first) + 1) for first, last in spans),
            tuple(map(int, re.findall("[0-9]+", match["sums"] or ""))),
            match["thread"],
        )
    return [found[start] for start in sorted(found)]


def retirement(key: str) -> str:
    """The key itself is the proof that its trip is nobody's, whoever posts it."""
    return f"[retired key={key}]"


def record_marks(record: object) -> list[str]:
    packed = base64.b32encode(zlib.compress(json.dumps(record).encode(), 9)).decode()
    parts = [packed[start : start + _RECORD_LINE] for start in range(0, len(packed), _RECORD_LINE)]
    return [f"[record {number}/{len(parts)} {part}]" for number, part in enumerate(parts, 1)]


def for_the_page(name: Literal["sealed", "table"], content: bytes) -> str:
    """Give the mark, in as many lines as it needs."""
    packed = base64.urlsafe_b64encode(content).decode().rstrip("=")
    starts = range(0, len(packed), _PAGE_LINE)
    return "\n".join(f"[{name} {packed[start : start + _PAGE_LINE]}]" for start in starts)


def record_in(text: str) -> object:
    """The record, or None if a part is missing or spoilt. A part's later copy counts."""
    parts = {int(number): part for number, _, part in _RECORD.findall(text)}
    try:
        packed = base64.b32decode("".join(part for _, part in sorted(parts.items())))
        unpacker = zlib.decompressobj()
        record: object = json.loads(unpacker.decompress(packed, _LARGEST_RECORD))
    except (ValueError, zlib.error, RecursionError):
        return None
    return record if unpacker.eof else None


def marks_in(text: str) -> list[str]:
    """The marks that the dice need, as they are written."""
    return _WHOLE.findall(text)


def carried_from(thread: str, text: str) -> str:
    """The text for a later thread, with its proofs naming the one that their posts are in."""
    for mark in reveals(text):
        if mark.call is not None:
            text = text.replace(str(mark), str(replace(mark, thread=mark.thread or thread)))
    return text


def has_mark(text: str) -> bool:
    return _ANY.search(text) is not None


def without_marks(text: str) -> str:
    return _SERIAL.sub("", _CUE.sub("", _WHOLE.sub("", text)))


def nth_serial(secret: str, index: int) -> str:
    """A serial is unforeseeable, so the first post that shows it is the bot's own."""
    return keys.derive(secret, f"serial {index}", _SERIAL_LETTERS, 6)


def serial_mark(serial: str, padding: int = 0) -> str:
    return f"[#{serial}{'.' * padding}]"


def serials(body: str) -> list[str]:
    """The serials in a post, up to as many as a GM could paste, since each costs a look-up."""
    return _SERIAL.findall(body)[:50]


def _maybe(number: str | None) -> int | None:
    return None if number is None else int(number)
