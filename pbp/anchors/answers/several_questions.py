"""One post that answers several questions at once: `２２`, `2,1`, `どっちも1`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pbp.anchors.answers import mentions
from pbp.anchors.answers.choices import names_of, option_of
from pbp.anchors.answers.mentions import Mention, Weight
from pbp.anchors.answers.reader import meant_part, read, yields
from pbp.anchors.language import words
from pbp.anchors.model.form import Form, Kind, Reading

_BOTH = words.pattern("both")
_EITHER = words.pattern("either")
_HEADING = words.pattern("question_headings", after=r" ?[0-9] ?[:.)は ] ?")


def _in_order(text: str, labels: Sequence[str]) -> str:
    """Rewrite `防具1 武器2` as `2 1`, if it names each question once."""
    folded = [words.fold(label).lower() for label in labels]
    if not (folded and all(folded)) or len(set(folded)) < len(folded):
        return text
    _, *parts = re.split(f"({words.any_of(folded)})[はが:=→은는 ]{{0,3}}", text.lower())
    if sorted(parts[::2]) != sorted(folded):
        return text
    answers = dict(zip(parts[::2], parts[1::2], strict=True))
    return "\n".join(answers[label] for label in folded)


def read_several(forms: Sequence[Form], body: str, labels: Sequence[str] = ()) -> list[Reading]:
    """Return a reading for each form. They are all answers, or none is."""
    text, both = _BOTH.subn(" ", _HEADING.sub(" ", _in_order(meant_part(body), labels)))
    names = names_of(*(option for form in forms for option in form.options))
    firm = [m for m in mentions.find(text, names, frozenset()) if m.weight is Weight.FIRM]
    if not firm:
        return [read(forms[0], body)] * len(forms)
    if any(_EITHER.search(text, a.end, b.start) for a, b in pairwise(firm)):
        return [Reading(Kind.AMBIGUOUS, "several")] * len(forms)
    digits = text[firm[0].start : firm[0].end]
    if len(firm) == 1 and digits.isdecimal() and len(digits) == len(forms):
        firm = [Mention(0, 0, 0, number=int(digit)) for digit in digits]
    elif len(firm) == 1 and both:
        firm *= len(forms)
    elif all(mention.name for mention in firm):  # names may come in any order
        firm.sort(key=lambda m: [option_of(form, m) is None for form in forms])
    if len(firm) != len(forms):
        if len(firm) == 1 and not any(option_of(form, firm[0]) for form in forms):
            return [Reading(Kind.NOT_OFFERED)] * len(forms)
        return [Reading(Kind.AMBIGUOUS, "incomplete")] * len(forms)
    picks = [option_of(form, mention) for form, mention in zip(forms, firm, strict=True)]
    keys = [pick.key for pick in picks if pick and pick.offered]
    if len(keys) < len(forms):
        return [Reading(Kind.NOT_OFFERED)] * len(forms)
    return [Reading(Kind.ANSWER, option=key, unless_repeat=yields(body)) for key in keys]
