"""Reading a post that picks its option in other words than the call's: `バサカの情報集め 9`."""

from dataclasses import replace

from pbp.anchors.answers import manner
from pbp.anchors.answers.choices import names_of, option_of
from pbp.anchors.answers.manner import Manner
from pbp.anchors.answers.mentions import Mention, Weight
from pbp.anchors.answers.requests import loose_words, may_name_a_request
from pbp.anchors.answers.scores import Scored, score
from pbp.anchors.model.form import Form, Kind, Pick, Reading


def _firm_numbers(found: list[Mention]) -> list[Mention]:
    return [m for m in found if m.number is not None and m.weight is Weight.FIRM]


def _roll_in(form: Form, found: list[Mention]) -> Mention | None:
    """Where an option takes a roll, a lone number that no option has can only be that."""
    numbers = _firm_numbers(found)
    if len(numbers) != 1 or not any(option.takes_number for option in form.options):
        return None
    [roll] = numbers
    return roll if 0 <= (roll.number or 0) <= 100 and not option_of(form, roll) else None


def _by_words(scored: Scored) -> list[Pick]:
    return [match.option for match in scored.matches if not match.words.isdecimal()]


def score_words(form: Form, text: str, found: list[Mention]) -> Scored:
    """Score the post without its roll, which would hide how the phrase before it ends."""
    roll = _roll_in(form, found)
    return score(form, f"{text[: roll.start]}\n{text[roll.after :]}" if roll else text)


def decide_by_score(
    form: Form, text: str, reading: Reading, found: list[Mention], scored: Scored
) -> Reading | None:
    """Decide by the scores, unless the post gives its option outright."""
    unsure = Reading(Kind.AMBIGUOUS, "unsure", clues=scored.clues)
    roll = None if reading.option else _roll_in(form, found)
    if (numbers := _firm_numbers(found)) and not roll:
        if reading.kind is Kind.NOT_OFFERED and _by_words(scored):
            return None if option_of(form, numbers[0]) else unsure
        # In `バサカを探ろうぜ 3`, the number may be a roll and not the third option.
        by_number = reading.option and reading.number is None and numbers[0].start
        rolls = (o for o in _by_words(scored) if o in scored.picked and o.takes_number)
        return unsure if by_number and any(o.key != reading.option for o in rolls) else None
    if not scored.picked:
        is_only_a_number = not (scored.matches or loose_words(text, found) or found[1:])
        return unsure if roll and not (is_only_a_number or reading.reason) else None
    [option, *others] = scored.picked
    # Beside an option's very name, one shared word says little, and a request is no option.
    rivals = [m for m in scored.matches if m.option.key != reading.option and m.score > 1]
    if others and reading.option and (form.requests or not rivals):
        return None
    if others:
        return replace(unsure, reason="several")
    if reading.option == option.key or reading.reason not in ("", "several"):
        return None
    if _says_more(form, text, option, [m for m in found if m is not roll]):
        return unsure
    if not option.offered:
        return Reading(Kind.NOT_OFFERED, clues=scored.clues)
    number = roll.number if roll and option.takes_number else None
    answer = Reading(Kind.ANSWER, option=option.key, number=number, clues=scored.clues)
    return _with_its_target(answer, option, text, found)


def _says_more(form: Form, text: str, option: Pick, found: list[Mention]) -> bool:
    """Whether the post has something beside the option and its target, which must not be lost."""
    known = names_of(*form.options, *option.targets)
    numbers = (m for m in found if m.number is not None and option_of(form, m) is not option)
    return (
        option.takes_text
        or any(m.name and m.name not in known and not m.declined for m in found)
        or any(m.vetoed and option_of(form, m) is option for m in found)
        or (option.takes_number and any(numbers))
        or may_name_a_request(form, loose_words(text, found))
    )


def _targets_of(*options: Pick) -> Form:
    targets = {each.key: each for option in options for each in option.targets}
    return Form(tuple(Pick(each.key, each.names, each.offered) for each in targets.values()))


def _named_targets(targets: Form, text: str) -> Scored:
    """A number is no name of a target."""
    return score(targets, "".join("\n" if each.isdecimal() else each for each in text))


def _with_its_target(answer: Reading, option: Pick, text: str, found: list[Mention]) -> Reading:
    targets = _targets_of(option)
    named = [m for m in found if m.name in names_of(*option.targets)]
    matches = _named_targets(targets, text).matches if option.targets else ()
    if not (named or matches):
        return answer
    [target, *others] = {match.option for match in matches} or [None]
    # `ランサーは放っといて誰か探ろう` names the one camp that it does not mean.
    set_apart = any(m.vetoed or manner.is_a_topic(text[m.end :]) for m in named)
    refused = any(match.manner is Manner.REFUSES for match in matches)
    if others or set_apart or refused or not (target and target.offered):
        return Reading(Kind.AMBIGUOUS, "target", clues=answer.clues)
    return replace(answer, target=target.key)


def aims_at_a_target(form: Form, text: str) -> bool:
    """Whether the post goes for a target, in words that name no option: `槍に殴り込みだ`."""
    targets = _targets_of(*form.options)
    return bool(targets.options and _named_targets(targets, text).picked)
