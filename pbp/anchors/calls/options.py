"""The numbered lists in a GM's post, also beside art and several to a line."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise, permutations

from pbp.anchors.answers.free_text import as_typed
from pbp.anchors.language import words
from pbp.anchors.language.inflection import forms_of, stems_of
from pbp.anchors.language.times import times_in, without_times
from pbp.anchors.language.words import APART, fold
from pbp.anchors.model.form import Form, Pick

MOST_OPTIONS = 200
_MOST_LISTS = 30

_FRAME = "|│┃║｜"
_ITEM = re.compile(
    rf"(?:^|(?<=[\s{_FRAME}/:?,、。・])|(?={APART}))"
    rf"(?:{APART}(?P<circled>[0-9]{{1,2}}){APART}[.:、]?"
    r"|[(\[【](?P<bracketed>[0-9]{1,3}|[A-Za-z])[)\]】]"
    r"|(?P<dotted>[0-9]{1,3}|[A-Za-z])(?:番|번)?"
    r"(?:[.)、・:](?![0-9]{1,2}(?![0-9\w]))| - |[.)] | ?(?:[→⇒]|[-=]>)(?! ?[0-9]+(?!\w)))"
    r"|(?P<spaced>[0-9]{1,2})(?:番|번)? )"
    r" *(?=\S)"
)
_LABEL_ENDS = words.pattern(
    "calling", "voting", "just_below", "next_post", before=rf"  |[{_FRAME}]|↓|>>| 下[0-9]| "
)
_REMARK = re.compile(r" ?[(（].*|　.*")
_APART_FROM_TEXT = re.compile(rf"(?:^ ?|  |[{_FRAME}] ?)\Z")
_NOUN = words.pattern("after_a_noun", before=r"([一-龥々ァ-ヿ]+|[가-힣]+?)")
_NEGATING = words.pattern("negating")
_OTHER = words.pattern("other_options", "free_options")
_FREE = words.pattern("free_options")
_FIRST = {"1", "A", "a", "0"}


@dataclass(frozen=True)
class Listed:
    first_line: int
    last_line: int
    labels: dict[int, str]
    """The labels are keyed by their options' numbers. Lettered options count from 1."""
    lettered: bool = False

    @property
    def picks(self) -> tuple[Pick, ...]:
        """Return the list's options. A number that the list skips is not offered."""
        names = {number: self._names(number) for number in self.labels}
        uses = Counter(name for each in names.values() for name in each)
        return tuple(
            Pick(
                str(number),
                tuple(name for name in names.get(number, ()) if uses[name] == 1),
                number in self.labels,
                stems=stems_of(_REMARK.sub("", fold(self.labels.get(number, "")))),
            )
            for number in range(min(1, *self.labels), max(self.labels) + 1)
        )

    def _names(self, number: int) -> list[str]:
        label = self.labels[number]
        short = _REMARK.sub("", label).strip('「」『』“”"。!！?？… ')
        names = [short, label]
        names += (short.replace(a, b) for kanji in words.SAME_KANJI for a, b in permutations(kanji))
        if (noun := _NOUN.match(short)) and not _NEGATING.search(short):
            names.append(noun[1])
        names += forms_of(short)
        if self.lettered:
            names.append(chr(ord("A") + number - 1))
        return list(dict.fromkeys(name for name in names if name))


def form_of(listed: Listed, with_number: bool = False, *, write_ins: bool = False) -> Form:
    labels = {} if with_number else {str(n): fold(label) for n, label in listed.labels.items()}
    others = {key for key, label in labels.items() if _OTHER.search(label)}
    write_ins = write_ins or any(map(_FREE.search, labels.values()))
    picks = tuple(
        replace(
            pick, takes_number=with_number, takes_text=pick.key in others, blank=pick.key in others
        )
        for pick in listed.picks
    )
    return Form(picks, first=int(picks[0].key), write_ins=write_ins)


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
        return int(self.mark) if self.mark.isdecimal() else ord(self.mark.upper()) - ord("A") + 1


def _follows(run: list[_Item], item: _Item) -> bool:
    last = run[-1]
    if (item.style, item.mark.isdecimal()) != (last.style, last.mark.isdecimal()):
        return False
    # Only a plain list may skip a number, as the bot's does for what is not on offer.
    may_skip = item.style == "dotted" and item.start == last.start == 0 and item.mark.isdecimal()
    alike = item.sign == last.sign
    if not alike and item.sign == ":":
        return False  # a time of day
    step = item.number - last.number
    return (step == 1 or (step > 1 and may_skip and alike)) and item.number <= MOST_OPTIONS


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
            run = next((run for run in reversed(runs[-4:]) if _follows(run, item)), None)
            if run and (item.mark != "1" or run is runs[-1]):
                run.append(item)
            elif (style == "spaced" or item.mark == "0") and not _APART_FROM_TEXT.search(
                line[: item.start][-2:]
            ):
                continue
            elif item.mark in _FIRST or (style == "dotted" and item.start == 0):
                runs.append([item])
    lists = []
    cuts: dict[int, list[tuple[int, int]]] = {}
    for run in [run for run in runs if len(run) > 1][:_MOST_LISTS]:
        labels = {
            item: _label(item, following, lines)
            for item, following in pairwise([*run, None])
            if item
        }
        if not any(re.search(r"\w", label) for label in labels.values()):
            continue
        shown = {}
        for item, label in labels.items():
            cuts.setdefault(item.line, []).append((item.start, item.end + len(label)))
            label = " ".join(label.replace(APART, "").strip(" /,、").split())
            shown[item.number] = as_typed(label, typed[item.line][:2000]) if label else ""
        lists.append(Listed(run[0].line, run[-1].line, shown, not run[0].mark.isdecimal()))
    for index, spans in cuts.items():
        edges = [0, *(edge for span in sorted(spans) for edge in span), len(lines[index])]
        kept = (lines[index][start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        lines[index] = " ".join(kept)
    return lists, lines


def _label(item: _Item, following: _Item | None, lines: list[str]) -> str:
    stop = item.end + 200
    if following and following.line == item.line:
        stop = min(stop, following.start)
    return _LABEL_ENDS.split(lines[item.line][item.end : stop], maxsplit=1)[0]
