"""Answers in a player's own words."""

import re
from dataclasses import replace

from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import APART, LAUGHS, fold
from pbp.anchors.model.form import Clue, Form, Kind, Reading

LONGEST_TEXT = 500
TRIM = f" \t\n.,、。!・:)」】{APART}"

_ENDINGS = words.one_of("endings")
_SIGNS = r"[\W_0-9]{0,40}"
_LEAD = words.pattern("lead_ins", "joining_in", after=r"\W{0,2}").pattern
# 支援 and 加速 are also things that a hero can do, so they pass only by themselves.
_ONLY_A_PASS = words.pattern(
    "passes",
    before=rf"\W{{0,9}}(?:{_LEAD}){{0,2}}(?:",
    after=rf" ?){{1,9}}{words.one_of('passing')}?{_ENDINGS}{{0,4}}{_SIGNS}",
)
_ENDS_IN_A_PASS = words.pattern("plain_passes", after=rf"{_ENDINGS}{{0,4}}\W{{0,9}}\Z")
_BY_THE_WAY = words.one_of("by_the_way")
_BEGINS_WITH_A_PASS = words.pattern("plain_passes", after=rf"(?:{_BY_THE_WAY}\W*|\W+)")
_CHEERED = words.pattern("cheered", after=" ?").pattern
_CHEERING = words.pattern(
    "cheers",
    before=rf"(?>{_SIGNS})(?:(?:{_CHEERED}){{0,3}}",
    after=rf"(?:{_ENDINGS}|{words.one_of('cheer_endings')}){{0,3}}(?>{_SIGNS})){{1,3}}",
)
_ABOUT_THE_CALL = words.pattern("anchor", after=f"[はがもの가는 ]{{0,2}}{words.one_of('remarks')}")
_ABOUT_THE_THREAD = words.pattern("thread_words", before="(?<![ァ-ヿ])", after="(?![ァ-ヿ])")
_TO_THE_GM = words.pattern("to_the_gm")
_THE_END = rf"[\W{LAUGHS}]{{0,9}}\Z"
_ASKS = lazily(rf"\?[!?.。 {LAUGHS}]{{0,9}}\Z")
_ASKS_UNMARKED = lazily(
    f"(?<![가-힣]){words.one_of('asking')}(?![가-힣])|{words.one_of('asking_at_the_end')}{_THE_END}"
)
_MUSING = lazily(rf"{words.one_of('looking_back')}|.{{6}}{words.one_of('musing')}{_THE_END}")
_BEFORE_A_QUANTITY = lazily(rf"(?:{_LEAD}){{0,2}}|[^0-9]{{0,10}}[はに、 ]")
_UNIT = lazily(rf"[^\W\dぁ-ゖ]{{0,4}}つ?(?: ?{_ENDINGS}){{0,4}}(?:\W[^0-9]{{0,30}})?\Z", re.I)
_CLOSING = words.pattern("ballot_endings", before=r"(?<=..)", after=r"+\Z")


def plain(text: str) -> str:
    return " ".join(text.replace(APART, "").split())[:LONGEST_TEXT]


def is_chatter(line: str) -> bool:
    """Return whether a line surely speaks of the thread or to its GM, and answers nothing."""
    if len(line) >= 60:
        return False
    asks_about_it = _ASKS.search(line) and _ABOUT_THE_THREAD.search(line)
    return bool(_CHEERING.fullmatch(line) or _ABOUT_THE_CALL.search(line) or asks_about_it)


def asks_unmarked(text: str) -> bool:
    """Return whether the words are a question without its mark, as `그걸 먹냐` is."""
    return _ASKS_UNMARKED.search(text) is not None


def may_be_to_the_gm(line: str) -> bool:
    return bool(_TO_THE_GM.search(line) or _ASKS.search(line))


def may_be_chatter(said: str, *, speech: bool = False) -> bool:
    """Return whether the words could be chatter. `speech` says that the call asks for a line.

    A question may also be a hero's line, and 更新 something that a hero does.
    """
    if said.startswith(("「", "『", '"', "“")):
        return False
    talks = not speech and (may_be_to_the_gm(said) or asks_unmarked(said) or _MUSING.search(said))
    return bool(talks or _ABOUT_THE_THREAD.search(said))


def is_a_quantity(text: str, start: int, end: int) -> bool:
    """Return whether the post is only this number with its unit: `45回`, `じゃあ33歳で`."""
    return bool(_BEFORE_A_QUANTITY.fullmatch(text, 0, start) and _UNIT.match(text, end))


def within_limits(form: Form, reading: Reading) -> Reading:
    """Hold an answer in the player's own words against what the call allows."""
    text = fold(reading.text or "")
    for word in (word for word in form.barred if word in text):
        kind = Kind.NOT_OFFERED if gist(text).endswith(gist(word)) else Kind.AMBIGUOUS
        return Reading(kind, "barred", clues=(Clue("barred", word),))
    if form.longest and len(gist(text)) > form.longest:
        return Reading(Kind.AMBIGUOUS, "too_long")
    numbers = list(re.finditer("[0-9]{1,9}", text)) if form.quantity else []
    if len(numbers) == 1 and is_a_quantity(text, *numbers[0].span()):
        return replace(reading, number=int(numbers[0][0]), clues=(Clue("number", text),))
    return replace(reading, clues=reading.clues or (Clue("words", reading.text or ""),))


def said_in(folded: str) -> str:
    """Drop the lines of a post that only cheer, or only move the thread along."""
    kept = []
    for line in (line.strip() for line in folded.split("\n")):
        if len(line) < 60:
            if _ONLY_A_PASS.fullmatch(line):
                continue
            if ending := _ENDS_IN_A_PASS.search(line):
                # `屋根に登る ksk` says something, and `もういっちょksk` does not.
                before = line[: ending.start()]
                line = before if before.endswith(" ") else ""
        if leading := _BEGINS_WITH_A_PASS.match(line):
            line = line[leading.end() :]
        if not is_chatter(line):
            kept.append(line)
    text = plain(" ".join(kept))
    return text if any(character.isalnum() for character in text) else ""


def as_typed(said: str, body: str) -> str:
    """Return the words as they were before folding, if they can be found in one piece."""
    typed = re.sub(r"(\s)\s*", lambda gap: gap[1].replace("\n", " "), body[: 20 * LONGEST_TEXT])
    pieces = [fold(character).replace(APART, "") for character in typed]
    owners = [index for index, piece in enumerate(pieces) for _ in piece]
    start = "".join(pieces).rfind(said)
    return said if start < 0 else typed[owners[start] : owners[start + len(said) - 1] + 1]


def gist(text: str) -> str:
    """Return what two ballots share if they mean the same: `カレーで！` is a vote for `カレー`."""
    letters = re.sub(r"[\W_]", "", fold(text).lower())
    return letters[:-12] + _CLOSING.sub("", letters[-12:])
