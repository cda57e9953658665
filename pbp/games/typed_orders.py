"""Reading what a GM types as an order: dice, a check, a change, or a word such as `次へ`."""

import re
from collections.abc import Collection
from contextlib import suppress

from pbp.render.wording import Wording
from pbp_engine.books.changes import begins_with_a_change, changes_in, without_comment
from pbp_engine.books.orders import Advancing, Order, Recapping, Rolling, Setting
from pbp_engine.books.scope import Scope, unknown
from pbp_engine.books.sheets import Books, key_of, spelt
from pbp_engine.books.system import Check, System
from pbp_engine.books.vetting import vet_check
from pbp_engine.expressions.comments import REPEAT, NearMiss, find_dice, leading
from pbp_engine.expressions.syntax import MOST_REPEATS, fold, refuse_if_long
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import suggest

IN_A_POST = re.compile(r"^[ 　]*[@＠](?:pbp|ｐｂｐ)(?![a-z])[ 　:：]*(.*)$", re.I | re.MULTILINE)

_NEXT = re.compile(
    r"(?:next(?:turn|day)?|次へ|次の日|翌日|次の?ターン|다음(?:날|턴)?|이튿날)([0-9]{1,2})?"
)
_RECAP = ("status", "recap", "ステータス", "状態", "상태", "상태창", "스테이터스")
_VERB = re.compile(r"(set|roll)\s+")
_VERSUS = re.compile(r"(?:vs\.?|対|대|→|->)\s*")
_LONGEST_PURPOSE = 100


def advancing(wording: Wording, turns: int = 1) -> Advancing:
    counter = wording.word("sheet", "counter"), wording.word("name", "counter")
    typed = wording.word("next", "counter") + f" {turns}" * (turns > 1)
    return Advancing(do="next", typed=typed, turns=turns, counter=counter)


def setting(typed: str, books: Books) -> Setting:
    """Read changes, the last of which may be followed by a reason."""
    *changes, last = changes_in(typed)
    own = None
    for change in (change for change in (*changes, last) if "." in change.target):
        own = spelt(change.target.rpartition(".")[0], books.sheets)
    last, purpose = without_comment(last, Scope(books, own))
    typed = " ".join(typed.split())
    return Setting(do="set", typed=typed, changes=(*changes, last), purpose=_short(purpose))


def _short(purpose: str) -> str:
    return purpose.strip()[:_LONGEST_PURPOSE]


def _leading_name(text: str, names: Collection[str]) -> tuple[str | None, str]:
    """Take the longest of the names off the start of the text, if one stands there by itself."""
    ends = (gap.start() for gap in re.finditer(r"[\s+→]|-(?=[0-9>])|\Z", fold(text)))
    for end in reversed([*ends][:20]):
        if name := text[:end] if text[:end] in names else spelt(text[:end], names):
            return name, text[end:].strip()
    return None, text


def read_order(typed: str, system: System, books: Books, wording: Wording) -> Order:
    """Read one order, or raise `Illegal`. An empty one is a d100."""
    refuse_if_long(typed := typed.strip())
    text = typed[verb.end() :] if (verb := _VERB.match(fold(typed))) else typed
    checks = [each.name for each in system.rollable]
    named, rest = _leading_name(text, checks)
    if not named and (turns := _NEXT.fullmatch(key_of(text))) and int(turns[1] or 1):
        return advancing(wording, int(turns[1] or 1))
    if not named and key_of(text) in _RECAP:
        return Recapping(do="recap", typed=typed)
    if begins_with_a_change(text) and not (named and "=" not in fold(rest)[:2]):
        return setting(text, books)
    return _rolling(text or "1d100", system, books).model_copy(update={"typed": typed or "1d100"})


def _rolling(text: str, system: System, books: Books) -> Rolling:
    checks, repeat = [each.name for each in system.rollable], REPEAT.match(fold(text))
    named, rest = _leading_name(bare := text[repeat.end() if repeat else 0 :], checks)
    own, after_own = (None, bare) if named else _leading_name(bare, books.sheets)
    if own:
        named, rest = _leading_name(after_own, checks)
    scope = Scope(books, own)
    # In `攻撃 2d6+3` the name is only a comment, even if a check has it.
    if named and (fold(rest).startswith(("+", "-")) or not find_dice(rest, scope)):
        if repeat and not 0 < int(repeat[1]) <= MOST_REPEATS:
            raise Illegal("expression.repeats", most=MOST_REPEATS)
        order = _check(system.check(named), rest, own, system, books)
        return order.model_copy(update={"repeats": int(repeat[1])}) if repeat else order
    if found := find_dice(text if repeat else after_own, scope):
        return Rolling(do="roll", dice=found.expression, own=own, purpose=_short(found.comment))
    if not checks:
        raise Illegal("books.no_order", typed=text[:40])
    mend = suggest(next(iter(after_own.split()), text)[:40], checks)
    raise Illegal("books.no_such_check", typed=text[:40], mend=mend)


def _check(check: Check, rest: str, own: str | None, system: System, books: Books) -> Rolling:
    """After the check's name come its sheets, a bonus and what it is for, each if wanted."""
    named: list[str] = []
    for _ in range(1 if own else 2):
        versus = _VERSUS.match(fold(rest))
        sheet, after = _leading_name(rest[versus.end() if versus else 0 :], books.sheets)
        if sheet:
            named, rest = [*named, sheet], after
    if not own and len(named) == 1 and not _lacks_only_an_enemy(check, system, books):
        own = named.pop()
    own, other = named if len(named) == 2 else (own, next(iter(named), None))
    bonus = None
    if re.match(r"\+|-(?!\s\D)", fold(rest)):
        bonus, rest = leading(rest, Scope(books, own or check.by, other))
    elif rest and books.sheets:
        slip = unknown(Message("books.sheet"), rest.split()[0], [*books.sheets])
        if isinstance(slip, NearMiss) and not any(name in rest.split()[0] for name in books.sheets):
            raise slip
    purpose = _short(rest.removeprefix("- "))
    return Rolling(do="roll", check=check.name, bonus=bonus, own=own, other=other, purpose=purpose)


def _lacks_only_an_enemy(check: Check, system: System, books: Books) -> bool:
    """Say whether a lone sheet after the check's name is the one that it is made against."""
    if check.by is None or check.against:
        return check.by is not None
    with suppress(Illegal):
        vet_check(system, check, Scope(books))
        return False
    return True
