"""What a question is called in its result: the GM's heading, or the noun beside its target."""

import re

from pbp.anchors.calls.sentences import own_words
from pbp.anchors.calls.tokens import tokens
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily

_HEADING = lazily(r"[【\[]([^【】\[\]]{1,40})[】\]]")
_PROMPT_BEGINS = lazily("  |[|│┃。]")
_TOPIC = words.pattern("topic_marks", before="(?<=.)", after=r"\Z")
_OPENING = words.pattern("openings", before=r"\A")
_NO_NOUN = lazily(
    rf"(?!(?<=[一-龥])[さきみりち]\Z)[ぁ-ゖ]ー?\Z|を|でも|{words.one_of('verb_endings')}\Z"
)


def heading_in(text: str) -> str:
    headings = _HEADING.findall(text)
    return str(headings[-1]).strip() if headings else ""


def label_in(text: str, *, several: bool = False) -> str:
    """Find a question's label in the text.

    A label that is no name is worse than none, so a lone question's must look like a noun.
    """
    if heading := heading_in(text):
        return heading
    # More than a word or two is a sentence, or art.
    token = next(tokens(text), None)
    if token and token.kind == "target":
        return ""  # the words before it are about that one
    phrases = re.findall(r"\w+(?: \w+)?", text[: token.start if token else None])
    if not phrases or not (several or (len(phrases) == 1 and len(phrases[0]) <= 10)):
        return ""
    label = _TOPIC.sub("", _OPENING.sub("", phrases[-1]))
    return label if own_words(label) and (several or not _NO_NOUN.search(label)) else ""


def prompt_in(text: str) -> str:
    prompt = _PROMPT_BEGINS.split(text[-40:].strip())[-1].strip(" ,、")
    return prompt if own_words(prompt) else ""
