"""Telling what a player states from what they only talk about, as any answer is told from talk."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from pbp.anchors.answers import manner
from pbp.anchors.answers.manner import Manner, Phrase
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import any_of, fold
from pbp.games.domination.tokens import MANNER, OrderLine, line_of, lines

_COMMITTING, _COMMITTING_FIRST, _MUSING, _KEEPING, _RETRACTING, _OTHERWISE, _CLAUSE_END = (
    lazily(any_of(MANNER[name]))
    for name in (
        *("committing", "committing_first", "musing", "keeping", "retracting", "otherwise"),
        "clause_ends",
    )
)
_LAUGHTER = lazily(fold("[ㅋㅎㅠㅜ~]+") + r"|(?<![a-z])w+(?![a-z2-9])|\. ")
_ENDING = 10
_AS_A_TOPIC = re.compile("[はがも]|[은는이가도] ")


@dataclass
class Statements:
    """These are the parts of a post that have a word of the kinds that were sought."""

    whole: list[OrderLine]
    """These are all of the post's lines, whatever they have."""
    firm: list[OrderLine] = field(default_factory=list)
    """Each has only known words, or says that it is meant."""
    loose: list[OrderLine] = field(default_factory=list)
    """Each has other words too, and is neither plainly meant nor plainly talk."""
    talk: list[OrderLine] = field(default_factory=list)
    in_order: list[OrderLine] = field(default_factory=list)
    """These are the firm and the loose ones together."""
    has_second_choice: bool = False
    may_be_meant: bool = False
    """The post may hold an order, though no part of it is firm."""


def _phrases(line: OrderLine) -> Iterator[Phrase]:
    text = _LAUGHTER.sub("\n", re.sub("[()]", " ", line.text))
    return manner.phrases_in(_CLAUSE_END.sub("\\g<0>\n", text))


def _is_meant(phrase: Phrase, said: OrderLine) -> bool:
    head, tail = phrase.text[: said.end], phrase.text[said.end :]
    ends_plainly = tail.strip() and line_of(tail, {}).clean
    if ends_plainly or _COMMITTING.search(tail) or _COMMITTING_FIRST.search(head):
        return True
    return manner.manner_of(phrase, said.end, tail, negative=False) is Manner.PICKS


def _is_talk(phrase: Phrase, said: OrderLine) -> bool:
    tail = phrase.text[said.end :]
    remarks = _AS_A_TOPIC.match(tail) or (manner.remarks(phrase.text) and not said.clean)
    return bool(
        phrase.asks or _MUSING.search(phrase.text) or (remarks and not _COMMITTING.search(tail))
    )


def statements_in(body: str, names: Mapping[str, str], sought: Collection[str]) -> Statements:
    found = Statements(every := [*lines(body, names)])
    whole = "\n".join(line.text for line in every)
    is_talk = "?" in whole or _MUSING.search(whole) or manner.remarks(whole.strip())
    found.has_second_choice = bool(_OTHERWISE.search(whole)) and not is_talk
    for line in (each for each in every if not each.kinds.isdisjoint(sought)):
        if line.clean:
            found.firm.append(line)
            found.in_order.append(line)
            continue
        for phrase in _phrases(line):
            said = line_of(phrase.text, names)
            turned_down = manner.refuses(phrase) or _KEEPING.search(phrase.text)
            if not (kinds := said.kinds.intersection(sought)):
                if found.in_order and (manner.refuses(phrase) or _RETRACTING.search(phrase.text)):
                    found.talk += found.in_order  # `신토! 거긴 절대 안 가`
                    found.firm, found.loose, found.in_order = [], [], []
            elif turned_down:  # which of several things is turned down cannot be told
                if len(kinds) > 1:
                    found.talk.append(said)
            elif _is_talk(phrase, said):
                found.talk.append(said)
            else:
                (found.firm if said.clean or _is_meant(phrase, said) else found.loose).append(said)
                found.in_order.append(said)
    last = whole.rstrip().rpartition("?")[2][-_ENDING:]
    codes = sum(token.kind == "code" for line in every for token in line.tokens)
    is_named = any(line.kinds.intersection(sought) for line in every)
    is_urged = (codes > 1 and not is_talk) or _COMMITTING.search(last)
    found.may_be_meant = bool(found.loose or (is_named and is_urged))
    return found
