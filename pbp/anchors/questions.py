"""Reading a GM's post as a call: its questions, what answers each, and on what terms.

Each target begins a question. The words on its line say how it is decided, and so do those on
lines nearby, where they could not be story. The numbered list nearest to it holds its options.
"""

import re
from dataclasses import dataclass, field, replace
from datetime import time, timedelta
from functools import lru_cache
from itertools import islice

from pbp.anchors import words
from pbp.anchors.die import Die, Source
from pbp.anchors.form import Form
from pbp.anchors.meaning import Unclear, die_named, numbers_asked, terms_of
from pbp.anchors.options import Listed, form_of, lists_in
from pbp.anchors.terms import FARTHEST, Terms
from pbp.anchors.tokens import Target, Token, first, tokens
from pbp.dice import board, marks

MOST_QUESTIONS = 30

_MOST_TOKENS = 200
_TITLE = re.compile(r"[《≪]([^《》≪≫\n]{0,60})[》≫]")
_QUOTED = re.compile(r"「[^「」\n]{0,200}」|“[^“”\n]{0,200}”|\"[^\"\n]{0,200}\"")
_QUOTED_ARROW = re.compile(r"[「“\"'‘]↓[0-9]?[」”\"'’]")
_QUOTATION = re.compile(r" *>(?!>| ?[0-9])")
_HEADING = re.compile(r"[【\[]([^【】\[\]]{1,40})[】\]]")
_PROMPT_BEGINS = re.compile("  |[|│┃。]")
_REPLYING = words.pattern("replying")
_ASKING_TO_ROLL = words.pattern("asking_to_roll")
_HOUSEKEEPING = words.pattern("housekeeping")
_CLOSING = words.pattern(
    "closing", before=r"\W*", after=words.pattern("endings").pattern + r"{0,3}\W*"
)
_ANYWHERE = {"voting", "race", "comers", "first_answer", "no_repeats", "runoffs"}
_NEARBY = {"comma", "seconds", "dice", "board_dice", "numbers", "polling", "calling"}


@dataclass(frozen=True)
class Question:
    terms: Terms
    form: Form
    label: str = ""
    options: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Said:
    """All that one post of a GM's says about calls."""

    questions: tuple[Question, ...] = ()
    problem: str | None = None
    """Why it looks like a call and cannot be one, as a key of the wording."""
    lists: tuple[Listed, ...] = ()
    replaces: bool = False
    closes: bool = False
    extension: timedelta | time | None = None


@dataclass
class _Draft:
    line: int
    targets: tuple[int, ...]
    label: str = ""
    prompt: str = ""
    """The words before its target, which tell it from the post's other questions."""
    tokens: list[Token] = field(default_factory=list)
    lists: list[Listed] = field(default_factory=list)


@lru_cache(maxsize=512)
def read_call(body: str, number: int, thread: str | None = None) -> Said:
    """`number` is the post's, and `thread` the key by which a link may name its thread."""
    body = _TITLE.sub(r"〈\1〉", marks.without_marks(body))
    lists, lines = lists_in(body)
    lines = [
        "" if _QUOTATION.match(line) else _QUOTED_ARROW.sub("", board.without_rolled(line))
        for line in lines
    ]
    found = [_tokens_of(line) for line in lines]
    kinds = {token.kind for row in found for token in row}
    said = Said(
        lists=tuple(lists),
        replaces="replacing" in kinds,
        closes=any(_CLOSING.fullmatch(line) for line in lines if len(line) < 40),
    )
    for row in found:
        when = first(row, "until", "lasts", "length")
        if first(row, "extending") and when and isinstance(when.value, time | timedelta):
            said = replace(said, extension=when.value)
            row.clear()
    try:
        drafts = _with_targets(lines, found, lists, number, thread) or _without(lines, found, lists)
        _share_out(drafts, lines, found, lists)
        questions = [question for draft in _merged(drafts) for question in _questions(draft)]
    except Unclear as problem:
        return replace(said, problem=str(problem))
    return replace(said, questions=tuple(questions))


def _tokens_of(line: str) -> list[Token]:
    """Away from a target, what stands in quotation marks is somebody's speech."""
    row = list(islice(tokens(line), _MOST_TOKENS)) if line else []
    if not row or first(row, "target"):
        return row
    return list(islice(tokens(_QUOTED.sub("", line)), _MOST_TOKENS))


def _with_targets(
    lines: list[str], found: list[list[Token]], lists: list[Listed], number: int, thread: str | None
) -> list[_Draft]:
    drafts: list[_Draft] = []
    problem = None
    last_line = max((index for index, line in enumerate(lines) if line.strip()), default=0)
    beside_a_list = {n for each in lists for n in (each.first_line - 1, each.last_line + 1)}
    for index, (line, row) in enumerate(zip(lines, found, strict=True)):
        if not first(row, "target"):
            continue
        others = [token for token in row if token.kind != "target"]
        plain = any(token.kind in _ANYWHERE | _NEARBY | {"replacing"} for token in others)
        calling = first(others, "calling", "replacing")
        alone = not line.strip(" ↓") and (index == last_line or index in beside_a_list)
        called = []
        for token in [] if _HOUSEKEEPING.search(line) else row:
            target = token.value
            if not isinstance(target, Target) or target.thread not in (None, thread):
                continue
            if target.bare and not (plain or (alone and len(line.split()) == 1)):
                continue
            start = 0 if target.relative else number
            if target.spans[0][0] <= start:
                meant = calling and calling.start < token.start and target.spans[0][0] > 1
                problem = "past" if meant and not _REPLYING.search(line) else problem
            elif target.wish and target.spans[0][0] % 1000 == 0:
                problem = "wish"
            else:
                called.append((token, _offsets(target, start)))
            if len(drafts) + len(called) > MOST_QUESTIONS:
                raise Unclear("too_many")
        drafts += _on_one_line(index, line, called, others)
        if called:
            row.clear()
    if problem and not drafts:
        raise Unclear(problem)
    return drafts


def _offsets(target: Target, start: int) -> tuple[int, ...]:
    if any(high < low for low, high in target.spans):
        raise Unclear("reversed")
    if target.spans[-1][1] - start > FARTHEST:
        raise Unclear("too_far")
    offsets = tuple(n - start for low, high in target.spans for n in range(low, high + 1))
    return tuple(range(1, offsets[0] + 1)) if target.up_to and len(offsets) == 1 else offsets


def _on_one_line(
    index: int, line: str, called: list[tuple[Token, tuple[int, ...]]], others: list[Token]
) -> list[_Draft]:
    drafts = [_Draft(index, targets) for _, targets in called]
    if not called:
        return drafts
    # `↓1 コンマ ↓2 名前` has its words after each target, and `名前↓1 コンマ↓2` before.
    words_follow = not any(c.isalnum() for c in line[: called[0][0].start])
    edges = [0, *(edge for token, _ in called for edge in (token.start, token.end)), len(line)]
    for at, draft in enumerate(drafts):
        start, end = edges[2 * at + 2 * words_follow :][:2]
        draft.label = _label(line[start:end][-60:], several=len(called) > 1)
        draft.prompt = _PROMPT_BEGINS.split(line[start:end][-40:].strip())[-1].strip(" ,、")
    for token in others:
        after = sum(target.start < token.start for target, _ in called)
        owner = drafts[max(after - 1, 0) if words_follow else min(after, len(drafts) - 1)]
        for draft in drafts if token.kind in _ANYWHERE else [owner]:
            draft.tokens.append(token)
    return drafts


def _label(text: str, *, several: bool) -> str:
    if headings := _HEADING.findall(text):
        return str(headings[-1]).strip()
    # More than a word or two is a sentence, or art.
    phrases = re.findall(r"\w+(?: \w+)?", text[: next((t.start for t in tokens(text)), None)])
    if not phrases or not (several or (len(phrases) == 1 and len(phrases[0]) <= 10)):
        return ""
    return str(re.sub("(?<=.)[はをの은는]$", "", phrases[-1]))


def _without(lines: list[str], found: list[list[Token]], lists: list[Listed]) -> list[_Draft]:
    """A call that names no post: `3票先取`, `22:10まで多数決`."""
    voting = any(first(row, "voting") for row in found)
    for index, (line, row) in enumerate(zip(lines, found, strict=True)):
        if not row or _REPLYING.search(line):
            continue
        comers = first(row, "comers")
        timed = first(row, "until", "lasts") or (first(row, "length") and first(row, "voting"))
        method = voting or first(row, "polling", "calling", "comma", "dice", "board_dice")
        if (
            first(row, "race", "first_answer")
            or (comers and isinstance(comers.value, int) and comers.value <= MOST_QUESTIONS)
            or (timed and method)
            or (lists and first(row, "voting", "runoffs"))
        ):
            headings = _HEADING.findall(line)
            draft = _Draft(index, (), headings[-1] if headings else "", tokens=list(row))
            row.clear()
            return [draft]
    return []


def _share_out(
    drafts: list[_Draft], lines: list[str], found: list[list[Token]], lists: list[Listed]
) -> None:
    """Give each question its list, and the words on lines that hold no target."""
    if not drafts:
        return
    if len(drafts) == len(lists):
        for draft, listed in zip(drafts, lists, strict=True):
            draft.lists.append(listed)
    else:
        below = [listed for listed in lists if listed.first_line >= drafts[0].line]
        for listed in (below or lists)[:MOST_QUESTIONS]:
            gaps = [max(listed.first_line - d.line, d.line - listed.last_line) for d in drafts]
            drafts[gaps.index(min(gaps))].lists.append(listed)
    top = min([drafts[0].line, *(each.first_line for each in drafts[0].lists)]) - 2
    for index, row in enumerate(found):
        kinds = {token.kind for token in row}
        near = index >= top and "target" not in kinds
        if not _ASKING_TO_ROLL.search(lines[index]):
            kinds.discard("board_dice")
        if kinds & _ANYWHERE:
            owners = drafts
        elif near and (kinds & _NEARBY or (kinds & {"until"} and not drafts[0].targets)):
            owners = [next((d for d in reversed(drafts) if d.line <= index), drafts[0])]
        else:
            continue
        for draft in owners:
            draft.tokens += row[:50]


def _merged(drafts: list[_Draft]) -> list[_Draft]:
    """A target that is written twice is one question, unless it has two lists."""
    by_targets: dict[tuple[int, ...], _Draft] = {}
    for draft in drafts:
        kept = by_targets.setdefault(draft.targets, draft)
        if kept is not draft:
            kept.tokens += draft.tokens
            kept.lists += draft.lists
            kept.label = ""
    for draft in by_targets.values() if len(by_targets) > 1 else ():
        draft.label = draft.label or draft.prompt
    return list(by_targets.values())


def _questions(draft: _Draft) -> list[Question]:
    numbers = numbers_asked(draft.tokens, has_options=bool(draft.lists))
    die = None if numbers and first(draft.tokens, "numbers") else die_named(draft.tokens)
    terms = terms_of(
        draft.tokens, draft.targets, die, has_options=bool(draft.lists), numbers=bool(numbers)
    )
    if draft.lists and not (die and terms.method.takes and _is_a_table(die, draft.lists[0])):
        return [
            Question(terms, form_of(listed, numbers is not None), draft.label, listed.labels)
            for listed in draft.lists
        ]
    if numbers and not die:
        # 00 is how a d100 shows 100, so players who are asked for 1 to 100 write it too.
        least, most = (0, 100) if numbers == (1, 100) else numbers
        return [Question(terms, Form(number=True, least=least, most=most), draft.label)]
    die_alone = die is not None and (terms.method.takes or die.source is Source.BOARD)
    rows = draft.lists[0].labels if draft.lists else {}
    return [Question(terms, Form(text=True, any_post=die_alone), draft.label, rows)]


def _is_a_table(die: Die, listed: Listed) -> bool:
    """With a row for each face, the list is of what the die can bring, and not of options."""
    faces = {Source.COMMA_DIGIT: 10, Source.SECONDS: 10, Source.BOARD: die.sides}.get(die.source)
    return faces is not None and len(listed.labels) == die.count * (faces - 1) + 1
