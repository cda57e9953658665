"""From the mentions of a post to its option, with any target, number or words."""

import re
from dataclasses import replace
from functools import lru_cache

from pbp.anchors.answers import scores
from pbp.anchors.answers.free_text import (
    TRIM,
    plain,
)
from pbp.anchors.answers.mentions import Mention, Weight
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Form, Kind, Named, Pick, Reading

_ENDINGS = words.one_of("endings")
_INTENT = words.pattern("intents", after=f"{_ENDINGS}{{0,2}}\\Z")
_FIRST_SENTENCE_ASKS = lazily(r"[^。!「\n]*\?")
_ADDRESSING = words.pattern("addressing")
NOTHING = Reading(Kind.NOT_AN_ANSWER)


def ambiguous(reason: str) -> Reading:
    return Reading(Kind.AMBIGUOUS, reason)


@lru_cache(maxsize=128)
def names_of(*things: Named) -> frozenset[str]:
    return frozenset(fold(name).lower() for thing in things for name in thing.names)


def option_of(form: Form, mention: Mention) -> Pick | None:
    if mention.number is not None:
        index = mention.number - form.first
        return form.options[index] if 0 <= index < len(form.options) else None
    named = [option for option in form.options if mention.name in names_of(option)]
    return named[0] if len(named) == 1 else None


def read_speech(form: Form, text: str, found: list[Mention]) -> Reading | None:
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
            return ambiguous("several")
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
        return NOTHING  # `ランサー、強すぎだろ` is about him, and not to him
    if len(topics) > 1 or not all(topic.offered for topic in topics):
        return ambiguous("target")
    return Reading(
        Kind.ANSWER, option=option.key, target=topics[0].key if topics else None, text=said
    )


def read_number(form: Form, firm: list[Mention]) -> tuple[Reading, list[Mention]]:
    numbers = {m.number for m in firm if m.number is not None and not form.any_post}
    rest = [mention for mention in firm if mention.name]
    if len(numbers) > 1:
        return ambiguous("several"), rest
    if not numbers:
        return NOTHING, rest
    number = numbers.pop()
    if not form.least <= number <= form.most:
        return Reading(Kind.NOT_OFFERED), rest
    return Reading(Kind.ANSWER, number=number), rest


def read_choice(form: Form, firm: list[Mention]) -> tuple[Reading, list[Mention]]:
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
                return read_choice(
                    form, [replace(numbers[0], number=(numbers[0].number or 0) % 10)]
                )
            return ambiguous("unsure") if shouted else Reading(Kind.NOT_OFFERED), rest
        if by_number:
            named[by_number.key] = by_number
            numbers = numbers[1:]
    if not named:
        return NOTHING, rest + [mention for mention in firm if mention.name in requested]
    option, *more = named.values()
    # `1 3` is a roll of 3 where option 1 takes one, but `1か3` names two options.
    others = (option_of(form, m) for m in numbers if m.joined or not option.takes_number)
    more += [other for other in others if other and other is not option]
    numbers = numbers if option.takes_number else []
    if more or len({mention.number for mention in numbers}) > 1:
        return ambiguous("several"), rest
    if not option.offered:
        return Reading(Kind.NOT_OFFERED), rest
    number = numbers[0].number if numbers else None
    if number is not None and not 0 <= number <= 100:
        return ambiguous("number"), rest

    targets: dict[str, Named] = {}
    for mention in (m for m in firm if m.name and m.name not in names_of(option)):
        if matching := [target for target in option.targets if mention.name in names_of(target)]:
            targets |= {target.key: target for target in matching}
        elif mention.name in requested:
            rest.append(mention)
        else:
            return ambiguous("target"), rest
    if len(targets) > 1 or not all(target.offered for target in targets.values()):
        return ambiguous("target"), rest
    target = next(iter(targets), None)
    return Reading(Kind.ANSWER, option=option.key, target=target, number=number), rest


def _is_its_price(form: Form, mention: Mention, firm: list[Mention]) -> bool:
    option = option_of(form, mention)
    return bool(option) and any(m is not mention and option_of(form, m) is option for m in firm)
