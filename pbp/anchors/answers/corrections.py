"""A winner's later post that takes the place of their answer: `ミス、高知で`."""

from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import LAUGHS, fold

_CORRECTING = words.pattern("correcting")
_APOLOGY = words.pattern("apologies")
_DECIDES = words.pattern("ballot_endings", before="(?:으?로|", after=r")\W{0,9}\Z")
_ANSWER = lazily(
    rf".*{words.one_of('correcting', 'apologies')}[ぁ-ゖ]{{0,4}}[、。,. 　]+"
    r"(?:じゃあ)?(.+?)(?:で|으?로)?[!！。]*"
)
_NO_WORDS = lazily(
    rf"{words.one_of('correcting', 'apologies', 'repeats', 'anchor')}[ぁ-ゖ]{{0,4}}|[\W{LAUGHS}]"
)


def corrects(body: str) -> bool:
    """Return whether the post says that an earlier one was a mistake, and says something more."""
    text = fold(body)[:200]
    says_so = _CORRECTING.search(text) or (_APOLOGY.search(text) and _DECIDES.search(text))
    return bool(says_so and _NO_WORDS.sub("", text))


def without_apology(text: str) -> str:
    """Cut `間違えた、タマで` down to `タマ`."""
    match = _ANSWER.fullmatch(text) if corrects(text) else None
    return match[1] if match else text
