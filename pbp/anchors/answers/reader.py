"""Reading one post as an answer to a form. A wrong reading is worse than none."""

import re
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from pbp.anchors.answers import mentions, scores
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
from pbp.anchors.language import words
from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Clue, Form, Kind, Named, Pick, Reading, Request
from pbp.dice import board, marks

_QUOTATION = re.compile(r"^ *>(?!>|[0-9]+ *$).*$", re.MULTILINE)
_POINTER = re.compile(r">>? ?([0-9]{1,6})")
_LEADING_POINTERS = re.compile(r"\A(?:\s|>>? ?[0-9]+)*")
_ENDINGS = words.pattern("endings").pattern
# `安価遠いな` and `安価は絶対` speak of the call, and bring in no answer.
_MARKER = words.pattern(
    "markers",
    after=f"(?![はがもの가는 ]{{0,2}}{words.pattern('remarks').pattern}(?! ?[0-9]))(?!だった) ?",
)
_HANDING_ON = words.pattern(
    "down",
    before=f"[ 、,]?(?:{words.pattern('anchor').pattern}は? ?)?",
    after=rf"(?:に|へ)?(?:{words.pattern('sliding').pattern}[ぁ-ゖ]{{0,6}})?{_ENDINGS}{{0,4}}(?!\w)",
).pattern
_CASE = words.pattern("cases", before=" ?").pattern
_IF_REPEAT = words.pattern("repeats", after=_CASE + _HANDING_ON)
_ON_A_CONDITION = words.pattern(
    "repeats", "voids", before=r"\(?", after=rf"{_CASE}{_HANDING_ON}\)?"
)
_AS_A_REPEAT = words.pattern("repeats", after=words.pattern("because").pattern + _HANDING_ON)
_TO_NUMBER_ONE = re.compile(r"^1[ 、,]+(?=[^\W\d])(.*)", re.MULTILINE)
_ONLY_ENDINGS = re.compile(rf"{_ENDINGS}{{1,4}}\W*", re.IGNORECASE)
_DOWN = words.pattern("down", after=f"{_ENDINGS}{{0,4}}")
_UP = words.pattern("up", after=f"{_ENDINGS}{{0,4}}")
_PASS = words.pattern("passes")
_AGREEING = words.pattern("agreeing")
_FALLBACK = words.pattern("fallbacks")
_USING = words.pattern("using")
_DECLINING = words.pattern("declining", after=f"{_ENDINGS}{{0,4}}")
_INTENT = words.pattern("intents", after=f"{_ENDINGS}{{0,2}}\\Z")
_CONDITION = words.pattern("conditions")
_FILLER = words.pattern("passes", "lead_ins", "links")
_FIRST_SENTENCE_ASKS = re.compile(r"[^。!「\n]*\?")
_ASKS_THE_GM = re.compile(r">>1(?![0-9]).*\?\W*\Z")
_ONLY_A_POINTER = re.compile(rf">>[0-9]{{1,6}}\s?(?:これ|それ|이거)?{_ENDINGS}{{0,3}}\W{{0,9}}")
_THE_ABOVE = words.pattern("the_above", after=f"{_ENDINGS}{{0,4}}")
_ADDRESSING = words.pattern("addressing")

_NOTHING = Reading(Kind.NOT_AN_ANSWER)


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
        return _NOTHING  # a copy or an imitation of one of the bot's posts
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
        reading = _read(form, preferred) if fallback and not form.text else _NOTHING
        if reading is _NOTHING:
            reading = _read(form, part)
        if form.text and not form.any_post and reading.text and part == text:
            doubt = may_be_chatter(reading.text, speech=form.speech) and not _decides(text)
            return _ambiguous("unsure") if doubt else reading
        if reading.kind is Kind.ANSWER and part != text and _asks_for(form, " ".join(chatter)):
            return _ambiguous("request")  # it must not be dropped along with the chatter
        if reading is not _NOTHING:
            return reading

    if pointer := _POINTER.search(text):
        if _AGREEING.search(text):
            return Reading(Kind.SAME_AS, same_as=int(pointer[1]))
        if pointer[0] == text and 1 < int(pointer[1]) <= len(form.options):
            return _ambiguous("pointer")
        if _ONLY_A_POINTER.fullmatch(text):
            return Reading(Kind.SAME_AS, same_as=int(pointer[1]))
    if _ASKS_THE_GM.match(text):
        return _NOTHING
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
    if said and form.write_ins and (is_marked or not may_be_chatter(said)):
        return _ambiguous("unsure")
    return _ambiguous("unlisted") if scored.proposes or (said and is_marked) else _NOTHING


def _without_the_gm(form: Form, text: str, names: frozenset[str]) -> tuple[str, bool]:
    """Drop the lines that surely speak to the GM, and say whether one that is left may.

    A thread's first poster is called 1, so `1、…` may begin words to the GM.
    """
    speaks = any(option.takes_text for option in form.options[:1])
    kept, doubt = [], False
    for line in text.split("\n"):
        rest = match[1].strip() if (match := _TO_NUMBER_ONE.match(line)) else ""
        if rest and not _ONLY_ENDINGS.fullmatch(rest) and not _FILLER.fullmatch(rest):
            found = mentions.find(rest, names, frozenset())
            answers = any(m.weight is Weight.FIRM for m in found)
            if not answers and (is_chatter(rest) or (may_be_to_the_gm(rest) and not speaks)):
                continue
            doubt |= not (answers or speaks or any(m.name for m in found))
        kept.append(line)
    return "\n".join(kept), doubt


def _asks_for(form: Form, text: str) -> bool:
    names = names_of(*form.requests)
    found = mentions.find(text, names, names)
    return any(m.name and m.weight is Weight.FIRM and not m.declined for m in found)


def _ambiguous(reason: str) -> Reading:
    return Reading(Kind.AMBIGUOUS, reason)


@lru_cache(maxsize=128)
def names_of(*things: Named) -> frozenset[str]:
    return frozenset(fold(name).lower() for thing in things for name in thing.names)


def _read(form: Form, text: str) -> Reading:
    pointed = text
    text = _LEADING_POINTERS.sub("", text)
    if form.text:
        agrees = text != pointed and _AGREEING.match(text.lstrip("にとの에 "))
        agrees = agrees or _ONLY_A_POINTER.fullmatch(pointed)
        said = "" if agrees else said_in(text)
        return Reading(Kind.ANSWER, text=said) if said else _NOTHING
    if number := words.SPELLED.get(text.strip(TRIM).lower()):
        text = str(number)

    targets = [target for option in form.options for target in option.targets]
    names = names_of(*form.options, *targets, *form.requests)
    text, to_the_gm = _without_the_gm(form, text, names)
    found = mentions.find(text, names, names_of(*form.requests))
    if found and (spoken := _speech(form, text, found)):
        return spoken

    firm = [mention for mention in found if mention.weight is Weight.FIRM and not mention.declined]
    if form.quantity and not firm:
        firm = [m for m in found if m.number is not None and is_a_quantity(text, m.start, m.end)]
    reading, rest = _choose(form, firm) if form.options else _number(form, firm)
    scored = scores.score(form, text) if form.options else scores.Scored()
    if by_score := _by_score(form, reading, found, scored):
        return by_score
    clues = tuple(Clue("named" if m.name else "number", text[m.start : m.after]) for m in firm)
    reading = reading if reading is _NOTHING else replace(reading, clues=clues)
    if reading.kind not in (Kind.ANSWER, Kind.NOT_AN_ANSWER):
        return reading
    picked = next((option for option in form.options if option.key == reading.option), None)
    if (to_the_gm and len(firm) == 1 and firm[0].number == 1) or (
        picked and scored.refuses(picked)
    ):
        return _ambiguous("unsure")
    requests, problem = _requests(form, text, found, rest)
    alone = any(request.alone and request.key in requests for request in form.requests)
    declined = _DECLINING.fullmatch(text.strip(TRIM)) or (
        any(mention.declined for mention in found) and not _loose_words(text, found)
    )
    if form.any_post and not form.options:
        reading = Reading(Kind.ANSWER)
    if reading is _NOTHING and not (alone or (form.requests_suffice and (requests or declined))):
        doubtful = (m for m in found if m.weight is Weight.DOUBTFUL)
        meant = any(m.name is None or m.name in names_of(*form.options) for m in doubtful)
        return _ambiguous("unsure") if meant else _NOTHING
    if problem:
        return replace(reading, kind=Kind.AMBIGUOUS, reason=problem)
    return (
        Reading(Kind.ANSWER, requests=requests)
        if alone
        else replace(reading, kind=Kind.ANSWER, requests=requests)
    )


def _by_score(
    form: Form, reading: Reading, found: list[Mention], scored: scores.Scored
) -> Reading | None:
    """Decide by the scores, unless the post gives a number, a target or a request outright."""
    options = names_of(*form.options)
    numbered = any(m.number is not None and m.weight is Weight.FIRM for m in found)
    if numbered or not scored.picked:
        return None
    [option, *others] = scored.picked
    # Beside an option's very name, one shared word says little, and a request is no option.
    rivals = [m for m in scored.matches if m.option.key != reading.option and m.score > 1]
    if others and reading.option and (form.requests or not rivals):
        return None
    if others:
        return Reading(Kind.AMBIGUOUS, "several", clues=scored.clues)
    if reading.option == option.key or reading.reason not in ("", "several"):
        return None
    numbers = (m for m in found if m.number is not None and option_of(form, m) is not option)
    details = [m for m in found if m.name and m.name not in options]
    vetoed = any(m.vetoed and option_of(form, m) is option for m in found)
    if details or vetoed or (option.takes_number and any(numbers)) or option.takes_text:
        return Reading(Kind.AMBIGUOUS, "unsure", clues=scored.clues)
    if not option.offered:
        return Reading(Kind.NOT_OFFERED, clues=scored.clues)
    return Reading(Kind.ANSWER, option=option.key, clues=scored.clues)


def option_of(form: Form, mention: Mention) -> Pick | None:
    if mention.number is not None:
        index = mention.number - form.first
        return form.options[index] if 0 <= index < len(form.options) else None
    named = [option for option in form.options if mention.name in names_of(option)]
    return named[0] if len(named) == 1 else None


def _speech(form: Form, text: str, found: list[Mention]) -> Reading | None:
    """Read a post that begins with an option that takes words: the rest is those words."""
    head, *others = found
    option, numbered = option_of(form, head), head.name is None
    if not (option and option.takes_text and option.offered and head.opens) or head.vetoed:
        return None
    asks_about_it = head.name and _FIRST_SENTENCE_ASKS.match(text)
    if text[: head.start].strip(TRIM + "(【「") or asks_about_it:
        return None
    if others and option_of(form, others[0]) and not text[head.after : others[0].start].strip(TRIM):
        if option_of(form, others[0]) is option:  # its number, and then its name
            head, *others = others
        elif others[0].weight is Weight.FIRM:
            return _ambiguous("several")
    addressed = _ADDRESSING.match(text, head.end)
    rest = text[head.after :]
    if text[head.end : head.end + 1] == " " and rest.strip(TRIM):
        start = head.end
    elif not rest or rest[0] in TRIM:
        start = head.after
    elif addressed and (head.name or addressed[0] == "で"):
        start = addressed.end()
    else:
        return None
    raised = {m.name for m in others if not (m.declined or m.vetoed)}
    topics = [target for target in option.targets if raised & names_of(target)]
    said = plain(text[start:].lstrip(TRIM)) or None
    if said and not (
        numbered
        or topics
        or _INTENT.search(re.split("[。!「]", said)[0].rstrip(TRIM))
        or "「" in said
    ):
        return _NOTHING  # `ランサー、強すぎだろ` is about him, and not to him
    if len(topics) > 1 or not all(topic.offered for topic in topics):
        return _ambiguous("target")
    return Reading(
        Kind.ANSWER, option=option.key, target=topics[0].key if topics else None, text=said
    )


def _number(form: Form, firm: list[Mention]) -> tuple[Reading, list[Mention]]:
    numbers = {m.number for m in firm if m.number is not None and not form.any_post}
    rest = [mention for mention in firm if mention.name]
    if len(numbers) > 1:
        return _ambiguous("several"), rest
    if not numbers:
        return _NOTHING, rest
    number = numbers.pop()
    if not form.least <= number <= form.most:
        return Reading(Kind.NOT_OFFERED), rest
    return Reading(Kind.ANSWER, number=number), rest


def _choose(form: Form, firm: list[Mention]) -> tuple[Reading, list[Mention]]:
    """Read the option, its target and its number, and return the other mentions too."""
    requested = names_of(*form.requests)
    # In `令呪切って撤退` the seal is a name of the option that costs one, and no request beside it.
    prices = {m.name for m in firm if m.name and not m.count and _is_its_price(form, m, firm)}
    rest = [m for m in firm if m.name in requested - prices and (m.used or m.count)]
    firm = [m for m in firm if m not in rest]
    named = {option.key: option for m in firm if m.name and (option := option_of(form, m))}
    numbers = [mention for mention in firm if mention.number is not None]
    first_name = next((m.start for m in firm if m.name and option_of(form, m)), None)

    if numbers and (first_name is None or numbers[0].start < first_name):
        by_number = option_of(form, numbers[0])
        if by_number is None and not named:
            # Where an option takes a roll, 22 is more likely that.
            rolled = form.requests or any(option.takes_number for option in form.options)
            shouted = not rolled and scores.is_stuttered(form, numbers[0].number or 0)
            if shouted and (numbers[0].number or 0) > 999 and len(numbers) == 1:
                return _choose(form, [replace(numbers[0], number=(numbers[0].number or 0) % 10)])
            return _ambiguous("unsure") if shouted else Reading(Kind.NOT_OFFERED), rest
        if by_number:
            named[by_number.key] = by_number
            numbers = numbers[1:]
    if not named:
        return _NOTHING, rest + [mention for mention in firm if mention.name in requested]
    option, *more = named.values()
    # `1 3` is a roll of 3 where option 1 takes one, but `1か3` names two options.
    others = (option_of(form, m) for m in numbers if m.joined or not option.takes_number)
    more += [other for other in others if other and other is not option]
    numbers = numbers if option.takes_number else []
    if more or len({mention.number for mention in numbers}) > 1:
        return _ambiguous("several"), rest
    if not option.offered:
        return Reading(Kind.NOT_OFFERED), rest
    number = numbers[0].number if numbers else None
    if number is not None and not 0 <= number <= 100:
        return _ambiguous("number"), rest

    targets: dict[str, Named] = {}
    for mention in (m for m in firm if m.name and m.name not in names_of(option)):
        if matching := [target for target in option.targets if mention.name in names_of(target)]:
            targets |= {target.key: target for target in matching}
        elif mention.name in requested:
            rest.append(mention)
        else:
            return _ambiguous("target"), rest
    if len(targets) > 1 or not all(target.offered for target in targets.values()):
        return _ambiguous("target"), rest
    target = next(iter(targets), None)
    return Reading(Kind.ANSWER, option=option.key, target=target, number=number), rest


def _is_its_price(form: Form, mention: Mention, firm: list[Mention]) -> bool:
    option = option_of(form, mention)
    return bool(option) and any(m is not mention and option_of(form, m) is option for m in firm)


def _loose_words(text: str, found: list[Mention]) -> list[str]:
    """Return what is left of a post without its mentions, their endings and mere filler."""
    edges = [0, *(edge for m in found for edge in (m.start, m.after)), len(text)]
    gaps = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [word for word in re.findall(r"[^\W\d]+", " ".join(gaps)) if not _FILLER.fullmatch(word)]


def _requests(
    form: Form, text: str, found: list[Mention], firm: list[Mention]
) -> tuple[dict[str, int], str | None]:
    """Return the post's requests, and the reason to doubt them if there is one.

    No request is ever dropped silently.
    """
    by_name = {name: r for r in reversed(form.requests) for name in names_of(r)}
    offered = [name for r in form.requests if r.offered for name in names_of(r)]
    options, loose = names_of(*form.options), _loose_words(text, found)
    long_names = [name for name in by_name if len(name) > 3]
    doubts = [
        any(_USING.search(word) for word in loose),
        any(get_close_matches(word[:40].lower(), long_names, 1, 0.75) for word in loose[:20]),
        any(offered.count(mention.name or "") > 1 for mention in firm),
        # `令呪、もったいないな 63` and `負けたら宝具使う 63` ask for nothing now.
        loose and any(not (mention.used or mention.count) for mention in firm),
        firm and any(_CONDITION.search(word) for word in loose),
    ]
    for mention in (m for m in found if m.name and m.name not in options):
        if mention.name not in by_name:
            doubts.append(mention.used)
        elif mention.weight is not Weight.FIRM:
            doubts.append(not mention.declined or bool(loose))

    asked = [(by_name[mention.name or ""], mention) for mention in firm if mention.count != 0]
    wanted: dict[Request, int] = {}
    for request, mention in asked:
        wanted[request] = max(wanted.get(request, 0), mention.count or 1)
    for request, mention in asked:
        for price, paying in ((r, m) for r, m in asked[:20] if r.key == request.paid_with):
            # In `令呪2画で回復` the seals are the price. In `令呪1 回復` they may be a request too.
            doubts.append(paying.count is not None and paying.after != mention.start)
            wanted[request] = max(wanted[request], wanted.pop(price, 1))
    if not all(request.offered for request in wanted):
        return {}, "not_allowed"
    return {r.key: count for r, count in wanted.items()}, "request" if any(doubts) else None
