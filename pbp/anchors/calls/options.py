"""The numbered lists in a GM's post, also beside art and several to a line."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise, permutations
from string import ascii_uppercase
from typing import Literal

from pbp.anchors.answers.free_text import as_typed
from pbp.anchors.language import words
from pbp.anchors.language.inflection import forms_of, spellings_of
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.times import times_in, without_times
from pbp.anchors.language.words import APART, fold
from pbp.anchors.model.form import Pick

Marks = Literal["numbers", "letters", "kana", "hangul", "bullets", "quotes"]
"""This is how a post sets its options apart."""

ALPHABETS: dict[Marks, str] = {
    "letters": ascii_uppercase,
    "kana": "アイウエオカキクケコ",
    "hangul": "가나다라마바사아",
}
MOST_OPTIONS = 200
_MOST_LISTS = 30

_FRAME = "|│┃║｜"
_ITEM = lazily(
    rf"(?:^|(?<=[\s{_FRAME}/:?,、。・(])|(?={APART}))"
    rf"(?:{APART}(?P<circled>[0-9]{{1,2}}){APART}[.:、]?"
    r"|[(\[【<〈〔](?P<bracketed>[0-9]{1,3}|[A-Za-zアイウエオ가나다라마])[)\]】>〉〕]"
    r"|(?P<dotted>[0-9]{1,3}|[A-Za-z]|(?<![^\n])[アイウエオ가나다라마])(?:番|번)?"
    r"(?:[.)、・:](?![0-9]{1,2}(?![0-9\w]))| - |[.)] | ?(?:[→⇒]|[-=]>)(?! ?[0-9]+(?!\w)))"
    r"|(?P<spaced>[0-9]{1,2}|(?:(?<![^\n])|(?<=  ))"
    r"(?:[A-Ha-hアイウエオ](?= [^ -~])|[A-H](?= [A-Z]{2})))(?:番|번)? )"
    r" *(?=\S)"
)
_LABEL_ENDS = words.pattern(
    "calling", "voting", "just_below", "next_post", before=rf"  |[{_FRAME}]|↓|>>| 下[0-9]| "
)
_REMARK = lazily(r" ?[(（【].*|　.*")
_PLACES = words.table("places")
_APART_FROM_TEXT = lazily(rf"(?:^ ?|  |[{_FRAME}] ?)\Z")
_NOUN = words.pattern("after_a_noun", before=r"([一-龥々ァ-ヿ]+|[가-힣]+?)")
_NEGATING = words.pattern("negating")
_OTHER = words.pattern("other_options", "free_options")
_FREE = words.pattern("free_options", before=r"\A(?:自由|자유)\Z|")
_BULLETED = lazily(r" *[・●○■□◆◇▶▷►☆★*→⇒-] ?([^\W_][^↓>]{0,40}|[「『][^↓>]{1,40})")
_QUOTED = lazily(r"[「『【“\"'‘]([^「」『』【】“”\"'‘’。!?\n]{1,20})[」』】”\"'’]")
_IN_A_ROW = lazily(rf"{_QUOTED.pattern}[ ,、/とや]{{0,3}}{_QUOTED.pattern}")
_A_TARGET = lazily(r"(?:>>|↓|[ (]下)[0-9]+")
_SLASH = lazily(" ?/ ?")
_SLASHED = lazily(r" *[^\W\d_]{1,20}(?: ?/ ?[^\W\d_]{1,20}){1,20} *")
_OFFERING = words.pattern("choosing", "alternatives")
_A_COMMENT = words.pattern("commenting")
_FIRST = {"1", "A", "a", "0", "ア", "가"}


@dataclass(frozen=True)
class Listed:
    first_line: int
    last_line: int
    labels: dict[int, str]
    """The labels are keyed by their options' numbers. Lettered options count from 1."""
    marks: Marks = "numbers"


def picks_of(
    labels: dict[int, str], alphabet: str = "", with_number: bool = False
) -> tuple[tuple[Pick, ...], bool]:
    """Return a list's options, and whether it invites others. A skipped number is not offered."""
    names = {number: _names(number, labels, alphabet) for number in labels}
    uses = Counter(name for each in names.values() for name in each)
    folded = {} if with_number else {n: fold(label) for n, label in labels.items()}
    others = {
        number for number, label in folded.items() if _OTHER.search(label) or _FREE.search(label)
    }
    picks = tuple(
        Pick(
            str(number),
            tuple(name for name in names.get(number, ()) if uses[name] == 1),
            number in labels,
            takes_number=with_number,
            takes_text=number in others,
            blank=number in others,
            spellings=spellings_of(_short(labels.get(number, ""))),
        )
        for number in range(min(1, *labels), max(labels) + 1)
    )
    return picks, any(map(_FREE.search, folded.values()))


def _names(number: int, labels: dict[int, str], alphabet: str) -> list[str]:
    label = labels[number]
    short = _short(label)
    names = [short, label, *_by_place(number, labels)]
    names += (short.replace(a, b) for kanji in words.SAME_KANJI for a, b in permutations(kanji))
    if (noun := _NOUN.match(short)) and not _NEGATING.search(short):
        names.append(noun[1])
    names += forms_of(short)
    names.append(alphabet[number - 1 : number])
    return list(dict.fromkeys(name for name in names if name))


def _short(label: str) -> str:
    return (_REMARK.sub("", label) or label).strip('「」『』“”"。!！?？… ')


def _by_place(number: int, labels: dict[int, str]) -> list[str]:
    """Return the words for an option's place in its list: `前者`, `真ん中`, `두 번째`."""
    position, count = sorted(labels).index(number) + 1, len(labels)
    places = [str(position), f"{position} of {count}", "last" * (position == count)]
    return [name for place in places for name in _PLACES.get(place, ())]


def invites_others(listed: Listed) -> bool:
    return any(_FREE.search(fold(label)) for label in listed.labels.values())


def unmarked_list(lines: list[str], typed: list[str], near: int, *, votes: bool) -> Listed | None:
    """Find options that have no numbers: lines with a bullet, or words in quotes.

    Outside a vote, words in quotes are options only where their line offers a choice.
    """
    bullets = [
        (n, m[1].strip()) for n, line in enumerate(lines) if (m := _BULLETED.fullmatch(line))
    ]
    runs = ([*run] for _, run in groupby(enumerate(bullets), lambda each: each[1][0] - each[0]))
    listed = [[item for _, item in run] for run in runs if len(run) > 1]
    offers = any(map(_OFFERING.search, lines))
    offering = (
        (n, line)
        for n, line in enumerate(lines)
        if votes or _OFFERING.search(line) or (offers and _IN_A_ROW.search(line))
    )
    quoted = ([(n, word) for word in dict.fromkeys(_QUOTED.findall(line))] for n, line in offering)
    in_a_row = (
        [(n, word) for word in _SLASH.split(line.strip())]
        for n, line in enumerate(lines)
        if _SLASHED.fullmatch(line) and any(map(_OFFERING.search, lines[max(n - 1, 0) : n + 2]))
    )
    if not (found := listed or [run for run in (*quoted, *in_a_row) if len(run) > 1]):
        return None
    run = min(found, key=lambda run: max(run[0][0] - near, near - run[-1][0]))[:MOST_OPTIONS]
    labels = {n: as_typed(label, typed[at][:2000]) for n, (at, label) in enumerate(run, 1)}
    return Listed(run[0][0], run[-1][0], labels, "bullets" if listed else "quotes")


@dataclass(frozen=True)
class _Item:
    line: int
    start: int
    end: int
    mark: str
    style: str
    sign: str
    """The sign is what stands between an item's mark and its label."""

    @property
    def number(self) -> int:
        return ALPHABETS.get(self.marks, "").find(self.mark.upper()) + 1 or int(self.mark)

    @property
    def marks(self) -> Marks:
        return next(
            (name for name, each in ALPHABETS.items() if self.mark.upper() in each), "numbers"
        )


def _follows(run: list[_Item], item: _Item) -> bool:
    last = run[-1]
    if (item.style, item.marks) != (last.style, last.marks):
        return False
    # Only a plain list may skip a number, as the bot's does for what is not on offer.
    may_skip = item.style == "dotted" and item.start == last.start == 0 and item.mark.isdecimal()
    alike = item.sign == last.sign
    if not alike and item.sign == ":":
        return False  # a time of day
    step = item.number - last.number
    return (step == 1 or (step > 1 and may_skip and alike)) and item.number <= MOST_OPTIONS


def _heads_a_column(item: _Item, lines: list[str]) -> bool:
    """Return whether a 1 after a heading has an indented 2 below it."""
    below = lines[item.line + 1 : item.line + 2]
    return item.mark == "1" and any(re.match(" {2,}2 ", line) for line in below)


def lists_in(body: str) -> tuple[list[Listed], list[str]]:
    """Return a post's lists, and its folded lines without them."""
    typed = body.split("\n")
    lines = [fold(line) for line in typed]
    runs: list[list[_Item]] = []
    for index, line in enumerate(lines):
        for match in _ITEM.finditer(without_times(line, list(times_in(line)))):
            style = match.lastgroup or ""
            sign = line[match.end(style) : match.end()].strip()
            item = _Item(index, match.start(), match.end(), match[style], style, sign)
            # A stray number in a label or in art starts a run of its own, which comes to nothing.
            # Of two columns that could both go on, the left one comes first.
            fitting = (run for run in runs[-4:] if _follows(run, item))
            run = max(
                fitting,
                key=lambda run: (run[-1].line, run[-1].line < index or run[-1].start),
                default=None,
            )
            if run and (item.mark != "1" or run is runs[-1]):
                run.append(item)
            elif (style == "spaced" or item.mark == "0") and not (
                _APART_FROM_TEXT.search(line[: item.start][-2:]) or _heads_a_column(item, lines)
            ):
                continue
            elif item.mark in _FIRST or (style == "dotted" and item.start == 0):
                runs.append([item])
    lists = []
    cuts: dict[int, list[tuple[int, int]]] = {}
    runs = [run for run in runs if len(run) > 1][:_MOST_LISTS]
    starts = {(item.line, item.start) for run in runs for item in run}
    # Letters that only head numbered lists, as in `A 朝食 1 パン`, are no options.
    runs = [run for run in runs if not all(_heads_a_list(item, runs) for item in run)]
    runs = [run for run in runs if not _are_questions(run, lines)]
    ends = {place: after for place, after in pairwise(sorted(starts)) if place[0] == after[0]}
    for run in runs:
        labels = {item: _label(item, ends.get((item.line, item.start)), lines) for item in run}
        # `①は日帰り、②は一泊` speaks of a list, and is none.
        comments = all(_A_COMMENT.match(label) for label in labels.values())
        if comments or sum(bool(re.search(r"\w", label)) for label in labels.values()) < 2:
            continue
        shown = {}
        for item, label in labels.items():
            cuts.setdefault(item.line, []).append((item.start, item.end + len(label)))
            label = " ".join(label.replace(APART, "").strip(" /,、").split())
            shown[item.number] = as_typed(label, typed[item.line][:2000]) if label else ""
        lists.append(
            Listed(
                run[0].line,
                run[-1].line,
                shown,
                run[0].marks,
            )
        )
    for index, spans in cuts.items():
        edges = [0, *(edge for span in sorted(spans) for edge in span), len(lines[index])]
        kept = (lines[index][start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        lines[index] = " ".join(kept)
    return lists, lines


def _are_questions(run: list[_Item], lines: list[str]) -> bool:
    """Return whether each item has a target of its own, as in `①名前 >>5`, `②年齢 >>6`."""
    targets = {match[0] for item in run if (match := _A_TARGET.search(lines[item.line], item.end))}
    return len(targets) == len(run) and not any("↑" in lines[item.line] for item in run)


def _heads_a_list(item: _Item, runs: list[list[_Item]]) -> bool:
    firsts = (run[0] for run in runs if run[0].line == item.line and run[0].start > item.start)
    return not item.mark.isdecimal() and any(first.mark == "1" for first in firsts)


def _label(item: _Item, following: tuple[int, int] | None, lines: list[str]) -> str:
    """`following` is where the next item on its line begins."""
    stop = min(item.end + 200, following[1]) if following else item.end + 200
    label = _LABEL_ENDS.split(lines[item.line][item.end : stop], maxsplit=1)[0]
    return label if "(" in label else label.partition(")")[0]
