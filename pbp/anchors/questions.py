"""Reading a GM's post as a call: its questions, what answers each, and on what terms.

Each target begins a question. The words on its line say how it is decided, and so do those on
lines nearby, where they could not be story. The numbered list nearest to it holds its options.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import time, timedelta
from functools import lru_cache
from itertools import islice

from pbp.anchors import words
from pbp.anchors.die import Die, Source
from pbp.anchors.form import Form
from pbp.anchors.options import Listed, form_of, lists_in
from pbp.anchors.terms import FARTHEST, Method, Terms
from pbp.anchors.tokens import Target, Token, tokens
from pbp.dice import board, marks

MOST_QUESTIONS = 30
MOST_DICE = 100
LONGEST = timedelta(days=31)

_MOST_TOKENS = 200
_ANY_NUMBER = (0, 10**9 - 1)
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


class _Unclear(Exception):
    """Its text is the problem's key."""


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
        when = _first(row, "until", "lasts", "length")
        if _first(row, "extending") and when and isinstance(when.value, time | timedelta):
            said = replace(said, extension=when.value)
            row.clear()
    try:
        drafts = _with_targets(lines, found, lists, number, thread) or _without(lines, found, lists)
        _share_out(drafts, lines, found, lists)
        questions = [question for draft in _merged(drafts) for question in _questions(draft)]
    except _Unclear as problem:
        return replace(said, problem=str(problem))
    return replace(said, questions=tuple(questions))


def _tokens_of(line: str) -> list[Token]:
    """Away from a target, what stands in quotation marks is somebody's speech."""
    row = list(islice(tokens(line), _MOST_TOKENS)) if line else []
    if not row or _first(row, "target"):
        return row
    return list(islice(tokens(_QUOTED.sub("", line)), _MOST_TOKENS))


def _first(row: Sequence[Token], *kinds: str) -> Token | None:
    return next((token for token in row if token.kind in kinds), None)


def _with_targets(
    lines: list[str], found: list[list[Token]], lists: list[Listed], number: int, thread: str | None
) -> list[_Draft]:
    drafts: list[_Draft] = []
    problem = None
    last_line = max((index for index, line in enumerate(lines) if line.strip()), default=0)
    beside_a_list = {n for each in lists for n in (each.first_line - 1, each.last_line + 1)}
    for index, (line, row) in enumerate(zip(lines, found, strict=True)):
        if not _first(row, "target"):
            continue
        others = [token for token in row if token.kind != "target"]
        plain = any(token.kind in _ANYWHERE | _NEARBY | {"replacing"} for token in others)
        calling = _first(others, "calling", "replacing")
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
                raise _Unclear("too_many")
        drafts += _on_one_line(index, line, called, others)
        if called:
            row.clear()
    if problem and not drafts:
        raise _Unclear(problem)
    return drafts


def _offsets(target: Target, start: int) -> tuple[int, ...]:
    if any(last < first for first, last in target.spans):
        raise _Unclear("reversed")
    if target.spans[-1][1] - start > FARTHEST:
        raise _Unclear("too_far")
    (first, last), *more = target.spans
    if target.up_to and first == last and not more:
        return tuple(range(1, last - start + 1))
    return tuple(n - start for first, last in target.spans for n in range(first, last + 1))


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
    voting = any(_first(row, "voting") for row in found)
    for index, (line, row) in enumerate(zip(lines, found, strict=True)):
        if not row or _REPLYING.search(line):
            continue
        comers = _first(row, "comers")
        timed = _first(row, "until", "lasts") or (_first(row, "length") and _first(row, "voting"))
        method = voting or _first(row, "polling", "calling", "comma", "dice", "board_dice")
        if (
            _first(row, "race", "first_answer")
            or (comers and isinstance(comers.value, int) and comers.value <= MOST_QUESTIONS)
            or (timed and method)
            or (lists and _first(row, "voting", "runoffs"))
        ):
            headings = _HEADING.findall(line)
            draft = _Draft(index, (), headings[-1] if headings else "", list(row))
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
        first = by_targets.setdefault(draft.targets, draft)
        if first is not draft:
            first.tokens += draft.tokens
            first.lists += draft.lists
            first.label = ""
    for draft in by_targets.values() if len(by_targets) > 1 else ():
        draft.label = draft.label or draft.prompt
    return list(by_targets.values())


def _questions(draft: _Draft) -> list[Question]:
    numbers = _numbers(draft)
    die = None if numbers and _first(draft.tokens, "numbers") else _die(draft.tokens)
    terms = _terms(draft, die, numbers is not None)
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


def _numbers(draft: _Draft) -> tuple[int, int] | None:
    span, word = _first(draft.tokens, "range"), _first(draft.tokens, "numbers")
    dice = _first(draft.tokens, "dice", "comma", "seconds")
    if span and isinstance(span.value, tuple) and (word or not (dice or draft.lists)):
        if span.value[0] > span.value[1]:
            raise _Unclear("reversed")
        return span.value
    return _ANY_NUMBER if word and not dice else None


def _die(row: list[Token]) -> Die | None:
    if _first(row, "comma"):
        readings = {
            "reversing": Source.COMMA_REVERSED,
            "last_two": Source.COMMA_LAST_TWO,
            "last_digit": Source.COMMA_DIGIT,
        }
        reading = _first(row, *readings)
        return Die(readings[reading.kind] if reading else Source.COMMA)
    if _first(row, "seconds"):
        return Die(Source.SECONDS)
    if (dice := _first(row, "dice")) and isinstance(dice.value, tuple):
        count, sides = dice.value
        if not (0 < count <= MOST_DICE and sides > 1):
            raise _Unclear("dice")
        return Die(Source.BOARD, count, sides)
    if _first(row, "board_dice"):
        # In a contest, nobody may bring a bigger die than the others.
        return Die(Source.BOARD, sides=100 if _first(row, "highest", "lowest") else None)
    return None


def _terms(draft: _Draft, die: Die | None, numbers: bool) -> Terms:
    row, targets, votes = draft.tokens, draft.targets, 0
    timed = _first(row, "until", "lasts") or (_first(row, "voting") and _first(row, "length"))
    when = timed.value if timed else None
    extreme = _first(row, "highest", "lowest") if die or numbers else None
    comers = _first(row, "comers")
    if (race := _first(row, "race")) and isinstance(race.value, int):
        method, votes = Method.FIRST_TO, race.value
        if not 0 < votes <= FARTHEST:
            raise _Unclear("votes")
    elif extreme:
        method = Method(extreme.kind)
    elif _first(row, "voting", "polling", "runoffs") or (draft.lists and timed and not targets):
        method, die = Method.VOTE, None
    else:
        method = Method.TOTAL if (die or numbers) and _first(row, "adding") else Method.TAKE
        if len(targets) < 2 and comers and isinstance(comers.value, int):
            first = targets[0] if targets else 1
            targets = tuple(range(first, first + min(max(comers.value, 1), FARTHEST)))
        elif not (targets or timed):
            targets = (1,)
    if len(targets) == 1 and method not in (Method.TAKE, Method.FIRST_TO):
        # `↓5 多数決` is a vote of five posts, and `↓1から 22:10まで` of all that are in time.
        targets = () if timed and targets == (1,) else tuple(range(1, targets[0] + 1))
    if method is Method.FIRST_TO and targets == (1,):
        targets = ()
    if method is Method.TAKE and len(targets) == 1:
        when = None
    if isinstance(when, timedelta) and not timedelta() < when <= LONGEST:
        raise _Unclear("too_long")
    return Terms(
        method,
        targets,
        votes,
        lasts=when if isinstance(when, timedelta) else None,
        until=when if isinstance(when, time) else None,
        die=die,
        no_repeat=bool(_first(row, "no_repeats")),
        runoff=bool(_first(row, "runoffs")),
    )
