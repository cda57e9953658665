"""Reading a GM's post as a call: its questions, what answers each, and on what terms.

Each target begins a question. The words on its line say how it is decided, and so do those on
lines nearby, where they could not be story. The numbered list nearest to it holds its options.
"""

import re
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import lru_cache
from itertools import islice

from pbp.anchors.calls.labels import heading_in, label_in, prompt_in
from pbp.anchors.calls.options import Listed, form_of, lists_in
from pbp.anchors.calls.outcome_tables import OutcomeTable, tables_in
from pbp.anchors.calls.question_terms import Unclear, die_named, numbers_asked, terms_of
from pbp.anchors.calls.sentences import DICE, TIE, meant, sentence_of
from pbp.anchors.calls.target_choice import MOST_QUESTIONS, Aimed, targets_in
from pbp.anchors.calls.tokens import Style, Token, first, tokens
from pbp.anchors.language import words
from pbp.anchors.language.times import Moment
from pbp.anchors.language.words import fold
from pbp.anchors.model.die import PostDie, Source
from pbp.anchors.model.form import Form
from pbp.anchors.model.terms import Terms
from pbp.dice import board, marks

_MOST_TOKENS = 200
_TITLE = re.compile(r"[《≪]([^《》≪≫\n]{0,60})[》≫]")
_QUOTED = re.compile(r"「[^「」\n]{0,200}」|“[^“”\n]{0,200}”|\"[^\"\n]{0,200}\"")
_QUOTED_ARROW = re.compile(r"[「“\"'‘]↓[0-9]?[」”\"'’]")
_QUOTATION = re.compile(r" *>(?!>| ?[0-9])")
_BULLET = re.compile(r" *[・*※●○■□◆◇-]")
_A_DIE = words.pattern("comma", "seconds", "board_dice", before="[0-9]d[0-9]|")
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
_NEARBY = DICE | {"numbers", "polling", "calling", "free", "also_free", "counting"}


@dataclass(frozen=True)
class WrittenQuestion:
    terms: Terms
    form: Form
    label: str = ""
    options: dict[int, str] = field(default_factory=dict)
    table: OutcomeTable | None = None
    free: bool = False
    """The question plainly asks for the player's own words, whatever lists are near."""


@dataclass(frozen=True)
class Said:
    """This is all that one post of a GM's says about calls."""

    questions: tuple[WrittenQuestion, ...] = ()
    problem: str | None = None
    """This key of the wording says why the post looks like a call and cannot be one."""
    lists: tuple[Listed, ...] = ()
    replaces: bool = False
    closes: bool = False
    extension: timedelta | Moment | None = None


@dataclass
class _Draft:
    line: int
    targets: tuple[int, ...]
    label: str = ""
    prompt: str = ""
    """The prompt is the words before the target, which tell the post's questions apart."""
    tokens: list[Token] = field(default_factory=list)
    lists: list[Listed] = field(default_factory=list)
    table: OutcomeTable | None = None
    absolute: bool = False


@lru_cache(maxsize=512)
def read_call(body: str, number: int, thread: str | None = None) -> Said:
    """Read post `number` as a call. `thread` is the key by which a link may name its thread."""
    body = _TITLE.sub(r"〈\1〉", marks.without_marks(body))
    tables, body = tables_in(body) if _A_DIE.search(fold(body)) else ([], body)
    lists, lines = lists_in(body)
    lines = [
        "" if _QUOTATION.match(line) else _QUOTED_ARROW.sub("", board.without_rolled(line))
        for line in lines
    ]
    found = [_tokens_of(line) for line in lines]
    lists = _offered(_without_rules(lines, found, lists), lines)
    kinds = {token.kind for row in found for token in row}
    said = Said(
        lists=tuple(lists),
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
        questions = [q for draft in _merged(drafts) for q in _questions(draft, lines)]
    except Unclear as problem:
        return replace(said, problem=str(problem))
    # A GM who hands on an answer asks the same again.
    again = not lists and any(each.target.style is Style.HANDING_ON for each in aimed)
    again = again and ("rejecting" in kinds or not any("?" in line for line in lines))
    return replace(said, questions=tuple(questions), replaces=said.replaces or again)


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


def _above(listed: Listed, lines: list[str]) -> str:
    """Return the words that head a list."""
    return lines[listed.first_line].strip() or lines[max(listed.first_line - 1, 0)].strip()


def _offered(lists: list[Listed], lines: list[str]) -> list[Listed]:
    """What the hero carries is no list of options, unless readers are asked to pick from it."""
    carried = [each for each in lists if _BELONGINGS.search(_above(each, lines))]
    only = len(carried) == len(lists)
    if not carried or (only and any(_CHOOSING.search(line) for line in lines)):
        return lists
    return [e for e in lists if e not in carried or _CHOOSING.search(_above(e, lines))]


def _with_targets(lines: list[str], found: list[list[Token]], aimed: list[Aimed]) -> list[_Draft]:
    drafts: list[_Draft] = []
    for index in dict.fromkeys(each.line for each in aimed):
        others = [token for token in found[index] if token.kind != "target"]
        drafts += _on_one_line(lines[index], [each for each in aimed if each.line == index], others)
        found[index].clear()
    return drafts


def _on_one_line(line: str, called: list[Aimed], others: list[Token]) -> list[_Draft]:
    drafts = [_Draft(each.line, each.offsets, absolute=not each.target.relative) for each in called]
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
        if words_follow and re.match("[ぁ-ゖー가-힣]", text):
            draft.label = heading_in(text[-60:])  # the rest of a sentence that the target began
        else:
            draft.label = label_in(text[-60:], several=len(called) > 1)
            draft.prompt = prompt_in(text)
    for_all = first(others, "each")
    for token in others:
        after = sum(each.token.start < token.start for each in called)
        owner = drafts[max(after - 1, 0) if words_follow else min(after, len(drafts) - 1)]
        shared = for_all or token.kind in _ANYWHERE | {"since"} or token.kind.startswith(TIE)
        for draft in drafts if shared else [owner]:
            draft.tokens.append(token)
    return drafts


def _without(lines: list[str], found: list[list[Token]], lists: list[Listed]) -> list[_Draft]:
    """Make the questions of a call that names no post: `3票先取`, `22:10まで多数決`."""
    voting = any(first(row, "voting") for row in found)
    for index, (line, row) in enumerate(zip(lines, found, strict=True)):
        if not row:
            continue
        comers = first(row, "comers")
        few = comers and isinstance(comers.value, int) and comers.value <= MOST_QUESTIONS
        timed = first(row, "until", "lasts", "vague") or (
            first(row, "voting") and first(row, "length")
        )
        method = voting or first(row, "polling", "calling", "comma", "dice", "board_dice")
        sign = (
            first(row, "race", "first_answer")
            or (first(row, "quorum") if voting or lists else None)
            or (comers if few else None)
            or (first(row, "since") and first(row, "first_post"))
            or (timed if method else None)
            or (first(row, "voting", "runoffs") if lists else None)
        )
        if not sign:
            continue
        sentence = sentence_of(line, row, sign)
        asks = lists or heading_in(line) or "?" in line or "calling" in sentence.kinds
        if sentence.is_past or _REPLYING.search(sentence.text) or (sentence.is_prose and not asks):
            continue
        if sign.kind == "voting" and _AN_END.search(sentence.text):
            raise Unclear("time")  # `風呂から戻るまで多数決`
        draft = _Draft(index, (), heading_in(line), tokens=list(row))
        row.clear()
        return [draft]
    return []


def _nearest(drafts: list[_Draft], block: Listed | OutcomeTable) -> _Draft:
    return min(drafts, key=lambda d: max(block.first_line - d.line, d.line - block.last_line))


def _share_lists(drafts: list[_Draft], lists: list[Listed], tables: list[OutcomeTable]) -> None:
    if not drafts:
        return
    if len(drafts) == len(lists):
        for draft, listed in zip(drafts, lists, strict=True):
            draft.lists.append(listed)
    else:
        below = [listed for listed in lists if listed.first_line >= drafts[0].line]
        for listed in (below or lists)[:MOST_QUESTIONS]:
            _nearest(drafts, listed).lists.append(listed)
    if len(drafts) == len(tables):
        for draft, table in zip(drafts, tables, strict=True):
            draft.table = table
    elif len(tables) == 1:
        between = drafts[0].line < tables[0].first_line < drafts[-1].line
        for draft in [_nearest(drafts, tables[0])] if between else drafts:
            draft.table = tables[0]


def _share_words(drafts: list[_Draft], lines: list[str], found: list[list[Token]]) -> None:
    """Give each question the words on lines that hold no target."""
    if not drafts:
        return
    top = min([drafts[0].line, *(each.first_line for each in drafts[0].lists)]) - 2
    top = min(top, drafts[0].table.first_line - 2) if drafts[0].table else top
    # `筋力↓1`, `敏捷↓2` on lines in a row are asked alike.
    series = drafts[-1].line - drafts[0].line < len(drafts) and all(d.label for d in drafts)
    for index, row in enumerate(found):
        kinds = {token.kind for token in row}
        near = index >= top and "target" not in kinds
        if not (_ASKING_TO_ROLL.search(lines[index]) or drafts[0].table):
            kinds.discard("board_dice")
        timed = kinds & {"until", "vague"} and not drafts[0].targets
        if kinds & _ANYWHERE:
            owners = drafts
        elif near and (kinds & _NEARBY or timed):
            named = [d for d in drafts if d.label and d.label in lines[index]]
            last = next((d for d in reversed(drafts) if d.line <= index), drafts[0])
            owners = named or (drafts if series or "each" in kinds else [last])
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


def _questions(draft: _Draft, lines: list[str]) -> list[WrittenQuestion]:
    free = bool(first(draft.tokens, "free"))
    # A list that has a free option is what `自由安価` speaks of.
    lists = [each for each in draft.lists if not free or form_of(each).write_ins]
    numbers = numbers_asked(draft.tokens, has_options=bool(lists))
    die = None if numbers and first(draft.tokens, "numbers") else die_named(draft.tokens)
    if die and draft.table and die.source is not Source.BOARD:
        one_digit = die.source is Source.COMMA and draft.table.of_one_digit
        source = Source.COMMA_DIGIT if one_digit else die.source
        die = PostDie(source, from_zero=die.from_zero or draft.table.from_zero)
    terms = terms_of(
        draft.tokens, draft.targets, die, has_options=bool(lists), numbers=bool(numbers)
    )
    if terms.since and draft.absolute:
        raise Unclear("time")
    table = draft.table if terms.die else None
    if lists and not (die and terms.method.takes and _is_a_table(die, lists[0])):
        write_ins = bool(first(draft.tokens, "also_free"))
        return [
            WrittenQuestion(
                terms,
                form_of(listed, numbers is not None, write_ins=write_ins),
                (label_in(_above(listed, lines)[-60:]) if len(lists) > 1 else "") or draft.label,
                listed.labels,
                table,
            )
            for listed in lists
        ]
    if numbers and not die:
        # 00 is how a d100 shows 100, so players who are asked for 1 to 100 write it too.
        least, most = (0, 100) if numbers == (1, 100) else numbers
        return [WrittenQuestion(terms, Form(number=True, least=least, most=most), draft.label)]
    die_alone = die is not None and (terms.method.takes or die.source is Source.BOARD)
    form = Form(text=True, any_post=die_alone and not free)
    return [
        WrittenQuestion(terms, form, draft.label, lists[0].labels if lists else {}, table, free)
    ]


def _is_a_table(die: PostDie, listed: Listed) -> bool:
    """Return whether the list has a row for each face, and so holds outcomes and not options."""
    faces = {Source.COMMA_DIGIT: 10, Source.SECONDS: 10, Source.BOARD: die.sides}.get(die.source)
    return faces is not None and len(listed.labels) == die.count * (faces - 1) + 1
