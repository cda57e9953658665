"""How any onlooker reads the posts under a roll's call. **This reader never changes.**

Threads are judged by it for ever, so one more word here could fail a GM who was honest years ago.
Another reading needs another version in the opening mark, with this one kept beside it.

The bot's own reader understands far more, and keeps learning. But the bot asks here before it
proves a roll or voids a key, so the two never disagree about a thread.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from pbp.dice import marks
from pbp.dice.marks import DiceCall
from pbp.post import Post

_LONGEST_LINE = 40
_LEAD = "(?:(?:安価なら|安価|ここは|じゃあ|では|앵커라면|앵커면|앵커)[ 、,:]?)?"
_END = (
    "(?: ?(?:で|です|だ|だな|かな|頼む|お願い|お願いします|いこう|行こう|します|"
    "로|으로|요|이요|입니다|간다|please|[w\u1100\u110fー!。.~〜])){0,6}"  # ㄱ and ㅋ, once folded
)
_GAP = "[ 、,]+"
_USING = "(?:1[画획]| ?x1)?[を을를]? ?(?:使って|使用|使う|で|사용|쓰고)?"
_NUMBER = "(?P<number>100|0?[0-9]{1,2})"
# A number after any of these is a part of a word, a time, a sum or an anchor.
_APART = r"(?<![0-9a-z一-龥ァ-ヺ가-힣.:/+×>↓#(-])"
_LOOSE_NUMBER = re.compile(rf"{_APART}{_NUMBER}(?![0-9a-vx-z一-龥ァ-ヺ%:/)]|[.,][0-9])")
_LAST_NUMBER = re.compile(rf"{_APART}{_NUMBER}{_END}\Z")
# ex0ch rewrites anchors when it deletes a post, which must not change a reading.
_ANCHORS = re.compile(r"\A(?:>>(?:deletedres[0-9]*|[0-9][0-9,-]*)\s+)+")
_ENTRY = re.compile(
    r"(?:^|　)(?:([0-9]{1,2})(?:．|\. )|・|- )(.+?)(?=　[0-9]{1,2}(?:．|\. )|$)", re.M
)
_BETWEEN_WORDS = re.compile(r" ?[(),:・] ?")
_TWO_NUMBERS = re.compile(f"[0-9]{_GAP}[0-9]")
_GIVING_WAY = re.compile("連取|連続|연속|연앵")
_BOARD_DIE = re.compile(
    r"【(?:[0-9]+\+)?1d100(?:[-+][0-9]+)? ?: ?([0-9]{1,3})(?![0-9])|dice1d100= ?([0-9]{1,3})|"
    r"\.dice 1 100\. = ([0-9]{1,3})|\[dice 1 100\]([0-9]{1,3})|"
    r"dice\(1, ?100\) value ?: ?([0-9]{1,3})"
)
_KANJI = "〇一二三四五六七八九"
_SPELLED = (
    "いち 일번 하나 one", "にばん 이번 둘 two", "さん 삼번 셋 three",
    "よん 사번 넷 four", "ご 오번 다섯 five", "ろく 육번 여섯 six",
)  # fmt: skip


class Kind(Enum):
    PLAIN = auto()
    """It can only be an answer with this number. The first such post makes the roll."""
    LIKELY = auto()
    """It ends in a number. The GM may rule it out in favour of a later answer, and must say so."""
    CHOICE = auto()
    """It plainly picks an option and gives no number, so the call may end without a roll."""
    MENTION = auto()
    """It has a number that may be an answer. Passing it over is listed, and never a fault."""


@dataclass(frozen=True)
class Answer:
    post: Post
    kind: Kind
    posted: int = 0
    """The number that the post gives, or the die that it carries."""


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().strip()


def _either(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, filter(None, words))) or '(?!)'})"


def call_text(body: str) -> str:
    """The call's own words, which run from an empty line above its arrow down to its mark."""
    above = body.partition("[call ↓")[0]
    start = max(above.rfind("\n\n", 0, max(above.rfind("↓"), 0)), 0)
    return above[start:].strip("\n")


def centiseconds(post: Post) -> int | None:
    fraction = (post.stamp or "").partition(".")[2]
    return int(fraction[:2]) if len(fraction) > 1 else None


def numbers_in(body: str) -> set[int]:
    """Every number that the text could be said to hold. No ruling gives it another."""
    apart = "".join(f" {c} " if unicodedata.category(c) == "No" else c for c in body)
    text = f"{_fold(body)} {_fold(apart)}"
    found = {int(digits) for digits in re.findall("[0-9]+", text) if len(digits) < 10}
    found |= {n for n, words in enumerate(_SPELLED, 1) if any(w in text for w in words.split())}
    digits = text.translate({ord(kanji): str(n) for n, kanji in enumerate(_KANJI)})
    found |= {int(run) for run in re.findall("[0-9]+", digits) if len(run) < 4}
    found |= {100} if "百" in text else set()
    tens = re.findall("([0-9]?)十([0-9]?)", digits)
    return found | {10 * int(ten or 1) + int(unit or 0) for ten, unit in tens}


class PostedCall:
    """A roll's call as the thread shows it."""

    def __init__(self, post: Post, terms: DiceCall) -> None:
        self.post, self.terms = post, terms
        self._carried = terms.source in marks.FROM_THE_POST
        options, offers = [], []
        self._numbers: set[int] = set()
        for number, entry in _ENTRY.findall(call_text(post.body)):
            label, *words = (
                word for part in entry.split("　") for word in _BETWEEN_WORDS.split(_fold(part))
            )
            if number:
                self._numbers.add(int(number))
                name = _either([label])
                head = f"(?:{number}番?(?:[ .、]?{name})?|{name})"
                options.append(f"{head}(?:[ 、,]?{_either(words)})?")
            else:
                offers.append(label)
        # These two are compiled only when they are used, which is slow and seldom both.
        self._option = f"{_LEAD}(?:{'|'.join(options)})(?![0-9])" if options else None
        self._plain = (
            f"{self._option}(?:{_GAP}{_NUMBER})?{_END}"
            if self._option
            else f"{_LEAD}(?:{_either(offers)}{_USING}[ 、,]*(?<![0-9]))?{_NUMBER}{_END}"
        )

    @property
    def has_options(self) -> bool:
        return self._option is not None

    def is_by_the_gm(self, post: Post) -> bool:
        return post.poster is not None and post.poster == self.post.poster

    def is_early(self, post: Post) -> bool:
        return post.number < self.post.number + self.terms.offset

    def holds(self, post: Post, posted: int) -> bool:
        """Whether a roll may be made from this post with this number."""
        if self._carried:
            return self._dice(post)[:1] == [posted]
        answer = self.read(post)
        if answer and answer.kind is Kind.PLAIN:
            return answer.posted == posted
        return posted <= 100 and posted in numbers_in(post.body)

    def takes_a_ruling(self, post: Post, posted: int) -> bool:
        """Whether an onlooker would read the post otherwise than as giving this number."""
        answer = self.read(post)
        other = answer and answer.kind is Kind.LIKELY and answer.posted != posted
        return bool(other or (answer and answer.kind is Kind.CHOICE))

    def answers(self, below: Iterable[Post]) -> list[Answer]:
        """Read the readers' posts from the one that the call selects."""
        eligible = (p for p in below if not (p.deleted or self.is_early(p) or self.is_by_the_gm(p)))
        return [*filter(None, map(self.read, eligible))]

    def read(self, post: Post) -> Answer | None:
        if marks.has_mark(post.body) or marks.serials(post.body):
            return None
        text = _ANCHORS.sub("", _fold(post.body))
        answer = self._by_its_die(post, text) if self._carried else self._by_its_words(post, text)
        if answer is None:
            return None
        kind = answer.kind
        # What the GM writes has a trip, but its ID may be hidden or new.
        any_words = kind is Kind.LIKELY or (self._carried and not self._option)
        if post.trip and (any_words or post.name == self.post.name):
            kind = Kind.MENTION
        elif post.poster in self.terms.barred:
            kind = {Kind.PLAIN: Kind.LIKELY, Kind.CHOICE: Kind.MENTION}.get(kind, kind)
        return Answer(post, kind, answer.posted)

    def _by_its_words(self, post: Post, text: str) -> Answer | None:
        if len(text) <= _LONGEST_LINE and (plain := re.fullmatch(self._plain, text)):
            number = plain["number"]
            if not number:
                return Answer(post, Kind.CHOICE)
            two_options = int(number) in self._numbers and _TWO_NUMBERS.search(text)
            return Answer(post, Kind.LIKELY if two_options else Kind.PLAIN, int(number))
        lines = [line.strip() for line in text.split("\n") if not line.startswith(">")]
        lines = [line for line in lines[:1] + lines[1:][-1:] if len(line) <= _LONGEST_LINE]
        for line in lines:
            if (number := self._last_number(line)) is not None:
                return Answer(post, Kind.LIKELY, number)
        loose = [number for line in lines for number in _LOOSE_NUMBER.findall(line)]
        return Answer(post, Kind.MENTION, int(loose[-1])) if loose else None

    def _last_number(self, line: str) -> int | None:
        """The number in `令呪2画使って63`, or after an option in `1 ランサーを調べる 42`."""
        start = 0
        if self._option:
            if not (option := re.match(self._option, line)):
                return None
            start = option.end()
        last = _LAST_NUMBER.search(line, start)
        if not last or _LOOSE_NUMBER.search(line[: last.start()], start):
            return None
        apart = not self._option or line[last.start() - 1] in " 、,"
        return int(last["number"]) if apart else None

    def _by_its_die(self, post: Post, text: str) -> Answer | None:
        if not (dice := self._dice(post)):
            return None
        for die in post.markup:
            text = text.replace(_fold(die), "").strip()
        if self._option and not re.match(self._option, text):
            return Answer(post, Kind.MENTION, dice[0])
        doubtful = self._option and not (
            len(text) <= _LONGEST_LINE and re.fullmatch(self._plain, text)
        )
        likely = doubtful or dice[1:] or _GIVING_WAY.search(text)
        return Answer(post, Kind.LIKELY if likely else Kind.PLAIN, dice[0])

    def _dice(self, post: Post) -> list[int]:
        """A stamp's zero is the top of its range."""
        if self.terms.source == "board":
            rolled = (die for text in post.markup for die in _BOARD_DIE.findall(_fold(text)))
            return [int("".join(die)) for die in rolled]
        if self.terms.source == "comma":
            return [] if (comma := centiseconds(post)) is None else [comma or 100]
        time = (post.stamp or "").partition(".")[0]
        return [int(time[-1]) or 10] if time.count(":") == 2 else []


def binding(answers: Iterable[Answer]) -> Answer | None:
    """The answer that no later one can replace."""
    return next((answer for answer in answers if answer.kind is Kind.PLAIN), None)


def owed(answers: Iterable[Answer]) -> Answer | None:
    """The answer for which the key has to be proven, and may not be voided."""
    first = next((answer for answer in answers if answer.kind is not Kind.MENTION), None)
    return first if first and first.kind is not Kind.CHOICE else None


def to_announce(above: Iterable[Answer], taken: Post, call: PostedCall, posted: int) -> list[int]:
    """The posts that a proof from `taken` has to name as ruled."""
    passed = [answer.post.number for answer in above if answer.kind is not Kind.MENTION]
    return passed + [taken.number] * (
        call.takes_a_ruling(taken, posted) or call.is_by_the_gm(taken)
    )
