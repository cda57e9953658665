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
from pbp.anchors.calls.target_choice import MOST_QUESTIONS, Aimed, targets_in
from pbp.anchors.calls.tokens import Style, Target, Token, first, tokens
from pbp.anchors.calls.wanted import asks_for_own_words, asks_for_speech
from pbp.anchors.language import words
from pbp.anchors.language.times import Moment
from pbp.anchors.language.words import fold
from pbp.dice import board, marks

_MOST_TOKENS = 200
_TITLE = re.compile(r"[《≪]([^《》≪≫\n]{0,60})[》≫]")
_QUOTED = re.compile(r"「[^「」\n]{0,200}」|“[^“”\n]{0,200}”|\"[^\"\n]{0,200}\"")
_QUOTED_ARROW = re.compile(r"[「“\"'‘][↓下][0-9]?[」”\"'’]")
_QUOTATION = re.compile(r" *>(?!>| ?[0-9])")
_BULLET = re.compile(r" *[・*※●○■□◆◇-]")
_A_DIE = words.pattern("comma", "seconds", "board_dice", "judging", before="[0-9]d[0-9]|")
_MAY_HOLD_ROWS = words.pattern("odd", "doubles", before="[0-9]|")
_ALONE = rf"\W{{0,9}}{words.pattern('heading_starts').pattern}?"
_RULES = words.pattern(
    "rules", before=_ALONE, after=rf"(?:\W{{0,9}}\Z| ?{words.pattern('explaining').pattern})"
)
_BELONGINGS = words.pattern("belongings", before=rf"\A{_ALONE}", after=r"\W{0,9}\Z")
_AN_END = words.pattern("up_to", before="(?<=\\w)")
_CHOOSING = words.pattern("choosing")
_REPLYING = words.pattern("replying")
_ASKING_TO_ROLL = words.pattern("asking_to_roll")
_CLOSING = words.pattern(
    "closing", before=r"\W*", after=words.pattern("endings").pattern + r"{0,3}\W*"
)
_ANYWHERE = {"voting", "race", "quorum", "comers", "first_answer", "no_repeats", "runoffs", "zero"}
_ANYWHERE |= {TIE + "first", TIE + "gm"}
_MODIFIERS = {"modifier", "modifier_total"}
_NEARBY = DICE | {"numbers", "polling", "calling", "free", "also_free", "counting", "tallying"}
_NEARBY |= {"tens", "last_digit", "reversing"}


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
        drafts = _with_targets(lines, found, aimed) or _without(lines, found, lists)
        _share_lists(drafts, lists, tables)
        _share_words(drafts, lines, found)
        drafts = _merged(drafts)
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
            (for_all and token.kind not in _MODIFIERS)
            or token.kind in _ANYWHERE | {"since"}
            or token.kind.startswith(TIE)
        )
        for draft in drafts if shared else [owner]:
            draft.tokens.append(token)
    return drafts


def _without(lines: list[str], found: list[list[Token]], lists: list[Listed]) -> list[Draft]:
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


def _nearest(drafts: list[Draft], block: Listed | FoundTable) -> Draft:
    return min(drafts, key=lambda d: max(block.first_line - d.line, d.line - block.last_line))


def _is_for_all(drafts: list[Draft], listed: Listed) -> bool:
    """Return whether a series such as `午前↓1`, `午後↓2` picks from the one list beside it."""
    is_series = drafts[-1].line - drafts[0].line < len(drafts)
    others = (first(d.tokens, *DICE, "free") or asks_for_own_words(d.words) for d in drafts)
    return (
        is_series and not any(others) and not drafts[0].line < listed.first_line < drafts[-1].line
    )


def _share_lists(drafts: list[Draft], lists: list[Listed], tables: list[FoundTable]) -> None:
    if not drafts:
        return
    if len(drafts) == len(lists):
        for draft, listed in zip(drafts, lists, strict=True):
            draft.lists.append(listed)
    elif len(lists) == 1 and _is_for_all(drafts, lists[0]):
        for draft in drafts:
            draft.lists += lists
    else:
        below = [listed for listed in lists if listed.first_line >= drafts[0].line]
        for listed in (below or lists)[:MOST_QUESTIONS]:
            _nearest(drafts, listed).lists.append(listed)
    if len(drafts) == len(tables):
        for draft, table in zip(drafts, tables, strict=True):
            draft.tables.append(table)
    elif len(tables) == 1 and not drafts[0].line < tables[0].first_line < drafts[-1].line:
        rolling = [draft for draft in drafts if first(draft.tokens, *DICE)]
        is_series = drafts[-1].line - drafts[0].line < len(drafts)
        for draft in rolling or (drafts if is_series else [_nearest(drafts, tables[0])]):
            draft.tables += tables
    else:
        heads = bool(tables) and drafts[0].line <= tables[0].first_line
        for table in tables[:MOST_QUESTIONS]:
            above = (d for d in reversed(drafts) if heads and d.line <= table.first_line)
            next(above, _nearest(drafts, table)).tables.append(table)


def _share_words(drafts: list[Draft], lines: list[str], found: list[list[Token]]) -> None:
    """Give each question the words on lines that hold no target."""
    if not drafts:
        return
    top = min([drafts[0].line, *(each.first_line for each in drafts[0].lists)]) - 2
    top = min([top, *(each.first_line - 2 for each in drafts[0].tables)])
    # `筋力↓1`, `敏捷↓2` on lines in a row are asked alike.
    series = drafts[-1].line - drafts[0].line < len(drafts) and all(d.label for d in drafts)
    for index, row in enumerate(found):
        kinds = {token.kind for token in row}
        near = index >= top and "target" not in kinds
        ruling = kinds & {"highest", "lowest", "opposing", "range", "each"} or (
            series and drafts[1:]
        )
        if not (_ASKING_TO_ROLL.search(lines[index]) or drafts[0].tables or ruling):
            kinds.discard("board_dice")
        timed = kinds & {"until", "vague"} and not drafts[0].targets
        if kinds & _MODIFIERS:
            row[:] = _share_modifiers(drafts, index, lines[index], row)
        if kinds & _ANYWHERE:
            owners = drafts
        elif near and (kinds & _NEARBY or timed):
            named = [d for d in drafts if d.label and d.label in lines[index]]
            last = next((d for d in reversed(drafts) if d.line <= index), drafts[0])
            for_all = series or kinds & {"each", "highest", "lowest", "ordering", "opposing"}
            owners = drafts if for_all and len(named) != 1 else named or [last]
        elif near and kinds & {"highest", "lowest", "ordering", "opposing", "adding"}:
            scored = all(d.tables or first(d.tokens, *DICE) for d in drafts)
            owners = (
                drafts
                if scored
                and index >= drafts[0].line - 2
                and len(drafts) + len(drafts[0].targets) > 2
                else []
            )
        else:
            continue
        for draft in owners:
            draft.tokens += row[:50]
        if owners:
            row[:] = [token for token in row if token.kind in ("leftover", "bound")]


def _share_modifiers(drafts: list[Draft], index: int, line: str, row: list[Token]) -> list[Token]:
    """A modifier on a line of its own is for the question that it names, or stands under.

    Return the line's other tokens, among them as left over any modifier that could be anybody's.
    """
    rest, start = [], 0
    for token in row:
        if token.kind not in _MODIFIERS:
            rest.append(token)
            continue
        before, start = line[start : token.start], token.end
        named = [d for d in drafts if d.label and d.label.removesuffix("側")[:4] in before]
        above = [d for d in drafts if d.line < index]
        rolling = [d for d in drafts if d.tables or first(d.tokens, *DICE)] or drafts
        # Below a series, such as `筋力↓1` and `敏捷↓2`, it stands under all of them.
        is_series = drafts[-1].line - drafts[0].line < len(drafts)
        in_its_block = above and not is_series
        if first(row, "each") or len(rolling) == 1:
            owners = rolling
        else:
            owners = named[:1] or (above[-1:] if in_its_block else [])
        for draft in owners:
            draft.tokens.append(token)
        rest += [replace(token, kind="leftover")] * (not owners)
    return rest


def _merged(drafts: list[Draft]) -> list[Draft]:
    """A target that is written twice is one question, unless it has two lists."""
    by_targets: dict[tuple[int, ...], Draft] = {}
    for draft in drafts:
        kept = by_targets.setdefault(draft.targets, draft)
        if kept is not draft:
            kept.tokens += draft.tokens
            kept.lists += draft.lists
            kept.tables += [table for table in draft.tables if table not in kept.tables]
            kept.label = ""
    for draft in by_targets.values() if len(by_targets) > 1 else ():
        draft.label = draft.label or draft.prompt
    merged = list(by_targets.values())
    in_columns = 1 < len({draft.line for draft in merged}) <= len(merged) / 2
    return sorted(merged, key=lambda draft: draft.targets) if in_columns else merged
