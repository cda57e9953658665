"""From the words, lists and tables that belong to each target, to the questions that they make."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

from pbp.anchors.calls.labels import label_in
from pbp.anchors.calls.modifiers import modifiers_of
from pbp.anchors.calls.options import Listed, invites_others, unmarked_list
from pbp.anchors.calls.outcome_tables import FoundTable
from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.calls.question_terms import Unclear, die_named, numbers_asked, terms_of
from pbp.anchors.calls.sentences import DICE, METHODS, TIE, own_words
from pbp.anchors.calls.tokens import Token, first, tokens
from pbp.anchors.calls.wanted import wanted_by
from pbp.anchors.language import words
from pbp.anchors.language.words import fold
from pbp.anchors.model.die import PostDie, Source
from pbp.anchors.model.form import Clue, Form
from pbp.anchors.model.table import OutcomeTable, Row

Ranks = Literal["highest", "lowest"] | None

_OPEN_ENDED = ("bullets", "quotes")
"""Such options may be only examples, so any other answer is for the GM to see."""
_CONTEXT = 3
"""A question's own words are in its line, in so many written lines above it, and in all below."""
_CHOOSING = words.pattern("choosing")
_NO_OPTIONS = words.pattern("belongings", "rules", "examples")
_LOWEST = words.pattern("lowest")
_RULES = {
    "method": METHODS | {"highest", "lowest", "adding", "ordering", "nearest"},
    "time": {"until", "lasts", "since"},
    "die": DICE | {"tens", "last_digit", "last_two", "reversing", "zero"},
    "number": {"numbers", "range"},
    "modifier": {"modifier", "modifier_total"},
    "limit": {"no_repeats", "free", "also_free"},
}


@dataclass
class Draft:
    line: int
    targets: tuple[int, ...]
    label: str = ""
    prompt: str = ""
    """The prompt is the words before the target, which tell the post's questions apart."""
    aim: str = ""
    """The target as it was written."""
    words: str = ""
    """These are the words on the target's line that belong to this question."""
    tokens: list[Token] = field(default_factory=list)
    lists: list[Listed] = field(default_factory=list)
    tables: list[FoundTable] = field(default_factory=list)
    absolute: bool = False


def above_list(listed: Listed, lines: list[str]) -> str:
    """Return the words that head a list."""
    own = "" if listed.marks == "bullets" else lines[listed.first_line].strip()
    return own or lines[max(listed.first_line - 1, 0)].strip()


def questions_of(
    drafts: list[Draft], lines: list[str], typed: list[str], post: str
) -> list[WrittenQuestion]:
    """`lines` are folded and without lists or tables, and `post` is all of the post, folded."""
    ranks, questions = _ranks(drafts), []
    if len(drafts) == 1 and not drafts[0].lists:
        drafts[0].lists += _unmarked(drafts[0], lines, typed)
    for draft in drafts:
        context, said = _context(draft, drafts, lines), _own_words(draft, drafts, lines, typed)
        for part in _by_digit(draft, lines):
            asked = _questions(part, lines, context, post, ranks)
            questions += [replace(each, words=said) for each in asked]
    return questions


def _context(draft: Draft, drafts: list[Draft], lines: list[str]) -> str:
    others = [each.line for each in drafts if each is not draft]
    start = max((line + 1 for line in others if line < draft.line), default=0)
    end = min((line for line in others if line > draft.line), default=len(lines))
    above = [line for line in lines[start : draft.line] if line.strip()][-_CONTEXT:]
    if others:
        own = own_words(draft.words.replace(draft.aim, ""))
        return draft.words if own or draft.line in others else "\n".join([*above[-1:], draft.words])
    return "\n".join([*above, draft.words, *lines[draft.line + 1 : end]])


def _own_words(draft: Draft, drafts: list[Draft], lines: list[str], typed: list[str]) -> str:
    """Return the lines that put the question, as they were typed, with a blank for each target."""
    start = max((each.line + 1 for each in drafts if each.line < draft.line), default=0)
    above = [
        typed[index].rstrip()
        for index in range(start, draft.line)
        if lines[index].strip()
        and fold(typed[index]) == lines[index]
        and not _rules_in(lines[index])
    ]
    line = lines[draft.line]
    for token in (each for each in islice(tokens(line), 50) if each.kind == "if_tied"):
        line = line[: token.start] + "".join(line[token.start :].partition("。")[2:])
        break
    for token in reversed(_rules_in(line)):
        inside = token.kind == "target" and line[token.end : token.end + 1].isalpha()
        line = line[: token.start] + "○○" * inside + line[token.end :]
    first_on_its_line = next(each for each in drafts if each.line == draft.line) is draft
    own = [" ".join(line.split())] if own_words(line) else []
    return "\n".join([*above[-_CONTEXT:], *own])[:2000] if first_on_its_line else ""


def _rules_in(line: str) -> list[Token]:
    kinds = {"target", "calling"}.union(*_RULES.values())
    return [token for token in islice(tokens(line), 50) if token.kind in kinds]


def _ranks(drafts: list[Draft]) -> Ranks:
    """Say whether the post sets its dice against each other, as two sides or as a ranking."""
    row = [token for draft in drafts for token in draft.tokens]
    rolled = all(draft.tables or first(draft.tokens, *DICE) for draft in drafts)
    sides = len(drafts) > 1 and all(len(draft.targets) == 1 for draft in drafts)
    sign = first(row, "ordering") or (
        first(row, "highest", "lowest", "opposing") if sides else None
    )
    if not (rolled and sign and (sides or len(drafts[0].targets) > 1)):
        return None
    return "lowest" if first(row, "lowest") or _LOWEST.match(sign.text) else "highest"


def _unmarked(draft: Draft, lines: list[str], typed: list[str]) -> list[Listed]:
    votes = bool(first(draft.tokens, "voting", "polling", "race", "quorum", "tallying"))
    listed = unmarked_list(lines, typed, draft.line, votes=votes)
    if listed is None or first(draft.tokens, "free") or draft.tables:
        return []
    between = lines[min(listed.last_line, draft.line) + 1 : max(listed.first_line, draft.line)]
    heading = above_list(listed, lines)
    chooses = (
        votes or listed.marks == "quotes" or any(map(_CHOOSING.search, lines)) or "?" in heading
    )
    beside = sum(bool(line.strip()) for line in between) <= chooses
    rolls = first(draft.tokens, *DICE) and not first(draft.tokens, "highest", "lowest")
    return [listed] if beside and not rolls and (chooses or not _NO_OPTIONS.search(heading)) else []


def _by_digit(draft: Draft, lines: list[str]) -> Iterator[Draft]:
    """A comma's tens and its units are two questions, if the call names both."""
    named = [
        (index, token)
        for index, line in enumerate(lines if first(draft.tokens, "tens") else ())
        for token in tokens(line)
        if token.kind in ("tens", "last_digit")
    ]
    if not (first(draft.tokens, "tens") and first(draft.tokens, "last_digit")):
        if len(draft.tables) > 1:
            raise Unclear("leftover", draft.tables[1].words)
        yield draft
        return
    kinds = [*dict.fromkeys(token.kind for _, token in named)]
    for position, kind in enumerate(kinds):
        index, token = [each for each in named if each[1].kind == kind][-1]
        tables = draft.tables[position::2] if len(draft.tables) > 1 else draft.tables
        after = lines[index][token.end :].lstrip(" :→=はがで)】")[:12].partition("、")[0]
        label = label_in(after.partition(" ")[0], several=True) or token.text
        own = [each for each in draft.tokens if each.kind == kind or each.kind not in kinds]
        yield replace(draft, tokens=[*own, Token("comma", 0, 0)], tables=tables, label=label)


def _die_and_table(
    draft: Draft, lists: list[Listed], *, numbers: bool
) -> tuple[PostDie | None, OutcomeTable | None]:
    found = next(iter(draft.tables), None)
    table = found.table if found else None
    die = None if numbers and first(draft.tokens, "numbers") else die_named(draft.tokens)
    if found and found.needs_a_die and not (die or numbers or first(draft.tokens, "voting")):
        die = die_named([*draft.tokens, Token("comma", 0, 0)])
    if die and lists and not table and _is_a_table(die, lists[0], draft):
        rows = (Row(label, ((n, n),)) for n, label in lists.pop(0).labels.items())
        table = OutcomeTable(tuple(rows))
    if die and table and die.source is not Source.BOARD:
        one_digit = die.source is Source.COMMA and table.of_one_digit
        source = Source.COMMA_DIGIT if one_digit else die.source
        die = PostDie(source, from_zero=die.from_zero or table.from_zero)
    return die, table if die or numbers else None


def _is_a_table(die: PostDie, listed: Listed, draft: Draft) -> bool:
    """Return whether the list has a row for each face, and so holds outcomes and not options."""
    faces = die.sides if die.source is Source.BOARD else 10
    contest = len(draft.targets) > 1 and not first(draft.tokens, "adding")
    return not contest and faces is not None and len(listed.labels) == die.count * (faces - 1) + 1


def _clues(draft: Draft, table: OutcomeTable | None) -> list[Clue]:
    clues = [Clue("target", draft.aim)] if draft.aim else []
    for token in (token for token in draft.tokens if token.text):
        rules = (rule for rule, kinds in _RULES.items() if token.kind in kinds)
        if rule := "tie" if token.kind.startswith(TIE) else next(rules, None):
            clues.append(Clue(rule, token.text))
    return [
        *dict.fromkeys(clues),
        *(Clue("row", row.label) for row in (table.rows if table else ())),
    ]


def _questions(
    draft: Draft, lines: list[str], context: str, post: str, ranks: Ranks
) -> list[WrittenQuestion]:
    free = bool(first(draft.tokens, "free"))
    # A list that has a free option is what `自由安価` speaks of.
    lists = [each for each in draft.lists if not free or invites_others(each)]
    numbers = numbers_asked(draft.tokens, has_options=bool(lists))
    die, table = _die_and_table(draft, lists, numbers=bool(numbers))
    wanted, clues = (Form(), []) if lists else wanted_by(context, post, has_die=bool(die))
    counts = bool(numbers or wanted.quantity)
    terms = terms_of(
        draft.tokens, draft.targets, die, has_options=bool(lists), numbers=counts, ranks=ranks
    )
    if terms.since and draft.absolute:
        raise Unclear("time")
    question = WrittenQuestion(
        terms,
        label=draft.label,
        table=table if terms.die or numbers else None,
        modifiers=modifiers_of(draft.tokens) if terms.die else (),
        clues=(*_clues(draft, table), *clues),
    )
    if lists:
        write_ins = bool(first(draft.tokens, "also_free"))
        return [
            replace(
                question,
                wanted=Form(
                    write_ins=write_ins or (listed.marks in _OPEN_ENDED and terms.method.takes)
                ),
                label=(label_in(above_list(listed, lines)[-60:]) if lists[1:] else "")
                or draft.label,
                options=listed.labels,
                marks=listed.marks,
                with_number=numbers is not None,
                clues=(*question.clues, *(Clue("option", text) for text in listed.labels.values())),
            )
            for listed in lists
        ]
    if numbers and not die:
        # 00 is how a d100 shows 100, so players who are asked for 1 to 100 write it too.
        least, most = (0, 100) if numbers == (1, 100) else numbers
        with_unit = wanted.quantity or not first(draft.tokens, "numbers")
        wanted = Form(number=True, least=least, most=most, quantity=with_unit)
    elif terms.method.value == "total" and not die and wanted.text:
        wanted = Form(number=True, most=10**9 - 1, quantity=True)
    elif die and not free and (terms.method.takes or die.source is Source.BOARD):
        wanted = Form(text=True, any_post=True)
    return [replace(question, wanted=wanted, free=free)]
