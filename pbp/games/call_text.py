"""A question in the bot's words, and the same as the fields of the form that corrects it."""

import re
from dataclasses import dataclass, fields, replace

from pbp.anchors.calls.options import MOST_OPTIONS
from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.calls.questions import read_call
from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Form
from pbp.anchors.model.terms import Terms
from pbp.errors import BadInput
from pbp.games.call_values import read_with_values
from pbp.games.calls import OptionLine
from pbp.games.terms_text import anchor_text, row_text, times_text
from pbp.render.wording import Wording
from pbp_engine.books.scope import Scope
from pbp_engine.books.sheets import Books
from pbp_engine.expressions.syntax import name_in

_NUMBERED = re.compile(r"\s*([0-9０-９]{1,3})[.．、)）:：]\s*(?![0-9０-９])(.+)")
_BARE_NUMBER = re.compile(r"\A(?=[0-9])")
_A_TIME = re.compile("[0-9](?::[0-9]| ?[時시分분])")
_A_TARGET = re.compile(r"↓[0-9]+(?:[-~～,][0-9]+)* ?")


@dataclass(frozen=True)
class Fields:
    """What the GM has typed. None leaves that part as it is, and an empty text clears it."""

    target: str | None = None
    rule: str | None = None
    options: str | None = None
    modifier: str | None = None
    rows: str | None = None
    keep: str | None = None


def call_text(wording: Wording, question: WrittenQuestion) -> str:
    shown = fields_of(wording, question)
    options = [OptionLine(n, "", label, None) for n, label in sorted(question.options.items())]
    numbers = question.form.stated_range
    anchor = anchor_text(wording, question.terms)
    anchor = " ".join([*times_text(wording, question.terms), anchor])
    anchor = wording.say("part.terms", anchor=anchor, modifier=shown.modifier, numbers=numbers)
    anchor += f" →{question.keep}" if question.keep else ""
    anchor += _fine_print(wording, question.terms)
    label = "" if question.label in question.words else question.label
    asked = wording.say("notice.call_restated", anchor=anchor, options=options, label=label)
    return "\n".join(filter(None, [question.words, asked.strip("\n"), shown.rows]))


def _fine_print(wording: Wording, terms: Terms) -> str:
    """State the rule for a tie, and how 00 is read, if the call has its own."""
    from_zero = terms.die is not None and terms.die.from_zero
    facts = {"tie": terms.tie, "tie_break": terms.tie_break, "from_zero": from_zero}
    return wording.say("part.fine_print", **facts)


def fields_of(wording: Wording, question: WrittenQuestion) -> Fields:
    targets, rows = question.terms.targets, question.table.rows if question.table else ()
    in_a_row = len(targets) > 1 and question.terms.in_a_row
    offsets = f"{targets[0]}～{targets[-1]}" if in_a_row else ",".join(map(str, targets))
    anchor = _A_TARGET.sub("", anchor_text(wording, question.terms))
    rule = " ".join([*times_text(wording, question.terms), anchor])
    return Fields(
        f"↓{offsets}" * bool(targets),
        (rule.strip() + _fine_print(wording, question.terms)).strip(),
        "\n".join(f"{number}. {label}" for number, label in question.options.items()),
        " ".join(wording.say("part.modifier", m=each) for each in question.modifiers),
        "\n".join(row_text(wording, row) for row in rows),
        question.keep or "",
    )


def corrected(
    wording: Wording, question: WrittenQuestion, typed: Fields, number: int, books: Books
) -> WrittenQuestion:
    """Give the question of post `number` with what the GM has typed, or raise `BadInput`."""
    old = fields_of(wording, question)
    given = {f.name: getattr(typed, f.name) for f in fields(typed)}
    new = replace(old, **{k: _tidy(v) for k, v in given.items() if v is not None})
    options = question.options if new.options == old.options else _options(new.options or "")
    if new.target != old.target:
        _refuse_a_rule_in(new.target or "", number)
    if replace(new, options=old.options, keep=old.keep) == old:
        read = question
    else:
        # A secret modifier is not shown in the form, so one that was not touched is not read again.
        hidden = new.modifier == old.modifier and any(each.secret for each in question.modifiers)
        read = _read(wording, replace(new, modifier="") if hidden else new, number, books, options)
        read = replace(read, modifiers=question.modifiers) if hidden else read
    if new.rule == old.rule and read is not question:  # the form does not show all of the terms
        read = replace(
            read, terms=replace(question.terms, targets=read.terms.targets, die=read.terms.die)
        )
    same_kind = bool(options) == bool(question.options) and read.terms.die == question.terms.die
    keeps = same_kind and not (read.wanted.number and new.rule != old.rule)
    wanted = question.wanted if keeps else Form() if options else _without_options(read)
    marks = question.marks if options == question.options else "numbers"
    read = replace(read, label=question.label, words=question.words, clues=())
    return replace(read, wanted=wanted, options=options, marks=marks, keep=_keep(new.keep, books))


def _as_a_target(typed: str) -> str:
    return _BARE_NUMBER.sub(">>", fold(typed))


def _refuse_a_rule_in(target: str, number: int) -> None:
    """A time or a way of deciding that is typed as the target would be dropped without a word."""
    said = read_call(f"{_as_a_target(target)}\n\n1.甲\n2.乙", number)
    terms = [replace(each.terms, targets=(), die=None) for each in said.questions]
    if _A_TIME.search(fold(target)) or any(each != Terms(targets=()) for each in terms):
        raise BadInput("game.form.target", typed=target)


def _keep(typed: str | None, books: Books) -> str | None:
    """A name with its sheet may be a new one. A bare name has to be known."""
    typed = (typed or "").lstrip("→ 　")
    sign = re.search(r"[-+*/]=?\Z", fold(typed))
    name = name_in(typed[: sign.start()] if sign else typed)
    if not name:
        return None
    found = name if "." in name and not sign else str(Scope(books).locate(name))
    return found + (f"{sign[0][0]}=" if sign else "")


def _without_options(question: WrittenQuestion) -> Form:
    return question.wanted if question.wanted != Form() else Form(text=True)


def _tidy(text: str) -> str:
    return "\n".join(line.strip() for line in re.split(r"\r?\n| / ", text) if line.strip())


def _options(typed: str) -> dict[int, str]:
    lines = typed.split("\n") if typed else []
    if len(lines) == 1 or len(lines) > MOST_OPTIONS:
        raise BadInput("game.form.options", most=MOST_OPTIONS)
    numbered = [match for match in map(_NUMBERED.fullmatch, lines) if match]
    labels = {int(match[1]): match[2] for match in numbered if int(match[1]) <= MOST_OPTIONS}
    if len(labels) == len(lines):
        return dict(sorted(labels.items()))
    bare = (match[2] if (match := _NUMBERED.fullmatch(line)) else line for line in lines)
    return dict(enumerate(bare, 1))


def _read(
    wording: Wording, typed: Fields, number: int, books: Books, options: dict[int, str]
) -> WrittenQuestion:
    """The fields are read as a call is, and each has to make a difference to the reading."""
    target = _as_a_target(typed.target or "")
    listed = "\n\n1.甲\n2.乙" * bool(options)
    call = f"{target} {typed.rule} {typed.modifier}\n{typed.rows}{listed}"
    said = read_with_values(books, call, number)
    if len(said.questions) != 1:
        problem = wording.word(said.problem or "none", "problem")
        raise BadInput("game.form.unclear", problem=problem, words=said.leftover)
    [question] = said.questions
    plainest = Terms(targets=question.terms.targets)
    if typed.rule and question.terms == plainest and not question.form.number:
        raise BadInput("game.form.rule", typed=typed.rule)
    if typed.modifier and not question.modifiers:
        raise BadInput("game.form.modifier", typed=typed.modifier)
    rows = len(question.table.rows) if question.table else 0
    if typed.rows and rows < len(typed.rows.split("\n")):
        raise BadInput("game.form.rows")
    return question
