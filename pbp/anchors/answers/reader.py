"""Reading one post as an answer to a form. A wrong reading is worse than none."""

import re
from dataclasses import replace
from functools import lru_cache

from pbp.anchors.answers import manner, mentions, scores
from pbp.anchors.answers.choices import (
    NOTHING,
    ambiguous,
    names_of,
    read_choice,
    read_number,
    read_speech,
)
from pbp.anchors.answers.corrections import corrects
from pbp.anchors.answers.free_text import (
    TRIM,
    as_typed,
    is_a_quantity,
    is_chatter,
    may_be_chatter,
    may_be_to_the_gm,
    plain,
    said_in,
    within_limits,
)
from pbp.anchors.answers.mentions import Mention, Weight
from pbp.anchors.answers.paraphrases import aims_at_a_target, decide_by_score, score_words
from pbp.anchors.answers.requests import FILLER, asks_for, loose_words, read_requests
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Clue, Form, Kind, Reading
from pbp.dice import board, marks

_QUOTATION = lazily(r"^ *>(?!>|[0-9]+ *$).*$", re.MULTILINE)
_POINTER = lazily(r">>? ?([0-9]{1,6})")
_LEADING_POINTERS = lazily(r"\A(?:\s|>>? ?[0-9]+)*")
_ENDINGS = words.one_of("endings")
# `安価遠いな` and `安価は絶対` speak of the call, and bring in no answer.
_MARKER = words.pattern(
    "markers",
    after=f"(?![はがもの가는 ]{{0,2}}{words.one_of('remarks')}(?! ?[0-9]))(?!だった) ?",
)
_HANDING_ON = words.pattern(
    "down",
    before=f"[ 、,]?(?:{words.one_of('anchor')}は? ?)?",
    after=rf"(?:に|へ)?(?:{words.one_of('sliding')}[ぁ-ゖ]{{0,6}})?{_ENDINGS}{{0,4}}(?!\w)",
).pattern
_CASE = words.pattern("cases", before=" ?").pattern
_IF_REPEAT = words.pattern("repeats", after=_CASE + _HANDING_ON)
_ON_A_CONDITION = words.pattern(
    "repeats", "voids", before=r"\(?", after=rf"{_CASE}{_HANDING_ON}\)?"
)
_AS_A_REPEAT = words.pattern("repeats", after=words.one_of("because") + _HANDING_ON)
_TO_NUMBER_ONE = lazily(r"^1[ 、,]+(?=[^\W\d])(.*)", re.MULTILINE)
_ONLY_ENDINGS = lazily(rf"{_ENDINGS}{{1,4}}\W*", re.IGNORECASE)
_DOWN = words.pattern("down", after=f"{_ENDINGS}{{0,4}}")
_UP = words.pattern("up", after=f"{_ENDINGS}{{0,4}}")
_PASS = words.pattern("passes")
_AGREEING = words.pattern("agreeing")
_FALLBACK = words.pattern("fallbacks")
_ANYTHING = f"(?:{words.one_of('lead_ins', 'anything')} ?){{0,2}}"
_DECLINING = words.pattern("declining", before=_ANYTHING, after=f"{_ENDINGS}{{0,4}}")
_ASKS_THE_GM = lazily(r">>1(?![0-9]).*\?\W*\Z")
_ONLY_A_POINTER = lazily(rf">>[0-9]{{1,6}}\s?(?:これ|それ|이거)?{_ENDINGS}{{0,3}}\W{{0,9}}")
_THE_ABOVE = words.pattern("the_above", after=f"{_ENDINGS}{{0,4}}")


@lru_cache(maxsize=1024)  # an open call's posts are read again at each poll
def read(form: Form, body: str) -> Reading:
    if form.verbatim and (said := plain(fold(body))):
        return Reading(Kind.ANSWER, text=as_typed(said, body), clues=(Clue("verbatim", said),))
    reading = _read_post(form, _own_words(body))
    if reading.kind in (Kind.NOT_AN_ANSWER, Kind.PASS, Kind.AMBIGUOUS):
        reading = _left_to_the_dice(form, body) or reading
    if reading.kind is Kind.NOT_AN_ANSWER and yields(body):
        reading = Reading(Kind.HANDED_ON)
    elif reading.kind in (Kind.ANSWER, Kind.AMBIGUOUS) and yields(body):
        reading = replace(reading, unless_repeat=True)
    written_in = any(pick.blank and pick.key == reading.option for pick in form.options)
    if (form.text or written_in) and reading.text:
        typed = replace(reading, text=as_typed(reading.text, body), written_in=written_in)
        return within_limits(form, typed)
    if form.any_post and reading.kind not in (Kind.ANSWER, Kind.AMBIGUOUS):
        return Reading(Kind.ANSWER)
    return reading


def _left_to_the_dice(form: Form, body: str) -> Reading | None:
    """Read a post whose choice is what the board rolled in it, with a face for each option."""
    only_a_die = form.text and not (form.any_post or _own_words(body))
    dice = (
        board.rolled_in(body) if form.options or form.number or form.quantity or only_a_die else []
    )
    if not dice or form.requests or any(each.takes_number for each in form.options):
        return None
    [die, *others] = dice
    if form.rolled and die.most != len(form.options):
        return None
    clues = (Clue("rolled", str(die.total)),)
    if others or not die.possible:
        return Reading(Kind.AMBIGUOUS, "several_dice", clues=clues)
    if not form.options:
        allowed = not form.number or form.least <= die.total <= form.most
        return Reading(Kind.ANSWER, number=die.total, clues=clues) if allowed else None
    fits = die.most * die.count < form.first + len(form.options) and die.least >= form.first
    # `1なら森、2なら城` gives the faces meanings of its own.
    if not fits or re.search("[0-9]", _own_words(body)):
        return Reading(Kind.AMBIGUOUS, "unsure", clues=clues)
    option = form.options[die.value - form.first]
    kind = Kind.ANSWER if option.offered else Kind.NOT_OFFERED
    return Reading(kind, option=option.key if option.offered else None, clues=clues)


def yields(body: str) -> bool:
    """Return whether the post gives way if it is a repeat win: `連取りなら安価下`."""
    return bool(_IF_REPEAT.search(fold(body)))


def _own_words(body: str) -> str:
    text = board.without_dice(_QUOTATION.sub("", fold(body)))
    return _ON_A_CONDITION.sub("", text).strip()


def meant_part(body: str) -> str:
    """Fold a post, and drop what a marker such as 安価なら shows to be chatter."""
    return _LEADING_POINTERS.sub("", _MARKER.split(_own_words(body))[-1])


def _read_post(form: Form, text: str) -> Reading:
    if marks.has_mark(text):
        return NOTHING  # a copy or an imitation of one of the bot's posts
    *chatter, marked = _MARKER.split(text)
    if chatter and chatter[-1].strip(TRIM) and _THE_ABOVE.fullmatch(marked.strip(TRIM)):
        chatter, marked = [], (text := "".join(chatter).strip())
    first_phrase = re.split("[\n、。,]", marked.strip(TRIM), maxsplit=1)[0].strip(TRIM)
    direction = first_phrase if chatter else text.strip(TRIM)
    if _DOWN.fullmatch(direction) or _AS_A_REPEAT.search(text):
        return Reading(Kind.HANDED_ON)
    if _UP.fullmatch(direction):
        return Reading(Kind.SAME_AS)

    for part in (marked.strip(), text) if chatter else (text,):
        preferred, *fallback = _FALLBACK.split(part, maxsplit=1)
        reading = _read(form, preferred) if fallback and not form.text else NOTHING
        if reading is NOTHING:
            reading = _read(form, part)
        if form.text and not form.any_post and reading.text and part == text:
            doubt = may_be_chatter(reading.text, speech=form.speech) and not _decides(text)
            return ambiguous("unsure") if doubt else reading
        if reading.kind is Kind.ANSWER and part != text and asks_for(form, " ".join(chatter)):
            return ambiguous("request")  # it must not be dropped along with the chatter
        if reading is not NOTHING:
            return reading

    if pointer := _POINTER.search(text):
        if _AGREEING.search(text):
            return Reading(Kind.SAME_AS, same_as=int(pointer[1]))
        if pointer[0] == text and 1 < int(pointer[1]) <= len(form.options):
            return ambiguous("pointer")
        if _ONLY_A_POINTER.fullmatch(text):
            return Reading(Kind.SAME_AS, same_as=int(pointer[1]))
    if _ASKS_THE_GM.match(text):
        return NOTHING
    unnamed = _unnamed(form, marked, is_marked=bool(chatter))
    passes = _PASS.search(text) and not (chatter and form.write_ins) and not unnamed.clues
    return Reading(Kind.PASS) if passes else unnamed


def _decides(text: str) -> bool:
    """`すまん安価だったか、ヒグマで` speaks of the call, and answers it all the same."""
    return corrects(text) and text.rstrip(TRIM).endswith("で")


def _unnamed(form: Form, text: str, *, is_marked: bool) -> Reading:
    """A post that picks no option may still speak of one, or be a proposal of its own."""
    said = said_in(_LEADING_POINTERS.sub("", text)) if form.options else ""
    scored = scores.score(form, _without_the_gm(form, said, names_of(*form.options))[0])
    free = [option for option in form.options if option.blank]
    if said and form.write_ins and is_marked and len(free) == 1 and not said[0].isdecimal():
        return Reading(Kind.ANSWER, option=free[0].key, text=said)
    if scored.matches:
        return Reading(Kind.AMBIGUOUS, "unsure", clues=scored.clues)
    writes_in = form.write_ins and (is_marked or not may_be_chatter(said))
    if said and (writes_in or aims_at_a_target(form, said)):
        return ambiguous("unsure")
    return ambiguous("unlisted") if scored.proposes or (said and is_marked) else NOTHING


def _without_the_gm(form: Form, text: str, names: frozenset[str]) -> tuple[str, bool]:
    """Drop the lines that surely speak to the GM, and say whether one that is left may.

    A thread's first poster is called 1, so `1、…` may begin words to the GM.
    """
    speaks = any(option.takes_text for option in form.options[:1])
    kept, doubt = [], False
    for line in text.split("\n"):
        rest = match[1].strip() if (match := _TO_NUMBER_ONE.match(line)) else ""
        if rest and not _ONLY_ENDINGS.fullmatch(rest) and not FILLER.fullmatch(rest):
            found = mentions.find(rest, names, frozenset())
            answers = any(m.weight is Weight.FIRM for m in found)
            if not answers and (is_chatter(rest) or (may_be_to_the_gm(rest) and not speaks)):
                continue
            addressed = line[1] != " " or may_be_chatter(rest)
            doubt |= addressed and not (answers or speaks or any(m.name for m in found))
        kept.append(line)
    return "\n".join(kept), doubt


def _read(form: Form, text: str) -> Reading:
    pointed = text
    text = _LEADING_POINTERS.sub("", text)
    if form.text:
        agrees = text != pointed and _AGREEING.match(text.lstrip("にとの에 "))
        agrees = agrees or _ONLY_A_POINTER.fullmatch(pointed)
        said = "" if agrees else said_in(text)
        return Reading(Kind.ANSWER, text=said) if said else NOTHING
    if number := words.SPELLED.get(text.strip(TRIM).lower()):
        text = str(number)

    targets = [target for option in form.options for target in option.targets]
    names = names_of(*form.options, *targets, *form.requests)
    text, to_the_gm = _without_the_gm(form, text, names)
    found = mentions.find(text, names, names_of(*form.requests))
    if found and (spoken := read_speech(form, text, found)):
        return spoken

    firm = [mention for mention in found if mention.weight is Weight.FIRM and not mention.declined]
    if form.quantity and not firm:
        firm = [m for m in found if m.number is not None and is_a_quantity(text, m.start, m.end)]
    reading, rest = read_choice(form, firm) if form.options else read_number(form, firm)
    scored = score_words(form, text, found) if form.options else scores.Scored()
    if by_score := decide_by_score(form, text, reading, found, scored):
        return by_score
    clues = tuple(Clue("named" if m.name else "number", text[m.start : m.after]) for m in firm)
    reading = reading if reading is NOTHING else replace(reading, clues=clues)
    if reading.kind not in (Kind.ANSWER, Kind.NOT_AN_ANSWER):
        return reading
    picked = next((option for option in form.options if option.key == reading.option), None)
    if (to_the_gm and len(firm) == 1 and firm[0].number == 1) or (
        picked and scored.refuses(picked) and not form.requests_suffice
    ):
        return ambiguous("unsure")
    requests, problem = read_requests(form, text, found, rest)
    alone = any(request.alone and request.key in requests for request in form.requests)
    declined = _DECLINING.fullmatch(text.strip(TRIM)) or (
        any(mention.declined for mention in found) and not loose_words(text, found)
    )
    if form.any_post and not form.options:
        reading = Reading(Kind.ANSWER)
    if reading is NOTHING and not (alone or (form.requests_suffice and (requests or declined))):
        return ambiguous("unsure") if _may_be_meant(form, text, found, problem) else NOTHING
    if problem:
        return replace(reading, kind=Kind.AMBIGUOUS, reason=problem)
    return (
        Reading(Kind.ANSWER, requests=requests)
        if alone
        else replace(reading, kind=Kind.ANSWER, requests=requests)
    )


def _may_be_meant(form: Form, text: str, found: list[Mention], problem: str | None) -> bool:
    """Whether a post with no firm answer comes too near to one to be passed over."""
    doubtful = [m for m in found if m.weight is Weight.DOUBTFUL]
    if any(m.name is None or m.name in names_of(*form.options) for m in doubtful):
        return True
    if form.requests_suffice:  # there, to name a request is to name an option
        return bool(problem or _DECLINING.search(text))
    whole_answers = names_of(*(each for each in form.requests if each.alone and each.offered))
    stated = (p.text for p in manner.phrases_in(text) if not (p.asks or manner.refuses(p)))
    if any(name in phrase for phrase in stated for name in whole_answers):
        return True
    # `令呪で離脱` pays for something, in words that the call does not have.
    paying = doubtful or any(m.used or (m.name and m.weight is Weight.FIRM) for m in found)
    return bool(problem and paying)
