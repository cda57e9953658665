"""What the words round a question say of its answer, where it has no list of options."""

import re
from dataclasses import replace
from itertools import islice

from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.model.form import Clue, Form

_QUANTITY = words.pattern("quantities")
_RANGE = lazily(
    rf"(?<![0-9↓>下:/-])([0-9]{{1,9}})\w? ?(?:{words.one_of('through')}|에서|以上|이상)"
    rf" ?([0-9]{{1,9}})(?![0-9:])"
)
_WITHIN = words.pattern(
    "within", before=r"\w? ?(?:以下|이하)|(?:(?!文字|字|行|レス|글자)[^\W\dぁ-ゖ]){0,2}? ?"
)
_NAMES = words.pattern("names", "speech", "quantities")
_SPEECH = words.pattern("speech")
_IN_QUOTES = lazily(r"[「『\"“][^」』\n]{0,40}(?:↓|>>)[0-9]")
_VERBATIM = words.pattern("verbatim")
_EXCLUDING = words.pattern("excluding", before="系? ?")
_NOUN = "[一-龥々ァ-ヺーa-zA-Z가-힣]++[いきりちみしえけ]?+"
_LISTED = lazily(rf"(?:{_NOUN}(?:[と・、,や/]|, ))*+(?:{_NOUN})?\Z")
_LONGEST_LIST = 60
_NO_ANSWER = words.pattern("repeats", "voids", "calling", "comma", "voting")
_LONGEST = words.pattern(
    "letters", before="([0-9]{1,3}) ?", after=f" ?{words.one_of('up_to', 'or_less')}"
)


def asks_for_speech(text: str) -> bool:
    return bool(_SPEECH.search(text) or _IN_QUOTES.search(text))


def asks_for_own_words(text: str) -> bool:
    return bool(_NAMES.search(text))


def wanted_by(context: str, post: str, *, has_die: bool) -> tuple[Form, list[Clue]]:
    """`context` is the question's own words, and `post` all that the GM wrote."""
    form, clues = Form(text=True, speech=asks_for_speech(context)), []
    quantity, span = _QUANTITY.search(context), _RANGE.search(context)
    if (
        span
        and int(span[1]) < int(span[2])
        and (quantity or _WITHIN.match(context, span.end()))
        and not has_die
    ):
        asked = Form(number=True, least=int(span[1]), most=int(span[2]), quantity=True)
        return asked, [Clue("number", span[0])]
    if quantity and not has_die:
        form, clues = replace(form, quantity=True), [Clue("number", quantity[0])]
    if verbatim := _VERBATIM.search(post):
        form, clues = replace(form, verbatim=True), [*clues, Clue("limit", verbatim[0])]
    if longest := _LONGEST.search(context):
        form, clues = replace(form, longest=int(longest[1])), [*clues, Clue("limit", longest[0])]
    for match in islice(_EXCLUDING.finditer(context), 10):
        before = re.sub(
            "[「」『』]", "", context[max(0, match.start() - _LONGEST_LIST) : match.start()]
        )
        listed = "".join(_LISTED.findall(before)[:1])
        barred = [word for word in re.findall(_NOUN, listed) if not _NO_ANSWER.match(word)]
        form = replace(form, barred=(*form.barred, *barred))
        if barred:
            clues.append(Clue("limit", listed + match[0]))
    return form, clues
