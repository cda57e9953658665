"""Answers in a player's own words."""

import re

from pbp.anchors import words
from pbp.anchors.words import APART, fold

LONGEST_TEXT = 500
TRIM = f" \t\n.,、。!・:)」】{APART}"

_ENDINGS = words.pattern("endings").pattern
_SIGNS = r"[\W_0-9]{0,40}"
_LEAD = words.pattern("lead_ins", "joining_in", after=r"\W{0,2}").pattern
# 支援 and 加速 are also things that a hero can do, so they pass only by themselves.
_ONLY_A_PASS = words.pattern(
    "passes",
    before=rf"\W{{0,9}}(?:{_LEAD}){{0,2}}(?:",
    after=rf" ?){{1,9}}{_ENDINGS}{{0,4}}{_SIGNS}",
)
_ENDS_IN_A_PASS = words.pattern("plain_passes", after=rf"{_ENDINGS}{{0,4}}\W{{0,9}}\Z")
_BEGINS_WITH_A_PASS = words.pattern("plain_passes", after=r"\W+")
_CHEERING = words.pattern(
    "cheers", before=rf"{_SIGNS}(?:", after=rf"{_ENDINGS}{{0,3}}{_SIGNS}){{1,3}}"
)
_CLOSING = words.pattern("ballot_endings", before=r"(?<=..)", after=r"+\Z")


def plain(text: str) -> str:
    return " ".join(text.replace(APART, "").split())[:LONGEST_TEXT]


def said_in(folded: str) -> str:
    """A post without the lines that only cheer, or only move the thread along."""
    kept = []
    for line in (line.strip() for line in folded.split("\n")):
        if len(line) < 60:
            if _ONLY_A_PASS.fullmatch(line) or _CHEERING.fullmatch(line):
                continue
            if ending := _ENDS_IN_A_PASS.search(line):
                # `屋根に登る ksk` says something, and `もういっちょksk` does not.
                before = line[: ending.start()]
                line = before if before.endswith(" ") else ""
        if leading := _BEGINS_WITH_A_PASS.match(line):
            line = line[leading.end() :]
        kept.append(line)
    text = plain(" ".join(kept))
    return text if any(character.isalnum() for character in text) else ""


def as_typed(said: str, body: str) -> str:
    """The same words before they were folded, where they can be found in one piece."""
    typed = re.sub(r"(\s)\s*", lambda gap: gap[1].replace("\n", " "), body[: 20 * LONGEST_TEXT])
    pieces = [fold(character).replace(APART, "") for character in typed]
    owners = [index for index, piece in enumerate(pieces) for _ in piece]
    start = "".join(pieces).rfind(said)
    return said if start < 0 else typed[owners[start] : owners[start + len(said) - 1] + 1]


def gist(text: str) -> str:
    """What two ballots share if they mean the same: `カレーで！` is a vote for `カレー`."""
    letters = re.sub(r"[\W_]", "", fold(text).lower())
    return letters[:-12] + _CLOSING.sub("", letters[-12:])
