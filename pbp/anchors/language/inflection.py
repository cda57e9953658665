"""The other ways to say an option: `逃げよう` and `にげる` for 逃げる, `도망치자` for 도망친다.

A verb's class cannot be told from its spelling, so the forms of each class that it could belong
to are made. The wrong ones are no words, and nobody writes them.
"""

import re
from functools import lru_cache

from pbp.anchors.language import words

_CONJUGATIONS = words.table("conjugations")
_KANA = {kanji: kana for kanji, [kana] in words.table("kana").items()}
_KOREAN_ENDINGS = words.listed("korean_endings")
_LIGHT_VERB = words.pattern("light_verbs", before="(?<=[가-힣]{2})", after=r"\Z")
_SYNONYMS = [group.split("/") for group in words.listed("synonyms")]

# A Hangul syllable's code is that of the open syllable, plus the number of its final consonant.
_FINALS, _N, _L, _B = 28, 4, 8, 17


def forms_of(label: str) -> list[str]:
    spellings = [label]
    kana = "".join(_KANA.get(character, character) for character in label)
    if kana != label and re.fullmatch("[ぁ-ゖ]{3,}", kana):
        spellings.append(kana)
    forms = [
        spelling.removesuffix(ending) + form
        for spelling in spellings
        for ending, others in _CONJUGATIONS.items()
        if spelling.endswith(ending) and spelling != ending
        for form in others
    ]
    return [form for form in (*spellings[1:], *forms, *_korean(label)) if len(form) > 1]


def _korean(label: str) -> list[str]:
    if not re.search("[가-힣]다$", label):
        return []
    stem = label[:-1].removesuffix("는") or label
    final = (ord(stem[-1]) - ord("가")) % _FINALS
    if final not in (0, _N) or label.endswith("는다"):
        return [stem + ending for ending in _KOREAN_ENDINGS]

    def closed_by(consonant: int) -> str:
        return stem[:-1] + chr(ord(stem[-1]) - final + consonant)

    # 건다 is from 걸다, and 간다 from 가다.
    forms = [closed_by(each) + ending for each in (0, _L) for ending in _KOREAN_ENDINGS]
    forms += [closed_by(_N) + "다", closed_by(_L) + "래", closed_by(_B) + "시다"]
    return (
        [*forms, _LIGHT_VERB.sub("", closed_by(0))] if _LIGHT_VERB.search(closed_by(0)) else forms
    )


@lru_cache(maxsize=1024)
def spellings_of(label: str) -> tuple[str, ...]:
    """Return the label, with its verbs in kana and in kanji, and with words that mean the same."""
    spellings = [label, "".join(_KANA.get(character, character) for character in label)]
    spellings += (
        kanji + label.removeprefix(kana)
        for kanji, kana in _KANA.items()
        if re.fullmatch(f"{kana}[ぁ-ゖ]{{{1 + (len(kana) < 2)},2}}", label)
    )
    for group in _SYNONYMS:
        for word in (word for word in group if label.endswith(word)):
            spellings += (label.removesuffix(word) + other for other in group)
    return tuple(dict.fromkeys(spellings))
