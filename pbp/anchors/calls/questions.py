"""Reading a GM's post as a call: its questions, what answers each, and on what terms.

Each target begins a question. The words on its line say how it is decided, and so do those on
lines nearby, where they could not be story. The numbered list nearest to it holds its options.
"""

import re
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import lru_cache
from itertools import islice

from pbp.anchors.calls.drafts import Draft, above_list, questions_of
from pbp.anchors.calls.labels import heading_in, label_in, prompt_in
from pbp.anchors.calls.leftovers import leftover
from pbp.anchors.calls.modifiers import modifiers_in
from pbp.anchors.calls.options import Listed, lists_in, unmarked_list
from pbp.anchors.calls.outcome_tables import FoundTable, tables_in
from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.calls.question_terms import Unclear
from pbp.anchors.calls.sentences import DICE, TIE, meant, sentence_of
from pbp.anchors.calls.sharing import ANYWHERE, MODIFIERS, merged, share_lists, share_words
from pbp.anchors.calls.target_choice import MOST_QUESTIONS, Aimed, targets_in
from pbp.anchors.calls.tokens import Style, Target, Token, first, tokens
from pbp.anchors.calls.wanted import asks_for_speech
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.times import Moment
from pbp.anchors.language.words import fold
from pbp.dice import board, marks

_MOST_TOKENS = 200
_TITLE = lazily(r"[《≪]([^《》≪≫\n]{0,60})[》≫]")
_QUOTED = lazily(r"「[^「」\n]{0,200}」|“[^“”\n]{0,200}”|\"[^\"\n]{0,200}\"")
_QUOTED_ARROW = lazily(r"[「“\"'‘][↓下][0-9]?[」”\"'’]")
_QUOTATION = lazily(r" *>(?!>| ?[0-9])")
_BULLET = lazily(r" *[・*※●○■□◆◇-]")
_A_DIE = words.pattern("comma", "seconds", "board_dice", "judging", before="[0-9]d[0-9]|")
_MAY_HOLD_ROWS = words.pattern("odd", "doubles", before="[0-9]|")
_ALONE = rf"\W{{0,9}}{words.one_of('heading_starts')}?"
_RULES = words.pattern(
    "rules", before=_ALONE, after=rf"(?:\W{{0,9}}\Z| ?{words.one_of('explaining')})"
)
_BELONGINGS = words.pattern("belongings", before=rf"\A{_ALONE}", after=r"\W{0,9}\Z")
_AN_END = words.pattern("up_to", before="(?<=\\w)")
_CHOOSING = words.pattern("choosing")
_REPLYING = words.pattern("replying")
_CLOSING = words.pattern("closing", before=r"\W*", after=words.one_of("endings") + r"{0,3}\W*")


@dataclass(frozen=True)
class Said:
    """This is all that one post of a GM's says about calls."""

    questions: tuple[WrittenQuestion, ...] = ()
    problem: str | None = None
    """This key of the wording says why the post looks like a call and cannot be one."""
    leftover: str = ""
    """These words look like a rule, and were not understood."""
    guess: tuple[WrittenQuestion, ...] = ()
    """An unclear call would be this, without those words."""
    lists: tuple[Listed, ...] = ()
    asks: bool = False
    """The post has a question of its own, and is more than a target and a rule."""
    speech: bool = False
    replaces: bool = False
    closes: bool = False
    extension: timedelta | Moment | None = None


@lru_cache(maxsize=512)
def read_call(body: str, number: int, thread: str | None = None) -> Said:
    """Read post `number` as a call. `thread` is the key by which a link may name its thread."""
    body = _TITLE.sub(r"〈\1〉", marks.without_marks(body))
    typed, whole = body.split("\n"), fold(body)
    tables, body = _tables(body)
    lists, lines = lists_in(body)
    lines = [
        "" if _QUOTATION.match(line) else _QUOTED_ARROW.sub("", board.without_rolled(line))
        for line in lines
    ]
    found, lines = _tokens_in(lines, tables)
    lists = _offered(_without_rules(lines, found, lists), lines)
    kinds = {token.kind for row in found for token in row}
    said = Said(
        lists=tuple(lists),
        asks=any("?" in line and not _CHOOSING.search(line) for line in lines)
        or bool(unmarked_list(lines, typed, 0, votes=False)),
        speech=asks_for_speech(whole),
        replaces="replacing" in kinds,
        closes=any(_CLOSING.fullmatch(line) for line in lines if len(line) < 40),
    )
    for row in found:
        when = first(row, "until", "lasts", "length")
        if first(row, "extending") and when and isinstance(when.value, Moment | timedelta):
            said = replace(said, extension=when.value)
            row.clear()
    try:
        aimed = targets_in(lines, found, lists, number, thread)
        drafts = _with_targets(lines, found, aimed) or _drafts_without_a_target(lines, found, lists)
        share_lists(drafts, lists, tables)
        share_words(drafts, lines, found)
        drafts = merged(drafts)
        questions = questions_of(drafts, lines, typed, whole)
    except Unclear as unclear:
        return replace(said, problem=unclear.problem, leftover=unclear.words)
    if left := leftover(drafts, questions, found, tables):
        return replace(said, problem="leftover", leftover=left, guess=tuple(questions))
    # A GM who hands on an answer asks the same again.
    again = not lists and any(each.target.style is Style.HANDING_ON for each in aimed)
    again = again and ("rejecting" in kinds or not any("?" in line for line in lines))
    return replace(said, questions=tuple(questions), replaces=said.replaces or again)


def _tables(body: str) -> tuple[list[FoundTable], str]:
    """Without a word for a die, rows are a table only if they cover one."""
    if not _MAY_HOLD_ROWS.search(folded := fold(body)):
        return [], body
    tables, rest = tables_in(body)
    if _A_DIE.search(folded) or any(each.needs_a_die for each in tables):
        return tables, rest
    return [], body


def _tokens_in(lines: list[str], tables: list[FoundTable]) -> tuple[list[list[Token]], list[str]]:
    """Return each line's tokens, and the lines without the modifiers of a die."""
    found = [_tokens_of(line) for line in lines]
    aims = [
        index
        for index, row in enumerate(found)
        if any(
            isinstance(t.value, Target) and t.value.style is not Style.PLUS and t.value.relative
            for t in row
        )
    ] or [index for index, row in enumerate(found) if first(row, "target")][-1:]
    if not (aims and (tables or any(first(row, *DICE) for row in found))):
        return found, lines
    modifiers, rest = modifiers_in(lines, min([aims[0], *(each.first_line for each in tables)]))
    if not any(first(_tokens_of(rest[index]), "target") for index in aims):
        return found, lines
    for index, row in enumerate(modifiers):
        if row:
            found[index] = sorted([*_tokens_of(rest[index]), *row], key=lambda token: token.start)
    return found, rest


def _tokens_of(line: str) -> list[Token]:
    """Away from a target, what stands in quotation marks is somebody's speech."""
    row = list(islice(tokens(line), _MOST_TOKENS)) if line else []
    if row and not first(row, "target"):
        line = _QUOTED.sub(lambda speech: "_" * len(speech[0]), line)
        row = list(islice(tokens(line), _MOST_TOKENS))
    return meant(line, row)


def _without_rules(lines: list[str], found: list[list[Token]], lists: list[Listed]) -> list[Listed]:
    """Under a heading such as ルール説明, only a target outside the listed rules is a call."""
    top = next((index for index, line in enumerate(lines) if _RULES.match(line)), None)
    if top is None or any(each.first_line < top for each in lists):
        return lists
    # The rules end where something is asked.
    end = next((n for n in range(top + 1, len(lines)) if "?" in lines[n]), len(lines))
    rules = [each for each in lists[:1] if each.first_line <= min(top + 2, end)]
    end = min([end, *(each.first_line for each in lists[len(rules) :])])
    for index in range(top, end):
        listed = any(each.first_line <= index <= each.last_line for each in rules)
        if (
            index == top
            or listed
            or _BULLET.match(lines[index])
            or not first(found[index], "target")
        ):
            found[index][:] = [token for token in found[index] if token.kind == "no_repeats"]
    return lists[len(rules) :]


def _offered(lists: list[Listed], lines: list[str]) -> list[Listed]:
    """What the hero carries is no list of options, unless readers are asked to pick from it."""
    carried = [each for each in lists if _BELONGINGS.search(above_list(each, lines))]
    only = len(carried) == len(lists)
    if not carried or (only and any(_CHOOSING.search(line) for line in lines)):
        return lists
    return [e for e in lists if e not in carried or _CHOOSING.search(above_list(e, lines))]


def _with_targets(lines: list[str], found: list[list[Token]], aimed: list[Aimed]) -> list[Draft]:
    drafts: list[Draft] = []
    for index in dict.fromkeys(each.line for each in aimed):
        others = [token for token in found[index] if token.kind != "target"]
        drafts += _on_one_line(lines[index], [each for each in aimed if each.line == index], others)
        found[index].clear()
    return drafts


def _on_one_line(line: str, called: list[Aimed], others: list[Token]) -> list[Draft]:
    drafts = [
        Draft(each.line, each.offsets, absolute=not each.target.relative, aim=each.token.text)
        for each in called
    ]
    # `↓1 コンマ ↓2 名前` has its words after each target, and `名前↓1 コンマ↓2` before.
    words_follow = not any(c.isalnum() for c in line[: called[0].token.start])
    edges = [
        0,
        *(edge for each in called for edge in (each.token.start, each.token.end)),
        len(line),
    ]
    for at, draft in enumerate(drafts):
        start, end = edges[2 * at + 2 * words_follow :][:2]
        text = line[start:end]
        draft.words = text if len(called) > 1 else line
        if words_follow and re.match("[ぁ-ゖー가-힣]", text):
            draft.label = heading_in(text[-60:])  # the rest of a sentence that the target began
        else:
            draft.label = label_in(text[-60:], several=len(called) > 1)
            draft.prompt = prompt_in(text)
    for_all = first(others, "each", "ordering", "opposing")
    for token in others:
        after = sum(each.token.start < token.start for each in called)
        owner = drafts[max(after - 1, 0) if words_follow else min(after, len(drafts) - 1)]
        shared = (
            (for_all and token.kind not in MODIFIERS)
            or token.kind in ANYWHERE | {"since"}
            or token.kind.startswith(TIE)
        )
        for draft in drafts if shared else [owner]:
            draft.tokens.append(token)
    return drafts


def _drafts_without_a_target(
    lines: list[str], found: list[list[Token]], lists: list[Listed]
) -> list[Draft]:
    """Make the questions of a call that names no post: `3票先取`, `22:10まで多数決`."""
    voting = any(first(row, "voting") for row in found)
    unmarked = unmarked_list(lines, lines, 0, votes=True) if voting else None
    if (
        unmarked
        and any(found[unmarked.first_line : unmarked.last_line + 1])
        and unmarked.marks == "bullets"
    ):
        unmarked = None  # they are the thread's rules
    for index, (line, row) in enumerate(zip(lines, found, strict=True)):
        if not row or (_BULLET.match(line) and not lists and _is_in_a_list(index, lines)):
            continue
        comers = first(row, "comers")
        few = comers and isinstance(comers.value, int) and comers.value <= MOST_QUESTIONS
        timed = first(row, "until", "lasts", "vague") or (
            first(row, "voting") and first(row, "length")
        )
        method = (
            voting
            or (lists and first(row, "until"))
            or first(row, "polling", "calling", "comma", "dice", "board_dice")
        )
        sign = (
            first(row, "race", "first_answer")
            or (first(row, "quorum") if voting or lists or first(row, "polling") else None)
            or (comers if few else None)
            or (first(row, "since") and first(row, "first_post"))
            or (timed if method else None)
            or (first(row, "voting", "runoffs") if lists or unmarked else None)
        )
        if not sign:
            continue
        sentence = sentence_of(line, row, sign)
        asks = lists or unmarked or heading_in(line) or "?" in line or "calling" in sentence.kinds
        if sentence.is_past or _REPLYING.search(sentence.text) or (sentence.is_prose and not asks):
            continue
        if sign.kind == "voting" and _AN_END.search(sentence.text):
            raise Unclear("time")  # `風呂から戻るまで多数決`
        draft = Draft(index, (), heading_in(line), tokens=list(row), words=line)
        row.clear()
        return [draft]
    return []


def _is_in_a_list(index: int, lines: list[str]) -> bool:
    """A line among others with bullets is one of the thread's rules."""
    return sum(bool(_BULLET.match(line)) for line in lines[max(index - 1, 0) : index + 2]) > 1
