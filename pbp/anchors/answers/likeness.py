"""Posts that look like an option without saying it, or that name it and say the opposite."""

import re

from pbp.anchors.answers.free_text import TRIM
from pbp.anchors.language import words
from pbp.anchors.model.form import Form, Pick

_LONGEST = 30
_LEAD_IN = words.pattern("lead_ins", "joining_in", before=r"\A(?:", after=r"\W{0,2}){1,3}")
_NOT_A_WISH = re.compile(
    rf"\?|{words.pattern('denials', 'vetoes').pattern}"
    rf"|{words.pattern('musing').pattern}\Z"
)
_TAIL = re.compile(r"[ぁ-ゖー가-힣 w]{0,7}| (?:to |the |a )?[a-z]{1,8}")
# `逃げるしかない` and `逃げないと` are for it.
_DENIAL = words.pattern("denials", before="[ぁ-ゖ가-힣]{0,4}? ?(?<!しか)", after="(?!と)")
_DENYING = words.pattern("denials_before", after=r" ?\Z")


def resembles(form: Form, text: str) -> bool:
    """Return whether a short post that names no option may mean one all the same."""
    text = _LEAD_IN.sub("", text.strip(TRIM).lower()) if len(text) <= _LONGEST else ""
    if not text or _NOT_A_WISH.search(text):
        return False
    return any(
        _is_in_kana(text, option)
        or _ends_in_its_verb(text, option)
        or any(text.startswith(stem) and _TAIL.fullmatch(text, len(stem)) for stem in option.stems)
        for option in form.options
        if option.offered
    )


def _ends_in_its_verb(text: str, option: Pick) -> bool:
    """Return whether the text ends in the option's verb.

    `敵と戦おう` adds words of its own, which may or may not change what is meant.
    """
    return any(text.endswith(name) and "ぁ" <= name[-1] <= "ゖ" for name in option.names)


def _is_in_kana(text: str, option: Pick) -> bool:
    """Return whether the text may be the option spelt in kana.

    Only the kana after a kanji can be compared, so there must be enough of them.
    """
    spelled = re.fullmatch("[一-龥]{1,2}([ぁ-ゖ]{2,})", option.names[0]) if option.names else None
    return bool(spelled and re.fullmatch(f"[ぁ-ゖ]{{1,4}}{spelled[1]}", text))


def is_stuttered(form: Form, number: int) -> bool:
    """Return whether the number may be an option shouted, as `2222` is option 2."""
    digits = set(str(number))
    return number > 9 and len(digits) == 1 and number % 10 - form.first < len(form.options)


def denies(option: Pick, text: str) -> bool:
    """Return whether the text refuses the option in words, as `2 逃げない` does."""

    def negates(line: str) -> bool:
        return any(
            _DENIAL.match(line, at + len(stem)) or _DENYING.search(line[:at])
            for stem in option.stems
            if (at := line.find(stem)) >= 0
        )

    return negates(text[:200].lower()) and not any(map(negates, option.names[:1]))
