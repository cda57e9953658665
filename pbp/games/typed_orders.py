"""Reading what a GM types as an order: dice, a check, a change, or a word such as `次へ`."""

import re
from collections.abc import Collection
from contextlib import suppress

from pbp.render.wording import Wording
from pbp_engine.books.applying import without_comment
from pbp_engine.books.changes import begins_with_a_change, changes_in
from pbp_engine.books.orders import (
    MOST_BONUS,
    Advancing,
    Favouring,
    Order,
    Recapping,
    Rolling,
    Setting,
)
from pbp_engine.books.scope import Scope, unknown
from pbp_engine.books.sheets import Books, key_of, spelt
from pbp_engine.books.system import Check, System
from pbp_engine.books.vetting import vet_check
from pbp_engine.expressions.comments import (
    REPEAT,
    NearMiss,
    find_dice,
    has_dice,
    leading,
    refuse_stray_terms,
)
from pbp_engine.expressions.syntax import MOST_REPEATS, fold_each, parse, refuse_if_long
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import suggest

IN_A_POST = re.compile(r"^[ 　]*[@＠](?:pbp|ｐｂｐ)(?![a-z])[ 　:：]*(.*)$", re.I | re.MULTILINE)

_NEXT = re.compile(
    r"(?:next(?:turn|day)?|次へ|次の日|翌日|次の?ターン|다음(?:날|턴)?|이튿날)([0-9]{1,2})?"
)
_RECAP = ("status", "recap", "ステータス", "状態", "상태", "상태창", "스테이터스")
_BONUS = re.compile(r"(bonus|補正|ボーナス|보너스|보정)[\s:]*(?=[-+0-9])")
_AMOUNT = re.compile(r"([-+]?) ?([0-9]{1,18})%?(?![0-9.]|d[0-9]|\s*[-+*/]\s*[0-9])")
_VERB = re.compile(r"(set|roll)\s+")
_IN_BRACKETS = re.compile(r"\A[(（【]([^()（）【】]+)[)）】]\Z")
_VERSUS = re.compile(r"(?:vs\.?|対|대|→|->)\s*")
_LONGEST_PURPOSE = 100


def advancing(wording: Wording, turns: int = 1) -> Advancing:
    counter = wording.word("sheet", "counter"), wording.word("name", "counter")
    typed = wording.word("next", "counter") + f" {turns}" * (turns > 1)
    return Advancing(do="next", typed=typed, turns=turns, counter=counter)


def setting(typed: str, books: Books) -> Setting:
    """Read changes, the last of which may be followed by a reason."""
    *changes, last = changes_in(_dotted(typed, books, may_roll=False))
    own = None
    for change in (change for change in (*changes, last) if "." in change.target):
        own = spelt(change.target.rpartition(".")[0], books.sheets)
    last, purpose = without_comment(last, Scope(books, own))
    typed = " ".join(typed.split())
    return Setting(do="set", typed=typed, changes=(*changes, last), purpose=_short(purpose))


def favouring(typed: str, wording: Wording) -> Favouring:
    """Read a bonus as its amount and then its reason."""
    match = _AMOUNT.match(fold_each(typed := typed.strip()))
    if not (match and 0 < int(match[2]) <= MOST_BONUS):
        raise Illegal("books.bad_bonus", typed=typed[:40], most=MOST_BONUS)
    amount, word = int(match[1] + match[2]), wording.word("bonus", "counter")
    reason = _short(" ".join(typed[match.end() :].split()))
    return Favouring(do="bonus", typed=f"{word} {typed}", amount=amount, reason=reason or word)


def _dotted(typed: str, books: Books, *, may_roll: bool = True) -> str:
    """Read `やる夫 HP-5` as `やる夫.HP-5`. A sheet's name that has a space needs no braces."""
    for name in sorted((name for name in books.sheets if len(name.split()) > 1), key=len)[::-1]:
        typed = re.sub(rf"(?<![\w{{]){re.escape(name)}(?=[.．])", lambda m: f"{{{m[0]}}}", typed)
    sheet, rest = _leading_name(typed.strip(), books.sheets)
    return (
        f"{{{sheet}}}.{rest}" if sheet and begins_with_a_change(rest, may_roll=may_roll) else typed
    )


def _short(purpose: str) -> str:
    return _IN_BRACKETS.sub(r"\1", purpose.strip())[:_LONGEST_PURPOSE]


def _leading_name(text: str, names: Collection[str]) -> tuple[str | None, str]:
    """Take the longest of the names off the start of the text, if one stands there by itself."""
    ends = (gap.start() for gap in re.finditer(r"[\s+→]|-(?=[0-9>])|\Z", fold_each(text)))
    for end in reversed([*ends][:20]):
        if name := spelt(text[:end], names):
            return name, text[end:].strip()
    return None, text


def read_order(typed: str, system: System, books: Books, wording: Wording) -> Order:
    """Read one order, or raise `Illegal`. An empty one is a d100."""
    refuse_if_long(typed := typed.strip())
    text = typed[verb.end() :] if (verb := _VERB.match(fold_each(typed))) else typed
    checks = [each.name for each in system.rollable]
    named, rest = _leading_name(text, checks)
    if not named and (turns := _NEXT.fullmatch(key_of(text))) and int(turns[1] or 1):
        return advancing(wording, int(turns[1] or 1))
    if not named and key_of(text) in _RECAP:
        return Recapping(do="recap", typed=typed)
    bonus = _BONUS.match(fold_each(text))
    if bonus and not (named or any(books.name_on(sheet, bonus[1]) for sheet in books.sheets)):
        return favouring(text[bonus.end() :], wording)
    _, after_a_sheet = _leading_name(text, books.sheets)
    check, rest = (named, rest) if named else _leading_name(after_a_sheet, checks)
    if begins_with_a_change(_dotted(text, books)) and not (
        check and "=" not in fold_each(rest)[:2]
    ):
        return setting(text, books)
    return _rolling(text or "1d100", system, books).model_copy(update={"typed": typed or "1d100"})


def _rolling(text: str, system: System, books: Books) -> Rolling:
    checks, repeat = [each.name for each in system.rollable], REPEAT.match(fold_each(text))
    named, rest = _leading_name(bare := text[repeat.end() if repeat else 0 :], checks)
    own, after_own = (None, bare) if named else _leading_name(bare, books.sheets)
    if own:
        named, rest = _leading_name(after_own, checks)
    scope = Scope(books, own)
    # In `攻撃 2d6+3` the name is only a comment, even if a check has it.
    if named and (fold_each(rest).startswith(("+", "-")) or not find_dice(rest, scope)):
        if repeat and not 0 < int(repeat[1]) <= MOST_REPEATS:
            raise Illegal("expression.repeats", most=MOST_REPEATS)
        order = _check(system.check(named), rest, own, system, books)
        return order.model_copy(update={"repeats": int(repeat[1])}) if repeat else order
    if found := find_dice(text if repeat else after_own, scope):
        _refuse_a_likely_change(found.expression, scope)
        return Rolling(do="roll", dice=found.expression, own=own, purpose=_short(found.comment))
    if not checks:
        raise Illegal("books.no_order", typed=text[:40])
    mend = suggest(next(iter(after_own.split()), text)[:40], checks)
    raise Illegal("books.no_such_check", typed=text[:40], mend=mend)


def _refuse_a_likely_change(dice: str, scope: Scope) -> None:
    """`筋力+1d6` is a roll, but who writes `HP-1d6` of a value with bounds may mean damage."""
    if (lead := re.fullmatch(r"([^-+(]+)([-+])[^<>=]*", fold_each(dice))) and not has_dice(lead[1]):
        name, rest = dice[: lead.end(1)].strip(), dice[lead.end(2) :].strip()
        expression = parse(dice)
        if expression.names and expression.as_typed(expression.names[0]) == name:
            entry = scope.entry(scope.locate(expression.spelt_names[0][1]))
            if entry.max:
                raise Illegal("books.roll_or_change", name=name, sign=lead[2], dice=rest)


def _check(check: Check, rest: str, own: str | None, system: System, books: Books) -> Rolling:
    """After the check's name come its sheets and what it is for, with a bonus anywhere."""
    named: list[str] = []
    bonuses: list[str] = []
    words: list[str] = []
    while rest := rest.strip():
        versus = _VERSUS.match(fold_each(rest))
        sheet, after = _leading_name(rest[versus.end() if versus else 0 :], books.sheets)
        if sheet and not words and len(named) < (1 if own else 2):
            named, rest = [*named, sheet], after
        elif re.match(r"\+|-\S|-\s+[0-9]", fold_each(rest)):
            bonus, rest = leading(rest, Scope(books, anybody=True))
            bonuses.append(bonus)
        else:
            word, rest = re.split(r"\s|\Z", rest, maxsplit=1)
            if word != "-":
                words.append(word)
    if words and not any(name in words[0] for name in books.sheets):
        slip = unknown(Message("books.sheet"), words[0], [*books.sheets])
        if isinstance(slip, NearMiss):
            raise slip
    refuse_stray_terms(purpose := _short(" ".join(words)))
    if not own and len(named) == 1 and not _lacks_only_an_enemy(check, system, books):
        own = named.pop()
    own, other = named if len(named) == 2 else (own, next(iter(named), None))
    extra = "".join(bonuses) or None
    return Rolling(do="roll", check=check.name, bonus=extra, own=own, other=other, purpose=purpose)


def _lacks_only_an_enemy(check: Check, system: System, books: Books) -> bool:
    """Say whether a lone sheet after the check's name is the one that it is made against."""
    if check.by is None or check.against:
        return check.by is not None
    with suppress(Illegal):
        vet_check(system, check, Scope(books))
        return False
    return True
